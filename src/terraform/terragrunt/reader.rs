//! What all the files of one unit share while they are read.

use std::cell::RefCell;

use super::Surroundings;
use super::lookups::Lookups;
use super::mounts::Mounted;
use crate::base::diagnostic::{Code, Diagnostic, Fault, Sources};
use crate::base::files::{EntryKind, Files, path};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::terraform::eval::{Memo, Pending};
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::Value;

pub(super) struct Reader<'a> {
    /// Its root is the unit's folder.
    pub files: &'a Mounted<'a>,
    pub sources: &'a Sources,
    pub surroundings: Surroundings<'a>,
    /// The environment variables that are taken to be unset.
    pub unset: &'a SortedSet<String>,
    /// Those that were read with a default, and could be.
    pub defaulted: RefCell<SortedSet<String>>,
    /// The folder of the unit, or of the stack that is being generated.
    pub original: RefCell<String>,
    pub pending: Pending,
    /// What `read_terragrunt_config` gave, by `original` and the absolute path.
    pub configs: Memo<(String, String), Value>,
    /// What a stack gives as `values`, by the absolute folder that it generates.
    pub stack_values: RefCell<SortedMap<String, Value>>,
    /// The unit's feature flags, which hold in every file that it reads.
    pub features: RefCell<SortedMap<Name, Value>>,
    pub lookups: RefCell<Lookups>,
    pub warnings: RefCell<Vec<Diagnostic>>,
}

impl<'a> Reader<'a> {
    pub fn new(
        files: &'a Mounted<'a>,
        sources: &'a Sources,
        surroundings: Surroundings<'a>,
        unset: &'a SortedSet<String>,
    ) -> Self {
        Self {
            files,
            sources,
            surroundings,
            unset,
            defaulted: RefCell::default(),
            original: RefCell::new(files.root().to_owned()),
            pending: Pending::default(),
            configs: Memo::default(),
            stack_values: RefCell::default(),
            features: RefCell::default(),
            lookups: RefCell::default(),
            warnings: RefCell::default(),
        }
    }

    /// From an absolute path to the way there from the unit.
    pub fn way_to(&self, place: &str) -> String {
        path::relative(self.files.root(), place)
    }

    /// What is at an absolute path.
    pub fn kind(&self, place: &str) -> Result<Option<EntryKind>, Fault> {
        self.files.kind(&self.way_to(place))
    }

    /// An absolute folder and those above it, up to the top of its repository or the boundary.
    pub fn folders_up_from(&self, start: &str) -> Vec<String> {
        let mut folders = vec![start.to_owned()];
        let mut folder = start.to_owned();
        while !self.is_repository(&folder) && path::parent(&folder) != folder {
            folder = path::parent(&folder);
            folders.push(folder.clone());
        }
        folders
    }

    pub fn is_repository(&self, folder: &str) -> bool {
        matches!(self.kind(&path::join(folder, ".git")), Ok(Some(_)))
    }

    pub fn warn(&self, warning: Diagnostic) {
        self.warnings.borrow_mut().push(warning);
    }
}

/// For what must be known in order to read the unit. `try` cannot catch it.
pub(super) fn not_known(what: &str) -> Fault {
    Fault::new(Code::Terragrunt, format!("{what} is known only when Terragrunt runs"))
}

/// An argument's text, or `None` if it is not set.
pub(super) fn text<'v>(block: &'v Value, name: &str) -> Result<Option<&'v str>, Fault> {
    match present(block, name)? {
        None => Ok(None),
        Some(value) => {
            Ok(Some(value.as_str().ok_or_else(|| format!("`{name}` must be a string"))?))
        }
    }
}

pub(super) fn switch(block: &Value, name: &str) -> Result<Option<bool>, Fault> {
    let Some(value) = present(block, name)? else { return Ok(None) };
    let spelled = value.as_str().and_then(|text| text.parse().ok());
    Ok(Some(value.as_bool().or(spelled).ok_or_else(|| format!("`{name}` must be true or false"))?))
}

/// An argument's items, which may be unknown.
pub(super) fn items<'v>(block: &'v Value, name: &str) -> Result<&'v [Value], Fault> {
    match present(block, name)? {
        None => Ok(&[]),
        Some(value) => Ok(value.as_items().ok_or_else(|| format!("`{name}` must be a list"))?),
    }
}

pub(super) fn texts<'v>(block: &'v Value, name: &str) -> Result<Vec<&'v str>, Fault> {
    let mut texts = Vec::new();
    for item in items(block, name)? {
        if item.as_unknown().is_some() {
            return Err(not_known(&format!("an item of `{name}`")));
        }
        texts.push(item.as_str().ok_or_else(|| format!("`{name}` must hold strings"))?);
    }
    Ok(texts)
}

/// The entries of a section or an argument that is a map, or null.
pub(super) fn entries<'v>(map: &'v Value, name: &str) -> Result<Vec<(&'v Name, &'v Value)>, Fault> {
    match map.as_mapping() {
        Some(mapping) => Ok(mapping.entries.iter().collect()),
        None if map.is_null() => Ok(Vec::new()),
        None if map.as_unknown().is_some() => Err(not_known(&format!("`{name}`"))),
        None => Err(format!("`{name}` must be a map").into()),
    }
}

fn present<'v>(block: &'v Value, name: &str) -> Result<Option<&'v Value>, Fault> {
    let value = block.get(name).filter(|value| !value.is_null());
    if block.as_unknown().is_some() || value.is_some_and(|value| value.as_unknown().is_some()) {
        return Err(not_known(&format!("`{name}`")));
    }
    Ok(value)
}
