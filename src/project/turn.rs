//! One run at a time writes an output folder.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::changes::read_own;
use super::rollback::{self, Recovered};
use super::{LOCK_FILE, SETTINGS_FILE, real_path};

/// The right to write an output folder. Take it before reading the folder, so that what is
/// written was planned against the files that it replaces.
#[derive(Debug)]
pub struct Turn {
    /// An absolute path.
    pub(super) out: String,
    /// What became of the work of a run that was cut off.
    pub recovered: Option<Recovered>,
    /// Locked. `None` while the folder does not exist, and where folders cannot be locked.
    folder: Option<File>,
    /// The settings and the lock as they were at the start.
    seen: [Option<String>; 2],
}

impl Turn {
    /// Waits for any other run, and takes back what one that was cut off left half done.
    pub fn take(out: &Path) -> Result<Self> {
        let out = real_path(out);
        let out = super::roots::top_of(&out).unwrap_or(out);
        if !Path::new(&out).is_dir() {
            return Ok(Self { out, recovered: None, folder: None, seen: [None, None] });
        }
        let folder = locked(&out);
        let recovered = rollback::recover(&out)?;
        let seen = settings_and_lock(&out)?;
        Ok(Self { out, recovered, folder, seen })
    }

    /// Makes the folder if it is new. A run that had no lock may have been overtaken.
    pub(super) fn confirm(&mut self) -> Result<()> {
        if self.folder.is_some() {
            return Ok(());
        }
        fs::create_dir_all(&self.out).with_context(|| format!("cannot make `{}`", self.out))?;
        self.folder = locked(&self.out);
        ensure!(
            settings_and_lock(&self.out)? == self.seen,
            "another run wrote `{}` meanwhile, so this one wrote nothing; run it again",
            self.out
        );
        Ok(())
    }
}

/// Windows and some network file systems cannot lock a folder. [`Turn::confirm`] covers for that.
fn locked(folder: &str) -> Option<File> {
    let lock = || -> io::Result<File> {
        let folder = File::open(folder)?;
        folder.lock()?;
        Ok(folder)
    };
    lock().ok()
}

fn settings_and_lock(out: &str) -> Result<[Option<String>; 2]> {
    Ok([read_own(out, SETTINGS_FILE)?, read_own(out, LOCK_FILE)?])
}
