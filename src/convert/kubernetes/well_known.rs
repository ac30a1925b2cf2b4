//! Common knowledge about custom kinds whose CRDs are not at hand.

use std::sync::LazyLock;

use super::{GroupKind, Scope};

pub(super) struct WellKnown {
    pub api_version: &'static str,
    pub group: &'static str,
    pub kind: &'static str,
    pub scope: Scope,
}

pub(super) fn kinds() -> impl Iterator<Item = &'static WellKnown> {
    static KINDS: LazyLock<Vec<WellKnown>> = LazyLock::new(|| {
        let lines = include_str!("well_known.txt").lines().filter(|line| !line.starts_with('#'));
        lines.filter_map(parse).flatten().collect()
    });
    KINDS.iter()
}

fn parse(line: &'static str) -> Option<impl Iterator<Item = WellKnown>> {
    let (api_version, kinds) = line.split_once(' ')?;
    let (group, _) = api_version.split_once('/')?;
    let (namespaced, cluster) = kinds.split_once('|')?;
    let scoped = move |kinds: &'static str, scope| {
        kinds.split_whitespace().map(move |kind| WellKnown { api_version, group, kind, scope })
    };
    Some(scoped(namespaced, Scope::Namespaced).chain(scoped(cluster, Scope::Cluster)))
}

pub(super) fn find(kind: &GroupKind) -> Option<&'static WellKnown> {
    kinds().find(|known| kind.is(known.group, known.kind))
}

pub(super) fn needs_no_spec(kind: &GroupKind) -> bool {
    const FAMILIES: [&str; 5] =
        ["konghq.com", "openshift.io", "cattle.io", "dex.coreos.com", "wgpolicyk8s.io"];
    FAMILIES.iter().any(|family| kind.group.ends_with(family))
        || kind.kind.ends_with("SnapshotClass")
        || kind.is("apiextensions.crossplane.io", "EnvironmentConfig")
}
