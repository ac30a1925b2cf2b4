//! How git holds each file that a conversion reads.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use super::ignoring::IgnoreRules;
use crate::base::files::{Custody, Files, path};
use crate::project::git::Checkout;

/// Where Terraform and Terragrunt put what they download.
const DOWNLOADS: [&str; 3] = [".terraform", ".terragrunt-cache", ".terragrunt-stack"];

pub struct Custodies<'a> {
    files: &'a dyn Files,
    /// The one around the Terraform root.
    checkout: Option<Checkout>,
    is_root_in_git: OnceCell<bool>,
    /// By the top of each checkout. `None` once git has failed there.
    rules: RefCell<BTreeMap<String, Option<IgnoreRules>>>,
    /// The absolute paths of the modules that are called.
    modules: RefCell<BTreeSet<String>>,
    /// By absolute path.
    known: RefCell<BTreeMap<String, Custody>>,
}

impl<'a> Custodies<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self {
            files,
            checkout: Checkout::around(files.root()),
            is_root_in_git: OnceCell::new(),
            rules: RefCell::default(),
            modules: RefCell::default(),
            known: RefCell::default(),
        }
    }

    pub fn note_module(&self, folder: &str) {
        self.modules.borrow_mut().insert(self.place(folder));
    }

    /// If not, that git lacks one of its files says nothing about that file.
    pub fn is_root_in_git(&self) -> bool {
        *self.is_root_in_git.get_or_init(|| {
            self.checkout.is_some() && !self.is_ignored(&path::join(self.files.root(), "main.tf"))
        })
    }

    /// `file` starts at the Terraform root, and need not exist.
    pub fn of(&self, file: &str) -> Custody {
        let place = self.place(file);
        if let Some(known) = self.known.borrow().get(&place) {
            return *known;
        }
        let custody = self.find(&place);
        self.known.borrow_mut().insert(place, custody);
        custody
    }

    fn find(&self, place: &str) -> Custody {
        let checkout = Checkout::around(place);
        if checkout.as_ref().is_some_and(|it| it.encrypts(place)) {
            Custody::Encrypted
        } else if !self.is_root_in_git() {
            Custody::OutsideGit
        } else if self.is_downloaded(place) || checkout.is_some() && !self.is_ignored(place) {
            Custody::InGit
        } else if self.is_installed(place) || self.is_fetched_dependency(place) {
            // Whoever can clone the repository can get it.
            Custody::InGit
        } else if checkout.is_some() {
            Custody::Ignored
        } else {
            Custody::OutsideGit
        }
    }

    fn place(&self, file: &str) -> String {
        path::join(self.files.root(), &self.files.resolve(file))
    }

    /// In doubt it is.
    fn is_ignored(&self, place: &str) -> bool {
        let Some(checkout) = Checkout::around(place) else { return true };
        let Some(inner) = checkout.inner(place) else { return true };
        let mut all = self.rules.borrow_mut();
        let rules =
            all.entry(checkout.top.clone()).or_insert_with(|| IgnoreRules::of(&checkout).ok());
        let answer = rules.as_mut().and_then(|rules| rules.mention(&inner).ok());
        if answer.is_none() {
            *rules = None;
        }
        // A file that git tracks is not ignored, whatever the rules say.
        answer != Some(false) && checkout.leaves_out(place)
    }

    fn is_downloaded(&self, place: &str) -> bool {
        let way = path::relative(self.files.root(), place);
        way.split('/').any(|part| DOWNLOADS.contains(&part))
    }

    /// Whether it is part of a module whose code git does not have either.
    fn is_installed(&self, place: &str) -> bool {
        let modules = self.modules.borrow();
        let mut around = place.match_indices('/').map(|(end, _)| &place[..end]);
        let is_left_out = |folder: &str| self.is_ignored(&path::join(folder, "main.tf"));
        !place.contains(".tfvars")
            && around.any(|folder| modules.contains(folder) && is_left_out(folder))
    }

    /// What `helm dependency build` leaves in a chart.
    fn is_fetched_dependency(&self, place: &str) -> bool {
        let is_chart = |folder: &str| {
            let metadata = path::relative(self.files.root(), &path::join(folder, "Chart.yaml"));
            self.files.kind(&metadata).is_ok_and(|kind| kind.is_some())
        };
        if matches!(path::file_name(place), "Chart.lock" | "requirements.lock") {
            return is_chart(&path::parent(place));
        }
        place.match_indices("/charts/").any(|(end, part)| {
            let is_fetched = match place[end + part.len()..].split_once('/') {
                Some((name, _)) => {
                    self.is_ignored(&format!("{}{part}{name}/Chart.yaml", &place[..end]))
                }
                None => place.strip_suffix(".tgz").is_some(),
            };
            is_chart(&place[..end]) && is_fetched
        })
    }
}
