//! `undo` of Terragrunt units that share a module or come from a stack.

use std::collections::BTreeMap;

use super::undo::undo;
use super::units::{SOURCE, stack, three_units, unit, with_generated};
use super::{hand_over, handover, holds, run_as_printed};
use crate::scratch::{Scratch, URL};

const MODULE: &str = "infra/modules/app/main.tf";

/// With a helm provider, which a handover would otherwise add and an undo would leave.
fn committed_with_helm(scratch: Scratch, module: &str) -> Scratch {
    scratch.append(module, "\nprovider \"helm\" {}\n");
    scratch.commit();
    scratch
}

fn handed_over(scratch: &Scratch) {
    hand_over(scratch);
    scratch.commit();
}

fn without_imports(scratch: &Scratch, folder: &str) -> BTreeMap<String, String> {
    let mut files = scratch.tree(folder);
    files.retain(|name, _| !name.ends_with("tf2argo_imports.tf"));
    files
}

#[track_caller]
fn imports(scratch: &Scratch, folder: &str, name: &str) {
    holds(scratch, &format!("{folder}/tf2argo_imports.tf"), &format!("web,name={name}\""));
}

#[test]
fn units_come_back_together_with_their_module() {
    let scratch = committed_with_helm(three_units(), MODULE);
    let before = [scratch.tree("infra"), scratch.tree("gitops")];
    handed_over(&scratch);
    undo(&scratch, &[]).exits(0).says("--working-dir infra/c -- apply");
    for name in ["a", "b", "c"] {
        imports(&scratch, &format!("infra/{name}"), name);
    }
    assert_eq!([without_imports(&scratch, "infra"), scratch.tree("gitops")], before);
    scratch.check().exits(0);
}

#[test]
fn one_alone_is_refused_with_the_command_for_all() {
    let scratch = committed_with_helm(three_units(), MODULE);
    let original = scratch.tree("infra");
    handed_over(&scratch);
    let before = scratch.tree(".");
    let refusal = scratch.run(&["undo", "-o", "gitops/roots/b", "--offline", "--yes"]).exits(1);
    assert_eq!(scratch.tree("."), before);
    run_as_printed(&scratch, &refusal, &["--yes"]).exits(0);
    assert_eq!(without_imports(&scratch, "infra"), original);
}

#[test]
fn across_clusters_the_module_comes_back_with_the_last() {
    let scratch = three_units();
    let clusters = [("a", "dev"), ("b", "prod"), ("c", "prod")];
    for (root, cluster) in clusters {
        scratch
            .append("gitops/tf2argo.toml", &format!("\n[roots.{root}]\ncluster = \"{cluster}\"\n"));
    }
    scratch.run(&["convert", "-o", "gitops"]).exits(0);
    let scratch = committed_with_helm(scratch, MODULE);
    let original = scratch.tree("infra");
    handed_over(&scratch);
    let emptied = scratch.tree("infra");

    let first = undo(&scratch, &["--root=a"]).exits(0).says("Do not apply Terraform in infra/a");
    assert_eq!(scratch.tree("infra"), emptied);
    scratch.run(&["status", "-o", "gitops", "--root=a", "--offline"]).says("the other units");
    run_as_printed(&scratch, &first, &["--offline", "--yes"]).exits(0).says("infra/a -- apply");
    imports(&scratch, "infra/a", "a");
    assert_eq!(without_imports(&scratch, "infra"), original);
    scratch.check().exits(0);
}

#[test]
fn a_unit_that_came_later_would_get_the_resources() {
    let scratch = three_units();
    scratch.commit();
    handed_over(&scratch);
    scratch.write("infra/late/terragrunt.hcl", unit());
    scratch.commit();
    let before = scratch.tree("infra");
    undo(&scratch, &[]).exits(1).says("`infra/late` runs the code in `infra/modules/app` too");
    assert_eq!(scratch.tree("infra"), before);
}

#[test]
fn a_copy_stays_if_its_module_was_handed_over_since() {
    let scratch = committed_with_helm(three_units(), MODULE);
    let module = scratch.tree("infra/modules/app");
    let file = scratch.read("infra/a/terragrunt.hcl");
    handover(&scratch, &["--write", "--root=a"]).exits(0);
    scratch.commit();
    handed_over(&scratch);
    let emptied = scratch.tree("infra/modules");

    undo(&scratch, &["--root=a"]).exits(0).says("keeps the copy infra/a/tf2argo-source");
    assert_eq!(scratch.tree("infra/a/tf2argo-source/app"), module);
    assert_eq!(scratch.tree("infra/modules"), emptied);
    let source = SOURCE.replace("../modules", "./tf2argo-source");
    assert_eq!(scratch.read("infra/a/terragrunt.hcl"), file.replace(SOURCE, &source));
    imports(&scratch, "infra/a", "a");
    scratch.check().exits(0);
}

#[test]
fn an_edit_to_a_library_is_not_lost_in_silence() {
    let scratch = committed_with_helm(three_units(), MODULE);
    handed_over(&scratch);
    let library = scratch.tree("gitops/libraries/app/templates");
    let (name, text) = library.iter().find(|(_, text)| text.contains("ConfigMap")).unwrap();
    let edited = text.replace("kind: ConfigMap", "kind: ConfigMap\nimmutable: true");
    scratch.write(&format!("gitops/libraries/app/templates/{name}"), edited);
    scratch.commit();
    undo(&scratch, &[]).exits(1).says("module.app.yaml is not what the Terraform gives");
}

#[test]
fn the_generated_helm_provider_stays_to_remove_the_bootstrap() {
    let scratch = with_generated("provider \"kubernetes\" {\n  host = \"https://cluster\"\n}");
    let file = scratch.read("infra/terragrunt.hcl");
    scratch.commit();
    handed_over(&scratch);
    undo(&scratch, &[]).exits(0).says("is needed until the apply");
    let restored = scratch.read("infra/terragrunt.hcl");
    let added = restored.strip_prefix(&file).unwrap();
    assert!(added.contains("provider \"helm\"") && added.contains("https://cluster"), "{added}");
}

#[test]
fn the_units_of_a_stack_come_back_each_in_its_template() {
    let scratch = stack();
    scratch.write(
        "units/app/own.tf",
        crate::scratch::config_map("own", "1").replace("name = \"own\"", "name = \"own-${var.x}\""),
    );
    let scratch = committed_with_helm(scratch, "modules/app/main.tf");
    let module = scratch.tree("modules");
    scratch.run(&["convert", ".", "-o", "gitops", "--all", "--repo-url", URL]).exits(0);
    scratch.commit();
    handed_over(&scratch);
    undo(&scratch, &[]).exits(0).says("terragrunt stack generate --working-dir live && ");
    assert_eq!(scratch.tree("modules"), module);
    for name in ["a", "b"] {
        let template = format!("live/tf2argo-units/{name}");
        assert_eq!(without_imports(&scratch, &template), scratch.tree("units/app"));
        imports(&scratch, &template, &format!("own-{name}"));
    }
    scratch.check().exits(0);
    scratch.commit();
    scratch.run(&["status", "-o", "gitops", "--offline"]).says("the handover is undone");
}

#[test]
fn one_unit_of_a_stack_comes_back_from_its_copy() {
    let scratch = committed_with_helm(stack(), "modules/app/main.tf");
    let unit = "live/.terragrunt-stack/a";
    scratch.run(&["convert", unit, "-o", "gitops", "--repo-url", URL]).exits(0);
    scratch.commit();
    hand_over(&scratch);
    let status = scratch.run(&["status", "-o", "gitops", "--offline"]);
    status.says("git add --all -- gitops live/terragrunt.stack.hcl live/tf2argo-units &&");
    scratch.commit();
    undo(&scratch, &[]).exits(0).says("keeps the template live/tf2argo-units/a");
    assert_eq!(without_imports(&scratch, "live/tf2argo-units/a"), scratch.tree("units/app"));
    assert!(!scratch.exists("live/tf2argo-units/a/tf2argo-source"));
    imports(&scratch, "live/tf2argo-units/a", "a");
    scratch.check().exits(0);
}
