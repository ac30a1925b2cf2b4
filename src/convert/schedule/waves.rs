//! The wave of each object within its Application: the longest path to it.

use super::facts::{self, CLAIM};
use super::graph::{Edge, Graph, Strength};
use super::implicit::Implicit;
use super::{ApplicationId, Child, Node, Placement, Role, written};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::ids::IdVec;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::argocd::{LAST_WAVE, is_paused};
use crate::convert::kubernetes::is_built_in;
use crate::convert::plan::Plan;
use crate::terraform::eval::BlockId;

/// For what is healthy only once some workload serves it, and no field tells which.
const SERVED_WAVE: i64 = 100;
/// Groups whose objects give a LoadBalancer Service its address.
const LOAD_BALANCERS: [&str; 2] = ["metallb.io", "cilium.io"];

pub fn place(
    plan: &Plan,
    nodes: &[Node<'_>],
    implicit: &Implicit,
    applications: &IdVec<ApplicationId, Child>,
    home: &[ApplicationId],
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Placement> {
    let (count, mut edges) = written::edges(plan, nodes, &|node| home[node].into());
    edges.extend(implicit.edges.iter().filter(|edge| home[edge.before] == home[edge.after]));
    let mut floors = vec![0; count + applications.len()];
    edges.extend(served_last(nodes, home, count, &mut floors));
    let graph = Graph::new(floors.len(), edges);
    let mut waves = floors;
    for node in &graph.order {
        let needed = graph.incoming[*node]
            .iter()
            .map(|edge| waves[edge.before].saturating_add(edge.gap))
            .max();
        let written = nodes.get(*node).and_then(Node::written_wave);
        waves[*node] = written.unwrap_or_else(|| needed.unwrap_or(0).max(waves[*node]));
        if let Some((written, needed)) =
            written.zip(needed).filter(|(written, needed)| written < needed)
        {
            let message =
                format!("its own sync wave, {written}, puts it before something that it needs");
            let warning = Diagnostic::warning(Code::WaveOrder, message)
                .at(plan.blocks[nodes[*node].block].header)
                .within(nodes[*node].address);
            diagnostics.push(
                warning.hint(format!("raise the wave to {needed}, or remove the annotation")),
            );
        }
    }
    let mounted = first_mounts(plan, nodes, implicit, home, &waves);
    let is_defined_here: SortedSet<usize> = graph
        .incoming
        .iter()
        .flatten()
        .filter(|edge| {
            edge.strength == Strength::Definition
                && nodes[edge.before].is("CustomResourceDefinition")
        })
        .map(|edge| edge.after)
        .collect();
    // An autoscaler that comes before its target fails the sync.
    let scales_paused = |id: usize| {
        nodes[id].is("HorizontalPodAutoscaler")
            && graph.incoming[id].iter().filter_map(|edge| nodes.get(edge.before)).any(stays_paused)
    };
    let placement = |(id, node): (usize, &Node<'_>)| {
        let application = &applications[home[id]];
        let is_claim = node.is(CLAIM) && node.written_wave().is_none();
        let wave = match application.role {
            Role::Release(_) => application.wave,
            Role::Objects if is_claim => mounted.get(&id).copied().unwrap_or(LAST_WAVE),
            Role::Objects
                if node.written_wave().is_none() && (stays_paused(node) || scales_paused(id)) =>
            {
                LAST_WAVE
            }
            Role::Objects => waves[id],
        };
        let is_custom = node.objects().any(|object| !is_built_in(&object.group_kind()));
        let binds_later = is_claim && application.is_gate && !mounted.contains_key(&id);
        Placement {
            application: home[id],
            wave,
            awaits_definition: is_custom && !is_defined_here.contains(&id),
            binds_later,
        }
    };
    nodes.iter().enumerate().map(placement).collect()
}

/// Whether it is paused whatever the values. Where a value decides, its template follows that.
fn stays_paused(node: &Node<'_>) -> bool {
    node.objects().next().is_some_and(|object| is_paused(object).as_bool() == Some(true))
}

/// Edges through one more hub for each Application, which comes after all its workloads.
fn served_last(
    nodes: &[Node<'_>],
    home: &[ApplicationId],
    first_hub: usize,
    floors: &mut [i64],
) -> Vec<Edge> {
    let balances =
        |node: &Node<'_>| node.objects().any(|object| LOAD_BALANCERS.contains(&object.group()));
    let balanced: SortedSet<ApplicationId> =
        (0..nodes.len()).filter(|id| balances(&nodes[*id])).map(|id| home[id]).collect();
    let mut edges = Vec::new();
    for (id, node) in nodes.iter().enumerate() {
        let hub = first_hub + usize::from(home[id]);
        if node.is_workload() || balances(node) {
            edges.push(Edge { strength: Strength::Structural, before: id, after: hub, gap: 0 });
            floors[hub] = SERVED_WAVE;
        } else if node.is("Ingress")
            || (balanced.contains(&home[id]) && node.objects().any(facts::is_load_balancer))
        {
            edges.push(Edge { strength: Strength::Necessary, before: hub, after: id, gap: 0 });
            floors[hub] = SERVED_WAVE;
        }
    }
    edges
}

/// A claim may be bound only once a pod mounts it, so it shares the wave of the first that does.
fn first_mounts(
    plan: &Plan,
    nodes: &[Node<'_>],
    implicit: &Implicit,
    home: &[ApplicationId],
    waves: &[i64],
) -> SortedMap<usize, i64> {
    let mut claims: SortedMap<BlockId, Vec<usize>> = SortedMap::new();
    for (id, node) in nodes.iter().enumerate().filter(|(_, node)| node.is(CLAIM)) {
        claims.entry(node.block).or_default().push(id);
    }
    let mut first: SortedMap<usize, i64> = SortedMap::new();
    let mut note = |claim: usize, user: usize| {
        if home[claim] == home[user] {
            let wave = first.entry(claim).or_insert(waves[user]);
            *wave = waves[user].min(*wave);
        }
    };
    // A CronJob starts no pod for a sync to wait on.
    for (claim, user) in implicit
        .mounts
        .iter()
        .filter(|(_, user)| !nodes[*user].is("CronJob") && !stays_paused(&nodes[*user]))
    {
        note(*claim, *user);
    }
    // An operator may mount a claim for a custom resource that refers to it.
    for (id, node) in nodes
        .iter()
        .enumerate()
        .filter(|(_, node)| node.objects().any(|object| !is_built_in(&object.group_kind())))
    {
        if claims.is_empty() {
            break;
        }
        let needs = plan.blocks[node.block].needs.all_blocks(&plan.junctions);
        for claim in needs.iter().filter_map(|block| claims.get(block)).flatten() {
            note(*claim, id);
        }
    }
    first
}
