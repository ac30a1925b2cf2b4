//! Refuses a new plan that would take a live object out of its Application.

use std::collections::{BTreeMap, BTreeSet};

use super::lock::{Lock, LockedObject};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::convert::plan::{Plan, Status};

/// An error for each block that was converted and would now be kept or change Application.
pub fn moves(lock: &Lock, plan: &Plan) -> Vec<Diagnostic> {
    if lock.blocks.is_empty() {
        return Vec::new();
    }
    let identity = |object: &LockedObject| (object.environment.clone(), object.title());
    // Objects in different clusters can share a name.
    let mut homes: BTreeMap<_, BTreeSet<&str>> = BTreeMap::new();
    for object in lock.blocks.values().flat_map(|block| &block.objects) {
        homes.entry(identity(object)).or_default().insert(&object.application);
    }
    let now: Vec<_> = plan.blocks.iter().map(|block| LockedObject::all_of(plan, block)).collect();
    let mut left = homes.clone();
    for object in now.iter().flatten() {
        left.get_mut(&identity(object)).map(|homes| homes.remove(object.application.as_str()));
    }

    let mut errors = Vec::new();
    for (block, objects) in plan.blocks.iter().zip(&now) {
        let had_objects = lock.blocks.get(&block.address).is_some_and(|it| !it.objects.is_empty());
        let error = match &block.status {
            Status::Kept(keep) if had_objects => {
                let message = format!(
                    "this resource was converted, and would now stay in Terraform because {}",
                    keep.cause
                );
                Some(Diagnostic::error(Code::NoLongerConverted, message))
            }
            _ => objects.iter().find_map(|object| {
                let key = identity(object);
                let old = left.get(&key)?.first()?;
                let (title, new) = (object.title(), &object.application);
                let message = format!("{title} would move from Application `{old}` to `{new}`");
                (!homes[&key].contains(new.as_str()))
                    .then(|| Diagnostic::error(Code::ApplicationChanged, message))
            }),
        };
        let hint = "its old Application could prune the live object; make sure that it does not, \
                    then give `--accept-moves`";
        errors.extend(error.map(|it| it.at(block.header).within(&block.address).hint(hint)));
    }
    errors
}
