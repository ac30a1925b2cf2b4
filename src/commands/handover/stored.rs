//! Where the files that Terraform sees are stored. For a Terragrunt unit that is several folders.
//!
//! A *place* is an absolute path without symbolic links.

use super::rewrite::{COPIES, UNIT_COPY};
use crate::base::files::{Files, path};
use crate::project::git::Checkout;
use crate::terraform::root::Root;
use crate::terraform::terragrunt::{Layer, Source, WorkingCopy};

/// The folder of a root's own files, from the one in which it is run. A stack's unit has them in
/// its template.
pub fn home(folder: &str, root: &Root) -> String {
    match &root.unit {
        Some(unit) => path::parent(&path::join(folder, &unit.settled.file)),
        None => folder.to_owned(),
    }
}

pub fn is_below(folder: &str, place: &str) -> bool {
    place.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

pub struct Stored<'a> {
    root: &'a Root,
    disk: &'a dyn Files,
    copy: Option<WorkingCopy<'a>>,
}

impl<'a> Stored<'a> {
    /// `disk` starts at the root's folder.
    pub fn of(root: &'a Root, disk: &'a dyn Files) -> Self {
        Self { root, disk, copy: root.unit.as_ref().map(|unit| unit.files(disk)) }
    }

    /// What Terraform sees. The other methods take paths in these.
    pub fn files(&self) -> &dyn Files {
        self.copy.as_ref().map_or(self.disk, |copy| copy)
    }

    pub fn home(&self) -> String {
        home(self.disk.root(), self.root)
    }

    /// Where the module that a unit's `source` names is stored. With no `source`, its home.
    pub fn module_folder(&self) -> String {
        let Some(copy) = &self.copy else { return self.home() };
        path::join(self.disk.root(), &copy.unlayered().stored_at(&copy.in_module(".")))
    }

    /// The folder of the private copy of a unit's package, if its `source` names one.
    pub fn package_copy(&self) -> Option<String> {
        let home = self.home();
        let way = path::relative(&home, &self.module_folder());
        let first = way.split('/').next().filter(|it| it.starts_with(UNIT_COPY))?;
        Some(path::join(&home, first))
    }

    /// The folders in which a handover may have put private copies.
    pub fn copies(&self) -> Vec<String> {
        let of_calls = [self.home(), self.module_folder()].map(|it| path::join(&it, COPIES));
        of_calls.into_iter().chain(self.package_copy()).collect()
    }

    pub fn place(&self, file: &str) -> String {
        path::join(self.disk.root(), &self.disk.resolve(&self.files().stored_at(file)))
    }

    /// The path at which Terraform sees what is stored at a place in the home or the module.
    pub fn seen_as(&self, place: &str) -> Option<String> {
        let folders = [self.module_folder(), self.home()];
        folders.iter().filter_map(|folder| path::within(folder, place)).min_by_key(String::len)
    }

    pub fn is_generated(&self, file: &str) -> bool {
        self.copy.as_ref().is_some_and(|copy| copy.layer(file) == Layer::Generated)
    }

    /// Whether it is a plain file of the root's repository: not generated, downloaded or linked.
    pub fn is_editable(&self, file: &str) -> bool {
        let is_in_working_tree = match (&self.copy, &self.root.unit) {
            (Some(copy), Some(unit)) => match copy.layer(file) {
                Layer::Unit => true,
                Layer::Module => unit.settled.source == Source::Local,
                Layer::Generated | Layer::Installed | Layer::NotCopied => false,
            },
            _ => true,
        };
        let way = self.files().stored_at(file);
        let repository = |place: &str| Checkout::around(place).map(|checkout| checkout.top);
        is_in_working_tree
            && self.disk.resolve(&way) == way
            && repository(&self.place(file)) == repository(self.disk.root())
    }

    /// Whether it is a unit's file, and the module has one of that name too.
    pub fn hides_another(&self, file: &str) -> bool {
        let Some(copy) = &self.copy else { return false };
        let hidden = copy.in_module(file);
        copy.layer(file) == Layer::Unit
            && hidden != path::normalize(file)
            && copy.unlayered().kind(&hidden) != Ok(None)
    }
}
