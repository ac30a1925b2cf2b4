//! What the other roots must know of one.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::Conversion;
use crate::convert::kubernetes::{GroupKind, Identity, Object};
use crate::terraform::value::Value;

/// A digest of a Namespace's name, since that of a kept resource may come from outside git.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NamespaceMark(String);

impl NamespaceMark {
    /// `None` if the name is secret or not known.
    pub fn of(name: &Value) -> Option<Self> {
        if name.is_sensitive() {
            return None;
        }
        Some(Self(BASE64_URL_SAFE_NO_PAD.encode(&Sha256::digest(name.as_str()?)[..9])))
    }
}

/// What other objects cannot be created without.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Basics {
    #[serde(skip_serializing_if = "SortedSet::is_empty")]
    pub namespaces: SortedSet<NamespaceMark>,
    /// Custom kinds. Those that a chart brings may be patterns.
    #[serde(skip_serializing_if = "SortedSet::is_empty")]
    pub kinds: SortedSet<GroupKind>,
}

impl Basics {
    fn is_empty(&self) -> bool {
        self.namespaces.is_empty() && self.kinds.is_empty()
    }

    fn extend(&mut self, more: &Self) {
        self.namespaces.extend(more.namespaces.iter().cloned());
        self.kinds.extend(more.kinds.iter().cloned());
    }
}

/// The lock holds it, for when the root has been handed over or cannot be read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Footprint {
    /// The paths of the roots that it depends on, or whose state it reads.
    #[serde(skip_serializing_if = "SortedSet::is_empty")]
    pub after: SortedSet<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub installs_argocd: bool,
    /// Whether it installs Argo CD, or a chart that Argo CD needs in order to run.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub starts_cluster: bool,
    #[serde(skip_serializing_if = "Basics::is_empty")]
    pub makes: Basics,
    #[serde(skip_serializing_if = "Basics::is_empty")]
    pub uses: Basics,
    /// By what stays in Terraform.
    #[serde(skip_serializing_if = "Basics::is_empty")]
    pub needed: Basics,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub needs_unknown_namespace: bool,
}

impl Footprint {
    /// Adds what has left the Terraform in a handover, and is still in the cluster.
    pub fn remember(&mut self, earlier: &Self) {
        self.after.extend(earlier.after.iter().cloned());
        self.makes.extend(&earlier.makes);
        self.uses.extend(&earlier.uses);
    }
}

/// What one conversion tells of its root.
#[derive(Debug, Clone, Default)]
pub struct Facts {
    pub footprint: Footprint,
    /// The known arguments of its providers that say where the cluster is. Never written or shown.
    pub clues: SortedMap<String, String>,
    /// Its CRDs, with only what the conversion of their resources reads.
    pub definitions: SortedMap<GroupKind, Json>,
    /// The words in what other tools, such as a provisioner's `kubectl`, are given.
    pub words: SortedSet<String>,
    pub applications: SortedSet<String>,
    /// The objects and releases that move, where their names are known.
    pub objects: SortedSet<Identity>,
}

impl Facts {
    pub fn of(Conversion { plan, schedule, .. }: &Conversion) -> Self {
        let mut facts = Self {
            footprint: plan.footprint.clone(),
            clues: plan.cluster_clues.clone(),
            words: plan.foreign_words.clone(),
            ..Self::default()
        };
        for crd in &plan.definitions {
            facts.definitions.extend(crd.defined_kind().zip(essence(crd)));
        }
        for (block, member) in plan.instances() {
            facts.applications.insert(schedule.application_title(member));
            if member.guards.is_empty() {
                let environment = &plan.environments[member.environment];
                facts.objects.extend(known(&member.identity(&block.cluster, environment)));
            }
        }
        facts
    }
}

/// `None` if its name or namespace is secret or not known.
pub(super) fn known(identity: &Identity<Value>) -> Option<Identity> {
    let is_known = |part: &Value| part.as_str().is_some() && !part.is_sensitive();
    let is_whole = is_known(&identity.name) && identity.namespace.as_ref().is_none_or(is_known);
    is_whole.then(|| identity.map(|part| part.as_str().unwrap_or_default().to_owned()))
}

fn essence(crd: &Object) -> Option<Json> {
    let mut spec = serde_json::Map::new();
    for key in ["group", "names", "scope", "versions"] {
        let part = crd.body.at(&["spec", key])?;
        if part.holds_secret() {
            return None;
        }
        spec.insert(key.to_owned(), part.to_json()?);
    }
    let mut essence = json!({ "apiVersion": crd.api_version(), "kind": crd.kind(), "spec": spec });
    drop_descriptions(&mut essence);
    Some(essence)
}

/// They are most of a large CRD's size.
fn drop_descriptions(schema: &mut Json) {
    match schema {
        Json::Object(entries) => {
            entries.retain(|key, value| key != "description" || !value.is_string());
            for value in entries.values_mut() {
                drop_descriptions(value);
            }
        }
        Json::Array(items) => {
            for item in items {
                drop_descriptions(item);
            }
        }
        _ => {}
    }
}
