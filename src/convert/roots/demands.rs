//! Works out what each root must do for the others.

use super::{Graph, NamespaceMark, OtherRoots, RootId};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::ids::{IdSlice, IdVec};
use crate::base::sorted::SortedMap;
use crate::convert::argocd::root_name;
use crate::convert::kubernetes::Identity;

/// `earlier` with what the graph now asks for. Nothing is taken away, so that converting again
/// until nothing is added comes to an end.
pub fn demands(
    graph: &Graph<'_>,
    earlier: &IdSlice<RootId, OtherRoots>,
) -> IdVec<RootId, OtherRoots> {
    let mut all = earlier.to_vec();
    for root in graph.nodes.keys() {
        hold_foundations(graph, root, &mut all);
        borrow_definitions(graph, root, &mut all[root]);
    }
    for needed in graph.needs().iter().flatten() {
        all[*needed].is_needed = true;
    }
    for contest in graph.contested_names() {
        all[contest.loser].applications.insert(contest.name);
    }
    refuse_duplicates(graph, &mut all);
    all
}

/// What stays in `root` must be able to be created without Argo CD.
fn hold_foundations(graph: &Graph<'_>, root: RootId, all: &mut IdSlice<RootId, OtherRoots>) {
    let node = &graph.nodes[root];
    let footprint = &node.facts.footprint;
    let path = || node.path.clone();
    let words = &node.facts.words;
    let mentioned = words.iter().filter_map(|word| NamespaceMark::of(&word.as_str().into()));
    for mark in footprint.needed.namespaces.iter().cloned().chain(mentioned) {
        for maker in graph.makers_of_namespace(&mark, root) {
            all[maker].namespaces.entry(mark.clone()).or_insert_with(path);
        }
    }
    let mentioned =
        graph.kinds().filter(|it| words.contains(&it.kind) && words.contains(&it.group));
    for kind in footprint.needed.kinds.iter().chain(mentioned) {
        for maker in graph.makers_of_kind(kind, root) {
            all[maker].kinds.entry(kind.clone()).or_insert_with(path);
        }
    }
    if footprint.needs_unknown_namespace {
        for earlier in graph.declared_by(root) {
            all[earlier].any_namespace.get_or_insert_with(path);
        }
    }
    if footprint.starts_cluster {
        for earlier in graph.ancestors(root) {
            all[earlier].starts_cluster.get_or_insert_with(path);
        }
    }
}

fn borrow_definitions(graph: &Graph<'_>, root: RootId, others: &mut OtherRoots) {
    for kind in &graph.nodes[root].facts.footprint.uses.kinds {
        let makers = graph.makers_of_kind(kind, root);
        if !makers.is_empty() {
            let crd = makers.iter().find_map(|it| graph.nodes[*it].facts.definitions.get(kind));
            others.definitions.entry(kind.clone()).or_insert_with(|| crd.cloned());
        }
    }
}

/// The root that has had an object keeps it; of newcomers, the first.
fn refuse_duplicates(graph: &Graph<'_>, all: &mut IdSlice<RootId, OtherRoots>) {
    let mut makers: SortedMap<Identity, Vec<(RootId, &Identity)>> = SortedMap::new();
    let in_any_environment = |identity: &Identity| {
        let mut key = identity.clone();
        key.cluster.environment = None;
        key
    };
    for is_held in [true, false] {
        for (root, node) in graph.nodes.iter_enumerated() {
            let made = node.facts.objects.iter();
            for object in made.filter(|it| node.held_objects.contains(it) == is_held) {
                makers.entry(in_any_environment(object)).or_default().push((root, object));
            }
        }
    }
    for rivals in makers.values() {
        for (at, (root, object)) in rivals.iter().enumerate() {
            let first = rivals[..at].iter().find(|(other, theirs)| {
                let environments = [&object.cluster.environment, &theirs.cluster.environment];
                let may_meet = environments.contains(&&None) || environments[0] == environments[1];
                other != root && may_meet && graph.sites.may_share(*root, *other)
            });
            if let Some((other, _)) = first {
                let path = || graph.nodes[*other].path.clone();
                all[*root].objects.entry((*object).clone()).or_insert_with(path);
            }
        }
    }
}

struct Contest {
    name: String,
    winner: RootId,
    loser: RootId,
}

impl Graph<'_> {
    /// A root Application's name goes first, then one that a root has had, then the first root's.
    fn contested_names(&self) -> Vec<Contest> {
        let mut claims: SortedMap<String, Vec<RootId>> = SortedMap::new();
        for (root, node) in self.nodes.iter_enumerated() {
            claims.entry(root_name(&node.name)).or_default().push(root);
        }
        for is_held in [true, false] {
            for (root, node) in self.nodes.iter_enumerated() {
                let names = node.facts.applications.iter();
                for name in names.filter(|it| node.held_applications.contains(*it) == is_held) {
                    claims.entry(name.clone()).or_default().push(root);
                }
            }
        }
        let mut contests = Vec::new();
        for (name, rivals) in claims {
            for (at, loser) in rivals.iter().copied().enumerate() {
                let mut earlier = rivals[..at].iter().copied();
                if let Some(winner) =
                    earlier.find(|it| *it != loser && self.sites.may_share(*it, loser))
                {
                    contests.push(Contest { name: name.clone(), winner, loser });
                }
            }
        }
        contests
    }

    /// An error for each root that could not get out of another's way by itself.
    pub fn shared_names(&self) -> Vec<(RootId, Diagnostic)> {
        let error = |Contest { name, winner, loser }| {
            let other: &str = &self.nodes[winner].path;
            let message = format!("the root `{other}` has an Application `{name}` too");
            let hint = "under `[roots.\"PATH\"]` in tf2argo.toml, give the Application another \
                        name, or each root its `cluster`";
            (loser, Diagnostic::error(Code::SharedName, message).hint(hint))
        };
        self.contested_names().into_iter().map(error).collect()
    }
}
