//! The stored files, with the folders that Terragrunt would download or generate laid into them.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use super::cache::CACHE_FOLDER;
use crate::base::diagnostic::Fault;
use crate::base::files::{EntryKind, Files, missing, path};
use crate::base::sorted::{SortedMap, SortedSet};

/// A folder that shows the content of another. Its paths are absolute.
#[derive(Clone)]
pub(super) struct Mount {
    pub at: String,
    pub from: String,
    pub origin: Origin,
}

#[derive(Clone)]
pub(super) enum Origin {
    /// A folder that the user keeps, and knows its files by.
    Stored,
    /// Terragrunt's cache, less these files. Its path differs from machine to machine.
    Cache(Rc<SortedSet<String>>),
    Commit(Rc<dyn Files>),
}

impl fmt::Debug for Mount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} from {}", self.at, self.from)
    }
}

pub(super) struct Mounted<'a> {
    pub stored: &'a dyn Files,
    pub mounts: RefCell<Vec<Mount>>,
}

impl<'a> Mounted<'a> {
    pub fn new(stored: &'a dyn Files, mounts: Vec<Mount>) -> Self {
        Self { stored, mounts: RefCell::new(mounts) }
    }

    /// The folder that it shows may itself lie in a mount.
    pub fn mount(&self, mount: Mount) {
        let mount = match (&mount.origin, self.behind(&mount.from)) {
            (Origin::Stored, Some((origin, from))) => Mount { from, origin, ..mount },
            _ => mount,
        };
        self.mounts.borrow_mut().push(mount);
    }

    /// Where a path really is, if it lies in a mount.
    pub fn behind(&self, path: &str) -> Option<(Origin, String)> {
        let mounts = self.mounts.borrow();
        if mounts.is_empty() {
            return None;
        }
        let place = path::join(self.root(), path);
        let holding =
            mounts.iter().filter_map(|mount| Some((mount, path::within(&mount.at, &place)?)));
        let (mount, rest) = holding.max_by_key(|(mount, _)| mount.at.len())?;
        // Terragrunt runs in the generated folder itself.
        let is_cache = rest.split('/').next() == Some(CACHE_FOLDER);
        (!is_cache).then(|| (mount.origin.clone(), path::join(&mount.from, &rest)))
    }

    /// `None` for a file that is left out.
    fn with<T>(&self, path: &str, ask: impl FnOnce(&dyn Files, &str) -> T) -> Option<T> {
        match self.behind(path) {
            None => Some(ask(self.stored, path)),
            Some((Origin::Cache(left_out), place)) if left_out.contains(&place) => None,
            Some((Origin::Commit(files), place)) => {
                Some(ask(&*files, &path::relative(files.root(), &place)))
            }
            Some((_, place)) => Some(ask(self.stored, &path::relative(self.root(), &place))),
        }
    }

    /// The names in a folder that lead to a mount.
    fn ways_to_mounts(&self, folder: &str) -> Vec<String> {
        let mounts = self.mounts.borrow();
        let ways =
            mounts.iter().filter_map(|it| path::within(&path::join(self.root(), folder), &it.at));
        let names = ways.filter_map(|way| Some(way.split('/').next()?.to_owned()));
        names.filter(|name| name != ".").collect()
    }
}

impl Files for Mounted<'_> {
    fn read(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        self.with(path, |files, path| files.read(path)).unwrap_or_else(|| Err(missing(path)))
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, Fault> {
        if !self.ways_to_mounts(path).is_empty() {
            return Ok(Some(EntryKind::Folder));
        }
        self.with(path, |files, path| files.kind(path)).unwrap_or(Ok(None))
    }

    fn list(&self, folder: &str) -> Result<Vec<(String, EntryKind)>, Fault> {
        let mounted = self.ways_to_mounts(folder);
        let listed = self.with(folder, |files, path| {
            let is_made_up = !mounted.is_empty() && files.kind(path)?.is_none();
            if is_made_up { Ok(Vec::new()) } else { files.list(path) }
        });
        let mut entries = SortedMap::from_iter(listed.unwrap_or_else(|| Err(missing(folder)))?);
        entries.retain(|name, _| self.with(&path::join(folder, name), |_, _| ()).is_some());
        entries.extend(mounted.into_iter().map(|name| (name, EntryKind::Folder)));
        Ok(entries.into_iter().collect())
    }

    fn root(&self) -> &str {
        self.stored.root()
    }

    fn read_named(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        self.stored.read_named(path)
    }

    fn resolve(&self, path: &str) -> String {
        match self.behind(path) {
            Some(_) => path::normalize(path),
            None => self.stored.resolve(path),
        }
    }

    fn stored_at(&self, path: &str) -> String {
        match self.behind(path) {
            Some((Origin::Stored, place)) => path::relative(self.root(), &place),
            _ => path.to_owned(),
        }
    }

    fn admit_module(&self, folder: &str) {
        self.with(folder, |files, folder| files.admit_module(folder));
    }
}

/// Files as they are, seen from another absolute folder.
pub struct Rooted<'a> {
    files: &'a dyn Files,
    root: String,
}

impl<'a> Rooted<'a> {
    pub fn at(files: &'a dyn Files, root: &str) -> Self {
        Self { files, root: root.to_owned() }
    }

    fn outer(&self, path: &str) -> String {
        path::relative(self.files.root(), &path::join(&self.root, path))
    }
}

impl Files for Rooted<'_> {
    fn read(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        self.files.read(&self.outer(path))
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, Fault> {
        self.files.kind(&self.outer(path))
    }

    fn list(&self, folder: &str) -> Result<Vec<(String, EntryKind)>, Fault> {
        self.files.list(&self.outer(folder))
    }

    fn root(&self) -> &str {
        &self.root
    }

    fn read_named(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        self.files.read_named(&self.outer(path))
    }

    fn resolve(&self, path: &str) -> String {
        let real = self.files.resolve(&self.outer(path));
        path::relative(&self.root, &path::join(self.files.root(), &real))
    }

    fn admit_module(&self, folder: &str) {
        self.files.admit_module(&self.outer(folder));
    }
}
