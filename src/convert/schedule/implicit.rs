//! The order that Kubernetes needs though nobody wrote it.

use rustc_hash::FxHashMap;

use super::Node;
use super::directory::Directory;
use super::facts::{self, CLAIM};
use super::graph::{Edge, Strength};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::argocd;
use crate::convert::kubernetes::{GroupKind, Object, stored_keys};
use crate::convert::providers::Payload;
use crate::convert::providers::release::Release;
use crate::terraform::value::Value;

/// Argo CD's own kinds exist wherever the output can be synced at all.
const ARGO_CD_KINDS: [&str; 3] = ["Application", "ApplicationSet", "AppProject"];

#[derive(Default)]
pub struct Implicit {
    pub edges: Vec<Edge>,
    /// Each claim, with a node that mounts it.
    pub mounts: Vec<(usize, usize)>,
    /// Custom resources whose definitions have no known source.
    pub undefined: SortedSet<usize>,
}

/// What the nodes of one cluster make.
#[derive(Default)]
struct Index<'p> {
    objects: Directory,
    /// What a controller or Helm makes on a node's behalf.
    made: Directory,
    bindings: Directory,
    definitions: SortedMap<GroupKind, Vec<usize>>,
    brought: Vec<(&'p GroupKind, usize)>,
    /// Each resource that a release's webhook names, as `plural.group`.
    intercepted: Vec<(&'p str, usize)>,
    by_pod_label: FxHashMap<(&'p str, &'p Value), Vec<(usize, &'p Object)>>,
}

/// Whether Argo CD itself or something that stays in Terraform defines a kind.
pub fn is_defined_before(kind: &GroupKind, kept_kinds: &SortedSet<GroupKind>) -> bool {
    (kind.group == argocd::GROUP && ARGO_CD_KINDS.contains(&kind.kind.as_str()))
        || kept_kinds.contains(kind)
}

impl Implicit {
    pub fn add_cluster(
        &mut self,
        nodes: &[Node<'_>],
        members: &[usize],
        kept_kinds: &SortedSet<GroupKind>,
    ) {
        let payloads = || {
            members
                .iter()
                .flat_map(|node| nodes[*node].payloads.iter().map(move |payload| (*node, *payload)))
        };
        let mut index = Index::default();
        for (node, payload) in payloads() {
            index.add(node, payload);
        }
        for (node, payload) in payloads() {
            self.after_definitions(node, payload, &index, kept_kinds);
            self.after_namespace(node, payload, &index);
            match payload {
                Payload::Object(object) => self.object(node, object, nodes, &index),
                Payload::Release(release) => self.release(node, release, &index),
            }
        }
    }

    fn after(
        &mut self,
        earlier: impl IntoIterator<Item = usize>,
        after: usize,
        strength: Strength,
        gap: i64,
    ) {
        self.edges.extend(earlier.into_iter().map(|before| Edge { strength, before, after, gap }));
    }

    fn after_definitions(
        &mut self,
        node: usize,
        payload: &Payload,
        index: &Index<'_>,
        kept_kinds: &SortedSet<GroupKind>,
    ) {
        for kind in facts::custom_kinds(payload) {
            let defined = index.definitions.get(&kind).into_iter().flatten().copied();
            let brought = index
                .brought
                .iter()
                .filter(|(pattern, _)| facts::covers(pattern, &kind))
                .map(|(_, release)| *release);
            let sources: Vec<usize> = defined.chain(brought).collect();

            if sources.is_empty()
                && !is_defined_before(&kind, kept_kinds)
                && payload.as_object().is_some()
            {
                self.undefined.insert(node);
            }
            // A chart's templates may use a kind only under a switch.
            self.after(
                sources,
                node,
                if payload.as_object().is_some() {
                    Strength::Definition
                } else {
                    Strength::Guessed
                },
                1,
            );
        }
    }

    fn after_namespace(&mut self, node: usize, payload: &Payload, index: &Index<'_>) {
        let Some(name) = payload.namespace() else { return };
        let namespace = facts::mention("Namespace", None, name);
        let objects = index.objects.find(&namespace);
        let makes_its_own = payload
            .as_release()
            .is_some_and(|release| release.create_namespace.as_bool() == Some(true));
        if objects.is_empty() && !makes_its_own {
            self.after(index.made.find(&namespace), node, Strength::Guessed, 1);
        }
        self.after(objects, node, Strength::Definition, 1);
    }

    fn object(&mut self, node: usize, object: &Object, nodes: &[Node<'_>], index: &Index<'_>) {
        let kind = object.group_kind();
        // Until its pods run, a webhook refuses the object, or lets it pass unchanged.
        let webhooks =
            index.intercepted.iter().filter(|(resource, _)| is_resource_of(resource, &kind));
        self.after(webhooks.map(|(_, release)| *release), node, Strength::Guessed, 1);
        for mention in
            facts::named_by(object, &kind).into_iter().chain(facts::claims_adopted_by(object))
        {
            let named = index.objects.find(&mention);
            let is_claim = mention.kind.kind == CLAIM;
            if is_claim {
                self.mounts.extend(named.iter().map(|claim| (*claim, node)));
            }
            self.after(named, node, Strength::Necessary, i64::from(!is_claim));
            self.after(index.made.find(&mention), node, Strength::Necessary, 0);
            // A pod that lacks its rights may never become ready.
            self.after(index.bindings.find(&mention), node, Strength::Necessary, 0);
        }
        if kind.is("", CLAIM) {
            let volume = object
                .body
                .at(&["spec", "volumeName"])
                .map(|name| facts::mention("PersistentVolume", None, name));
            self.after(
                volume.iter().flat_map(|volume| index.objects.find(volume)),
                node,
                Strength::Necessary,
                0,
            );
        }
        if facts::is_load_balancer(object) {
            self.after(index.selected_by(object), node, Strength::Necessary, 0);
        }
        for service in
            facts::services_called_by(object).iter().flat_map(|service| index.objects.find(service))
        {
            let servers = nodes[service].objects().flat_map(|service| index.selected_by(service));
            self.after(servers.chain([service]), node, Strength::Necessary, 1);
        }
    }

    /// Terraform makes a release and what its values name at once. Argo CD would wait for the
    /// release first, for ever.
    fn release(&mut self, node: usize, release: &Release, index: &Index<'_>) {
        for name in facts::strings_in(release) {
            for kind in facts::USED_BY_PODS {
                let mention = facts::mention(kind, Some(&release.namespace), &name);
                let named = index
                    .objects
                    .find_named(&mention)
                    .into_iter()
                    .chain(index.made.find_named(&mention));
                self.after(named, node, Strength::Guessed, 1);
            }
        }
    }
}

impl<'p> Index<'p> {
    fn add(&mut self, node: usize, payload: &'p Payload) {
        let object = match payload {
            Payload::Object(object) => object,
            Payload::Release(release) => {
                self.brought.extend(release.brings.iter().map(|kind| (kind, node)));
                self.intercepted
                    .extend(release.intercepts.iter().map(|resource| (resource.as_str(), node)));
                if release.create_namespace.as_bool() != Some(false) {
                    self.made.add(facts::mention("Namespace", None, &release.namespace), node);
                }
                return;
            }
        };
        if let Some(name) = object.name() {
            self.objects.add(facts::mention(object.kind(), object.namespace(), name), node);
        }
        if let Some(kind) = object.defined_kind() {
            self.definitions.entry(kind).or_default().push(node);
        }
        // What stands in for a Secret of the configuration takes its place in the order.
        let secrets =
            if stored_keys(object).is_some() { &mut self.objects } else { &mut self.made };
        if let Some(secret) = facts::secret_made_by(object) {
            secrets.add(secret, node);
        }
        for account in facts::accounts_bound_by(object) {
            self.bindings.add(account, node);
        }
        for (key, value) in facts::pod_labels(object).into_iter().flat_map(known_entries) {
            self.by_pod_label.entry((key, value)).or_default().push((node, object));
        }
    }

    /// The workloads whose pods a Service selects.
    fn selected_by(&self, service: &'p Object) -> Vec<usize> {
        let selector =
            service.body.at(&["spec", "selector"]).map(known_entries).unwrap_or_default();
        let with_label = |label| self.by_pod_label.get(label).map_or(&[][..], Vec::as_slice);
        let fewest = selector
            .iter()
            .map(with_label)
            .min_by_key(|workloads| workloads.len())
            .unwrap_or_default();
        let is_selected = |(_, workload): &&(usize, &Object)| {
            let labels = facts::pod_labels(workload).map(known_entries).unwrap_or_default();
            let namespaces = workload.namespace().zip(service.namespace());
            selector.iter().all(|label| labels.contains(label))
                && namespaces.is_none_or(|(left, right)| facts::may_be_equal(left, right))
        };
        fewest.iter().filter(is_selected).map(|(node, _)| *node).collect()
    }
}

/// `resource` is `plural.group`. Nearly every plural is spelt by the rules of English.
fn is_resource_of(resource: &str, kind: &GroupKind) -> bool {
    let (plural, group) = resource.split_once('.').unwrap_or((resource, ""));
    let singular = kind.kind.to_ascii_lowercase();
    let ending = plural.strip_prefix(singular.trim_end_matches('y'));
    group == kind.group && matches!(ending, Some("s" | "es" | "ies" | "ys"))
}

/// The entries of a map, or of the known parts of a `merge`.
fn known_entries(map: &Value) -> Vec<(&str, &Value)> {
    match map.as_mapping() {
        Some(mapping) => mapping.entries.iter().map(|(key, value)| (&**key, value)).collect(),
        None => map.parts().into_iter().flat_map(known_entries).collect(),
    }
}
