//! Reads what was built in a cluster, and compares two such results.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;
use serde_json::Value;

use crate::lab::Cluster;

/// By [`key`].
pub type Objects = BTreeMap<String, Value>;

/// The server allocates node ports from above this band.
const CHOSEN_NODE_PORTS: std::ops::Range<u64> = 30_000..30_086;

macro_rules! pattern {
    ($name:ident = $($part:literal)|+) => {
        static $name: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(&[$($part),+].join("|")).expect("a valid pattern"));
    };
}

// What the server, a controller or the applying tool adds on its own.
pattern!(
    NOISE = r"^(/spec/volumeClaimTemplates/\d+)?/status$"
        | r"^/metadata/(uid|resourceVersion|generation|creationTimestamp|managedFields)$"
        | r"/annotations/(argocd\.argoproj\.io/|meta\.helm\.sh/|deployment\.kubernetes\.io/)"
        | r"/annotations/(kubectl\.kubernetes\.io/last-applied|deprecated\.daemonset)"
        | r"/annotations/autoscaling\.alpha\.kubernetes\.io/(conditions|current-metrics)$"
        | r"^/metadata/labels/app\.kubernetes\.io/managed-by$"
        | r"controller-uid$"
);
pattern!(CLUSTER_IP = r"^/spec/clusterIP(s/\d+)?$");
pattern!(NODE_PORT = r"^/spec/.*[nN]odePort$");
pattern!(TOKEN_VOLUME = r"kube-api-access-\w+");

/// A string field, or nothing.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// `Kind/namespace/name`, from something that has a `name` and perhaps a `namespace`.
pub(super) fn key(kind: &str, named: &Value) -> String {
    format!("{kind}/{}/{}", text(&named["namespace"]), text(&named["name"]))
}

/// The live form of everything that a client wrote, less Argo CD's and Helm's own records.
pub fn live_objects(cluster: &Cluster) -> Result<Objects> {
    let mut written: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for event in cluster.writes()? {
        let mut target = event["objectRef"].clone();
        if target["resource"] == "namespaces" {
            target["namespace"] = Value::Null;
        }
        let base = match text(&target["apiGroup"]) {
            "" => "/api".to_owned(),
            group => format!("/apis/{group}"),
        };
        let version = text(&target["apiVersion"]);
        let resource = text(&target["resource"]);
        if resource != "events" && target["namespace"] != "argocd" {
            let names = written.entry(format!("{base}/{version}/{resource}")).or_default();
            names.insert(key("", &target));
        }
    }
    let mut objects = Objects::new();
    for (path, names) in written {
        let list = cluster.api().get(&path)?;
        let kind = text(&list["kind"]).strip_suffix("List").unwrap_or_default();
        for item in list["items"].as_array().into_iter().flatten() {
            if names.contains(&key("", &item["metadata"])) && item["type"] != "helm.sh/release.v1" {
                let mut item = item.clone();
                (item["apiVersion"], item["kind"]) = (list["apiVersion"].clone(), kind.into());
                objects.insert(key(kind, &item["metadata"]), item);
            }
        }
    }
    Ok(objects)
}

/// The objects are the same in every field that somebody chose.
pub fn assert_same(expected: &Objects, actual: &Objects) -> Result<()> {
    ensure!(!expected.is_empty(), "there is nothing to compare");
    let mut faults = Vec::new();
    for key in expected.keys().chain(actual.keys()).collect::<BTreeSet<_>>() {
        match (expected.get(key).map(leaves), actual.get(key).map(leaves)) {
            (Some(wanted), Some(found)) => {
                for path in wanted.keys().chain(found.keys()).collect::<BTreeSet<_>>() {
                    let [wanted, found] =
                        [&wanted, &found].map(|all| all.get(path).map_or("nothing", |leaf| leaf));
                    if wanted != found {
                        faults.push(format!("{key} {path}: expected {wanted}, found {found}"));
                    }
                }
            }
            (Some(_), None) => faults.push(format!("missing: {key}")),
            (None, _) => faults.push(format!("extra: {key}")),
        }
    }
    ensure!(faults.is_empty(), "the clusters differ:\n{}", faults.join("\n"));
    Ok(())
}

fn leaves(object: &Value) -> BTreeMap<String, String> {
    let mut leaves = BTreeMap::new();
    let mut pending = vec![(String::new(), object)];
    while let Some((path, value)) = pending.pop() {
        match value {
            _ if is_noise(&path, value) => {}
            Value::Object(entries) if !entries.is_empty() => {
                pending.extend(entries.iter().map(|(key, part)| (format!("{path}/{key}"), part)));
            }
            Value::Object(_) if path.ends_with("/annotations") || path.ends_with("/labels") => {}
            Value::Array(items) if !items.is_empty() => {
                let items = items.iter().enumerate();
                pending.extend(items.map(|(index, item)| (format!("{path}/{index}"), item)));
            }
            _ => {
                let leaf = TOKEN_VOLUME.replace(&value.to_string(), "kube-api-access").into_owned();
                leaves.insert(path, leaf);
            }
        }
    }
    leaves
}

fn is_noise(path: &str, value: &Value) -> bool {
    let is_chosen = value.as_u64().is_some_and(|port| CHOSEN_NODE_PORTS.contains(&port));
    NOISE.is_match(path)
        || (CLUSTER_IP.is_match(path) && value != "None")
        || (NODE_PORT.is_match(path) && !is_chosen)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(expected: Value, actual: Value, same: bool) {
        let only = |object| Objects::from([("a".to_owned(), object)]);
        assert_eq!(assert_same(&only(expected), &only(actual)).is_ok(), same);
    }

    #[test]
    fn chosen_fields_count() {
        check(json!({"data": {"a": "1"}}), json!({"data": {"a": 1}}), false);
        check(json!({"spec": {"a": {}}}), json!({"spec": {}}), false);
        check(json!({"spec": {"clusterIP": "None"}}), json!({"spec": {"clusterIP": "a"}}), false);
    }

    #[test]
    fn assigned_fields_do_not() {
        check(json!({"metadata": {"uid": "a"}}), json!({"metadata": {"uid": "b"}}), true);
        check(json!({"spec": {"clusterIP": "a"}}), json!({"spec": {"clusterIP": "b"}}), true);
    }
}
