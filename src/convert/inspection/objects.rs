//! What one object tells by itself.

use serde_json::Value as Json;

use super::{Finding, Risk};
use crate::base::json::{entries, items, text};
use crate::base::sorted::SortedSet;
use crate::convert::argocd::{Manifest, SyncOption, annotation, is_excluded_by_default};
use crate::convert::kubernetes::{Catalog, Identity, Scope};

/// A client-side apply keeps a copy of the object in an annotation, and those hold 256 KiB in all.
/// The rest is for other annotations, and for what Go's JSON escapes.
pub(super) const LARGEST_CLIENT_SIDE: usize = 240_000;
/// What charts give as a `caBundle` until a controller writes the real one: nothing, or a line break.
const EMPTY_BUNDLES: [&str; 2] = ["", "Cg=="];

pub(super) fn findings(manifest: &Manifest) -> Vec<Finding> {
    let identity = manifest.identity();
    let body = &manifest.body;
    let mut found = Vec::new();
    if is_too_large(body) {
        found.push(Finding::new(Risk::LargeObject, &identity));
    }
    if manifest.is_hook {
        return found;
    }
    if is_excluded_by_default(&identity.kind) {
        found.push(Finding::new(Risk::ExcludedKind, &identity));
    }
    if identity.kind.is("batch", "Job") && !body["spec"]["ttlSecondsAfterFinished"].is_null() {
        found.push(Finding::new(Risk::ExpiringJob, &identity));
    }
    let filled_in = filled_in(&identity, body);
    if !filled_in.is_empty() {
        found.push(Finding::new(Risk::FilledIn, &identity).with_fields(filled_in));
    }
    found
}

fn is_too_large(object: &Json) -> bool {
    let own = annotation::listed(object, annotation::SYNC_OPTIONS);
    let keeps_no_copy = [SyncOption::ServerSideApply, SyncOption::Replace];
    !keeps_no_copy.iter().any(|option| own.contains(&option.as_str()))
        && object.to_string().len() > LARGEST_CLIENT_SIDE
}

/// The fields that the chart leaves blank, and that the server or a controller then fills or drops.
fn filled_in(identity: &Identity, object: &Json) -> Vec<String> {
    let mut bundles = Vec::new();
    let mut fields = Vec::new();
    match (identity.kind.group.as_str(), identity.kind.kind.as_str()) {
        ("admissionregistration.k8s.io", _) => {
            let positions = 0..items(&object["webhooks"]).len();
            bundles.extend(positions.map(|at| format!("/webhooks/{at}/clientConfig/caBundle")));
        }
        ("apiregistration.k8s.io", "APIService") => bundles.push("/spec/caBundle".to_owned()),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => {
            bundles.push("/spec/conversion/webhook/clientConfig/caBundle".to_owned());
            if object["spec"]["preserveUnknownFields"] == false {
                fields.push("/spec/preserveUnknownFields".to_owned());
            }
            for list in ["/spec/names/shortNames", "/spec/names/categories"] {
                if object.pointer(list).and_then(Json::as_array).is_some_and(Vec::is_empty) {
                    fields.push(list.to_owned());
                }
            }
        }
        ("rbac.authorization.k8s.io", "ClusterRole") => {
            let has_empty_rules = object.get("rules").is_some_and(|rules| items(rules).is_empty());
            if object["aggregationRule"].is_object() && has_empty_rules {
                fields.push("/rules".to_owned());
            }
        }
        _ => {}
    }
    for bundle in bundles {
        if object.pointer(&bundle).is_some_and(|given| EMPTY_BUNDLES.contains(&text(given))) {
            fields.push(bundle);
        }
    }
    fields
}

/// Where an object lands. A custom kind that names no namespace is taken to have one.
pub(super) fn namespace_of<'a>(object: &'a Identity, default: &'a str) -> Option<&'a str> {
    if Catalog::default().scope(&object.kind) == Some(Scope::Cluster) {
        return None;
    }
    Some(object.namespace.as_deref().unwrap_or(default))
}

/// The namespaces that something in `value` selects by the label `name`.
pub fn selected_namespaces(value: &Json) -> SortedSet<String> {
    let mut names = SortedSet::new();
    for (key, inner) in entries(value) {
        if key.to_ascii_lowercase().ends_with("namespaceselector") {
            names.extend(inner["matchLabels"]["name"].as_str().map(str::to_owned));
            for test in items(&inner["matchExpressions"]).iter().filter(|it| it["key"] == "name") {
                names.extend(items(&test["values"]).iter().map(|name| text(name).to_owned()));
            }
        } else {
            names.extend(selected_namespaces(inner));
        }
    }
    names.extend(items(value).iter().flat_map(selected_namespaces));
    names
}
