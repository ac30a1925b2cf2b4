//! Converts all roots in parallel, and again each one of which the others ask something new.

use std::num::NonZero;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::Value as Json;

use super::catalogue::Catalogue;
use super::retirement::retirement;
use super::unmatched::Unmatched;
use super::{Listed, RootSet, Siblings};
use crate::base::diagnostic::Diagnostic;
use crate::base::files::{path, read_text};
use crate::base::ids::IdVec;
use crate::base::parallel;
use crate::base::sorted::{Arrange, SortedMap};
use crate::convert::Conversion;
use crate::convert::kubernetes::GroupKind;
use crate::convert::layout::{self, EnvironmentFile};
use crate::convert::library::{ChartPieces, Libraries, pieces_of};
use crate::convert::roots::{
    Facts, Graph, Node, OtherRoots, Progress, RootId, SHARED_CRDS, Tally, demands,
};
use crate::project::lock::Lock;
use crate::project::settings::Recorded;
use crate::project::{Project, variables};

/// By the path of the root that defines them.
pub(super) type SharedCrds = SortedMap<String, SortedMap<GroupKind, Json>>;

type Convert<'a> = dyn Fn(&mut Project) -> Result<Conversion> + Sync + 'a;
type Work<'a, T> = dyn Fn(&Project, &Conversion) -> T + Sync + 'a;

/// What the work gave for a root that is chosen and read.
pub struct Worked<T> {
    pub root: RootId,
    pub result: T,
}

pub struct Settled<T> {
    pub(super) nodes: IdVec<RootId, Node>,
    pub(super) others: IdVec<RootId, OtherRoots>,
    pub(super) extracts: IdVec<RootId, Extract>,
    /// Those that the roots' charts take templates from.
    pub(super) libraries: Arc<Libraries>,
    pub(super) wanted_libraries: Arc<Libraries>,

    pub progress: IdVec<RootId, Progress>,
    pub steps: IdVec<RootId, usize>,
    /// In the order of the roots' paths.
    pub worked: Vec<Worked<T>>,
    /// What is wrong between the roots, with the root that it concerns if there is one.
    pub problems: Vec<(Option<RootId>, Diagnostic)>,
}

/// What the files on top need of one conversion.
#[derive(Default)]
pub(super) struct Extract {
    pub tally: Tally,
    pub has_errors: bool,
    pub charts: Vec<ChartPieces>,
    pub has_bootstrap: bool,
    pub readme: String,
    /// The text of the root Application, for each environment.
    pub applications: SortedMap<Option<String>, String>,
    /// `None` if the root could not be read.
    pub recordable: Option<Recorded>,
}

struct Outcome<T> {
    node: Node,
    extract: Extract,
    unmatched: Unmatched,
    retirement: Option<Diagnostic>,
    result: Option<T>,
}

impl<T> Settled<T> {
    /// The order in which to hand the roots over.
    pub fn in_order(&self) -> Vec<RootId> {
        let mut roots: Vec<RootId> = self.nodes.keys().collect();
        roots.arrange_by_key(|root| self.steps[*root]);
        roots
    }

    pub fn tally(&self, root: RootId) -> Tally {
        self.extracts[root].tally
    }

    pub fn has_failed(&self, root: RootId) -> bool {
        self.extracts[root].has_errors
    }
}

impl RootSet {
    /// `work` runs in the thread of each chosen root's conversion, which cannot leave that thread.
    /// The libraries stay as they are stored, so a root whose module has changed is out of date itself.
    pub fn settle<T: Send>(&self, convert: &Convert<'_>, work: &Work<'_, T>) -> Result<Settled<T>> {
        self.settle_with(LibraryUse::Stored, convert, work)
    }

    /// The same, for a command that writes or judges the whole output, libraries included.
    pub fn settle_whole<T: Send>(
        &self,
        convert: &Convert<'_>,
        work: &Work<'_, T>,
    ) -> Result<Settled<T>> {
        let libraries = if self.is_narrowed() { LibraryUse::Stored } else { LibraryUse::Wanted };
        self.settle_with(libraries, convert, work)
    }

    fn settle_with<T: Send>(
        &self,
        libraries: LibraryUse,
        convert: &Convert<'_>,
        work: &Work<'_, T>,
    ) -> Result<Settled<T>> {
        let mut job = Job {
            libraries: Arc::clone(&self.catalogue.libraries),
            catalogue: &self.catalogue,
            shared: self.catalogue.shared_crds()?,
            convert,
            work,
        };
        let mut others: IdVec<RootId, OtherRoots> =
            self.listed().iter().map(|_| OtherRoots::default()).collect();
        let tasks = |roots: &[RootId], others: &IdVec<RootId, OtherRoots>| -> Vec<Task> {
            let task = |root: &RootId| Task {
                root: *root,
                others: others[*root].clone(),
                is_chosen: self.is_chosen(*root),
            };
            roots.iter().map(task).collect()
        };
        let all: Vec<RootId> = self.listed().keys().collect();
        let mut outcomes: IdVec<RootId, Outcome<T>> = job.run_all(&tasks(&all, &others))?.into();
        loop {
            let nodes: IdVec<RootId, Node> = outcomes.iter().map(|it| it.node.clone()).collect();
            let asked = demands(&Graph::of(&nodes), &others);
            let extracts: IdVec<RootId, &Extract> = outcomes.iter().map(|it| &it.extract).collect();
            let wanted = Arc::new(self.wanted_libraries(&extracts));
            let earlier = Arc::clone(&job.libraries);
            if libraries == LibraryUse::Wanted {
                job.libraries = Arc::clone(&wanted);
            }
            let are_the_same = earlier == job.libraries;
            let chooses_anew =
                |chart| !are_the_same && earlier.choice_of(chart) != job.libraries.choice_of(chart);
            let is_outdated = |root: &RootId| {
                asked[*root] != others[*root] || extracts[*root].charts.iter().any(chooses_anew)
            };
            let again: Vec<RootId> = nodes.keys().filter(is_outdated).collect();
            if again.is_empty() {
                let settled = self.settled(nodes, others, outcomes);
                return Ok(Settled {
                    libraries: job.libraries,
                    wanted_libraries: wanted,
                    ..settled
                });
            }
            others = asked;
            for (root, outcome) in again.iter().zip(job.run_all(&tasks(&again, &others))?) {
                outcomes[*root] = outcome;
            }
        }
    }

    fn settled<T>(
        &self,
        nodes: IdVec<RootId, Node>,
        others: IdVec<RootId, OtherRoots>,
        outcomes: IdVec<RootId, Outcome<T>>,
    ) -> Settled<T> {
        let graph = Graph::of(&nodes);
        let steps = graph.steps();
        let mut problems = Vec::new();
        let several = graph.sites.warning().and_then(|warning| self.top.unless_allowed(warning));
        problems.extend(several.map(|warning| (None, warning)));
        problems.extend(graph.shared_names().into_iter().map(|(root, error)| (Some(root), error)));
        let unmatched = Unmatched::by_all(outcomes.iter().map(|it| &it.unmatched));
        problems.extend(unmatched.into_iter().map(|warning| (None, warning)));
        let mut settled = Settled {
            nodes,
            others,
            extracts: IdVec::new(),
            libraries: Arc::default(),
            wanted_libraries: Arc::default(),

            progress: IdVec::new(),
            steps,
            worked: Vec::new(),
            problems,
        };
        for (root, outcome) in outcomes.into_iter_enumerated() {
            let Outcome { extract, retirement, result, .. } = outcome;
            settled.problems.extend(retirement.map(|error| (Some(root), error)));
            settled.worked.extend(result.map(|result| Worked { root, result }));
            settled.progress.push(progress(&self.listed()[root], &extract));

            settled.extracts.push(extract);
        }
        settled.problems.retain(|(root, _)| root.is_none_or(|root| self.is_chosen(root)));
        settled
    }
}

fn progress(listed: &Listed, extract: &Extract) -> Progress {
    if extract.has_errors {
        Progress::Failed
    } else if extract.tally.applications > 0 {
        Progress::Converted
    } else if listed.is_retired {
        Progress::Retired
    } else if listed.is_handed_over() {
        Progress::HandedOver
    } else {
        Progress::NothingMoves
    }
}

#[derive(Clone, Copy, PartialEq)]
enum LibraryUse {
    Stored,
    Wanted,
}

struct Task {
    root: RootId,
    others: OtherRoots,
    is_chosen: bool,
}

struct Job<'a, T> {
    catalogue: &'a Arc<Catalogue>,
    libraries: Arc<Libraries>,
    shared: SharedCrds,
    convert: &'a Convert<'a>,
    work: &'a Work<'a, T>,
}

impl<T: Send> Job<'_, T> {
    fn run_all(&self, tasks: &[Task]) -> Result<Vec<Outcome<T>>> {
        /// The roots of one batch share the outputs that they read. More batches even out the load.
        const BATCHES_FOR_EACH_THREAD: usize = 4;
        let threads = std::thread::available_parallelism().map_or(1, NonZero::get);
        let size = tasks.len().div_ceil(threads * BATCHES_FOR_EACH_THREAD).max(1);
        let batches: Vec<&[Task]> = tasks.chunks(size).collect();
        let outcomes = parallel::map(&batches, threads, |batch| {
            let siblings = Siblings::new(Arc::clone(self.catalogue));
            batch.iter().map(|task| self.run(&siblings, task)).collect::<Result<Vec<_>>>()
        })?;
        Ok(outcomes.into_iter().flatten().collect())
    }

    fn run(&self, siblings: &Rc<Siblings>, task: &Task) -> Result<Outcome<T>> {
        let listed = &self.catalogue.listed[task.root];
        let mut project = siblings.project(listed, task.others.clone(), &self.libraries)?;
        let mut outcome = Outcome {
            node: node(listed, &project.lock),
            extract: Extract::default(),
            unmatched: Unmatched::default(),
            retirement: None,
            result: None,
        };
        let mut is_read = false;
        if listed.is_frozen {
            outcome.extract.applications = stored_applications(&project)?;
        } else {
            let mut conversion = (self.convert)(&mut project)?;
            outcome.unmatched = Unmatched::taken_from(&mut conversion, &project.settings);
            is_read = !conversion.is_aborted;
            let mut facts = Facts::of(&conversion);
            let declared = self.catalogue.known[&listed.path].dependencies.iter().cloned();
            facts.footprint.after =
                self.catalogue.listed_behind(declared.chain(siblings.take_read()));
            outcome.node.facts = facts;
            outcome.extract = Extract::of(&project, &conversion);
            outcome.result = task.is_chosen.then(|| (self.work)(&project, &conversion));
        }
        if let Some(locked) = &listed.locked {
            let facts = &mut outcome.node.facts;
            if !is_read {
                facts.footprint.clone_from(&locked.footprint);
                facts.applications.clone_from(&outcome.node.held_applications);
                facts.objects.clone_from(&outcome.node.held_objects);
            }
            if !is_read || locked.is_handed_over() {
                facts.footprint.remember(&locked.footprint);
                facts.applications.extend(project.lock.carried.applications.iter().cloned());
                let handed_over =
                    project.lock.handed_over.values().flat_map(|block| &block.objects);
                facts.objects.extend(handed_over.map(|object| object.identity.clone()));
                for (kind, crd) in self.shared.get(&listed.path).into_iter().flatten() {
                    facts.definitions.entry(kind.clone()).or_insert_with(|| crd.clone());
                }
            }
        }
        outcome.retirement = retirement(listed, &project, &outcome.extract);
        Ok(outcome)
    }
}

fn node(listed: &Listed, lock: &Lock) -> Node {
    let mut node = Node {
        path: listed.path.clone(),
        name: listed.name.clone(),
        cluster: listed.cluster.clone(),
        held_applications: lock.carried.applications.clone(),
        ..Node::default()
    };
    for object in lock.blocks.values().chain(lock.handed_over.values()).flat_map(|it| &it.objects) {
        node.held_applications.insert(object.application.clone());
        node.held_objects.insert(object.identity.clone());
    }
    node
}

impl Extract {
    fn of(project: &Project, conversion: &Conversion) -> Self {
        let text = |file: &str| {
            let file = conversion.rendered.files.get(file)?;
            Some(String::from_utf8_lossy(&file.bytes).into_owned())
        };
        let mut applications = SortedMap::new();
        for environment in &conversion.plan.environments {
            let file = EnvironmentFile::Root.name(environment.name.as_deref());
            applications.extend(text(&file).map(|text| (environment.name.clone(), text)));
        }
        let recordable =
            || variables::recordable(&project.wanted, &project.file.recorded, conversion);
        Self {
            tally: Tally::of(conversion),
            charts: pieces_of(conversion, project.member.as_ref().map_or(".", |it| &it.path)),
            has_errors: conversion.diagnostics.iter().any(Diagnostic::is_error),
            has_bootstrap: conversion.has_bootstrap(),
            readme: text(layout::README).unwrap_or_default(),
            applications,
            recordable: (!conversion.is_aborted).then(recordable),
        }
    }
}

fn stored_applications(project: &Project) -> Result<SortedMap<Option<String>, String>> {
    let mut applications = SortedMap::new();
    for file in project.lock.files.keys().filter(|file| EnvironmentFile::Root.is_named(file)) {
        let text = crate::project::changes::read_own(&project.out, file)?;
        let text =
            text.with_context(|| format!("`{}/{file}` is gone; restore it from git", project.out))?;
        applications.insert(EnvironmentFile::Root.environment_of(file).map(str::to_owned), text);
    }
    Ok(applications)
}

impl Catalogue {
    fn shared_crds(&self) -> Result<SharedCrds> {
        let damaged =
            || format!("cannot read `{}`; restore it from git", path::join(&self.top, SHARED_CRDS));
        self.with_files(&self.top, |files| {
            if files.kind(SHARED_CRDS) == Ok(None) {
                return Ok(SharedCrds::new());
            }
            let text = read_text(files, SHARED_CRDS)
                .map_err(|fault| anyhow::anyhow!(fault.message))
                .with_context(damaged)?;
            let stored: super::top::StoredCrds =
                serde_json::from_str(&text).with_context(damaged)?;
            stored.into_current().with_context(damaged)
        })
    }
}
