//! The order that Terraform's references and `depends_on` give.

use std::collections::BTreeMap;

use super::Node;
use super::facts::CLAIM;
use super::graph::{Edge, Strength};
use crate::convert::plan::Plan;
use crate::terraform::eval::BlockId;

/// Edges between nodes of one group. Each block's instances meet in a hub, which spares an edge for
/// each pair. The hubs are numbered after the nodes; the first result counts both.
pub fn edges(
    plan: &Plan,
    nodes: &[Node<'_>],
    group_of: &dyn Fn(usize) -> usize,
) -> (usize, Vec<Edge>) {
    let mut instances: BTreeMap<(BlockId, usize), Vec<usize>> = BTreeMap::new();
    for (id, node) in nodes.iter().enumerate() {
        instances.entry((node.block, group_of(id))).or_default().push(id);
    }
    let mut hubs = BTreeMap::new();
    let mut edges = Vec::new();
    for (id, node) in nodes.iter().enumerate() {
        for needed in &plan.blocks[node.block].needs {
            let key = (*needed, group_of(id));
            let Some(members) = instances.get(&key) else { continue };
            let next = nodes.len() + hubs.len();
            let (hub, are_workloads, are_claims) = *hubs.entry(key).or_insert_with(|| {
                edges.extend(members.iter().map(|before| Edge {
                    strength: Strength::Structural,
                    before: *before,
                    after: next,
                    gap: 0,
                }));
                let all = |test: &dyn Fn(&Node<'_>) -> bool| {
                    members.iter().all(|member| test(&nodes[*member]))
                };
                (next, all(&|node| node.is_workload()), all(&|node| node.is(CLAIM)))
            });
            // Held back, a Service could starve a workload that calls it in its own workload's wave.
            let may_share = are_claims || (are_workloads && node.is("Service"));
            edges.push(Edge {
                strength: Strength::Written,
                before: hub,
                after: id,
                gap: i64::from(!may_share),
            });
        }
    }
    (nodes.len() + hubs.len(), edges)
}
