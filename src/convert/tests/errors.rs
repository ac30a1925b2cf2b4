//! Each error has its code and line, and all independent ones come in one run.

use super::{holding, object, run, run_with};
use crate::convert::plan::Status;

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    run_with(text, |_| {}).says(expected);
}

#[test]
fn independent_errors_come_together() {
    let first = object("a", "ConfigMap", "data = {\n x = local.nmae\n y = 1 + \"z\"\n }", "");
    let text = first + &holding("nosuch(1)") + "locals { name = 1 }";
    check(
        &text,
        &[
            "undefined-reference 7: `local.nmae` is not declared in this module; did you mean `name`?",
            "evaluation 8",
            "unknown-function 18",
        ],
    );
}

#[test]
fn an_error_in_a_module_names_the_instance() {
    let text = format!(
        "module \"m\" {{\n source = \"./m\"\n count = 1\n}}\n//- m/main.tf\n{}",
        holding("[][0]")
    );
    let converted = run_with(&text, |_| {});
    assert_eq!(
        converted.0.diagnostics[0].address.as_deref(),
        Some("module.m[0].kubernetes_manifest.it")
    );
}

#[test]
fn a_syntax_error_voids_the_run() {
    let converted = run_with(&holding("(1"), |_| {});
    assert!(converted.says(&["syntax"]).0.is_void);
}

#[test]
fn one_failure_leaves_the_others_converted() {
    let converted = run_with(&(holding("[][0]") + &object("good", "ConfigMap", "", "")), |_| {});
    assert!(matches!(converted.moves("good").block("it").status, Status::Failed(_)));
}

#[test]
fn two_resources_may_not_make_one_object() {
    let typed = "resource \"kubernetes_config_map\" \"b\" {\n metadata {\n name = \"it\"\n namespace = \"web\"\n }\n}\n";
    check(
        &(holding("1") + typed),
        &["duplicate-object 1: this makes the ConfigMap web/it, as kubernetes_config_map.b does"],
    );
    check(&object("it", "ConfigMap", "", "count = 2"), &["duplicate-object"]);
}

#[test]
fn a_cycle_is_printed_as_a_path() {
    check(
        &(holding("local.a") + "locals {\n a = local.b\n b = local.a\n}"),
        &["local.a → local.b → local.a"],
    );
    let waiting = |label, other| {
        object(label, "ConfigMap", "", &format!("depends_on = [kubernetes_manifest.{other}]"))
    };
    check(
        &(waiting("a", "b") + &waiting("b", "a")),
        &["kubernetes_manifest.a → kubernetes_manifest.b → kubernetes_manifest.a"],
    );
}

#[test]
fn a_validation_is_enforced_with_its_own_message() {
    let variable = "variable \"a\" {\n default = 1\n validation {\n condition = var.a > 1\n error_message = \"Too small.\"\n }\n}";
    check(
        &(holding("var.a") + variable),
        &["invalid-variable 13: this condition does not hold: Too small."],
    );
}

#[test]
fn count_and_for_each_are_checked() {
    check(&object("it", "ConfigMap", "", "count = -1"), &["`count` must be a whole number"]);
    check(
        &object("it", "ConfigMap", "", "for_each = [\"a\"]"),
        &["`for_each` needs a map or a set of strings"],
    );
}

#[test]
fn a_branch_that_is_not_taken_is_no_error() {
    let switch = "variable \"on\" { default = false }\n";
    assert_eq!(run(&(holding("var.on ? file(\"missing\") : \"b\"") + switch)).fixed(), ["on"]);
    let off =
        object("it", "ConfigMap", "data = { a = file(\"missing\") }", "count = var.on ? 1 : 0");
    assert_eq!(run(&(off + switch)).fixed(), ["on"]);
}

#[test]
fn an_input_with_no_kubernetes_resource_is_refused() {
    check("resource \"aws_vpc\" \"a\" {}", &["no-resources"]);
}
