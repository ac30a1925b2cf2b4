//! The labels of the Applications, which name them and their files.

use super::{Node, ReleaseNaming};
use crate::base::label::dns_label;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::history::History;
use crate::convert::plan::{Cluster, Plan, Settings};
use crate::convert::providers::release::Release;

/// A Helm release's name has at most 53 characters, and a number may follow.
pub(super) const LONGEST_STEM: usize = 50;

pub struct ReleaseLabel {
    pub label: String,
    pub naming: ReleaseNaming,
}

/// The labels that are in use.
pub struct Taken(SortedSet<String>);

impl Taken {
    pub fn new(settings: &Settings, history: &History) -> Self {
        let mut taken = history.carried.applications.clone();
        taken.insert(settings.root_name());
        taken.extend(history.others.applications.iter().cloned());
        Self(taken)
    }

    pub fn is_free(&self, label: &str) -> bool {
        !self.0.contains(label)
    }

    /// Says whether it was free.
    pub fn claim(&mut self, label: &str) -> bool {
        self.0.insert(label.to_owned())
    }

    /// `stem` with the cluster's alias, and with a number if that is taken.
    pub fn unique(&mut self, stem: &str, cluster: &Cluster) -> String {
        let mut suffix = cluster.suffix();
        if stem.ends_with(&suffix) {
            suffix.clear();
        }
        let end = stem.floor_char_boundary(LONGEST_STEM.saturating_sub(suffix.len()));
        let stem = stem[..end].trim_end_matches(['-', '.']);
        let mut label = format!("{stem}{suffix}");
        let mut number = 1;
        while !self.claim(&label) {
            number += 1;
            label = format!("{stem}{suffix}-{number}");
        }
        label
    }
}

/// By the node of each release.
pub fn of_releases(
    plan: &Plan,
    settings: &Settings,
    history: &History,
    nodes: &[Node<'_>],
) -> SortedMap<usize, ReleaseLabel> {
    let releases: Vec<(usize, &Release)> = (nodes.iter().enumerate())
        .filter_map(|(id, node)| Some((id, node.payloads.first()?.as_release()?)))
        .collect();
    let mut taken = Taken::new(settings, history);
    if super::chart_labels::is_main_chart(&history.names, &settings.name) {
        taken.claim(&settings.name);
    }
    let mut claims: SortedMap<String, usize> =
        taken.0.iter().map(|name| (name.clone(), 1)).collect();
    for name in releases.iter().flat_map(|(id, _)| plain_names(plan, &nodes[*id])) {
        *claims.entry(name).or_default() += 1;
    }
    let mut labels = SortedMap::new();
    for (id, release) in releases {
        let node = &nodes[id];
        let cluster = &plan.blocks[node.block].cluster;
        let names = plain_names(plan, node);
        // Of namesakes, the one in the namespace of that name need not say it twice.
        let would_repeat = !history.names.is_original()
            && node
                .payloads
                .iter()
                .filter_map(|it| it.as_release())
                .all(|it| it.name == it.namespace)
            && names.iter().all(|name| taken.is_free(name));
        let is_ambiguous = release.namespace.reach().has_free_loop
            || (!would_repeat && names.iter().any(|name| claims[name] > 1));
        let naming =
            if is_ambiguous { ReleaseNaming::NameAndNamespace } else { ReleaseNaming::Name };
        let label = match naming.name(release, cluster).as_str() {
            Some(name) if name == dns_label(name) && taken.claim(name) => name.to_owned(),
            _ => {
                let stem = dns_label(&node.address.distinguishing_text());
                taken.unique(if stem.is_empty() { "release" } else { &stem }, cluster)
            }
        };
        labels.insert(id, ReleaseLabel { label, naming });
    }
    labels
}

/// The known names that a node's Applications would have without their namespaces.
fn plain_names(plan: &Plan, node: &Node<'_>) -> SortedSet<String> {
    let block = &plan.blocks[node.block];
    let own = block.instances.iter().filter(|member| node.address.stands_for(&member.address));
    let releases = own.filter_map(|member| member.payload.as_release());
    let names = releases.map(|release| ReleaseNaming::Name.name(release, &block.cluster));
    names.filter_map(|name| name.as_str().map(str::to_owned)).collect()
}
