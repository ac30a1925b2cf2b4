//! Files that remember which of them were read.

use std::cell::RefCell;
use std::rc::Rc;

use crate::base::diagnostic::Fault;
use crate::base::files::{EntryKind, Files, path};
use crate::base::sorted::SortedSet;

/// Notes what the configuration reads, as opposed to what the user names.
pub struct Recording<'a> {
    files: &'a dyn Files,
    read: RefCell<SortedSet<String>>,
}

impl<'a> Recording<'a> {
    pub fn of(files: &'a dyn Files) -> Self {
        Self { files, read: RefCell::default() }
    }

    /// The absolute paths of what was read, without symbolic links.
    pub fn places(&self) -> SortedSet<String> {
        let read = self.read.borrow();
        read.iter().map(|file| path::join(self.root(), &self.resolve(file))).collect()
    }
}

impl Files for Recording<'_> {
    fn read(&self, file: &str) -> Result<Rc<[u8]>, Fault> {
        self.read.borrow_mut().insert(file.to_owned());
        self.files.read(file)
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, Fault> {
        self.files.kind(path)
    }

    fn list(&self, folder: &str) -> Result<Vec<(String, EntryKind)>, Fault> {
        self.files.list(folder)
    }

    fn root(&self) -> &str {
        self.files.root()
    }

    fn read_named(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        self.files.read_named(path)
    }

    fn resolve(&self, path: &str) -> String {
        self.files.resolve(path)
    }

    fn admit_module(&self, folder: &str) {
        self.files.admit_module(folder);
    }
}
