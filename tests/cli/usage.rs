//! Flags, help and exit statuses.

use crate::scratch::{Scratch, config_map};

#[test]
fn wrong_usage_exits_2_and_writes_nothing() {
    let scratch = Scratch::with(&config_map("a", "1"));
    scratch.convert(&["--name", "My App"]).exits(2).says("`my-app`");
    scratch.convert(&["--env", "dev"]).exits(2).says("NAME=FILE");
    scratch.convert(&["--repo-path", "../up"]).exits(2);
    scratch.convert(&["--secret-store", "Vault/a"]).exits(2).says("ClusterSecretStore");
    scratch.convert(&["--var", "hunter2"]).exits(2).never_says("hunter2");
    scratch.check().exits(2).says("tf2argo convert DIR -o gitops");
    assert!(!scratch.exists("gitops"));
}

#[test]
fn wrong_usage_still_gives_json() {
    let scratch = Scratch::new();
    for flags in [["--format=json", "--nonsense"], ["--format=json", "--name=A"]] {
        let report = scratch.convert(&flags).exits(2).json();
        assert_eq!(report["diagnostics"][0]["code"], "usage");
    }
}

#[test]
fn a_code_is_explained() {
    let scratch = Scratch::new();
    scratch.run(&["explain", "missing-namespace"]).exits(0).says("\nWhy\n").says("--namespace");
    scratch.run(&["explain", "missing-namspace"]).exits(2).says("did you mean `missing-namespace`");
    scratch.run(&["explain"]).exits(0).says("\nsyntax\n");
}

#[test]
fn help_completions_and_the_manual_know_the_flags() {
    let scratch = Scratch::new();
    scratch.run(&["convert", "--help"]).exits(0).says("Examples:\n  tf2argo convert");
    scratch.run(&["completions", "bash"]).exits(0).says("--keep-going");
    scratch.run(&["man"]).exits(0).says(".TH tf2argo 1").says(".SH DIFF").says(r"\-\-fail\-on");
}

#[test]
fn the_manual_has_the_ci_recipes_as_they_are() {
    let read = |path: &str| {
        std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    for recipe in ["github-actions.yml", "gitlab-ci.yml", "pre-commit-config.yaml"] {
        assert!(read("docs/ci.md").contains(&read(&format!("examples/ci/{recipe}"))), "{recipe}");
    }
}
