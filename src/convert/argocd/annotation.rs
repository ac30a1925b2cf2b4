//! The annotations that Argo CD acts on.

use serde_json::Value as Json;

use crate::base::json::text;

/// What starts the names of Argo CD's own.
pub const PREFIX: &str = "argocd.argoproj.io/";
pub const COMPARE_OPTIONS: &str = "argocd.argoproj.io/compare-options";
/// The value of [`COMPARE_OPTIONS`] without which defaults in lists read as changes server-side.
pub const SERVER_SIDE_DIFF: &str = "ServerSideDiff=true";
pub const HOOK: &str = "argocd.argoproj.io/hook";
pub const IGNORE_HEALTH: &str = "argocd.argoproj.io/ignore-healthcheck";
pub const REFRESH: &str = "argocd.argoproj.io/refresh";
pub const SKIP_RECONCILE: &str = "argocd.argoproj.io/skip-reconcile";
pub const TRACKING_ID: &str = "argocd.argoproj.io/tracking-id";
pub const HANDOVER: &str = "tf2argo/handover";
pub const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";
pub const SYNC_WAVE: &str = "argocd.argoproj.io/sync-wave";
pub const HELM_HOOK: &str = "helm.sh/hook";
pub const HELM_HOOK_DELETE_POLICY: &str = "helm.sh/hook-delete-policy";
pub const HELM_HOOK_WEIGHT: &str = "helm.sh/hook-weight";
/// The health check in `argocd-cm.patch.yaml` holds later waves for a child that has this.
pub const GATE: &str = "tf2argo/gate";
/// On an Application: the risks of its chart that `verify` and `adopt` let pass.
pub const ACCEPT: &str = "tf2argo/accept";

/// Empty if the object does not have it.
pub fn read<'a>(object: &'a Json, name: &str) -> &'a str {
    text(&object["metadata"]["annotations"][name])
}

/// The words of an annotation that lists them with commas.
pub fn listed<'a>(object: &'a Json, name: &str) -> Vec<&'a str> {
    read(object, name).split(',').map(str::trim).filter(|word| !word.is_empty()).collect()
}

pub fn wave(object: &Json) -> i64 {
    let names = [SYNC_WAVE, HELM_HOOK_WEIGHT];
    names.iter().find_map(|name| read(object, name).parse().ok()).unwrap_or(0)
}

/// A hook is run by a sync, or skipped, but is no part of what an Application keeps in sync.
pub fn is_hook(object: &Json) -> bool {
    let annotations = &object["metadata"]["annotations"];
    annotations[HOOK].is_string()
        || annotations[HELM_HOOK].as_str().is_some_and(|hook| hook != "crd-install")
}
