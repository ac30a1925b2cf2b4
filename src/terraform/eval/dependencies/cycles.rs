//! Finds the parts of Terraform's graph that need one another.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashSet;

use super::{Dependencies, Node};
use crate::base::diagnostic::Diagnostic;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::terraform::eval::{BlockId, cycle};

impl Dependencies<'_, '_> {
    /// A module that is not installed is taken to need all its arguments for each of its outputs.
    /// Where that closes a cycle, the guess was wrong, and is dropped.
    pub(super) fn find_components(&mut self) {
        let mut components = components_of(&self.edges);
        let nodes_before = self.nodes.len();
        for component in components.iter().filter(|component| component.len() > 1) {
            let members: SortedSet<usize> = component.iter().copied().collect();
            for node in component {
                self.drop_guess(*node, &members);
            }
        }
        if self.nodes.len() > nodes_before {
            components = components_of(&self.edges);
        }
        self.components = components;
    }

    /// If `node` is a missing module, the rest of its cycle waits only for what it needs outside.
    fn drop_guess(&mut self, node: usize, cycle: &SortedSet<usize>) {
        let (site, Node::Missing(call)) = self.nodes[node].clone() else { return };
        let mut outside = Vec::new();
        let first_added = self.nodes.len();
        self.explore([node], &mut FxHashSet::default(), |target| {
            if !cycle.contains(&target) {
                outside.push(target);
                return false;
            }
            self.block_at(target).is_none()
        });
        self.nodes.insert((site, Node::MissingOutputs(call)));
        self.edges.push(outside);
        for member in cycle {
            for target in self.edges[*member].iter_mut().filter(|target| **target == node) {
                *target = first_added;
            }
        }
    }

    /// An error for each set of blocks that wait for one another, with its members.
    pub fn cycles(&self) -> Vec<(SortedSet<BlockId>, Diagnostic)> {
        let mut cycles = Vec::new();
        for component in self.components.iter().filter(|component| component.len() > 1) {
            let members: SortedSet<BlockId> =
                component.iter().filter_map(|node| self.block_at(*node)).collect();
            if members.len() > 1 {
                let error = self.cycle_among(&members);
                cycles.push((members, error));
            }
        }
        cycles
    }

    fn cycle_among(&self, members: &SortedSet<BlockId>) -> Diagnostic {
        // Within a component every walk comes back on itself.
        let mut path = Vec::new();
        let mut seen = SortedMap::new();
        let mut next = members.first().copied();
        while let Some(id) = next.filter(|id| !seen.contains_key(id)) {
            seen.insert(id, path.len());
            path.push(self.outline.block(id));
            let before = self.directly_before([id]);
            next = before.intersection(members).copied().find(|other| *other != id);
        }
        let path = &path[next.map_or(0, |start| seen[&start])..];
        let addresses: Vec<String> = path.iter().map(|block| block.address.to_string()).collect();
        cycle(&addresses, path[0].resource.header)
    }
}

fn components_of(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<(), (), usize>::with_capacity(edges.len(), edges.len());
    for _ in edges {
        graph.add_node(());
    }
    for (node, targets) in edges.iter().enumerate() {
        graph.extend_with_edges(targets.iter().map(|target| (node, *target)));
    }
    let found = kosaraju_scc(&graph).into_iter();
    found.map(|component| component.into_iter().map(NodeIndex::index).collect()).collect()
}
