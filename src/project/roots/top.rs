//! The files on top of an output with several roots, and the one change that writes them all.

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::settle::SharedCrds;
use super::{LockedRoot, RootSet, Settled};
use crate::base::diagnostic::Located;
use crate::base::ids::IdVec;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::Conversion;
use crate::convert::argocd::HEALTH_PATCH;
use crate::convert::emit::{File, Ownership};
use crate::convert::layout::{self, EnvironmentFile};
use crate::convert::roots::{self, Entry, Graph, RootId, SHARED_CRDS, Started, folder_of};
use crate::project::changes::{ATTRIBUTES, ATTRIBUTES_FILE};
use crate::project::lock::Lock;
use crate::project::settings::Recorded;
use crate::project::{Changes, Turn, variables};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredCrds {
    format_version: u32,
    roots: SharedCrds,
}

impl StoredCrds {
    const VERSION: u32 = 1;

    pub fn into_current(self) -> Result<SharedCrds> {
        ensure!(self.format_version == Self::VERSION, "its format is newer; upgrade tf2argo");
        Ok(self.roots)
    }
}

impl RootSet {
    /// All that `convert` changes, given what changes in the roots' folders. A root that has no
    /// changes among them stays as it is.
    pub fn changes<T>(
        &mut self,
        settled: &Settled<T>,
        mut of_roots: SortedMap<RootId, Changes<'static>>,
    ) -> Result<Changes<'static>> {
        let mut sections = SortedMap::new();
        for (root, listed) in self.listed().iter_enumerated() {
            if !of_roots.contains_key(&root) {
                self.ensure_libraries_stay(root, settled)?;
            }
            let lock = match (of_roots.get_mut(&root).and_then(Changes::take_lock), &listed.locked)
            {
                (Some(new), _) => serde_json::from_slice(&new)?,
                (None, Some(locked)) => locked.lock.clone(),
                (None, None) => serde_json::to_value(Lock::default())?,
            };
            let footprint = settled.nodes[root].facts.footprint.clone();
            sections.insert(
                listed.path.clone(),
                LockedRoot { name: listed.name.clone(), footprint, lock },
            );
        }
        self.top.lock.roots = sections;
        // As files of the top that are no longer generated, they are removed unless edited.
        for departure in &self.catalogue.departures {
            let folder = folder_of(&departure.locked.name);
            for (file, hash) in departure.locked.parsed(&self.top.out)?.files {
                self.top.lock.files.insert(layout::within(&folder, &file), hash);
            }
        }
        let mut changes = self.top_changes(settled)?;
        changes.settings = self.top.edited_settings(&self.recordable(settled))?;
        for (root, own) in of_roots {
            changes.absorb(&folder_of(&self.listed()[root].name), own);
        }
        Ok(changes)
    }

    /// Only what changes in the roots' folders. It is for showing, since it leaves the lock as it is.
    pub fn changes_below(&self, of_roots: SortedMap<RootId, Changes<'static>>) -> Changes<'static> {
        let mut changes = Changes::none(&self.top.out);
        for (root, own) in of_roots {
            changes.absorb(&folder_of(&self.listed()[root].name), own);
        }
        changes
    }

    /// Brings the files on top up to date, after a command has changed some roots. If that would
    /// lose an edit of the user's, it writes nothing and gives the conflicts.
    pub fn refresh(mut self, turn: &mut Turn) -> Result<Vec<Located>> {
        let settled = self.settle(&|project| Ok(project.convert()), &|_, _| ())?;
        for node in &settled.nodes {
            if let Some(locked) = self.top.lock.roots.get_mut(&node.path) {
                locked.footprint.clone_from(&node.facts.footprint);
            }
        }
        let changes = self.top_changes(&settled)?;
        if changes.conflicts.is_empty() {
            changes.write(turn)?;
        }
        Ok(changes.conflicts)
    }

    fn top_changes<T>(&self, settled: &Settled<T>) -> Result<Changes<'static>> {
        let mut conversion = Conversion::default();
        for (path, text) in self.top_files(settled)? {
            let file = File { bytes: text.into(), ownership: Ownership::Tool, block: None };
            conversion.rendered.files.insert(path, file);
        }
        conversion.rendered.files.extend(self.library_files(settled));
        let mut changes = Changes::find(&self.top, &conversion)?.into_owned();
        changes.settings = None;
        Ok(changes)
    }

    fn top_files<T>(&self, settled: &Settled<T>) -> Result<SortedMap<String, String>> {
        let settings = &self.top.settings;
        let graph = Graph::of(&settled.nodes);
        let started = self.started(settled, &graph);
        let mut files =
            roots::starter_files(&started, settings).map_err(|it| anyhow!(it.message))?;
        let starters: Vec<&str> = files
            .keys()
            .map(String::as_str)
            .filter(|it| EnvironmentFile::Root.is_named(it))
            .collect();
        let readme = roots::readme(&self.entries(settled, &graph.needs()), &starters, settings)?;
        files.insert(layout::README.to_owned(), readme);
        files.insert(layout::HEALTH_PATCH.to_owned(), HEALTH_PATCH.to_owned());
        files.insert(ATTRIBUTES_FILE.to_owned(), attributes());
        let shared = shared_crds(settled);
        if !shared.is_empty() {
            let stored = StoredCrds { format_version: StoredCrds::VERSION, roots: shared };
            files.insert(SHARED_CRDS.to_owned(), serde_json::to_string_pretty(&stored)? + "\n");
        }
        Ok(files)
    }

    /// No root Application may have two owners: once any root has a bootstrap, the others will too.
    fn started<'a, T>(&'a self, settled: &'a Settled<T>, graph: &Graph<'_>) -> Vec<Started<'a>> {
        let mut roots = self.listed().iter().zip(&settled.extracts);
        let has_begun = roots.any(|(listed, it)| listed.is_handed_over() || it.has_bootstrap);
        let mut started = Vec::new();
        for root in settled.in_order() {
            let listed = &self.listed()[root];
            let is_free =
                if has_begun { listed.is_retired } else { settled.tally(root).applications > 0 };
            if is_free && !graph.sites.is_open(root) {
                started.push(Started {
                    cluster: listed.cluster.as_deref(),
                    step: settled.steps[root],
                    applications: &settled.extracts[root].applications,
                });
            }
        }
        started
    }

    fn entries<'a, T>(
        &'a self,
        settled: &'a Settled<T>,
        needs: &IdVec<RootId, SortedSet<RootId>>,
    ) -> Vec<Entry<'a>> {
        let listed = self.listed();
        let entry = |root: RootId| Entry {
            path: &listed[root].path,
            name: &listed[root].name,
            cluster: listed[root].cluster.as_deref(),
            step: settled.steps[root],
            after: needs[root].iter().map(|other| listed[*other].path.as_str()).collect(),
            progress: settled.progress[root],
            tally: settled.tally(root),
            readme: &settled.extracts[root].readme,
        };
        settled.in_order().into_iter().map(entry).collect()
    }

    /// A value is recorded if some root may record it, and it is a secret to none.
    fn recordable<T>(&self, settled: &Settled<T>) -> Recorded {
        let of_roots: Vec<&Recorded> =
            settled.extracts.iter().filter_map(|it| it.recordable.as_ref()).collect();
        let withheld: SortedSet<&String> = of_roots.iter().flat_map(|it| &it.withheld).collect();
        let public: SortedSet<_> = of_roots.iter().flat_map(|it| variables::given(it)).collect();
        let stored: SortedSet<_> = variables::given(&self.top.file.recorded).collect();
        let may_record = |name: &String, text: &String| {
            !withheld.contains(name)
                && (public.contains(&(name, text)) || stored.contains(&(name, text)))
        };
        let mut result = self.top.wanted.clone();
        result.variables.retain(|it| {
            it.name
                .as_ref()
                .zip(it.value.as_ref())
                .is_none_or(|(name, text)| may_record(name, text))
        });
        result.tf_vars.retain(|name, text| may_record(name, text));
        result.withheld = withheld.into_iter().cloned().collect();
        result
    }
}

fn shared_crds<T>(settled: &Settled<T>) -> SharedCrds {
    let borrowed: SortedSet<_> =
        settled.others.iter().flat_map(|it| it.definitions.keys()).collect();
    let mut shared = SharedCrds::new();
    for node in &settled.nodes {
        for (kind, crd) in node.facts.definitions.iter().filter(|(kind, _)| borrowed.contains(kind))
        {
            shared.entry(node.path.clone()).or_default().insert(kind.clone(), crd.clone());
        }
    }
    shared
}

/// Those of a single root's output, for each folder in `roots/`.
fn attributes() -> String {
    let in_roots = |line: &str| {
        let is_of_a_folder = !line.starts_with('#') && line.contains('/');
        if is_of_a_folder { format!("{}/*/{line}\n", roots::ROOTS) } else { format!("{line}\n") }
    };
    ATTRIBUTES.lines().map(in_roots).collect()
}
