//! The provider's resource types: the object that each stands for, or why it cannot move.

use super::provider;
use crate::base::diagnostic::did_you_mean;
use crate::convert::providers::Keep;

#[derive(Debug)]
pub(super) struct ResourceType {
    /// Without `kubernetes_`.
    pub names: &'static [&'static str],
    /// As the provider sends it.
    pub api_version: &'static str,
    pub kind: &'static str,
}

const fn ty(
    names: &'static [&'static str],
    api_version: &'static str,
    kind: &'static str,
) -> ResourceType {
    ResourceType { names, api_version, kind }
}

pub(super) const PREFIX: &str = "kubernetes_";
const ADMISSION: &str = "admissionregistration.k8s.io/v1";
const NETWORKING: &str = "networking.k8s.io/v1";
const RBAC: &str = "rbac.authorization.k8s.io/v1";

#[rustfmt::skip]
pub(super) const TYPES: &[ResourceType] = &[
    ty(&["api_service", "api_service_v1"], "apiregistration.k8s.io/v1", "APIService"),
    ty(&["cluster_role", "cluster_role_v1"], RBAC, "ClusterRole"),
    ty(&["cluster_role_binding", "cluster_role_binding_v1"], RBAC, "ClusterRoleBinding"),
    ty(&["config_map", "config_map_v1"], "v1", "ConfigMap"),
    ty(&["cron_job"], "batch/v1beta1", "CronJob"),
    ty(&["cron_job_v1"], "batch/v1", "CronJob"),
    ty(&["csi_driver"], "storage.k8s.io/v1beta1", "CSIDriver"),
    ty(&["csi_driver_v1"], "storage.k8s.io/v1", "CSIDriver"),
    ty(&["daemonset", "daemon_set_v1"], "apps/v1", "DaemonSet"),
    ty(&["default_service_account", "default_service_account_v1"], "v1", "ServiceAccount"),
    ty(&["deployment", "deployment_v1"], "apps/v1", "Deployment"),
    ty(&["endpoint_slice_v1"], "discovery.k8s.io/v1", "EndpointSlice"),
    ty(&["endpoints", "endpoints_v1"], "v1", "Endpoints"),
    ty(&["horizontal_pod_autoscaler", "horizontal_pod_autoscaler_v1"], "autoscaling/v1", "HorizontalPodAutoscaler"),
    ty(&["horizontal_pod_autoscaler_v2"], "autoscaling/v2", "HorizontalPodAutoscaler"),
    ty(&["horizontal_pod_autoscaler_v2beta2"], "autoscaling/v2beta2", "HorizontalPodAutoscaler"),
    ty(&["ingress"], "extensions/v1beta1", "Ingress"),
    ty(&["ingress_class", "ingress_class_v1"], NETWORKING, "IngressClass"),
    ty(&["ingress_v1"], NETWORKING, "Ingress"),
    ty(&["job", "job_v1"], "batch/v1", "Job"),
    ty(&["limit_range", "limit_range_v1"], "v1", "LimitRange"),
    ty(&["mutating_webhook_configuration", "mutating_webhook_configuration_v1"], ADMISSION, "MutatingWebhookConfiguration"),
    ty(&["namespace", "namespace_v1"], "v1", "Namespace"),
    ty(&["network_policy", "network_policy_v1"], NETWORKING, "NetworkPolicy"),
    ty(&["persistent_volume", "persistent_volume_v1"], "v1", "PersistentVolume"),
    ty(&["persistent_volume_claim", "persistent_volume_claim_v1"], "v1", "PersistentVolumeClaim"),
    ty(&["pod", "pod_v1"], "v1", "Pod"),
    ty(&["pod_disruption_budget"], "policy/v1beta1", "PodDisruptionBudget"),
    ty(&["pod_disruption_budget_v1"], "policy/v1", "PodDisruptionBudget"),
    ty(&["priority_class", "priority_class_v1"], "scheduling.k8s.io/v1", "PriorityClass"),
    ty(&["replication_controller", "replication_controller_v1"], "v1", "ReplicationController"),
    ty(&["resource_quota", "resource_quota_v1"], "v1", "ResourceQuota"),
    ty(&["role", "role_v1"], RBAC, "Role"),
    ty(&["role_binding", "role_binding_v1"], RBAC, "RoleBinding"),
    ty(&["runtime_class_v1"], "node.k8s.io/v1", "RuntimeClass"),
    ty(&["secret", "secret_v1"], "v1", "Secret"),
    ty(&["service", "service_v1"], "v1", "Service"),
    ty(&["service_account", "service_account_v1"], "v1", "ServiceAccount"),
    ty(&["stateful_set", "stateful_set_v1"], "apps/v1", "StatefulSet"),
    ty(&["storage_class", "storage_class_v1"], "storage.k8s.io/v1", "StorageClass"),
    ty(&["validating_admission_policy_v1"], ADMISSION, "ValidatingAdmissionPolicy"),
    ty(&["validating_webhook_configuration", "validating_webhook_configuration_v1"], ADMISSION, "ValidatingWebhookConfiguration"),
];

/// Types that never move: their names without the prefix, the cause and the way forward.
pub(super) const STAYING: &[(&[&str], &str, &str)] = &[
    (
        &["default_service_account", "default_service_account_v1", "node_taint", "secret_v1_data"],
        "it patches an object that something else owns",
        "make the change where that object is defined, or leave it in Terraform",
    ),
    (
        &["certificate_signing_request", "certificate_signing_request_v1", "token_request_v1"],
        "it asks the cluster for a credential and leaves no object behind",
        "leave it in Terraform, which holds the result",
    ),
    (
        &["pod_security_policy", "pod_security_policy_v1beta1"],
        "Kubernetes 1.25 removed PodSecurityPolicy",
        "replace it with Pod Security Admission labels on the Namespace",
    ),
];

pub(super) fn find(resource_type: &str) -> Option<&'static ResourceType> {
    let name = resource_type.strip_prefix(PREFIX)?;
    TYPES.iter().find(|known| known.names.contains(&name))
}

pub(super) fn always_kept(resource_type: &str) -> Option<Keep> {
    let name = resource_type.strip_prefix(PREFIX)?;
    let (_, cause, way_forward) = STAYING.iter().find(|(names, ..)| names.contains(&name))?;
    Some(Keep::new(*cause, *way_forward))
}

pub(super) fn unknown(resource_type: &str) -> Keep {
    let suggestion = did_you_mean(resource_type, provider::resource_types());
    Keep::new(
        format!("tf2argo does not know the resource type `{resource_type}`"),
        format!("write the object as a `kubernetes_manifest`{suggestion}"),
    )
}
