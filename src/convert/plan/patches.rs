//! Finds the object of each patch, and folds the patch into it.

use rustc_hash::FxHashMap;

use super::pass::{Lowered, Pass};
use super::{Cluster, EnvironmentId, Payload};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::kubernetes::{GroupKind, Object};
use crate::convert::providers::Keep;
use crate::convert::providers::patch::{self, Misfit};
use crate::terraform::eval::{BlockId, Outline};
use crate::terraform::value::Value;

/// Each patch that moves, with the blocks that it becomes a part of.
pub type Folds = SortedMap<BlockId, SortedSet<BlockId>>;

/// A block, and the position of one of its instances in a pass.
type Place = (BlockId, usize);

/// All that names an object but its namespace, which a patch may leave out.
type Name<'p> = (EnvironmentId, &'p Cluster, GroupKind, &'p Value);

pub struct Refusal {
    pub keep: Keep,
    /// The block of its object, if one was found.
    pub target: Option<BlockId>,
}

#[derive(Default)]
pub struct Folding {
    pub folds: Folds,
    /// Unless this is empty, the rest is of no use.
    pub refusals: SortedMap<BlockId, Refusal>,
    objects: SortedMap<Place, Object>,
    with_new_variables: SortedSet<Place>,
}

impl Folding {
    /// `cluster_of` gives the cluster of a block that moves.
    pub fn of<'p>(
        outline: &Outline<'_>,
        pass: &'p Pass,
        cluster_of: &dyn Fn(BlockId) -> Option<&'p Cluster>,
    ) -> Self {
        let kind_of = |id: BlockId| &*outline.block(id).resource.name.kind;
        let moving = pass.blocks.keys().filter_map(|id| Some((id, cluster_of(id)?)));
        let (patches, wholes): (Vec<_>, Vec<_>) =
            moving.partition(|(id, _)| patch::is_patch(kind_of(*id)));
        let mut folding = Self::default();
        if patches.is_empty() {
            return folding;
        }
        let mut places: FxHashMap<Name<'p>, Vec<Place>> = FxHashMap::default();
        for (id, cluster) in wholes {
            for (at, lowered) in pass.blocks[id].iter().enumerate() {
                if let Some(name) = name_of(lowered, cluster) {
                    places.entry(name).or_default().push((id, at));
                }
            }
        }
        for (id, cluster) in patches {
            folding.folds.insert(id, SortedSet::new());
            for lowered in &pass.blocks[id] {
                let Some(part) = lowered.object() else { continue };
                let named = name_of(lowered, cluster).and_then(|name| places.get(&name));
                let found = named.into_iter().flatten().find_map(|&(block, at)| {
                    let target = &pass.blocks[block][at];
                    let whole = target.object().filter(|whole| share_namespace(whole, part))?;
                    Some(((block, at), target, whole))
                });
                let Some((place, target, whole)) = found else {
                    let refusal = Refusal { keep: patch::without_object(), target: None };
                    folding.refusals.insert(id, refusal);
                    break;
                };
                let fits = if !lowered.guards.is_empty()
                    && lowered.conditions() != target.conditions()
                {
                    Err(Misfit::Unknown)
                } else if kind_of(id) == patch::ENV && !folding.with_new_variables.insert(place) {
                    Err(Misfit::SecondEnv)
                } else {
                    patch::fold(folding.objects.get(&place).unwrap_or(whole), part)
                };
                match fits {
                    Ok(folded) => {
                        folding.objects.insert(place, folded);
                        folding.folds.entry(id).or_default().insert(place.0);
                    }
                    Err(misfit) => {
                        let refusal = Refusal { keep: misfit.keep(), target: Some(place.0) };
                        folding.refusals.insert(id, refusal);
                        break;
                    }
                }
            }
        }
        folding
    }

    /// Changes the objects of the pass that it was found for.
    pub fn apply(self, pass: &mut Pass) -> Folds {
        for ((block, at), object) in self.objects {
            pass.blocks[block][at].outcome = Ok(Payload::Object(object));
        }
        self.folds
    }
}

fn name_of<'p>(lowered: &'p Lowered, cluster: &'p Cluster) -> Option<Name<'p>> {
    let object = lowered.object()?;
    Some((lowered.environment, cluster, object.group_kind(), object.name()?))
}

fn share_namespace(whole: &Object, part: &Object) -> bool {
    match (whole.namespace(), part.namespace()) {
        (None, _) => true,
        (Some(own), None) => own.as_str() == Some("default"),
        (Some(own), Some(named)) => own == named,
    }
}
