//! A Terragrunt repository changes hands in two rounds, is tidied, and after a revert of that goes
//! back to Terraform. Nothing is replaced.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::adopt::{pod_uids, says};
use super::tidy::{STATE, assert_adds_only_bootstrap, assert_nothing_unused};
use super::undo::APPLICATIONS;
use crate::harness::{Bench, Project, assert_same, live_objects, settled_applications};
use crate::lab::Cluster;
use crate::process::Run;

/// In the order of their applies.
const UNITS: [&str; 5] = ["base", "cart", "search", "till", "policies"];
const AUTOMATED: &str = "-var=tf2argo_automated=true";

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
    let original_resources = live.resources_in_states()?;
    let old_states = live.states()?;
    project.commit()?;

    let shared = || fs::read_to_string(project.infra().join("modules/service/main.tf"));
    let original = shared()?;
    live.hand_over(&["cart"], &["--root=live/cart"])?;
    ensure!(shared()? == original, "the shared module changed while others still run it");
    live.terragrunt("policies", &["plan", "-detailed-exitcode"])?;

    live.hand_over(&["base", "search", "till", "policies"], &[])?;
    ensure!(!shared()?.contains("resource "), "the shared module was not edited in place");
    for unit in UNITS {
        live.terragrunt(unit, &["apply", "-auto-approve", AUTOMATED])?;
    }
    let applications = settled_applications(&cluster)?.len();

    let assert_untouched = || {
        let after = live_objects(&cluster)?;
        assert_same(&objects, &after)?;
        for (key, object) in &objects {
            ensure!(
                object["metadata"]["uid"] == after[key]["metadata"]["uid"],
                "{key} was replaced"
            );
        }
        ensure!(!pods.is_empty() && pods == pod_uids(&cluster)?, "a pod was restarted");
        Ok(())
    };
    assert_untouched()?;
    let held = live.resources_in_states()?;
    ensure!(held.iter().eq(["helm_release.tf2argo", "terraform_data.role"]), "it holds {held:?}");

    live.tidy(&old_states)?;
    project.revert_last_commit()?;
    live.undo()?;
    ensure!(shared()? == original, "the shared module is not as it was");
    ensure!(live.resources_in_states()? == original_resources, "the states hold other resources");
    assert_untouched()?;
    Ok(format!(
        "{} objects in {applications} Applications, tidied and taken back, none replaced",
        objects.len()
    ))
}

struct Live<'a> {
    project: &'a Project<'a>,
    cluster: &'a Cluster,
}

impl Live<'_> {
    fn terragrunt(&self, unit: &str, words: &[&str]) -> Result<String> {
        let mut command = self.cluster.command("terragrunt");
        command.env("TF_INPUT", "0").current_dir(self.folder(unit));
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

    /// `old_states` are those from before the handover.
    fn tidy(&self, old_states: &[Vec<u8>]) -> Result<()> {
        self.project.tf2argo(None, &["handover", "-o", "gitops", "--tidy", "--write"], 0)?;
        self.project.commit()?;
        for ((unit, state), old_state) in UNITS.into_iter().zip(self.states()?).zip(old_states) {
            ensure!(self.terragrunt(unit, &["validate"])?.contains("The configuration is valid"));
            let mut strict = self.cluster.command("terragrunt");
            strict.args(["hcl", "validate", "--inputs", "--strict"]);
            strict.current_dir(self.folder(unit)).run().context("an input is unused")?;
            assert_nothing_unused(&self.code_of(unit))?;
            self.terragrunt(unit, &["plan", "-detailed-exitcode", AUTOMATED])?;

            let file = self.folder(unit).join(STATE);
            fs::write(&file, old_state)?;
            assert_adds_only_bootstrap(&self.terragrunt(unit, &["plan"])?)?;
            fs::write(&file, state)?;
        }
        Ok(())
    }

    /// The folders whose code Terraform is given.
    fn code_of(&self, unit: &str) -> Vec<PathBuf> {
        let module = match unit {
            "cart" => Some(self.folder(unit).join("tf2argo-source")),
            "base" => Some(self.project.infra().join("modules/base")),
            "policies" => None,
            _ => Some(self.project.infra().join("modules/service")),
        };
        module.into_iter().chain([self.folder(unit)]).collect()
    }

    /// `cart` keeps its copy, and `search` cannot go without `till`. The caches are deleted, so
    /// that no file which Terragrunt generated earlier helps.
    fn undo(&self) -> Result<()> {
        let undo = |choice: &[&str], status| {
            let words = [&["undo", "-o", "gitops", "--yes"], choice].concat();
            self.project.tf2argo(Some(self.cluster), &words, status)
        };
        says(&undo(&["--root=live/search"], 1)?, "--root live/search --root live/till")?;
        undo(&[], 0)?;
        self.project.tf2argo(None, &["check", "-o", "gitops"], 0)?;
        for unit in UNITS {
            fs::remove_dir_all(self.folder(unit).join(".terragrunt-cache"))?;
            let applied = self.terragrunt(unit, &["apply", "-auto-approve"])?;
            ensure!(applied.contains("imported, 0 added"), "{unit}: {applied}");
            ensure!(applied.contains("1 destroyed"), "{unit}: {applied}");
            self.terragrunt(unit, &["plan", "-detailed-exitcode"])?;
        }
        ensure!(self.cluster.api().list(APPLICATIONS)?.is_empty(), "an Application is left");
        Ok(())
    }

    fn folder(&self, unit: &str) -> PathBuf {
        self.project.infra().join("live").join(unit)
    }

    fn states(&self) -> Result<Vec<Vec<u8>>> {
        UNITS.into_iter().map(|unit| Ok(fs::read(self.folder(unit).join(STATE))?)).collect()
    }

    fn resources_in_states(&self) -> Result<BTreeSet<String>> {
        let mut held = BTreeSet::new();
        for state in self.states()? {
            let state: serde_json::Value = serde_json::from_slice(&state)?;
            for resource in state["resources"].as_array().into_iter().flatten() {
                let part = |key: &str| resource[key].as_str().unwrap_or_default();
                held.insert(format!("{}.{}", part("type"), part("name")));
            }
        }
        Ok(held)
    }
}
