//! Files that are held in memory.

use std::rc::Rc;

use super::{EntryKind, Files, missing, not_a_file, path};
use crate::base::diagnostic::Fault;
use crate::base::sorted::SortedMap;

#[derive(Debug)]
pub struct Memory {
    root: String,
    /// By absolute path.
    files: SortedMap<String, Rc<[u8]>>,
}

impl Memory {
    /// Files around the root `/repo/root`.
    pub fn new(files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>) -> Self {
        Self::at("/repo/root", files)
    }

    /// Files around the given absolute root.
    pub fn at(
        root: &str,
        files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>,
    ) -> Self {
        let files = files
            .into_iter()
            .map(|(name, bytes)| (path::join(root, name.as_ref()), bytes.as_ref().into()));
        Self { root: root.into(), files: files.collect() }
    }

    /// The paths from a folder to the files below it.
    fn below(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = format!("{}/", path::join(&self.root, folder).trim_end_matches('/'));
        self.files.starting_at(&prefix).map_while(move |(name, _)| name.strip_prefix(&prefix))
    }
}

impl Files for Memory {
    fn read(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        match self.files.get(&path::join(&self.root, path)) {
            Some(bytes) => Ok(Rc::clone(bytes)),
            None if self.below(path).next().is_some() => Err(not_a_file(path)),
            None => Err(missing(path)),
        }
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, Fault> {
        let place = path::join(&self.root, path);
        if self.files.contains_key(&place) {
            return Ok(Some(EntryKind::File));
        }
        Ok((place == self.root || self.below(path).next().is_some()).then_some(EntryKind::Folder))
    }

    fn list(&self, folder: &str) -> Result<Vec<(String, EntryKind)>, Fault> {
        if self.kind(folder)? != Some(EntryKind::Folder) {
            return Err(missing(folder));
        }
        let entries = self.below(folder).map(|rest| match rest.split_once('/') {
            Some((name, _)) => (name, EntryKind::Folder),
            None => (rest, EntryKind::File),
        });
        let entries: SortedMap<_, _> = entries.collect();
        Ok(entries.into_iter().map(|(name, kind)| (name.into(), kind)).collect())
    }

    fn root(&self) -> &str {
        &self.root
    }
}
