//! How two versions of an object differ, and what that does to a cluster.

use std::fmt::{self, Write};

use serde::Serialize;
use serde_json::Value as Json;

use super::{GroupKind, SECRET_FIELDS, is_secret};
use crate::base::secret_names::looks_secret;
use crate::base::sorted::SortedMap;
use crate::terraform::value::{Path, PathStep};

/// Where a client-side apply keeps a copy of the whole object.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct FieldChange {
    /// For people: `spec.containers[web].image`.
    pub path: String,
    /// The same place as a JSON pointer, with list items by position.
    pub pointer: String,
    pub before: Side,
    pub after: Side,
    pub restarts_pods: bool,
    pub immutable: bool,
}

/// What a field holds on one side. In JSON it is null, `"(hidden)"` or the value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Side {
    Absent,
    Hidden,
    Shown(Json),
}

const HIDDEN: &str = "(hidden)";

impl FieldChange {
    pub fn hide(&mut self) {
        for side in [&mut self.before, &mut self.after] {
            if *side != Side::Absent {
                *side = Side::Hidden;
            }
        }
    }
}

impl fmt::Display for FieldChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} -> {}", self.path, self.before, self.after)?;
        let marks = [(self.restarts_pods, "restarts pods"), (self.immutable, "immutable")];
        marks.iter().filter(|(holds, _)| *holds).try_for_each(|(_, mark)| write!(f, " [{mark}]"))
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST: usize = 100;
        match self {
            Self::Absent => f.write_str("(none)"),
            Self::Hidden => f.write_str(HIDDEN),
            Self::Shown(value) => {
                let text = value.to_string();
                let end = text.floor_char_boundary(LONGEST);
                write!(f, "{}{}", &text[..end], if end < text.len() { "…" } else { "" })
            }
        }
    }
}

impl Serialize for Side {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Absent => serializer.serialize_none(),
            Self::Hidden => serializer.serialize_str(HIDDEN),
            Self::Shown(value) => value.serialize(serializer),
        }
    }
}

pub fn group_kind(object: &Json) -> GroupKind {
    let api_version = object["apiVersion"].as_str().unwrap_or_default();
    let group = api_version.split_once('/').map_or("", |(group, _)| group);
    GroupKind::new(group, object["kind"].as_str().unwrap_or_default())
}

/// The fields that differ. Null counts as absent, and list items with names are matched by name.
/// A Secret's data is hidden, and so is text under a name such as `password`.
pub fn compare(before: &Json, after: &Json) -> Vec<FieldChange> {
    let mut comparison = Comparison {
        kind: group_kind(after),
        is_frozen: before["immutable"] == true,
        has_pods: runs_pods(before) || runs_pods(after),
        steps: Vec::new(),
        changes: Vec::new(),
    };
    comparison.walk(before, after);
    comparison.changes
}

/// Whether its controller replaces the pods when `spec.template` changes.
pub fn runs_pods(object: &Json) -> bool {
    let leaves_them = ["Job", "ReplicaSet", "ReplicationController"];
    object["spec"]["template"]["spec"]["containers"].is_array()
        && !leaves_them.iter().any(|kind| object["kind"] == *kind)
}

/// A step into both sides, with the name of the item that it leads to if that has one.
struct Step<'a>(PathStep, Option<&'a str>);

struct Comparison<'a> {
    kind: GroupKind,
    /// Whether it is a ConfigMap or Secret that says `immutable`.
    is_frozen: bool,
    has_pods: bool,
    steps: Vec<Step<'a>>,
    changes: Vec<FieldChange>,
}

impl<'a> Comparison<'a> {
    fn walk(&mut self, before: &'a Json, after: &'a Json) {
        let entries = |side: &'a Json| side.as_object().into_iter().flatten();
        let items = |side: &'a Json| side.as_array().map_or(&[][..], Vec::as_slice);
        match (before, after) {
            _ if before == after => {}
            (Json::Number(old), Json::Number(new))
                if old.is_f64() != new.is_f64() && old.as_f64() == new.as_f64() => {}
            (Json::Object(_) | Json::Null, Json::Object(_) | Json::Null) => {
                let found = self.changes.len();
                let gone = entries(before).filter(|(key, _)| after.get(key).is_none());
                for (key, _) in entries(after).chain(gone) {
                    self.enter(Step(key.as_str().into(), None), &before[key], &after[key]);
                }
                // `emptyDir: {}` and `podSelector: {}` say something by being there.
                if found == self.changes.len() && before.is_null() != after.is_null() {
                    let keys = self.keys();
                    let holds_entries = ["annotations", "labels", "data", "stringData"];
                    if !keys.last().is_some_and(|key| holds_entries.contains(key)) {
                        self.record(before, after);
                    }
                }
            }
            (Json::Array(_) | Json::Null, Json::Array(_) | Json::Null) => {
                self.lists(items(before), items(after));
            }
            _ => self.record(before, after),
        }
    }

    fn enter(&mut self, step: Step<'a>, before: &'a Json, after: &'a Json) {
        self.steps.push(step);
        self.walk(before, after);
        self.steps.pop();
    }

    fn lists(&mut self, before: &'a [Json], after: &'a [Json]) {
        let at = |list: &'a [Json], index: Option<usize>| {
            index.and_then(|index| list.get(index)).unwrap_or(&Json::Null)
        };
        let (Some(old), Some(new)) = (positions(before), positions(after)) else {
            for index in 0..before.len().max(after.len()) {
                let name = at(after, Some(index))["name"].as_str();
                let name = name.or_else(|| at(before, Some(index))["name"].as_str());
                let step = Step(index.into(), name.filter(|name| looks_secret(name)));
                self.enter(step, at(before, Some(index)), at(after, Some(index)));
            }
            return;
        };
        let shared = |list: &[Json], other: &SortedMap<&str, usize>| -> Json {
            list.iter().filter_map(name).filter(|name| other.contains_key(name)).collect()
        };
        let old_order = shared(before, &new);
        let new_order = shared(after, &old);
        if old_order != new_order {
            self.record(&old_order, &new_order);
        }
        let gone = before.iter().filter_map(name).filter(|name| !new.contains_key(name));
        for name in after.iter().filter_map(name).chain(gone) {
            let was = old.get(name).copied();
            let is = new.get(name).copied();
            let step = Step(is.or(was).unwrap_or_default().into(), Some(name));
            self.enter(step, at(before, was), at(after, is));
        }
    }

    fn keys(&self) -> Vec<&str> {
        let keys = self.steps.iter().filter_map(|step| match &step.0 {
            PathStep::Key(key) => Some(&**key),
            PathStep::Index(_) | PathStep::Every => None,
        });
        keys.collect()
    }

    fn record(&mut self, before: &Json, after: &Json) {
        let mut path = String::new();
        for Step(step, name) in &self.steps {
            let dot = if path.is_empty() { "" } else { "." };
            // Writing to a string cannot fail.
            let _ = match (step, name) {
                (_, Some(name)) => write!(path, "[{name}]"),
                (PathStep::Key(key), _) if key.contains(['.', '/', ' ', '[']) => {
                    write!(path, "[{key:?}]")
                }
                (PathStep::Key(key), _) => write!(path, "{dot}{key}"),
                (PathStep::Index(index), _) => write!(path, "[{index}]"),
                (PathStep::Every, _) => write!(path, "[*]"),
            };
        }
        let pointer = Path(self.steps.iter().map(|step| step.0.clone()).collect()).json_pointer();
        let side = |it: &Json| if it.is_null() { Side::Absent } else { Side::Shown(it.clone()) };
        let keys = self.keys();
        let is_pod_image = self.kind.is("", "Pod") && keys == ["spec", "containers", "image"];
        let mut change = FieldChange {
            path,
            pointer,
            before: side(before),
            after: side(after),
            restarts_pods: is_pod_image || self.has_pods && keys.starts_with(&["spec", "template"]),
            immutable: self.is_immutable(&keys),
        };
        // A map or list that takes another type's place is not looked into, so it may hold anything.
        let changes_shape = [before, after].iter().all(|side| !side.is_null())
            && (before.is_object() != after.is_object() || before.is_array() != after.is_array());
        if changes_shape || self.may_be_secret(&keys) {
            change.hide();
        }
        self.changes.push(change);
    }

    fn may_be_secret(&self, keys: &[&str]) -> bool {
        let is_data = keys.first().is_some_and(|key| SECRET_FIELDS.contains(key));
        let is_named_so = match &self.steps[..] {
            [.., Step(_, Some(name)), Step(PathStep::Key(key), _)] if &**key == "value" => {
                looks_secret(name)
            }
            [.., Step(PathStep::Key(key), _)] => looks_secret(key),
            _ => false,
        };
        is_secret(&self.kind) && is_data || is_named_so || keys.last() == Some(&LAST_APPLIED)
    }

    fn is_immutable(&self, keys: &[&str]) -> bool {
        match (self.kind.group.as_str(), self.kind.kind.as_str(), keys) {
            (
                "",
                "ConfigMap" | "Secret",
                ["data" | "binaryData" | "stringData" | "immutable", ..],
            ) => self.is_frozen,
            ("", "PersistentVolumeClaim", ["spec", field, ..]) => {
                !["resources", "volumeAttributesClassName"].contains(field)
            }
            ("", "Pod", ["spec", field, ..]) => {
                keys.last() != Some(&"image")
                    && !["activeDeadlineSeconds", "tolerations"].contains(field)
            }
            (group, kind, _) => IMMUTABLE.iter().any(|(in_group, kinds, fields)| {
                let starts = |field: &str| keys.starts_with(&field.split('.').collect::<Vec<_>>());
                *in_group == group
                    && kinds.split(' ').any(|known| known == kind)
                    && fields.split(' ').any(starts)
            }),
        }
    }
}

/// A group, its kinds, and their fields that cannot be updated.
const IMMUTABLE: [(&str, &str, &str); 14] = [
    ("", "Secret", "type"),
    ("", "Service", "spec.clusterIP spec.clusterIPs spec.loadBalancerClass"),
    ("", "PersistentVolume", "spec.csi spec.nfs spec.hostPath spec.local spec.nodeAffinity"),
    ("", "PersistentVolume", "spec.awsElasticBlockStore spec.gcePersistentDisk spec.volumeMode"),
    ("apps", "Deployment DaemonSet ReplicaSet StatefulSet", "spec.selector"),
    ("apps", "StatefulSet", "spec.serviceName spec.volumeClaimTemplates spec.podManagementPolicy"),
    ("batch", "Job", "spec.selector spec.template spec.completions spec.completionMode"),
    ("rbac.authorization.k8s.io", "RoleBinding ClusterRoleBinding", "roleRef"),
    ("storage.k8s.io", "StorageClass", "provisioner parameters reclaimPolicy volumeBindingMode"),
    ("storage.k8s.io", "CSIDriver", "spec.attachRequired spec.volumeLifecycleModes"),
    ("scheduling.k8s.io", "PriorityClass", "value preemptionPolicy"),
    ("networking.k8s.io", "IngressClass", "spec.controller"),
    ("node.k8s.io", "RuntimeClass", "handler"),
    ("apiextensions.k8s.io", "CustomResourceDefinition", "spec.scope spec.names.kind"),
];

fn name(item: &Json) -> Option<&str> {
    item["name"].as_str()
}

/// `None` unless each item has a name of its own.
fn positions(list: &[Json]) -> Option<SortedMap<&str, usize>> {
    let named = list.iter().enumerate().map(|(index, item)| Some((name(item)?, index)));
    named.collect::<Option<SortedMap<_, _>>>().filter(|found| found.len() == list.len())
}

#[cfg(test)]
mod tests;
