//! The one way to change files, so that a kill or a full disk loses nothing.
//!
//! 1. Every new file is written in full to a work folder beside its place.
//! 2. A record says what is about to happen.
//! 3. The files are renamed into place, in order.
//! 4. The work folders go.
//!
//! What the record holds, and so what the next run does after a kill, is the [`Recovery`].

use std::borrow::Cow;
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::journal::{JOURNAL_FILE, Journal, WORK_FOLDER};
use super::rollback;
use super::turn::Turn;
use crate::base::diagnostic::{Code, Diagnostic, Located};
use crate::base::gate::{self, Cleared, Leak};
use crate::base::parallel;
use crate::base::sorted::SortedSet;

/// Within a work folder: the new files, until they are renamed into place.
pub(super) const STAGED: &str = "files";

/// One file that is written or removed.
#[derive(Debug)]
pub struct Step<'a> {
    /// Within the batch's folder.
    pub path: String,
    /// `None` removes it.
    pub new: Option<Cow<'a, [u8]>>,
    /// `None` for those of any new file.
    pub permissions: Option<Permissions>,
}

/// Steps below one folder, which has a work folder of its own, since a file cannot be renamed from
/// one file system to another.
#[derive(Debug)]
pub struct Batch<'a> {
    /// An absolute path.
    pub folder: String,
    pub steps: Vec<Step<'a>>,
}

/// How a write that stops half way is mended.
#[derive(Debug, Clone, Copy)]
pub(super) enum Recovery<'a> {
    /// The files are generated, so the next run writes them again. The journal tells it that what
    /// it finds is no hand edit.
    Repeat(&'a Journal),
    /// Some files are the user's, so the old ones are saved and put back.
    RollBack,
}

/// The first batch is the output folder's.
pub(super) fn write(turn: &mut Turn, batches: &[Batch], recovery: Recovery) -> Result<()> {
    turn.confirm()?;
    let out = &turn.out;
    if let Err(error) = prepare(out, &cleared(batches)?, recovery) {
        return Err(match rollback::recover(out) {
            Ok(_) => error.context(format!("cannot write to `{out}`, which is as it was")),
            Err(second) => error.context(format!("cannot write to `{out}`, and {second:#}")),
        });
    }
    let placed = batches.iter().try_for_each(Batch::place);
    match (placed, recovery) {
        (Ok(()), _) => finish(out),
        (Err(error), Recovery::Repeat(_)) => {
            Err(error.context(format!("cannot write to `{out}`; run this again to repair it")))
        }
        (Err(error), Recovery::RollBack) => Err(match rollback::recover(out) {
            Ok(_) => error.context("nothing was changed"),
            Err(second) => error.context(format!("the change is half made, and {second:#}")),
        }),
    }
}

fn cleared<'b, 'a>(batches: &'b [Batch<'a>]) -> Result<Cleared<&'b [Batch<'a>]>> {
    let contents = batches.iter().flat_map(|batch| {
        let steps = batch.steps.iter();
        steps.filter_map(|step| {
            Some((Path::new(&batch.folder).join(&step.path), step.new.as_deref()?))
        })
    });
    gate::files(batches, contents).map_err(|Leak { file, name }| {
        let message = format!("nothing was written: this file would hold the secret in {name}");
        let error = Diagnostic::error(Code::SecretLeak, message)
            .hint("`tf2argo explain secret-leak` says what to do");
        let located: Located = error.in_file(file.to_string_lossy(), None);
        located.into()
    })
}

fn prepare(out: &str, batches: &Cleared<&[Batch]>, recovery: Recovery) -> Result<()> {
    let batches = *batches.get();
    let work = work_folder(out);
    fs::create_dir_all(&work)?;
    if let Recovery::RollBack = recovery {
        rollback::announce(out, batches)?;
    }
    for batch in batches {
        batch.stage()?;
    }
    match recovery {
        Recovery::Repeat(journal) => {
            Ok(write_whole(&Path::new(out).join(JOURNAL_FILE), &serde_json::to_vec(journal)?)?)
        }
        Recovery::RollBack => rollback::save(batches),
    }
}

fn finish(out: &str) -> Result<()> {
    rollback::discard(out)?;
    let work = work_folder(out);
    unless_absent(fs::remove_dir_all(&work))
        .with_context(|| format!("cannot remove `{}`", work.display()))
}

impl Batch<'_> {
    fn stage(&self) -> io::Result<()> {
        let staged = work_folder(&self.folder).join(STAGED);
        let mut folders = SortedSet::new();
        for step in self.steps.iter().filter(|step| step.new.is_some()) {
            folders.insert(step.path.rsplit_once('/').map_or("", |(folder, _)| folder));
        }
        for folder in folders {
            fs::create_dir_all(staged.join(folder))?;
        }
        // On two threads, since making many small files is a third of a run's time.
        let (first, second) = self.steps.split_at(self.steps.len() / 2);
        let (first, second) = parallel::both(|| stage(&staged, first), || stage(&staged, second))?;
        first.and(second)
    }

    fn place(&self) -> Result<()> {
        let mut placer = Placer::new(&self.folder);
        for step in &self.steps {
            let done = match step.new {
                Some(_) => placer.put(&step.path),
                None => placer.remove(&step.path),
            };
            done.with_context(|| format!("cannot write `{}/{}`", self.folder, step.path))?;
        }
        Ok(())
    }
}

fn stage(staged: &Path, steps: &[Step]) -> io::Result<()> {
    for step in steps {
        let Some(bytes) = &step.new else { continue };
        let file = staged.join(&step.path);
        fs::write(&file, bytes)?;
        if let Some(permissions) = &step.permissions {
            fs::set_permissions(&file, permissions.clone())?;
        }
    }
    Ok(())
}

/// Renames staged files into place. A folder that is new moves in one step.
struct Placer<'a> {
    top: &'a Path,
    staged: PathBuf,
    existing: SortedSet<&'a str>,
    moved: SortedSet<&'a str>,
}

impl<'a> Placer<'a> {
    fn new(top: &'a str) -> Self {
        let staged = work_folder(top).join(STAGED);
        Self { top: Path::new(top), staged, existing: SortedSet::new(), moved: SortedSet::new() }
    }

    fn put(&mut self, path: &'a str) -> io::Result<()> {
        for folder in folders_of(path) {
            if self.moved.contains(folder) {
                return Ok(());
            }
            if !self.existing.contains(folder) && !self.top.join(folder).is_dir() {
                self.moved.insert(folder);
                return fs::rename(self.staged.join(folder), self.top.join(folder));
            }
            self.existing.insert(folder);
        }
        fs::rename(self.staged.join(path), self.top.join(path))
    }

    fn remove(&mut self, path: &str) -> io::Result<()> {
        // A folder may go with its last file.
        self.existing.clear();
        remove_with_empty_folders(self.top, path)
    }
}

/// From the outermost inwards.
fn folders_of(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

pub(super) fn remove_with_empty_folders(top: &Path, path: &str) -> io::Result<()> {
    unless_absent(fs::remove_file(top.join(path)))?;
    for folder in folders_of(path).rev() {
        match unless_absent(fs::remove_dir(top.join(folder))) {
            Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => break,
            result => result?,
        }
    }
    Ok(())
}

pub(super) fn work_folder(folder: &str) -> PathBuf {
    Path::new(folder).join(WORK_FOLDER)
}

/// So that nobody finds half of it.
pub(super) fn write_whole(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let partial = file.with_extension("partial");
    unless_absent(fs::remove_file(&partial))?;
    fs::write(&partial, bytes)?;
    fs::rename(partial, file)
}

pub(super) fn unless_absent(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result,
    }
}
