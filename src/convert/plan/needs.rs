//! Terraform's order among the blocks that move.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::Block;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::ids::{IdSlice, IdVec};
use crate::base::limits;
use crate::terraform::eval::{self, BlockId, Dependencies, Needs, Outline};

/// A module that depends on another gives a pair for each two of their blocks.
pub fn of_each(
    outline: &Outline<'_>,
    graph: &Dependencies<'_, '_>,
) -> Result<IdVec<BlockId, Needs>, Diagnostic> {
    let mut all = IdVec::new();
    let mut pairs = 0;
    for (id, block) in outline.blocks() {
        let needs = graph.needs(id);
        pairs += needs.blocks.len();
        if pairs > limits::DEPENDENCIES {
            let what = "dependencies between blocks";
            return Err(eval::past_limit(what, limits::DEPENDENCIES, block.resource.header));
        }
        all.push(needs);
    }
    if graph.has_missing_module() {
        drop_guessed_cycles(&mut all);
    }
    Ok(all)
}

/// A module that is not installed is taken to need all its arguments for each of its outputs.
/// Where that closes a cycle, the guess was wrong.
fn drop_guessed_cycles(needs: &mut IdSlice<BlockId, Needs>) {
    for members in tangles(needs) {
        for member in &members {
            let Needs { blocks, indirect } = &mut needs[*member];
            for (id, _) in indirect.extract_if(.., |(id, _)| members.contains(id)) {
                blocks.remove(&id);
            }
        }
    }
}

/// The sets of blocks that wait for one another.
fn tangles(needs: &IdSlice<BlockId, Needs>) -> Vec<BTreeSet<BlockId>> {
    let edges = needs.iter_enumerated().flat_map(|(id, needs)| {
        needs.blocks.iter().map(move |other| (usize::from(id), usize::from(*other)))
    });
    let graph = DiGraph::<(), (), usize>::from_edges(edges);
    let components = kosaraju_scc(&graph).into_iter().filter(|component| component.len() > 1);
    components.map(|nodes| nodes.iter().map(|node| BlockId::from(node.index())).collect()).collect()
}

/// An error for each set of blocks that wait for one another, with its members.
pub fn cycles(
    outline: &Outline<'_>,
    needs: &IdSlice<BlockId, Needs>,
) -> Vec<(BTreeSet<BlockId>, Diagnostic)> {
    let mut cycles = Vec::new();
    for members in tangles(needs) {
        // Within a component every walk comes back on itself.
        let mut path = Vec::new();
        let mut seen = BTreeMap::new();
        let mut next = members.first().copied();
        while let Some(id) = next.filter(|id| !seen.contains_key(id)) {
            seen.insert(id, path.len());
            path.push(outline.block(id));
            next = needs[id].blocks.intersection(&members).next().copied();
        }
        let path = &path[next.map_or(0, |start| seen[&start])..];
        let addresses: Vec<String> = path.iter().map(|block| block.address.to_string()).collect();
        cycles.push((members, eval::cycle(&addresses, path[0].resource.header)));
    }
    cycles
}

/// Sets [`Block::needs`], following the order through what stays in Terraform.
pub fn connect(
    blocks: &mut IdSlice<BlockId, Block>,
    needs: &IdSlice<BlockId, Needs>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    for id in needs.keys() {
        if !blocks[id].moves() {
            continue;
        }
        let Earlier { moving, detour } = Earlier::of(id, blocks, needs);
        if let Some((other, through)) = detour
            && !blocks[id].templates.is_empty()
            && !blocks[other].templates.is_empty()
        {
            let message = format!(
                "this comes after {} by way of {through}, which stays in Terraform",
                blocks[other].address
            );
            let hint =
                "the waves keep that order, but Argo CD does not wait for Terraform in between";
            let warning = Diagnostic::warning(Code::ExternalDependency, message).hint(hint);
            diagnostics.push(warning.at(blocks[id].header).within(&blocks[id].address));
        }
        blocks[id].needs = moving;
    }
}

/// What Terraform applies before one block.
struct Earlier {
    moving: BTreeSet<BlockId>,
    /// One of those that is reached only through something that stays, with the address of that.
    detour: Option<(BlockId, String)>,
}

impl Earlier {
    fn of(id: BlockId, blocks: &IdSlice<BlockId, Block>, needs: &IdSlice<BlockId, Needs>) -> Self {
        let own = &needs[id];
        let mut seen = own.blocks.clone();
        let mut moving: BTreeSet<BlockId> =
            seen.iter().copied().filter(|it| blocks[*it].moves()).collect();
        let mut staying: Vec<BlockId> = seen.difference(&moving).copied().collect();
        let mut detour = own.indirect.iter().find(|(other, _)| blocks[*other].moves()).cloned();
        while let Some(kept) = staying.pop() {
            for &other in needs[kept].blocks.iter().filter(|other| seen.insert(**other)) {
                if blocks[other].moves() {
                    moving.insert(other);
                    detour.get_or_insert_with(|| (other, blocks[kept].address.to_string()));
                } else {
                    staying.push(other);
                }
            }
        }
        Self { moving, detour }
    }
}
