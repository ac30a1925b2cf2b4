//! The runbook on Argo CD 2.12, which tracks by label and knows no `retry.refresh`.

use anyhow::{Result, ensure};

use super::adopt::{pod_uids, says};
use super::day_two::hand_over;
use crate::harness::{Bench, Project, assert_same, live_objects};

const VERIFY: [&str; 3] = ["verify", "-o", "gitops"];

pub fn run(bench: &Bench) -> Result<String> {
    let project = Project::new(bench, "tests/cases/label-tracking")?;
    let cluster = bench.cluster("live")?.with_oldest_argocd()?;
    project.apply(&cluster, &[])?;
    let original = live_objects(&cluster)?;
    let mut expected = original.clone();
    let pods = pod_uids(&cluster)?;

    project.commit()?;
    project.convert(&[])?;
    let refusal = project.tf2argo(Some(&cluster), &VERIFY, 1)?;
    says(&refusal, "convert with --argocd-version 2.12")?;
    says(&refusal, "ConfigMap labelled has a label app.kubernetes.io/instance")?;
    says(
        &project.convert(&["--argocd-version=2.12"])?,
        "would overwrite it with `label-tracking`",
    )?;
    project.convert(&["--keep=kubernetes_config_map_v1.labelled", "--accept-moves"])?;
    says(&project.tf2argo(Some(&cluster), &VERIFY, 0)?, "It tracks objects by label")?;

    hand_over(&project, &cluster)?;
    if let Some(plain) = expected.get_mut("ConfigMap/default/plain") {
        plain["metadata"]["labels"]["app.kubernetes.io/instance"] = "label-tracking".into();
    }
    assert_same(&expected, &live_objects(&cluster)?)?;
    ensure!(!pods.is_empty() && pods == pod_uids(&cluster)?, "a pod was restarted");
    project.tf2argo(Some(&cluster), &VERIFY, 0)?;

    project.tf2argo(Some(&cluster), &["undo", "-o", "gitops", "--yes"], 0)?;
    project.terraform(&cluster, &["apply", "-auto-approve"])?;
    project.terraform(&cluster, &["plan", "-detailed-exitcode"])?;
    assert_same(&original, &live_objects(&cluster)?)?;
    ensure!(pods == pod_uids(&cluster)?, "the undo restarted a pod");
    Ok(format!("{} objects, none replaced, no label overwritten, and none left", expected.len()))
}
