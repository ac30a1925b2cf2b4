//! What `convert` prints, in each format.

use std::process::Stdio;

use serde_json::json;

use crate::scratch::{Run, Scratch, config_map};

const SECRET: &str = "resource \"kubernetes_secret\" \"s\" {\n  metadata { name = \"s\" }\n  data = { a = \"hunter2\" }\n}\n";

fn without_namespace(label: &str) -> String {
    config_map(label, "1").replace(", namespace = \"web\"", "")
}

#[test]
fn an_error_shows_its_place_source_and_address() {
    let scratch = Scratch::with(&config_map("a", "uper(\"x\")"));
    let run =
        scratch.convert(&[]).exits(1).says("error[unknown-function]").says("infra/main.tf:6:");
    let run =
        run.says("data = { key = uper(\"x\") }").says("^^^^").says("in kubernetes_manifest.a");
    assert_eq!(run.stdout, "");
    assert!(!scratch.exists("gitops"));
}

#[test]
fn a_quoted_line_shows_no_secret() {
    let cases = [
        ("infra/main.tf", SECRET.replace("hunter2", "hunter2${local.none}")),
        ("infra/main.tf", SECRET.replace("hunter2\"", "hunter2")),
        ("infra/main.tf", config_map("a", "\"\", password = \"hunter2\"")),
        (
            "infra/main.tf",
            SECRET.replace("\"hunter2\"", "local.a") + "locals {\n a = \"hunter2${b}\"\n}",
        ),
        ("infra/terraform.tfvars", "a = \"hunter2\" b".to_owned()),
    ];
    for (file, text) in cases {
        let scratch = Scratch::with(&config_map("a", "1"));
        scratch.write(file, text);
        for format in ["text", "json", "github"] {
            scratch
                .convert(&["--format", format, "--secrets=values"])
                .says(file)
                .never_says("hunter2");
        }
    }
}

#[test]
fn repeats_of_a_warning_are_folded() {
    let scratch =
        Scratch::with(&(0..40).map(|at| without_namespace(&format!("c{at}"))).collect::<String>());
    let run = scratch.convert(&[]).exits(0).says("and 38 more `missing-namespace` warnings");
    assert!(run.stderr.lines().count() < 40, "{}", run.stderr);
}

#[test]
fn the_summary_has_the_biggest_cause_first() {
    let many = config_map("m", "1")
        .replace("{\n  manifest", "{\n  count = 3\n  manifest")
        .replace("name = \"m\"", "name = \"m${count.index}\"");
    let scratch = Scratch::with(
        &[SECRET, &many, &config_map("a", "aws_vpc.a.id"), "resource \"aws_vpc\" \"a\" {}"]
            .concat(),
    );
    let run = scratch.convert(&["--keep=kubernetes_manifest.m"]).exits(0);
    let at =
        |text| run.stdout.find(text).unwrap_or_else(|| panic!("no `{text}` in {}", run.stdout));
    let order =
        ["Converted 1 resource", "manifest.m", "Way forward", "secret.s", "aws_vpc.a.id", "Next:"];
    assert!(order.map(at).is_sorted(), "{}", run.stdout);
}

#[test]
fn json_lists_resources_values_and_diagnostics_on_failure_too() {
    let variable = "variable \"tag\" { default = \"v1\" }\n";
    let terraform = [variable, &config_map("a", "var.tag"), &config_map("b", "local.none"), SECRET];
    let report = Scratch::with(&terraform.concat()).convert(&["--format=json"]).exits(1).json();
    assert_eq!(report["format_version"], 1);
    let converted = json!({ "address": "kubernetes_manifest.a", "status": "converted", "reason": null, "application": "platform", "wave": 0 });
    assert_eq!(report["resources"][0], converted);
    for (at, status) in [(1, "failed"), (2, "kept")] {
        assert_eq!(report["resources"][at]["status"], status);
        assert!(report["resources"][at]["reason"].is_string());
    }
    let tag =
        json!({ "key": "tag", "source": "var.tag", "required": false, "charts": ["platform"] });
    assert_eq!(report["values"], json!([tag]));
    let error = &report["diagnostics"][0];
    assert_eq!(
        [&error["severity"], &error["file"], &error["line"]],
        [&json!("error"), &json!("infra/main.tf"), &json!(15)]
    );
}

#[test]
fn github_gets_one_annotation_whatever_the_text() {
    let scratch = Scratch::new();
    let variable = "variable \"a\" {\n default = 1\n validation {\n condition = var.a > 1\n error_message = \"100%\\n::stop-commands::x\"\n }\n}\n";
    scratch.write("infra/a,b.tf", variable.to_owned() + &config_map("a", "var.a"));
    scratch.commit();
    let mut command =
        scratch.command(&["convert", "-o", "../gitops", "--format=github", "--repo-url=x"]);
    let run = Run::of(command.current_dir(scratch.path("infra"))).exits(1);
    assert!(run.stdout.starts_with("::error file=infra/a%2Cb.tf,line="), "{run:?}");
    assert_eq!(run.stdout.lines().count(), 1, "{run:?}");
    assert!(
        run.stdout.contains("100%25") && !run.stderr.lines().any(|it| it.trim().starts_with("::"))
    );
}

#[test]
fn strict_fails_on_a_warning_or_a_kept_resource_and_writes_nothing() {
    for terraform in [without_namespace("a"), config_map("a", "1") + SECRET] {
        let scratch = Scratch::with(&terraform);
        scratch.convert(&["--strict", "--keep-going"]).exits(1).says("error[strict]");
        assert!(!scratch.exists("gitops"));
    }
    Scratch::with(&config_map("a", "1")).convert(&["--strict"]).exits(0);
}

#[test]
fn no_color_turns_colour_off() {
    let scratch = Scratch::with("oops");
    let mut command = scratch.command(&["convert", "infra", "-o", "gitops"]);
    Run::of(command.env("CLICOLOR_FORCE", "1")).says("\x1b[");
    Run::of(command.env("NO_COLOR", "1")).never_says("\x1b[");
}

#[test]
fn a_closed_pipe_is_quiet() {
    let scratch = Scratch::converted(&config_map("a", "1"));
    for words in
        [&["convert", "-o", "gitops", "--format=json"][..], &["completions", "zsh"], &["--help"]]
    {
        let (_, closed) = std::io::pipe().unwrap();
        let run = Run::of(scratch.command(words).stdout(Stdio::from(closed))).exits(0);
        assert_eq!(run.stderr, "");
    }
}
