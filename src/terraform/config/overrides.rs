//! How a block of an override file changes the block of the same name.

use crate::base::sorted::SortedSet;
use crate::terraform::syntax::ast::{Block, Body};

/// An argument replaces the one of its name, and a nested block all those of its kind.
/// Only `lifecycle` is merged, argument by argument.
pub(super) fn apply(base: &mut Body, mut changes: Body) {
    for lifecycle in changes.take_blocks(&["lifecycle"]) {
        match base.blocks.iter_mut().find(|block| block.kind == lifecycle.kind) {
            Some(original) => apply(&mut original.body, lifecycle.body),
            None => base.blocks.push(lifecycle),
        }
    }
    // One set serves for both, since a nested block in JSON may have been read as an attribute.
    let attributes = changes.attributes.iter().map(|attribute| &attribute.name);
    let replaced: SortedSet<_> =
        attributes.chain(changes.blocks.iter().map(Block::kind_made)).collect();
    base.attributes.retain(|attribute| !replaced.contains(&attribute.name));
    base.blocks.retain(|block| !replaced.contains(block.kind_made()));
    base.attributes.append(&mut changes.attributes);
    base.blocks.append(&mut changes.blocks);
}
