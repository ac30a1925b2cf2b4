//! Refuses a new plan that would take a live object out of its Application.

use super::lock::Lock;
use super::open::Project;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::files::path;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::Conversion;
use crate::convert::history::PlacedObject;
use crate::convert::kubernetes::Identity;
use crate::convert::plan::Status;

/// The Applications that hold each object.
type Homes<'a> = SortedMap<Identity, SortedSet<&'a str>>;

/// An error for each block that was converted and would now be kept or change Application.
pub fn moves(lock: &Lock, Conversion { plan, schedule, .. }: &Conversion) -> Vec<Diagnostic> {
    if lock.blocks.is_empty() {
        return Vec::new();
    }
    let now: Vec<_> =
        plan.blocks.iter().map(|it| PlacedObject::all_of(plan, schedule, it)).collect();
    let old_homes = homes(lock.blocks.values().flat_map(|block| &block.objects));
    let new_homes = homes(now.iter().flatten());
    let change_of_home = |object: &PlacedObject| {
        let identity = in_any_cluster(object);
        let old = old_homes.get(&identity)?;
        let left = old.difference(&new_homes[&identity]).next()?;
        let new = object.application.as_str();
        let message = format!("{} would move from Application `{left}` to `{new}`", object.title());
        (!old.contains(new)).then(|| Diagnostic::error(Code::ApplicationChanged, message))
    };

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
            _ => objects.iter().find_map(change_of_home),
        };
        let hint = "its old Application could prune the live object; make sure that it does not, \
                    then give `--accept-moves`";
        errors.extend(error.map(|it| it.at(block.header).within(&block.address).hint(hint)));
    }
    errors
}

fn homes<'a>(objects: impl Iterator<Item = &'a PlacedObject>) -> Homes<'a> {
    let mut homes = Homes::new();
    for object in objects {
        homes.entry(in_any_cluster(object)).or_default().insert(&object.application);
    }
    homes
}

/// An object that goes to another cluster leaves its Application too.
fn in_any_cluster(object: &PlacedObject) -> Identity {
    let mut identity = object.identity.clone();
    identity.cluster.destination = None;
    identity
}

/// An error if the output was made from another root, whose objects would leave it.
pub fn abandoned(project: &Project, conversion: &Conversion) -> Option<Diagnostic> {
    let former = project.former_source()?;
    let Conversion { plan, schedule, .. } = conversion;
    let mut now = SortedSet::new();
    for block in &plan.blocks {
        now.extend(PlacedObject::all_of(plan, schedule, block).into_iter().map(|it| it.identity));
    }
    let mut before = project.lock.blocks.values().flat_map(|block| &block.objects);
    let loss = match before.find(|object| !now.contains(&object.identity)) {
        Some(object) => format!("{} would leave it", object.title()),
        None if conversion.has_bootstrap() || project.lock.handed_over.is_empty() => return None,
        None => "that root's bootstrap installs it".to_owned(),
    };
    let former = path::relative(&project.source, &former);
    let message = format!("this output was made from another root, `{former}`, and {loss}");
    let hint = "give each root an output folder of its own, or convert the folder above them into \
                a new one with `--all`; if the root has only moved, give `--accept-moves`";
    Some(Diagnostic::error(Code::NoLongerConverted, message).hint(hint))
}
