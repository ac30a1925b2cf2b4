//! A Terragrunt repository changes hands in two rounds, and nothing is replaced.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Result, ensure};

use super::adopt::pod_uids;
use crate::harness::{Bench, Project, assert_same, live_objects, settled_applications};
use crate::lab::Cluster;
use crate::process::Run;

/// In the order of their applies.
const UNITS: [&str; 5] = ["base", "cart", "search", "till", "policies"];

/// `cart` goes first, with a copy of the module that it shares. `search` and `till` then go
/// together, so that the module is edited in place. `policies` reads an output of `cart`.
pub fn run(bench: &Bench) -> Result<String> {
    let project = Project::new(bench, "examples/terragrunt/terraform")?;
    fs::write(project.folder.join(".gitignore"), ".terra*\n*.tfstate*\n")?;
    let cluster = bench.cluster("live")?.with_argocd()?;
    let live = Live { project: &project, cluster: &cluster };
    for unit in UNITS {
        live.terragrunt(unit, &["apply", "-auto-approve"])?;
    }
    project.convert(&["--all"])?;
    project.patch_argocd(&cluster)?;
    let objects = live_objects(&cluster)?;
    let pods = pod_uids(&cluster)?;

    let shared = || fs::read_to_string(project.infra().join("modules/service/main.tf"));
    let original = shared()?;
    live.hand_over(&["cart"], &["--root=live/cart"])?;
    ensure!(shared()? == original, "the shared module changed while others still run it");
    live.terragrunt("policies", &["plan", "-detailed-exitcode"])?;

    live.hand_over(&["base", "search", "till", "policies"], &[])?;
    ensure!(!shared()?.contains("resource "), "the shared module was not edited in place");
    for unit in UNITS {
        live.terragrunt(unit, &["apply", "-auto-approve", "-var=tf2argo_automated=true"])?;
    }
    let applications = settled_applications(&cluster)?.len();

    let after = live_objects(&cluster)?;
    assert_same(&objects, &after)?;
    for (key, object) in &objects {
        ensure!(object["metadata"]["uid"] == after[key]["metadata"]["uid"], "{key} was replaced");
    }
    ensure!(!pods.is_empty() && pods == pod_uids(&cluster)?, "a pod was restarted");
    let held = live.resources_in_states()?;
    ensure!(held.iter().eq(["helm_release.tf2argo", "terraform_data.role"]), "it holds {held:?}");
    Ok(format!("{} objects in {applications} Applications, none replaced", after.len()))
}

struct Live<'a> {
    project: &'a Project<'a>,
    cluster: &'a Cluster,
}

impl Live<'_> {
    fn terragrunt(&self, unit: &str, words: &[&str]) -> Result<String> {
        let mut command = self.cluster.command("terragrunt");
        command.env("TF_INPUT", "0").current_dir(self.project.infra().join("live").join(unit));
        command.args(words).arg("-no-color").run()
    }

    /// `choice` names the units to tf2argo.
    fn hand_over(&self, units: &[&str], choice: &[&str]) -> Result<()> {
        let tf2argo = |words: &[&str]| {
            self.project.tf2argo(Some(self.cluster), &[words, &["-o", "gitops"]].concat(), 0)
        };
        tf2argo(&[&["handover", "--write"], choice].concat())?;
        tf2argo(&["check"])?;
        self.project.commit()?;
        for unit in units {
            self.terragrunt(unit, &["init"])?;
            let applied = self.terragrunt(unit, &["apply", "-auto-approve"])?;
            ensure!(applied.contains("1 added, 0 changed, 0 destroyed"), "{unit}: {applied}");
        }
        tf2argo(&[&["adopt", "--yes", "--timeout=120"], choice].concat()).map(drop)
    }

    fn resources_in_states(&self) -> Result<BTreeSet<String>> {
        let mut held = BTreeSet::new();
        for unit in UNITS {
            let file = self.project.infra().join("live").join(unit).join("terraform.tfstate");
            let state: serde_json::Value = serde_json::from_slice(&fs::read(file)?)?;
            for resource in state["resources"].as_array().into_iter().flatten() {
                let part = |key: &str| resource[key].as_str().unwrap_or_default();
                held.insert(format!("{}.{}", part("type"), part("name")));
            }
        }
        Ok(held)
    }
}
