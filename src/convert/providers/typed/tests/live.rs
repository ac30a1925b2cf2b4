//! Arguments that are not known, because they come from live variables.

use super::{bare, check, container, named, pod, workload};
use crate::convert::providers::Stop;
use crate::convert::providers::manifest::testing::Lowered;
use crate::terraform::value::{Coercion, Formula, Value};

/// The coercions around a value, outermost first, and then the value.
#[track_caller]
fn check_coerced(mut value: &Value, expected: &[Coercion], inner: &str) {
    let mut found = Vec::new();
    while let Some(formula @ (Formula::Coerce(_, operand) | Formula::Convert(operand))) =
        value.formula()
    {
        found.extend(if let Formula::Coerce(coercion, _) = formula {
            Some(*coercion)
        } else {
            None
        });
        value = operand;
    }
    assert_eq!((&found[..], &*value.to_string()), (expected, inner));
}

#[track_caller]
fn check_needs(lowered: &Lowered, expected: &str) {
    let Err(Stop::NeedsKnown { value, .. }) = &lowered.result else {
        panic!("{:?}", lowered.result)
    };
    assert_eq!(value.to_string(), expected);
}

#[test]
fn a_value_of_the_right_type_stays_plain() {
    check(&container("image = var.text"), "spec.containers.0.image", "var.text");
    check(&pod("node_selector = var.labels"), "spec.nodeSelector", "var.labels");
    let limits = container("resources { limits = <cpu = var.number> }");
    check(&limits, "spec.containers.0.resources.limits.cpu", "var.number");
}

#[test]
fn zero_is_tested_for_only_where_sending_it_would_differ() {
    let check_unless = |value: &Value, test: &str, inner| {
        let Some(Formula::Conditional(_, value, _)) = value.formula() else { panic!("{value}") };
        let Some(Formula::Conditional(is_set, number, _)) = value.formula() else {
            panic!("{value}")
        };
        assert_eq!(is_set.to_string(), test);
        check_coerced(number, &[Coercion::Integer], inner);
    };
    let replicas = |value| workload("deployment", &format!("replicas = {value}"));
    let at = ["spec", "replicas"];
    check_coerced(replicas("var.number").at(&at), &[Coercion::Integer], "var.number");
    check_unless(replicas("var.text").at(&at), r#"var.text != """#, "var.text");
    let lowered = pod("active_deadline_seconds = var.number; runtime_class_name = var.text");
    check_unless(lowered.at(&["spec", "activeDeadlineSeconds"]), "var.number != 0", "var.number");
    check_coerced(lowered.at(&["spec", "runtimeClassName"]), &[Coercion::OmitZero], "var.text");
}

#[test]
fn a_set_of_several_is_ordered_later() {
    let class = |options| {
        named("storage_class", &format!("storage_provisioner = 1; mount_options = {options}"))
    };
    check_coerced(class("[var.text]").at(&["mountOptions"]), &[], "[var.text]");
    let two = class(r#"["a", var.text]"#);
    check_coerced(two.at(&["mountOptions"]), &[Coercion::ChecksumOrder], r#"["a", var.text]"#);
}

#[test]
fn null_takes_the_providers_default() {
    let lowered = pod("enable_service_links = var.flag");
    check(&lowered, "spec.enableServiceLinks", "var.flag == null ? true : var.flag");
    let filled = pod("security_context { run_as_user = var.number }");
    check(&filled, "spec.securityContext.runAsNonRoot", "var.number != null ? false : null");
}

#[test]
fn a_condition_on_a_sibling_becomes_a_conditional() {
    let job = workload("job", "completion_mode = var.text");
    check(&job, "spec.maxFailedIndexes", r#"var.text == "Indexed" ? 0 : null"#);
}

#[test]
fn secret_data_is_encoded_later_and_stays_marked() {
    let lowered = named("secret", r#"data = <a = "x$<var.secret>">"#);
    check(&lowered, "data.a", r#"base64encode("x${var.secret}")"#);
    assert!(lowered.at(&["data", "a"]).holds_secret());
}

#[test]
fn a_dynamic_block_is_mapped_inside_its_loop() {
    let lowered = container(
        "dynamic volume_mount { for_each = var.labels
        content { name = volume_mount.key; mount_path = volume_mount.value } }",
    );
    check(
        &lowered,
        "spec.containers.0.volumeMounts",
        r#"[for key, item in var.labels : { name = key, mountPath = item, mountPropagation = "None" }]"#,
    );
    container("dynamic env { for_each = var.labels; content { nam = 1 } }").says(&["did you mean"]);
}

#[test]
fn an_optional_single_block_is_the_object_or_null() {
    let optional = |condition| {
        format!(
            "dynamic os {{ for_each = {condition} ? [1] : []; content {{ name = {condition} ? 1 : 2 }} }}"
        )
    };
    let dns = pod("dynamic dns_config { for_each = var.flag ? [1] : []; content {} }");
    check(&dns, "spec.dnsConfig", "var.flag ? {} : null");
    let either = pod(&format!("{} {}", optional("var.flag"), optional("!var.flag")));
    assert!(matches!(either.at(&["spec", "os"]).formula(), Some(Formula::Conditional(..))));
}

#[test]
fn projected_sources_are_spread_inside_a_loop() {
    let lowered = pod("volume { projected { dynamic sources { for_each = var.labels
        content { secret { name = sources.key } } } } }");
    check(
        &lowered,
        "spec.volumes.0.projected.sources",
        "[for key, item in var.labels : { secret = { name = key, optional = false } }]",
    );
}

#[test]
fn what_decides_the_shape_must_be_known() {
    let os = pod("dynamic os { for_each = var.numbers; content { name = var.text } }");
    check_needs(&os, "[var.numbers]");
    check_needs(&named("ingress", "spec { backend { service_port = var.text } }"), "var.text");
    check_needs(
        &bare("pod", "metadata { name = 1; generate_name = var.text } spec {}"),
        "var.text",
    );
}
