//! `status` without a cluster, and the commands that it prints.

use serde_json::Value as Json;

use super::{hand_over, handover, holds, refused};
use crate::scratch::{Run, Scratch, config_map};

fn status(scratch: &Scratch, out: &str) -> Json {
    let run = scratch.run(&["status", "-o", out, "--offline", "--format", "json"]).exits(0);
    run.json()["roots"][0]["environments"][0].clone()
}

/// Runs the next command as printed.
#[cfg(unix)]
#[track_caller]
fn step(scratch: &Scratch, out: &str, stage: &str) {
    let standing = status(scratch, out);
    assert_eq!(standing["stage"], stage, "{standing}");
    let script = format!("tf2argo() {{ \"$0\" \"$@\"; }}; {}", standing["next"].as_str().unwrap());
    let mut shell = scratch.program("sh");
    Run::of(shell.args(["-c", &script, env!("CARGO_BIN_EXE_tf2argo")])).exits(0);
}

/// A clone in the scratch folder, whose remote is a folder too.
fn with_remote() -> Scratch {
    let scratch = Scratch::with(&config_map("a", "1"));
    scratch.write(".gitignore", "remote.git\n");
    scratch.commit();
    scratch.git(&["config", "user.name", "Test"]);
    scratch.git(&["config", "user.email", "test@example.com"]);
    scratch.git(&["init", "--quiet", "--bare", "remote.git"]);
    scratch.git(&["remote", "add", "origin", &format!("file://{}/remote.git", scratch.top())]);
    scratch
}

#[cfg(unix)]
#[test]
fn each_printed_command_leads_to_the_next_stage() {
    let scratch = with_remote();
    let out = "my gitops";
    scratch.run(&["convert", "infra", "-o", out]).exits(0);
    scratch.write("infra/main.tf", config_map("a", "2"));
    scratch.write("infra/terraform.tfstate", "{}");
    for stage in ["stale", "not-committed", "not-pushed", "converted", "not-committed"] {
        step(&scratch, out, stage);
    }
    assert_eq!(status(&scratch, out)["stage"], "cluster-not-seen");
    scratch.git(&["ls-files"]).says("infra/tf2argo.tf").never_says("tfstate");
}

#[cfg(unix)]
#[test]
fn a_moved_output_folder_is_noticed() {
    let scratch = with_remote();
    scratch.run(&["convert", "infra", "-o", "old"]).exits(0);
    std::fs::rename(scratch.path("old"), scratch.path("gitops")).unwrap();
    scratch.run(&["check", "-o", "gitops", "--strict"]).exits(1).says("moved-output");
    refused(&scratch).says("--repo-path gitops");
    step(&scratch, "gitops", "stale");
    holds(&scratch, "gitops/root.yaml", "path: gitops/apps");

    hand_over(&scratch);
    std::fs::rename(scratch.path("gitops"), scratch.path("later")).unwrap();
    step(&scratch, "later", "stale");
    scratch.check().exits(0).never_says("moved-output");
}

fn with_environments() -> Scratch {
    let main = "variable \"tag\" {}\nvariable \"stage\" {}\n".to_owned();
    let scratch = Scratch::with(&(main + &config_map("a", r#""${var.stage}:${var.tag}""#)));
    scratch.write("infra/dev.tfvars", "stage = \"dev\"\ntag   = \"v2\"\n");
    scratch.write("infra/prod.tfvars", "stage = \"prod\"\ntag   = \"v1\"\n");
    scratch.convert(&["--env", "dev=dev.tfvars", "--env", "prod=prod.tfvars"]).exits(0);
    scratch
}

#[test]
fn automation_is_set_for_one_environment_and_only_after_the_handover() {
    let scratch = with_environments();
    handover(&scratch, &["--bootstrap-only", "--write"]).exits(0);
    handover(&scratch, &["--automate", "--env", "dev", "--write"]).exits(2).says("still manages");
    hand_over(&scratch);
    handover(&scratch, &["--automate", "--write"]).exits(2).says("dev, prod");
    handover(&scratch, &["--automate", "--env", "dev", "--write"]).exits(0);
    holds(&scratch, "infra/dev.tfvars", "tf2argo_automated = true\n");
    assert!(!scratch.read("infra/prod.tfvars").contains("automated"));
    scratch.check().exits(0);
}

#[test]
fn a_variable_that_no_longer_reaches_the_cluster_is_noticed() {
    let scratch = with_environments();
    hand_over(&scratch);
    scratch.commit();
    scratch.replace("infra/prod.tfvars", "v1", "v2");
    scratch.check().exits(1).says("var.tag has changed in prod").says("values-prod.yaml");
    assert_eq!(status(&scratch, "gitops")["stage"], "errors");
    handover(&scratch, &["--tidy", "--write"]).exits(1).says("no longer reaches the cluster");
}

#[test]
fn the_bootstrap_is_marked_by_the_handover() {
    let scratch = Scratch::converted(&config_map("a", "1"));
    let template = "gitops/bootstrap/templates/root.yaml";
    handover(&scratch, &["--bootstrap-only", "--write"]).exits(0);
    assert!(!scratch.read(template).contains("tf2argo/handover"));
    hand_over(&scratch);
    holds(&scratch, template, "tf2argo/handover: round-1-");
}
