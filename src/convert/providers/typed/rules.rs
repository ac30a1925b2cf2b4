//! Where the provider departs from "the field of the same name, left out if it is zero".
//!
//! A place is `Type.argument`: the API type that a block stands for, then the provider's name for
//! the argument. `Outer/` before it asks for that type further out, `|` separates alternatives and
//! `*` is any type. Of two rules that say the same kind of thing, the later wins.

use crate::convert::kubernetes::Schema;
use crate::terraform::value::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Literal {
    Flag(bool),
    Whole(i64),
    Text(&'static str),
    EmptyBlock,
}

impl From<Literal> for Value {
    fn from(literal: Literal) -> Self {
        match literal {
            Literal::Flag(truth) => truth.into(),
            Literal::Whole(number) => number.into(),
            Literal::Text(text) => text.into(),
            Literal::EmptyBlock => Self::object::<&str>([]),
        }
    }
}

/// A condition on another argument of the same block, which it names.
#[derive(Debug, Clone, Copy)]
pub(super) enum Gate {
    Is(&'static str, &'static str),
    /// Neither null, zero nor empty.
    Set(&'static str),
    NotSet(&'static str),
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Rule {
    /// The field has another name.
    Named(&'static str),
    /// A field that only a removed API version has, with the path to which an upgrade moves it.
    Retired(&'static str, &'static [&'static str], fn() -> Option<Schema>),
    /// The block's content goes straight into the object around it.
    Inlined,
    /// Each block inside becomes a list item of its own, in this order.
    Spread(&'static [&'static str]),
    /// It steers the provider and is never sent.
    ProviderOnly,
    /// The provider accepts it and does not send it. With what follows from that.
    Dropped(&'static str),
    /// The provider sends it only on a condition.
    Only(Gate),
    /// The provider sends this in place of null, and the server would not.
    Sends(Literal),
    /// Likewise, unless the block is empty.
    SendsIfFilled(Literal),
    /// The provider's default, which is also the server's.
    Defaults(Literal),
    /// Zero is sent, and differs from leaving the field out.
    SendsZero,
    /// Zero is left out, and sending it would differ.
    OmitsZero,
    /// Likewise, where the author meant something by it. With what follows from that.
    LosesZero(&'static str),
    /// The provider sends no list at all if the first block is empty.
    VoidIfFirstEmpty,
    Octal,
    /// The text is base64 already.
    Encoded,
    /// The checksum that orders the set takes `;` after each element.
    HashesWithSemicolon,
}

use Gate::{Is, NotSet, Set};
use Literal::{EmptyBlock, Flag, Text, Whole};
use Rule::{
    Defaults, Dropped, Encoded, HashesWithSemicolon, Inlined, LosesZero, Named, Octal, OmitsZero,
    Only, ProviderOnly, Retired, Sends, SendsIfFilled, SendsZero, Spread, VoidIfFirstEmpty,
};

/// For the namespace of a namespaced object.
pub(super) const DEFAULT_NAMESPACE: Rule = Sends(Text("default"));

#[rustfmt::skip]
pub(super) const RULES: &[(&str, Rule)] = &[
    // What never reaches the cluster.
    ("*.id|timeouts|target_state|data_wo_revision|binary_data_wo_revision", ProviderOnly),
    ("*.wait_for_rollout|wait_for_completion|wait_until_bound|wait_for_service_account_token", ProviderOnly),
    ("*.wait_for_load_balancer|wait_for_default_service_account", ProviderOnly),
    ("ObjectMeta.uid|generation|resource_version", ProviderOnly),
    ("ValidatingAdmissionPolicy/ObjectMeta.namespace", Dropped("the kind has no namespace")),
    ("Volume.local|ceph_fs", Dropped("the volume is an `emptyDir`")),
    ("AzureFileVolumeSource.secret_namespace", Dropped("the pod's own namespace is used")),
    ("Volume/LocalObjectReference.namespace", Dropped("the pod's own namespace is used")),
    ("v2.HorizontalPodAutoscalerSpec.target_cpu_utilization_percentage", Dropped("without a `metric` the target is 80% CPU")),
    ("v1.HorizontalPodAutoscalerSpec.metric|behavior", ProviderOnly),
    ("Validation.reason", Dropped("the reason is `Invalid`")),

    // What is sent only on a condition.
    ("StatefulSetSpec.min_ready_seconds", Only(Set("volume_claim_template"))),
    ("MetricTarget.value", Only(Is("type", "Value"))),
    ("MetricTarget.average_value", Only(Is("type", "AverageValue"))),
    ("MetricTarget.average_utilization", Only(Is("type", "Utilization"))),
    ("ServiceSpec.allocate_load_balancer_node_ports|load_balancer_class", Only(Is("type", "LoadBalancer"))),
    ("JobSpec.backoff_limit_per_index|max_failed_indexes", Only(Is("completion_mode", "Indexed"))),
    ("SeccompProfile.localhost_profile", Only(Is("type", "Localhost"))),
    ("Secret.data_wo", Only(Set("data_wo_revision"))),
    ("Secret.binary_data_wo", Only(Set("binary_data_wo_revision"))),
    ("Secret.data", Only(NotSet("data_wo_revision"))),
    ("Secret.binary_data", Only(NotSet("binary_data_wo_revision"))),
    // A controller overwrites these rules, and Argo CD would fight it for ever.
    ("ClusterRole.rule", Only(NotSet("aggregation_rule"))),

    // Names and structure.
    ("DaemonSetSpec.strategy", Named("updateStrategy")),
    ("StorageClass.storage_provisioner", Named("provisioner")),
    ("AzureDiskVolumeSource.data_disk_uri", Named("diskURI")),
    ("GlusterfsVolumeSource|GlusterfsPersistentVolumeSource.endpoints_name", Named("endpoints")),
    ("*.ceph_monitors", Named("monitors")),
    ("*.rados_user", Named("user")),
    ("*.rbd_image", Named("image")),
    ("*.rbd_pool", Named("pool")),
    ("Secret.binary_data|data_wo|binary_data_wo", Named("data")),
    ("IngressSpec.backend", Retired("backend", &["defaultBackend"], || Schema::named("networking.v1.IngressBackend"))),
    ("IngressBackend.service_name", Retired("serviceName", &["service", "name"], || Some(Schema::String))),
    ("IngressBackend.service_port", Retired("servicePort", &["service", "port"], || Some(Schema::IntOrString))),
    ("PersistentVolumeSpec.persistent_volume_source", Inlined),
    ("LabelSelector.label_selector", Inlined),
    ("ProjectedVolumeSource.sources", Spread(&["secret", "config_map", "downward_api", "service_account_token"])),
    ("IngressSpec.rule", VoidIfFirstEmpty),
    ("LabelSelector.match_expressions", VoidIfFirstEmpty),
    ("NodeSelector.node_selector_term", VoidIfFirstEmpty),
    ("StorageClass.allowed_topologies", VoidIfFirstEmpty),
    ("VolumeProjection.downward_api", VoidIfFirstEmpty),

    // Values.
    ("*.mode|default_mode", Octal),
    ("*.binary_data|binary_data_wo", Encoded),
    ("*.supplemental_groups|match_label_keys|load_balancer_source_ranges|external_ips", HashesWithSemicolon),
    ("TopologySelectorLabelRequirement|ScopedResourceSelectorRequirement.values", HashesWithSemicolon),

    // Defaults that the server would not add.
    ("PodSpec|ServiceAccount.automount_service_account_token", Sends(Flag(true))),
    ("PodSpec.enable_service_links", Sends(Flag(true))),
    ("PodSpec.share_process_namespace", Sends(Flag(false))),
    ("PodSpec.restart_policy", Defaults(Text("Always"))),
    ("JobSpec/PodSpec.restart_policy", Sends(Text("Never"))),
    ("PodSpec.termination_grace_period_seconds", Defaults(Whole(30))),
    ("ReplicationControllerSpec/PodSpec.termination_grace_period_seconds", Sends(Whole(0))),
    ("PodSecurityContext.run_as_non_root", SendsIfFilled(Flag(false))),
    ("SecurityContext.allow_privilege_escalation", Sends(Flag(true))),
    ("SecurityContext.privileged|read_only_root_filesystem|run_as_non_root", Sends(Flag(false))),
    ("SeccompProfile.type", Sends(Text("Unconfined"))),
    ("SeccompProfile.localhost_profile", Sends(Text(""))),
    ("WindowsSecurityContextOptions.host_process", Sends(Flag(false))),
    ("WindowsSecurityContextOptions.gmsa_credential_spec|gmsa_credential_spec_name|run_as_username", Sends(Text(""))),
    ("VolumeMount.mount_propagation", Sends(Text("None"))),
    ("Toleration.operator", Sends(Text("Equal"))),
    ("TopologySpreadConstraint.max_skew", Sends(Whole(1))),
    ("TopologySpreadConstraint.when_unsatisfiable", Sends(Text("DoNotSchedule"))),
    ("ResourceFieldSelector.divisor", Sends(Text("1"))),
    ("PodDNSConfigOption|HTTPHeader.value", Sends(Text(""))),
    ("SecretKeySelector|SecretEnvSource|SecretProjection|SecretVolumeSource.optional", Sends(Flag(false))),
    ("ConfigMapKeySelector|ConfigMapEnvSource|ConfigMapProjection|ConfigMapVolumeSource.optional", Sends(Flag(false))),
    ("CSIVolumeSource|AzureDiskVolumeSource.fs_type", Sends(Text(""))),
    ("CSIVolumeSource.read_only", Sends(Flag(false))),
    ("JobSpec.backoff_limit", Sends(Whole(6))),
    ("JobSpec.parallelism|completions", Sends(Whole(1))),
    ("JobSpec.manual_selector", Sends(Flag(false))),
    ("JobSpec.backoff_limit_per_index|max_failed_indexes", Sends(Whole(0))),
    ("PodFailurePolicyOnPodConditionsPattern.status", Sends(Text("True"))),
    ("StatefulSetSpec.revision_history_limit", Sends(Whole(0))),
    ("StatefulSetUpdateStrategy.type", Sends(Text("RollingUpdate"))),
    ("PersistentVolumeClaim/ObjectMeta.namespace", DEFAULT_NAMESPACE),
    ("Subject.namespace", DEFAULT_NAMESPACE),
    ("PersistentVolumeSpec/ObjectReference.namespace", DEFAULT_NAMESPACE),
    ("ConfigMap.immutable", Sends(Flag(false))),
    ("StorageClass.allow_volume_expansion", Sends(Flag(true))),
    ("HTTPIngressPath.path_type", Sends(Text("ImplementationSpecific"))),
    ("v2.HorizontalPodAutoscalerSpec.behavior", Sends(EmptyBlock)),
    ("HPAScalingRules.stabilization_window_seconds", Sends(Whole(0))),
    ("CSIDriverSpec.pod_info_on_mount", Sends(Flag(false))),

    // Defaults that the server adds too. Only a reference shows them.
    ("*.wait_for_rollout|wait_for_completion|wait_until_bound|wait_for_service_account_token", Defaults(Flag(true))),
    ("Service.wait_for_load_balancer", Defaults(Flag(true))),
    ("Namespace.wait_for_default_service_account", Defaults(Flag(false))),
    ("ServiceReference.port", Defaults(Whole(443))),
    ("DeploymentSpec|DaemonSetSpec.revision_history_limit", Defaults(Whole(10))),
    ("DeploymentSpec.progress_deadline_seconds", Defaults(Whole(600))),
    ("DeploymentSpec|StatefulSetSpec.replicas", Defaults(Text("1"))),
    ("ReplicationControllerSpec.replicas", Defaults(Whole(1))),
    ("DeploymentStrategy|DaemonSetUpdateStrategy.type", Defaults(Text("RollingUpdate"))),
    ("RollingUpdateDeployment.max_surge|max_unavailable", Defaults(Text("25%"))),
    ("RollingUpdateDaemonSet.max_surge", Defaults(Text("0"))),
    ("RollingUpdateDaemonSet.max_unavailable", Defaults(Text("1"))),
    ("StatefulSetPersistentVolumeClaimRetentionPolicy.when_deleted|when_scaled", Defaults(Text("Retain"))),
    ("CronJobSpec.concurrency_policy", Defaults(Text("Allow"))),
    ("CronJobSpec.failed_jobs_history_limit", Defaults(Whole(1))),
    ("CronJobSpec.successful_jobs_history_limit", Defaults(Whole(3))),
    ("HorizontalPodAutoscalerSpec.min_replicas", Defaults(Whole(1))),
    ("PodSpec.dns_policy", Defaults(Text("ClusterFirst"))),
    ("Container.termination_message_path", Defaults(Text("/dev/termination-log"))),
    ("ContainerPort|ServicePort|NetworkPolicyPort.protocol", Defaults(Text("TCP"))),
    ("HTTPGetAction.path", Defaults(Text("/"))),
    ("HTTPGetAction.scheme", Defaults(Text("HTTP"))),
    ("Probe.failure_threshold", Defaults(Whole(3))),
    ("Probe.period_seconds", Defaults(Whole(10))),
    ("Probe.success_threshold|timeout_seconds", Defaults(Whole(1))),
    ("ObjectFieldSelector.api_version", Defaults(Text("v1"))),
    ("*.default_mode", Defaults(Text("0644"))),
    ("ServiceAccountTokenProjection.expiration_seconds", Defaults(Whole(3600))),
    ("*.iscsi_interface", Defaults(Text("default"))),
    ("*.rados_user", Defaults(Text("admin"))),
    ("*.rbd_pool", Defaults(Text("rbd"))),
    ("ServiceSpec.type", Defaults(Text("ClusterIP"))),
    ("ServiceSpec.session_affinity", Defaults(Text("None"))),
    ("ServiceSpec.allocate_load_balancer_node_ports", Defaults(Flag(true))),
    ("Secret.type", Defaults(Text("Opaque"))),
    ("PersistentVolumeSpec.persistent_volume_reclaim_policy", Defaults(Text("Retain"))),
    ("PersistentVolumeSpec.volume_mode", Defaults(Text("Filesystem"))),
    ("StorageClass.reclaim_policy", Defaults(Text("Delete"))),
    ("StorageClass.volume_binding_mode", Defaults(Text("Immediate"))),
    ("PriorityClass.preemption_policy", Defaults(Text("PreemptLowerPriority"))),
    ("MutatingWebhook|ValidatingWebhook.failure_policy", Defaults(Text("Fail"))),
    ("MutatingWebhook|ValidatingWebhook.match_policy", Defaults(Text("Equivalent"))),
    ("MutatingWebhook|ValidatingWebhook.timeout_seconds", Defaults(Whole(10))),
    ("MutatingWebhook.reinvocation_policy", Defaults(Text("Never"))),
    ("RuleWithOperations.scope", Defaults(Text("*"))),

    // Zero, where the field tells it from nothing.
    ("PodSpec.termination_grace_period_seconds", SendsZero),
    ("DeploymentSpec|DaemonSetSpec.revision_history_limit", SendsZero),
    ("CronJobSpec.failed_jobs_history_limit|successful_jobs_history_limit", SendsZero),
    ("ReplicationControllerSpec.replicas", SendsZero),
    ("RollingUpdateStatefulSetStrategy.partition", SendsZero),
    ("ServiceSpec.allocate_load_balancer_node_ports", SendsZero),
    ("*.active_deadline_seconds|starting_deadline_seconds|completions|completion_mode", OmitsZero),
    ("*.ttl_seconds_after_finished|timezone|toleration_seconds|runtime_class_name", OmitsZero),
    ("*.run_as_user|run_as_group|fs_group|fs_group_change_policy|mode|default_mode|size_limit", OmitsZero),
    ("*.min_domains|node_affinity_policy|node_taints_policy", OmitsZero),
    ("*.target_cpu_utilization_percentage|average_utilization", OmitsZero),
    ("*.app_protocol|load_balancer_class|internal_traffic_policy|ip_family_policy|ingress_class_name", OmitsZero),
    ("DeploymentSpec|StatefulSetSpec.replicas", OmitsZero),
    ("Container.restart_policy", OmitsZero),
    ("PodFailurePolicyOnExitCodesRequirement.container_name", OmitsZero),
    ("PodDisruptionBudgetSpec.min_available|max_unavailable", OmitsZero),
    ("NetworkPolicyPort.port|end_port|protocol", OmitsZero),
    ("IngressClassParametersReference.api_group|namespace|scope", OmitsZero),
    ("PersistentVolumeClaimSpec.volume_mode", OmitsZero),
    ("AzureDiskVolumeSource.kind", OmitsZero),
    ("AzureFilePersistentVolumeSource.secret_namespace", OmitsZero),
    ("ServiceReference.path", OmitsZero),
    ("APIServiceSpec/ServiceReference.port", OmitsZero),
    ("WebhookClientConfig.url", OmitsZero),
    ("Secret.immutable", OmitsZero),
    ("HorizontalPodAutoscalerSpec.min_replicas", LosesZero("the minimum is 1")),
    ("PersistentVolumeClaimSpec.storage_class_name", LosesZero("the claim gets the default class")),
];

/// The rules for an argument, given the full names of the API types around it, innermost last.
pub(super) fn find<'a>(
    owners: &'a [&'static str],
    argument: &'a str,
) -> impl Iterator<Item = Rule> + 'a {
    RULES.iter().filter(|(place, _)| applies(place, owners, argument)).map(|(_, rule)| *rule)
}

pub(super) fn applies(place: &str, owners: &[&str], argument: &str) -> bool {
    let names = |name: &str, full: &str| {
        name == "*" || full.strip_suffix(name).is_some_and(|group| group.ends_with('.'))
    };
    // Most rules are for other arguments, and this turns them away without splitting anything.
    if !place.contains(argument) {
        return false;
    }
    let (Some((types, arguments)), Some((owner, outer))) =
        (place.rsplit_once('.'), owners.split_last())
    else {
        return false;
    };
    let (wanted, types) = types.split_once('/').map_or((None, types), |(a, b)| (Some(a), b));
    arguments.split('|').any(|name| name == argument)
        && types.split('|').any(|name| names(name, owner))
        && wanted.is_none_or(|wanted| outer.iter().any(|full| names(wanted, full)))
}
