//! The order of the roots: what they declare, and what their CRDs and Namespaces need.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::{Facts, NamespaceMark, Sites};
use crate::base::ids::{IdSlice, IdVec, id};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::kubernetes::{GroupKind, Identity};
use crate::convert::schedule::covers;

id!(RootId);

#[derive(Debug, Clone, Default)]
pub struct Node {
    /// From the folder that holds all roots.
    pub path: String,
    pub name: String,
    /// What the settings call its cluster.
    pub cluster: Option<String>,
    pub facts: Facts,
    /// The names and objects that an earlier run gave it. It keeps them against a newcomer.
    pub held_applications: SortedSet<String>,
    pub held_objects: SortedSet<Identity>,
}

#[derive(Debug)]
pub struct Graph<'a> {
    pub nodes: &'a IdSlice<RootId, Node>,
    pub sites: Sites<'a>,
    /// The roots that each one names itself.
    declared: IdVec<RootId, SortedSet<RootId>>,
    namespace_makers: SortedMap<&'a NamespaceMark, Vec<RootId>>,
    kind_makers: Vec<(&'a GroupKind, RootId)>,
}

impl<'a> Graph<'a> {
    pub fn of(nodes: &'a IdSlice<RootId, Node>) -> Self {
        let by_path: SortedMap<_, _> =
            nodes.iter_enumerated().map(|(id, it)| (&it.path, id)).collect();
        let mut graph = Self {
            nodes,
            sites: Sites::of(nodes),
            declared: IdVec::new(),
            namespace_makers: SortedMap::new(),
            kind_makers: Vec::new(),
        };
        for (id, node) in nodes.iter_enumerated() {
            let footprint = &node.facts.footprint;
            let named = footprint.after.iter().filter_map(|path| by_path.get(path).copied());
            graph.declared.push(named.filter(|other| *other != id).collect());
            for namespace in &footprint.makes.namespaces {
                graph.namespace_makers.entry(namespace).or_default().push(id);
            }
            graph.kind_makers.extend(footprint.makes.kinds.iter().map(|kind| (kind, id)));
        }
        graph
    }

    /// The other roots of `user`'s cluster that make a Namespace.
    pub(super) fn makers_of_namespace(&self, mark: &NamespaceMark, user: RootId) -> Vec<RootId> {
        self.beside(user, self.namespace_makers.get(mark).into_iter().flatten().copied())
    }

    /// The other roots of `user`'s cluster that define a kind, unless it does so itself.
    pub(super) fn makers_of_kind(&self, kind: &GroupKind, user: RootId) -> Vec<RootId> {
        let makers = self.kind_makers.iter().filter(|(pattern, _)| covers(pattern, kind));
        let makers: Vec<RootId> = makers.map(|(_, maker)| *maker).collect();
        if makers.contains(&user) { Vec::new() } else { self.beside(user, makers) }
    }

    /// Those that any root defines.
    pub(super) fn kinds(&self) -> impl Iterator<Item = &GroupKind> {
        self.kind_makers.iter().map(|(kind, _)| *kind)
    }

    pub(super) fn declared_by(&self, root: RootId) -> Vec<RootId> {
        self.beside(root, self.declared[root].iter().copied())
    }

    /// All that Terraform applies before a root, in its cluster.
    pub(super) fn ancestors(&self, root: RootId) -> Vec<RootId> {
        let mut seen = SortedSet::new();
        let mut pending = vec![root];
        while let Some(next) = pending.pop() {
            pending.extend(self.declared[next].iter().filter(|earlier| seen.insert(**earlier)));
        }
        self.beside(root, seen)
    }

    fn beside(&self, root: RootId, others: impl IntoIterator<Item = RootId>) -> Vec<RootId> {
        let is_beside = |other: &RootId| *other != root && self.sites.may_share(root, *other);
        others.into_iter().filter(is_beside).collect()
    }

    /// The roots whose objects each one's objects come after.
    pub fn needs(&self) -> IdVec<RootId, SortedSet<RootId>> {
        let mut all = self.declared.clone();
        for (id, node) in self.nodes.iter_enumerated() {
            let uses = &node.facts.footprint.uses;
            for namespace in &uses.namespaces {
                all[id].extend(self.makers_of_namespace(namespace, id));
            }
            for kind in &uses.kinds {
                all[id].extend(self.makers_of_kind(kind, id));
            }
        }
        all
    }

    /// The step at which each root's turn comes, from 1. No bootstrap works without Argo CD, so
    /// its root comes early. Roots that need one another share a step.
    pub fn steps(&self) -> IdVec<RootId, usize> {
        let mut needs = self.needs();
        for (installer, node) in self.nodes.iter_enumerated() {
            if node.facts.footprint.installs_argocd {
                let earlier = self.ancestors(installer);
                let later = self.beside(installer, self.nodes.keys());
                for root in later.into_iter().filter(|root| !earlier.contains(root)) {
                    needs[root].insert(installer);
                }
            }
        }
        let mut graph = DiGraph::<RootId, (), usize>::default();
        let indices: IdVec<RootId, _> = self.nodes.keys().map(|id| graph.add_node(id)).collect();
        for (id, earlier) in needs.iter_enumerated() {
            for other in earlier {
                graph.add_edge(indices[id], indices[*other], ());
            }
        }
        let mut steps: IdVec<RootId, usize> = self.nodes.iter().map(|_| 0).collect();
        // A component comes after all that it points at.
        for component in kosaraju_scc(&graph) {
            let earlier = component.iter().flat_map(|index| &needs[graph[*index]]);
            let step = earlier.map(|other| steps[*other]).max().unwrap_or(0) + 1;
            for index in component {
                steps[graph[index]] = step;
            }
        }
        steps
    }
}
