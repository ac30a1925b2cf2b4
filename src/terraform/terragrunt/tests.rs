//! The expected values were recorded from Terragrunt 1.0.

use super::{NoRoot, Surroundings, Survey, Unit, find_roots};
use crate::base::diagnostic::Sources;
use crate::base::files::{Files, Memory, read_text};
use crate::terraform::config::{Assigned, Given};

const INCLUDE: &str = "include \"root\" {\n path = find_in_parent_folders(\"root.hcl\")\n}\n";
const SOURCE: &str = "terraform {\n source = \"../../../modules//app\"\n}\n";

/// A repository at `/repo`, seen from the unit `live/prod/app`, which has the variable `x`.
fn repository(unit: &str, others: &[(&str, &str)]) -> Memory {
    let fixed = [
        ("/repo/.git/HEAD", ""),
        ("/repo/modules/app/main.tf", "variable \"x\" {\n type = any\n}"),
        ("/repo/live/root.hcl", ""),
        ("terragrunt.hcl", &format!("{INCLUDE}{SOURCE}{unit}")),
    ];
    Memory::at("/repo/live/prod/app", fixed.iter().chain(others).copied())
}

/// The input `x`, or else the first error.
fn input(files: &Memory) -> String {
    match Unit::load(files, &Sources::default(), &Surroundings::default()).unwrap() {
        Ok(unit) if unit.diagnostics.is_empty() => unit.inputs["x"].to_string(),
        Ok(Unit { diagnostics, .. }) | Err(diagnostics) => diagnostics[0].message.clone(),
    }
}

#[track_caller]
fn check(unit: &str, others: &[(&str, &str)], expected: &str) {
    assert_eq!(input(&repository(unit, others)), expected);
}

const PATHS: &str = r#"inputs = { x = join(" ", [get_terragrunt_dir(), get_parent_terragrunt_dir(),
  path_relative_to_include(), path_relative_from_include(), get_path_from_repo_root(), file("at")]) }"#;

#[test]
fn paths_in_the_unit() {
    check(
        PATHS,
        &[("at", "unit")],
        r#""/repo/live/prod/app /repo/live prod/app ../.. live/prod/app unit""#,
    );
}

#[test]
fn paths_in_an_included_file() {
    let files = [("/repo/live/root.hcl", PATHS), ("/repo/live/at", "live")];
    check("", &files, r#""/repo/live/prod/app /repo/live prod/app ../.. live/prod/app live""#);
}

#[test]
fn paths_in_a_file_that_is_read() {
    let unit = r#"inputs = read_terragrunt_config("${get_repo_root()}/common/c.hcl").inputs"#;
    let files = [("/repo/common/c.hcl", PATHS), ("/repo/common/at", "common")];
    check(unit, &files, r#""/repo/common /repo/common . . common common""#);
}

#[test]
fn a_missing_file_gives_the_fallback() {
    let unit = r#"inputs = { x = [find_in_parent_folders("no", "a"), read_terragrunt_config("no.hcl", "b")] }"#;
    check(unit, &[], r#"["a", "b"]"#);
}

#[test]
fn includes_merge_by_their_strategy() {
    let root = ("/repo/live/root.hcl", "inputs = { x = { l = [1], a = 1 } }");
    let own = "inputs = { x = { l = [2], b = 2 } }";
    check(own, &[root], "{ l = [2], b = 2 }");
    let deep =
        format!("{}{SOURCE}{own}", INCLUDE.replace("\n}", "\n merge_strategy = \"deep\"\n}"));
    check("", &[root, ("terragrunt.hcl", &deep)], "{ l = [1, 2], a = 1, b = 2 }");
}

#[test]
fn locals_of_an_include_are_exposed() {
    let root = ("/repo/live/root.hcl", "locals {\n b = local.a\n a = 1\n}");
    check("inputs = { x = include.root.locals.b }", &[root], "1");
}

#[test]
fn a_dependency_is_never_its_mock() {
    let unit = "dependency \"db\" {\n config_path = \"../db\"\n mock_outputs = { host = \"mock\" }\n}\ninputs = { x = dependency.db.outputs.host }";
    check(unit, &[], "dependency.db.outputs.host");
}

#[test]
fn nothing_is_run_and_secrets_are_marked() {
    let cases = [
        (r#"run_cmd("date")"#, "run_cmd[0]", false),
        (r#"run_cmd("sh", "-c", "vault read a")"#, "run_cmd[0]", true),
        (r#"get_env("REGION", "eu")"#, "get_env.REGION", false),
        (r#"get_env("DB_PASSWORD")"#, "get_env.DB_PASSWORD", true),
        (r#"sops_decrypt_file("s.yaml")"#, r#"sops_decrypt_file["s.yaml"]"#, true),
    ];
    for (call, shown, is_secret) in cases {
        let files = repository(&format!("inputs = {{ x = {call} }}"), &[]);
        let value = &Unit::load(&files, &Sources::default(), &Surroundings::default())
            .unwrap()
            .unwrap()
            .inputs["x"];
        assert_eq!((value.to_string().as_str(), value.holds_secret()), (shown, is_secret));
    }
}

#[test]
fn cycles_are_refused() {
    check(
        "locals {\n a = local.a\n}\ninputs = { x = local.a }",
        &[],
        "these need one another: local.a → local.a",
    );
    let message = input(&repository("inputs = read_terragrunt_config(\"terragrunt.hcl\")", &[]));
    assert!(message.starts_with("these need one another: terragrunt.hcl →"), "{message}");
}

#[test]
fn a_remote_source_is_named_as_the_cause() {
    let unit =
        ("terragrunt.hcl", "terraform {\n source = \"git::https://example.com/a.git//b\"\n}");
    check("", &[unit], "this `source` has not been downloaded");
}

fn generate(path: &str, contents: &str) -> String {
    format!(
        "generate \"{path}\" {{\n path = \"{path}\"\n if_exists = \"overwrite\"\n contents = <<E\n{contents}\nE\n}}\n"
    )
}

#[test]
fn the_working_copy_has_three_layers() {
    let others = [
        ("/repo/modules/app/a", "module"),
        ("/repo/modules/app/b", "module"),
        ("b", "unit"),
        ("c", "unit"),
    ];
    let files = repository(&generate("c", "made"), &others);
    let copy = Unit::load(&files, &Sources::default(), &Surroundings::default())
        .unwrap()
        .unwrap()
        .files(&files);
    let texts = ["a", "./b", "c"].map(|name| read_text(&copy, name).unwrap().to_string());
    assert_eq!(
        texts,
        ["module", "unit", "# Generated by Terragrunt. Sig: nIlQXj57tbuaRZEa\nmade\n"]
    );
    let names: Vec<_> = copy.list(".").unwrap().into_iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["a", "b", "c", "main.tf", "terragrunt.hcl"]);
    assert_eq!(copy.stored_at("main.tf"), "../../../modules/app/main.tf");
}

#[test]
fn an_unknown_may_be_generated_only_where_it_shapes_no_object() {
    let with = |code| format!("{}inputs = {{ x = 1 }}", generate("g.tf", code));
    check(&with("provider \"a\" {\n host = \"${get_env(\"H\")}\"\n}"), &[], "1");
    let message = input(&repository(&with("locals {\n host = \"${get_env(\"H\")}\"\n}"), &[]));
    assert!(message.contains("a part of the generated `g.tf` is known only"), "{message}");
}

#[test]
fn inputs_yield_to_every_other_value() {
    let unit = r#"terraform {
      extra_arguments "vars" {
        commands           = get_terraform_commands_that_need_vars()
        arguments          = ["-lock=false", "-var", "a=extra"]
        optional_var_files = ["${get_terragrunt_dir()}/../b.tfvars", "absent.tfvars"]
      }
    }
    inputs = { a = "input", b = "input", c = "input", untyped = { k = 1 } }"#;
    let code = "variable a {}\nvariable b {}\nvariable c {}\nvariable untyped {}";
    let files = repository(
        "",
        &[("terragrunt.hcl", unit), ("main.tf", code), ("../b.tfvars", "b = \"file\"")],
    );
    let sources = Sources::default();
    let given = Given { environment: vec![("c".into(), "env".into())], ..Given::default() };
    let (all, _) = Unit::load(&files, &sources, &Surroundings::default())
        .unwrap()
        .unwrap()
        .assignments(&files, &sources, &given);
    let shown = all.values().map(|assignment| match &assignment.value {
        Assigned::Text(text) => text.clone(),
        Assigned::Expression(written) => sources.text(written.span),
        Assigned::Value(value) => value.to_string(),
    });
    assert_eq!(shown.collect::<Vec<_>>(), ["extra", "\"file\"", "env", r#"{"k":1}"#]);
}

#[test]
fn a_units_source_is_not_a_root() {
    let files = Memory::new([
        ("modules/app/main.tf", "resource \"helm_release\" \"a\" {}"),
        ("live/prod/app/terragrunt.hcl", SOURCE),
        ("live/prod/network/terragrunt.hcl", ""),
    ]);
    assert_eq!(find_roots(&files, &Surroundings::default()), ["live/prod/app"]);
}

#[test]
fn what_nobody_applies_is_passed_over() {
    let release = "resource \"helm_release\" \"a\" {}\n";
    let with_backend = format!("{release}terraform {{\n backend \"s3\" {{}}\n}}");
    let with_provider = format!("{release}provider \"helm\" {{}}");
    let exclude = "exclude {\n if = true\n actions = [\"all\"]\n}";
    let files = Memory::new([
        ("catalog/app/terragrunt.hcl", "inputs = values"),
        ("envs/prod/main.tf", release),
        ("envs/test/main.tf", release),
        ("examples/basic/main.tf", &with_backend),
        ("live/broken/terragrunt.hcl", "inputs = local.missing"),
        ("live/off/main.tf", release),
        ("live/off/terragrunt.hcl", exclude),
        ("live/terragrunt.hcl", "inputs = read_terragrunt_config(\"env.hcl\")"),
        ("modules/component/main.tf", &with_provider),
        ("modules/unused/main.tf", release),
        ("remote/main.tf", "provider \"helm\" {}\nmodule \"a\" {\n source = \"a/b/c\"\n}"),
        ("test/cluster/main.tf", &with_backend),
        ("test/setup/main.tf", &with_provider),
    ]);
    let roots = Survey::of(&files, &Surroundings::default()).roots(&files);
    let found = ["envs/prod", "envs/test", "live/broken", "modules/component", "test/cluster"];
    assert_eq!(roots.found, found);
    let passed_over = [
        ("catalog/app", NoRoot::Template),
        ("examples/basic", NoRoot::Example),
        ("live/off", NoRoot::Excluded),
        ("modules/unused", NoRoot::Module),
        ("remote", NoRoot::Uninstalled),
        ("test/setup", NoRoot::Fixture),
    ];
    assert_eq!(roots.passed_over, passed_over.map(|(folder, why)| (folder.to_owned(), why)));
}
