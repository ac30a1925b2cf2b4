//! `handover --tidy`.

use std::path::Path;

use super::{hand_over, handover, holds};
use crate::scratch::{Scratch, config_map};

#[track_caller]
fn tidy(scratch: &Scratch, flags: &[&str]) {
    scratch.commit();
    scratch.convert(flags).exits(0);
    hand_over(scratch);
    scratch.commit();
    let before = scratch.tree("infra");
    let bootstrap = scratch.tree("gitops/bootstrap");
    handover(scratch, &["--tidy"]).exits(0).says("Nothing was written");
    assert_eq!(scratch.tree("infra"), before);
    handover(scratch, &["--tidy", "--write"]).exits(0);
    scratch.check().exits(0);
    handover(scratch, &["--tidy", "--write"]).exits(0).says("nothing to change");
    assert_eq!(scratch.tree("gitops/bootstrap"), bootstrap);
}

fn files(scratch: &Scratch) -> Vec<String> {
    scratch.tree("infra").into_keys().collect()
}

#[test]
fn nothing_unused_is_left_of_the_platform_example() {
    let scratch = Scratch::new();
    scratch
        .copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/platform/terraform"), "infra");
    tidy(&scratch, &["--env", "staging=staging.tfvars", "--env", "prod=prod.tfvars"]);
    assert_eq!(
        files(&scratch),
        ["prod.tfvars", "staging.tfvars", "tf2argo.tf", "tf2argo_removed.tf"]
    );
    assert_eq!(scratch.read("infra/prod.tfvars"), "tf2argo_environment = \"prod\"\n");
    holds(&scratch, "infra/tf2argo.tf", "var.tf2argo_environment == \"staging\"");
    assert!(!scratch.read("infra/tf2argo.tf").contains("image_tag"));
}

#[test]
fn what_stays_needed_or_was_never_used_stays() {
    let staying = r#"variable "shared" { default = "s" }

variable "idle" { default = 1 }

locals {
  kept   = var.shared
  unread = var.pinned
}

resource "terraform_data" "d" {
  input = [local.kept, file("${path.module}/texts/${var.shared}.txt")]
}
"#;
    let moving = config_map(
        "a",
        r#""${local.kept}${local.long_and_dead}${var.pinned}${file("texts/a.txt")}${file("a.yaml")}""#,
    );
    let main = staying.replace("  kept   =", "  long_and_dead = var.dead\n  kept          =");
    let scratch = Scratch::with(&(main.replace("unread =", "unread        =") + "\n" + &moving));
    scratch.write(
        "infra/variables.tf",
        "variable \"pinned\" {}\n\n# Of the map.\nvariable \"dead\" {}\n",
    );
    scratch.write("infra/terraform.tfvars", "pinned = \"p\"\n");
    for file in ["texts/a.txt", "texts/s.txt", "a.yaml"] {
        scratch.write(&format!("infra/{file}"), "text");
    }
    tidy(&scratch, &["--var", "dead=d"]);
    assert_eq!(scratch.read("infra/main.tf"), staying);
    assert_eq!(scratch.read("infra/variables.tf"), "variable \"pinned\" {}\n");
    assert!(scratch.exists("infra/texts/a.txt") && !scratch.exists("infra/a.yaml"));
    assert!(!scratch.read("gitops/tf2argo.toml").contains("dead"));
}

#[test]
fn a_module_loses_its_dead_arguments_and_an_empty_one_goes() {
    let calls = r#"module "mixed" {
  source = "./mixed"
  text   = "t"
  id     = 1

  depends_on = [module.empty]
}

module "empty" {
  source = "./empty"
}
"#;
    let scratch = Scratch::with(calls);
    let cloud = "variable \"id\" {}\n\nresource \"terraform_data\" \"d\" {\n  input = var.id\n}\n";
    let mixed = format!("variable \"text\" {{}}\n\n{cloud}\n{}", config_map("a", "var.text"));
    scratch.write("infra/mixed/main.tf", mixed);
    scratch.write("infra/empty/main.tf", config_map("b", "1"));
    tidy(&scratch, &[]);
    assert_eq!(
        scratch.read("infra/main.tf"),
        "module \"mixed\" {\n  source = \"./mixed\"\n  id     = 1\n}\n"
    );
    assert_eq!(scratch.read("infra/mixed/main.tf"), cloud);
    assert!(!scratch.exists("infra/empty"));
}

#[test]
fn a_module_with_a_move_stays_for_a_state_that_has_the_old_address() {
    let scratch =
        Scratch::with("variable \"v\" { default = 1 }\nmodule \"m\" {\n  source = \"./m\"\n}\n");
    let moved = "moved {\n  from = kubernetes_manifest.old\n  to   = kubernetes_manifest.a\n}\n";
    scratch.write("infra/m/main.tf", config_map("a", "1") + moved);
    scratch.write("infra/b.tf", config_map("b", "var.v"));
    tidy(&scratch, &[]);
    assert_eq!(scratch.read("infra/main.tf"), "module \"m\" {\n  source = \"./m\"\n}\n");
    assert_eq!(scratch.read("infra/m/main.tf"), moved);
}

#[test]
fn it_comes_after_the_handover_and_needs_what_came_before() {
    let scratch = Scratch::converted(&config_map("a", "1"));
    handover(&scratch, &["--tidy", "--write"]).exits(1).says("comes last");
    hand_over(&scratch);
    scratch.commit();
    handover(&scratch, &["--tidy", "--write"]).exits(2).says("--unshallow");
}
