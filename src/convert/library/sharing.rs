//! Rewrites a chart so that it takes its module's templates from a library.

use std::fmt::Write;

use super::piece::{Piece, Slot, defined_in};
use super::{ChartPieces, Libraries, Library, LibraryModules, chart_name, folder_of};
use crate::base::files::path;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::emit::{CHART_VERSION, Rendered, comment};
use crate::convert::layout::{self, CHART_FILE, IGNORE_FILE, TEMPLATES};

/// Argo CD would use a committed copy of the library in place of the library itself.
const BUILT_FILES_IGNORED: &str = "\
# `helm dependency build` writes these. Argo CD makes its own, so that they are never stale.
/charts/
/Chart.lock
";

/// What one chart takes, by library: for the path of each file that it spares, the name to include.
/// Helpers have none.
#[derive(Debug, Default, PartialEq)]
pub struct Choice(SortedMap<String, SortedMap<String, Option<String>>>);

impl Choice {
    pub fn into_names(self) -> impl Iterator<Item = String> {
        self.0.into_keys()
    }
}

/// How the stored files differ from the rendered ones.
#[derive(Debug, Default)]
pub struct StoredForm {
    /// By path. `None` for a template that a library holds.
    pub files: SortedMap<String, Option<Vec<u8>>>,
    pub used: LibraryModules,
}

impl Libraries {
    pub fn choice_of(&self, chart: &ChartPieces) -> Choice {
        let modules: SortedSet<&String> = chart.pieces.values().map(|it| &it.module).collect();
        let mut choice = Choice::default();
        // A chart's own definition replaces a library's, but those of two libraries have no order.
        let mut defined = SortedSet::new();
        for (name, library) in self.0.iter().filter(|(_, it)| modules.contains(&it.module)) {
            let mut taken = SortedMap::new();
            for (path, piece) in &chart.pieces {
                if let Some(slot) = library.slot_of(name, piece) {
                    taken.insert(path.clone(), piece.body.is_some().then_some(slot.name));
                }
            }
            let own: SortedSet<&str> =
                library.files.values().flat_map(|it| defined_in(it)).collect();
            let collides =
                !own.is_disjoint(&defined) || chart.taken_keys.contains(&chart_name(name));
            if !collides && taken.values().any(Option::is_some) {
                defined.extend(own);
                choice.0.insert(name.clone(), taken);
            }
        }
        choice
    }

    /// Takes each template that a library holds for one of that library's module, whatever copy of
    /// the module it came from.
    pub fn claim(&self, chart: &mut ChartPieces) {
        let is_held =
            |piece: &Piece| self.0.iter().any(|(name, it)| it.slot_of(name, piece).is_some());
        for piece in chart.pieces.values_mut().filter(|piece| !is_held(piece)) {
            let mut twins = self.0.values().map(|library| piece.as_if_from(&library.module));
            if let Some(twin) = twins.find(is_held) {
                *piece = twin;
            }
        }
    }

    /// `top` leads from the output of `rendered` to the folder that has the libraries.
    pub fn stored_form(
        &self,
        rendered: &Rendered,
        charts: &[ChartPieces],
        top: &str,
    ) -> StoredForm {
        let mut stored = StoredForm::default();
        for chart in charts {
            let Choice(choice) = self.choice_of(chart);
            if choice.is_empty() {
                continue;
            }
            let mut dependencies = "dependencies:\n".to_owned();
            for (name, taken) in choice {
                let place = path::join("../..", &path::join(top, &folder_of(&name)));
                let library = chart_name(&name);
                let _ = writeln!(dependencies, "  - name: {library}");
                let _ = writeln!(dependencies, "    version: {CHART_VERSION}");
                let _ = writeln!(dependencies, "    repository: file://{place}");

                let module = &self.0[&name].module;
                let mut text = comment(&format!("The module in {module}, from {place}"));
                for included in taken.values().flatten() {
                    let _ = writeln!(text, "{{{{ include \"{included}\" . -}}}}");
                }
                let has_copies = chart.pieces.iter().any(|(path, piece)| {
                    piece.module == *module && piece.body.is_some() && !taken.contains_key(path)
                });
                if has_copies {
                    text += &comment("Its other templates are written here, as they differ.");
                }
                // No other template has a dot in its stem.
                let file = format!("{}/{TEMPLATES}/module.{name}.yaml", chart.chart);
                stored.files.insert(file, Some(text.into()));
                stored.files.extend(taken.into_keys().map(|path| (path, None)));
                stored.used.insert(name, module.clone());
            }
            for (file, more) in [(CHART_FILE, &*dependencies), (IGNORE_FILE, BUILT_FILES_IGNORED)] {
                let path = layout::within(&chart.chart, file);
                let own = rendered.files.get(&path).map_or(&[][..], |file| &file.bytes);
                stored.files.insert(path, Some([own, more.as_bytes()].concat()));
            }
        }
        stored
    }
}

impl Library {
    fn slot_of(&self, name: &str, piece: &Piece) -> Option<Slot> {
        if piece.module != self.module {
            return None;
        }
        for slot in piece.slots(name) {
            if *self.files.get(&slot.file)? == piece.text_in(&slot) {
                return Some(slot);
            }
        }
        None
    }
}
