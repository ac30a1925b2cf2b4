//! How git holds each file that a conversion reads.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};

use super::ignoring::IgnoreRules;
use crate::base::files::{Custody, Files, path};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::project::git::Checkout;

/// Where Terraform and Terragrunt put what they download.
const DOWNLOADS: [&str; 3] = [".terraform", ".terragrunt-cache", ".terragrunt-stack"];

pub struct Custodies<'a> {
    files: &'a dyn Files,
    /// The one around the Terraform root.
    checkout: Option<Checkout>,
    /// The outermost folder around the root that is ignored whole.
    ignored_around_root: OnceCell<Option<PathBuf>>,
    /// By the top of each checkout. `None` once git has failed there.
    rules: RefCell<SortedMap<String, Option<IgnoreRules>>>,
    /// The absolute paths of the modules that are called.
    modules: RefCell<SortedSet<String>>,
    /// By absolute path.
    known: RefCell<SortedMap<String, Custody>>,
}

impl<'a> Custodies<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self {
            files,
            checkout: Checkout::around(files.root()),
            ignored_around_root: OnceCell::new(),
            rules: RefCell::default(),
            modules: RefCell::default(),
            known: RefCell::default(),
        }
    }

    pub fn note_module(&self, folder: &str) {
        self.modules.borrow_mut().insert(self.place(folder));
    }

    /// Whether it means anything that git lacks a file. It does not if the root is in no repository,
    /// or in a folder that is ignored whole and that holds the file too.
    pub fn is_telling(&self, file: &str) -> bool {
        self.is_telling_at(&self.place(file))
    }

    fn is_telling_at(&self, place: &str) -> bool {
        let Some(checkout) = &self.checkout else { return false };
        let ignored = self.ignored_around_root.get_or_init(|| {
            let folders = Path::new(self.files.root()).ancestors();
            let folders = folders.take_while(|folder| folder.starts_with(&checkout.top));
            let is_ignored =
                |folder: &&Path| self.is_ignored(&path::join(&folder.to_string_lossy(), "main.tf"));
            folders.take_while(is_ignored).last().map(Path::to_owned)
        });
        ignored.as_ref().is_none_or(|folder| !Path::new(place).starts_with(folder))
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
        } else if !self.is_telling_at(place) {
            Custody::OutsideGit
        } else if self.is_downloaded(place)
            || !self.is_ignored(place)
            || self.is_installed(place)
            || self.is_fetched_dependency(place)
        {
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
