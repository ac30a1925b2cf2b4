//! The second promise: a change after the handover does what it does on a twin that Terraform runs.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Result, ensure};
use regex::Regex;
use serde_json::{Value, json};

use super::adopt::says;
use crate::harness::{Bench, Objects, Project, assert_same, live_objects, settled_applications};
use crate::lab::Cluster;
use crate::process::{Run, eventually};

const CHANGES: [(&str, &str); 2] = [("tag", "2"), ("cpu", "3000m")];
const APPLY: [&str; 3] = ["apply", "-auto-approve", "-var=tf2argo_automated=true"];

/// What a change did to a cluster.
struct Effect {
    objects: Objects,
    /// How often it created each object, so that a Job that ran again shows.
    creations: BTreeMap<String, usize>,
}

pub fn run(bench: &Bench) -> Result<String> {
    let project = Project::new(bench, "tests/cases/day-two")?;
    let flags = CHANGES.map(|(name, value)| format!("-var={name}={value}"));
    let flags = flags.each_ref().map(String::as_str);
    let expected = {
        let twin = filled(&project, bench.cluster("by-terraform")?)?;
        effect(&twin, || project.apply(&twin, &flags))?
    };
    fs::remove_file(project.infra().join("terraform.tfstate"))?;

    let cluster = filled(&project, bench.cluster("live")?.with_argocd()?)?;
    says(&project.convert(&["--inspect"])?, "PersistentVolumeClaim archive-data is a hook")?;
    hand_over(&project, &cluster)?;
    let actual = effect(&cluster, || {
        change_values(&project)?;
        project.terraform(&cluster, &[&APPLY[..], &flags[..1]].concat())?;
        eventually(120, || {
            let live = live_objects(&cluster)?;
            let is_changed = |key: &str, text: &str| {
                live.get(key).is_some_and(|it| it.to_string().contains(text))
            };
            ensure!(is_changed("Job/default/migrate", "tools:2"), "the Job is not replaced");
            ensure!(
                is_changed("ConfigMap/shared/wiki", "\"tag\":\"2\""),
                "the release is not upgraded"
            );
            Ok(())
        })?;
        settled_applications(&cluster).map(drop)
    })?;
    assert_same(&expected.objects, &actual.objects)?;
    ensure!(
        expected.creations == actual.creations,
        "Terraform created {:?}, and Argo CD {:?}",
        expected.creations,
        actual.creations
    );
    Ok(format!(
        "the same change to {} objects, with {} made anew",
        actual.objects.len(),
        actual.creations.len()
    ))
}

/// The runbook, from `handover` to automatic sync.
pub fn hand_over(project: &Project<'_>, cluster: &Cluster) -> Result<()> {
    project.tf2argo(None, &["handover", "-o", "gitops", "--write"], 0)?;
    project.commit()?;
    project.patch_argocd(cluster)?;
    project.terraform(cluster, &APPLY[..2])?;
    project.tf2argo(Some(cluster), &["adopt", "-o", "gitops", "--yes", "--timeout=120"], 0)?;
    project.terraform(cluster, &APPLY)?;
    settled_applications(cluster).map(drop)
}

/// With the Namespace that the case expects, and the case applied.
pub fn filled(project: &Project<'_>, cluster: Cluster) -> Result<Cluster> {
    let labels = json!({ "pod-security.kubernetes.io/enforce": "baseline" });
    let namespace = json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": "shared", "labels": labels } });
    cluster.command("kubectl").args(["apply", "--filename=-"]).feed(&namespace.to_string())?;
    project.apply(&cluster, &[])?;
    Ok(cluster)
}

/// As a user would: in each values file that has the value.
fn change_values(project: &Project<'_>) -> Result<()> {
    let mut charts = project.charts()?;
    charts.push(project.gitops().join("apps"));
    for file in charts.iter().map(|chart| chart.join("values.yaml")).filter(|file| file.exists()) {
        let mut text = fs::read_to_string(&file)?;
        for (name, value) in CHANGES {
            let line = Regex::new(&format!("(?m)^{name}: .*$"))?;
            text = line.replace(&text, format!("{name}: \"{value}\"")).into_owned();
        }
        fs::write(file, text)?;
    }
    project.commit()
}

fn effect(cluster: &Cluster, change: impl FnOnce() -> Result<()>) -> Result<Effect> {
    let before = live_objects(cluster)?;
    let earlier_writes = cluster.writes()?.len();
    change()?;
    let mut objects = live_objects(cluster)?;
    // The twins have different passwords.
    for (key, secret) in objects.iter_mut().filter(|(_, object)| object["kind"] == "Secret") {
        let is_as_before = before.get(key).is_some_and(|old| old["data"] == secret["data"]);
        secret["data"] = Value::from(is_as_before);
    }
    let mut creations = BTreeMap::new();
    for event in &cluster.writes()?[earlier_writes..] {
        let [resource, namespace, name] = ["resource", "namespace", "name"]
            .map(|key| event["objectRef"][key].as_str().unwrap_or_default());
        let is_record =
            resource == "events" || namespace == "argocd" || name.starts_with("sh.helm.release");
        if event["responseStatus"]["code"] == 201 && !is_record {
            *creations.entry(format!("{resource}/{namespace}/{name}")).or_default() += 1;
        }
    }
    Ok(Effect { objects, creations })
}
