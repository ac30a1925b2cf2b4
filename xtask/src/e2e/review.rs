//! After a handover `diff` renders the charts themselves, an upstream one included.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::harness::{Bench, Project};

pub fn run(bench: &Bench) -> Result<String> {
    let project = Project::new(bench, "tests/cases/operator")?;
    project.convert(&[])?;
    project.commit()?;
    project.tf2argo(None, &["handover", "-o=gitops", "--write"], 0)?;
    project.commit()?;
    let diff = |status| -> Result<Value> {
        let words = ["diff", "-o=gitops", "--base=HEAD", "--format=json", "--fail-on=dangerous"];
        Ok(serde_json::from_str(&project.tf2argo(None, &words, status)?.stdout)?)
    };
    ensure!(diff(0)?["changes"] == json!([]), "nothing was edited, but diff found a change");

    let edit = |path: &str, old: &str, new: &str| -> Result<()> {
        let file = project.gitops().join(path);
        let text = fs::read_to_string(&file).context(path.to_owned())?;
        ensure!(text.contains(old), "{path} has no `{old}`");
        Ok(fs::write(file, text.replace(old, new))?)
    };
    edit("charts/operator/templates/queue-orders.yaml", "partitions: 3", "partitions: 4")?;
    edit("releases/queues/02-values.yaml", "debug", "warn")?;
    fs::remove_file(
        project.gitops().join("charts/queues-prerequisites/templates/namespace-queues.yaml"),
    )?;

    let review = diff(1)?;
    let changes = review["changes"].as_array().context("no list of changes")?;
    let kinds: Vec<_> = changes.iter().map(|change| &change["kind"]).collect();
    let is_right = kinds == ["Namespace", "helm_release", "Deployment", "Queue"]
        && review["dangerous"][0]["risk"] == "deletion"
        && review["restarts"].as_array().is_some_and(|restarts| restarts.len() == 1);
    ensure!(is_right, "unexpected review: {review:#}");
    Ok("three hand edits gave a deletion, a changed field and an upstream chart's restart".into())
}
