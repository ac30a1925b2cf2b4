//! What `undo` does to the files. The e2e run has the cluster's side.

use super::units::BACKEND;
use super::{hand_over, handover, holds};
use crate::scratch::{Run, Scratch, config_map};

const IMPORTS: &str = "infra/tf2argo_imports.tf";

pub(super) fn undo(scratch: &Scratch, flags: &[&str]) -> Run {
    scratch.run(&[&["undo", "-o", "gitops", "--offline", "--yes"], flags].concat())
}

fn handed_over(scratch: &Scratch, flags: &[&str]) {
    scratch.commit();
    scratch.convert(flags).exits(0);
    scratch.commit();
    hand_over(scratch);
    scratch.commit();
}

const MAIN: &str = r#"provider "helm" {}

# The shop.
resource "kubernetes_service_v1" "lb" {
  for_each = toset(["a$${b}"])
  metadata {
    name      = "lb"
    namespace = "web"
  }
  spec {
    type = "LoadBalancer"
    port {
      port = 80
    }
  }
}

resource "terraform_data" "d" {
  input      = [for it in [1] : kubernetes_service_v1.lb["a$${b}"].status[0]]
  depends_on = [kubernetes_service_v1.lb]
}

module "shared" {
  source = "../shared"
}

resource "helm_release" "r" {
  name       = "r"
  namespace  = "web"
  repository = "https://charts.example.com"
  chart      = "c"
  version    = "1.0.0"
}
"#;

#[test]
fn both_folders_come_back_with_an_import_for_each_instance() {
    let scratch = Scratch::with(MAIN);
    scratch.write("shared/main.tf", config_map("a", "1"));
    scratch.commit();
    scratch.convert(&[]).exits(0);
    let output = scratch.tree("gitops");
    handover(&scratch, &["--bootstrap-only", "--write"]).exits(0);
    scratch.commit();
    hand_over(&scratch);
    handover(&scratch, &["--automate", "--write"]).exits(0);
    scratch.commit();
    let handed_over = scratch.tree("infra");
    undo(&scratch, &["--dry-run"]).exits(0).says("imports helm_release.r as web/r");
    assert_eq!(scratch.tree("infra"), handed_over);

    undo(&scratch, &[]).exits(0);
    assert_eq!(scratch.read("infra/main.tf"), MAIN);
    assert_eq!(
        scratch.tree("infra").into_keys().collect::<Vec<_>>(),
        ["main.tf", "tf2argo_imports.tf"]
    );
    assert_eq!(scratch.tree("gitops"), output);
    holds(&scratch, IMPORTS, "to = kubernetes_service_v1.lb[\"a$${b}\"]\n  id = \"web/lb\"");
    holds(&scratch, IMPORTS, "id = \"apiVersion=v1,kind=ConfigMap,namespace=web,name=a\"");
    undo(&scratch, &[]).exits(0).says("nothing to undo");
}

#[test]
fn later_edits_to_the_terraform_are_kept() {
    let cloud = "provider \"helm\" {}\n\nresource \"a_b\" \"c\" {\n  size = 1\n  name = kubernetes_manifest.a.manifest.kind\n}\n";
    let main = format!("{cloud}\n{}", config_map("a", "1"));
    let scratch = Scratch::with(&main);
    handed_over(&scratch, &[]);
    scratch.replace("infra/main.tf", "size = 1", "size = 2");
    scratch.commit();
    undo(&scratch, &[]).exits(0);
    assert_eq!(scratch.read("infra/main.tf"), main.replace("size = 1", "size = 2"));
}

#[test]
fn a_changed_chart_or_a_tidied_root_is_refused() {
    let main = format!("variable \"v\" {{ default = \"x\" }}\n{}", config_map("a", "var.v"));
    let scratch = Scratch::with(&main);
    handed_over(&scratch, &["--name", "p"]);
    scratch.replace("gitops/charts/p/values.yaml", "v: x", "v: other");
    undo(&scratch, &[]).exits(1).says("would be lost");
    scratch.commit();
    let before = scratch.tree("infra");
    undo(&scratch, &[]).exits(1).says("charts/p/values.yaml is not what the Terraform gives");
    assert_eq!(scratch.tree("infra"), before);
    handover(&scratch, &["--tidy", "--write"]).exits(0);
    undo(&scratch, &[]).exits(1).says("revert its commit");
}

#[test]
fn the_terraform_comes_back_with_the_last_environment() {
    let map = config_map("a", "1").replace("name = \"a\"", "name = var.stage");
    let scratch = Scratch::with(&format!("variable \"stage\" {{}}\n{map}"));
    scratch.write("infra/dev.tfvars", "stage = \"dev\"\n");
    scratch.write("infra/prod.tfvars", "stage = \"prod\"\n");
    handed_over(&scratch, &["--env", "dev=dev.tfvars", "--env", "prod=prod.tfvars"]);
    handover(&scratch, &["--automate", "--env", "dev", "--write"]).exits(0);
    undo(&scratch, &["--env", "dev"]).exits(0).says("--env prod");
    assert!(scratch.exists("infra/tf2argo.tf"));
    scratch.run(&["status", "-o", "gitops", "--offline"]).says("tf2argo undo -o gitops --env prod");
    undo(&scratch, &["--env", "prod"]).exits(0);
    holds(&scratch, IMPORTS, "namespace=web,name=dev");
    holds(&scratch, IMPORTS, "namespace=web,name=prod");
    assert_eq!(scratch.read("infra/dev.tfvars"), "stage = \"dev\"\n");
    scratch.check().exits(0);
}

#[test]
fn a_unit_comes_back_whether_its_module_was_edited_or_copied() {
    let unit = "terraform {\n  source = \"../modules//app\"\n}\n\ninputs = {\n  x = 1\n}\n";
    let module =
        format!("provider \"helm\" {{}}\n\nvariable \"x\" {{}}\n\n{}", config_map("a", "var.x"));
    for units in [&["infra"][..], &["infra", "other"]] {
        let scratch = Scratch::new();
        scratch.write("modules/app/main.tf", &module);
        for folder in units {
            scratch.write(&format!("{folder}/terragrunt.hcl"), format!("{BACKEND}{unit}"));
        }
        let before = [scratch.tree("infra"), scratch.tree("modules")];
        handed_over(&scratch, &[]);
        undo(&scratch, &[]).exits(0).says("terragrunt");
        holds(&scratch, IMPORTS, "to = kubernetes_manifest.a");
        std::fs::remove_file(scratch.path(IMPORTS)).unwrap();
        assert_eq!([scratch.tree("infra"), scratch.tree("modules")], before);
    }
}

#[test]
fn each_block_comes_back_below_its_heading() {
    let section = |label: &str| format!("\n###\n# {label}\n###\n\n{}", config_map(label, "1"));
    let main = format!("provider \"helm\" {{}}\n{}{}", section("a"), section("b"));
    let scratch = Scratch::with(&main);
    handed_over(&scratch, &[]);
    undo(&scratch, &[]).exits(0);
    assert_eq!(scratch.read("infra/main.tf"), main);
}
