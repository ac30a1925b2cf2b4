//! A change to the user's Terraform and to the output folder together: all of it, or nothing.

use std::fs::{self, Permissions};

use anyhow::{Context, Result, ensure};

use super::SETTINGS_FILE;
use super::changes::read_own_bytes;
use super::lock::LOCK_FILE;
use super::open::Project;
use super::roots::with_sections;
use super::turn::Turn;
use super::write::{Batch, Recovery, Step, write};
use crate::base::files::path;
use crate::convert::layout;

/// The files of the output folder change first, and then the others. Within each, they change in
/// the order in which they were added.
#[derive(Debug)]
pub struct Transaction {
    source: String,
    /// From the first batch's folder to the root's output folder: `.`, or one under `roots/`.
    output: String,
    /// The root's path, if it is one of several.
    root: Option<String>,
    /// The new locks of such roots, which are parts of one file.
    sections: Vec<(String, Vec<u8>)>,
    /// The output folder's is the first.
    batches: Vec<Batch<'static>>,
}

impl Transaction {
    pub fn new(project: &Project) -> Self {
        let output = Batch { folder: project.top().to_owned(), steps: Vec::new() };
        Self {
            source: project.source.clone(),
            output: path::relative(project.top(), &project.out),
            root: project.member.as_ref().map(|member| member.path.clone()),
            sections: Vec::new(),
            batches: vec![output],
        }
    }

    /// Writes a file of the output folder, or with `None` removes it.
    pub fn set_output(&mut self, name: &str, new: Option<Vec<u8>>) -> Result<()> {
        if let Some(root) = &self.root
            && name == LOCK_FILE
        {
            self.sections.extend(new.map(|section| (root.clone(), section)));
            return Ok(());
        }
        let out = self.batches[0].folder.clone();
        let name = path::join(if name == SETTINGS_FILE { "." } else { &self.output }, name);
        let like = path::join(&out, &name);
        self.add(out, &name, new, &like)
    }

    /// The changes of several roots of one output as one. A module that they edit alike is written
    /// once.
    pub fn joined(all: Vec<Self>) -> Result<Option<Self>> {
        let mut all = all.into_iter();
        let Some(mut whole) = all.next() else { return Ok(None) };
        for other in all {
            whole.absorb(other)?;
        }
        Ok(Some(whole))
    }

    fn absorb(&mut self, other: Self) -> Result<()> {
        self.sections.extend(other.sections);
        for Batch { folder, steps } in other.batches {
            for step in steps {
                let file = path::join(&folder, &step.path);
                match self.step_for(&file) {
                    Some(earlier) => ensure!(
                        earlier.new == step.new,
                        "two roots would change `{file}` differently; take them one at a time, with `--root`"
                    ),
                    None => self.push(folder.clone(), step),
                }
            }
        }
        Ok(())
    }

    fn step_for(&self, file: &str) -> Option<&Step<'static>> {
        self.batches.iter().find_map(|batch| {
            let inner = layout::below(&batch.folder, file)?;
            batch.steps.iter().find(|step| step.path == inner)
        })
    }

    /// Writes or removes a file by its path from the Terraform root. It gets the permissions of
    /// the file `like`, if there is one.
    pub fn set_terraform(&mut self, name: &str, new: Option<Vec<u8>>, like: &str) -> Result<()> {
        let file = path::join(&self.source, name);
        let like = path::join(&self.source, like);
        // Files outside the root share a batch too, which keeps them in order.
        let mut folder = self.source.clone();
        let way = path::relative(&folder, &file);
        let mut inner = way.as_str();
        while let Some(rest) = inner.strip_prefix("../") {
            folder = path::parent(&folder);
            inner = rest;
        }
        self.add(folder, inner, new, &like)
    }

    fn add(&mut self, folder: String, name: &str, new: Option<Vec<u8>>, like: &str) -> Result<()> {
        if read_own_bytes(&folder, name)? == new {
            return Ok(());
        }
        let permissions = permissions_of(like)?;
        let step = Step { path: name.to_owned(), new: new.map(Into::into), permissions };
        self.push(folder, step);
        Ok(())
    }

    fn push(&mut self, folder: String, step: Step<'static>) {
        match self.batches.iter_mut().find(|batch| batch.folder == folder) {
            Some(batch) => batch.steps.push(step),
            None => self.batches.push(Batch { folder, steps: vec![step] }),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.sections.is_empty() && self.batches.iter().all(|batch| batch.steps.is_empty())
    }

    pub fn commit(mut self, turn: &mut Turn) -> Result<()> {
        if !self.sections.is_empty() {
            let top = self.batches[0].folder.clone();
            let lock = with_sections(&top, &self.sections)?;
            let like = path::join(&top, LOCK_FILE);
            self.add(top, LOCK_FILE, Some(lock.into_bytes()), &like)?;
        }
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
