//! Moves an object from an API that Kubernetes has removed to the one that replaced it.

mod crd;
mod edit;
mod ingress;
mod workloads;

pub(super) use crd::placeholder_schema;
pub use crd::repair_crd;

use super::Object;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::terraform::value::Value;

#[derive(Debug)]
pub enum Upgrade {
    /// The API has not been removed.
    Current,
    /// The object has been rewritten. Holds the warning.
    Done(Diagnostic),
    /// The object is unchanged. Holds the error.
    Impossible(Diagnostic),
}

/// Gives the body for the new API, or what the author must do first.
type Rewrite = fn(&Value) -> Result<Value, &'static str>;

struct Removal {
    api_versions: &'static [&'static str],
    kinds: &'static [&'static str],
    release: &'static str,
    /// Empty if nothing replaced it.
    successor: &'static str,
    rewrite: Rewrite,
}

macro_rules! removals {
    ($($from:expr, $kinds:expr, $release:literal, $to:literal, $rewrite:expr;)*) => {
        &[$(Removal {
            api_versions: &$from, kinds: &$kinds, release: $release, successor: $to,
            rewrite: $rewrite,
        },)*]
    };
}

const SAME: Rewrite = |body| Ok(body.clone());
const BY_HAND: Rewrite = |_| Err("rewrite it for that API, whose fields differ");
const NO_POLICIES: Rewrite = |_| Err("use Pod Security Admission labels on the namespace instead");

const REMOVALS: &[Removal] = removals! {
    ["extensions/v1beta1", "apps/v1beta1", "apps/v1beta2"],
        ["DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"],
        "1.16", "apps/v1", workloads::controller;
    ["extensions/v1beta1"], ["NetworkPolicy"], "1.16", "networking.k8s.io/v1", SAME;
    ["extensions/v1beta1"], ["PodSecurityPolicy"], "1.16", "", NO_POLICIES;
    ["batch/v2alpha1"], ["CronJob"], "1.21", "batch/v1", SAME;
    ["extensions/v1beta1", "networking.k8s.io/v1beta1"], ["Ingress"],
        "1.22", "networking.k8s.io/v1", ingress::rewrite;
    ["networking.k8s.io/v1beta1"], ["IngressClass"], "1.22", "networking.k8s.io/v1", SAME;
    ["rbac.authorization.k8s.io/v1beta1"],
        ["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"],
        "1.22", "rbac.authorization.k8s.io/v1", SAME;
    ["apiextensions.k8s.io/v1beta1"], ["CustomResourceDefinition"],
        "1.22", "apiextensions.k8s.io/v1", crd::rewrite;
    ["admissionregistration.k8s.io/v1beta1"],
        ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"],
        "1.22", "admissionregistration.k8s.io/v1", workloads::webhooks;
    ["apiregistration.k8s.io/v1beta1"], ["APIService"], "1.22", "apiregistration.k8s.io/v1", SAME;
    ["certificates.k8s.io/v1beta1"], ["CertificateSigningRequest"],
        "1.22", "certificates.k8s.io/v1", workloads::signing_request;
    ["coordination.k8s.io/v1beta1"], ["Lease"], "1.22", "coordination.k8s.io/v1", SAME;
    ["scheduling.k8s.io/v1beta1"], ["PriorityClass"], "1.22", "scheduling.k8s.io/v1", SAME;
    ["storage.k8s.io/v1beta1"], ["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment"],
        "1.22", "storage.k8s.io/v1", SAME;
    ["batch/v1beta1"], ["CronJob"], "1.25", "batch/v1", SAME;
    ["policy/v1beta1"], ["PodDisruptionBudget"], "1.25", "policy/v1", workloads::budget;
    ["policy/v1beta1"], ["PodSecurityPolicy"], "1.25", "", NO_POLICIES;
    ["discovery.k8s.io/v1beta1"], ["EndpointSlice"], "1.25", "discovery.k8s.io/v1", BY_HAND;
    ["events.k8s.io/v1beta1"], ["Event"], "1.25", "events.k8s.io/v1", BY_HAND;
    ["node.k8s.io/v1beta1"], ["RuntimeClass"], "1.25", "node.k8s.io/v1", SAME;
    ["autoscaling/v2beta1"], ["HorizontalPodAutoscaler"],
        "1.25", "autoscaling/v2", workloads::autoscaler;
    ["autoscaling/v2beta2"], ["HorizontalPodAutoscaler"], "1.26", "autoscaling/v2", SAME;
    ["flowcontrol.apiserver.k8s.io/v1beta1"], ["FlowSchema", "PriorityLevelConfiguration"],
        "1.26", "flowcontrol.apiserver.k8s.io/v1", workloads::flow_control;
    ["storage.k8s.io/v1beta1"], ["CSIStorageCapacity"], "1.27", "storage.k8s.io/v1", SAME;
    ["flowcontrol.apiserver.k8s.io/v1beta2"], ["FlowSchema", "PriorityLevelConfiguration"],
        "1.29", "flowcontrol.apiserver.k8s.io/v1", workloads::flow_control;
    ["flowcontrol.apiserver.k8s.io/v1beta3"], ["FlowSchema", "PriorityLevelConfiguration"],
        "1.32", "flowcontrol.apiserver.k8s.io/v1", workloads::flow_control;
};

/// Rewrites the object if its API is gone and there is exactly one right way to do so.
pub fn upgrade(object: &mut Object) -> Upgrade {
    let old = object.api_version();
    let kind = object.kind();
    let applies = |row: &&Removal| row.api_versions.contains(&old) && row.kinds.contains(&kind);
    let Some(Removal { release, successor, rewrite, .. }) = REMOVALS.iter().find(applies) else {
        return Upgrade::Current;
    };
    let removed = format!("Kubernetes {release} removed {kind} from `{old}`");
    match rewrite(&object.body) {
        Ok(body) => {
            object.body = body.sensitive_if(object.body.is_sensitive());
            object.set(&["apiVersion"], Some((*successor).into()));
            let message = format!("{removed}; it is written as `{successor}`");
            let hint = format!("move it to `{successor}` in Terraform too");
            Upgrade::Done(Diagnostic::warning(Code::RemovedApi, message).hint(hint))
        }
        Err(hint) => {
            let message = match *successor {
                "" => format!("{removed}, and nothing replaces it"),
                _ => format!("{removed}; `{successor}` replaces it"),
            };
            Upgrade::Impossible(Diagnostic::error(Code::RemovedApi, message).hint(hint))
        }
    }
}

#[cfg(test)]
mod tests;
