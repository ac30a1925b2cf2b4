//! A whole migration by doing only what `status` prints, and then `--tidy`.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::adopt::{pod_uids, says};
use super::tidy::{assert_empty_plans, saved_state};
use crate::harness::{Bench, Project, assert_same, live_objects, settled_applications};
use crate::lab::Cluster;
use crate::process::Run;

const PROD: &str = "-var-file=prod.tfvars";
const MOST_STEPS: usize = 20;

pub fn run(bench: &Bench) -> Result<String> {
    let project = Project::new(bench, "tests/cases/handover")?;
    project.commit()?;
    let cluster = bench.cluster("live")?.with_argocd()?;
    project.apply(&cluster, &[PROD])?;
    let objects = live_objects(&cluster)?;
    let pods = pod_uids(&cluster)?;
    let old_state = saved_state(&project)?;

    project.convert(&["--env=dev=dev.tfvars", "--env=prod=prod.tfvars"])?;
    let steps = follow_status(bench, &project, &cluster)?;
    settled_applications(&cluster)?;
    assert_same(&objects, &live_objects(&cluster)?)?;
    ensure!(!pods.is_empty() && pods == pod_uids(&cluster)?, "a pod was restarted");

    says(
        &project.tf2argo(None, &["handover", "-o", "gitops", "--tidy", "--write"], 0)?,
        "var.image",
    )?;
    assert_empty_plans(&project, &cluster, &[PROD], &old_state)?;
    Ok(format!("{steps} printed commands, then a tidy root with an empty plan"))
}

/// Gives the number of commands.
fn follow_status(bench: &Bench, project: &Project<'_>, cluster: &Cluster) -> Result<usize> {
    let mut done = Vec::new();
    while done.len() < MOST_STEPS {
        let words = ["status", "-o", "gitops", "--env=prod", "--format=json"];
        let status: Value =
            serde_json::from_str(&project.tf2argo(Some(cluster), &words, 0)?.stdout)?;
        let standing = &status["roots"][0]["environments"][0];
        let Some(next) = standing["next"].as_str() else {
            ensure!(standing["stage"] == "automated", "it ends at {standing}");
            return Ok(done.len());
        };
        let mut shell = cluster.command("sh");
        shell.args(["-c", &format!("tf2argo() {{ \"$0\" \"$@\"; }}; {next}")]).arg(&bench.tf2argo);
        for role in ["AUTHOR", "COMMITTER"] {
            shell
                .env(format!("GIT_{role}_NAME"), "lab")
                .env(format!("GIT_{role}_EMAIL"), "lab@lab.invalid");
        }
        shell
            .current_dir(&project.folder)
            .feed("yes\n")
            .with_context(|| format!("after {done:#?}"))?;
        done.push(next.to_owned());
    }
    bail!("it does not end: {done:#?}")
}
