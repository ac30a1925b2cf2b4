//! Holds back the files that only those who run Terraform are meant to read.
//!
//! A file that git ignores or encrypts must not be copied into the output. It is withheld whether
//! or not it is here, so that every clone gives the same output.

mod custody;
mod ignoring;

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use self::custody::Custodies;
use crate::base::diagnostic::{Code, Diagnostic, Fault};
use crate::base::files::{Custody, EntryKind, Files, is_automatic_var_file, is_terraform, path};
use crate::base::shell;
use crate::base::sorted::SortedMap;
use crate::convert::secrets::{Findings, Published};

pub struct Withholding<'a> {
    files: &'a dyn Files,
    published: &'a Published,
    custodies: Custodies<'a>,
    /// Each file that was asked for, by its path from the root.
    readings: RefCell<SortedMap<String, Reading>>,
    /// Whether the code is among the readings, though it is never withheld.
    notes_code: bool,
}

pub struct Reading {
    pub custody: Custody,
    pub is_withheld: bool,
    role: Role,
    /// `None` if it is not here.
    pub bytes: Option<Rc<[u8]>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Code,
    /// One that Terraform loads by itself.
    VarFile,
    Data,
}

impl Role {
    fn of(file: &str) -> Self {
        let name = path::file_name(file);
        let stem = name.strip_suffix(".json").unwrap_or(name);
        if is_terraform(name) || stem.strip_suffix(".hcl").is_some() {
            Self::Code
        } else if is_automatic_var_file(name) {
            Self::VarFile
        } else {
            Self::Data
        }
    }
}

impl Reading {
    pub fn is_ignored_code(&self) -> bool {
        self.role == Role::Code && self.custody == Custody::Ignored && self.bytes.is_some()
    }

    /// Its content, if the output may repeat any of it.
    pub fn open_content(&self) -> Option<&[u8]> {
        let is_open = !self.is_withheld && self.role != Role::VarFile;
        if is_open { self.bytes.as_deref() } else { None }
    }
}

impl<'a> Withholding<'a> {
    pub fn new(files: &'a dyn Files, published: &'a Published) -> Self {
        let custodies = Custodies::new(files);
        Self { files, published, custodies, readings: RefCell::default(), notes_code: true }
    }

    /// For reading again what a conversion has read, without asking git about its code again.
    pub fn without_noting_code(self) -> Self {
        Self { notes_code: false, ..self }
    }

    pub fn custody(&self, file: &str) -> Custody {
        self.custodies.of(file)
    }

    pub fn readings(&self) -> Ref<'_, SortedMap<String, Reading>> {
        self.readings.borrow()
    }

    /// One for each withheld file whose content a resource needs, and for encrypted code.
    pub fn warnings(&self, findings: &Findings) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for (file, Reading { custody, is_withheld, role, .. }) in self.readings.borrow().iter() {
            if *is_withheld && (findings.needs_unnamed_file || findings.needed_files.contains(file))
            {
                let cause = cause(*custody);
                let message = format!("`{file}` {cause}, so its content is an unknown secret");
                let mut warning = Diagnostic::warning(Code::WithheldFile, message);
                warning.hint = way_to_publish(file, *custody);
                warnings.push(warning);
            } else if *custody == Custody::Encrypted && *role == Role::Code {
                let message = format!("`{file}` is encrypted in git, but the charts are not");
                let warning = Diagnostic::warning(Code::PossibleSecret, message);
                warnings.push(warning.hint("wrap each secret in it in `sensitive()`"));
            }
        }
        warnings
    }

    fn withholds(&self, file: &str, custody: Custody) -> bool {
        // Without its code and its values there is nothing to convert.
        if Role::of(file) != Role::Data {
            return false;
        }
        match custody {
            Custody::InGit => false,
            Custody::Encrypted => true,
            Custody::Ignored | Custody::OutsideGit => {
                self.custodies.is_telling(file) && !self.published.has_file(file)
            }
        }
    }
}

fn cause(custody: Custody) -> &'static str {
    match custody {
        Custody::Encrypted => "is encrypted in git",
        Custody::Ignored => "is ignored by git",
        Custody::InGit | Custody::OutsideGit => "is in no git repository",
    }
}

fn way_to_publish(file: &str, custody: Custody) -> Option<String> {
    let flag = || format!("if it is no secret, give `--publish {}`", shell::word(file));
    (custody != Custody::Encrypted).then(flag)
}

impl Files for Withholding<'_> {
    fn read(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        // A path that may not be looked at is an error first.
        let kind = self.files.kind(path)?;
        let bytes = self.files.read(path);
        let file = path::relative(self.root(), &path::join(self.root(), path));
        if !self.notes_code && Role::of(&file) == Role::Code {
            return bytes;
        }
        let custody = self.custody(&file);
        let may_be_elsewhere = kind.is_some() || custody == Custody::Ignored;
        let is_withheld = may_be_elsewhere && self.withholds(&file, custody);
        let mut message = format!("`{file}` {}", cause(custody));
        if is_withheld && let Some(way) = way_to_publish(&file, custody) {
            message = format!("{message}; {way}");
        }
        let reading = Reading {
            custody,
            is_withheld,
            role: Role::of(&file),
            bytes: bytes.as_ref().ok().cloned(),
        };
        self.readings.borrow_mut().insert(file, reading);
        if is_withheld { Err(Fault::new(Code::WithheldFile, message)) } else { bytes }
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
        self.custodies.note_module(folder);
        self.files.admit_module(folder);
    }
}
