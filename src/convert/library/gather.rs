//! Decides which libraries there are, and what each holds.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::piece::{Piece, defined_in};
use super::{ChartPieces, Libraries, Library, LibraryModules, chart_name};
use crate::base::files::path;
use crate::base::label::{LONGEST_NAME, nearest_label};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::emit::{ChartType, chart_yaml};
use crate::convert::layout::CHART_FILE;

impl Libraries {
    /// Adds a library for each module that has none here and that several charts take a template
    /// from. A module's library keeps the name that it has in `named`.
    pub fn extended_for<'c>(
        mut self,
        charts: impl IntoIterator<Item = &'c ChartPieces>,
        named: &LibraryModules,
    ) -> Self {
        let mut by_module: SortedMap<&str, IndexMap<&Piece, usize>> = SortedMap::new();
        for piece in charts.into_iter().flat_map(|chart| chart.pieces.values()) {
            *by_module.entry(&piece.module).or_default().entry(piece).or_default() += 1;
        }
        for (module, mut uses) in by_module {
            uses.retain(|_, charts| *charts > 1);
            let has_library = self.0.values().any(|library| library.module == module);
            if has_library || uses.keys().all(|piece| piece.body.is_none()) {
                continue;
            }
            uses.sort_by_key(|_, charts| Reverse(*charts));
            let name = self.name_for(module, named);
            let library = library_of(&name, module, uses.into_keys());
            self.0.insert(name, library);
        }
        self
    }

    fn name_for(&self, module: &str, named: &LibraryModules) -> String {
        /// Leaves room for a number.
        const LONGEST: usize = LONGEST_NAME - 4;
        if let Some((name, _)) = named.iter().find(|(_, folder)| *folder == module) {
            return name.clone();
        }
        let label = |text: &str| nearest_label(text, LONGEST);
        let stem = label(path::file_name(module)).unwrap_or_else(|| "shared".to_owned());
        let numbered = (2..).map(|number| format!("{stem}-{number}"));
        let mut names = [stem.clone()].into_iter().chain(label(module)).chain(numbered);
        let is_free = |name: &String| !named.contains_key(name) && !self.0.contains_key(name);
        names.find(is_free).unwrap_or_default()
    }
}

/// A piece is left out if it defines a name that an earlier one has.
fn library_of<'p>(name: &str, module: &str, pieces: impl Iterator<Item = &'p Piece>) -> Library {
    let description = format!("The templates that several charts have from the module in {module}");
    let metadata = chart_yaml(&chart_name(name), &description, ChartType::Library);
    let mut files = SortedMap::from([(CHART_FILE.to_owned(), metadata)]);
    let mut defined = SortedSet::new();
    for piece in pieces {
        if defined_in(&piece.definitions).any(|name| defined.contains(name)) {
            continue;
        }
        defined.extend(defined_in(&piece.definitions));
        if let Some(slot) = piece.slots(name).find(|slot| !files.contains_key(&slot.file)) {
            let text = piece.text_in(&slot);
            files.insert(slot.file, text);
        }
    }
    Library { module: module.to_owned(), files }
}
