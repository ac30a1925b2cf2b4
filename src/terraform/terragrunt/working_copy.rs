//! The folder that Terragrunt would put together for Terraform, without copying anything.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::base::diagnostic::Fault;
use crate::base::files::{EntryKind, Files, path};

/// A module's folder, with the unit's files laid over it and generated files over those.
pub struct WorkingCopy<'a> {
    /// Its root is the unit's folder.
    stored: &'a dyn Files,
    layers: Layers,
}

/// What a working copy is made of, apart from the stored files.
#[derive(Debug, Clone)]
pub(super) struct Layers {
    /// The module's folder, as an absolute path.
    root: String,
    has_unit_files: bool,
    /// By path from the root. The content of one may be unknown, which matters only if it is read.
    generated: BTreeMap<String, Result<Rc<[u8]>, Fault>>,
}

impl<'a> WorkingCopy<'a> {
    /// The stored files as they are, seen from another absolute folder.
    pub(super) fn seen_from(stored: &'a dyn Files, folder: &str) -> Self {
        let layers =
            Layers { root: folder.into(), has_unit_files: false, generated: BTreeMap::new() };
        Self { stored, layers }
    }

    pub(super) fn of_unit(stored: &'a dyn Files, module_folder: &str) -> Self {
        let mut copy = Self::seen_from(stored, module_folder);
        copy.layers.has_unit_files = module_folder != stored.root();
        copy
    }

    pub(super) fn of_layers(stored: &'a dyn Files, layers: Layers) -> Self {
        Self { stored, layers }
    }

    pub(super) fn into_layers(self) -> Layers {
        self.layers
    }

    pub(super) fn generate(&mut self, path: &str, content: Result<Rc<[u8]>, Fault>) {
        self.layers.generated.insert(self.own(path), content);
    }

    /// The path from the root.
    fn own(&self, path: &str) -> String {
        path::relative(&self.layers.root, &path::join(&self.layers.root, path))
    }

    fn in_module(&self, path: &str) -> String {
        path::relative(self.stored.root(), &path::join(&self.layers.root, path))
    }

    /// Terragrunt copies nothing that is hidden.
    fn in_unit(&self, path: &str) -> Option<String> {
        let own = self.own(path);
        let is_copied = own == "." || !own.split('/').any(|part| part.starts_with('.'));
        let is_there = || matches!(self.stored.kind(&own), Ok(Some(_)));
        (self.layers.has_unit_files && is_copied && is_there()).then_some(own)
    }

    /// The entries that generated files add to a folder.
    fn generated_in(&self, folder: &str) -> impl Iterator<Item = (String, EntryKind)> {
        let folder = self.own(folder);
        let ways = self.layers.generated.keys().map(move |file| path::relative(&folder, file));
        ways.filter_map(|way| match way.split_once('/') {
            Some(("..", _)) => None,
            Some((name, _)) => Some((name.into(), EntryKind::Folder)),
            None => (way != ".." && way != ".").then_some((way, EntryKind::File)),
        })
    }
}

impl Files for WorkingCopy<'_> {
    fn read(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        let generated = self.layers.generated.get(&self.own(path)).cloned();
        generated.unwrap_or_else(|| self.stored.read(&self.stored_at(path)))
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, Fault> {
        if self.layers.generated.contains_key(&self.own(path)) {
            return Ok(Some(EntryKind::File));
        }
        let stored = self.stored.kind(&self.stored_at(path))?;
        Ok(stored.or_else(|| self.generated_in(path).next().map(|_| EntryKind::Folder)))
    }

    fn list(&self, folder: &str) -> Result<Vec<(String, EntryKind)>, Fault> {
        let mut added: Vec<_> = self.generated_in(folder).collect();
        let in_unit = self.in_unit(folder);
        if let Some(folder) = &in_unit {
            added.extend(
                self.stored.list(folder)?.into_iter().filter(|(name, _)| !name.starts_with('.')),
            );
        }
        let in_module = self.in_module(folder);
        let only_added =
            (in_unit.is_some() || !added.is_empty()) && self.stored.kind(&in_module)?.is_none();
        let original = if only_added { Vec::new() } else { self.stored.list(&in_module)? };
        Ok(original.into_iter().chain(added).collect::<BTreeMap<_, _>>().into_iter().collect())
    }

    fn root(&self) -> &str {
        &self.layers.root
    }

    /// The user names files from the unit's folder.
    fn read_named(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        self.stored.read_named(path)
    }

    fn stored_at(&self, path: &str) -> String {
        if self.layers.generated.contains_key(&self.own(path)) {
            return self.own(path);
        }
        self.in_unit(path).unwrap_or_else(|| self.in_module(path))
    }

    /// Terragrunt's copy holds no links.
    fn resolve(&self, path: &str) -> String {
        self.own(path)
    }

    fn admit_module(&self, folder: &str) {
        self.stored.admit_module(&self.stored_at(folder));
    }
}
