//! Puts each node in an Application, and the Applications in order.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::{Edge, Graph, Strength, components};
use super::implicit::Implicit;
use super::{Node, written};
use crate::convert::plan::{
    Application, Cluster, Plan, Role, Settings, Split, dns_label, release_application,
};

/// The Application wave of the main chart. It is fixed, so that a new release renumbers nothing.
const MAIN_WAVE: i64 = 100;
/// How far each round of handover is from the one before.
const ROUND_WAVES: i64 = 1000;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Home {
    /// What the release at this node needs.
    Before(usize),
    Release(usize),
    /// The top-level module call, where charts are split. The main chart has none.
    Chart(Option<String>),
}

/// The Applications, and the one of each node.
pub fn arrange(
    plan: &Plan,
    settings: &Settings,
    nodes: &[Node<'_>],
    implicit: &Implicit,
) -> (Vec<Application>, Vec<usize>) {
    let releases = release_labels(plan, settings, nodes);
    let (count, mut edges) = written::edges(plan, nodes, &|_| 0);
    edges.extend(&implicit.edges);
    let mut graph = Graph::new(count, edges.clone());
    let mut needed_by = first_needing(&graph, &releases);
    // A custom resource with no known source waits for every release that does not wait for it.
    let early: Vec<usize> =
        implicit.undefined.iter().copied().filter(|node| needed_by[*node].is_some()).collect();
    if !early.is_empty() {
        let pairs =
            early.iter().flat_map(|after| releases.keys().map(move |before| (*before, *after)));
        edges.extend(pairs.map(|(before, after)| Edge {
            strength: Strength::Guessed,
            before,
            after,
            gap: 1,
        }));
        graph = Graph::new(count, edges);
        needed_by = first_needing(&graph, &releases);
    }
    let home = |(id, node): (usize, &Node<'_>)| {
        let block = &plan.blocks[node.block];
        let home = match needed_by[id] {
            _ if releases.contains_key(&id) => Home::Release(id),
            Some(release) => Home::Before(release),
            None => Home::Chart(
                block
                    .module
                    .first()
                    .filter(|_| settings.split == Split::Module)
                    .map(|call| dns_label(call)),
            ),
        };
        (home, &block.cluster)
    };
    let homes = merged(&nodes.iter().enumerate().map(home).collect::<Vec<_>>(), &graph);
    let (distinct, of_node) = numbered(&homes);
    let mut needs = needs_between(&graph, &of_node, distinct.len());
    for node in &implicit.undefined {
        if matches!(homes[*node].0, Home::Chart(_)) {
            needs[of_node[*node]].extend(releases.keys().map(|release| of_node[*release]));
        }
    }
    let mut taken: BTreeSet<String> =
        releases.values().map(|(label, _)| label.clone()).chain([settings.root_name()]).collect();
    taken.extend(settings.carried.applications.iter().cloned());
    let mut applications: Vec<Application> = distinct
        .iter()
        .zip(needs)
        .map(|((home, cluster), needs)| {
            let (label, role) = match home {
                Home::Release(node) => {
                    (releases[node].0.clone(), Role::Release { qualified: releases[node].1 })
                }
                Home::Before(node) => (
                    unique(&format!("before-{}", releases[node].0), cluster, &mut taken),
                    Role::Objects,
                ),
                Home::Chart(None) => (unique(&settings.name, cluster, &mut taken), Role::Objects),
                Home::Chart(Some(call)) => (unique(call, cluster, &mut taken), Role::Objects),
            };
            let wave = if matches!(home, Home::Chart(_)) { MAIN_WAVE } else { 0 };
            Application { label, role, cluster: (*cluster).clone(), wave, needs, is_gate: false }
        })
        .collect();
    set_waves(&mut applications);
    // Terraform no longer tells whether a later round needs an earlier one or is needed by it.
    // Started first, and holding nothing up, it cannot deadlock either way: its syncs retry.
    for application in applications.iter_mut().filter(|_| settings.carried.rounds > 0) {
        application.wave -= ROUND_WAVES * i64::from(settings.carried.rounds);
        application.is_gate = false;
    }
    (applications, of_node)
}

fn set_waves(applications: &mut [Application]) {
    let edges: Vec<_> = applications
        .iter()
        .enumerate()
        .flat_map(|(at, application)| application.needs.iter().map(move |need| (*need, at)))
        .collect();
    for at in components(applications.len(), edges.into_iter()).concat() {
        for need in applications[at].needs.clone() {
            applications[at].wave = applications[at].wave.max(applications[need].wave + 1);
            applications[need].is_gate = true;
        }
    }
}

/// A Helm release's name has at most 53 characters.
fn unique(stem: &str, cluster: &Cluster, taken: &mut BTreeSet<String>) -> String {
    let suffix =
        Some(cluster.suffix()).filter(|suffix| !stem.ends_with(suffix)).unwrap_or_default();
    let stem = stem[..stem.floor_char_boundary(50_usize.saturating_sub(suffix.len()))]
        .trim_end_matches(['-', '.']);
    let mut names = (1..=taken.len() + 1).map(|number| {
        if number == 1 { format!("{stem}{suffix}") } else { format!("{stem}{suffix}-{number}") }
    });
    let name = names.find(|name| !taken.contains(name)).unwrap_or_default();
    taken.insert(name.clone());
    name
}

/// For each release's node: its label, and whether its Application's name has the namespace.
fn release_labels(
    plan: &Plan,
    settings: &Settings,
    nodes: &[Node<'_>],
) -> BTreeMap<usize, (String, bool)> {
    let releases: Vec<_> = nodes
        .iter()
        .enumerate()
        .filter_map(|(id, node)| Some((id, node, node.payloads.first()?.as_release()?)))
        .collect();
    let names_of = |node: &Node<'_>, qualified| -> BTreeSet<String> {
        let block = &plan.blocks[node.block];
        let own = block
            .instances
            .iter()
            .filter(|member| super::stands_for(node.address, &member.address));
        let names = own.filter_map(|member| {
            Some(release_application(member.payload.as_release()?, qualified, &block.cluster))
        });
        names.filter_map(|name| name.as_str().map(str::to_owned)).collect()
    };
    let mut taken = settings.carried.applications.clone();
    taken.extend([settings.name.clone(), settings.root_name()]);
    let mut claims: BTreeMap<String, usize> = taken.iter().map(|name| (name.clone(), 1)).collect();
    releases
        .iter()
        .flat_map(|(_, node, _)| names_of(node, false))
        .for_each(|name| *claims.entry(name).or_default() += 1);
    let label =
        |(id, node, release): &(usize, &Node<'_>, &crate::convert::providers::release::Release)| {
            let block = &plan.blocks[node.block];
            let qualified = release.namespace.reach().has_free_loop
                || names_of(node, false).iter().any(|name| claims[name] > 1);
            let by_address =
                || dns_label(&node.address.replace("module.", "").replace("helm_release.", ""));
            let name = release_application(release, qualified, &block.cluster);
            let label = match name
                .as_str()
                .filter(|name| *name == dns_label(name) && taken.insert((*name).to_owned()))
            {
                Some(name) => name.to_owned(),
                None => unique(
                    Some(by_address().as_str())
                        .filter(|stem| !stem.is_empty())
                        .unwrap_or("release"),
                    &block.cluster,
                    &mut taken,
                ),
            };
            (*id, (label, qualified))
        };
    releases.iter().map(label).collect()
}

/// For each node, the earliest release that needs it.
fn first_needing(graph: &Graph, releases: &BTreeMap<usize, (String, bool)>) -> Vec<Option<usize>> {
    let mut level = vec![0; graph.incoming.len()];
    for node in &graph.order {
        let earlier = graph.incoming[*node]
            .iter()
            .map(|edge| level[edge.before] + usize::from(releases.contains_key(&edge.before)));
        level[*node] = earlier.max().unwrap_or(0);
    }
    let mut first: Vec<Option<usize>> = vec![None; level.len()];
    for node in graph.order.iter().rev() {
        let own = if releases.contains_key(node) { Some(*node) } else { first[*node] };
        for edge in &graph.incoming[*node] {
            first[edge.before] = first[edge.before]
                .into_iter()
                .chain(own)
                .min_by_key(|release| (level[*release], &releases[release].0));
        }
    }
    first
}

fn numbered<T: Ord + Clone>(items: &[T]) -> (Vec<T>, Vec<usize>) {
    let distinct: Vec<T> = items.iter().collect::<BTreeSet<_>>().into_iter().cloned().collect();
    let positions =
        items.iter().map(|item| distinct.partition_point(|other| other < item)).collect();
    (distinct, positions)
}

/// What each group of nodes needs of the others, through the hubs.
fn needs_between(graph: &Graph, group_of: &[usize], groups: usize) -> Vec<BTreeSet<usize>> {
    let groups_at = |node: usize| -> BTreeSet<usize> {
        match group_of.get(node) {
            Some(group) => [*group].into(),
            None => graph.incoming[node].iter().map(|edge| group_of[edge.before]).collect(),
        }
    };
    let behind: Vec<BTreeSet<usize>> = (0..graph.incoming.len()).map(groups_at).collect();
    let mut needs = vec![BTreeSet::new(); groups];
    for (node, group) in group_of.iter().enumerate() {
        needs[*group].extend(
            graph.incoming[node]
                .iter()
                .flat_map(|edge| &behind[edge.before])
                .filter(|other| *other != group),
        );
    }
    needs
}

/// Charts that need each other become one.
fn merged<'c>(homes: &[(Home, &'c Cluster)], graph: &Graph) -> Vec<(Home, &'c Cluster)> {
    let (mut distinct, of_node) = numbered(homes);
    let needs = needs_between(graph, &of_node, distinct.len());
    let edges =
        needs.iter().enumerate().flat_map(|(at, needs)| needs.iter().map(move |need| (*need, at)));
    for component in components(distinct.len(), edges) {
        let first = component.iter().min().map(|first| distinct[*first].0.clone());
        for (member, home) in component.iter().zip(first.into_iter().cycle()) {
            distinct[*member].0 = home;
        }
    }
    of_node.into_iter().map(|at| distinct[at].clone()).collect()
}
