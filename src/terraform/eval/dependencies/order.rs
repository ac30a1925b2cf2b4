//! Terraform's order among the blocks that move, in a size that grows only as the graph does.

use std::rc::Rc;

use super::Dependencies;
use crate::base::ids::{IdSlice, IdVec, id};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::terraform::eval::BlockId;

/// A module or a local that stands for more than this passes on one junction in their place.
const MOST_LISTED: usize = 64;

id!(
/// Many blocks that are waited for together, as by `depends_on` on a large module.
JunctionId);

/// What a block or a junction comes after.
#[derive(Debug, Clone, Default)]
pub struct Needs {
    pub blocks: SortedSet<BlockId>,
    pub junctions: SortedSet<JunctionId>,
}

impl Needs {
    /// Its own blocks, and those of its junctions at any depth.
    pub fn all_blocks(&self, junctions: &IdSlice<JunctionId, Self>) -> SortedSet<BlockId> {
        let mut blocks = self.blocks.clone();
        let mut seen = self.junctions.clone();
        let mut queue = Vec::from_iter(seen.clone());
        while let Some(junction) = queue.pop() {
            let needs = &junctions[junction];
            blocks.extend(&needs.blocks);
            queue.extend(needs.junctions.iter().filter(|other| seen.insert(**other)));
        }
        blocks
    }
}

#[derive(Clone, Copy)]
pub enum Fate<'a> {
    Moves,
    Stays,
    /// It becomes a part of these blocks, so to wait for it is to wait for them.
    Joins(&'a SortedSet<BlockId>),
}

#[derive(Default)]
pub struct Order {
    /// Of each block that moves.
    pub needs: SortedMap<BlockId, Needs>,
    pub junctions: IdVec<JunctionId, Needs>,
    /// For a block that comes after another only by way of something that stays: that other block,
    /// and the address of what stays.
    pub detours: SortedMap<BlockId, (BlockId, Rc<str>)>,
    /// One block of each junction.
    examples: IdVec<JunctionId, BlockId>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Earlier {
    Block(BlockId),
    Junction(JunctionId),
}

/// What a node comes after, each with what stays in Terraform in between, if every way has such.
#[derive(Clone, Default)]
struct Before(SortedMap<Earlier, Option<Rc<str>>>);

impl Before {
    fn add(&mut self, earlier: Earlier, through: Option<&Rc<str>>) {
        let known = self.0.entry(earlier).or_insert_with(|| through.cloned());
        if through < known.as_ref() {
            *known = through.cloned();
        }
    }

    fn needs(&self) -> Needs {
        let mut needs = Needs::default();
        for earlier in self.0.keys() {
            match earlier {
                Earlier::Block(block) => needs.blocks.insert(*block),
                Earlier::Junction(junction) => needs.junctions.insert(*junction),
            };
        }
        needs
    }
}

impl Dependencies<'_, '_> {
    pub fn order<'f>(&self, fate: &dyn Fn(BlockId) -> Fate<'f>) -> Order {
        let blocks: Vec<Option<BlockId>> =
            (0..self.edges.len()).map(|node| self.block_at(node)).collect();
        let moving_at = |node: usize| blocks[node].filter(|id| matches!(fate(*id), Fate::Moves));
        let mut order = Order::default();
        let mut passed_on: Vec<Option<Rc<Before>>> = vec![None; self.edges.len()];
        for component in &self.components {
            let mut before = Before::default();
            for target in component.iter().flat_map(|node| &self.edges[*node]) {
                if let Some(block) = moving_at(*target) {
                    before.add(Earlier::Block(block), None);
                }
                for (earlier, through) in passed_on[*target].iter().flat_map(|it| &it.0) {
                    before.add(*earlier, through.as_ref());
                }
            }
            let mut others = Vec::new();
            for node in component {
                match moving_at(*node) {
                    Some(block) => order.add(block, before.clone()),
                    None => others.push(*node),
                }
            }
            if others.is_empty() {
                continue;
            }
            for node in &others {
                let staying = match blocks[*node].map(|id| (id, fate(id))) {
                    Some((_, Fate::Joins(targets))) => {
                        for target in targets {
                            before.add(Earlier::Block(*target), None);
                        }
                        None
                    }
                    Some((id, _)) => Some(self.outline.block(id).address.to_string()),
                    None => self.outsider_at(*node),
                };
                if let Some(address) = staying.map(Rc::<str>::from) {
                    for through in before.0.values_mut() {
                        *through = Some(Rc::clone(&address));
                    }
                }
            }
            let before = Rc::new(order.shortened(before));
            for node in others {
                passed_on[node] = Some(Rc::clone(&before));
            }
        }
        order
    }
}

impl Order {
    fn add(&mut self, block: BlockId, mut before: Before) {
        before.0.remove(&Earlier::Block(block));
        let detour = before.0.iter().find_map(|(it, through)| Some((*it, through.clone()?)));
        if let Some((earlier, through)) = detour {
            self.detours.insert(block, (self.example(earlier), through));
        }
        self.needs.insert(block, before.needs());
    }

    fn example(&self, earlier: Earlier) -> BlockId {
        match earlier {
            Earlier::Block(block) => block,
            Earlier::Junction(junction) => self.examples[junction],
        }
    }

    /// A long list as one junction for what is reached directly, and one for the rest.
    fn shortened(&mut self, before: Before) -> Before {
        if before.0.len() <= MOST_LISTED {
            return before;
        }
        let (direct, detoured) = before.0.into_iter().partition(|(_, through)| through.is_none());
        let mut short = Before::default();
        for part in [Before(direct), Before(detoured)] {
            if let Some((first, through)) = part.0.iter().next() {
                self.examples.push(self.example(*first));
                let junction = self.junctions.push_and_get_key(part.needs());
                short.add(Earlier::Junction(junction), through.as_ref());
            }
        }
        short
    }
}
