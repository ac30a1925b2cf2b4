//! The one way to read input, so that it can come from disk, from git or from memory.
//!
//! A path is text with `/` between its parts, relative to the Terraform root unless it is absolute.

mod disk;
pub mod glob;
mod memory;
pub mod path;
mod text;

use std::rc::Rc;

pub use disk::{Boundary, Disk};
pub use memory::Memory;
pub use text::{decode, read_text};

use crate::base::diagnostic::{Code, Fault};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
}

/// How git holds a file, which says how secret its content is meant to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Custody {
    /// Or to be had by anyone, as a downloaded module is.
    InGit,
    Ignored,
    /// In no repository, or in a Terraform root that is in none.
    OutsideGit,
    Encrypted,
}

pub trait Files {
    /// The bytes of a file, through any symbolic link.
    fn read(&self, path: &str) -> Result<Rc<[u8]>, Fault>;

    /// What is at a path, through any symbolic link.
    fn kind(&self, path: &str) -> Result<Option<EntryKind>, Fault>;

    /// The entries of a folder, sorted by name.
    fn list(&self, folder: &str) -> Result<Vec<(String, EntryKind)>, Fault>;

    /// The absolute path of the Terraform root.
    fn root(&self) -> &str;

    /// Like [`Self::read`], for a file that the user named, which may lie anywhere.
    fn read_named(&self, path: &str) -> Result<Rc<[u8]>, Fault> {
        self.read(path)
    }

    /// The path to the same place without symbolic links.
    fn resolve(&self, path: &str) -> String {
        path::normalize(path)
    }

    /// The path by which the user knows a file, where the root is put together from several folders.
    fn stored_at(&self, path: &str) -> String {
        path.into()
    }

    /// Notes that the configuration calls the module in `folder`, which may then be read.
    fn admit_module(&self, _folder: &str) {}
}

pub(crate) fn missing(path: &str) -> Fault {
    Fault::new(Code::File, format!("`{path}` does not exist"))
}

pub(crate) fn not_a_file(path: &str) -> Fault {
    Fault::new(Code::File, format!("`{path}` is a folder, not a file"))
}

/// Whether Terraform reads a var file of this name unasked.
pub fn is_automatic_var_file(name: &str) -> bool {
    let name = name.strip_suffix(".json").unwrap_or(name);
    name == "terraform.tfvars" || name.ends_with(".auto.tfvars")
}

/// Whether a file of this name holds Terraform or OpenTofu code. Editors' hidden files do not.
pub fn is_terraform(name: &str) -> bool {
    let extension = name.strip_suffix(".json").unwrap_or(name).rsplit_once('.');
    !name.starts_with('.') && matches!(extension, Some((_, "tf" | "tofu")))
}
