//! What stays in Terraform and refers to what moves.

use super::{hand_over, refused};
use crate::scratch::Scratch;

const MOVING: &str = r#"
variable "name" { default = "web" }
variable "teams" { default = { a = "x" } }
resource "kubernetes_namespace_v1" "one" {
  metadata { name = var.name }
}
resource "kubernetes_service_account_v1" "each" {
  for_each = var.teams
  metadata {
    name      = "${each.key}-${each.value}"
    namespace = kubernetes_namespace_v1.one.id
  }
}
resource "helm_release" "counted" {
  count      = var.name == "" ? 0 : 1
  name       = "r${count.index}"
  repository = "https://charts.example.com"
  chart      = "c"
  version    = "1.0.0"
}
resource "kubernetes_manifest" "m" {
  manifest = { apiVersion = "v1", kind = "Namespace", metadata = { name = true ? "p" : "q" } }
}
resource "kubernetes_service_v1" "db" {
  metadata { name = "db" }
  spec {
    port { port = 5432 }
  }
}
resource "kubectl_manifest" "k" {
  yaml_body = <<-EOT
    apiVersion: v1
    kind: Namespace
    metadata:
      name: k-${var.name}
  EOT
}
"#;

fn converted(staying: &str) -> Scratch {
    let scratch = Scratch::with(MOVING);
    scratch.write("infra/rest.tf", staying);
    scratch.convert(&[]).exits(0);
    scratch
}

#[track_caller]
fn check(staying: &str, expected: &str) {
    let scratch = converted(staying);
    hand_over(&scratch);
    assert_eq!(scratch.read("infra/rest.tf"), expected);
}

fn output(value: &str) -> String {
    format!("output \"o\" {{\n  value = {value}\n}}\n")
}

#[track_caller]
fn check_value(value: &str, expected: &str) {
    check(&output(value), &output(expected));
}

#[test]
fn an_attribute_becomes_its_argument() {
    check_value("kubernetes_namespace_v1.one.metadata.0.name", "var.name");
    check_value(r#""ns/${kubernetes_namespace_v1.one.id}""#, r#""ns/${var.name}""#);
    check_value("[kubernetes_manifest.m.object.metadata.name]", r#"[(true ? "p" : "q")]"#);
    check_value("kubectl_manifest.k.name", r#""k-${var.name}""#);
}

#[test]
fn a_number_or_a_string_becomes_part_of_the_text_around_it() {
    check_value(r#""db:${kubernetes_service_v1.db.spec[0].port[0].port}""#, r#""db:5432""#);
    check_value(r#""ns/${kubectl_manifest.k.name}""#, r#""ns/k-${var.name}""#);
}

#[test]
fn instances_stay_apart() {
    check_value(
        r#"kubernetes_service_account_v1.each["a"].metadata[0].name"#,
        r#""a-${var.teams.a}""#,
    );
    check_value("helm_release.counted[0].name", r#""r0""#);
    check_value(
        "try(helm_release.counted[0].name, null)",
        r#"try([for count_index in range(var.name == "" ? 0 : 1) : "r${count_index}"][0], null)"#,
    );
    check_value(
        "one(helm_release.counted[*].name)",
        r#"one([for count_index in range(var.name == "" ? 0 : 1) : "r${count_index}"])"#,
    );
}

#[test]
fn a_resource_that_is_looped_over_keeps_the_attributes_that_are_read() {
    let each =
        |item: &str| format!("{{ for each_key, each_value in var.teams : each_key => {item} }}");
    let name = r#"name = "${each_key}-${each_value}""#;
    let named = format!("{{ metadata = [{{ {name} }}] }}");
    let accounts = "kubernetes_service_account_v1.each";
    let cases = [
        ("keys(@)", "{}"),
        ("values(@)[*].metadata[0].name", &named),
        (
            "{ for k, v in @ : v.metadata.0.name => v.metadata[0].namespace }",
            &format!("{{ metadata = [{{ namespace = var.name, {name} }}] }}"),
        ),
    ];
    for (value, item) in cases {
        check_value(&value.replace('@', accounts), &value.replace('@', &each(item)));
    }
    let block = "resource \"a_b\" \"c\" {\n  for_each = @\n  x = each.value.metadata[0].name\n}\n";
    check(&block.replace('@', accounts), &block.replace('@', &each(&named)));
    check_value(
        "one(helm_release.counted).name",
        r#"one([for count_index in range(var.name == "" ? 0 : 1) : { name = "r${count_index}" }]).name"#,
    );
    for value in ["[for v in @ : v]", "[for v in @ : v.metadata[0].uid]", "values(@)"] {
        refused(&converted(&output(&value.replace('@', accounts)))).says("rest.tf:2");
    }
}

#[test]
fn checks_and_providers_are_mended() {
    let text = |name: &str| {
        format!(
            "provider \"x\" {{\n  a = {name}\n}}\ncheck \"c\" {{\n  assert {{\n    condition = {name} != \"\"\n  }}\n}}\n"
        )
    };
    check(&text("kubernetes_namespace_v1.one.id"), &text("var.name"));
}

#[test]
fn dependencies_go() {
    let block = |body: &str| format!("resource \"terraform_data\" \"d\" {{\n{body}}}\n");
    let cases = [
        ("  input = 1\n\n  depends_on = [kubectl_manifest.k]\n", "  input = 1\n"),
        (
            "  input      = 1\n  depends_on = [kubectl_manifest.k, kubernetes_manifest.m]\n",
            "  input = 1\n",
        ),
        (
            "  depends_on = [kubectl_manifest.k, a.b, kubernetes_manifest.m, helm_release.counted[0]]\n",
            "  depends_on = [a.b]\n",
        ),
        (
            "  depends_on = [\n    kubectl_manifest.k, # why\n    a.b,\n  ]\n",
            "  depends_on = [\n    a.b,\n  ]\n",
        ),
    ];
    for (before, after) in cases {
        check(&block(before), &block(after));
    }
}

#[test]
fn what_the_server_assigns_is_refused_at_its_line() {
    for value in [
        "try(kubernetes_namespace_v1.one.metadata[0].uid, 1)",
        "kubernetes_namespace_v1.one.metadata[0]",
        "kubernetes_namespace_v1.one",
    ] {
        refused(&converted(&output(value)))
            .says("rest.tf:2")
            .says("--keep kubernetes_namespace_v1.one");
    }
    let trigger = "resource \"a_b\" \"c\" {\n  lifecycle {\n    replace_triggered_by = [kubectl_manifest.k.name]\n  }\n}\n";
    refused(&converted(trigger)).says("rest.tf:3");
}

#[test]
fn a_variable_that_also_goes_into_a_secret_can_be_looped_over() {
    let scratch = Scratch::with(
        r#"variable "zones" { default = ["a"] }
resource "kubernetes_namespace_v1" "zone" {
  for_each = toset(var.zones)
  metadata { name = each.key }
}
resource "kubernetes_secret_v1" "zones" {
  metadata { name = "zones" }
  data = { all = join(",", var.zones) }
}
output "first" { value = kubernetes_namespace_v1.zone["a"].id }
"#,
    );
    scratch.convert(&[]).exits(0);
    hand_over(&scratch);
    let mended = r#""a""#;
    assert!(scratch.read("infra/main.tf").contains(&format!("value = {mended} }}")));
}
