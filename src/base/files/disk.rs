//! Files on disk, within a boundary, since the input may come from a stranger's pull request.

#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{EntryKind, Files, is_terraform, missing, not_a_file, path};
use crate::base::diagnostic::{Code, Fault};
use crate::base::limits;
use crate::base::sorted::Arrange;

/// How far the input may make the program read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Boundary {
    /// The git repository; with none, the root and the folders of the modules that it calls.
    #[default]
    Repository,
    Anywhere,
}

#[derive(Debug)]
enum Area {
    Repository(PathBuf),
    Folders(RefCell<Vec<PathBuf>>),
    Anywhere,
}

#[derive(Debug)]
pub struct Disk {
    root: String,
    area: Area,
    /// By absolute path.
    cache: RefCell<FxHashMap<String, Rc<[u8]>>>,
}

impl Disk {
    /// If `root` does not exist, the first look at it says so.
    pub fn new(root: &Path, boundary: Boundary) -> Self {
        let root = resolved(&std::path::absolute(root).unwrap_or_else(|_| root.to_owned()));
        let repository = root.ancestors().find(|folder| folder.join(".git").exists());
        let area = match (boundary, repository) {
            (Boundary::Anywhere, _) => Area::Anywhere,
            (Boundary::Repository, Some(top)) => Area::Repository(top.to_owned()),
            (Boundary::Repository, None) => Area::Folders(RefCell::new(vec![root.clone()])),
        };
        Self { root: as_text(&root), area, cache: RefCell::default() }
    }

    fn place(&self, path: &str) -> PathBuf {
        resolved(Path::new(&path::join(&self.root, path)))
    }

    /// The real place of a path, if it is within the boundary.
    fn admitted(&self, path: &str) -> Result<PathBuf, Fault> {
        let place = self.place(path);
        let cause = match &self.area {
            Area::Repository(top) => match place.strip_prefix(top) {
                Ok(inside) if is_private_to_git(inside) => "is one of git's own files",
                Ok(_) => return Ok(place),
                Err(_) => "leads outside the git repository",
            },
            Area::Folders(folders) if !folders.borrow().iter().any(|f| place.starts_with(f)) => {
                "leads outside the Terraform root and its modules"
            }
            Area::Folders(_) | Area::Anywhere => return Ok(place),
        };
        let message = format!("`{path}` {cause}; to read it, give `--allow-outside`");
        Err(Fault::new(Code::OutsideRepository, message))
    }

    /// Whether a link in `folder` leads back to a folder on the way there, or above one.
    fn leads_back(&self, folder: &str, link: &Path) -> bool {
        let target = resolved(link);
        let way = path::join(&self.root, folder);
        Path::new(&way).ancestors().any(|passed| resolved(passed).starts_with(&target))
    }
}

impl Files for Disk {
    fn read(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        let key = path::join(&self.root, path);
        if let Some(bytes) = self.cache.borrow().get(&key) {
            return Ok(Rc::clone(bytes));
        }
        let bytes = read_plain_file(path, &self.admitted(path)?)?;
        self.cache.borrow_mut().insert(key, Rc::clone(&bytes));
        Ok(bytes)
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, Fault> {
        match fs::metadata(self.admitted(path)?) {
            Ok(found) => Ok(Some(if found.is_dir() { EntryKind::Folder } else { EntryKind::File })),
            Err(error) if is_absence(&error) => Ok(None),
            Err(error) => Err(unreadable(path, &error)),
        }
    }

    /// A broken link is listed as a file, so that reading it reports it. A link that leads back
    /// is left out, so that every walk ends.
    fn list(&self, folder: &str) -> Result<Vec<(String, EntryKind)>, Fault> {
        let fault = |error| unreadable(folder, &error);
        let mut entries = Vec::new();
        for entry in fs::read_dir(self.admitted(folder)?).map_err(fault)? {
            let entry = entry.map_err(fault)?;
            let kind = entry.file_type().map_err(fault)?;
            let links_to_folder = kind.is_symlink() && entry.path().is_dir();
            if links_to_folder && self.leads_back(folder, &entry.path()) {
                continue;
            }
            let is_folder = kind.is_dir() || links_to_folder;
            let name = entry.file_name().to_string_lossy().into_owned();
            entries.push((name, if is_folder { EntryKind::Folder } else { EntryKind::File }));
        }
        entries.arrange_by(|left, right| left.0.cmp(&right.0));
        Ok(entries)
    }

    fn root(&self) -> &str {
        &self.root
    }

    fn read_named(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        read_plain_file(path, &self.place(path))
    }

    fn resolve(&self, path: &str) -> String {
        path::relative(&self.root, &as_text(&self.place(path)))
    }

    fn admit_module(&self, folder: &str) {
        // It must hold code, or else `source = "/"` would open the whole disk.
        if let Area::Folders(folders) = &self.area
            && self.admitted(folder).is_err()
            && holds_terraform(&self.place(folder))
        {
            folders.borrow_mut().push(self.place(folder));
        }
    }
}

/// An absolute path without symbolic links, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let real = path.ancestors().find_map(|start| {
        let mut real = fs::canonicalize(start).ok()?;
        real.extend(path.strip_prefix(start).ok()?);
        Some(real)
    });
    real.unwrap_or_else(|| path.to_owned())
}

fn as_text(path: &Path) -> String {
    let text = path.to_string_lossy();
    // Windows marks the paths that it has resolved.
    match text.strip_prefix(r"\\?\UNC") {
        Some(share) => path::normalize(&format!("/{share}")),
        None => path::normalize(text.strip_prefix(r"\\?\").unwrap_or(&text)),
    }
}

/// CI systems keep their token in `.git`. The current branch and commit are harmless.
fn is_private_to_git(inside: &Path) -> bool {
    let mut parts = inside.iter().skip_while(|part| !part.eq_ignore_ascii_case(".git"));
    parts.nth(1).is_some_and(|part| part != "HEAD" && part != "refs")
}

fn holds_terraform(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| is_terraform(&entry.file_name().to_string_lossy()))
}

fn read_plain_file(path: &str, place: &Path) -> Result<Rc<[u8]>, Fault> {
    let fault = |error| unreadable(path, &error);
    // Checked before opening, since opening a pipe waits for a writer.
    let found = fs::metadata(place).map_err(fault)?;
    if found.is_dir() {
        return Err(not_a_file(path));
    }
    if !found.is_file() {
        let message = format!("`{path}` is a device, pipe or socket, not a file");
        return Err(Fault::new(Code::File, message));
    }
    let limit = limits::FILE_BYTES as u64;
    if found.len() <= limit {
        let mut bytes = Vec::with_capacity(usize::try_from(found.len()).unwrap_or(0));
        File::open(place)
            .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
            .map_err(fault)?;
        if bytes.len() <= limits::FILE_BYTES {
            return Ok(bytes.into());
        }
    }
    let message = format!("`{path}` is larger than the limit of {} MiB for a file", limit >> 20);
    Err(Fault::new(Code::Limit, message))
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn unreadable(path: &str, error: &io::Error) -> Fault {
    if is_absence(error) {
        return missing(path);
    }
    Fault::new(Code::File, format!("cannot read `{path}`: {error}"))
}
