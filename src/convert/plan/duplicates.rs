//! Finds resources that make the same object, and would fight over it.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Block, Environment, EnvironmentId, Member, Status};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::ids::IdSlice;
use crate::base::sorted::SortedSet;
use crate::convert::kubernetes::Identity;
use crate::terraform::eval::BlockId;
use crate::terraform::value::Value;

/// Fails the later block of each pair.
pub fn refuse(
    blocks: &mut IdSlice<BlockId, Block>,
    environments: &IdSlice<EnvironmentId, Environment>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let count = blocks.iter().map(|block| block.instances.len()).sum();
    let mut makers = IndexMap::with_capacity_and_hasher(count, FxBuildHasher);
    for block in blocks {
        let mut repeats = SortedSet::new();
        for member in block.instances.iter().filter(|member| member.guards.is_empty()) {
            let identity = member.identity(&block.cluster, &environments[member.environment]);
            let Some((first, content)) = makers.get(&identity) else {
                makers.insert(identity, (member.address.clone(), member.payload.content()));
                continue;
            };
            let message = format!("this makes the {}, as {first} does", title(&identity));
            if is_harmless_repeat(block, member, content) {
                let warning =
                    Diagnostic::warning(Code::DuplicateObject, message + ", and is left out");
                let warning = warning.at(block.header).within(&member.address);
                diagnostics.push(warning.hint("remove one of them"));
                repeats.insert((member.environment, member.address.clone()));
                continue;
            }
            let error = Diagnostic::error(Code::DuplicateObject, &message);
            let error = error.at(block.header).within(&member.address);
            diagnostics.push(error.hint("remove one of them, or give it another name"));
            block.status = Status::Failed(message);
        }
        let moves = block.moves();
        let stays = |member: &Member| {
            moves && !repeats.contains(&(member.environment, member.address.clone()))
        };
        block.instances.retain(stays);
        block.templates.retain(stays);
    }
}

/// kubectl applies, so Terraform accepts the very same object twice.
fn is_harmless_repeat(block: &Block, member: &Member, first: &Value) -> bool {
    let is_its_template =
        |it: &Member| it.address == member.address && it.payload.content() == *first;
    &*block.name().kind == "kubectl_manifest"
        && first.is_wholly_known()
        && member.payload.content() == *first
        && block.templates.iter().any(is_its_template)
}

fn title(identity: &Identity<Value>) -> String {
    let mut shown =
        identity.map(|part| part.as_str().map_or_else(|| part.to_string(), str::to_owned));
    if shown.is_release() {
        "release".clone_into(&mut shown.kind.kind);
    }
    shown.to_string()
}
