//! What was handed over, which a conversion must neither forget nor collide with.

mod carried;
mod homes;
mod names;
mod placed;

pub use carried::{ApplicationNeeds, Carried, CarriedValue, TakenBack};
pub use names::{GivenNames, Naming};
pub use placed::{PlacedBlock, PlacedObject};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::sorted::SortedMap;
use crate::convert::plan::Plan;
use crate::convert::roots::OtherRoots;
use crate::convert::schedule::Schedule;
use crate::terraform::address::Address;

/// What the bootstrap and the lock call the environment that has no name.
pub const UNNAMED_ENVIRONMENT: &str = "default";

#[derive(Debug, Clone, Default)]
pub struct History {
    pub carried: Carried,
    /// What the other roots of its output have, and ask of it.
    pub others: OtherRoots,
    pub names: GivenNames,
    /// The blocks that Terraform has let go of.
    pub handed_over: SortedMap<Address, PlacedBlock>,
    /// What each of the carried files holds now. One that the user has deleted is absent.
    pub files: SortedMap<String, Vec<u8>>,
}

impl History {
    /// Whether nothing has been handed over.
    pub fn is_empty(&self) -> bool {
        self.carried.is_empty()
    }

    /// An error for each block that makes what Argo CD has been given already.
    pub fn repeats(&self, plan: &Plan, schedule: &Schedule) -> Vec<Diagnostic> {
        if self.is_empty() {
            return Vec::new();
        }
        let objects = self.handed_over.values().flat_map(|block| &block.objects);
        let homes: SortedMap<_, _> = objects.map(|it| (&it.identity, &it.application)).collect();
        let mut errors = Vec::new();
        for block in &plan.blocks {
            let repeat = |object: &PlacedObject| {
                let home = homes.get(&object.identity)?;
                Some(format!("{} was handed over to the Application `{home}`", object.title()))
            };
            let message = if self.handed_over.contains_key(&block.address) {
                Some("a resource at this address was handed over".to_owned())
            } else {
                PlacedObject::all_of(plan, schedule, block).iter().find_map(repeat)
            };
            if let Some(message) = message {
                let hint =
                    "delete the block again, or take the whole handover back with `tf2argo undo`";
                let error = Diagnostic::error(Code::Handover, message).hint(hint);
                errors.push(error.at(block.header).within(&block.address));
            }
        }
        errors
    }
}
