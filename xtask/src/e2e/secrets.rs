//! Runs the part of the secrets' property test that needs a cluster.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::harness::Bench;
use crate::process::Run;

const TEST: &str = "no_marker_gets_out_on_a_cluster";
/// The test names its objects `r0` and so on, one for each provenance.
const OBJECTS: usize = 8;

pub fn run(bench: &Bench) -> Result<String> {
    let cluster = bench.cluster("live")?.with_argocd()?;
    let api = cluster.api();
    api.create("/api/v1/namespaces", &json!({ "metadata": { "name": "web" } }))?;
    // With live objects that differ, `verify` has each field to show.
    for namespace in ["default", "web"] {
        for number in 0..OBJECTS {
            let data = json!({ "key": "old", "plain": "old", "password": "old" });
            let object = json!({ "metadata": { "name": format!("r{number}") }, "data": data });
            api.create(&format!("/api/v1/namespaces/{namespace}/configmaps"), &object)?;
        }
    }
    let mut cargo = cluster.command(env!("CARGO"));
    cargo.args(["test", "--locked", "--workspace", "--test=cli", "--", "--ignored", TEST]);
    let said = cargo.current_dir(crate::root()).run()?;
    ensure!(said.contains("1 passed"), "the test did not run:\n{said}");
    Ok("no planted secret shows in --inspect, status, verify, adopt or undo".to_owned())
}
