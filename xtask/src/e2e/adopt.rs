//! `adopt` stops before harm, survives an interruption, and leaves every pod and Secret alone.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result, ensure};

use crate::harness::{Bench, Project, assert_same, live_objects, settled_applications};
use crate::lab::Cluster;
use crate::process::{Outcome, Run, Running, eventually};

const ADOPT: [&str; 5] = ["adopt", "-o", "gitops", "--state-removed", "--timeout=120"];
const APPLICATIONS: &str = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications";

pub fn run(bench: &Bench) -> Result<String> {
    let project = Project::new(bench, "tests/cases/adoption")?;
    project.convert(&[])?;
    project.commit()?;
    let cluster = bench.cluster("live")?.with_argocd()?;
    project.apply(&cluster, &[])?;
    let objects = live_objects(&cluster)?;
    let pods = pod_uids(&cluster)?;
    let adopt =
        |flags: &[&str], status| project.tf2argo(Some(&cluster), &[&ADOPT, flags].concat(), status);

    says(&project.tf2argo(Some(&cluster), &ADOPT[..3], 1)?, "Terraform still manages")?;
    says(&adopt(&["--yes"], 1)?, "there is no Application argocd/adoption-root")?;
    project.patch_argocd(&cluster)?;
    bootstrap(&project, &cluster, false)?;

    let refusal = adopt(&["--dry-run"], 1)?;
    ensure!(own_writes(&cluster)? == 0, "a dry run wrote to the cluster");
    says(&refusal, "would overwrite Secret shop/store")?;
    let only_store = adopt(&["--yes", "--application=store"], 1)?;
    says(&only_store, "would restart the pods of Deployment shop/store")?;
    ensure!(own_writes(&cluster)? > 0, "the audit log does not show the refresh");
    ensure!(synced(&cluster)?.is_empty(), "a child was synced in spite of the refusal");

    follow_advice(&project, &refusal.stdout)?;
    says(&adopt(&["--yes"], 1)?, "is not as it is here; commit")?;
    project.commit()?;
    says(&adopt(&[], 1)?, "pass --yes")?;
    says(&adopt(&["--dry-run"], 0)?, "would alter nothing")?;
    ensure!(synced(&cluster)?.is_empty(), "a child was synced without consent");

    let state = project.terraform(&cluster, &["state", "list"])?;
    let mut forget = cluster.command(project.engine);
    forget.current_dir(project.infra()).args(["state", "rm"]).args(state.lines()).run()?;
    interrupt(bench, &project, &cluster)?;
    let resumed = adopt(&["--yes"], 0)?;
    says(&resumed, "already adopted")?;
    says(&resumed, "store: cleared Terraform's field manager on 1 object")?;
    ensure!(helm_records(&cluster)? == 2, "Helm's records were removed unasked");
    let again = adopt(&["--yes", "--remove-helm-records"], 0)?;
    ensure!(!again.stderr.contains("syncing"), "a third run synced again:\n{}", again.stderr);
    ensure!(helm_records(&cluster)? == 0, "Helm's records are still there");

    bootstrap(&project, &cluster, true)?;
    let applications = settled_applications(&cluster)?.len();
    says(
        &project.tf2argo(Some(&cluster), &["verify", "-o", "gitops"], 0)?,
        "with the health check",
    )?;
    let after = live_objects(&cluster)?;
    assert_same(&objects, &after)?;
    for (key, object) in &objects {
        ensure!(object["metadata"]["uid"] == after[key]["metadata"]["uid"], "{key} was replaced");
    }
    ensure!(pods.len() == 2 && pods == pod_uids(&cluster)?, "a pod was restarted, or a hook ran");
    Ok(format!("{} objects in {applications} Applications, none replaced", objects.len()))
}

fn bootstrap(project: &Project<'_>, cluster: &Cluster, is_automated: bool) -> Result<()> {
    let mut helm = cluster.command("helm");
    helm.args(["upgrade", "--install", "--namespace=argocd", "tf2argo"]);
    helm.arg(project.gitops().join("bootstrap"));
    helm.arg(format!("--set=tf2argo.automated={is_automated}")).run().map(drop)
}

/// Pastes the settings that a refusal gives, and converts again.
pub fn follow_advice(project: &Project<'_>, plan: &str) -> Result<()> {
    let start = plan.find("[[ignore_differences]]").context("the refusal gives no setting")?;
    let advice = plan[start..].split("\nIn all").next().unwrap_or_default();
    let file = project.gitops().join("tf2argo.toml");
    fs::write(&file, format!("{}\n{advice}", fs::read_to_string(&file)?))?;
    project.convert(&[]).map(drop)
}

/// Kills a run once its first child is through.
fn interrupt(bench: &Bench, project: &Project<'_>, cluster: &Cluster) -> Result<()> {
    let mut command = cluster.command(&bench.tf2argo);
    command.current_dir(&project.folder).args(ADOPT).arg("--yes");
    let running = Running::logging_to(&bench.scratch.join("interrupted.log"), &mut command)?;
    eventually(120, || synced(cluster)?.pop().context("no child is synced yet"))?;
    drop(running);
    ensure!(!synced(cluster)?.contains(&"adoption".to_owned()), "it was interrupted too late");
    Ok(())
}

/// The children whose last sync has succeeded.
fn synced(cluster: &Cluster) -> Result<Vec<String>> {
    let mut all = cluster.api().list(APPLICATIONS)?;
    all.retain(|it| it["status"]["operationState"]["phase"] == "Succeeded");
    let names = all.iter().filter_map(|it| it["metadata"]["name"].as_str());
    Ok(names.filter(|name| !name.ends_with("-root")).map(str::to_owned).collect())
}

/// Argo CD writes as the same user.
fn own_writes(cluster: &Cluster) -> Result<usize> {
    let is_own = |agent: &str| agent.starts_with("tf2argo/");
    Ok(cluster.writes()?.iter().filter(|it| it["userAgent"].as_str().is_some_and(is_own)).count())
}

pub fn pod_uids(cluster: &Cluster) -> Result<BTreeSet<String>> {
    let pods = cluster.api().list("/api/v1/pods")?;
    Ok(pods.iter().map(|pod| pod["metadata"]["uid"].to_string()).collect())
}

fn helm_records(cluster: &Cluster) -> Result<usize> {
    Ok(cluster.api().list("/api/v1/namespaces/shop/secrets?labelSelector=owner")?.len())
}

pub fn says(Outcome { stdout, stderr, .. }: &Outcome, words: &str) -> Result<()> {
    let is_said = stdout.contains(words) || stderr.contains(words);
    ensure!(is_said, "it did not say `{words}`:\n{stdout}{stderr}");
    Ok(())
}
