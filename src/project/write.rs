//! Carries out changes so that a kill or a full disk loses nothing.
//!
//! Every new file is written in full to a work folder first. Then the journal says what is about
//! to happen, the files are renamed into place, and the lock comes last.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, Result};

use super::changes::Changes;
use super::journal::{JOURNAL_FILE, WORK_FOLDER};
use super::{LOCK_FILE, SETTINGS_FILE};

impl Changes<'_> {
    pub fn write(&self) -> Result<()> {
        if self.files.is_empty() && self.settings.is_none() && !self.follows_a_kill() {
            return Ok(());
        }
        let out = Path::new(self.out);
        let failed = || format!("cannot write to `{}`", self.out);
        fs::create_dir_all(out).with_context(failed)?;
        // Two runs must not share the work folder. Not every system can lock a folder.
        let _turn = File::open(out).inspect(|folder| drop(folder.lock()));
        let staged = out.join(WORK_FOLDER).join("files");
        if let Err(error) = self.stage(&staged) {
            // Gives the space back. The work folder stays if it holds an earlier run's journal.
            let _ =
                fs::remove_dir_all(&staged).and_then(|()| fs::remove_dir(out.join(WORK_FOLDER)));
            return Err(error).with_context(|| failed() + ", which is as it was");
        }
        self.commit(out, &staged).with_context(|| failed() + "; run this again to repair it")
    }

    fn stage(&self, staged: &Path) -> io::Result<()> {
        unless_absent(fs::remove_dir_all(staged))?;
        let journal = serde_json::to_vec(&self.journal)?;
        let files = self.files.iter().filter_map(|it| Some((&it.path[..], it.new.as_deref()?)));
        let settings = self.settings.as_ref().map(|text| (SETTINGS_FILE, text.as_bytes()));
        let all: Vec<_> = files.chain(settings).chain([(JOURNAL_FILE, &journal[..])]).collect();
        let folders = all.iter().map(|(path, _)| path.rsplit_once('/').map_or("", |it| it.0));
        for folder in folders.collect::<BTreeSet<_>>() {
            fs::create_dir_all(staged.join(folder))?;
        }
        write_all(staged, &all)
    }

    fn commit(&self, out: &Path, staged: &Path) -> io::Result<()> {
        fs::rename(staged.join(JOURNAL_FILE), out.join(JOURNAL_FILE))?;
        fs::remove_dir(staged.join(WORK_FOLDER))?;
        if self.settings.is_some() {
            fs::rename(staged.join(SETTINGS_FILE), out.join(SETTINGS_FILE))?;
        }
        let mut emptied = BTreeSet::new();
        for change in self.files.iter().filter(|change| change.new.is_none()) {
            unless_absent(fs::remove_file(out.join(&change.path)))?;
            emptied.extend(change.path.match_indices('/').map(|(at, _)| &change.path[..at]));
        }
        for folder in emptied.into_iter().rev() {
            // It fails if the folder holds anything else.
            let _ = fs::remove_dir(out.join(folder));
        }
        let lock = staged.join(LOCK_FILE);
        move_content(staged, out, &lock)?;
        unless_absent(fs::rename(lock, out.join(LOCK_FILE)))?;
        fs::remove_dir_all(out.join(WORK_FOLDER))
    }
}

/// On two threads, since making many small files is a third of a run's time.
fn write_all(folder: &Path, files: &[(&str, &[u8])]) -> io::Result<()> {
    let write = |some: &[(&str, &[u8])]| {
        some.iter().try_for_each(|(path, bytes)| fs::write(folder.join(path), bytes))
    };
    let (first, second) = files.split_at(files.len() / 2);
    thread::scope(|scope| {
        let other = thread::Builder::new().spawn_scoped(scope, || write(second))?;
        write(first).and(other.join().unwrap_or_else(|panic| resume_unwind(panic)))
    })
}

/// A folder that is new moves in one step.
fn move_content(from: &Path, to: &Path, except: &PathBuf) -> io::Result<()> {
    for entry in fs::read_dir(from)?.collect::<io::Result<Vec<_>>>()? {
        let (source, target) = (entry.path(), to.join(entry.file_name()));
        if entry.file_type()?.is_dir() && target.is_dir() {
            move_content(&source, &target, except)?;
        } else if source != *except {
            fs::rename(source, target)?;
        }
    }
    Ok(())
}

fn unless_absent(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
