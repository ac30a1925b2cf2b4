//! All that is learnt about a chart with one release's values.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Finding, hooks, objects, varying};
use crate::base::json::{items, text};
use crate::base::sorted::{Arrange, SortedSet};
use crate::convert::argocd::Manifest;
use crate::convert::kubernetes::{GroupKind, is_built_in};

/// One chart with the same values, rendered in each way that tells something.
#[derive(Debug, Default)]
pub struct Renderings {
    /// As Argo CD renders it.
    pub install: Vec<Manifest>,
    /// The same once more. This and the next lack the `crds/` folder, which is no template.
    pub again: Vec<Manifest>,
    /// As Helm renders a second revision. `None` if the chart refuses that without a cluster.
    pub upgrade: Option<Vec<Manifest>>,
    /// The first template that calls `lookup`.
    pub lookup: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Facts {
    /// The gravest first.
    pub findings: Vec<Finding>,
    /// What the text of a local chart suggests, and only rendering could tell.
    #[serde(skip)]
    pub suspicions: Vec<Finding>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub definitions: Vec<Definition>,
    /// The custom kinds of its objects, as `Kind.group`.
    #[serde(skip_serializing_if = "SortedSet::is_empty")]
    pub custom_kinds: SortedSet<String>,
    /// The resources that its admission webhooks name, as `plural.group`.
    #[serde(skip_serializing_if = "SortedSet::is_empty")]
    pub webhooks: SortedSet<String>,
    /// The namespaces that its objects select by the label `name`.
    #[serde(skip_serializing_if = "SortedSet::is_empty")]
    pub selected_namespaces: SortedSet<String>,
    /// Its objects but for hooks and CRDs, each as [`Facts::title`] gives it.
    #[serde(skip_serializing_if = "SortedSet::is_empty")]
    pub objects: SortedSet<String>,
    /// One of its hooks, as a finding for a release that turns them off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub if_hooks_are_off: Option<Finding>,
}

/// A CRD.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    pub name: String,
    pub kind: String,
    /// Whether it is in `crds/`, and not a template.
    pub in_crds_folder: bool,
}

impl Definition {
    pub fn defines(&self) -> GroupKind {
        GroupKind::new(self.name.split_once('.').map_or("", |(_, group)| group), &self.kind)
    }
}

impl Facts {
    /// `namespace` is the release's.
    pub fn of(renderings: &Renderings, namespace: &str) -> Self {
        let mut facts = Self::of_one_rendering(&varying::with_stable_names(renderings), namespace);
        facts.findings.extend(varying::findings(renderings));
        facts.findings.arrange();
        facts.findings.dedup();
        facts
    }

    pub(super) fn of_one_rendering(manifests: &[Manifest], namespace: &str) -> Self {
        let mut facts = Self {
            findings: hooks::findings(manifests),
            if_hooks_are_off: hooks::if_turned_off(manifests),
            ..Self::default()
        };
        for manifest in manifests {
            facts.findings.extend(objects::findings(manifest));
            facts.note(manifest, namespace);
        }
        facts.findings.arrange();
        facts.definitions.arrange();
        facts
    }

    /// Such as `Deployment.apps shop/web`, or `ClusterRole.rbac.authorization.k8s.io web`.
    pub fn title(kind: &GroupKind, namespace: Option<&str>, name: &str) -> String {
        match namespace {
            Some(namespace) => format!("{kind} {namespace}/{name}"),
            None => format!("{kind} {name}"),
        }
    }

    fn note(&mut self, manifest: &Manifest, namespace: &str) {
        let identity = manifest.identity();
        let body = &manifest.body;
        if identity.kind.is_crd() {
            self.definitions.push(Definition {
                name: identity.name,
                kind: text(&body["spec"]["names"]["kind"]).to_owned(),
                in_crds_folder: manifest.is_in_crds_folder(),
            });
            return;
        }
        if !is_built_in(&identity.kind) {
            self.custom_kinds.insert(identity.kind.to_string());
        }
        if identity.kind.group == "admissionregistration.k8s.io" {
            self.webhooks.extend(intercepted(body));
        }
        self.selected_namespaces.extend(objects::selected_namespaces(body));
        if !manifest.is_hook {
            let namespace = objects::namespace_of(&identity, namespace);
            self.objects.insert(Self::title(&identity.kind, namespace, &identity.name));
        }
    }
}

fn intercepted(configuration: &Json) -> Vec<String> {
    let mut resources = Vec::new();
    for rule in items(&configuration["webhooks"]).iter().flat_map(|it| items(&it["rules"])) {
        for group in items(&rule["apiGroups"]).iter().map(text) {
            for plural in items(&rule["resources"]).iter().map(text) {
                resources.push(format!("{plural}.{group}").trim_end_matches('.').to_owned());
            }
        }
    }
    resources.retain(|resource| !resource.contains(['*', '/']));
    resources
}
