//! What is commonly known of public charts.

use crate::convert::kubernetes::GroupKind;
use crate::convert::providers::Keep;

/// Charts without which no pod has a network or can resolve a name.
const FOUNDATIONS: &[&str] = &[
    "antrea",
    "aws-vpc-cni",
    "calico",
    "canal",
    "cilium",
    "coredns",
    "flannel",
    "kube-ovn",
    "kube-router",
    "tigera-operator",
    "weave-net",
];

/// The API groups that a chart defines, each with the kinds if it does not define them all.
/// A leading `*.` stands for any subgroup.
const DEFINITIONS: &[(&str, &[&str])] = &[
    ("actions-runner-controller", &["actions.summerwind.dev"]),
    ("argo-cd", &["argoproj.io Application ApplicationSet AppProject"]),
    ("argo-events", &["argoproj.io EventBus EventSource Sensor"]),
    (
        "argo-rollouts",
        &["argoproj.io AnalysisRun AnalysisTemplate ClusterAnalysisTemplate Experiment Rollout"],
    ),
    (
        "argo-workflows",
        &[
            "argoproj.io ClusterWorkflowTemplate CronWorkflow Workflow WorkflowEventBinding WorkflowTemplate",
        ],
    ),
    ("aws-load-balancer-controller", &["elbv2.k8s.aws"]),
    ("base", &["*.istio.io"]),
    ("cert-manager", &["cert-manager.io", "acme.cert-manager.io"]),
    ("cilium", &["cilium.io"]),
    ("cloudnative-pg", &["postgresql.cnpg.io"]),
    ("crossplane", &["apiextensions.crossplane.io", "pkg.crossplane.io"]),
    ("eck-operator", &["*.k8s.elastic.co"]),
    ("external-dns", &["externaldns.k8s.io"]),
    ("external-secrets", &["external-secrets.io", "generators.external-secrets.io"]),
    ("flux2", &["*.toolkit.fluxcd.io"]),
    ("gatekeeper", &["config.gatekeeper.sh", "mutations.gatekeeper.sh", "templates.gatekeeper.sh"]),
    ("gateway-helm", &["gateway.envoyproxy.io", "gateway.networking.k8s.io"]),
    ("gha-runner-scale-set-controller", &["actions.github.com"]),
    ("grafana-operator", &["grafana.integreatly.org"]),
    ("karpenter", KARPENTER),
    ("karpenter-crd", KARPENTER),
    ("keda", &["keda.sh", "eventing.keda.sh"]),
    ("kube-prometheus-stack", &["monitoring.coreos.com"]),
    ("kyverno", &["kyverno.io", "policies.kyverno.io"]),
    ("linkerd-crds", &["linkerd.io", "policy.linkerd.io"]),
    ("longhorn", &["longhorn.io"]),
    ("metallb", &["metallb.io"]),
    ("opentelemetry-operator", &["opentelemetry.io"]),
    ("prometheus-operator-crds", &["monitoring.coreos.com"]),
    ("rook-ceph", &["ceph.rook.io", "objectbucket.io"]),
    ("sealed-secrets", &["bitnami.com SealedSecret"]),
    ("secrets-store-csi-driver", &["secrets-store.csi.x-k8s.io"]),
    ("strimzi-kafka-operator", &["kafka.strimzi.io"]),
    ("tailscale-operator", &["tailscale.com"]),
    ("tigera-operator", &["operator.tigera.io", "crd.projectcalico.org"]),
    ("traefik", &["traefik.io", "traefik.containo.us"]),
    ("trust-manager", &["trust.cert-manager.io"]),
    ("vault-secrets-operator", &["secrets.hashicorp.com"]),
    ("velero", &["velero.io"]),
    ("victoria-metrics-k8s-stack", &["operator.victoriametrics.com"]),
    ("victoria-metrics-operator", &["operator.victoriametrics.com"]),
    ("vpa", &["autoscaling.k8s.io"]),
];
const KARPENTER: &[&str] = &["karpenter.sh", "karpenter.k8s.aws"];

/// Charts that make custom resources of another chart's kinds, whatever their values.
const USES: &[(&str, &[&str])] = &[
    ("gha-runner-scale-set", &["actions.github.com AutoscalingRunnerSet"]),
    ("kyverno-policies", &["kyverno.io ClusterPolicy"]),
    ("rook-ceph-cluster", &["ceph.rook.io CephCluster"]),
    ("trust-manager", &["cert-manager.io Certificate Issuer"]),
];

pub(super) fn brings(chart: &str) -> Vec<GroupKind> {
    look_up(DEFINITIONS, chart)
}

pub(super) fn uses(chart: &str) -> Vec<GroupKind> {
    look_up(USES, chart)
}

fn look_up(table: &[(&str, &[&str])], chart: &str) -> Vec<GroupKind> {
    let lines = table.iter().filter(|(name, _)| *name == chart).flat_map(|(_, lines)| *lines);
    let groups = lines.map(|line| line.split_once(' ').unwrap_or((line, "*")));
    groups
        .flat_map(|(group, kinds)| kinds.split(' ').map(|kind| GroupKind::new(group, kind)))
        .collect()
}

/// The name in a path, a URL or an OCI reference, without a tag or an archive's version.
pub(super) fn chart_name(reference: &str) -> &str {
    let last = reference.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let name = last.split([':', '@']).next().unwrap_or_default();
    let Some(stem) = name.strip_suffix(".tgz") else { return name };
    let starts_version = |at: &usize| {
        let version = stem[at + 1..].trim_start_matches('v');
        version.split_once('.').is_some_and(|(major, _)| major.parse::<u64>().is_ok())
    };
    stem.match_indices('-').map(|(at, _)| at).find(starts_version).map_or(stem, |at| &stem[..at])
}

pub(super) fn is_argocd(chart: &str) -> bool {
    chart == "argo-cd"
}

/// Why a chart must be running before Argo CD can, if it must.
pub(super) fn foundation(chart: &str) -> Option<Keep> {
    if is_argocd(chart) {
        Some(Keep::new(
            "it is Argo CD's own release",
            "leave it there: Terraform installs Argo CD, which runs the rest",
        ))
    } else {
        FOUNDATIONS.contains(&chart).then(|| {
            Keep::new(
                "Argo CD needs this network or DNS chart in order to run",
                "leave it there, so that a new cluster can start",
            )
        })
    }
}
