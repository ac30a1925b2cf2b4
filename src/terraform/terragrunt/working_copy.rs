//! The folder that Terragrunt would put together for Terraform, without copying anything.

use std::rc::Rc;

use super::copying::Copying;
use super::mounts::{Mount, Mounted};
use crate::base::diagnostic::{Code, Fault};
use crate::base::files::{EntryKind, Files, missing, path};
use crate::base::sorted::{SortedMap, SortedSet};

/// Where `terraform init` installs modules.
const INSTALLED: &str = ".terraform";

/// What a working copy is made of, apart from the stored files.
#[derive(Debug, Clone)]
pub(super) struct Layers {
    pub mounts: Vec<Mount>,
    /// The module's folder, as an absolute path.
    pub root: String,
    /// `None` for a download, which is taken whole.
    pub module_copying: Option<Copying>,
    pub unit_copying: Copying,
    /// The absolute folder in which Terragrunt last ran Terraform, if it is there.
    pub last_run: Option<String>,
    /// By path from the root. The content of one may be unknown, which matters only if it is read.
    pub generated: SortedMap<String, Result<Rc<[u8]>, Fault>>,
    /// By path from the root.
    pub removed: SortedSet<String>,
    /// The var files that the unit names, by the paths that messages show.
    pub var_files: SortedMap<String, Rc<[u8]>>,
}

/// Which layer a path of the working copy belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    Generated,
    Unit,
    /// Also what is in no layer yet.
    Module,
    /// What `terraform init` has installed in Terragrunt's cache.
    Installed,
    NotCopied,
}

/// A module's folder, with the unit's files laid over it and generated files over those.
pub struct WorkingCopy<'a> {
    /// Its root is the unit's folder.
    stored: Mounted<'a>,
    pub(super) layers: Layers,
}

impl<'a> WorkingCopy<'a> {
    pub(super) fn new(stored: &'a dyn Files, layers: Layers) -> Self {
        Self { stored: Mounted::new(stored, layers.mounts.clone()), layers }
    }

    /// The files under the layers, from the unit's folder, with its module where `root` says.
    pub fn unlayered(&self) -> &dyn Files {
        &self.stored
    }

    /// The path from the root.
    pub(super) fn own(&self, path: &str) -> String {
        path::relative(self.root(), &path::join(self.root(), path))
    }

    pub fn layer(&self, path: &str) -> Layer {
        let Layers { root, module_copying, unit_copying, .. } = &self.layers;
        let own = self.own(path);
        let in_unit = path::join(self.stored.root(), &own);
        let is_below = path::within(".", &own).is_some();
        let is_installed = path::within(INSTALLED, &own).is_some();
        // An absolute path reaches the stored file, whatever was copied.
        let is_left_out = |copying: &Copying, place: &str| {
            !is_installed && !path::is_absolute(path) && copying.leaves_out(place)
        };
        if self.layers.generated.contains_key(&own) {
            Layer::Generated
        } else if self.layers.removed.contains(&own) {
            Layer::NotCopied
        } else if is_installed && self.layers.last_run.is_some() {
            Layer::Installed
        } else if is_below && root == self.stored.root() {
            if is_left_out(unit_copying, &in_unit) { Layer::NotCopied } else { Layer::Unit }
        } else if is_below && !unit_copying.leaves_out(&in_unit) && self.is_stored(&own) {
            Layer::Unit
        } else if module_copying.as_ref().is_some_and(|it| is_left_out(it, &path::join(root, &own)))
        {
            Layer::NotCopied
        } else {
            Layer::Module
        }
    }

    fn is_stored(&self, way: &str) -> bool {
        matches!(self.stored.kind(way), Ok(Some(_)))
    }

    /// The way from the unit to a path of the module.
    pub fn in_module(&self, path: &str) -> String {
        path::relative(self.stored.root(), &path::join(self.root(), path))
    }

    /// The way from the unit to what is at a path.
    fn way(&self, path: &str) -> String {
        match (self.layer(path), &self.layers.last_run) {
            (Layer::Generated | Layer::Unit, _) => self.own(path),
            (Layer::Installed, Some(folder)) => {
                path::relative(self.stored.root(), &path::join(folder, &self.own(path)))
            }
            _ => self.in_module(path),
        }
    }

    /// The entries that generated files add to a folder.
    fn generated_in(&self, folder: &str) -> impl Iterator<Item = (String, EntryKind)> {
        let folder = self.own(folder);
        let ways = self.layers.generated.keys().filter_map(move |file| path::within(&folder, file));
        ways.filter_map(|way| match way.split_once('/') {
            Some((name, _)) => Some((name.into(), EntryKind::Folder)),
            None => (way != ".").then_some((way, EntryKind::File)),
        })
    }
}

impl Files for WorkingCopy<'_> {
    fn read(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        if let Some(generated) = self.layers.generated.get(&self.own(path)) {
            return generated.clone();
        }
        if self.layer(path) != Layer::NotCopied {
            return self.stored.read(&self.way(path));
        }
        if !self.is_stored(&self.in_module(path)) && !self.is_stored(&self.own(path)) {
            return Err(missing(path));
        }
        let message = format!(
            "Terragrunt does not copy `{path}` to where it runs Terraform; see `include_in_copy` \
             and `exclude_from_copy`"
        );
        Err(Fault::new(Code::File, message))
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, Fault> {
        let stored = match self.layer(path) {
            Layer::Generated => Some(EntryKind::File),
            Layer::NotCopied => None,
            _ => self.stored.kind(&self.way(path))?,
        };
        Ok(stored.or_else(|| self.generated_in(path).next().map(|_| EntryKind::Folder)))
    }

    fn list(&self, folder: &str) -> Result<Vec<(String, EntryKind)>, Fault> {
        if self.kind(folder)?.is_none() {
            return Err(missing(folder));
        }
        let mut ways = vec![self.in_module(folder), self.way(folder)];
        ways.dedup();
        let mut entries = SortedMap::new();
        for way in ways {
            if self.stored.kind(&way)?.is_none() {
                continue;
            }
            for (name, kind) in self.stored.list(&way)? {
                let inner = path::join(folder, &name);
                let is_from_here = self.way(&inner) == path::join(&way, &name);
                if is_from_here && self.layer(&inner) != Layer::NotCopied {
                    entries.insert(name, kind);
                }
            }
        }
        entries.extend(self.generated_in(folder));
        Ok(entries.into_iter().collect())
    }

    fn root(&self) -> &str {
        &self.layers.root
    }

    /// The user names files from the unit's folder.
    fn read_named(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        match self.layers.var_files.get(path) {
            Some(bytes) => Ok(Rc::clone(bytes)),
            None => self.stored.read_named(path),
        }
    }

    fn stored_at(&self, path: &str) -> String {
        match self.layer(path) {
            Layer::Generated | Layer::Installed => self.own(path),
            _ => self.stored.stored_at(&self.way(path)),
        }
    }

    /// Terragrunt's copy holds no links.
    fn resolve(&self, path: &str) -> String {
        self.own(path)
    }

    fn admit_module(&self, folder: &str) {
        self.stored.admit_module(&self.way(folder));
    }
}
