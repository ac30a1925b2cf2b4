//! Terraform's order among the blocks that move.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Block, Status};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::limits;
use crate::terraform::eval::{self, BlockId, Dependencies, Needs, Outline};

/// A module that depends on another gives a pair for each two of their blocks.
pub fn of_each(
    outline: &Outline<'_>,
    graph: &Dependencies<'_, '_>,
) -> Result<Vec<Needs>, Diagnostic> {
    let mut pairs = 0;
    let needs = outline.blocks().map(|(id, block)| {
        let needs = graph.needs(id);
        pairs += needs.blocks.len();
        let refusal = || {
            eval::past_limit(
                "dependencies between blocks",
                limits::DEPENDENCIES,
                block.resource.header,
            )
        };
        (pairs <= limits::DEPENDENCIES).then_some(needs).ok_or_else(refusal)
    });
    let mut needs = needs.collect::<Result<Vec<_>, _>>()?;
    if graph.has_missing_module() {
        drop_guessed_cycles(&mut needs);
    }
    Ok(needs)
}

/// A module that is not installed is taken to need all its arguments for each of its outputs.
/// Where that closes a cycle, the guess was wrong.
fn drop_guessed_cycles(needs: &mut [Needs]) {
    for members in tangles(needs) {
        for at in &members {
            let Needs { blocks, indirect } = &mut needs[*at];
            for (id, _) in indirect.extract_if(.., |(id, _)| members.contains(&id.index())) {
                blocks.remove(&id);
            }
        }
    }
}

/// The sets of blocks that wait for one another.
fn tangles(needs: &[Needs]) -> Vec<BTreeSet<usize>> {
    let edges = needs
        .iter()
        .enumerate()
        .flat_map(|(at, needs)| needs.blocks.iter().map(move |other| (at, other.index())));
    let graph = DiGraph::<(), (), usize>::from_edges(edges);
    let components = kosaraju_scc(&graph).into_iter().filter(|component| component.len() > 1);
    components.map(|nodes| nodes.into_iter().map(NodeIndex::index).collect()).collect()
}

/// An error for each set of blocks that wait for one another, with its members.
pub fn cycles(outline: &Outline<'_>, needs: &[Needs]) -> Vec<(Vec<usize>, Diagnostic)> {
    let ids: Vec<BlockId> = outline.blocks().map(|(id, _)| id).collect();
    let cycles = tangles(needs).into_iter().map(|members| {
        // Within a component every walk comes back on itself.
        let (mut path, mut seen) = (Vec::new(), BTreeMap::new());
        let mut next = members.first().copied();
        while let Some(at) = next.filter(|at| !seen.contains_key(at)) {
            seen.insert(at, path.len());
            path.push(outline.block(ids[at]));
            next =
                needs[at].blocks.iter().map(|id| id.index()).find(|other| members.contains(other));
        }
        let path = &path[next.map_or(0, |start| seen[&start])..];
        let addresses: Vec<String> = path.iter().map(|block| block.address.clone()).collect();
        (members.into_iter().collect(), eval::cycle(&addresses, path[0].resource.header))
    });
    cycles.collect()
}

/// Fills in [`Block::needs`], following the order through what stays in Terraform.
pub fn connect(blocks: &mut [Block], needs: &[Needs], diagnostics: &mut Vec<Diagnostic>) {
    let moves = |blocks: &[Block], at: usize| blocks[at].status == Status::Converted;
    for at in 0..blocks.len() {
        if !moves(blocks, at) {
            continue;
        }
        let (direct, staying): (Vec<usize>, Vec<usize>) =
            needs[at].blocks.iter().map(|id| id.index()).partition(|other| moves(blocks, *other));
        let mut seen: BTreeSet<usize> = direct.iter().chain(&staying).copied().collect();
        let mut detour = needs[at]
            .indirect
            .iter()
            .find(|(id, _)| moves(blocks, id.index()))
            .map(|(id, through)| (id.index(), through.clone()));
        let (mut found, mut queue): (BTreeSet<usize>, _) = (direct.into_iter().collect(), staying);
        while let Some(kept) = queue.pop() {
            for other in
                needs[kept].blocks.iter().map(|id| id.index()).filter(|other| seen.insert(*other))
            {
                if moves(blocks, other) {
                    found.insert(other);
                    detour.get_or_insert_with(|| (other, blocks[kept].address.clone()));
                } else {
                    queue.push(other);
                }
            }
        }
        if let Some((other, through)) = detour.filter(|(other, _)| {
            !blocks[at].templates.is_empty() && !blocks[*other].templates.is_empty()
        }) {
            let message = format!(
                "this comes after {} by way of {through}, which stays in Terraform",
                blocks[other].address
            );
            let hint =
                "the waves keep that order, but Argo CD does not wait for Terraform in between";
            diagnostics.push(
                Diagnostic::warning(Code::ExternalDependency, message)
                    .at(blocks[at].header)
                    .within(&blocks[at].address)
                    .hint(hint),
            );
        }
        blocks[at].needs = found;
    }
}
