//! Library charts, which hold once the templates that several charts have from one module.
//!
//! A conversion gives whole charts. When they are stored, a chart takes from a library each template
//! that stands there letter for letter, and keeps the others. So no library can change an object.

mod gather;
mod piece;
mod sharing;

pub use piece::{ChartPieces, Origin, pieces_of};
pub use sharing::StoredForm;

use crate::base::sorted::SortedMap;
use crate::convert::layout::{self, LIBRARIES};

/// The folder of each library's module, from the folder that is converted, by the library's name.
pub type LibraryModules = SortedMap<String, String>;

#[derive(Debug, Clone, PartialEq)]
pub struct Library {
    pub module: String,
    /// By path within it.
    pub files: SortedMap<String, String>,
}

/// By name.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Libraries(pub SortedMap<String, Library>);

impl Libraries {
    /// Only those with these names.
    pub fn only(&self, is_wanted: impl Fn(&str) -> bool) -> Self {
        let wanted = self.0.iter().filter(|(name, _)| is_wanted(name));
        Self(wanted.map(|(name, library)| (name.clone(), library.clone())).collect())
    }
}

impl Library {
    /// Each file with its path in the output.
    pub fn placed_files(&self, name: &str) -> impl Iterator<Item = (String, &String)> {
        let folder = folder_of(name);
        self.files.iter().map(move |(path, text)| (layout::within(&folder, path), text))
    }
}

/// In the output.
pub fn folder_of(library: &str) -> String {
    layout::within(LIBRARIES, library)
}

/// Helm gives a dependency the key of its name in `.Values`, where a table has the module's.
fn chart_name(library: &str) -> String {
    format!("{library}-module")
}
