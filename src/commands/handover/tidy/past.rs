//! What the Terraform needed before its handovers. Only that can have been left dead by one.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::{Result, anyhow, bail};

use super::usage::{Declaration, Usage};
use crate::base::diagnostic::Fault;
use crate::base::files::{EntryKind, Files, path};
use crate::commands::handover::moments::handovers;
use crate::project::Project;
use crate::project::git::{Checkout, Moment, Revision, RevisionFiles};

#[derive(Default)]
pub struct Past {
    pub needed: BTreeSet<Declaration>,
    /// The files that its Kubernetes resources read, from the root.
    pub read: BTreeSet<String>,
}

impl Past {
    /// `project` has been taken back.
    pub fn of(project: &Project, checkout: &Checkout) -> Result<Self> {
        let mut past = Self::default();
        let mut is_found = false;
        for (before, _) in handovers(project, checkout, &BTreeSet::from([project.source.clone()]))?
        {
            let Moment::Commit(commit) = before else { continue };
            let revision = Revision::open(checkout.clone(), &commit)?;
            let files = RevisionFiles { revision: &revision, disk: project.files() };
            let recording = Recording { files: &files, read: RefCell::default() };
            let conversion = project.convert_from(&recording);
            if conversion.is_aborted {
                continue;
            }
            let usage = Usage::of(&conversion.root.module, &files, &conversion.sources);
            past.needed
                .extend(usage.map_err(|error| anyhow!(error.message))?.needed(BTreeSet::new()));
            past.read.extend(recording.read.take());
            is_found = true;
        }
        if !is_found {
            bail!(
                "no commit has the Terraform as it was before the handover, so what that left dead \
                 is not known; in a shallow clone, run `git fetch --unshallow`"
            );
        }
        Ok(past)
    }
}

/// Notes what the configuration reads, as opposed to what the user names.
struct Recording<'a> {
    files: &'a dyn Files,
    read: RefCell<BTreeSet<String>>,
}

impl Files for Recording<'_> {
    fn read(&self, file: &str) -> Result<Rc<[u8]>, Fault> {
        let root = self.root();
        self.read.borrow_mut().insert(path::relative(root, &path::join(root, file)));
        self.files.read(file)
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, Fault> {
        self.files.kind(path)
    }

    fn list(&self, folder: &str) -> Result<Vec<(String, EntryKind)>, Fault> {
        self.files.list(folder)
    }

    fn root(&self) -> &str {
        self.files.root()
    }

    fn read_named(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        self.files.read_named(path)
    }

    fn resolve(&self, path: &str) -> String {
        self.files.resolve(path)
    }

    fn admit_module(&self, folder: &str) {
        self.files.admit_module(folder);
    }
}
