//! Holds back the files that only those who run Terraform are meant to read.
//!
//! A file that git stores encrypted must not be copied into the output in the clear. One that git
//! ignores may be absent here, and yet be there when Terraform runs.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::Checkout;
use crate::base::diagnostic::{Code, Diagnostic, Fault};
use crate::base::files::{Custody, EntryKind, Files, is_terraform, path};

pub struct Withholding<'a> {
    files: &'a dyn Files,
    checkout: Option<Checkout>,
    /// By path from the root.
    custodies: RefCell<BTreeMap<String, Custody>>,
    /// Each file that was asked for, with why it was held back or else `None`.
    causes: RefCell<BTreeMap<String, Option<&'static str>>>,
}

impl<'a> Withholding<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        let checkout = Checkout::around(files.root());
        Self { files, checkout, custodies: RefCell::default(), causes: RefCell::default() }
    }

    pub fn custody(&self, file: &str) -> Custody {
        *self.custodies.borrow_mut().entry(file.to_owned()).or_insert_with(|| {
            match (&self.checkout, self.place(file)) {
                (Some(checkout), place) if checkout.encrypts(&place) => Custody::Encrypted,
                (Some(checkout), place) if !checkout.leaves_out(&place) => Custody::InGit,
                _ => Custody::OutsideGit,
            }
        })
    }

    /// One for each file that has been held back, or that could not be though it is encrypted.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let causes = self.causes.borrow();
        let warnings = causes.iter().filter_map(|(file, cause)| {
            let message = format!("`{file}` {}, so its content is an unknown secret", (*cause)?);
            Some(Diagnostic::warning(Code::WithheldFile, message))
        });
        let is_encrypted_code = |file: &&String| {
            is_code(path::file_name(file))
                && self.checkout.as_ref().is_some_and(|it| it.encrypts(&self.place(file)))
        };
        let code = causes.keys().filter(is_encrypted_code).map(|file| {
            let message = format!("`{file}` is encrypted in git, but the charts are not");
            let warning = Diagnostic::warning(Code::PossibleSecret, message);
            warning.hint("wrap each secret in it in `sensitive()`")
        });
        warnings.chain(code).collect()
    }

    fn place(&self, file: &str) -> String {
        path::join(self.files.root(), &self.files.resolve(file))
    }

    fn cause(&self, file: &str) -> Option<&'static str> {
        let (checkout, name) = (self.checkout.as_ref()?, path::file_name(file));
        // Without its code and its values there is nothing to convert.
        if is_code(name) || name.contains(".tfvars") {
            return None;
        }
        let place = self.place(file);
        // The read that follows reports a path that cannot be looked at.
        match self.files.kind(file).ok()? {
            Some(_) => checkout.encrypts(&place).then_some("is encrypted in git"),
            // An ignored root or a downloaded module says nothing about one file in it.
            None => (!place.contains("/.terraform/")
                && checkout.ignores(&place) == Some(true)
                && !checkout.leaves_out(&path::join(self.files.root(), "main.tf")))
            .then_some("is ignored by git and is not here"),
        }
    }
}

fn is_code(name: &str) -> bool {
    is_terraform(name) || name.strip_suffix(".hcl").is_some()
}

impl Files for Withholding<'_> {
    fn read(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        let file = path::normalize(path);
        match *self.causes.borrow_mut().entry(file).or_insert_with(|| self.cause(path)) {
            Some(cause) => Err(Fault::new(Code::WithheldFile, format!("`{path}` {cause}"))),
            None => self.files.read(path),
        }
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

    fn stored_at(&self, path: &str) -> String {
        self.files.stored_at(path)
    }

    fn admit_module(&self, folder: &str) {
        self.files.admit_module(folder);
    }
}
