//! What other blocks see of a typed resource.

use super::{NAMED, source};
use crate::convert::providers::manifest::testing::attribute;
use crate::terraform::value::Value;

fn read(kind: &str, body: &str, reference: &str) -> Value {
    attribute(&source(kind, &format!("{NAMED} {body}")), &[], reference)
}

#[track_caller]
fn check(kind: &str, body: &str, reference: &str, expected: &str) {
    assert_eq!(read(kind, body, reference).to_string(), expected);
}

const SERVICE: &str = r#"spec { port { port = "80" } }"#;

#[test]
fn the_id_is_the_namespace_and_name() {
    check("namespace", "", "id", r#""a""#);
    check("config_map", "", "id", r#""default/a""#);
    check("default_service_account", "", "metadata[0].name", r#""a""#);
}

#[test]
fn values_have_the_providers_types() {
    check("service", SERVICE, "spec.0.port.0.port", "80");
    check("config_map", "data = <a = 1>", "data.a", r#""1""#);
    check("config_map", "data = <a = var.text>", "data.a", "var.text");
    check("resource_quota", "spec { hard = <cpu = 0.5> }", "spec[0].hard.cpu", r#""500m""#);
}

#[test]
fn unset_arguments_have_their_defaults() {
    check("service", SERVICE, "metadata[0].namespace", r#""default""#);
    check("secret", r#"type = """#, "type", r#""Opaque""#);
    check("service", SERVICE, "spec[0].type", r#""ClusterIP""#);
    check("service", SERVICE, "spec[0].port[0].target_port", r#""80""#);
    check("service", SERVICE, "spec[0].port[0].name", r#""""#);
    check("service", SERVICE, "spec[0].session_affinity_config", "[]");
}

#[test]
fn a_zero_that_is_sent_is_not_replaced_by_the_default() {
    let spec = "spec { replicas = 0; template { metadata {} spec {} } }";
    check("deployment", spec, "spec[0].replicas", r#""0""#);
    check("role_binding", r#"subject { namespace = "" }"#, "subject[0].namespace", r#""""#);
}

#[test]
fn what_the_server_assigns_is_unknown() {
    for reference in
        ["metadata[0].uid", "spec[0].cluster_ip", "spec[0].port[0].node_port", "status"]
    {
        check("service", SERVICE, reference, &format!("kubernetes_service.it.{reference}"));
    }
    let generated = source("namespace", r#"metadata { generate_name = "a" }"#);
    assert!(!attribute(&generated, &[], "id").is_wholly_known());
}

#[test]
fn a_secrets_data_is_marked() {
    let data = read("secret", r#"data = <a = "x">"#, "data.a");
    assert!(data.is_sensitive() && data.as_str() == Some("x"));
    let token =
        read("secret", r#"type = "kubernetes.io/service-account-token"; data = <>"#, "data.token");
    assert!(token.holds_secret() && !token.is_wholly_known());
    assert!(!read("secret", r#"data = <a = "x">"#, "metadata[0].name").holds_secret());
}
