//! One graph of all that moves, and from it the Applications and the sync waves.

mod applications;
mod chart_labels;
mod directory;
mod facts;
mod graph;
mod implicit;
mod labels;
mod model;
mod nodes;
mod renames;
mod waves;
mod written;

pub use facts::covers;
pub use implicit::is_defined_before;
pub use model::{ApplicationId, Child, Placement, ReleaseNaming, Role, Schedule};
use nodes::{Node, Nodes};

use crate::base::diagnostic::Diagnostic;
use crate::base::sorted::SortedMap;
use crate::convert::argocd::annotation;
use crate::convert::history::History;
use crate::convert::kubernetes::Object;
use crate::convert::plan::{Cluster, Plan, Settings};
use crate::terraform::value::Value;

/// The sync wave that the author gave an object.
pub fn written_wave(object: &Object) -> Option<&Value> {
    let annotations = object.body.at(&["metadata", "annotations"])?;
    std::iter::once(annotations)
        .chain(annotations.parts())
        .find_map(|part| part.get(annotation::SYNC_WAVE))
}

pub fn schedule(
    plan: &Plan,
    settings: &Settings,
    history: &History,
    diagnostics: &mut Vec<Diagnostic>,
) -> Schedule {
    let Nodes { all: nodes, of_member } = Nodes::of(plan, diagnostics);
    let mut by_cluster: SortedMap<&Cluster, Vec<usize>> = SortedMap::new();
    for (position, node) in nodes.iter().enumerate() {
        by_cluster.entry(&plan.blocks[node.block].cluster).or_default().push(position);
    }
    let mut implicit = implicit::Implicit::default();
    for members in by_cluster.values() {
        implicit.add_cluster(&nodes, members, &plan.kept_kinds);
    }
    let applications::Arrangement { applications, home, chart_labels } =
        applications::arrange(plan, settings, history, &nodes, &implicit);
    let of_node = waves::place(plan, &nodes, &implicit, &applications, &home, diagnostics);
    let members = plan.templates().chain(plan.instances());
    let placements = members.map(|(_, it)| (it.id, of_node[of_member[&it.id]].clone())).collect();
    let schedule = Schedule { applications, chart_labels, placements, renames: SortedMap::new() };
    Schedule {
        renames: renames::renames(plan, &schedule, settings, history, diagnostics),
        ..schedule
    }
}
