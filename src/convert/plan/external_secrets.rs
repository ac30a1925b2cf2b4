//! `--secrets external-secrets`: which Secrets become ExternalSecrets, and which cannot.

use rustc_hash::FxHashSet;

use super::pass::{Lowered, Pass};
use super::{Payload, SecretStore};
use crate::base::sorted::SortedSet;
use crate::convert::kubernetes::{external_secret, is_secret_store, stored_keys};
use crate::convert::providers::{Keep, Stop};
use crate::terraform::eval::BlockId;
use crate::terraform::value::Value;

/// Replaces a Secret that has data.
pub fn replace(lowered: &mut Lowered, store: &SecretStore) {
    let secret = lowered.object().filter(|it| it.is_secret() && it.body.holds_secret());
    let Some(secret) = secret else { return };
    lowered.outcome = match external_secret(secret, &store.kind, &store.name) {
        Some(external) => Ok(Payload::Object(external)),
        None => Err(Stop::Kept(Keep::new(
            "the keys of its data are not known, and an ExternalSecret must list them",
            "write each key in the resource",
        ))),
    };
    // Its data is no longer made from any variable.
    lowered.swallowed.clear();
}

/// The blocks whose Secrets a store needs in order to work, and which so cannot come from one.
pub fn logins(pass: &Pass) -> SortedSet<BlockId> {
    fn gather<'v>(value: &'v Value, names: &mut FxHashSet<&'v Value>) {
        names.extend(value.get("key").and(value.get("name")));
        for part in value.parts() {
            gather(part, names);
        }
    }
    let mut names = FxHashSet::default();
    for store in pass.blocks.iter().flatten().filter_map(Lowered::object) {
        if is_secret_store(store) {
            gather(&store.body, &mut names);
        }
    }
    let is_needed = |block: &[Lowered]| {
        let mut made = block.iter().filter(|it| it.holds_secret()).filter_map(Lowered::object);
        made.any(|object| object.name().is_some_and(|name| names.contains(name)))
    };
    pass.blocks.keys().filter(|id| is_needed(&pass.blocks[*id])).collect()
}

/// Those of the [`logins`] that would become ExternalSecrets.
pub fn credentials(pass: &Pass) -> Vec<(BlockId, Keep)> {
    let is_stored = |id: &BlockId| {
        pass.blocks[*id].iter().filter_map(Lowered::object).any(|it| stored_keys(it).is_some())
    };
    let keep = Keep::new(
        "a secret store logs in with it, so it cannot come from a store",
        "leave it, or let the store use the cloud's workload identity",
    );
    logins(pass).into_iter().filter(is_stored).map(|id| (id, keep.clone())).collect()
}
