//! What must change in the output folder, found without writing.

use std::borrow::Cow;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::journal::{Journal, WORK_FOLDER};
use super::lock::{LOCK_FILE, Lock, hash, is_inner, with_lf};
use super::migration::is_only_upgrade;
use super::open::Project;
use super::settings_file::SETTINGS_FILE;
use super::turn::Turn;
use super::write::{Batch, Recovery, Step, write};
use crate::base::diagnostic::{Code, Diagnostic, Located};
use crate::base::files::{EntryKind, path};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::Conversion;
use crate::convert::emit::Ownership;
use crate::convert::history::{PlacedBlock, PlacedObject};
use crate::convert::plan::Status;

pub(super) const ATTRIBUTES_FILE: &str = ".gitattributes";
pub(super) const ATTRIBUTES: &str = "\
# Written by tf2argo.
* text=auto eol=lf
# Copies of other people's files keep every byte.
local-charts/** -text
releases/** -text
tf2argo.lock linguist-generated=true gitlab-generated=true
";

#[derive(Debug)]
pub struct Change<'a> {
    /// Within the output folder.
    pub path: String,
    pub old: Option<Vec<u8>>,
    pub new: Option<Cow<'a, [u8]>>,
    pub ownership: Ownership,
}

impl Change<'_> {
    /// Whether the folder is out of date without it. Line ends and the user's files do not count.
    pub fn matters(&self) -> bool {
        self.ownership != Ownership::User
            && self.old.as_deref().map(with_lf) != self.new.as_deref().map(with_lf)
    }
}

#[derive(Debug)]
pub struct Changes<'a> {
    out: String,
    /// The root's path, if `out` is the folder of one of several.
    root: Option<String>,
    /// The lock is the last, if it changes.
    pub files: Vec<Change<'a>>,
    /// An error for each change that would lose something of the user's.
    pub conflicts: Vec<Located>,
    pub(super) settings: Option<String>,
    journal: Journal,
}

impl<'a> Changes<'a> {
    pub fn find(project: &'a Project, conversion: &'a Conversion) -> Result<Self> {
        let out = project.out.as_str();
        let stored = project.stored_form(conversion);
        let wanted = wanted_files(project, conversion, stored.files);
        let mut lock = new_lock(&project.lock, conversion, &wanted)?;
        lock.libraries = stored.used;

        let mut folder = Folder::new(out);
        let lock_change = lock_change(project, &lock, &mut folder)?;
        // Only its files are needed from here on, and this is when a run takes the most memory.
        lock.blocks.clear();

        let mut journal = project.journal()?;
        for (path, hash) in &project.lock.files {
            journal.note(path, hash.clone());
        }
        let is_stale =
            |path: &&String| !wanted.contains_key(path.as_str()) && !lock.files.contains_key(*path);
        let stale: Vec<&String> = journal.0.keys().filter(is_stale).collect();
        // Where case does not count, a stale file is in the place of its new spelling.
        let respelled: SortedMap<_, _> = stale.iter().map(|it| (it.to_lowercase(), *it)).collect();

        let mut files = Vec::new();
        let mut conflicts = Vec::new();
        let removals = stale.iter().map(|path| (Cow::from(path.as_str()), None, Ownership::Tool));
        let writes = wanted.into_iter().map(|(path, (bytes, owner))| (path, Some(bytes), owner));
        for (path, new, ownership) in removals.chain(writes) {
            let path = &*path;
            let twin = new.as_ref().and_then(|_| respelled.get(&path.to_lowercase()));
            let old = folder.read(path)?;
            let is_settled = match ownership {
                Ownership::Tool | Ownership::Shared => {
                    old.as_deref() == new.as_deref() && twin.is_none()
                }
                Ownership::User => old.is_some(),
            };
            if is_settled {
                continue;
            }
            let change = Change { path: path.to_owned(), old, new, ownership };
            let written = journal.0.get(path).or_else(|| journal.0.get(*twin?));
            if ownership != Ownership::Shared {
                conflicts.extend(conflict(out, &change, written));
            }
            files.push(change);
        }
        refuse_lost_values(project, conversion, &lock, &files)?;
        super::failed::refuse_lost_objects(project, conversion, &files)?;

        for change in files.iter().filter(|change| change.ownership == Ownership::Tool) {
            if let Some(hash) = lock.files.get(&change.path) {
                journal.note(&change.path, hash.clone());
            }
        }
        files.extend(lock_change);
        let settings = project.settings_to_write(conversion)?;
        let root = project.member.as_ref().map(|member| member.path.clone());
        Ok(Self { out: out.to_owned(), root, files, conflicts, settings, journal })
    }

    pub fn into_owned(self) -> Changes<'static> {
        let Self { out, root, files, conflicts, settings, journal } = self;
        let owned = |Change { path, old, new, ownership }| {
            let new = new.map(|new| Cow::Owned(new.into_owned()));
            Change { path, old, new, ownership }
        };
        let files = files.into_iter().map(owned).collect();
        Changes { out, root, files, conflicts, settings, journal }
    }

    pub(super) fn none(out: &str) -> Self {
        Self {
            out: out.to_owned(),
            root: None,
            files: Vec::new(),
            conflicts: Vec::new(),
            settings: None,
            journal: Journal::default(),
        }
    }

    /// The new text of the lock, which is then no longer among the changes.
    pub(super) fn take_lock(&mut self) -> Option<Cow<'a, [u8]>> {
        self.files.pop_if(|change| change.path == LOCK_FILE)?.new
    }

    /// Adds those of a folder within this one.
    pub(super) fn absorb(&mut self, folder: &str, inner: Self) {
        let lock = self.files.pop_if(|change| change.path == LOCK_FILE);
        for change in inner.files {
            // A root's lock is a part of the one on top.
            let path = if change.path == LOCK_FILE {
                change.path
            } else {
                path::join(folder, &change.path)
            };
            self.files.push(Change { path, ..change });
        }
        self.files.extend(lock);
        self.conflicts.extend(inner.conflicts);
        for (path, hashes) in inner.journal.0 {
            self.journal.0.insert(path::join(folder, &path), hashes);
        }
    }

    pub fn any_matters(&self) -> bool {
        self.files.iter().any(Change::matters)
    }

    /// The settings come first and the lock last, so that the next run can repair a kill.
    pub fn write(&self, turn: &mut Turn) -> Result<()> {
        ensure!(self.root.is_none(), "a root of several is written only with the whole output");
        let mut steps = Vec::new();
        if let Some(text) = &self.settings {
            let new = Some(text.as_bytes().into());
            steps.push(Step { path: SETTINGS_FILE.to_owned(), new, permissions: None });
        }
        for change in &self.files {
            let new = change.new.as_deref().map(Cow::from);
            steps.push(Step { path: change.path.clone(), new, permissions: None });
        }
        let follows_a_kill = Path::new(&self.out).join(WORK_FOLDER).exists();
        if steps.is_empty() && !follows_a_kill {
            return Ok(());
        }
        let batch = Batch { folder: self.out.clone(), steps };
        write(turn, &[batch], Recovery::Repeat(&self.journal))
    }
}

fn lock_change(
    project: &Project,
    lock: &Lock,
    folder: &mut Folder<'_>,
) -> Result<Option<Change<'static>>> {
    let old = match &project.member {
        Some(member) => member.stored_lock.clone().map(String::into_bytes),
        None => folder.read(LOCK_FILE)?,
    };
    let new = lock.text()?.into_bytes();
    if old.as_ref() == Some(&new) || is_only_upgrade(old.as_deref(), &project.lock, lock) {
        return Ok(None);
    }
    let path = LOCK_FILE.to_owned();
    Ok(Some(Change { path, old, new: Some(new.into()), ownership: Ownership::Tool }))
}

/// By path.
type Wanted<'a> = SortedMap<Cow<'a, str>, (Cow<'a, [u8]>, Ownership)>;

/// `differences` are those of a [`StoredForm`](crate::convert::library::StoredForm).
fn wanted_files<'a>(
    project: &Project,
    conversion: &'a Conversion,
    differences: SortedMap<String, Option<Vec<u8>>>,
) -> Wanted<'a> {
    let rendered = conversion.rendered.files.iter();
    let mut wanted: Wanted<'a> = rendered
        .map(|(path, file)| (path.into(), (Cow::from(&file.bytes), file.ownership)))
        .collect();
    for (path, bytes) in differences {
        match bytes {
            Some(bytes) => wanted.insert(path.into(), (bytes.into(), Ownership::Tool)),
            None => wanted.remove(path.as_str()),
        };
    }
    wanted.entry(ATTRIBUTES_FILE.into()).or_insert((ATTRIBUTES.as_bytes().into(), Ownership::Tool));
    let takes = project.takes_file(conversion);
    wanted.retain(|path, _| takes(path));
    wanted
}

fn conflict(out: &str, change: &Change, written: Option<&Vec<String>>) -> Option<Located> {
    // A power cut can leave a file empty, and an empty file holds nothing to lose.
    let old = change.old.as_ref().filter(|old| !old.is_empty() && change.matters())?;
    let fate = if change.new.is_some() { "overwritten" } else { "deleted" };
    let (message, hint) = match written {
        Some(hashes) if hashes.contains(&hash(old)) => return None,
        Some(_) => ("was edited by hand", "make the change in the Terraform instead"),
        None => ("was not written by tf2argo", "move it away or choose another folder"),
    };
    let error = Diagnostic::error(Code::HandEdited, format!("`{}` {message}", change.path));
    let error = error.hint(format!("{hint}, or give `--force` to have it {fate}"));
    Some(error.in_file(path::join(out, &change.path), None))
}

/// A failed block stays as it was, since Argo CD could prune what went missing.
fn new_lock(old: &Lock, conversion: &Conversion, wanted: &Wanted<'_>) -> Result<Lock> {
    let Conversion { plan, schedule, rendered, .. } = conversion;
    let mut lock = Lock::default();
    lock.bootstrap.clone_from(&old.bootstrap);
    lock.carried.clone_from(&old.carried);
    lock.roots.clone_from(&old.roots);
    lock.handed_over.clone_from(&old.handed_over);
    lock.taken_back.clone_from(&old.taken_back);
    lock.names.naming = old.names.naming;
    lock.names.applications.clone_from(&schedule.chart_labels);
    lock.names.inputs.clone_from(&rendered.input_names);
    for (path, (bytes, ownership)) in wanted {
        ensure!(is_inner(path), "`{path}` cannot be the name of a file in the output folder");
        if *ownership == Ownership::Tool {
            lock.files.insert(path.to_string(), hash(bytes));
        }
    }
    let mut carried: Vec<&String> = Vec::new();
    for block in &plan.blocks {
        let locked = match (&block.status, old.blocks.get(&block.address)) {
            (Status::Converted, _) => PlacedBlock {
                files: Vec::with_capacity(1),
                objects: PlacedObject::all_of(plan, schedule, block),
            },
            (Status::Failed(_), Some(locked)) => {
                carried.extend(&locked.files);
                locked.clone()
            }
            _ => continue,
        };
        lock.blocks.insert(block.address.clone(), locked);
    }
    for (path, file) in &rendered.files {
        if let Some(block) = file.block.as_ref().and_then(|it| lock.blocks.get_mut(it)) {
            block.files.push(path.clone());
        }
    }
    for (address, paths) in &rendered.shared_templates {
        if let Some(block) = lock.blocks.get_mut(address) {
            block.files.extend(paths.iter().cloned());
        }
    }
    if !carried.is_empty() {
        // The chart and the Application around a failed block may have had no other content.
        let of_blocks: SortedSet<_> = old.blocks.values().flat_map(|block| &block.files).collect();
        carried.extend(old.files.keys().filter(|path| !of_blocks.contains(path)));
    }
    for (path, hash) in carried.into_iter().filter_map(|path| old.files.get_key_value(path)) {
        lock.files.entry(path.clone()).or_insert_with(|| hash.clone());
    }
    Ok(lock)
}

/// A failed block's old template would render wrongly beside values that no longer serve it.
fn refuse_lost_values(
    project: &Project,
    conversion: &Conversion,
    lock: &Lock,
    changes: &[Change],
) -> Result<()> {
    let charts_with_new_values: SortedSet<&str> = (changes.iter().filter(|it| it.matters()))
        .filter_map(|change| Some(change.path.rsplit_once("/values")?.0))
        .collect();
    for path in lock.files.keys().filter(|path| !conversion.rendered.files.contains_key(*path)) {
        let Some((chart, _)) = path.split_once("/templates/") else { continue };
        let reads_values =
            || read_own(&project.out, path).map(|it| it.map(|it| it.contains(".Values")));
        if charts_with_new_values.contains(chart) && reads_values()? == Some(true) {
            let message = format!(
                "nothing was written: `{path}` belongs to a resource that failed, and the values \
                 that it reads would change"
            );
            let error = Diagnostic::error(Code::Output, message).hint("mend that resource first");
            return Err(Located::from(error).into());
        }
    }
    Ok(())
}

/// Reads the output folder, and follows no symbolic link in it.
struct Folder<'a> {
    out: &'a str,
    /// Whether each folder that has been looked at exists.
    folders: SortedMap<String, bool>,
}

impl<'a> Folder<'a> {
    fn new(out: &'a str) -> Self {
        Self { out, folders: SortedMap::new() }
    }

    fn read(&mut self, path: &str) -> Result<Option<Vec<u8>>> {
        if !self.exists(path, EntryKind::File)? {
            return Ok(None);
        }
        let place = Path::new(self.out).join(path);
        fs::read(&place).map(Some).with_context(|| format!("cannot read `{}`", place.display()))
    }

    fn exists(&mut self, path: &str, kind: EntryKind) -> Result<bool> {
        if let Some((parent, _)) = path.rsplit_once('/') {
            if !self.folders.contains_key(parent) {
                let exists = self.exists(parent, EntryKind::Folder)?;
                self.folders.insert(parent.to_owned(), exists);
            }
            if !self.folders[parent] {
                return Ok(false);
            }
        }
        let place = path::join(self.out, path);
        let obstacle = match fs::symlink_metadata(&place) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
            Err(error) => return Err(error).context(format!("cannot read `{place}`")),
            Ok(found) if found.is_symlink() => {
                "a symbolic link, which tf2argo never writes through"
            }
            Ok(found) if kind == EntryKind::Folder && !found.is_dir() => "in the way of a folder",
            Ok(found) if kind == EntryKind::File && !found.is_file() => "in the way of a file",
            Ok(_) => return Ok(true),
        };
        let error = Diagnostic::error(Code::Output, format!("`{path}` is {obstacle}"));
        Err(error.hint("move it away").in_file(place, None).into())
    }
}

/// A file below a folder, if it exists. No symbolic link is followed.
pub fn read_own_bytes(folder: &str, path: &str) -> Result<Option<Vec<u8>>> {
    Folder::new(folder).read(path)
}

/// The text of a file of the output folder, if it exists.
pub fn read_own(out: &str, path: &str) -> Result<Option<String>> {
    let Some(bytes) = read_own_bytes(out, path)? else { return Ok(None) };
    String::from_utf8(bytes).map(Some).with_context(|| format!("`{out}/{path}` is not UTF-8"))
}
