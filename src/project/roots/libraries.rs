//! The library charts that the roots of one output share.

use anyhow::{Result, ensure};

use super::{RootSet, Settled};
use crate::base::ids::IdSlice;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::emit::{File, Ownership};
use crate::convert::library::{Libraries, folder_of};
use crate::convert::roots::RootId;
use crate::project::lock::hash;

use super::settle::Extract;

impl RootSet {
    /// The libraries that the Terraform asks for today. One stays as it is if a root uses it that
    /// is handed over or has errors, since that root's charts are not written again.
    pub(super) fn wanted_libraries(&self, extracts: &IdSlice<RootId, &Extract>) -> Libraries {
        let mut pinned = self.handed_over_libraries();
        for (listed, extract) in self.listed().iter().zip(extracts) {
            if extract.has_errors {
                pinned.extend(listed.libraries().into_keys());
            }
        }
        let charts = extracts.iter().flat_map(|extract| &extract.charts);
        let kept = self.catalogue.libraries.only(|name| pinned.contains(name));
        let mut named = self.catalogue.library_modules.clone();
        // One that the user has deleted stays deleted.
        for name in pinned.iter().filter(|name| !kept.0.contains_key(*name)) {
            named.insert(name.clone(), String::new());
        }
        let all = kept.extended_for(charts.clone(), &named);
        let used: SortedSet<String> =
            charts.flat_map(|it| all.choice_of(it).into_names()).collect();
        all.only(|name| pinned.contains(name) || used.contains(name))
    }

    fn handed_over_libraries(&self) -> SortedSet<String> {
        self.listed().iter().flat_map(|it| it.handed_over_libraries().into_keys()).collect()
    }

    /// The files of the libraries that the roots were settled with.
    pub(super) fn library_files<T>(&self, settled: &Settled<T>) -> SortedMap<String, File> {
        let handed_over = self.handed_over_libraries();
        let mut files = SortedMap::new();
        for (name, library) in &settled.libraries.0 {
            let is_generated = settled.wanted_libraries.0.get(name) == Some(library)
                && self.catalogue.libraries.0.get(name) != Some(library);
            for (path, text) in library.placed_files(name) {
                let is_unedited = match self.top.lock.files.get(&path) {
                    Some(locked) => *locked == hash(text.as_bytes()),
                    None => settled.wanted_libraries.0.get(name) == Some(library),
                };
                let is_own = !handed_over.contains(name) && (is_generated || is_unedited);
                let ownership = if is_own { Ownership::Tool } else { Ownership::User };
                files.insert(path, File { bytes: text.clone().into(), ownership, block: None });
            }
        }
        files
    }

    /// For a root whose folder is not written: its charts must still render as they did.
    pub(super) fn ensure_libraries_stay<T>(
        &self,
        root: RootId,
        settled: &Settled<T>,
    ) -> Result<()> {
        let listed = &self.listed()[root];
        for name in listed.libraries().keys() {
            ensure!(
                settled.libraries.0.get(name) == self.catalogue.libraries.0.get(name),
                "nothing was written: the root `{}` has an error, and `{}`, which it uses, would \
                 change; mend that root first",
                listed.path,
                folder_of(name)
            );
        }
        Ok(())
    }
}
