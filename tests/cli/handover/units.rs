//! The handover of a Terragrunt unit.

use super::{SECRET, hand_over, handover, holds, refused};
use crate::scratch::{Scratch, URL, config_map};

pub(super) const BACKEND: &str = "remote_state {\n  backend = \"s3\"\n  config = {}\n}\n";
pub(super) const SOURCE: &str = "terraform {\n  source = \"../modules//app\"\n}\n";

pub(super) fn module() -> String {
    format!("variable \"x\" {{\n  type = string\n}}\n\n{}", config_map("a", "var.x"))
}

/// A repository with the module `modules/app`, and the unit `infra` with this file.
pub(super) fn repository(unit: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("modules/app/main.tf", module());
    scratch.write("infra/terragrunt.hcl", unit);
    scratch.commit();
    scratch
}

pub(super) fn unit() -> String {
    format!("{BACKEND}{SOURCE}inputs = {{\n  x = \"one\"\n}}\n")
}

fn converted_and_handed_over(scratch: &Scratch) {
    scratch.convert(&[]).exits(0);
    hand_over(scratch);
}

#[test]
fn code_beside_the_unit_is_edited_there() {
    let scratch = repository("inputs = { x = \"one\" }");
    scratch.write("infra/main.tf", module());
    scratch.convert(&[]).exits(0);
    handover(&scratch, &["--state-rm"]).says("terragrunt state rm 'kubernetes_manifest.a'");
    hand_over(&scratch);
    assert!(!scratch.read("infra/main.tf").contains("resource"));
    holds(&scratch, "infra/tf2argo_removed.tf", "from = kubernetes_manifest.a");
    holds(&scratch, "infra/tf2argo.tf", "\"${local.tf2argo_unit}/../gitops/bootstrap\"");
    let inputs = "inputs = merge({ x = \"one\" }, {\n  # For tf2argo.tf.\n  \
                  tf2argo_unit = get_terragrunt_dir()\n})";
    assert_eq!(scratch.read("infra/terragrunt.hcl"), inputs);
}

#[test]
fn a_module_with_one_user_is_edited_in_place() {
    let scratch = repository(&unit());
    converted_and_handed_over(&scratch);
    assert!(!scratch.read("modules/app/main.tf").contains("resource"));
    holds(&scratch, "modules/app/tf2argo_removed.tf", "from = kubernetes_manifest.a");
    holds(&scratch, "infra/terragrunt.hcl", SOURCE);
    assert!(scratch.exists("infra/tf2argo.tf") && !scratch.exists("infra/tf2argo-source"));
}

#[test]
fn a_module_that_others_run_is_copied() {
    let caller = "module \"a\" {\n  source = \"../modules/app\"\n  x = 1\n}\n";
    let others = [
        ("other/terragrunt.hcl", unit()),
        ("other/main.tf", caller.to_owned()),
        ("other/terragrunt.hcl", "terraform {\n  source = local.missing\n}\n".to_owned()),
    ];
    for (file, text) in others {
        let scratch = repository(&unit());
        scratch.write(file, text);
        converted_and_handed_over(&scratch);
        assert_eq!(scratch.tree("modules/app").into_values().collect::<Vec<_>>(), [module()]);
        holds(&scratch, "infra/terragrunt.hcl", "source = \"./tf2argo-source//app\"");
        holds(&scratch, "infra/tf2argo-source/app/tf2argo_removed.tf", "kubernetes_manifest.a");
    }
}

#[test]
fn a_copy_holds_what_the_module_reaches_and_no_more() {
    let scratch = repository(&format!("include {{\n  path = \"../root.hcl\"\n}}\n{BACKEND}"));
    scratch.write("root.hcl", format!("{SOURCE}inputs = {{ x = \"one\" }}\n"));
    scratch.write("other/terragrunt.hcl", unit());
    let more = "module \"b\" {\n  source = \"../helper\"\n}\n\
                output \"c\" {\n  value = file(\"${path.module}/../data/c.txt\")\n}\n";
    scratch.write("modules/app/more.tf", more);
    for file in ["helper/main.tf", "data/c.txt", "data/d.txt", "unused/main.tf", "app/a.tfstate"] {
        scratch.write(&format!("modules/{file}"), "");
    }
    converted_and_handed_over(&scratch);
    let copied: Vec<_> = scratch.tree("infra/tf2argo-source").into_keys().collect();
    let wanted =
        ["app/main.tf", "app/more.tf", "app/tf2argo_removed.tf", "data/c.txt", "helper/main.tf"];
    assert_eq!(copied, wanted);
    holds(&scratch, "infra/terragrunt.hcl", "terraform {\n  source = \"./tf2argo-source//app\"\n}");
}

#[test]
fn a_copy_would_lose_a_state_that_lies_in_the_cache() {
    let scratch = repository(&unit().replace(BACKEND, ""));
    scratch.write("other/terragrunt.hcl", unit());
    scratch.convert(&[]).exits(0);
    refused(&scratch).says("its state lies in Terragrunt's cache");
}

#[test]
fn what_git_ignores_is_not_copied_into_git() {
    let scratch = repository(&unit());
    scratch.write("other/terragrunt.hcl", unit());
    scratch.write(".gitignore", "/modules/app/key.pem\n");
    scratch.write("modules/app/key.pem", SECRET);
    scratch.convert(&[]).exits(0);
    refused(&scratch).says("key.pem").never_says(SECRET);

    std::fs::remove_file(scratch.path("modules/app/key.pem")).unwrap();
    scratch.write(".gitignore", ".terraform.lock.hcl\n");
    scratch.write("modules/app/.terraform.lock.hcl", "");
    hand_over(&scratch);
    assert!(scratch.exists("infra/tf2argo-source/app/.terraform.lock.hcl"));
}

#[test]
fn the_preview_shows_the_new_source_and_no_input() {
    let inputs = format!("inputs = {{ x = \"one\", y = \"{SECRET}\" }}\n");
    let scratch = repository(&format!("{BACKEND}{SOURCE}{inputs}"));
    scratch.write("other/terragrunt.hcl", unit());
    scratch.convert(&[]).exits(0);
    let preview = handover(&scratch, &[]).exits(0).never_says(SECRET);
    preview.says("+  source = \"./tf2argo-source//app\"").says("+  tf2argo_unit = ");
}

/// The units `infra/a`, `infra/b` and `infra/c` run one module, and are converted together.
pub(super) fn three_units() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("infra/modules/app/main.tf", module().replace("name = \"a\"", "name = var.x"));
    for name in ["a", "b", "c"] {
        scratch.write(&format!("infra/{name}/terragrunt.hcl"), unit().replace("one", name));
    }
    scratch.commit();
    scratch.convert(&["--all"]).exits(0);
    scratch
}

#[test]
fn units_that_move_together_edit_their_module_in_place() {
    let scratch = three_units();
    handover(&scratch, &["--write", "--root=a"]).exits(0);
    assert!(scratch.exists("infra/a/tf2argo-source/app/main.tf"));
    holds(&scratch, "infra/modules/app/main.tf", "resource");
    scratch.check().exits(0);

    hand_over(&scratch);
    assert!(!scratch.read("infra/modules/app/main.tf").contains("resource"));
    assert_eq!(scratch.read("infra/modules/app/tf2argo_removed.tf").matches("from =").count(), 1);
    for name in ["b", "c"] {
        holds(&scratch, &format!("infra/{name}/terragrunt.hcl"), SOURCE);
        assert!(scratch.exists(&format!("infra/{name}/tf2argo.tf")));
    }
}

#[test]
fn units_that_leave_one_behind_each_get_a_copy() {
    let scratch = three_units();
    let module = scratch.tree("infra/modules");
    handover(&scratch, &["--write", "--root=a", "--root=b"]).exits(0);
    assert_eq!(scratch.tree("infra/modules"), module);
    assert!(scratch.exists("infra/a/tf2argo-source") && scratch.exists("infra/b/tf2argo-source"));
    scratch.check().exits(0);
}

#[test]
fn a_source_at_a_tag_is_copied_as_it_was_there() {
    let source = format!("git::{URL}//modules/app?ref=v1");
    let scratch = repository(&unit().replace("../modules//app", &source));
    scratch.git(&["tag", "v1"]);
    scratch.append("modules/app/main.tf", "# Later.\n");
    converted_and_handed_over(&scratch);
    assert!(!scratch.read("infra/tf2argo-source/modules/app/main.tf").contains("Later"));
    holds(&scratch, "modules/app/main.tf", "resource");
}

#[test]
fn what_terragrunt_looks_up_reaches_the_bootstrap() {
    let dependency = "dependency \"base\" {\n  config_path = \"../base\"\n}\n";
    let cases = [
        ("dependency.base.outputs.role", "try(var.x, null)"),
        ("\"a-${get_env(\"REGION\")}\"", "try("),
    ];
    for (input, passed) in cases {
        let scratch = repository(&(unit().replace("\"one\"", input) + dependency));
        scratch.write("base/terragrunt.hcl", "");
        let base = "resource \"aws_iam_role\" \"a\" {}\n\
                    output \"role\" {\n  value = aws_iam_role.a.arn\n}\n";
        scratch.write("base/main.tf", base);
        converted_and_handed_over(&scratch);
        let bootstrap = scratch.read("infra/tf2argo.tf");
        assert!(bootstrap.contains(passed), "{bootstrap}");
        assert!(
            !bootstrap.contains("dependency.") && !bootstrap.contains("get_env."),
            "{bootstrap}"
        );
    }
}

#[test]
fn a_lookup_that_no_variable_holds_gets_one() {
    let scratch = repository(&unit().replace("\"one\"", "\"a-${get_env(\"REGION\")}\""));
    scratch.replace("modules/app/main.tf", "key = var.x", "key = \"${var.x}-b\"");
    converted_and_handed_over(&scratch);
    let input = "tf2argo_get_env_REGION = jsonencode(try(get_env(\"REGION\"), null))";
    holds(&scratch, "infra/terragrunt.hcl", input);
    holds(&scratch, "infra/tf2argo_unit.tf", "variable \"tf2argo_get_env_REGION\"");
    holds(&scratch, "infra/tf2argo.tf", "jsondecode(var.tf2argo_get_env_REGION)");
}

#[test]
fn the_guard_holds_no_path_of_this_machine() {
    let scratch = repository(&unit().replace("\"one\"", "\"${get_terragrunt_dir()}/x.txt\""));
    scratch.replace("modules/app/main.tf", "key = var.x", "key = file(var.x)");
    scratch.write("infra/x.txt", "text");
    converted_and_handed_over(&scratch);
    assert!(!scratch.read("infra/tf2argo.tf").contains("var.x"));
    for (file, text) in scratch.tree("gitops") {
        assert!(!text.contains(&scratch.top()), "{file}:\n{text}");
    }
}

pub(super) fn with_generated(code: &str) -> Scratch {
    let scratch = repository(&format!("include {{\n  path = \"../root.hcl\"\n}}\n{}", unit()));
    let root = format!(
        "generate \"a\" {{\n  path = \"a.tf\"\n  if_exists = \"overwrite\"\n  \
         contents = <<E\n{code}\nE\n}}\n"
    );
    scratch.write("root.hcl", root);
    scratch.convert(&[]).exits(0);
    scratch
}

#[test]
fn a_generated_provider_gets_a_generated_helm_provider() {
    let scratch = with_generated(
        "provider \"kubernetes\" {\n  host = \"https://$${var.x}\"\n  \
         token = \"${get_env(\"TOKEN\")}\"\n}",
    );
    let root = scratch.read("root.hcl");
    hand_over(&scratch);
    assert_eq!(scratch.read("root.hcl"), root);
    let provider = "    provider \"helm\" {\n      kubernetes = {\n        \
                    host  = \"https://$${var.x}\"\n        token = \"${get_env(\"TOKEN\")}\"\n";
    holds(&scratch, "infra/terragrunt.hcl", provider);
}

#[test]
fn generated_code_that_cannot_be_carried_over_is_refused() {
    let provider = format!("provider \"kubernetes\" {{\n  token = \"{SECRET}\"\n}}");
    refused(&with_generated(&provider)).says("holds a credential").never_says(SECRET);
    refused(&with_generated(&config_map("b", "1"))).says("the generated `a.tf` holds");
}

pub(super) fn stack_unit(name: &str) -> String {
    format!(
        "unit \"{name}\" {{\n  source = \"../units/app\"\n  path = \"{name}\"\n  \
         values = {{ x = \"{name}\" }}\n}}\n"
    )
}

/// The units `a` and `b` come from one template.
pub(super) fn stack() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("modules/app/main.tf", module().replace("name = \"a\"", "name = var.x"));
    let template = unit().replace("../modules", "${get_repo_root()}/modules");
    scratch.write("units/app/terragrunt.hcl", template.replace("\"one\"", "values.x"));
    scratch.write("live/terragrunt.stack.hcl", stack_unit("a") + &stack_unit("b"));
    scratch.commit();
    scratch
}

#[test]
fn the_units_of_a_stack_move_together() {
    let scratch = stack();
    scratch.run(&["convert", ".", "-o", "gitops", "--all", "--repo-url", URL]).exits(0);
    hand_over(&scratch);
    assert!(!scratch.read("modules/app/main.tf").contains("resource"));
    let own = |name| stack_unit(name).replace("../units/app", &format!("./tf2argo-units/{name}"));
    assert_eq!(scratch.read("live/terragrunt.stack.hcl"), own("a") + &own("b"));
}

#[test]
fn a_unit_of_a_stack_gets_a_template_of_its_own() {
    let scratch = stack();
    let shared = [scratch.tree("units"), scratch.tree("modules")];
    let unit = "live/.terragrunt-stack/a";
    scratch.run(&["convert", unit, "-o", "gitops", "--repo-url", URL]).exits(0);
    hand_over(&scratch);
    assert_eq!([scratch.tree("units"), scratch.tree("modules")], shared);
    let own = stack_unit("a").replace("../units/app", "./tf2argo-units/a");
    assert_eq!(scratch.read("live/terragrunt.stack.hcl"), own + &stack_unit("b"));
    assert!(scratch.exists("live/tf2argo-units/a/tf2argo.tf") && !scratch.exists(unit));
}

#[test]
fn converting_all_warns_of_each_units_obstacle() {
    let scratch = three_units();
    let uid = "output \"o\" {\n  value = kubernetes_manifest.a.object.metadata.uid\n}\n";
    scratch.write("infra/a/own.tf", uid);
    let generate = "generate \"o\" {\n  path = \"o.tf\"\n  if_exists = \"overwrite\"\n  \
                    contents = \"output \\\"o\\\" { value = kubernetes_manifest.a.manifest.kind }\"\n}\n";
    scratch.append("infra/b/terragrunt.hcl", generate);
    let report = scratch.convert(&["--format=json"]).exits(0).json();
    let diagnostics = report["diagnostics"].as_array().unwrap().iter();
    let obstacles = diagnostics.filter(|it| it["code"] == "handover-obstacle");
    assert_eq!(obstacles.map(|it| &it["root"]).collect::<Vec<_>>(), ["a", "b"]);
    refused(&scratch).says("because of 2 roots: a, b");
}
