//! Pod specs, with known values.

use super::{check, container, named, pod, workload};

#[test]
fn arguments_keep_their_order_and_defaults_follow() {
    check(
        &pod(r#"subdomain = "s"; container { name = "c" } host_ipc = true"#),
        "spec",
        r#"{ subdomain = "s", containers = [{ name = "c" }], hostIPC = true, automountServiceAccountToken = true, enableServiceLinks = true, shareProcessNamespace = false }"#,
    );
}

#[test]
fn zero_is_left_out_unless_the_api_tells_it_from_nothing() {
    let lowered = pod(r#"host_pid = false; hostname = ""; node_selector = <>
        active_deadline_seconds = 0; termination_grace_period_seconds = 0; enable_service_links = false"#);
    lowered.says(&[]).has(
        &["spec"],
        "{terminationGracePeriodSeconds: 0, enableServiceLinks: false,
        automountServiceAccountToken: true, shareProcessNamespace: false}",
    );
}

#[test]
fn the_workload_decides_some_defaults() {
    let at = |field| ["spec", "template", "spec", field];
    workload("job_v1", "").has(&at("restartPolicy"), "Never");
    workload("deployment", "").has(&at("restartPolicy"), "null");
    workload("replication_controller", "selector = <a = 1>")
        .has(&at("terminationGracePeriodSeconds"), "0");
}

#[test]
fn a_pods_security_context_gains_a_default_only_if_it_is_filled() {
    let at = ["spec", "securityContext"];
    pod("security_context {}").has(&at, "{}");
    pod("security_context { fs_group = null }").has(&at, "{}");
    pod("security_context { run_as_user = 0 }").has(&at, "{runAsUser: 0, runAsNonRoot: false}");
}

#[test]
fn a_containers_default_that_undoes_the_pods_setting_is_a_warning() {
    let spec = |own| {
        pod(&format!(
            r#"security_context {{ run_as_non_root = true }} container {{ name = "c"; {own} }}"#
        ))
    };
    spec("security_context {}").says(&["provider-quirk: the provider adds `runAsNonRoot: false`"]);
    spec("security_context { run_as_non_root = false }").says(&[]);
    spec("").says(&[]);
}

#[test]
fn values_take_the_apis_types() {
    let lowered = container(
        r#"args = [1.50, true, ""]; resources { limits = <cpu = 0.5, memory = "1024Mi", x = null> }
        liveness_probe { tcp_socket { port = "80" } } startup_probe { http_get { port = "web" } }"#,
    );
    lowered.has(
        &["spec", "containers"],
        "[{name: c, args: ['1.5', 'true', ''],
        resources: {limits: {cpu: 500m, memory: 1Gi}},
        livenessProbe: {tcpSocket: {port: 80}}, startupProbe: {httpGet: {port: web}}}]",
    );
}

#[test]
fn modes_are_octal() {
    let volume = |mode| pod(&format!("volume {{ secret {{ default_mode = {mode} }} }}"));
    check(&volume(r#""0440""#), "spec.volumes.0.secret.defaultMode", "288");
    volume("0440").says(&["`default_mode`: expected an octal mode in quotes"]);
}

#[test]
fn sets_lose_repeats_and_are_ordered_by_checksum() {
    let words = r#"["alpha", "beta", "gamma", "delta", "omega", "zone-a", "zone-b", "beta"]"#;
    let lowered = pod(&format!(
        "topology_spread_constraint {{ match_label_keys = {words}
            label_selector {{ match_expressions {{ values = {words} }} }} }}"
    ));
    check(
        &lowered,
        "spec.topologySpreadConstraints.0.labelSelector.matchExpressions.0.values",
        r#"["omega", "zone-a", "beta", "delta", "gamma", "alpha", "zone-b"]"#,
    );
    check(
        &lowered,
        "spec.topologySpreadConstraints.0.matchLabelKeys",
        r#"["gamma", "delta", "omega", "beta", "alpha", "zone-b", "zone-a"]"#,
    );
}

#[test]
fn projected_sources_become_one_item_each() {
    pod(r#"volume { projected { sources { service_account_token { path = "t" }
        config_map { name = "c" } secret { name = "s" } secret { name = "z" } } } }"#)
    .says(&[])
    .has(
        &["spec", "volumes"],
        "[{projected: {sources: [{secret: {name: s, optional: false}},
        {secret: {name: z, optional: false}}, {configMap: {name: c, optional: false}},
        {serviceAccountToken: {path: t}}]}}]",
    );
}

#[test]
fn what_the_provider_drops_is_dropped_with_a_warning() {
    pod(r#"volume { name = "v"; local { path = "/a" } }"#)
        .says(&["provider-quirk: the provider does not send `local`"])
        .has(&["spec", "volumes"], "[{name: v}]");
    container("liveness_probe { tcp_socket { port = 1 } tcp_socket { port = 2 } }")
        .says(&["provider-quirk: the provider sends only the first `tcp_socket`"])
        .has(&["spec", "containers"], "[{name: c, livenessProbe: {tcpSocket: {port: 1}}}]");
}

#[test]
fn an_unknown_argument_is_an_error_at_its_line() {
    let lowered = container(r#"imag = "x"; volume_mounts {}"#);
    lowered.says(&[
        "Error unknown-argument: `container` has no argument or block `imag`; did you mean `image`?",
        "did you mean `volume_mount`?",
    ]);
    assert_eq!(lowered.lines, [8, 9]);
    named("pod", r#"spec {} timeouts { creat = "1m" }"#).says(&["did you mean `create`?"]);
}

#[test]
fn a_misspelt_required_argument_is_reported_once() {
    pod(r#"container { nme = "c" }"#).says(&["did you mean `name`?"]);
}

#[test]
fn other_faults_are_errors_too() {
    pod("container {}").says(&["`container` needs the argument `name`"]);
    named("pod", "").says(&["`kubernetes_pod` needs the block `spec`"]);
    container("resources {} resources {}").says(&["only one `resources` block"]);
    container("args = [null]").says(&["`args`: a list may not hold null"]);
    container(r#"args = "a""#).says(&["`args`: expected a list, found a string"]);
    container("port { container_port = 1.5 }").says(&["expected a whole number"]);
    container(r#"resources { limits = <a = "1GB"> }"#).says(&["expected a quantity"]);
    container("env = 1").says(&["`env` must be a block, not a number"]);
}
