//! What Argo CD cannot sync, and what it must not be given if a sync is to settle.

use super::change::LAST_APPLIED;
use super::crd_blanks::without_blanks;
use super::{Object, SECRET_FIELDS, frozen_list, is_secret};
use crate::terraform::value::{Path, PathStep, Value};

/// Why an object cannot be handed to Argo CD.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    GeneratedName,
    ExcludedKind,
    ArgoSettings,
    SecretFilledElsewhere,
    /// With the annotation that makes it one.
    Hook(&'static str),
}

impl Obstacle {
    /// Completes "stays in Terraform because ...".
    pub fn cause(self) -> &'static str {
        match self {
            Self::GeneratedName => "the server makes up its name, so Argo CD cannot track it",
            Self::ExcludedKind => "Argo CD does not sync Endpoints, EndpointSlices or Leases",
            Self::ArgoSettings => "syncing argocd-cm would drop Argo CD's other settings",
            Self::SecretFilledElsewhere => {
                "changes to its data are ignored, so its real content is written elsewhere"
            }
            Self::Hook(_) => "its hook annotation would make a sync rerun or skip it",
        }
    }

    pub fn way_forward(self) -> &'static str {
        match self {
            Self::GeneratedName => "give --state to keep the name that it has, or give it a `name`",
            Self::ExcludedKind => "leave it, or point an ExternalName Service at the address",
            Self::ArgoSettings => "leave it, or move its keys to the values of Argo CD's chart",
            Self::SecretFilledElsewhere => "leave it, or let what writes its data create it too",
            Self::Hook(_) => "remove the annotation, which has no effect under Terraform",
        }
    }
}

pub fn cannot_sync(object: &Object) -> Option<Obstacle> {
    let kind = object.group_kind();
    let excluded = [
        ("", "Endpoints"),
        ("discovery.k8s.io", "EndpointSlice"),
        ("coordination.k8s.io", "Lease"),
    ];
    let annotations = object.body.at(&["metadata", "annotations"]);
    if object.name().is_none() && object.body.at(&["metadata", "generateName"]).is_some() {
        Some(Obstacle::GeneratedName)
    } else if excluded.iter().any(|(group, name)| kind.is(group, name)) {
        Some(Obstacle::ExcludedKind)
    } else if kind.is("", "ConfigMap") && object.name().and_then(Value::as_str) == Some("argocd-cm")
    {
        Some(Obstacle::ArgoSettings)
    } else if is_secret(&kind) && ignores_data(object) {
        Some(Obstacle::SecretFilledElsewhere)
    } else {
        let mut hooks = ["helm.sh/hook", "argocd.argoproj.io/hook"].into_iter();
        hooks.find(|hook| annotations.is_some_and(|all| may_hold(all, hook))).map(Obstacle::Hook)
    }
}

fn ignores_data(secret: &Object) -> bool {
    secret.ignored.iter().any(|pattern| match pattern.0.first() {
        Some(PathStep::Key(key)) => SECRET_FIELDS.contains(&&**key),
        _ => true,
    })
}

/// Whether the key is written in a map, or in a map that it is computed from.
fn may_hold(map: &Value, key: &str) -> bool {
    let operands = map.formula().map(|formula| formula.operands()).unwrap_or_default();
    map.get(key).is_some() || operands.into_iter().any(|operand| may_hold(operand, key))
}

/// Leaves out what the server owns, and what would keep the object out of sync for ever.
pub fn tidy(object: &mut Object) {
    const SERVER_OWNED: [&str; 6] =
        ["creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"];

    let metadata = SERVER_OWNED.map(|field| ["metadata", field]);
    let annotation = ["metadata", "annotations", LAST_APPLIED];
    for keys in metadata.iter().map(|keys| &keys[..]).chain([&annotation[..]]) {
        if object.body.at(keys).is_some() {
            object.set(keys, None);
        }
    }

    if object.is_crd()
        && let Some(spec) = object.body.get("spec")
    {
        let tidied = without_blanks(spec);
        object.set(&["spec"], Some(tidied));
    }
    if object.is("rbac.authorization.k8s.io", "ClusterRole")
        && object.body.get("aggregationRule").is_some()
        && object.body.get("rules").and_then(Value::as_items).is_some_and(<[_]>::is_empty)
    {
        object.set(&["rules"], None);
    }
}

/// The list that Argo CD would no longer change at all, in order to ignore a part of one item.
pub fn list_frozen_by_ignoring(object: &Object) -> Option<&str> {
    object.ignored.iter().find_map(|pattern| {
        let keys = pattern.0.iter().map(|step| match step {
            PathStep::Key(key) => Some(&**key),
            PathStep::Index(_) | PathStep::Every => None,
        });
        frozen_list(&object.group_kind(), &keys.collect::<Vec<_>>())
    })
}

/// Argo CD must be able to add its own marks, and leaves others' alone anyway. So to ignore all
/// labels or annotations is to ignore those that the object sets.
pub fn narrow_ignored_metadata(object: &mut Object) {
    let key = |name: &str| PathStep::Key(name.into());
    let narrowed = |pattern: &Path| {
        let maps = match &pattern.0[..] {
            [only] if *only == key("metadata") => vec!["labels", "annotations"],
            [first, PathStep::Key(map)]
                if *first == key("metadata") && matches!(&**map, "labels" | "annotations") =>
            {
                vec![&**map]
            }
            _ => return vec![pattern.clone()],
        };
        let own = |map: &str| match object.body.at(&["metadata", map]).map(Value::as_mapping) {
            None => Vec::new(),
            Some(None) => vec![vec![key("metadata"), key(map)]],
            Some(Some(set)) => {
                set.entries.keys().map(|name| vec![key("metadata"), key(map), key(name)]).collect()
            }
        };
        maps.into_iter().flat_map(own).map(Path).collect()
    };
    object.ignored = object.ignored.iter().flat_map(narrowed).collect();
}
