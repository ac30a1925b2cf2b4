//! A configuration that Terraform cannot apply is repaired, with warnings, and then syncs.

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::harness::{Bench, Ordering, Project, sync};

const REPAIRS: [&str; 4] =
    ["crd-v1beta1-fields", "missing-namespace", "needless-namespace", "removed-api"];
const OBJECTS: [&str; 6] = [
    "BackupPlan/default/nightly",
    "ClusterRole//backup-reader",
    "CronJob/default/backup",
    "CustomResourceDefinition//backupplans.example.com",
    "Ingress/default/backups",
    "Service/default/backups",
];

pub fn run(bench: &Bench) -> Result<String> {
    let project = Project::new(bench, "examples/broken")?;
    let report: Value = serde_json::from_str(&project.convert(&["--format=json"])?.stdout)?;
    for code in REPAIRS {
        let mut diagnostics = report["diagnostics"].as_array().into_iter().flatten();
        ensure!(diagnostics.any(|found| found["code"] == code), "no warning has the code {code}");
    }
    let objects = sync(bench, &[project], Ordering::Strict)?;
    ensure!(objects.keys().eq(OBJECTS), "Argo CD built {:?}", objects.keys());
    Ok(format!("{} repaired objects are in sync", objects.len()))
}
