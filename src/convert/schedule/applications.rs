//! Puts each node in an Application, and the Applications in order.

use super::chart_labels::ChartLabels;
use super::graph::{Edge, Graph, Strength, components};
use super::implicit::Implicit;
use super::labels::{self, ReleaseLabel, Taken};
use super::{ApplicationId, Child, Node, Role, written};
use crate::base::ids::IdVec;
use crate::base::label::dns_label;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::history::History;
use crate::convert::kubernetes::Object;
use crate::convert::plan::{Cluster, Plan, Settings, Split};

/// The Application wave of the main chart. It is fixed, so that a new release renumbers nothing.
const MAIN_WAVE: i64 = 100;
/// How far each round of handover is from the one before.
const ROUND_WAVES: i64 = 1000;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Home {
    /// Namespaces that are all that their releases need.
    Namespaces,
    /// What the release at this node needs.
    Before(usize),
    Release(usize),
    /// The top-level module call, where charts are split. The main chart has none.
    Chart(Option<String>),
}

pub struct Arrangement {
    pub applications: IdVec<ApplicationId, Child>,
    /// Of each node.
    pub home: Vec<ApplicationId>,
    pub chart_labels: SortedMap<String, String>,
}

pub fn arrange(
    plan: &Plan,
    settings: &Settings,
    history: &History,
    nodes: &[Node<'_>],
    implicit: &Implicit,
) -> Arrangement {
    let releases = labels::of_releases(plan, settings, history, nodes);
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
    let mut taken = Taken::new(settings, history);
    for release in releases.values() {
        taken.claim(&release.label);
    }
    let mut labels = ChartLabels::new(taken, &history.names);
    let is_bare = |id: usize| graph.incoming[id].is_empty() && nodes[id].is("Namespace");
    let sharing = sharing_namespaces(
        &needed_by[..nodes.len()],
        &|id| is_bare(id) || releases.contains_key(&id),
        &|release| {
            labels.shares_namespaces(
                &releases[&release].label,
                &plan.blocks[nodes[release].block].cluster,
            )
        },
    );
    let home = |(id, node): (usize, &Node<'_>)| {
        let block = &plan.blocks[node.block];
        let home = match needed_by[id] {
            _ if releases.contains_key(&id) => Home::Release(id),
            Some(release) if sharing.contains(&release) && is_bare(id) => Home::Namespaces,
            Some(release) => Home::Before(release),
            None if settings.split == Split::Module => {
                Home::Chart(block.top_call().map(|call| dns_label(call)))
            }
            None => Home::Chart(None),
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

    let mut applications = IdVec::new();
    for ((home, cluster), needs) in distinct.into_iter().zip(needs) {
        let label = match &home {
            Home::Release(node) => releases[node].label.clone(),
            Home::Namespaces => {
                let sharing: Vec<&str> = sharing.iter().map(|it| &*releases[it].label).collect();
                labels.namespaces(&settings.name, &sharing, cluster)
            }
            Home::Before(release) => {
                let own = nodes.iter().zip(&homes).filter(|(_, (other, _))| *other == home);
                let kinds = own.flat_map(|(node, _)| node.objects().map(Object::kind)).collect();
                labels.before(&releases[release].label, &kinds, cluster)
            }
            Home::Chart(call) => labels.objects(call.as_ref().unwrap_or(&settings.name), cluster),
        };
        let role = match &home {
            Home::Release(node) => Role::Release(releases[node].naming),
            Home::Namespaces | Home::Before(_) | Home::Chart(_) => Role::Objects,
        };
        let wave = if matches!(home, Home::Chart(_)) { MAIN_WAVE } else { 0 };
        let needs = needs.into_iter().map(ApplicationId::from).collect();
        applications.push(Child {
            label,
            role,
            cluster: cluster.clone(),
            wave,
            needs,
            is_gate: false,
        });
    }
    set_waves(&mut applications);
    // A later root waits for this one's root Application, whose health is that of its gates.
    for application in &mut applications {
        application.is_gate |= history.others.is_needed;
    }
    // Terraform no longer tells whether a later round needs an earlier one or is needed by it.
    // Started first, and holding nothing up, it cannot deadlock either way: its syncs retry.
    if !history.is_empty() {
        for application in &mut applications {
            application.wave -= ROUND_WAVES * i64::from(history.carried.rounds);
            application.is_gate = false;
        }
    }
    let home = of_node.into_iter().map(ApplicationId::from).collect();
    Arrangement { applications, home, chart_labels: labels.given }
}

/// The releases whose Namespaces are in one chart. `settled` says what an earlier run decided.
fn sharing_namespaces(
    needed_by: &[Option<usize>],
    is_bare_namespace: &dyn Fn(usize) -> bool,
    settled: &dyn Fn(usize) -> Option<bool>,
) -> SortedSet<usize> {
    let mut needs_only_namespaces: SortedMap<usize, bool> = SortedMap::new();
    for (node, release) in needed_by.iter().enumerate() {
        if let Some(release) = release {
            *needs_only_namespaces.entry(*release).or_insert(true) &= is_bare_namespace(node);
        }
    }
    needs_only_namespaces.retain(|release, only| settled(*release).unwrap_or(*only));
    needs_only_namespaces.into_keys().collect()
}

fn set_waves(applications: &mut IdVec<ApplicationId, Child>) {
    let edges = applications.iter_enumerated().flat_map(|(id, application)| {
        application.needs.iter().map(move |need| (usize::from(*need), usize::from(id)))
    });
    let in_order = components(applications.len(), edges).concat();
    for id in in_order.into_iter().map(ApplicationId::from) {
        for need in applications[id].needs.clone() {
            applications[id].wave = applications[id].wave.max(applications[need].wave + 1);
            applications[need].is_gate = true;
        }
    }
}

/// For each node, the earliest release that needs it.
fn first_needing(graph: &Graph, releases: &SortedMap<usize, ReleaseLabel>) -> Vec<Option<usize>> {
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
                .min_by_key(|release| (level[*release], &releases[release].label));
        }
    }
    first
}

fn numbered<T: Ord + Clone>(items: &[T]) -> (Vec<T>, Vec<usize>) {
    let distinct: Vec<T> = items.iter().collect::<SortedSet<_>>().into_iter().cloned().collect();
    let positions =
        items.iter().map(|item| distinct.partition_point(|other| other < item)).collect();
    (distinct, positions)
}

/// What each group of nodes needs of the others, through the hubs.
fn needs_between(graph: &Graph, group_of: &[usize], groups: usize) -> Vec<SortedSet<usize>> {
    let mut behind = vec![SortedSet::new(); graph.incoming.len()];
    for node in &graph.order {
        behind[*node] = match group_of.get(*node) {
            Some(group) => [*group].into(),
            None => {
                let edges = graph.incoming[*node].iter();
                edges.flat_map(|edge| &behind[edge.before]).copied().collect()
            }
        };
    }
    let mut needs = vec![SortedSet::new(); groups];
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
