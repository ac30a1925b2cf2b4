//! A handover with a blocked Application, and the way back from its end, on which no hook runs.

use std::fs;

use anyhow::{Result, ensure};

use super::adopt::{pod_uids, says};
use crate::harness::{Bench, Project, assert_same, live_objects, settled_applications};
use crate::lab::Cluster;

pub const APPLICATIONS: &str = "/apis/argoproj.io/v1alpha1/applications";

pub fn run(bench: &Bench) -> Result<String> {
    let project = Project::new(bench, "tests/cases/delete-hooks")?;
    project.convert(&[])?;
    let settings = project.gitops().join("tf2argo.toml");
    let accepted = "\n[applications.janitor]\naccept = [\"delete-hook\"]\n";
    fs::write(&settings, fs::read_to_string(&settings)? + accepted)?;
    project.convert(&[])?;
    project.commit()?;
    let cluster = bench.cluster("live")?.with_argocd()?;
    project.apply(&cluster, &[])?;
    let state = project.terraform(&cluster, &["state", "list"])?;
    let objects = live_objects(&cluster)?;
    let pods = pod_uids(&cluster)?;

    hand_over(&project, &cluster)?;
    let applications = settled_applications(&cluster)?;
    let is_armed = applications.iter().any(|it| it["metadata"]["finalizers"].is_array());
    ensure!(is_armed, "Argo CD added no finalizer, so no delete hook could have run");

    project.tf2argo(Some(&cluster), &["undo", "-o", "gitops", "--yes"], 0)?;
    project.commit()?;
    project.terraform(&cluster, &["apply", "-auto-approve"])?;
    project.terraform(&cluster, &["plan", "-detailed-exitcode"])?;
    ensure!(project.terraform(&cluster, &["state", "list"])? == state, "the state is another");
    ensure!(cluster.api().list(APPLICATIONS)?.is_empty(), "an Application is left");
    let made_a_job = cluster.writes()?.iter().any(|it| it["objectRef"]["resource"] == "jobs");
    ensure!(!made_a_job && pods == pod_uids(&cluster)?, "a hook ran, or a pod was restarted");
    let after = live_objects(&cluster)?;
    assert_same(&objects, &after)?;
    for (key, object) in &after {
        let metadata = &object["metadata"];
        ensure!(metadata["uid"] == objects[key]["metadata"]["uid"], "{key} was replaced");
        ensure!(
            !metadata["annotations"].to_string().contains("argocd"),
            "{key} is still annotated"
        );
    }
    Ok(format!("{} objects back in Terraform, none replaced, and no hook ran", after.len()))
}

fn hand_over(project: &Project<'_>, cluster: &Cluster) -> Result<()> {
    let handover = |flags: &[&str]| {
        project.tf2argo(None, &[&["handover", "-o", "gitops", "--write"], flags].concat(), 0)?;
        project.commit()
    };
    let apply = || project.terraform(cluster, &["apply", "-auto-approve"]);
    let adopt =
        |status| project.tf2argo(Some(cluster), &["adopt", "-o", "gitops", "--yes"], status);
    handover(&["--bootstrap-only"])?;
    apply()?;
    let address = project.terraform(cluster, &["output"])?;
    handover(&[])?;
    says(&adopt(1)?, "Terraform has not applied the handover")?;

    let broken = project.charts()?[0].join("templates/broken.yaml");
    fs::write(&broken, "{{ fail \"broken\" }}")?;
    project.commit()?;
    apply()?;
    ensure!(
        project.terraform(cluster, &["output"])? == address,
        "the data source gives another address"
    );
    let partly = adopt(1)?;
    says(&partly, "janitor: syncing without hooks")?;
    says(&partly, "the others were not synced")?;
    fs::remove_file(broken)?;
    project.commit()?;
    says(&adopt(0)?, "janitor: already adopted")?;
    handover(&["--automate"])?;
    apply().map(drop)
}
