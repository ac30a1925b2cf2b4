//! Takes back a write that changes the user's files and stopped half way.
//!
//! Each work folder holds the old files and the record of its own folder. So a record that came
//! with a stranger's commit can touch nothing but the files beside it.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::SETTINGS_FILE;
use super::changes::{read_own, read_own_bytes};
use super::journal::WORK_FOLDER;
use super::lock::{LOCK_FILE, hash, is_inner};
use super::write::{
    Batch, STAGED, remove_with_empty_folders, unless_absent, work_folder, write_whole,
};
use crate::base::diagnostic::{Code, Diagnostic, Located};
use crate::base::files::path;

/// In the output's work folder: the way to each other folder that has one.
const OTHERS: &str = "others.json";
/// In each work folder: a [`Record`] for each step. The output's is the last to come and the first
/// to go, so files are half changed only while it exists.
const RECORDS: &str = "steps.json";
/// In each work folder: the files that are replaced or removed, by the number of their step.
const SAVED: &str = "old";
/// Keeps the saved files out of git, since a var file may be among them.
const IGNORE_FILE: &str = ".gitignore";

/// What became of the work of a run that was cut off.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recovered {
    /// Every file was in place already.
    Finished,
    TakenBack,
}

/// A file's hash before and after its step. `None` where it does not exist.
#[derive(Debug, Serialize, Deserialize)]
struct Record {
    path: String,
    old: Option<String>,
    new: Option<String>,
}

/// Makes the work folders, after noting where the next run will find them.
pub(super) fn announce(out: &str, batches: &[Batch]) -> Result<()> {
    let mut others = Vec::new();
    for batch in batches.iter().filter(|batch| batch.folder != out) {
        let work = work_folder(&batch.folder);
        ensure!(
            !work.try_exists()? && !work.is_symlink(),
            "`{}` was left by a run for another output folder; run that one again",
            work.display()
        );
        others.push(path::relative(out, &batch.folder));
    }
    write_whole(&work_folder(out).join(OTHERS), &serde_json::to_vec(&others)?)?;
    for batch in batches {
        let work = work_folder(&batch.folder);
        fs::create_dir_all(work.join(SAVED))
            .with_context(|| format!("cannot make `{}`", work.display()))?;
        write_whole(&work.join(IGNORE_FILE), b"*\n")?;
    }
    Ok(())
}

/// Saves the old files and the records. From here on [`recover`] can take every step back.
pub(super) fn save(batches: &[Batch]) -> Result<()> {
    for batch in batches.iter().rev() {
        let work = work_folder(&batch.folder);
        let mut records = Vec::new();
        for (number, step) in batch.steps.iter().enumerate() {
            let old = read_own_bytes(&batch.folder, &step.path)?;
            if old.is_some() {
                let saved = work.join(SAVED).join(number.to_string());
                fs::copy(Path::new(&batch.folder).join(&step.path), saved)?;
            }
            records.push(Record {
                path: step.path.clone(),
                old: old.as_deref().map(hash),
                new: step.new.as_deref().map(hash),
            });
        }
        flush_to_disk(&work)?;
        write_whole(&work.join(RECORDS), &serde_json::to_vec(&records)?)?;
    }
    Ok(())
}

/// So that a power cut leaves no renamed file empty. Windows cannot flush what it only reads.
fn flush_to_disk(folder: &Path) -> io::Result<()> {
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if cfg!(unix) && entry.file_type().is_file() {
            File::open(entry.path())?.sync_all()?;
        }
    }
    Ok(())
}

/// For a command that only reads: an error if files are half changed.
pub(super) fn refuse_half_done(out: &str) -> Result<()> {
    if read_own_bytes(out, &format!("{WORK_FOLDER}/{RECORDS}"))?.is_none() {
        return Ok(());
    }
    let message = "a run that changes the Terraform was cut off, or is still at work";
    let hint = "run that command again: it first takes back what is half done";
    Err(Located::from(Diagnostic::error(Code::Output, message).hint(hint)).into())
}

/// Leaves all files old or all new, and removes what a write needed.
pub(super) fn recover(out: &str) -> Result<Option<Recovered>> {
    let mut recovered = None;
    if read_json::<Vec<Record>>(out, RECORDS)?.is_some() {
        let mut folders = vec![Progress::of(out.to_owned())?];
        for folder in other_folders(out)? {
            folders.push(Progress::of(folder)?);
        }
        if folders.iter().all(Progress::is_finished) {
            recovered = Some(Recovered::Finished);
        } else {
            for folder in &folders {
                folder.refuse_edits()?;
            }
            for folder in folders.iter().rev() {
                folder.take_back()?;
            }
            recovered = Some(Recovered::TakenBack);
        }
    }
    discard(out)?;
    Ok(recovered)
}

/// Removes the work folders. The output's stays if it holds the journal of an earlier run.
pub(super) fn discard(out: &str) -> Result<()> {
    // This also makes sure that the work folder is no symbolic link.
    let others = other_folders(out)?;
    let work = work_folder(out);
    let remove = || -> io::Result<()> {
        unless_absent(fs::remove_file(work.join(RECORDS)))?;
        for folder in &others {
            unless_absent(fs::remove_dir_all(work_folder(folder)))?;
        }
        for folder in [STAGED, SAVED] {
            unless_absent(fs::remove_dir_all(work.join(folder)))?;
        }
        for name in [RECORDS, OTHERS, IGNORE_FILE] {
            unless_absent(fs::remove_file(work.join(name)))?;
            unless_absent(fs::remove_file(work.join(name).with_extension("partial")))?;
        }
        match fs::remove_dir(&work) {
            Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => Ok(()),
            result => unless_absent(result),
        }
    };
    if work.exists() {
        remove().with_context(|| format!("cannot clear `{}`", work.display()))?;
    }
    Ok(())
}

fn other_folders(out: &str) -> Result<Vec<String>> {
    let ways: Vec<String> = read_json(out, OTHERS)?.unwrap_or_default();
    Ok(ways.iter().map(|way| path::join(out, way)).collect())
}

fn read_json<T: DeserializeOwned>(folder: &str, name: &str) -> Result<Option<T>> {
    let file = format!("{WORK_FOLDER}/{name}");
    let Some(text) = read_own(folder, &file)? else { return Ok(None) };
    serde_json::from_str(&text).with_context(|| format!("`{folder}/{file}` is damaged"))
}

/// How far the steps in one folder have come.
struct Progress {
    folder: String,
    /// Each record with the hash that its file has now.
    steps: Vec<(Record, Option<String>)>,
}

impl Progress {
    fn of(folder: String) -> Result<Self> {
        let Some(records) = read_json::<Vec<Record>>(&folder, RECORDS)? else {
            return Err(cannot_take_back(&format!("`{folder}/{WORK_FOLDER}` is gone")));
        };
        let mut steps = Vec::new();
        for record in records {
            let path = record.path.as_str();
            ensure!(
                is_inner(path) || [LOCK_FILE, SETTINGS_FILE].contains(&path),
                "`{folder}/{WORK_FOLDER}` names `{path}`, which is no file of that folder"
            );
            let now = read_own_bytes(&folder, path)?.as_deref().map(hash);
            steps.push((record, now));
        }
        Ok(Self { folder, steps })
    }

    fn is_finished(&self) -> bool {
        self.steps.iter().all(|(record, now)| *now == record.new)
    }

    fn refuse_edits(&self) -> Result<()> {
        for (record, now) in &self.steps {
            if *now != record.old && *now != record.new {
                let file = path::join(&self.folder, &record.path);
                return Err(cannot_take_back(&format!("`{file}` has been edited since")));
            }
        }
        Ok(())
    }

    fn take_back(&self) -> Result<()> {
        for (number, (record, now)) in self.steps.iter().enumerate().rev() {
            if *now != record.old {
                self.restore(number, record).with_context(|| {
                    format!("cannot restore `{}`", path::join(&self.folder, &record.path))
                })?;
            }
        }
        Ok(())
    }

    fn restore(&self, number: usize, record: &Record) -> Result<()> {
        let top = Path::new(&self.folder);
        if record.old.is_none() {
            return Ok(remove_with_empty_folders(top, &record.path)?);
        }
        let saved = format!("{WORK_FOLDER}/{SAVED}/{number}");
        let found = read_own_bytes(&self.folder, &saved)?.as_deref().map(hash);
        ensure!(found == record.old, "its saved copy is damaged");
        fs::create_dir_all(top.join(path::parent(&record.path)))?;
        Ok(fs::rename(top.join(saved), top.join(&record.path))?)
    }
}

fn cannot_take_back(cause: &str) -> anyhow::Error {
    let message = format!("an earlier run was cut off, and cannot be taken back: {cause}");
    let hint = format!(
        "restore the Terraform and the output folder from git, and delete each `{WORK_FOLDER}`"
    );
    Located::from(Diagnostic::error(Code::Output, message).hint(hint)).into()
}
