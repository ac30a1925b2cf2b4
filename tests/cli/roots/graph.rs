//! What crosses the border between two roots.

use super::{CRD, NAMESPACE, ROUTE, SECRET, SETTINGS, charts, release, repository, statuses};
use crate::scratch::config_map;

const JSON: [&str; 3] = ["--all", "--format", "json"];

fn remote_state(backend: &str, config: &str) -> String {
    format!(
        "data \"terraform_remote_state\" \"it\" {{\n  backend = \"{backend}\"\n  config = {{ {config} }}\n}}\n"
    )
}

fn s3_backend(key: &str) -> String {
    format!(
        "terraform {{\n  backend \"s3\" {{\n    bucket = \"b\"\n    key = \"{key}\"\n  }}\n}}\n"
    )
}

#[test]
fn a_namespace_stays_for_a_secret_in_another_root() {
    let scratch = repository(&[("base", NAMESPACE), ("shop", SECRET)]);
    let run = scratch.convert(&JSON).exits(0).says("a kept resource of the root `shop` needs");
    assert_eq!(
        statuses(&run),
        ["base kubernetes_namespace_v1.web: kept", "shop kubernetes_secret_v1.login: kept"]
    );
    assert!(!scratch.exists("gitops/roots"));

    // While the Secret's root cannot be read, the lock tells what it needs.
    scratch.append("infra/shop/main.tf", "resource {");
    let run = scratch.convert(&[&JSON[..], &["--keep-going"]].concat()).exits(1);
    assert_eq!(statuses(&run), ["base kubernetes_namespace_v1.web: kept"]);
}

#[test]
fn a_crd_stays_for_a_kept_resource_in_another_root() {
    let scratch = repository(&[("base", CRD), ("shop", ROUTE)]);
    let run = scratch.convert(&[&JSON[..], &["--keep", "*.route"]].concat()).exits(0);
    assert_eq!(statuses(&run)[0], "base kubernetes_manifest.crd: kept");
    run.never_says("unmatched-setting");
    scratch.convert(&["--keep", "*.rout"]).exits(0).says("matches no Kubernetes resource");
}

#[test]
fn a_crd_comes_first_and_types_the_resources_of_another_root() {
    let scratch = repository(&[("a-shop", ROUTE), ("z-base", CRD)]);
    let document = scratch.convert(&JSON).exits(0).json();
    assert_eq!(document["roots"][0]["path"], "z-base");
    assert_eq!(document["roots"][1]["step"], 2);
    assert!(charts(&scratch, "a-shop").contains("port: \"80\""));
    let roots = scratch.read("gitops/apps/roots.yaml");
    let (first, second) = roots.split_once("---").unwrap();
    assert!(first.contains("z-base-root") && first.contains("sync-wave: \"1\""), "{roots}");
    assert!(second.contains("a-shop-root") && second.contains("sync-wave: \"2\""), "{roots}");

    // The CRD is no longer in any Terraform, and must still count.
    scratch.commit();
    let before = scratch.tree("gitops/roots/a-shop");
    scratch.run(&["handover", "-o", "gitops", "--root", "z-base", "--write"]).exits(0);
    scratch.check().exits(0);
    assert_eq!(scratch.tree("gitops/roots/a-shop"), before);
    assert!(!scratch.exists("gitops/root.yaml"), "a root Application would have two owners");
}

#[test]
fn a_remote_state_gives_what_its_root_can_compute() {
    let outputs = r#"
        resource "terraform_data" "queue" { input = "x" }
        variable "domain" { default = "example.test" }
        output "domain" { value = var.domain }
        output "queue" { value = terraform_data.queue.output }
        output "hidden" {
          value     = "hunter2"
          sensitive = true
        }
    "#;
    let read =
        |name: &str| config_map(name, &format!("data.terraform_remote_state.it.outputs.{name}"));
    let reader = ["domain", "queue", "hidden"].map(read).concat();
    let cases = [
        (String::new(), remote_state("local", "path = \"../cloud/terraform.tfstate\""), true),
        (s3_backend("k"), remote_state("s3", "bucket = \"b\", key = \"k\""), true),
        (s3_backend("k"), remote_state("s3", "bucket = \"b\", key = \"other\""), false),
    ];
    for (backend, state, is_matched) in cases {
        let scratch = repository(&[("cloud", &(backend + outputs)), ("shop", &(state + &reader))]);
        let run = scratch.convert(&JSON).exits(0).never_says("hunter2");
        assert_eq!(charts(&scratch, "shop").contains("example.test"), is_matched);
        assert_eq!(run.json()["values"].as_array().unwrap().len(), if is_matched { 1 } else { 3 });
        assert!(scratch.tree("gitops").values().all(|text| !text.contains("hunter2")));
    }
}

#[test]
fn a_variable_that_chooses_the_state_is_fixed() {
    let cloud =
        |name: &str| s3_backend(name) + &format!("output \"zone\" {{ value = \"{name}-zone\" }}");
    let shop = "variable \"stage\" { default = \"prod\" }\n".to_owned()
        + &remote_state("s3", "bucket = \"b\", key = var.stage")
        + &config_map("zone", "data.terraform_remote_state.it.outputs.zone");
    let scratch = repository(&[("dev", &cloud("dev")), ("prod", &cloud("prod")), ("shop", &shop)]);
    let run = scratch.convert(&JSON).exits(0);
    assert_eq!(run.json()["values"], serde_json::json!([]));
    assert!(charts(&scratch, "shop").contains("key: prod-zone"));
}

#[test]
fn an_object_of_two_roots_is_an_error_until_they_name_their_clusters() {
    let object = config_map("settings", "1");
    let scratch = repository(&[("dev/app", &object), ("prod/app", &object)]);
    let run = scratch.convert(&["--all"]).exits(1);
    run.says("as the root `dev/app` does").says("infra/prod/app/main.tf:1");
    assert!(!scratch.exists("gitops"));
    scratch.write(SETTINGS, "roots.dev.cluster = \"dev\"\nroots.prod.cluster = \"prod\"\n");
    scratch.convert(&["--all"]).exits(0);
    assert!(scratch.read("gitops/apps/prod/roots.yaml").contains("prod-app-root"));
    assert!(!scratch.read("gitops/apps/prod/roots.yaml").contains("dev-app"));
}

#[test]
fn roots_that_plainly_point_at_different_clusters_are_kept_apart_with_a_warning() {
    let root = |context: &str| {
        format!("provider \"kubernetes\" {{ config_context = \"{context}\" }}\n{NAMESPACE}")
    };
    let scratch = repository(&[("a", &root("one-context")), ("b", &root("two-context"))]);
    scratch.convert(&["--all"]).exits(0).says("several-clusters").never_says("one-context");
    assert!(!scratch.exists("gitops/root.yaml"));
    scratch.convert(&["--strict"]).exits(1);
}

#[test]
fn an_application_keeps_its_name_against_a_newcomer() {
    let scratch = repository(&[("shop", &release("redis", "shop"))]);
    scratch.convert(&["--all"]).exits(0);
    scratch.write("infra/blog/main.tf", release("redis", "blog"));
    let document = scratch.convert(&JSON).exits(0).json();
    assert_eq!(document["resources"][0]["application"], "redis-blog");
    assert_eq!(document["resources"][1]["application"], "redis");
    scratch.check().exits(0);
}

#[test]
fn what_argo_cd_is_installed_after_stays() {
    let argocd =
        release("argo-cd", "argocd").replace("charts.example.com", "argoproj.github.io/argo-helm");
    let scratch =
        repository(&[("argocd", &argocd), ("base", NAMESPACE), ("app", &config_map("a", "1"))]);
    scratch.write("infra/argocd/terragrunt.hcl", "dependencies { paths = [\"../base\"] }");
    scratch.write("infra/base/terragrunt.hcl", "");
    let run = scratch.convert(&JSON).exits(0).says("the root `argocd` installs Argo CD");
    let order: Vec<_> =
        run.json()["roots"].as_array().unwrap().iter().map(|it| it["path"].clone()).collect();
    assert_eq!(order, ["base", "argocd", "app"]);
}

#[test]
fn a_value_from_outside_git_reaches_another_root_only_once_it_is_published() {
    let cloud = "variable \"zone\" {}\noutput \"zone\" { value = var.zone }";
    let shop = remote_state("local", "path = \"../cloud/terraform.tfstate\"")
        + &config_map("zone", "data.terraform_remote_state.it.outputs.zone");
    let scratch = repository(&[("cloud", cloud), ("shop", &shop)]);
    scratch.write(".gitignore", "*.tfvars\n");
    scratch.write("infra/cloud/terraform.tfvars", "zone = \"north-7\"");
    scratch.convert(&["--all"]).exits(0);
    assert!(scratch.tree("gitops").values().all(|text| !text.contains("north-7")));
    scratch.convert(&["--publish", "var.zone"]).exits(0);
    assert!(charts(&scratch, "shop").contains("north-7"));
}
