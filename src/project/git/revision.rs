//! The files of a commit, read without checking it out.

use std::io::Read;
use std::process::Stdio;
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};

use super::Checkout;
use crate::base::diagnostic::{Code, Fault};
use crate::base::files::{Disk, EntryKind, Files, missing, not_a_file, path};
use crate::base::limits;
use crate::base::sorted::{Arrange, SortedMap, SortedSet};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Entry {
    File,
    Link,
    /// An ignored file or folder, or a submodule. The commit lacks it, so today's stands in.
    OnDisk,
}

#[derive(Debug)]
pub struct Revision {
    checkout: Checkout,
    commit: String,
    /// By absolute path.
    entries: SortedMap<String, Entry>,
    /// Where the working tree differs. Every other file is read from there, which is faster.
    changed: SortedSet<String>,
    blobs: Mutex<SortedMap<String, Vec<u8>>>,
}

/// A revision, seen from a Terraform root.
pub struct RevisionFiles<'a> {
    pub revision: &'a Revision,
    /// At the same root. It guards the boundary.
    pub disk: Disk,
}

impl Revision {
    pub fn open(checkout: Checkout, name: &str) -> Result<Self> {
        let wanted = format!("{name}^{{commit}}");
        let commit = checkout.ask(&["rev-parse", "--verify", "--end-of-options", &wanted]);
        let commit = commit.with_context(|| {
            format!("found no revision `{name}` (in a shallow clone, fetch it first)")
        })?;
        let list = |words: &[&str]| checkout.ask(words);
        let place = |inner: &str| path::join(&checkout.top, inner);
        let ignored = list(&[
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
        ])?;
        let mut ignored: Vec<_> = ignored.split_terminator('\0').map(place).collect();
        ignored.arrange();
        let mut entries = SortedMap::new();
        for line in list(&["ls-tree", "-r", "-z", &commit])?.split_terminator('\0') {
            let (details, inner) = line.split_once('\t').context("cannot read `git ls-tree`")?;
            let entry = match details.split(' ').next() {
                Some("120000") => Entry::Link,
                Some("160000") => Entry::OnDisk,
                _ => Entry::File,
            };
            entries.insert(place(inner), entry);
        }
        let changed = list(&["diff", "--name-only", "--no-renames", "-z", &commit, "--"])?;
        let changed = changed.split_terminator('\0').map(place).collect();
        let mut revision = Self { checkout, commit, entries, changed, blobs: Mutex::default() };
        for place in ignored {
            // A folder that the commit has may hold only ignored files today.
            if revision.below(&place).next().is_none() {
                revision.entries.entry(place).or_insert(Entry::OnDisk);
            }
        }
        Ok(revision)
    }

    /// The paths from a folder to the entries below it.
    fn below(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = format!("{}/", folder.trim_end_matches('/'));
        self.entries.starting_at(&prefix).map_while(move |(name, _)| name.strip_prefix(&prefix))
    }

    /// The absolute path without the commit's symbolic links, and whether the commit decides
    /// what is there.
    fn follow(&self, mut place: String) -> Result<(String, bool), Fault> {
        for _ in 0..MOST_LINKS {
            let ends = place.match_indices('/').map(|(at, _)| at).chain([place.len()]);
            let mut passed = ends.filter_map(|end| Some((end, *self.entries.get(&place[..end])?)));
            match passed.next() {
                Some((end, Entry::Link)) => {
                    let target = self.blob(&place[..end])?;
                    let target = String::from_utf8_lossy(&target) + &place[end..];
                    place = path::join(&path::parent(&place[..end]), &target);
                }
                Some((_, Entry::OnDisk)) => return Ok((place, false)),
                Some((_, Entry::File)) | None => {
                    let is_inside = self.checkout.inner(&place).is_some();
                    return Ok((place, is_inside));
                }
            }
        }
        Err(Fault::new(Code::File, format!("`{}` is a loop of links", path::file_name(&place))))
    }

    /// As a checkout would write it: with its line ends, and decrypted.
    fn blob(&self, place: &str) -> Result<Rc<[u8]>, Fault> {
        let blobs = || self.blobs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(bytes) = blobs().get(place) {
            return Ok(bytes.as_slice().into());
        }
        let name = format!("{}:{}", self.commit, path::relative(&self.checkout.top, place));
        let bytes: Rc<[u8]> = match self.checkout.cat_file(&name) {
            Ok(bytes) => bytes.into(),
            Err(error) => {
                return Err(Fault::new(Code::File, format!("cannot read `{name}`: {error:#}")));
            }
        };
        blobs().insert(place.to_owned(), bytes.to_vec());
        Ok(bytes)
    }
}

impl Checkout {
    pub(super) fn cat_file(&self, name: &str) -> Result<Vec<u8>> {
        let mut command = self.git(&["cat-file", "--filters", name]);
        command.stdout(Stdio::piped()).stderr(Stdio::null());
        let mut git = command.spawn().context("cannot run git")?;
        let output = git.stdout.take().context("git has no output")?;
        let mut bytes = Vec::new();
        let read = output.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes);
        let status = git.wait()?;
        ensure!(read? <= limits::FILE_BYTES, "it is too large");
        ensure!(status.success(), "`git cat-file --filters` ended with {status}");
        Ok(bytes)
    }
}

type ReadDisk = fn(&Disk, &str) -> Result<Rc<[u8]>, Fault>;

impl RevisionFiles<'_> {
    fn follow(&self, path: &str) -> Result<(String, bool), Fault> {
        self.revision.follow(path::join(self.root(), path))
    }

    fn leads_back(&self, way: &str, child: &str) -> bool {
        let Ok((target, _)) = self.follow(child) else { return true };
        std::path::Path::new(way).ancestors().any(|passed| {
            let passed = self.follow(&passed.to_string_lossy());
            passed.is_ok_and(|(passed, _)| std::path::Path::new(&passed).starts_with(&target))
        })
    }

    fn read_with(&self, path: &str, from_disk: ReadDisk) -> Result<Rc<[u8]>, Fault> {
        let (place, is_in_commit) = self.follow(path)?;
        let on_disk = || from_disk(&self.disk, &path::relative(self.root(), &place));
        match self.revision.entries.get(&place) {
            _ if !is_in_commit => on_disk(),
            None if self.revision.below(&place).next().is_some() => Err(not_a_file(path)),
            None => Err(missing(path)),
            Some(_) if self.revision.changed.contains(&place) => self.revision.blob(&place),
            Some(_) => on_disk().or_else(|_| self.revision.blob(&place)),
        }
    }
}

impl Files for RevisionFiles<'_> {
    fn read(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        self.read_with(path, Disk::read)
    }

    fn read_named(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        self.read_with(path, Disk::read_named)
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, Fault> {
        match self.follow(path)? {
            // By this Terragrunt finds the top of the repository.
            (place, _) if path::file_name(&place) == ".git" => self.disk.kind(&place),
            (place, false) => self.disk.kind(&place),
            (place, true) if self.revision.entries.contains_key(&place) => {
                Ok(Some(EntryKind::File))
            }
            (place, true) => Ok(self.revision.below(&place).next().map(|_| EntryKind::Folder)),
        }
    }

    fn list(&self, folder: &str) -> Result<Vec<(String, EntryKind)>, Fault> {
        let (place, is_in_commit) = self.follow(folder)?;
        if !is_in_commit {
            return self.disk.list(&place);
        }
        let below = self.revision.below(&place);
        let names: SortedSet<_> = below.filter_map(|rest| rest.split('/').next()).collect();
        if names.is_empty() {
            return Err(missing(folder));
        }
        let way = path::join(self.root(), folder);
        let entry = |name: &str| {
            let child = path::join(folder, name);
            // As on disk, a broken link is listed as a file, so that reading it reports it.
            let kind = self.kind(&child).ok().flatten().unwrap_or(EntryKind::File);
            // As on disk, a link that leads back is left out, so that every walk ends.
            let leads_back = kind == EntryKind::Folder && self.leads_back(&way, &child);
            (!leads_back).then(|| (name.to_owned(), kind))
        };
        Ok(names.into_iter().filter_map(entry).collect())
    }

    fn root(&self) -> &str {
        self.disk.root()
    }

    fn resolve(&self, path: &str) -> String {
        match self.follow(path) {
            Ok((place, true)) => path::relative(self.root(), &place),
            Ok((place, false)) => self.disk.resolve(&place),
            Err(_) => path::normalize(path),
        }
    }
}
