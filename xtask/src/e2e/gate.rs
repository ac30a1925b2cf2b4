//! Argo CD's own Lua runs the health check: it holds a child until that has first been in service.

use std::fs;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::harness::Bench;
use crate::process::Run;

pub fn run(bench: &Bench) -> Result<String> {
    let patch = fs::read_to_string(crate::root().join("templates/argocd-cm.patch.yaml"))?;
    let settings = bench.scratch.join("argocd-cm.yaml");
    fs::write(
        &settings,
        format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: argocd-cm}}\n{patch}"),
    )?;
    let status = |sync: &str, health: &str, first_synced: Option<&str>| {
        let history: Vec<Value> =
            first_synced.iter().map(|time| json!({ "id": 0, "deployedAt": time })).collect();
        json!({ "sync": { "status": sync }, "health": { "status": health }, "history": history })
    };
    let just_now = Some("2999-01-01T00:00:00Z");
    let long_ago = Some("2020-01-01T00:00:00Z");
    let cases = [
        ("a child with no gate", false, status("OutOfSync", "Missing", None), "Healthy"),
        ("a new child", true, json!({}), "Progressing"),
        ("a child that cannot render", true, status("Unknown", "Healthy", None), "Progressing"),
        (
            "a child that is starting",
            true,
            status("Synced", "Progressing", just_now),
            "Progressing",
        ),
        ("a child that has started", true, status("Synced", "Healthy", just_now), "Healthy"),
        ("a child that falls ill later", true, status("Synced", "Degraded", long_ago), "Healthy"),
    ];
    for (what, is_gate, status, expected) in &cases {
        let annotations = if *is_gate { json!({ "tf2argo/gate": "true" }) } else { json!({}) };
        let metadata = json!({ "name": "child", "annotations": annotations });
        let child = bench.scratch.join("child.yaml");
        fs::write(&child, json!({ "apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": metadata, "status": status }).to_string())?;
        let mut argocd = bench.tools.command("argocd");
        argocd
            .args(["admin", "settings", "resource-overrides", "health"])
            .arg(&child)
            .arg("--argocd-cm-path")
            .arg(&settings);
        let said = argocd.run()?;
        ensure!(
            said.contains(&format!("STATUS: {expected}")),
            "{what} should be {expected}:\n{said}"
        );
    }
    Ok(format!("{} states judged rightly", cases.len()))
}
