//! `verify` tells what a sync would do, writes nothing, and fails to connect in one line.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::harness::{Bench, Comparison, Project};
use crate::lab::Cluster;
use crate::process::Run;

const VERIFY: [&str; 3] = ["verify", "-o", "gitops"];

pub fn run(bench: &Bench) -> Result<String> {
    let projects = Comparison::of(bench, &["operator", "typed-wide", "awkward-text"])?.projects;
    let operator = &projects[0];
    let cluster = bench.cluster("live")?;

    let empty = objects(operator, &cluster, 1)?;
    ensure!(find(&empty, "Queue")?["outcome"] == "pending", "a Queue must wait for its CRD");
    let deployment = find(&empty, "Deployment")?;
    ensure!(deployment["outcome"] == "create" && deployment["accepted"] == true, "{deployment}");

    let mut unchanged = 0;
    for project in &projects {
        project.apply(&cluster, &[])?;
        let all = objects(project, &cluster, 0)?;
        ensure!(!all.is_empty() && all.iter().all(|it| it["outcome"] == "unchanged"), "{all:?}");
        unchanged += all.len();
    }

    drift_is_reported(operator, &cluster, deployment)?;
    add_contexts(bench, &cluster)?;
    one_line(operator, Some(&cluster), &["--context=nobody"], "403")?;
    one_line(operator, Some(&cluster), &["--context=missing"], "no context `missing`")?;
    one_line(operator, None, &[], "set KUBECONFIG")?;

    let mut late = cluster.command(&bench.tf2argo);
    drop(cluster);
    let late = late.current_dir(&operator.folder).args(VERIFY).outcome("")?;
    ensure!(late.status == Some(2), "a stopped server gave {:?}", late.status);
    assert_one_line(&late.stderr, "cannot reach")?;
    Ok(format!(
        "{unchanged} objects are unchanged after Terraform; drift is found; nothing is written"
    ))
}

fn drift_is_reported(project: &Project<'_>, cluster: &Cluster, deployment: &Value) -> Result<()> {
    let kubectl = |words: &[&str]| cluster.command("kubectl").arg("-n=queues").args(words).run();
    let name = deployment["name"].as_str().unwrap_or_default();
    kubectl(&["set", "image", "deployment", name, "*=other:2"])?;
    kubectl(&["patch", "queue", "orders", "--type=merge", r#"-p={"spec":{"partitions":4}}"#])?;

    let all = objects(project, cluster, 1)?;
    let changed = all.iter().filter(|it| it["outcome"] != "unchanged").count();
    ensure!(changed == 2, "two objects have drifted: {all:?}");
    let image = &find(&all, "Deployment")?["changes"][0];
    ensure!(image["before"] == "other:2" && image["restarts_pods"] == true, "{image}");
    let text = project.tf2argo(Some(cluster), &VERIFY, 1)?.stdout;
    ensure!(text.contains("spec.partitions: 4 -> 3\n"), "{text}");
    Ok(())
}

/// Runs `verify`, checks that it wrote nothing, and gives what it says of each object.
fn objects(project: &Project<'_>, cluster: &Cluster, status: i32) -> Result<Vec<Value>> {
    let writes = cluster.writes()?.len();
    let words = [&VERIFY[..], &["--format=json"]].concat();
    let report: Value =
        serde_json::from_str(&project.tf2argo(Some(cluster), &words, status)?.stdout)?;
    ensure!(cluster.writes()?.len() == writes, "verify wrote to the cluster");
    ensure!(report["argocd"]["installed"] == false, "{}", report["argocd"]);
    let applications = report["applications"].as_array().into_iter().flatten();
    Ok(applications.filter_map(|it| it["objects"].as_array()).flatten().cloned().collect())
}

fn find<'a>(objects: &'a [Value], kind: &str) -> Result<&'a Value> {
    objects.iter().find(|it| it["kind"] == kind).with_context(|| format!("no {kind} is reported"))
}

/// The context `nobody` logs in through an exec plugin, as an account with no rights.
fn add_contexts(bench: &Bench, cluster: &Cluster) -> Result<()> {
    let kubectl = |words: &[&str]| cluster.command("kubectl").args(words).run();
    let api_version = "client.authentication.k8s.io/v1beta1";
    let status = json!({ "token": kubectl(&["create", "token", "default"])?.trim() });
    let credential =
        json!({ "apiVersion": api_version, "kind": "ExecCredential", "status": status });
    let file = bench.scratch.join("credential.json");
    fs::write(&file, credential.to_string())?;
    let version = format!("--exec-api-version={api_version}");
    let file = format!("--exec-arg={}", file.display());
    kubectl(&["config", "set-credentials", "nobody", "--exec-command=cat", &version, &file])?;
    kubectl(&["config", "set-context", "nobody", "--cluster=lab", "--user=nobody"]).map(drop)
}

fn one_line(
    project: &Project<'_>,
    on: Option<&Cluster>,
    flags: &[&str],
    holds: &str,
) -> Result<()> {
    assert_one_line(&project.tf2argo(on, &[&VERIFY, flags].concat(), 2)?.stderr, holds)
}

fn assert_one_line(said: &str, holds: &str) -> Result<()> {
    ensure!(said.trim_end().lines().count() == 1 && said.contains(holds), "it said: {said}");
    Ok(())
}
