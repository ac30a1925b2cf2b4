use super::*;
use crate::convert::kubernetes::Schema;
use crate::convert::kubernetes::testing::value;

fn object(api_version: &str, kind: &str, rest: &str) -> Object {
    let body = value(&format!("{{apiVersion: {api_version}, kind: {kind}, {rest}}}"));
    Object { body, ignored: Vec::new() }
}

fn check(kind: &str, old: (&str, &str), new: (&str, &str)) {
    let mut given = object(old.0, kind, old.1);
    assert!(matches!(upgrade(&mut given), Upgrade::Done(_)), "{old:?}");
    assert_eq!(given.body, object(new.0, kind, new.1).body);
}

fn check_refused(kind: &str, api_version: &str, rest: &str, release: &str) {
    let Upgrade::Impossible(error) = upgrade(&mut object(api_version, kind, rest)) else {
        panic!("{kind} was not refused");
    };
    assert!(error.message.starts_with(&format!("Kubernetes {release} removed")), "{error:?}");
}

#[test]
fn every_successor_is_served() {
    for row in REMOVALS.iter().filter(|row| !row.successor.is_empty()) {
        for kind in row.kinds {
            assert!(Schema::built_in(row.successor, kind).is_some(), "{kind}");
        }
    }
}

#[test]
fn a_current_api_is_left_alone() {
    assert!(matches!(upgrade(&mut object("batch/v1", "CronJob", "a: 1")), Upgrade::Current));
}

#[test]
fn only_the_version_changes() {
    check("CronJob", ("batch/v1beta1", "spec: {a: 1}"), ("batch/v1", "spec: {a: 1}"));
}

#[test]
fn ingress_backends_and_path_types() {
    let old = "spec: {backend: {serviceName: a, servicePort: http},
        rules: [{host: h}, {http: {paths: [{backend: {serviceName: b, servicePort: '80'}}]}}]}";
    let new = "spec: {defaultBackend: {service: {name: a, port: {name: http}}},
        rules: [{host: h}, {http: {paths: [{pathType: ImplementationSpecific,
            backend: {service: {name: b, port: {number: 80}}}}]}}]}";
    check("Ingress", ("extensions/v1beta1", old), ("networking.k8s.io/v1", new));
}

#[test]
fn a_controller_gets_its_selector_and_keeps_its_strategy() {
    let template = "template: {metadata: {labels: {a: b}}}";
    let new = format!(
        "spec: {{{template}, selector: {{matchLabels: {{a: b}}}}, updateStrategy: {{type: OnDelete}}}}"
    );
    check("DaemonSet", ("extensions/v1beta1", &format!("spec: {{{template}}}")), ("apps/v1", &new));
}

#[test]
fn autoscaler_targets() {
    let old = "spec: {metrics: [{resource: {name: cpu, targetAverageUtilization: 5}},
        {pods: {metricName: m, targetAverageValue: 1k}}]}";
    let new = "spec: {metrics: [
        {resource: {name: cpu, target: {type: Utilization, averageUtilization: 5}}},
        {pods: {metric: {name: m}, target: {type: AverageValue, averageValue: 1k}}}]}";
    check("HorizontalPodAutoscaler", ("autoscaling/v2beta1", old), ("autoscaling/v2", new));
}

#[test]
fn a_webhook_keeps_its_old_defaults() {
    let new = "webhooks: [{sideEffects: None, failurePolicy: Ignore, matchPolicy: Exact,
        timeoutSeconds: 30, admissionReviewVersions: [v1beta1]}]";
    check(
        "MutatingWebhookConfiguration",
        ("admissionregistration.k8s.io/v1beta1", "webhooks: [{sideEffects: None}]"),
        ("admissionregistration.k8s.io/v1", new),
    );
}

#[test]
fn a_crd_keeps_unknown_fields_and_its_columns() {
    let old = "spec: {version: v1, additionalPrinterColumns: [{JSONPath: .a}],
        validation: {openAPIV3Schema: {properties: {a: {type: string}}}}}";
    let new = "spec: {scope: Namespaced, versions: [{name: v1, served: true, storage: true,
        additionalPrinterColumns: [{jsonPath: .a}], schema: {openAPIV3Schema: {type: object,
        x-kubernetes-preserve-unknown-fields: true, properties: {a: {type: string}}}}}]}";
    let versions = ("apiextensions.k8s.io/v1beta1", "apiextensions.k8s.io/v1");
    check("CustomResourceDefinition", (versions.0, old), (versions.1, new));
}

#[test]
fn what_needs_a_decision_is_refused() {
    check_refused("PodSecurityPolicy", "policy/v1beta1", "spec: {}", "1.25");
    check_refused("PodDisruptionBudget", "policy/v1beta1", "spec: {selector: {}}", "1.25");
    check_refused("Deployment", "apps/v1beta1", "spec: {}", "1.16");
    check_refused("CertificateSigningRequest", "certificates.k8s.io/v1beta1", "spec: {}", "1.22");
}

#[test]
fn a_moved_field_keeps_its_mark() {
    let mut ingress = object("extensions/v1beta1", "Ingress", "spec: {}");
    ingress.set(&["spec", "backend"], Some(value("{serviceName: a}").sensitive_if(true)));
    upgrade(&mut ingress);
    let name = edit::read(&ingress.body, &["spec", "defaultBackend", "service", "name"]);
    assert!(name.unwrap().is_sensitive());
}
