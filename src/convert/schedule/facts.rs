//! What an object or release makes, and what it names, as far as order is concerned.

use crate::convert::kubernetes::Identity;
use crate::convert::kubernetes::{GroupKind, Object, is_built_in};
use crate::convert::providers::Payload;
use crate::convert::providers::release::Release;
use crate::terraform::value::{Coercion, Data, Formula, Operation, Value};

/// Fields that hold the name of an object of a kind.
const NAME_FIELDS: [(&str, &str); 8] = [
    ("serviceAccountName", "ServiceAccount"),
    ("serviceAccount", "ServiceAccount"),
    ("claimName", CLAIM),
    ("secretName", "Secret"),
    ("priorityClassName", "PriorityClass"),
    ("runtimeClassName", "RuntimeClass"),
    ("storageClassName", "StorageClass"),
    ("ingressClassName", "IngressClass"),
];
/// Fields that hold something with the `name` of an object of a kind.
const REFERENCE_FIELDS: [(&str, &str); 7] = [
    ("configMap", "ConfigMap"),
    ("configMapRef", "ConfigMap"),
    ("configMapKeyRef", "ConfigMap"),
    ("secret", "Secret"),
    ("secretRef", "Secret"),
    ("secretKeyRef", "Secret"),
    ("imagePullSecrets", "Secret"),
];
const WORKLOADS: [&str; 8] = [
    "Deployment",
    "StatefulSet",
    "DaemonSet",
    "ReplicaSet",
    "ReplicationController",
    "Job",
    "CronJob",
    "Pod",
];
pub const CLAIM: &str = "PersistentVolumeClaim";
/// What a release's values may name for its pods to use.
pub const USED_BY_PODS: [&str; 6] =
    ["ServiceAccount", "ConfigMap", "Secret", CLAIM, "PriorityClass", "StorageClass"];

/// An object by kind, namespace and name. The last two may be unknown.
pub type Mention = Identity<Value>;

/// A field that names an object seldom tells its group, so the group is left empty.
pub fn mention(kind: &str, namespace: Option<&Value>, name: &Value) -> Mention {
    let name = match name.formula() {
        Some(Formula::Coerce(Coercion::OmitZero, name)) => name,
        _ => name,
    };
    let is_cluster_scoped = kind == "Namespace" || kind.ends_with("Class");
    let namespace = if is_cluster_scoped { None } else { namespace.cloned() };
    Identity::new(GroupKind::new("", kind), namespace, name.clone())
}

pub fn is_workload(kind: &GroupKind) -> bool {
    WORKLOADS.contains(&kind.kind.as_str()) && is_built_in(kind)
        || kind.is("argoproj.io", "Rollout")
}

/// The Secret that a controller makes from this object.
pub fn secret_made_by(object: &Object) -> Option<Mention> {
    let name = match object.kind() {
        "Certificate" => object.body.at(&["spec", "secretName"]),
        "ExternalSecret" => object.body.at(&["spec", "target", "name"]).or(object.name()),
        "SealedSecret" | "OnePasswordItem" => object.name(),
        "VaultStaticSecret" | "VaultDynamicSecret" => {
            object.body.at(&["spec", "destination", "name"])
        }
        _ => None,
    };
    Some(mention("Secret", object.namespace(), name?))
}

/// The objects that must exist for this one to become healthy.
pub fn named_by(object: &Object, kind: &GroupKind) -> Vec<Mention> {
    let mut found = Vec::new();
    if kind.is_crd() {
        return found;
    }
    let namespace = object.namespace();
    let Some(spec) = object.body.get("spec") else { return found };
    let runs_pods = is_workload(kind);
    each_field(spec, &mut |field, value| {
        let named = NAME_FIELDS
            .iter()
            .find(|(known, _)| *known == field)
            .map(|(_, kind)| (*kind, vec![value]));
        let referred = || {
            let (_, kind) = REFERENCE_FIELDS.iter().find(|(known, _)| *known == field)?;
            let holders = value.as_items().unwrap_or(std::slice::from_ref(value));
            Some((*kind, holders.iter().filter_map(|holder| holder.get("name")).collect()))
        };
        // Elsewhere such a field may as well name what the object makes.
        let counts = |(kind, _): &(&str, _)| runs_pods || kind.ends_with("Class") || *kind == CLAIM;
        if let Some((kind, names)) = named.or_else(referred).filter(counts) {
            found.extend(
                names
                    .into_iter()
                    .filter(|name| name.ty().is_primitive())
                    .map(|name| mention(kind, namespace, name)),
            );
        }
    });
    if let Some(store) = spec.get("secretStoreRef") {
        let kind = store.get("kind").and_then(Value::as_str).unwrap_or("SecretStore");
        let namespace = if kind == "SecretStore" { namespace } else { None };
        found.extend(store.get("name").map(|name| mention(kind, namespace, name)));
    }
    if let Some(target) = spec.get("scaleTargetRef") {
        let kind = target.get("kind").and_then(Value::as_str).unwrap_or("Deployment");
        found.extend(target.get("name").map(|name| mention(kind, namespace, name)));
    }
    found
}

/// The claims that a StatefulSet takes over if they exist.
pub fn claims_adopted_by(object: &Object) -> Vec<Mention> {
    let templates = object
        .body
        .at(&["spec", "volumeClaimTemplates"])
        .and_then(Value::as_items)
        .unwrap_or_default();
    let claim = |template: &Value| {
        let ordinal =
            Value::call(Operation::Ordinal, crate::terraform::value::Type::String, Vec::new());
        let name = [
            template.at(&["metadata", "name"])?.clone(),
            "-".into(),
            object.name()?.clone(),
            "-".into(),
            ordinal,
        ];
        Some(mention(CLAIM, object.namespace(), &Value::text(name)))
    };
    templates.iter().filter_map(claim).collect()
}

/// The accounts that a binding grants something to.
pub fn accounts_bound_by(object: &Object) -> Vec<Mention> {
    let subjects = object.body.get("subjects").and_then(Value::as_items).unwrap_or_default();
    let accounts = subjects
        .iter()
        .filter(|subject| subject.get("kind").and_then(Value::as_str) == Some("ServiceAccount"));
    let account = |subject: &Value| {
        Some(mention(
            "ServiceAccount",
            subject.get("namespace").or(object.namespace()),
            subject.get("name")?,
        ))
    };
    accounts.filter_map(account).collect()
}

/// The Services that the API server calls for this object.
pub fn services_called_by(object: &Object) -> Vec<Mention> {
    let mut found = Vec::new();
    if object.kind().ends_with("WebhookConfiguration") || object.kind() == "APIService" {
        each_field(&object.body, &mut |field, service| {
            if field == "service"
                && let Some(name) = service.get("name")
            {
                found.push(mention("Service", service.get("namespace"), name));
            }
        });
    }
    found
}

pub fn pod_labels(object: &Object) -> Option<&Value> {
    let keys: &[&str] = if object.kind() == "Pod" {
        &["metadata", "labels"]
    } else {
        &["spec", "template", "metadata", "labels"]
    };
    object.body.at(keys)
}

pub fn is_load_balancer(object: &Object) -> bool {
    let ty = object.body.at(&["spec", "type"]);
    object.kind() == "Service" && ty.is_some_and(|ty| may_be_equal(ty, &"LoadBalancer".into()))
}

/// Every known string in a release's values.
pub fn strings_in(release: &Release) -> Vec<Value> {
    fn gather(value: &Value, found: &mut Vec<Value>) {
        found.extend(value.as_str().map(|_| value.clone()));
        for part in value.parts() {
            gather(part, found);
        }
    }
    let mut found = Vec::new();
    for layer in &release.values.layers {
        gather(&layer.values, &mut found);
    }
    gather(&release.values.inline, &mut found);
    found
}

/// Goes through the fields at every depth, also in branches and loops.
fn each_field<'v>(value: &'v Value, visit: &mut dyn FnMut(&str, &'v Value)) {
    match value.data() {
        Data::Mapping(mapping) => {
            for (field, inner) in &mapping.entries {
                visit(field, inner);
                each_field(inner, visit);
            }
        }
        Data::Sequence(sequence) => {
            for item in &sequence.items {
                each_field(item, visit);
            }
        }
        Data::Unknown(unknown) => {
            for operand in unknown.formula.operands() {
                each_field(operand, visit);
            }
        }
        _ => {}
    }
}

/// The known text at a string's start and at its end.
fn ends(text: &Value) -> [&str; 2] {
    [text.text_parts().first(), text.text_parts().last()]
        .map(|part| part.and_then(Value::as_str).unwrap_or_default())
}

/// Whether two strings are equal for some values of what is unknown in them.
pub fn may_be_equal(left: &Value, right: &Value) -> bool {
    if let (Some(left), Some(right)) = (left.as_str(), right.as_str()) {
        return left == right;
    }
    if let Some(crate::terraform::value::Formula::Conditional(_, then, otherwise)) = left.formula()
    {
        return may_be_equal(then, right) || may_be_equal(otherwise, right);
    }
    let ([left_start, left_end], [right_start, right_end]) = (ends(left), ends(right));
    let fits =
        |a: &str, b: &str, a_is_whole: bool, b_is_whole: bool, holds: fn(&str, &str) -> bool| {
            (!b_is_whole && holds(a, b)) || (!a_is_whole && holds(b, a))
        };
    let left_is_whole = left.as_str().is_some();
    let right_is_whole = right.as_str().is_some();
    !left.is_null()
        && !right.is_null()
        && fits(left_start, right_start, left_is_whole, right_is_whole, |text, start| {
            text.starts_with(start)
        })
        && fits(left_end, right_end, left_is_whole, right_is_whole, |text, end| text.ends_with(end))
}

/// The kinds whose definitions a payload cannot be created without.
pub fn custom_kinds(payload: &Payload) -> Vec<GroupKind> {
    let kinds = match payload {
        Payload::Object(object) => vec![object.group_kind()],
        Payload::Release(release) => release.uses.clone(),
    };
    kinds.into_iter().filter(|kind| !is_built_in(kind)).collect()
}

/// `pattern` may have the kind `*`, and a group that starts with `*.`.
pub fn covers(pattern: &GroupKind, kind: &GroupKind) -> bool {
    let in_group = pattern
        .group
        .strip_prefix('*')
        .map_or(pattern.group == kind.group, |end| kind.group.ends_with(end));
    in_group && (pattern.kind == "*" || pattern.kind == kind.kind)
}
