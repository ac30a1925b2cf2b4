//! Without `--inspect`, `verify` finds what a chart holds and `--fix` repairs it, before a handover
//! and after. `diff` then shows a new finding.

use std::fs;

use anyhow::{Result, ensure};

use super::adopt::says;
use super::day_two::filled;
use crate::harness::{Bench, Project};

const VERIFY: [&str; 3] = ["verify", "-o", "gitops"];
const FIX: [&str; 4] = ["verify", "-o", "gitops", "--fix"];

pub fn run(bench: &Bench) -> Result<String> {
    let project = Project::new(bench, "tests/cases/day-two")?;
    let cluster = filled(&project, bench.cluster("live")?)?;
    let on = Some(&cluster);
    project.convert(&[])?;
    let settings = project.gitops().join("tf2argo.toml");
    let unfixed = fs::read(&settings)?;
    says(&project.tf2argo(on, &FIX, 1)?, "Wrote tf2argo.toml")?;
    project.convert(&[])?;
    says(&project.tf2argo(on, &VERIFY, 0)?, "A sync would change nothing")?;

    fs::write(&settings, &unfixed)?;
    project.convert(&[])?;
    project.commit()?;
    project.tf2argo(None, &["handover", "-o", "gitops", "--write"], 0)?;
    let handed_over = fs::read(&settings)?;
    says(&project.tf2argo(on, &FIX, 1)?, "Wrote apps/templates/wiki.yaml")?;
    ensure!(fs::read(&settings)? == handed_over, "the settings were changed too");
    says(&project.tf2argo(on, &VERIFY, 0)?, "A sync would change nothing")?;

    project.commit()?;
    let hook = project.infra().join("archive/templates/claim.yaml");
    fs::copy(hook, project.gitops().join("local-charts/wiki/templates/claim.yaml"))?;
    let review = project.tf2argo(None, &["diff", "-o", "gitops", "--base=HEAD"], 0)?;
    says(&review, "New finding in a chart")?;
    says(&project.tf2argo(on, &VERIFY, 1)?, "PersistentVolumeClaim wiki-data is a hook")?;
    Ok("a generated password is repaired in both places, and a new hook is found".to_owned())
}
