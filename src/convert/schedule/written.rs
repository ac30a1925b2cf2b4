//! The order that Terraform's references and `depends_on` give.

use super::Node;
use super::facts::CLAIM;
use super::graph::{Edge, Strength};
use crate::base::sorted::SortedMap;
use crate::convert::plan::Plan;
use crate::terraform::eval::{BlockId, JunctionId, Needs};

/// Edges between nodes of one group. Each block's instances meet in a hub, and so do a junction's
/// blocks, which spares an edge for each pair. The hubs are numbered after the nodes; the first
/// result counts both.
pub fn edges(
    plan: &Plan,
    nodes: &[Node<'_>],
    group_of: &dyn Fn(usize) -> usize,
) -> (usize, Vec<Edge>) {
    let mut hubs = Hubs { nodes, count: nodes.len(), ..Hubs::default() };
    let mut sizes: SortedMap<usize, usize> = SortedMap::new();
    for (id, node) in nodes.iter().enumerate() {
        hubs.instances.entry((node.block, group_of(id))).or_default().push(id);
        *sizes.entry(group_of(id)).or_default() += 1;
    }
    for (id, node) in nodes.iter().enumerate().filter(|(id, _)| sizes[&group_of(*id)] > 1) {
        let waiter = Waiter { group: group_of(id), is_service: node.is("Service") };
        hubs.connect(&plan.blocks[node.block].needs, waiter, id, Strength::Written);
    }
    while let Some((junction, waiter, hub)) = hubs.unconnected.pop() {
        hubs.connect(&plan.junctions[junction], waiter, hub, Strength::Structural);
    }
    (hubs.count, hubs.edges)
}

/// What decides how a node waits for others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Waiter {
    group: usize,
    is_service: bool,
}

#[derive(Clone, Copy)]
struct BlockHub {
    id: usize,
    are_workloads: bool,
    are_claims: bool,
}

#[derive(Default)]
struct Hubs<'n, 'p> {
    nodes: &'n [Node<'p>],
    /// The nodes of each block in each group.
    instances: SortedMap<(BlockId, usize), Vec<usize>>,
    of_block: SortedMap<(BlockId, usize), BlockHub>,
    of_junction: SortedMap<(JunctionId, Waiter), usize>,
    /// The hubs of junctions to which no edge leads yet.
    unconnected: Vec<(JunctionId, Waiter, usize)>,
    count: usize,
    edges: Vec<Edge>,
}

impl Hubs<'_, '_> {
    fn connect(&mut self, needs: &Needs, waiter: Waiter, after: usize, strength: Strength) {
        for block in &needs.blocks {
            let Some(hub) = self.block_hub(*block, waiter.group) else { continue };
            // Held back, a Service could starve a workload that calls it in its own workload's wave.
            let may_share = hub.are_claims || (hub.are_workloads && waiter.is_service);
            self.edges.push(Edge { strength, before: hub.id, after, gap: i64::from(!may_share) });
        }
        for junction in &needs.junctions {
            let before = *self.of_junction.entry((*junction, waiter)).or_insert(self.count);
            if before == self.count {
                self.count += 1;
                self.unconnected.push((*junction, waiter, before));
            }
            self.edges.push(Edge { strength, before, after, gap: 0 });
        }
    }

    fn block_hub(&mut self, block: BlockId, group: usize) -> Option<BlockHub> {
        if let Some(hub) = self.of_block.get(&(block, group)) {
            return Some(*hub);
        }
        let members = self.instances.get(&(block, group))?;
        let hub = BlockHub {
            id: self.count,
            are_workloads: members.iter().all(|member| self.nodes[*member].is_workload()),
            are_claims: members.iter().all(|member| self.nodes[*member].is(CLAIM)),
        };
        self.count += 1;
        for member in members {
            let strength = Strength::Structural;
            self.edges.push(Edge { strength, before: *member, after: hub.id, gap: 0 });
        }
        self.of_block.insert((block, group), hub);
        Some(hub)
    }
}
