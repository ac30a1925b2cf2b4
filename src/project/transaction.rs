//! A change to the user's Terraform and to the output folder together: all of it, or nothing.

use std::fs::{self, Permissions};

use anyhow::{Context, Result};

use super::changes::read_own_bytes;
use super::open::Project;
use super::turn::Turn;
use super::write::{Batch, Recovery, Step, write};
use crate::base::files::path;

/// The files of the output folder change first, and then the others. Within each, they change in
/// the order in which they were added.
#[derive(Debug)]
pub struct Transaction {
    source: String,
    /// The output folder's is the first.
    batches: Vec<Batch<'static>>,
}

impl Transaction {
    pub fn new(project: &Project) -> Self {
        let output = Batch { folder: project.out.clone(), steps: Vec::new() };
        Self { source: project.source.clone(), batches: vec![output] }
    }

    /// Writes a file of the output folder, or with `None` removes it.
    pub fn set_output(&mut self, name: &str, new: Option<Vec<u8>>) -> Result<()> {
        let out = self.batches[0].folder.clone();
        let like = path::join(&out, name);
        self.add(out, name, new, &like)
    }

    /// Writes or removes a file by its path from the Terraform root. It gets the permissions of
    /// the file `like`, if there is one.
    pub fn set_terraform(&mut self, name: &str, new: Option<Vec<u8>>, like: &str) -> Result<()> {
        let file = path::join(&self.source, name);
        let like = path::join(&self.source, like);
        match file.strip_prefix(&format!("{}/", self.source)) {
            Some(inner) => self.add(self.source.clone(), inner, new, &like),
            None => self.add(path::parent(&file), path::file_name(&file), new, &like),
        }
    }

    fn add(&mut self, folder: String, name: &str, new: Option<Vec<u8>>, like: &str) -> Result<()> {
        if read_own_bytes(&folder, name)? == new {
            return Ok(());
        }
        let permissions = permissions_of(like)?;
        let step = Step { path: name.to_owned(), new: new.map(Into::into), permissions };
        match self.batches.iter_mut().find(|batch| batch.folder == folder) {
            Some(batch) => batch.steps.push(step),
            None => self.batches.push(Batch { folder, steps: vec![step] }),
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.batches.iter().all(|batch| batch.steps.is_empty())
    }

    pub fn commit(&self, turn: &mut Turn) -> Result<()> {
        write(turn, &self.batches, Recovery::RollBack)
    }
}

fn permissions_of(file: &str) -> Result<Option<Permissions>> {
    match fs::metadata(file) {
        Ok(found) => Ok(Some(found.permissions())),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read `{file}`")),
    }
}
