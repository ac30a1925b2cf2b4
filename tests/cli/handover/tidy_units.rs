//! `handover --tidy` of Terragrunt units, which share modules, inputs and var files.

use std::path::Path;

use super::units::{BACKEND, SOURCE, stack, stack_unit, three_units, unit};
use super::{hand_over, handover, holds, run_as_printed};
use crate::scratch::{Run, Scratch, URL, config_map};

const MODULE: &str = "infra/modules/app/main.tf";
const INCLUDE: &str = "include \"root\" {\n  path = \"../root.hcl\"\n}\n";

fn handed_over(scratch: &Scratch, flags: &[&str]) {
    scratch.commit();
    scratch.convert(&["--all"]).exits(0);
    scratch.commit();
    handover(scratch, &[&["--write"], flags].concat()).exits(0);
    scratch.commit();
}

#[track_caller]
fn tidy(scratch: &Scratch) -> Run {
    let before = scratch.tree(".");
    handover(scratch, &["--tidy"]).exits(0);
    assert_eq!(scratch.tree("."), before);
    let run = handover(scratch, &["--tidy", "--write"]).exits(0);
    scratch.check().exits(0);
    handover(scratch, &["--tidy", "--write"]).exits(0).says("nothing to change");
    run
}

#[track_caller]
fn lacks(scratch: &Scratch, path: &str, unwanted: &str) {
    let text = scratch.read(path);
    assert!(!text.contains(unwanted), "`{unwanted}` in {path}:\n{text}");
}

/// The unit `infra/a` with this text below its source, whose module's one object reads `value`.
fn one_unit(variables: &[&str], value: &str, text: &str) -> Scratch {
    let scratch = Scratch::new();
    let declare = |name: &&str| format!("variable \"{name}\" {{ type = string }}\n");
    let declarations: Vec<String> = variables.iter().map(declare).collect();
    scratch.write(MODULE, declarations.concat() + &config_map("a", value));
    scratch.write("infra/a/terragrunt.hcl", format!("{BACKEND}{SOURCE}{text}"));
    scratch
}

#[test]
fn nothing_unused_is_left_of_the_example() {
    let scratch = Scratch::new();
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/terragrunt/terraform");
    scratch.copy(&example, "infra");
    handed_over(&scratch, &[]);
    tidy(&scratch).says("dependency \"cart\" in infra/live/policies/terragrunt.hcl: its outputs");
    assert_eq!(
        scratch.read("infra/modules/service/main.tf"),
        "variable \"name\" { type = string }\nvariable \"role\" { type = string }\n\
         output \"name\" { value = var.name }\n"
    );
    let inputs = "inputs = {\n  name = \"cart\"\n  role = dependency.base.outputs.role\n\n  # For";
    holds(&scratch, "infra/live/cart/terragrunt.hcl", inputs);
    lacks(&scratch, "infra/live/cart/tf2argo.tf", "replicas");
    lacks(&scratch, "infra/live/root.hcl", "inputs");
    lacks(&scratch, "infra/live/policies/terragrunt.hcl", "base");
    assert!(!scratch.exists("infra/live/policies/main.tf"));
}

#[test]
fn a_shared_module_is_tidied_only_for_all_its_units() {
    let scratch = three_units();
    handed_over(&scratch, &[]);
    let before = scratch.tree(".");
    let alone = handover(&scratch, &["--tidy", "--write", "--root=b"]).exits(0);
    assert_eq!(scratch.tree("."), before);
    run_as_printed(&scratch, &alone, &[]).exits(0);
    assert!(!scratch.exists(MODULE));
    lacks(&scratch, "infra/c/terragrunt.hcl", "x =");
}

#[test]
fn what_one_unit_needs_stays_for_all() {
    let scratch = three_units();
    scratch.append(MODULE, "variable \"y\" { default = 1 }\n");
    scratch.replace(MODULE, "key = var.x", "key = var.y");
    scratch.write("infra/b/own.tf", "output \"x\" { value = var.x }\n");
    handed_over(&scratch, &[]);
    tidy(&scratch).says("var.x in infra/modules/app: infra/b still needs it");
    lacks(&scratch, MODULE, "\"y\"");
    holds(&scratch, "infra/a/terragrunt.hcl", "x = \"a\"");
    holds(&scratch, "infra/a/tf2argo.tf", "var.x == \"a\"");
}

#[test]
fn a_user_that_was_not_handed_over_keeps_what_it_needs() {
    let caller = "module \"a\" {\n  source = \"../modules/app\"\n  x = 1\n}\n";
    let output = "output \"x\" { value = var.x }\n";
    let broken = "terraform {\n  source = local.missing\n}\n";
    let unit = unit();
    let cases: [(&[(&str, &str)], bool); 4] = [
        (&[("terragrunt.hcl", &unit)], false),
        (&[("terragrunt.hcl", &unit), ("own.tf", output)], true),
        (&[("main.tf", caller)], true),
        (&[("terragrunt.hcl", broken)], true),
    ];
    for (files, stays) in cases {
        let scratch = one_unit(&["x"], "var.x", "inputs = {\n  x = \"one\"\n}\n");
        handed_over(&scratch, &[]);
        for (name, text) in files {
            let text = text.replace("../modules", "../infra/modules");
            scratch.write(&format!("late/{name}"), text);
        }
        let run = tidy(&scratch);
        assert_eq!(scratch.exists(MODULE), stays, "{files:?}");
        assert_eq!(run.stdout.contains("var.x in infra/modules/app: late "), stays, "{files:?}");
    }
}

#[test]
fn a_copy_is_tidied_and_what_others_read_is_not() {
    let scratch = three_units();
    scratch.write("infra/root.hcl", "inputs = {\n  y = 1\n}\n");
    scratch.write("infra/modules/app/text.txt", "text");
    scratch.append(MODULE, "variable \"y\" {}\n");
    scratch.replace(
        MODULE,
        "key = var.x",
        "key = \"${var.y}${file(\"${path.module}/text.txt\")}\"",
    );
    for name in ["a", "b", "c"] {
        scratch.append(&format!("infra/{name}/terragrunt.hcl"), INCLUDE);
    }
    handed_over(&scratch, &["--root=a"]);
    let shared = (scratch.tree("infra/modules"), scratch.read("infra/root.hcl"));
    tidy(&scratch).says("inputs.y in infra/root.hcl: infra/b still needs it");
    assert_eq!((scratch.tree("infra/modules"), scratch.read("infra/root.hcl")), shared);
    let copy = scratch.tree("infra/a/tf2argo-source/app");
    assert!(copy.keys().all(|name| name.starts_with("tf2argo_") || name == "main.tf"), "{copy:?}");
    assert!(!copy.values().any(|text| text.contains("variable")), "{copy:?}");
}

#[test]
fn what_only_dead_inputs_read_goes_too() {
    let text = r#"
locals {
  env    = read_terragrunt_config("../env.hcl")
  tag    = local.env.locals.tag
  idle   = 1
  text   = file("text.txt")
  logged = run_cmd("login")
}

generate "note" {
  path      = "note.txt"
  if_exists = "overwrite"
  contents  = "note"
}

inputs = merge({ x = local.tag }, {
  y = local.text
  z = local.logged == "" ? "a" : "a"
})
"#;
    let scratch = one_unit(&["x", "y"], "\"${var.x}${var.y}${file(\"note.txt\")}\"", text);
    scratch.write("infra/env.hcl", "locals {\n  tag    = \"v1\"\n  region = \"eu\"\n}\n");
    scratch.write("infra/a/text.txt", "text");
    handed_over(&scratch, &[]);
    tidy(&scratch);
    holds(
        &scratch,
        "infra/a/terragrunt.hcl",
        "locals {\n  idle   = 1\n  logged = run_cmd(\"login\")\n}\n\ninputs",
    );
    lacks(&scratch, "infra/a/terragrunt.hcl", "x =");
    assert_eq!(scratch.read("infra/env.hcl"), "locals {\n  region = \"eu\"\n}\n");
    assert!(!scratch.exists("infra/a/text.txt"));
}

#[test]
fn a_local_stays_for_a_unit_that_only_terragrunt_would_evaluate_it_for() {
    let locals = "locals {\n  env = read_terragrunt_config(\"../env.hcl\")\n  tag = local.env.locals.tag\n}\n";
    let scratch = one_unit(&["x"], "var.x", &format!("{locals}inputs = {{\n  x = local.tag\n}}\n"));
    scratch.write("infra/env.hcl", "locals {\n  tag = \"v1\"\n}\n");
    scratch.write("infra/other/terragrunt.hcl", locals);
    handed_over(&scratch, &[]);
    tidy(&scratch);
    lacks(&scratch, "infra/a/terragrunt.hcl", "locals");
    holds(&scratch, "infra/env.hcl", "tag");
}

#[test]
fn var_files_lose_what_none_of_their_readers_has() {
    let arguments = "terraform {\n  source = \"../modules//app\"\n  extra_arguments \"a\" {\n    \
                     commands = [\"apply\"]\n    \
                     required_var_files = [\"${get_terragrunt_dir()}/../common.tfvars\"]\n  }\n}\n";
    let scratch = one_unit(&["x", "y", "z"], "\"${var.x}${var.y}${var.z}\"", "");
    scratch.replace("infra/a/terragrunt.hcl", SOURCE, arguments);
    scratch
        .write("infra/cloud/terragrunt.hcl", arguments.replace("modules//app", "modules//cloud"));
    scratch.write("infra/modules/cloud/main.tf", "variable \"y\" {}\n");
    scratch.write("infra/common.tfvars", "x = \"1\"\ny = \"2\"\n");
    scratch.write("infra/a/terraform.tfvars", "z = \"3\"\n");
    handed_over(&scratch, &[]);
    tidy(&scratch).says("y in infra/common.tfvars: infra/cloud still needs it");
    assert_eq!(scratch.read("infra/common.tfvars"), "y = \"2\"\n");
    assert!(!scratch.exists("infra/a/terraform.tfvars"));
}

#[test]
fn what_cannot_be_removed_is_said() {
    let text = r#"
generate "more" {
  path      = "more.tf"
  if_exists = "overwrite"
  contents  = "variable \"g\" { default = 1 }"
}

inputs = merge(yamldecode(file("values.yaml")), { x = "1" })
"#;
    let scratch = one_unit(&["x", "y"], "\"${var.x}${var.y}${var.g}\"", text);
    let for_plan = "terraform {\n  extra_arguments \"a\" {\n    commands = [\"refresh\"]\n    \
                    arguments = [\"-var\", \"x=1\"]\n  }\n";
    scratch.replace("infra/a/terragrunt.hcl", "terraform {\n", for_plan);
    scratch.write("infra/a/values.yaml", "\"y\": two\n");
    handed_over(&scratch, &[]);
    tidy(&scratch)
        .says("var.g in infra/a: a `generate` block writes more.tf")
        .says("var.x in infra/modules/app: Terragrunt sets it outside `inputs`")
        .says("inputs.y in infra/a: it is not written out");
    holds(&scratch, MODULE, "variable \"x\"");
    holds(&scratch, "infra/a/tf2argo.tf", "var.g == 1");
    assert!(scratch.exists("infra/a/values.yaml"));
}

#[test]
fn an_emptied_file_goes_on_hiding_the_modules() {
    let scratch = one_unit(&[], "var.x", "");
    scratch.write("infra/modules/app/more.tf", "resource \"a_b\" \"hidden\" {}\n");
    scratch.write("infra/a/more.tf", "variable \"x\" { default = 1 }\n");
    handed_over(&scratch, &[]);
    tidy(&scratch);
    holds(&scratch, "infra/a/more.tf", "# Takes the place");
}

#[test]
fn a_stack_stops_giving_dead_values() {
    let scratch = stack();
    scratch.run(&["convert", ".", "-o", "gitops", "--all", "--repo-url", URL]).exits(0);
    scratch.commit();
    hand_over(&scratch);
    scratch.commit();
    tidy(&scratch);
    let own = |name: &str| {
        stack_unit(name)
            .replace("../units/app", &format!("./tf2argo-units/{name}"))
            .replace(&format!("  values = {{ x = \"{name}\" }}\n"), "")
            .replace("path =", "path   =")
    };
    assert_eq!(scratch.read("live/terragrunt.stack.hcl"), own("a") + &own("b"));
    lacks(&scratch, "live/tf2argo-units/a/terragrunt.hcl", "values.x");
}
