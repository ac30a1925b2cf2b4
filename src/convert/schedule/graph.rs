//! A graph of what comes before what, in which an edge that would close a cycle gives way.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

/// In a cycle the weakest edge gives way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// It only joins a node to a hub that stands for many.
    Structural,
    /// The later object cannot even be created first.
    Definition,
    /// The later object would never become healthy.
    Necessary,
    /// A reference or `depends_on`.
    Written,
    Guessed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub strength: Strength,
    pub before: usize,
    pub after: usize,
    /// How many waves must lie between: with 0 they may share one.
    pub gap: i64,
}

pub struct Graph {
    /// The edges that lead to each node.
    pub incoming: Vec<Vec<Edge>>,
    /// Every node, each after all that it needs.
    pub order: Vec<usize>,
}

/// The strongly connected components, each after all that it needs.
pub fn components(nodes: usize, edges: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<(), (), usize>::default();
    for _ in 0..nodes {
        graph.add_node(());
    }
    graph.extend_with_edges(edges);
    let found = kosaraju_scc(&graph).into_iter().rev();
    found.map(|component| component.into_iter().map(NodeIndex::index).collect()).collect()
}

impl Graph {
    pub fn new(nodes: usize, mut edges: Vec<Edge>) -> Self {
        edges.retain(|edge| edge.before != edge.after);
        edges.sort_unstable();
        edges.dedup();
        let mut component_of = vec![0; nodes];
        for (id, members) in
            components(nodes, edges.iter().map(|edge| (edge.before, edge.after))).iter().enumerate()
        {
            for member in members {
                component_of[*member] = id;
            }
        }
        let mut incoming = vec![Vec::new(); nodes];
        let mut tangled = vec![Vec::new(); nodes];
        for edge in edges {
            if component_of[edge.before] == component_of[edge.after] {
                if leads(&tangled, edge.after, edge.before) {
                    continue;
                }
                tangled[edge.before].push(edge.after);
            }
            incoming[edge.after].push(edge);
        }
        let kept = incoming.iter().flatten().map(|edge: &Edge| (edge.before, edge.after));
        let order = components(nodes, kept).concat();
        Self { incoming, order }
    }
}

fn leads(outgoing: &[Vec<usize>], from: usize, to: usize) -> bool {
    let mut queue = vec![from];
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some(node) = queue.pop() {
        if node == to {
            return true;
        }
        queue.extend(outgoing[node].iter().filter(|next| seen.insert(**next)));
    }
    false
}
