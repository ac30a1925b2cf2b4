//! Kinds other than pods, with known values.

use super::{bare, check, named, pod, workload};
use crate::convert::providers::manifest::testing::Lowered;

#[test]
fn only_a_namespaced_kind_gets_the_default_namespace() {
    named("config_map", "").has(
        &[],
        "{apiVersion: v1, kind: ConfigMap,
        metadata: {name: a, namespace: default}, immutable: false}",
    );
    named("namespace", "").has(&[], "{apiVersion: v1, kind: Namespace, metadata: {name: a}}");
    bare("secret", r#"metadata { name = "a"; namespace = "" }"#)
        .says(&["Warning missing-namespace"])
        .has(&["metadata", "namespace"], "apps");
}

#[test]
fn metadata_needs_a_name_and_takes_nothing_that_the_server_assigns() {
    bare("namespace", "metadata {}").says(&["`metadata` needs a `name`"]);
    bare("namespace", r#"metadata { name = "a"; uid = "1" }"#).says(&["`uid` cannot be set"]);
}

#[test]
fn a_block_may_be_one_object_as_in_json() {
    bare("namespace", r#"metadata = <name = "a">"#).says(&[]).has(&["metadata"], "{name: a}");
}

#[test]
fn secret_data_is_encoded_and_wins_over_binary_data() {
    for body in [
        r#"data = <a = "x">; binary_data = <a = "AA==", b = "AQ==">"#,
        r#"binary_data = <a = "AA==", b = "AQ==">; data = <a = "x">"#,
    ] {
        named("secret", body).has(&["data"], "{a: eA==, b: AQ==}");
    }
    named("secret", r#"binary_data = <a = "?">"#).says(&["`binary_data`: expected text in base64"]);
}

#[test]
fn write_only_data_needs_a_revision() {
    named("secret", r#"data_wo = <a = "x">; data_wo_revision = 1"#).has(&["data"], "{a: eA==}");
    named("secret", r#"data_wo = <a = "x">"#)
        .says(&["`data_wo` is ignored: it counts only if `data_wo_revision` is set"])
        .has(&["data"], "null");
}

#[test]
fn marks_survive() {
    let is_secret = |lowered: Lowered, keys: &[&str]| lowered.at(keys).holds_secret();
    let both = r#"data = sensitive(<a = "x">); binary_data = <b = "AQ==">"#;
    assert!(is_secret(named("secret", both), &["data"]));
    assert!(is_secret(named("config_map", "data = <a = sensitive(1)>"), &["data", "a"]));
    let options = r#"storage_provisioner = "p"; mount_options = ["a", sensitive("a")]"#;
    assert!(is_secret(named("storage_class", options), &["mountOptions"]));
    assert!(is_secret(
        workload("deployment", r#"replicas = sensitive("2")"#),
        &["spec", "replicas"]
    ));
}

#[test]
fn an_indexed_job_has_more_defaults() {
    let job = |spec| workload("job", spec);
    job(r#"completion_mode = "Indexed""#).has(&["spec", "maxFailedIndexes"], "0");
    job("").says(&[]).has(&["spec", "maxFailedIndexes"], "null").has(&["spec", "completions"], "1");
    job("max_failed_indexes = 2").says(&["only if `completion_mode` is \"Indexed\""]);
}

#[test]
fn a_stateful_sets_claims_are_in_the_default_namespace() {
    let claim = r#"volume_claim_template { metadata { name = "d" }
        spec { access_modes = ["ReadWriteOnce"]; resources {} } }"#;
    let set = |rest: &str| {
        workload("stateful_set", &format!(r#"service_name = "s"; selector {{}} {rest}"#))
    };
    let lowered = set(&format!("min_ready_seconds = 5; {claim}"));
    check(&lowered, "spec.volumeClaimTemplates.0.metadata.namespace", r#""default""#);
    lowered.has(&["spec", "minReadySeconds"], "5").has(&["spec", "revisionHistoryLimit"], "0");
    set("min_ready_seconds = 5").says(&["is ignored"]).has(&["spec", "minReadySeconds"], "null");
    // With no type the server would add `rollingUpdate`.
    set("update_strategy {}").has(&["spec", "updateStrategy"], "{type: RollingUpdate}");
}

#[test]
fn an_empty_storage_class_is_lost_with_a_warning() {
    let spec =
        r#"spec { access_modes = ["ReadWriteOnce"]; storage_class_name = ""; resources {} }"#;
    named("persistent_volume_claim", spec)
        .says(&["so the claim gets the default class"])
        .has(&["spec"], "{accessModes: [ReadWriteOnce], resources: {}}");
}

#[test]
fn a_volumes_source_is_inlined() {
    let spec = r#"spec { access_modes = []; capacity = <storage = 1000>
        persistent_volume_source { ceph_fs { monitors = ["m"] } } }"#;
    named("persistent_volume", spec)
        .has(&["spec"], "{capacity: {storage: 1k}, cephfs: {monitors: [m]}}");
}

#[test]
fn empty_blocks_are_kept_where_they_have_a_meaning() {
    named("network_policy", r#"spec { policy_types = ["Egress"]; pod_selector {} egress {} }"#)
        .has(&["spec"], "{policyTypes: [Egress], podSelector: {}, egress: [{}]}");
    named("ingress_v1", "spec { rule {} tls {} }").has(&["spec"], "{tls: [{}]}");
}

#[test]
fn some_empty_blocks_are_not_sent() {
    named("storage_class", "storage_provisioner = 1; allowed_topologies {}")
        .has(&["allowedTopologies"], "null");
    pod("volume { projected { sources { downward_api {} } } }")
        .has(&["spec", "volumes"], "[{projected: {}}]");
    let terms = "required_during_scheduling_ignored_during_execution { node_selector_term {} }";
    pod(&format!("affinity {{ node_affinity {{ {terms} }} }}")).has(
        &["spec", "affinity", "nodeAffinity"],
        "{requiredDuringSchedulingIgnoredDuringExecution: {}}",
    );
}

#[test]
fn the_admission_policy_is_written_in_attribute_syntax() {
    let body = r#"metadata = <name = "a">; spec = <failure_policy = "Fail", audit_annotations = [],
        match_constraints = <object_selector = <label_selector = <match_labels = <a = "b">>>>>"#;
    bare("validating_admission_policy_v1", body).says(&[]).has(
        &["spec"],
        "{failurePolicy: Fail, matchConstraints: {objectSelector: {matchLabels: {a: b}}}}",
    );
}

#[test]
fn the_old_ingress_is_upgraded() {
    let backend = |port| format!(r#"backend {{ service_name = "s"; service_port = {port} }}"#);
    let spec = format!(
        "spec {{ {} rule {{ http {{ path {{ {} }} }} }} }}",
        backend("80"),
        backend("\"web\"")
    );
    named("ingress", &spec).says(&["Warning removed-api"]).has(
        &["spec"],
        "{
        defaultBackend: {service: {name: s, port: {number: 80}}}, rules: [{http: {paths: [{
        backend: {service: {name: s, port: {name: web}}}, pathType: ImplementationSpecific}]}}]}",
    );
}

#[test]
fn the_unversioned_autoscaler_picks_its_api_by_its_blocks() {
    let scaler = |rest: &str| {
        let spec =
            format!(r#"max_replicas = 2; scale_target_ref {{ kind = "D"; name = "a" }} {rest}"#);
        named("horizontal_pod_autoscaler", &format!("spec {{ {spec} }}"))
    };
    scaler("").says(&[]).has(&["apiVersion"], "autoscaling/v1");
    scaler("dynamic metric { for_each = []; content {} }").has(&["apiVersion"], "autoscaling/v1");
    scaler(r#"metric { type = "Pods" }"#)
        .says(&["Warning removed-api"])
        .has(&["apiVersion"], "autoscaling/v2")
        .has(&["spec", "behavior"], "{}");
}

#[test]
fn what_cannot_move_is_kept_with_its_cause() {
    bare("node_taint", "").is_kept("patches an object");
    bare("default_service_account", "").is_kept("patches an object");
    bare("token_request_v1", "").is_kept("leaves no object");
    bare("pod_security_policy", "").is_kept("removed");
    bare("gateway_v1", "").is_kept("does not know the resource type `kubernetes_gateway_v1`");
    named("endpoints", r#"subset { address { ip = "1.2.3.4" } }"#).is_kept("does not sync");
    bare("config_map", r#"metadata { generate_name = "a" }"#).is_kept("makes up its name");
}
