use crate::convert::providers::manifest::testing::{
    Lowered, attribute, check_attribute, lower, try_attribute,
};
use crate::terraform::value::{Coercion, Formula};

const MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: ns}\n";

fn block(yaml: &str, arguments: &str) -> String {
    format!("resource kubectl_manifest it {{\n yaml_body = <<EOT\n{yaml}\nEOT\n {arguments}\n}}")
}

fn kubectl(yaml: &str, arguments: &str) -> Lowered {
    lower(&block(yaml, arguments))
}

fn pod(container: &str) -> Lowered {
    let head = MAP.replace("ConfigMap", "Pod");
    kubectl(&format!("{head}spec: {{containers: [{{name: c, {container}}}]}}"), "")
}

#[test]
fn further_documents_are_left_out() {
    kubectl(&format!("{MAP}---\nkind: Other"), "")
        .has(&["kind"], "ConfigMap")
        .says(&["Warning provider-quirk"]);
    kubectl(&format!("---\n{MAP}---\n# nothing"), "").says(&[]);
}

#[test]
fn the_namespace_is_the_providers() {
    let namespace = ["metadata", "namespace"];
    let bare = MAP.replace(", namespace: ns", "");
    kubectl(&bare, "").has(&namespace, "default").says(&["Warning missing-namespace"]);
    kubectl(&bare.replace("v1", "x.io/v1"), "").has(&namespace, "default").says(&[]);
    kubectl(MAP, r#"override_namespace = "b""#).has(&namespace, "b");
    kubectl(MAP, r#"override_namespace = """#).has(&namespace, "ns");
    let global = bare.replace("ConfigMap", "Namespace");
    kubectl(&global, r#"override_namespace = "b""#).has(&namespace, "null").says(&[]);
}

#[test]
fn nothing_is_converted() {
    pod("resources: {limits: {cpu: 1}}, livenessProbe: {tcpSocket: {port: '80'}}").says(&[]).has(
        &["spec", "containers"],
        "[{name: c, resources: {limits: {cpu: 1}}, livenessProbe: {tcpSocket: {port: '80'}}}]",
    );
    kubectl(&format!("{MAP}data: {{a: on}}"), "")
        .says(&["must be a string, not a bool; put it in"]);
}

#[test]
fn only_null_entries_are_removed() {
    pod("image: null, args: [null]").has(&["spec", "containers"], "[{name: c, args: [null]}]");
}

#[test]
fn an_unknown_field_is_dropped_with_a_warning() {
    kubectl(&format!("{MAP}Data: {{}}"), "").has(&["Data"], "null").says(&["did you mean `data`?"]);
}

#[test]
fn only_a_custom_resource_keeps_its_status() {
    let yaml = format!("{MAP}status: {{a: 1}}");
    kubectl(&yaml, "").has(&["status"], "null");
    kubectl(&yaml.replace("v1", "x.io/v1"), "").has(&["status"], "{a: 1}");
}

#[test]
fn a_plain_hole_takes_the_schemas_type() {
    let head = MAP.replace("ConfigMap", "ReplicationController");
    let lowered = kubectl(&format!("{head}spec:\n  replicas: ${{var.text}}"), "");
    let replicas = lowered.says(&[]).at(&["spec", "replicas"]);
    assert!(matches!(replicas.formula(), Some(Formula::Coerce(Coercion::Integer, _))));
}

#[test]
fn broken_text_is_an_error() {
    kubectl("a: [", "").says(&["Error invalid-manifest: `yaml_body`"]);
    kubectl("", "").says(&["must be an object, not null"]);
}

#[test]
fn the_object_tells_which_dots_are_in_a_key() {
    let yaml = "{apiVersion: x.io/v1, kind: A, metadata: {name: a}, spec: {a.b: [{c: 1}]}}";
    let fields = r#"ignore_fields = ["spec.a.b.0.c", "metadata.annotations.x.io/y", "spec.d.e"]"#;
    let expected = ["metadata/annotations/x.io/y", "spec/a.b/[0]/c", "spec/d/e"];
    assert_eq!(kubectl(yaml, fields).ignored(), expected);
}

#[test]
fn sensitive_fields_are_marked() {
    let lowered =
        kubectl(&format!("{MAP}data: {{a: x, b: z}}"), r#"sensitive_fields = ["data.a"]"#);
    assert!(
        lowered.at(&["data", "a"]).is_sensitive() && !lowered.at(&["data", "b"]).is_sensitive()
    );
}

#[test]
fn what_has_no_counterpart_is_named() {
    kubectl(MAP, "force_new = true\n apply_only = false\n wait = true").says(&["`force_new`"]);
    kubectl(MAP, "wait_for {}").says(&["Warning no-counterpart: `wait_for`"]);
}

#[test]
fn references_resolve_from_the_text() {
    check_attribute(&block(MAP, ""), &[], "name", "a");
    check_attribute(&block(MAP, r#"override_namespace = "b""#), &[], "namespace", "b");
    check_attribute(&block(&MAP.replace(", namespace: ns", ""), ""), &[], "namespace", "null");
    assert!(!attribute(&block(MAP, ""), &[], "uid").is_wholly_known());
    assert!(
        attribute(&block(&MAP.replace("ConfigMap", "Secret"), ""), &[], "yaml_body").is_sensitive()
    );
}

const FILES: &[(&str, &str)] = &[
    (
        "docs/b.yaml",
        "kind: Ingress\napiVersion: a/v1\nmetadata: {name: '${name}', namespace: ns}\n",
    ),
    ("docs/.a.yaml", "# first\nkind: NetworkPolicy\napiVersion: v1\n---\n# empty\n"),
    ("docs/{c}.txt", ""),
    ("docs/deep/d.yaml", ""),
];

fn source(kind: &str, arguments: &str) -> String {
    format!("data {kind} it {{\n {arguments}\n}}")
}

#[test]
fn globs_are_gos() {
    let check = |pattern: &str, expected| {
        let list = source("kubectl_filename_list", &format!("pattern = {pattern:?}"));
        check_attribute(&list, FILES, "matches", expected);
    };
    check("./docs/*.yaml", "[docs/.a.yaml, docs/b.yaml]");
    check("**/*/*.yaml", "[docs/deep/d.yaml]");
    check("docs/{c}*", "['docs/{c}.txt']");
    check("./docs/b.yaml", "[./docs/b.yaml]");
    check("nowhere/*", "[]");
}

#[test]
fn path_documents_are_rendered_and_keyed() {
    let with =
        |rest| source("kubectl_path_documents", &format!("pattern = \"docs/*.yaml\"\n{rest}"));
    let plain = with("vars = { name = 1 }");
    check_attribute(
        &plain,
        FILES,
        "documents[0]",
        r##""# first\nkind: NetworkPolicy\napiVersion: v1""##,
    );
    let first = r#"manifests["/api/v1/networkpolicys"]"#;
    check_attribute(&plain, FILES, first, r#""apiVersion: v1\nkind: NetworkPolicy\n""#);
    attribute(&plain, FILES, r#"manifests["/apis/a/v1/namespaces/ns/ingresses/1"]"#);
    assert!(try_attribute(&with(""), FILES, "documents").unwrap_err().contains("name"));
    assert!(attribute(&with("disable_template = true"), FILES, "documents").is_wholly_known());
    assert!(
        attribute(&with("sensitive_vars = { name = 1 }"), FILES, "documents[1]").holds_secret()
    );
    assert!(
        attribute(&with("vars = { name = var.text }"), FILES, "documents[0]").is_wholly_known()
    );
}

#[test]
fn file_documents_refuse_what_the_provider_refuses() {
    let error = |content: &str| {
        let block = source("kubectl_file_documents", &format!("content = {content:?}"));
        try_attribute(&block, &[], "documents").unwrap_err()
    };
    assert!(error(&format!("{MAP}---\n{MAP}")).contains("document 2 names the same object"));
    assert!(error("a: 1").contains("document 1: it has no `kind`"));
}
