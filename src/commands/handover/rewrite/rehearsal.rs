//! Converts the rewritten Terraform before it is written, and joins both folders' changes.

use std::rc::Rc;

use anyhow::Result;

use super::{REMOVED_FILE, Rewrite, Rewritten};
use crate::base::diagnostic::Fault;
use crate::base::files::{EntryKind, Files, path};
use crate::base::sorted::{Arrange, SortedMap};
use crate::convert::Conversion;
use crate::project::{Changes, LOCK_FILE, Project, Transaction};

impl Rewrite {
    /// The rewritten Terraform's conversion. `project` has the lock as it will be.
    pub fn rehearse(&self, project: &Project) -> Conversion {
        self.with_files(project, |files| project.convert_from(files))
    }

    /// Runs with the files as they will be.
    pub fn with_files<T>(&self, project: &Project, run: impl FnOnce(&dyn Files) -> T) -> T {
        run(&Overlay { disk: &project.files(), rewrite: self })
    }

    /// `after` is what [`Self::rehearse`] gave, and `output` are further files of the output.
    ///
    /// Someone may run Terraform after a kill. So no block is ever gone without its `removed`, nor
    /// unknown to the lock. While a block and its `removed` both exist, Terraform refuses to plan.
    pub fn transaction(
        &self,
        project: &Project,
        after: &Conversion,
        mut output: SortedMap<String, Option<Vec<u8>>>,
    ) -> Result<Transaction> {
        for change in Changes::find(project, after)?.files {
            output.entry(change.path).or_insert(change.new.map(Into::into));
        }
        let mut transaction = Transaction::new(project);
        if let Some(lock) = output.remove(LOCK_FILE) {
            transaction.set_output(LOCK_FILE, lock)?;
        }
        for (name, new) in output {
            transaction.set_output(&name, new)?;
        }
        let mut files = Vec::from_iter(&self.files);
        files.arrange_by_key(|(name, file)| Position::of(name, file));
        for (name, file) in files {
            transaction.set_terraform(name, file.new.clone(), &file.origin)?;
        }
        Ok(transaction)
    }
}

/// When a file of the Terraform is written.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Position {
    AddsRemoved,
    IsNew,
    Exists,
    DropsRemoved,
}

impl Position {
    fn of(name: &str, file: &Rewritten) -> Self {
        let length = |bytes: &Option<Vec<u8>>| bytes.as_ref().map(Vec::len);
        if path::file_name(name) == REMOVED_FILE {
            if length(&file.new) < length(&file.old) {
                Self::DropsRemoved
            } else {
                Self::AddsRemoved
            }
        } else if file.old.is_some() && file.origin == name {
            Self::Exists
        } else {
            Self::IsNew
        }
    }
}

/// The Terraform root as it will be.
struct Overlay<'o> {
    disk: &'o dyn Files,
    rewrite: &'o Rewrite,
}

impl Overlay<'_> {
    /// Each changed file below a folder, by its path from there, and whether it will exist.
    fn below(&self, folder: &str) -> Vec<(&str, bool)> {
        let prefix = if folder == "." { String::new() } else { format!("{folder}/") };
        let files = self.rewrite.files.starting_at(&prefix);
        files
            .map_while(|(name, file)| Some((name.strip_prefix(&prefix)?, file.new.is_some())))
            .collect()
    }
}

impl Files for Overlay<'_> {
    fn read(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        let changed =
            self.rewrite.files.get(&path::normalize(path)).and_then(|it| it.new.as_deref());
        changed.map_or_else(|| self.disk.read(path), |bytes| Ok(bytes.into()))
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, Fault> {
        let plain = path::normalize(path);
        match self.rewrite.files.get(&plain) {
            Some(file) => Ok(file.new.as_ref().map(|_| EntryKind::File)),
            None if self.below(&plain).is_empty() => self.disk.kind(path),
            None => Ok(Some(EntryKind::Folder)),
        }
    }

    fn list(&self, folder: &str) -> Result<Vec<(String, EntryKind)>, Fault> {
        let changed = self.below(&path::normalize(folder));
        let mut entries = SortedMap::new();
        let is_new = !changed.is_empty() && self.disk.kind(folder)?.is_none();
        if !is_new {
            entries.extend(self.disk.list(folder)?);
        }
        for (name, exists) in changed {
            match name.split_once('/') {
                Some((inner, _)) => entries.insert(inner.to_owned(), EntryKind::Folder),
                None if exists => entries.insert(name.to_owned(), EntryKind::File),
                None => entries.remove(name),
            };
        }
        Ok(entries.into_iter().collect())
    }

    fn root(&self) -> &str {
        self.disk.root()
    }

    fn read_named(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        let changed =
            self.rewrite.files.get(&self.disk.resolve(path)).and_then(|it| it.new.as_deref());
        changed.map_or_else(|| self.disk.read_named(path), |bytes| Ok(bytes.into()))
    }

    fn resolve(&self, path: &str) -> String {
        self.disk.resolve(path)
    }

    fn admit_module(&self, folder: &str) {
        self.disk.admit_module(folder);
    }
}
