//! The runbook on a live cluster: nothing is replaced, and Terraform ends with nothing to do.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};

use super::adopt::{follow_advice, pod_uids, says};
use crate::harness::{Bench, Objects, Project, assert_same, live_objects, settled_applications};
use crate::lab::Cluster;
use crate::process::Outcome;

const HANDOVER: [&str; 4] = ["handover", "-o", "gitops", "--write"];
const ADOPT: [&str; 4] = ["adopt", "-o", "gitops", "--timeout=120"];
const AUTOMATED: &str = "-var=tf2argo_automated=true";

/// A release with a hook and a generated Secret, proved with the bootstrap before Terraform lets go.
pub fn with_terraform(bench: &Bench) -> Result<String> {
    let project = Project::new(bench, "tests/cases/adoption")?;
    project.convert(&[])?;
    let cluster = bench.cluster("live")?.with_argocd()?;
    let live = Live::start(&project, &cluster, &[])?;

    live.hand_over(&["--bootstrap-only"])?;
    let refusal = live.adopt("--dry-run", 1)?;
    says(&refusal, "would overwrite Secret shop/store")?;
    follow_advice(&project, &refusal.stdout)?;
    live.hand_over(&[])?;
    live.adopt("--yes", 0)?;
    live.finish(&[])
}

/// Two environments and two rounds, the second of which moves a Secret and its Namespace.
pub fn with_opentofu(bench: &Bench) -> Result<String> {
    let mut project = Project::new(bench, "tests/cases/handover")?;
    project.engine = "tofu";
    project.convert(&["--env=dev=dev.tfvars", "--env=prod=prod.tfvars"])?;
    let cluster = bench.cluster("live")?.with_argocd()?;
    let live = Live::start(&project, &cluster, &["-var-file=prod.tfvars"])?;

    live.hand_over(&[])?;
    live.adopt("--yes", 0)?;
    let mixed = live
        .terraform(&["plan", "-var=replicas=1"])
        .err()
        .context("a mix of two environments was planned")?;
    ensure!(format!("{mixed:#}").contains("The charts were not converted"), "{mixed:#}");
    let dev = live.terraform(&["plan", "-var-file=dev.tfvars"]);
    ensure!(dev?.contains("helm_release.tf2argo will be updated"), "dev would get prod's root");

    project.convert(&["--secrets=values"])?;
    live.hand_over(&[])?;
    live.adopt("--yes", 0)?;
    live.finish(&[
        r#"module.team["blue"].terraform_data.role"#,
        r#"module.team["green"].terraform_data.role"#,
        "terraform_data.alarm",
        "terraform_data.bucket",
    ])
}

/// A cluster that Terraform has filled.
struct Live<'a> {
    project: &'a Project<'a>,
    cluster: &'a Cluster,
    variables: &'a [&'a str],
    objects: Objects,
    pods: BTreeSet<String>,
}

impl<'a> Live<'a> {
    fn start(
        project: &'a Project<'a>,
        cluster: &'a Cluster,
        variables: &'a [&'a str],
    ) -> Result<Self> {
        project.apply(cluster, variables)?;
        project.patch_argocd(cluster)?;
        Ok(Self {
            project,
            cluster,
            variables,
            objects: live_objects(cluster)?,
            pods: pod_uids(cluster)?,
        })
    }

    fn terraform(&self, words: &[&str]) -> Result<String> {
        self.project.terraform(self.cluster, &[&words[..1], self.variables, &words[1..]].concat())
    }

    fn hand_over(&self, flags: &[&str]) -> Result<()> {
        self.project.tf2argo(None, &HANDOVER[..3], 0)?;
        self.project.tf2argo(None, &[&HANDOVER, flags].concat(), 0)?;
        self.project.tf2argo(None, &["check", "-o", "gitops"], 0)?;
        self.project.commit()?;
        self.project.terraform(self.cluster, &["fmt", "-check", "-diff", "-recursive"])?;
        self.project.terraform(self.cluster, &["validate"])?;
        let applied = self.terraform(&["apply", "-auto-approve"])?;
        let mut changes = applied.lines().filter(|line| {
            ["Creating...", "Modifying...", "Destroying..."].iter().any(|verb| line.contains(verb))
        });
        ensure!(changes.all(|line| line.starts_with("helm_release.tf2argo")), "{applied}");
        Ok(())
    }

    fn adopt(&self, flag: &str, status: i32) -> Result<Outcome> {
        self.project.tf2argo(Some(self.cluster), &[&ADOPT[..], &[flag]].concat(), status)
    }

    /// `staying` is what the state must hold besides the bootstrap.
    fn finish(&self, staying: &[&str]) -> Result<String> {
        self.terraform(&["apply", "-auto-approve", AUTOMATED])?;
        let applications = settled_applications(self.cluster)?.len();
        self.terraform(&["plan", "-detailed-exitcode", AUTOMATED])?;
        let after = live_objects(self.cluster)?;
        assert_same(&self.objects, &after)?;
        for (key, object) in &self.objects {
            ensure!(
                object["metadata"]["uid"] == after[key]["metadata"]["uid"],
                "{key} was replaced"
            );
        }
        let pods = pod_uids(self.cluster)?;
        ensure!(!pods.is_empty() && pods == self.pods, "a pod was restarted, or a hook ran");

        let state = self.project.terraform(self.cluster, &["state", "list"])?;
        let held: BTreeSet<_> = state.lines().filter(|it| *it != "helm_release.tf2argo").collect();
        ensure!(held.iter().eq(staying), "Terraform holds {held:?}");
        Ok(format!("{} objects in {applications} Applications, none replaced", after.len()))
    }
}
