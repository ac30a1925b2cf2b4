//! Opens the roots of a catalogue, and evaluates the outputs that they read of one another.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use anyhow::Result;

use super::catalogue::Catalogue;
use super::{Listed, Member};
use crate::base::files::{Files, path};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::library::Libraries;
use crate::convert::providers::{StateAddress, States};
use crate::convert::roots::{OtherRoots, folder_of};
use crate::project::Project;
use crate::project::lock::Lock;
use crate::project::open::Foundation;
use crate::project::settings_file::SettingsFile;
use crate::terraform::terragrunt::Outputs;

/// Each thread has its own, since values cannot cross threads.
pub struct Siblings {
    this: Weak<Self>,
    pub(super) catalogue: Arc<Catalogue>,
    /// By path.
    outputs: RefCell<SortedMap<String, Option<Outputs>>>,
    /// The roots whose outputs are being evaluated.
    pending: RefCell<Vec<String>>,
    cycles_met: Cell<usize>,
    /// The roots whose states the root that is being converted has read.
    read: RefCell<SortedSet<String>>,
}

impl Siblings {
    pub(super) fn new(catalogue: Arc<Catalogue>) -> Rc<Self> {
        Rc::new_cyclic(|this| Self {
            this: this.clone(),
            catalogue,
            outputs: RefCell::default(),
            pending: RefCell::default(),
            cycles_met: Cell::new(0),
            read: RefCell::default(),
        })
    }

    pub(super) fn project(
        self: &Rc<Self>,
        listed: &Listed,
        others: OtherRoots,
        libraries: &Arc<Libraries>,
    ) -> Result<Project> {
        let locked = listed.locked.as_ref().map(|locked| locked.parsed(&self.catalogue.top));
        let mut project =
            self.open(&listed.path, &listed.name, locked.transpose()?, others, libraries)?;
        project.read_users_files()?;
        Ok(project)
    }

    fn open(
        self: &Rc<Self>,
        root: &str,
        name: &str,
        lock: Option<Lock>,
        others: OtherRoots,
        libraries: &Arc<Libraries>,
    ) -> Result<Project> {
        let catalogue = &self.catalogue;
        let known = &catalogue.known[root];
        let folder = folder_of(name);
        let mut wanted = known.wanted.clone();
        wanted.name = Some(name.to_owned());
        wanted.repo_path = Some(path::join(wanted.repo_path.as_deref().unwrap_or("."), &folder));
        let member = Member {
            path: root.to_owned(),
            top: catalogue.top.clone(),
            site: String::new(),
            has_left_terraform: false,
            others,
            libraries: Arc::clone(libraries),
            siblings: Rc::clone(self),
            stored_lock: lock.as_ref().map(Lock::text).transpose()?,
        };
        let mut stored = known.stored.clone();
        stored.source = None;
        let mut project = Project::on(Foundation {
            out: path::join(&catalogue.top, &folder),
            source: path::join(&catalogue.source, root),
            boundary: catalogue.boundary,
            file: SettingsFile { text: None, recorded: stored },
            wanted,
            lock: lock.unwrap_or_default(),
            is_state_given: known.has_given_state,
        })?;
        project.member = Some(member);
        Ok(project)
    }

    /// Of the root in an absolute folder, with its own settings.
    pub fn outputs_at(&self, folder: &str) -> Option<Outputs> {
        self.outputs_of(&path::relative(&self.catalogue.source, folder))
    }

    fn outputs_of(&self, root: &str) -> Option<Outputs> {
        self.catalogue.known.get(root)?;
        if let Some(known) = self.outputs.borrow().get(root) {
            return known.clone();
        }
        if self.pending.borrow().iter().any(|other| other == root) {
            self.cycles_met.set(self.cycles_met.get() + 1);
            return None;
        }
        let cycles_before = self.cycles_met.get();
        self.pending.borrow_mut().push(root.to_owned());
        let outputs = self.evaluate(root);
        self.pending.borrow_mut().pop();
        // Within a cycle the result depends on where it was entered.
        if self.cycles_met.get() == cycles_before {
            self.outputs.borrow_mut().insert(root.to_owned(), outputs.clone());
        }
        outputs
    }

    /// The settings were checked when they were read, and the root's own conversion reports the rest.
    fn evaluate(&self, root: &str) -> Option<Outputs> {
        let this = self.this.upgrade()?;
        let project = this.open(root, "any", None, OtherRoots::default(), &Arc::default()).ok()?;
        self.catalogue.with_files(&project.source, |files| project.outputs_from(files))
    }

    /// Runs with the files as seen from an absolute folder, at the catalogue's revision.
    pub fn with_files<T>(&self, folder: &str, run: impl FnOnce(&dyn Files) -> T) -> T {
        self.catalogue.with_files(folder, run)
    }

    pub(super) fn take_read(&self) -> SortedSet<String> {
        self.read.take()
    }
}

impl States for Siblings {
    fn outputs(&self, address: &StateAddress, workspace: &str) -> Option<Outputs> {
        let [root] = self.catalogue.states.get(address)?.as_slice() else { return None };
        if self.pending.borrow().is_empty() {
            self.read.borrow_mut().insert(root.clone());
        }
        let own = self.catalogue.known[root].wanted.workspace.as_deref().unwrap_or("default");
        if own == workspace { self.outputs_of(root) } else { None }
    }
}
