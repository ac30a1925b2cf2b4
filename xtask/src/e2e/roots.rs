//! Several roots on one cluster: handed over one after another, and started without Terraform.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::adopt::pod_uids;
use crate::harness::{Bench, Project, assert_same, live_objects, settled_applications};
use crate::lab::Cluster;
use crate::process::Run;

const ROOTS: [&str; 2] = ["platform", "shop"];
const AUTOMATED: &str = "-var=tf2argo_automated=true";

pub fn run(bench: &Bench) -> Result<String> {
    let cluster = bench.cluster("live")?.with_argocd()?;
    let objects = hand_over_in_turn(bench, &cluster)?;
    start_in_order(bench, &cluster)?;
    Ok(format!("{objects} objects of two roots, none replaced; two more roots started in order"))
}

fn hand_over_in_turn(bench: &Bench, cluster: &Cluster) -> Result<usize> {
    let project = Project::new(bench, "tests/cases/two-roots")?;
    let terraform = |root: &str, words: &[&str]| {
        let mut command = cluster.command("terraform");
        command.env("TF_INPUT", "0").current_dir(project.infra().join(root));
        command.args(words).arg("-no-color").run()
    };
    for root in ROOTS {
        terraform(root, &["init"])?;
        terraform(root, &["apply", "-auto-approve"])?;
    }
    let before = live_objects(cluster)?;
    let pods = pod_uids(cluster)?;
    project.convert(&["--all"])?;
    project.patch_argocd(cluster)?;

    for root in ROOTS {
        project.tf2argo(None, &["handover", "-o", "gitops", "--root", root, "--write"], 0)?;
        project.tf2argo(None, &["check", "-o", "gitops"], 0)?;
        project.commit()?;
        terraform(root, &["init"])?;
        terraform(root, &["apply", "-auto-approve"])?;
        project.tf2argo(Some(cluster), &["adopt", "-o", "gitops", "--root", root, "--yes"], 0)?;
        terraform(root, &["apply", "-auto-approve", AUTOMATED])?;
        if root == ROOTS[0] {
            terraform(ROOTS[1], &["plan", "-detailed-exitcode"])
                .context("the other root must not notice")?;
        }
    }
    settled_applications(cluster)?;
    project.tf2argo(Some(cluster), &["verify", "-o", "gitops"], 0)?;
    let after = live_objects(cluster)?;
    assert_same(&before, &after)?;
    for (key, object) in &before {
        ensure!(object["metadata"]["uid"] == after[key]["metadata"]["uid"], "{key} was replaced");
    }
    ensure!(!pods.is_empty() && pods == pod_uids(cluster)?, "a pod was restarted");
    let held = terraform(ROOTS[0], &["state", "list"])?;
    ensure!(held.contains("kubernetes_namespace_v1"), "the Secret's Namespace has moved:\n{held}");
    Ok(after.len())
}

/// The second root's Application must not even be made before the first root has synced.
fn start_in_order(bench: &Bench, cluster: &Cluster) -> Result<()> {
    let project = Project::new(bench, "tests/cases/ordered-roots")?;
    project.convert(&["--all"])?;
    project.commit()?;
    project.apply_root(cluster)?;
    let applications = settled_applications(cluster)?;
    let time = |name: &str, pointer: &str| {
        let application = applications.iter().find(|it| it["metadata"]["name"] == name);
        let time = application.and_then(|it| it.pointer(pointer)).and_then(Value::as_str);
        time.with_context(|| format!("{name} has no {pointer}"))
    };
    let synced = time("z-operator", "/status/history/0/deployedAt")?;
    let made = time("a-users-root", "/metadata/creationTimestamp")?;
    ensure!(synced <= made, "the CRD was synced at {synced}, and its users' root made at {made}");
    cluster.api().get("/apis/mq.example.com/v1/namespaces/queues/queues/orders").map(drop)
}
