//! Which lists of Kubernetes' own kinds a patch merges item by item. It replaces any other whole.

use super::{GroupKind, is_built_in};

const MERGED_BY_NAME: [&str; 9] = [
    "containers",
    "env",
    "initContainers",
    "matchConditions",
    "resourceClaims",
    "schedulingGates",
    "variables",
    "volumes",
    "webhooks",
];

/// The key that tells the items of the list `field` apart. `parent` is the field that holds it.
pub fn merge_key(kind: &str, parent: &str, field: &str) -> Option<&'static str> {
    Some(match (kind, parent, field) {
        (_, "containers" | "initContainers", "ports") => "containerPort",
        ("Service", "spec", "ports") => "port",
        (_, _, "volumeMounts") => "mountPath",
        (_, _, "volumeDevices") => "devicePath",
        (_, _, "hostAliases") => "ip",
        (_, _, "topologySpreadConstraints") => "topologyKey",
        (_, _, "ownerReferences") => "uid",
        (_, "spec", "imagePullSecrets") | ("ServiceAccount", _, "secrets") => "name",
        _ if MERGED_BY_NAME.contains(&field) => "name",
        _ => return None,
    })
}

/// The list that Argo CD would keep whole, as it is live, in order to ignore a part of one item.
/// `steps` lead to the ignored field, with `None` for a step into a list.
pub fn frozen_list<'a>(kind: &GroupKind, steps: &[Option<&'a str>]) -> Option<&'a str> {
    let mut parent = "";
    let mut field = "";
    for step in steps {
        match step {
            Some(key) => parent = std::mem::replace(&mut field, key),
            None if is_built_in(kind) && merge_key(&kind.kind, parent, field).is_some() => {}
            // No object is a list, and a StatefulSet's claim templates cannot change anyway.
            None if ["", "volumeClaimTemplates"].contains(&field) => return None,
            None => return Some(field),
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frozen<'a>(group: &str, kind: &str, path: &'a str) -> Option<&'a str> {
        let steps = path.split('.').map(|step| (step != "*").then_some(step));
        frozen_list(&GroupKind::new(group, kind), &steps.collect::<Vec<_>>())
    }

    #[test]
    fn only_a_list_that_is_replaced_whole_freezes() {
        assert_eq!(frozen("example.com", "Route", "spec.containers.*.image"), Some("containers"));
        assert_eq!(frozen("", "Pod", "spec.containers.*.image"), None);
        assert_eq!(frozen("", "Pod", "spec.containers.*.args.*"), Some("args"));
        assert_eq!(frozen("example.com", "Route", "spec.routes"), None);
        assert_eq!(frozen("example.com", "Route", "*.status"), None);
        assert_eq!(frozen("apps", "StatefulSet", "spec.volumeClaimTemplates.*.metadata"), None);
    }
}
