//! Roots that use one module share its templates.

use super::charts;
use crate::scratch::{Scratch, config_map};

const MODULE: &str = "infra/modules/service/main.tf";
const LIBRARY: &str = "gitops/libraries/service";

const SERVICE: &str = r#"
variable "name" { type = string }

resource "kubernetes_config_map_v1" "mount" {
  metadata {
    name      = var.name
    namespace = "web"
  }
  data = { options = "nfsvers=4.1" }
}
"#;

const UNIT: &str = r#"
terraform {
  source = "../../modules/service"
}
remote_state {
  backend  = "local"
  config   = { path = "${get_terragrunt_dir()}/terraform.tfstate" }
  generate = { path = "backend.tf", if_exists = "overwrite" }
}
"#;

fn add_unit(scratch: &Scratch, name: &str) {
    let unit = format!("{UNIT}inputs = {{ name = \"{name}\" }}\n");
    scratch.write(&format!("infra/live/{name}/terragrunt.hcl"), unit);
}

fn units(names: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(MODULE, SERVICE);
    for name in names {
        add_unit(&scratch, name);
    }
    scratch.commit();
    scratch.convert(&["--all"]).exits(0);
    scratch.commit();
    scratch
}

fn files_with(scratch: &Scratch, text: &str) -> Vec<String> {
    let files = scratch.tree("gitops").into_iter();
    files.filter(|(_, content)| content.contains(text)).map(|(path, _)| path).collect()
}

fn hand_over(scratch: &Scratch, root: &str) {
    scratch.run(&["handover", "-o", "gitops", "--root", root, "--write"]).exits(0);
    scratch.commit();
}

#[test]
fn a_change_to_the_module_is_one_change_to_the_output() {
    let scratch = units(&["a", "b", "c"]);
    assert_eq!(
        files_with(&scratch, "nfsvers"),
        ["libraries/service/templates/_configmap-mount.tpl"]
    );
    assert!(charts(&scratch, "live-a").contains("file://../../../../libraries/service"));
    scratch.check().exits(0);

    let roots = scratch.tree("gitops/roots");
    scratch.replace(MODULE, "4.1", "4.2");
    scratch.check().exits(1).says("libraries/service/templates/_configmap-mount.tpl");
    scratch.run(&["check", "-o", "gitops", "--root", "live/a"]).exits(1);
    scratch.convert(&[]).exits(0);
    assert_eq!(files_with(&scratch, "nfsvers=4.2").len(), 1);
    assert_eq!(scratch.tree("gitops/roots"), roots);
}

#[test]
fn a_library_comes_with_the_second_unit_and_goes_with_it() {
    let scratch = units(&["a"]);
    let alone = scratch.tree("gitops/roots/live-a");
    assert!(!scratch.exists(LIBRARY));
    add_unit(&scratch, "b");
    scratch.convert(&[]).exits(0);
    assert_eq!(files_with(&scratch, "nfsvers").len(), 1);

    std::fs::remove_dir_all(scratch.path("infra/live/b")).unwrap();
    scratch.convert(&["--accept-moves"]).exits(0);
    assert!(!scratch.exists(LIBRARY));
    assert_eq!(scratch.tree("gitops/roots/live-a"), alone);
}

#[test]
fn a_unit_is_not_handed_over_with_a_stale_or_edited_library() {
    let scratch = units(&["a", "b"]);
    let refused = || scratch.run(&["handover", "-o", "gitops", "--root", "live/a"]);
    scratch.replace(MODULE, "4.1", "4.2");
    assert_ne!(refused().says("convert").status, Some(0));

    scratch.replace(MODULE, "4.2", "4.1");
    scratch.replace(&format!("{LIBRARY}/templates/_configmap-mount.tpl"), "4.1", "3");
    assert_ne!(refused().says("convert").status, Some(0));
    scratch.convert(&[]).exits(1).says("edited by hand");
}

#[test]
fn a_handover_makes_the_library_the_users_and_the_other_units_still_follow_the_module() {
    let scratch = units(&["a", "b", "c"]);
    hand_over(&scratch, "live/a");
    scratch.check().exits(0);
    assert_eq!(files_with(&scratch, "nfsvers").len(), 1);

    let library = scratch.tree(LIBRARY);
    scratch.replace(MODULE, "4.1", "4.2");
    scratch.convert(&[]).exits(0);
    assert_eq!(scratch.tree(LIBRARY), library);
    assert!(charts(&scratch, "live-b").contains("nfsvers=4.2"));
    assert!(!charts(&scratch, "live-a").contains("nfsvers"));
    scratch.check().exits(0);
}

#[test]
fn an_edit_for_a_unit_that_is_handed_over_reaches_no_unit_that_is_not() {
    let scratch = units(&["a", "b"]);
    hand_over(&scratch, "live/a");
    scratch.replace(&format!("{LIBRARY}/templates/_configmap-mount.tpl"), "4.1", "3");
    scratch.check().exits(1);
    scratch.convert(&[]).exits(0);
    assert_eq!(files_with(&scratch, "nfsvers=3").len(), 1);
    assert!(charts(&scratch, "live-b").contains("nfsvers=4.1"));
    assert!(!charts(&scratch, "live-b").contains("dependencies"));
}

#[test]
fn the_library_stays_for_a_unit_that_cannot_be_read() {
    let scratch = units(&["a", "b", "c"]);
    let library = scratch.tree(LIBRARY);
    scratch.append("infra/live/a/terragrunt.hcl", "inputs {");
    scratch.replace(MODULE, "4.1", "4.2");
    scratch.convert(&["--keep-going"]).exits(1);
    assert_eq!(scratch.tree(LIBRARY), library);
    assert!(charts(&scratch, "live-b").contains("nfsvers=4.2"));

    add_unit(&scratch, "a");
    scratch.convert(&[]).exits(0);
    assert_eq!(files_with(&scratch, "nfsvers").len(), 1);
}

#[test]
fn a_resource_that_fails_is_not_dropped_from_its_chart() {
    let scratch = units(&["a", "b"]);
    scratch.append(MODULE, &config_map("other", "1").replace("\"other\",", "\"${var.name}-2\","));
    scratch.convert(&[]).exits(0);
    let before = (scratch.tree("gitops/roots"), scratch.tree(LIBRARY));
    scratch.replace(MODULE, "\"nfsvers=4.1\"", "tonumber(\"x\")");
    scratch.convert(&["--keep-going"]).exits(1).says("a library chart holds it");
    assert_eq!((scratch.tree("gitops/roots"), scratch.tree(LIBRARY)), before);
}

#[test]
fn a_unit_keeps_the_template_that_differs_and_says_so() {
    let scratch = units(&["a", "b", "c"]);
    let hashed = "resource \"kubernetes_config_map_v1\" \"sum\" {\n  metadata { name = \"${var.name}-sum\" }\n  \
                  data = { sum = md5(var.seed) }\n}\nvariable \"seed\" { default = \"same\" }\n";
    scratch.append(MODULE, hashed);
    scratch.replace("infra/live/c/terragrunt.hcl", "name =", "seed = \"own\", name =");
    scratch.convert(&[]).exits(0);
    assert!(scratch.exists("gitops/roots/live-c/charts/live-c/templates/configmap-sum.yaml"));
    assert!(charts(&scratch, "live-c").contains("written here, as they differ"));
    assert!(!charts(&scratch, "live-a").contains("sum:"));
    assert_eq!(files_with(&scratch, "nfsvers").len(), 1);
}
