//! One graph of all that moves, and from it the Applications and the sync waves.

mod applications;
mod directory;
mod facts;
mod graph;
mod implicit;
mod waves;
mod written;

use std::collections::BTreeMap;

pub use facts::covers;
pub use waves::WAVE_ANNOTATION;

use crate::base::diagnostic::Diagnostic;
use crate::convert::kubernetes::Object;
use crate::convert::plan::{Cluster, Member, Payload, Placement, Plan, Settings};
use crate::terraform::value::Value;

/// A template, as it is in every environment.
struct Node<'p> {
    block: usize,
    address: &'p str,
    /// At least one. All are of one kind.
    payloads: Vec<&'p Payload>,
}

impl<'p> Node<'p> {
    fn objects(&self) -> impl Iterator<Item = &'p Object> {
        self.payloads.iter().copied().filter_map(Payload::as_object)
    }

    fn is(&self, kind: &str) -> bool {
        self.objects().next().is_some_and(|object| object.kind() == kind)
    }

    fn is_workload(&self) -> bool {
        self.objects().next().is_some_and(|object| facts::is_workload(&object.group_kind()))
    }

    fn written_wave(&self) -> Option<i64> {
        self.objects().find_map(|object| written_wave(object)?.as_str()?.trim().parse().ok())
    }
}

/// The sync wave that the author gave an object.
pub fn written_wave(object: &Object) -> Option<&Value> {
    let annotations = object.body.at(&["metadata", "annotations"])?;
    std::iter::once(annotations)
        .chain(annotations.parts())
        .find_map(|part| part.get(WAVE_ANNOTATION))
}

type NodeKey = (String, String);

fn key_of(member: &Member) -> NodeKey {
    (
        member.address.clone(),
        member.payload.as_object().map(Object::kind).unwrap_or_default().to_owned(),
    )
}

/// Fills in the plan's Applications and each member's placement.
pub fn order(plan: &mut Plan, settings: &Settings, diagnostics: &mut Vec<Diagnostic>) {
    let mut nodes: Vec<Node<'_>> = Vec::new();
    let mut ids: Vec<BTreeMap<NodeKey, usize>> = vec![BTreeMap::new(); plan.blocks.len()];
    let mut by_cluster: BTreeMap<&Cluster, Vec<usize>> = BTreeMap::new();
    for (at, block) in plan.blocks.iter().enumerate() {
        for member in &block.templates {
            let id = *ids[at].entry(key_of(member)).or_insert_with(|| {
                by_cluster.entry(&block.cluster).or_default().push(nodes.len());
                nodes.push(Node { block: at, address: &member.address, payloads: Vec::new() });
                nodes.len() - 1
            });
            nodes[id].payloads.push(&member.payload);
        }
        // A name that is a hole in the template is plain to see in the instances.
        let is_open =
            block.templates.iter().any(|member| !member.payload.content().is_wholly_known());
        for member in block.instances.iter().filter(|_| is_open) {
            if let Some(id) = node_of(&ids[at], member) {
                nodes[id].payloads.push(&member.payload);
            }
        }
    }
    let mut implicit = implicit::Implicit::default();
    by_cluster.values().for_each(|members| implicit.add_cluster(&nodes, members, &plan.kept_kinds));
    let (applications, home) = applications::arrange(plan, settings, &nodes, &implicit);
    let placements: Vec<Placement> =
        waves::place(plan, &nodes, &implicit, &applications, &home, diagnostics);
    plan.applications = applications;
    for (block, ids) in plan.blocks.iter_mut().zip(ids) {
        for members in [&mut block.templates, &mut block.instances] {
            members.retain_mut(|member| {
                node_of(&ids, member).map(|id| member.placement = placements[id].clone()).is_some()
            });
        }
    }
}

/// The node of a template, or of the template that an instance comes from.
fn node_of(ids: &BTreeMap<NodeKey, usize>, member: &Member) -> Option<usize> {
    let key = key_of(member);
    let of_kind = || ids.iter().filter(|((_, kind), _)| *kind == key.1);
    let pattern = || {
        of_kind()
            .find(|((pattern, _), _)| stands_for(pattern, &member.address))
            .or_else(|| of_kind().next())
    };
    ids.get(&key).or_else(|| Some(pattern()?.1)).copied()
}

/// Whether an address, which may have `[*]` for a key, stands for another.
fn stands_for(pattern: &str, address: &str) -> bool {
    pattern == address || (pattern.contains("[*]") && crate::convert::plan::names(pattern, address))
}
