//! Terragrunt units whose code or values come from elsewhere. `tests/terragrunt/cases.txt` has
//! what a unit's own files mean.

use crate::scratch::{Run, Scratch, URL, config_map};

const REMOTE: &str = "git::https://example.com/modules.git";
/// Terragrunt 1.0.6 names a download after the hashes of its URL and its query.
const PACKAGE: &str = "infra/.terragrunt-cache/unit/oZtUay1jPyYSkBC5qveuyhlFrk8";
const VERSION_1: &str = "vN4PpUkEyKNU3wFbbsRUcBD8YLI";

fn with_source(source: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("infra/terragrunt.hcl", format!("terraform {{\n  source = \"{source}\"\n}}\n"));
    scratch.write(".gitignore", ".terragrunt-cache\n");
    scratch.commit();
    scratch
}

#[track_caller]
fn builds(scratch: &Scratch, run: Run, value: &str) -> Run {
    let run = run.exits(0);
    let charts: String = scratch.tree("gitops/charts").into_values().collect();
    assert!(charts.contains(value), "no `{value}` in:\n{charts}");
    scratch.check().exits(0);
    run
}

#[test]
fn a_download_is_read_only_at_the_version_that_is_named() {
    let scratch = with_source(&format!("{REMOTE}//app?ref=v1"));
    scratch.convert(&[]).exits(1).says("has not been downloaded").says("terragrunt init");
    scratch.write(&format!("{PACKAGE}/app/main.tf"), config_map("a", "\"cached\""));
    scratch.write(&format!("{PACKAGE}/.terragrunt-source-version"), VERSION_1);
    builds(&scratch, scratch.convert(&[]), "cached");
    scratch.replace("infra/terragrunt.hcl", "ref=v1", "ref=v2");
    scratch.convert(&[]).exits(1).says("another version");
}

#[test]
fn this_repository_is_read_at_the_ref() {
    let scratch = with_source(&format!("git::{URL}//app?ref=v1"));
    scratch.write("app/main.tf", config_map("a", "\"tagged\""));
    scratch.commit();
    scratch.convert(&[]).exits(1).says("git fetch --tags");
    scratch.git(&["tag", "v1"]);
    scratch.replace("app/main.tf", "tagged", "committed");
    scratch.commit();
    scratch.replace("app/main.tf", "committed", "edited");
    builds(&scratch, scratch.convert(&[]), "tagged").never_says("warning");
    scratch.replace("infra/terragrunt.hcl", "ref=v1", "ref=main");
    builds(&scratch, scratch.convert(&[]), "committed").says("follows a branch");
}

#[test]
fn a_source_map_is_recorded() {
    let scratch = with_source(&format!("{REMOTE}//app?ref=v1"));
    scratch.write("vendor/app/main.tf", config_map("a", "\"mapped\""));
    builds(&scratch, scratch.convert(&["--source-map", &format!("{REMOTE}=vendor")]), "mapped");
    assert!(scratch.read("gitops/tf2argo.toml").contains("../vendor"));
    let with_token = "git::https://user:hunter2@example.com/modules.git=vendor";
    scratch.convert(&["--source-map", with_token]).exits(2).never_says("hunter2");
}

#[test]
fn a_source_that_the_environment_chooses_is_never_guessed_in_silence() {
    let scratch = with_source("../${get_env(\"FLAVOUR\", \"plain\")}");
    scratch.write("plain/main.tf", config_map("a", "\"vanilla\""));
    scratch.write("rich/main.tf", config_map("a", "\"chocolate\""));
    builds(&scratch, scratch.convert(&[]), "vanilla").says("--terragrunt-env FLAVOUR=VALUE");
    let run = scratch.convert(&["--terragrunt-env", "FLAVOUR=rich"]);
    builds(&scratch, run, "chocolate").never_says("warning");
}

fn with_input(unit: &str) -> Scratch {
    let scratch = Scratch::with(&format!("variable \"x\" {{}}\n{}", config_map("a", "var.x")));
    scratch.write("infra/terragrunt.hcl", unit);
    scratch.commit();
    scratch
}

#[test]
fn a_feature_can_be_given() {
    let unit = "feature \"f\" {\n  default = false\n}\n\
                inputs = { x = feature.f.value ? \"lit\" : \"dark\" }\n";
    let scratch = with_input(unit);
    builds(&scratch, scratch.convert(&["--feature", "f=true"]), "lit");
    scratch.convert(&["--feature", "f=7"]).exits(1).says("the type of its default");
}

#[test]
fn a_dependency_gives_its_constants_and_no_secret() {
    let unit = "dependency \"base\" {\n  config_path = \"../base\"\n}\n\
                inputs = { x = dependency.base.outputs.space }\n";
    let scratch = with_input(unit);
    scratch.write("base/terragrunt.hcl", "");
    scratch.write("base/main.tf", "output \"space\" {\n  value = \"hunter2\"\n}\n");
    builds(&scratch, scratch.convert(&[]), "hunter2");
    scratch.replace("base/main.tf", "  value", "  sensitive = true\n  value");
    std::fs::remove_dir_all(scratch.path("gitops")).unwrap();
    scratch.convert(&["--secrets=values"]).exits(0).never_says("hunter2");
    assert!(scratch.tree("gitops").values().all(|text| !text.contains("hunter2")));
}

#[test]
fn units_that_depend_on_each_other_end() {
    let unit = |other: &str| {
        format!(
            "dependency \"d\" {{\n  config_path = \"../{other}\"\n}}\n\
             inputs = {{ x = dependency.d.outputs.x }}\n"
        )
    };
    let scratch = with_input(&unit("base"));
    scratch.write("base/terragrunt.hcl", unit("infra"));
    scratch.write("base/main.tf", "variable \"x\" {}\noutput \"x\" {\n  value = var.x\n}\n");
    builds(&scratch, scratch.convert(&[]), ".Values.inputs.");
}

#[test]
fn diff_finds_the_top_of_the_repository() {
    let unit = "inputs = jsondecode(read_tfvars_file(\"${get_repo_root()}/common.tfvars\"))\n";
    let scratch = with_input(unit);
    scratch.write("common.tfvars", "x = \"one\"\n");
    scratch.convert(&[]).exits(0);
    scratch.commit();
    scratch.run(&["diff", "-o", "gitops", "--base", "HEAD"]).exits(0).says("No object changes");
}

#[test]
fn a_call_into_a_module_that_is_not_installed_is_a_missing_module() {
    let call = "module \"b\" {\n  source = \"./.terraform/modules/lib/b\"\n}\n";
    let scratch = Scratch::with(&(config_map("a", "1") + call));
    scratch.convert(&[]).exits(0).says("missing-module").says("terraform get");
}
