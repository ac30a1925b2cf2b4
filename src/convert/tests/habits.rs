//! What real repositories do.

use super::{holding, object, release, run, run_with};
use crate::convert::plan::SecretMode;

#[test]
fn a_generated_password_can_be_set_on_a_release() {
    let set = "set = [{ name = \"auth.password\", value = random_password.a.result }]";
    let text = release("a", "web", set) + "resource \"random_password\" \"a\" {}";
    let converted = run_with(&text, |settings| settings.secrets = SecretMode::Values);
    assert!(converted.moves("a").0.rendered.values[0].secret);
    run(&text).keeps("a", "carries a secret");
}

#[test]
fn a_name_may_be_a_variable_that_sounds_secret() {
    let text = holding("1").replace("name = \"it\"", "name = var.credentials")
        + "variable \"credentials\" { type = string }";
    run_with(&text, |settings| settings.secrets = SecretMode::Values).moves("it");
}

#[test]
fn a_filtered_set_switches_a_resource() {
    let meta = "for_each = toset([for it in [\"a\"] : it if var.cloud == \"gcp\"])";
    run(&(object("it", "ConfigMap", "", meta) + "variable \"cloud\" { type = string }"))
        .moves("it");
}

#[test]
fn the_keys_of_a_cloud_resource_come_from_the_configuration() {
    let roles = "resource \"aws_iam_role\" \"a\" { for_each = var.teams }\n\
        variable \"teams\" {\n type = set(string)\n default = [\"x\", \"y\"]\n}\n";
    for (collection, arn) in [
        ("aws_iam_role.a", "each.value.arn"),
        ("{ for team, role in aws_iam_role.a : team => role.arn }", "each.value"),
        ("toset(keys(aws_iam_role.a))", "aws_iam_role.a[each.key].arn"),
    ] {
        let text = object(
            "it",
            "ConfigMap",
            &format!("data = {{ a = {arn} }}"),
            &format!("for_each = {collection}"),
        );
        let converted = run(&(text.replace("name = \"it\"", "name = each.key") + roles));
        assert_eq!(converted.moves("it").block("it").addresses.len(), 2, "{collection}");
    }
}

#[test]
fn cloud_resources_that_count_each_other_end() {
    let loops = "resource \"a_b\" \"c\" { for_each = a_b.d }\nresource \"a_b\" \"d\" { for_each = a_b.c }\n";
    run(&(object("it", "ConfigMap", "", "for_each = a_b.c") + loops)).keeps("it", "waits on");
}

#[test]
fn a_default_that_cannot_work_is_a_required_value() {
    let variables = "variable \"host\" {\n type = string\n default = null\n}\nvariable \"more\" { default = [] }\n";
    let converted = run(&(holding("\"${var.host}/${length(var.more)}\"") + variables));
    converted.says(&["so var.host is a required value"]);
    assert_eq!(converted.required(), ["host = var.host"]);
    run_with(&(holding("\"${length(var.more)}${1 + \"a\"}\"") + variables), |_| {})
        .says(&["evaluation"]);
}

#[test]
fn so_is_a_workspace_that_cannot() {
    let text = holding("{ prod = \"a\" }[terraform.workspace]");
    run(&text).moves("it").says(&["so terraform.workspace is a required value"]);
    run_with(&text, |settings| settings.workspace = "dev".into()).says(&["evaluation"]);
}

#[test]
fn kubectl_may_apply_one_object_twice() {
    let applied = |label: &str, more: &str| {
        format!(
            "resource \"kubectl_manifest\" \"{label}\" {{\n yaml_body = \"{{apiVersion: v1, kind: Namespace, metadata: {{name: a{more}}}}}\"\n}}\n"
        )
    };
    let converted = run(&(applied("a", "") + &applied("b", "")));
    assert!(converted.says(&["is left out"]).block("b").templates.is_empty());
    let differing = run_with(&(applied("a", "") + &applied("b", ", labels: {a: b}")), |_| {});
    assert!(differing.0.diagnostics[0].is_error());
}

#[test]
fn modules_that_are_not_installed_share_a_warning() {
    let modules = "module \"a\" { source = \"x/y/z\" }\nmodule \"b\" { source = \"x/y/z\" }\n";
    run(&(holding("1") + modules)).says(&["the modules `a`, `b` are not installed"]);
    let alone = run_with(modules, |_| {});
    assert!(alone.0.diagnostics[0].hint.as_ref().unwrap().contains("terraform get"));
}

#[test]
fn waiting_for_what_argo_cd_waits_for_needs_no_warning() {
    run(&object("it", "cert-manager.io/v1/Certificate", "", "wait { rollout = true }")).says(&[]);
}

#[test]
fn a_release_that_is_named_by_an_empty_default_requires_it() {
    let text = release("a", "web", "").replace("name = \"a\"", "name = var.name");
    run(&(text + "variable \"name\" {\n type = string\n default = \"\"\n}"))
        .moves("a")
        .says(&["var.name"]);
}

#[test]
fn documents_with_a_cloud_attribute_can_be_split() {
    let text = r#"resource "aws_iam_role" "a" {}
    locals {
      documents = split("---", "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: a\n---\napiVersion: v1\nkind: Namespace\nmetadata:\n  name: b-${aws_iam_role.a.id}\n")
    }
    resource "kubernetes_manifest" "it" {
      count    = length(local.documents)
      manifest = yamldecode(local.documents[count.index])
    }"#;
    assert_eq!(run(text).moves("it").block("it").addresses.len(), 2);
}

#[test]
fn a_generated_password_in_a_secret_is_one_input() {
    let text = "resource \"random_password\" \"a\" {}\nresource \"kubernetes_secret\" \"s\" {\n metadata { name = \"s\" }\n data = { a = random_password.a.result }\n}\n";
    let converted = run_with(text, |settings| settings.secrets = SecretMode::Values);
    assert_eq!(converted.moves("s").required().len(), 1);
}

#[test]
fn a_var_file_with_lone_carriage_returns_is_not_one_comment() {
    let text =
        holding("var.a") + "variable \"a\" { default = 1 }\n//- terraform.tfvars\n# note\ra = 2\r";
    run_with(&text, |_| {}).says(&["a lone carriage return"]);
}

#[test]
fn the_schema_tells_an_input_that_is_a_list() {
    let text = object("it", "a.io/v1/A", "spec = { a = flatten(aws_vpc.a.zones) }", "");
    run(&(text + "resource \"aws_vpc\" \"a\" {}")).has("platform/values.schema.json", "\"array\"");
}
