//! Nothing of the user's is lost when the output is written.

use std::fs;

use crate::scratch::{Scratch, config_map};

const A: &str = "gitops/charts/platform/templates/configmap-a.yaml";
const B: &str = "gitops/charts/platform/templates/configmap-b.yaml";
const LOCK: &str = "gitops/tf2argo.lock";

fn two() -> Scratch {
    Scratch::converted(&(config_map("a", "\"one\"") + &config_map("b", "\"two\"")))
}

/// Runs `convert`, which must fail and leave everything as it was.
#[track_caller]
fn refused(scratch: &Scratch, flags: &[&str], code: &str) {
    let before = scratch.tree(".");
    scratch.convert(flags).exits(1).says(&format!("error[{code}]"));
    assert_eq!(scratch.tree("."), before);
}

#[test]
fn stale_files_go_and_the_users_stay() {
    let scratch = two();
    scratch.write("gitops/charts/platform/templates/mine.yaml", "# Mine.");
    scratch.write("infra/main.tf", config_map("a", "\"one\""));
    scratch.convert(&[]).exits(0).says("removed 1");
    assert!(!scratch.exists(B) && scratch.exists("gitops/charts/platform/templates/mine.yaml"));
    scratch.check().exits(0);
}

#[test]
fn a_hand_edit_stops_the_run_unless_forced() {
    let scratch = two();
    scratch.append(A, "# Mine.\n");
    refused(&scratch, &[], "hand-edited");
    scratch.check().exits(1).says("-# Mine.").says("--force");
    scratch.convert(&["--force"]).exits(0);
    assert!(!scratch.read(A).contains("Mine"));

    scratch.append(B, "# Mine.\n");
    scratch.write("infra/main.tf", config_map("a", "\"one\""));
    refused(&scratch, &[], "hand-edited");
}

#[test]
fn a_file_that_was_there_first_is_not_overwritten() {
    let scratch = Scratch::with(&config_map("a", "1"));
    scratch.write("gitops/README.md", "Mine.");
    refused(&scratch, &[], "hand-edited");
}

#[test]
fn the_file_of_inputs_is_written_once() {
    let scratch = Scratch::converted(&format!("variable \"a\" {{}}\n{}", config_map("a", "var.a")));
    scratch.write("gitops/apps/inputs.yaml", "a: mine\n");
    scratch.check().exits(0);
    scratch.convert(&["--force"]).exits(0);
    scratch.write("infra/main.tf", config_map("a", "1"));
    scratch.convert(&[]).exits(0);
    assert_eq!(scratch.read("gitops/apps/inputs.yaml"), "a: mine\n");
}

#[test]
fn a_checkout_with_crlf_is_no_hand_edit() {
    let scratch = two();
    for (path, text) in scratch.tree("gitops") {
        scratch.write(&format!("gitops/{path}"), text.replace('\n', "\r\n"));
    }
    scratch.check().exits(0);
    scratch.replace("infra/main.tf", "one", "three");
    scratch.convert(&[]).exits(0);
    assert!(scratch.read(A).contains("three\n"));
}

#[test]
fn git_fixes_line_ends_and_folds_the_lock() {
    let scratch = two();
    scratch.commit();
    scratch.git(&["check-attr", "eol", A]).says("eol: lf");
    scratch.git(&["check-attr", "linguist-generated", LOCK]).says(": true");
}

#[test]
fn a_wrong_path_cannot_empty_the_output() {
    let scratch = two();
    scratch.write("infra/main.tf", "resource \"aws_vpc\" \"a\" {}");
    refused(&scratch, &["--force", "--keep-going"], "no-resources");
    fs::remove_dir_all(scratch.path("infra")).unwrap();
    let before = scratch.tree("gitops");
    scratch.convert(&["--force", "--keep-going"]).exits(1);
    assert_eq!(scratch.tree("gitops"), before);
}

#[test]
fn going_back_to_terraform_must_be_accepted() {
    let scratch = two();
    refused(&scratch, &["--keep=kubernetes_manifest.b", "--keep-going"], "no-longer-converted");
    scratch.convert(&["--keep=kubernetes_manifest.b", "--accept-moves"]).exits(0);
    assert!(!scratch.exists(B));
    scratch.convert(&[]).exits(0);
}

#[test]
fn a_change_of_application_must_be_accepted_even_under_a_new_address() {
    let scratch = two();
    scratch.replace("infra/main.tf", "manifest\" \"", "manifest\" \"new_");
    refused(&scratch, &["--name=shop"], "application-changed");
    scratch.convert(&["--name=shop", "--force"]).exits(0);
    assert!(!scratch.exists("gitops/charts/platform"));
}

#[test]
fn keep_going_leaves_a_failed_resource_as_it_was() {
    let scratch = two();
    let old = scratch.read(B);
    scratch.write("infra/main.tf", config_map("a", "\"three\"") + &config_map("b", "local.none"));
    refused(&scratch, &[], "undefined-reference");
    scratch.convert(&["--keep-going"]).exits(1).says("1 resource failed");
    assert!(scratch.read(A).contains("three"));

    scratch.write("infra/main.tf", config_map("a", "local.none") + &config_map("b", "local.none"));
    let before = scratch.tree("gitops");
    scratch.convert(&["--keep-going"]).exits(1);
    assert!(before.keys().all(|path| scratch.exists(&format!("gitops/{path}"))));
    assert_eq!(scratch.read(B), old);

    scratch.write("infra/main.tf", config_map("a", "1"));
    scratch.convert(&[]).exits(0);
    assert!(!scratch.exists(B));
}

#[test]
fn keep_going_does_not_take_a_failed_resources_values() {
    let variable = "variable \"tag\" { default = \"v1\" }\n";
    let scratch = Scratch::converted(
        &[variable, &config_map("a", "1"), &config_map("b", "var.tag")].concat(),
    );
    scratch.replace("infra/main.tf", "var.tag", "var.typo");
    refused(&scratch, &["--keep-going"], "output");
}

#[test]
fn similar_or_wild_names_get_files_of_their_own_inside() {
    let named = |label: &str, name: &str| {
        config_map("x", "1")
            .replacen("\"x\"", &format!("\"{label}\""), 1)
            .replace("\"x\"", &format!("\"{name}\""))
    };
    let blocks = [
        named("ab", "a"),
        named("Ab", "b"),
        named("a-b", "c"),
        named("a_b", "d"),
        named("é", "e"),
        named("è", "f"),
    ];
    let role = r#"resource "kubernetes_cluster_role" "up" {
      for_each = toset(["../../../up", "/up"])
      metadata { name = replace(each.key, "/", ":") }
    }"#;
    let scratch = Scratch::converted(&(blocks.concat() + role));
    let paths =
        scratch.tree("gitops/charts/platform/templates").into_keys().map(|it| it.to_lowercase());
    assert_eq!(paths.collect::<std::collections::BTreeSet<_>>().len(), blocks.len() + 1);
    assert!(scratch.tree(".").keys().all(|it| it.starts_with("gitops/") || it == "infra/main.tf"));
}

#[test]
fn an_edited_lock_reaches_nothing_outside() {
    let scratch = two();
    scratch.write("mine.txt", "Mine.");
    let lock = scratch.read(LOCK);
    for path in ["../mine.txt", "apps/../../mine.txt", &scratch.path("mine.txt").to_string_lossy()]
    {
        scratch.write(
            LOCK,
            lock.replacen("\"files\": {", &format!("\"files\": {{{path:?}: \"\","), 1),
        );
        refused(&scratch, &["--force"], "lock");
    }
    scratch.write(LOCK, lock.replace("\"format_version\": 2", "\"format_version\": 3, \"new\": 1"));
    scratch.convert(&[]).exits(1).says("upgrade tf2argo");
    scratch.write(LOCK, format!("<<<<<<< HEAD\n{lock}"));
    scratch.convert(&[]).exits(1).says("merge conflict");
}

#[cfg(unix)]
#[test]
fn no_symbolic_link_is_followed() {
    for place in [A, "gitops/charts", LOCK, "gitops/tf2argo.toml", "gitops/.tf2argo-writing"] {
        let scratch = two();
        fs::rename(scratch.path(place), scratch.path("outside"))
            .or_else(|_| fs::create_dir(scratch.path("outside")))
            .unwrap();
        std::os::unix::fs::symlink(scratch.path("outside"), scratch.path(place)).unwrap();
        scratch.write("infra/main.tf", config_map("a", "\"three\""));
        refused(&scratch, &["--force", "--prune"], "output");
    }
}

#[test]
fn check_writes_nothing_and_says_how_to_mend() {
    let scratch = two();
    scratch.check().exits(0).says("up to date");
    scratch.replace("infra/main.tf", "one", "three");
    let before = scratch.tree(".");
    let run = scratch.check().exits(1).says("`tf2argo convert -o gitops`");
    assert!(run.stdout.starts_with(&format!("--- a/{A}\n+++ b/{A}\n@@")), "{run:?}");
    assert!(run.stdout.contains("-  key: one\n+  key: three\n"), "{run:?}");
    assert_eq!(scratch.tree("."), before);
    scratch.run(&["convert", "-o", "gitops"]).exits(0);
    scratch.check().exits(0);
}
