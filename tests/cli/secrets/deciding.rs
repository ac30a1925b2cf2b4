//! Each kept resource names its secret, and each way forward works as it is printed.

use serde_json::{Value as Json, json};

use super::{output, release, repository, secret};
use crate::scratch::{Scratch, config_map, manifest};

const CERT_NAME: &str = "variable \"cert_name\" {\ndefault = \"wildcard\"\nsensitive = true\n}\n";

fn ingress(label: &str, name: &str) -> String {
    let spec = format!("spec = {{ tls = [{{ secretName = {name} }}] }}");
    manifest(label, "networking.k8s.io/v1", "Ingress", &spec)
}

fn resources(scratch: &Scratch, flags: &[&str]) -> Vec<Json> {
    let report = scratch.convert(&[flags, &["--format=json"]].concat()).exits(0).json();
    report["resources"].as_array().unwrap().clone()
}

#[test]
fn the_summary_the_readme_and_the_json_name_the_secret_and_the_field() {
    let blocks = [ingress("a", "var.cert_name"), ingress("b", "var.cert_name")].concat();
    let scratch = repository(&[CERT_NAME, &blocks, &secret("s", "{ k = \"v\" }")].concat());
    let run = scratch.convert(&[]).exits(0);
    let place = |text| run.stdout.find(text).unwrap_or_else(|| panic!("{text}\n{}", run.stdout));
    let first = place("var.cert_name keeps 2 resources; it is only used as a name");
    assert!(first < place("the Secret's own data keeps 1 resource"));
    place("kubernetes_manifest.a carries a secret in spec.tls[0].secretName");
    assert!(scratch.read("gitops/README.md").contains("name reaches `spec.tls[0].secretName`"));
    let expected = json!([{ "source": "var.cert_name", "field": "spec.tls[0].secretName" }]);
    let all = resources(&scratch, &[]);
    let own = all.iter().find(|it| it["address"] == "kubernetes_manifest.a").unwrap();
    assert_eq!(own["secrets"], expected);
}

/// One resource for each kind of cause, with the number of ways forward that it must be given.
fn causes() -> Vec<(String, usize)> {
    let named =
        secret("named", "{ k = \"v\" }").replace("name = \"named\"", "name = var.cert_name");
    let module = |name, argument| {
        format!("module \"{name}\" {{\nsource = \"./{name}\"\nname = {argument}\n}}\n")
    };
    let sensitive = "set_sensitive = [{ name = \"a\", value = var.cert_name }]";
    vec![
        (ingress("variable", "var.cert_name"), 2),
        (named, 2),
        (secret("plain", "{ k = \"v\" }"), 2),
        (manifest("manifest", "v1", "Secret", "stringData = { k = \"v\" }"), 2),
        (secret("keyless", "acme_cloud.c.tags"), 1),
        (config_map("attribute", "data.aws_ssm_parameter.p.value"), 2),
        (config_map("stored", "data.vault_generic_secret.v.data[\"user\"]"), 2),
        (config_map("both", "\"${var.cert_name}${acme_cloud.c.token}\""), 2),
        (config_map("random", "random_password.p.result"), 1),
        (config_map("marked", "sensitive(\"marked\")"), 1),
        (config_map("file", "file(\"secrets/a b.txt\")"), 2),
        (release("field", "set = [{ name = \"password\", value = var.outside }]"), 2),
        (release("hidden", sensitive), 1),
        (module("passed", "var.cert_name"), 2),
        (module("own", "\"literal\""), 2),
    ]
}

const AROUND: &str = r#"
variable "outside" {}
resource "acme_cloud" "c" {}
resource "random_password" "p" { length = 8 }
data "aws_ssm_parameter" "p" { name = "p" }
data "vault_generic_secret" "v" { path = "v" }
"#;

fn with_causes() -> Scratch {
    let blocks: String = causes().into_iter().map(|(block, _)| block).collect();
    let scratch = repository(&[CERT_NAME, AROUND, &blocks].concat());
    scratch.write("infra/terraform.tfvars", "outside = \"changeme\"");
    scratch.write("infra/secrets/a b.txt", "text");
    for name in ["passed", "own"] {
        let variable = "variable \"name\" { sensitive = true }\n";
        scratch.write(&format!("infra/{name}/main.tf"), ingress(name, "var.name") + variable);
    }
    scratch
}

#[test]
fn each_way_forward_works_as_printed() {
    let scratch = with_causes();
    let mut tried = 0;
    for resource in resources(&scratch, &[]) {
        let reason = resource["reason"].as_str().unwrap();
        for flags in reason.split('`').filter(|piece| piece.starts_with("--")) {
            std::fs::remove_dir_all(scratch.path("gitops")).unwrap();
            let words = shlex::split(flags).unwrap();
            let after = resources(&scratch, &words.iter().map(String::as_str).collect::<Vec<_>>());
            let own = after.iter().find(|it| it["address"] == resource["address"]).unwrap();
            assert_eq!(own["status"], "converted", "{reason}\n{own}");
            tried += 1;
        }
    }
    assert_eq!(tried, causes().iter().map(|(_, ways)| ways).sum::<usize>());
}

#[test]
fn the_mode_is_set_by_address() {
    let blocks = [
        secret("stored_a", "{ k = \"v\" }").replace("name = \"stored_a\"", "name = \"a\""),
        secret("stored_b", "{ k = \"v\" }").replace("name = \"stored_b\"", "name = \"b\""),
        secret("other", "{ k = \"v\" }"),
        release("r", "set_sensitive = [{ name = \"a\", value = \"b\" }]"),
    ];
    let scratch = repository(&blocks.concat());
    let flags = [
        "--secrets=*.stored_*=external-secrets",
        "--secrets=kubernetes_secret_v1.stored_b=keep",
        "--secrets=helm_release.r=values",
    ];
    let mut moved = resources(&scratch, &flags);
    moved.retain(|it| it["status"] == "converted");
    let mut moved: Vec<_> = moved.iter().map(|it| it["address"].as_str().unwrap()).collect();
    moved.sort_unstable();
    assert_eq!(moved, ["helm_release.r", "kubernetes_secret_v1.stored_a"]);
    assert!(scratch.read("gitops/README.md").contains("`default--a`"));
    scratch.check().exits(0);
    scratch.convert(&["--secrets=helm_release.x=values"]).exits(0).says("matches no Kubernetes");
    scratch.convert(&["--secrets=helm_release.r=value"]).exits(2).says("the mode is");
}

#[test]
fn an_exception_covers_no_more_than_it_names() {
    let blocks = [
        config_map("user", "data.vault_generic_secret.v.data.user"),
        config_map("word", "data.vault_generic_secret.v.data.word"),
        "module \"m\" {\nsource = \"./m\"\ncert_name = \"hunter2\"\n}\n".to_owned(),
    ];
    let scratch = repository(&[CERT_NAME, AROUND, &blocks.concat()].concat());
    let variable = "variable \"cert_name\" { sensitive = true }\n";
    scratch.write("infra/m/main.tf", config_map("inner", "var.cert_name") + variable);
    let flags = ["--not-secret=cert_name", "--not-secret=data.vault_generic_secret.v.data.user"];
    scratch
        .convert(&flags)
        .exits(0)
        .says("Converted 1 resource")
        .says("module.m.var.cert_name keeps");
    assert!(!output(&scratch).contains("hunter2"));
}

fn with_services(data: &str) -> Scratch {
    let scratch = repository(
        r#"variable "services" {
  type    = map(object({ tag = string, word = string }))
  default = { api = { tag = "1.4.1", word = "hunter2" } }
}
resource "random_password" "p" {
  for_each = var.services
  length   = 16
}
module "service" {
  source   = "./service"
  for_each = var.services
  name     = each.key
  service  = each.value
  random   = random_password.p[each.key].result
}
"#,
    );
    let module = format!(
        r#"variable "name" {{}}
variable "service" {{}}
variable "random" {{}}
resource "random_password" "p" {{ length = 16 }}
resource "kubernetes_secret_v1" "s" {{
  metadata {{ name = var.name }}
  data = {data}
}}
resource "kubernetes_config_map_v1" "c" {{
  metadata {{ name = var.name }}
  data = {{ image = "shop/${{var.name}}:${{var.service.tag}}" }}
}}
"#
    );
    scratch.write("infra/service/main.tf", module);
    scratch.convert(&[]).exits(0);
    scratch
}

#[test]
fn a_kept_secret_fixes_only_a_variable_whose_secret_part_it_reads() {
    let data = r#"{ a = random_password.p.result, b = "pg://${var.name}:${var.random}", c = var.service.tag }"#;
    let readme = with_services(data).read("gitops/README.md");
    assert!(readme.contains("| `services` |") && !readme.contains("Fixed variables"), "{readme}");

    let scratch = with_services("{ a = \"${var.service.word}!\" }");
    let fixed = "`module.service.kubernetes_secret_v1.s` | a secret is made from it";
    assert!(scratch.read("gitops/README.md").contains(fixed));
    assert!(!output(&scratch).contains("hunter2"));
}
