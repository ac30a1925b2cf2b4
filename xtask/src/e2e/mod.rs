//! Scenarios against real Terraform, Helm, Kubernetes and Argo CD. None is ever skipped.

mod adopt;
mod broken;
mod day_two;
mod distribution;
mod environments;
mod findings;
mod gate;
mod guided;
mod handover;
mod live_values;
mod manifests;
mod oldest_argocd;
mod other_values;
mod releases;
mod review;
mod roots;
mod round_trip;
mod schema_table;
mod secrets;
mod stock_argocd;
mod terragrunt;
mod tidy;
mod typed;
mod undo;
mod verify;

use std::env;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::harness::Bench;
use crate::lab::Tools;
use crate::process::Run;

/// Gives a line on what it showed.
type Scenario = fn(&Bench) -> Result<String>;

const SCENARIOS: &[(&str, Scenario)] = &[
    ("schema-table", schema_table::run),
    ("round-trip", round_trip::run),
    ("live-values", live_values::run),
    ("environments", environments::run),
    ("gate", gate::run),
    ("review", review::run),
    ("same-manifests", manifests::run),
    ("same-typed", typed::run),
    ("same-releases", releases::run),
    ("same-stock-argocd", stock_argocd::run),
    ("same-other-values", other_values::run),
    ("handover-terraform", handover::with_terraform),
    ("handover-opentofu", handover::with_opentofu),
    ("handover-terragrunt", terragrunt::run),
    ("two-roots", roots::run),
    ("broken-example", broken::run),
    ("verify", verify::run),
    ("adopt", adopt::run),
    ("guided", guided::run),
    ("undo", undo::run),
    ("tidy-examples", tidy::run),
    ("secrets", secrets::run),
    ("findings", findings::run),
    ("day-two", day_two::run),
    ("oldest-argocd", oldest_argocd::run),
    ("distribution", distribution::run),
];

pub fn run(filter: &str) -> Result<()> {
    let chosen: Vec<_> = SCENARIOS.iter().filter(|(name, _)| name.contains(filter)).collect();
    let names: Vec<_> = SCENARIOS.iter().map(|(name, _)| *name).collect();
    ensure!(!chosen.is_empty(), "no scenario matches; there are {}", names.join(", "));
    let tools = Tools::install()?;
    let tf2argo = binary()?;
    let mut failed = Vec::new();
    for (name, scenario) in chosen {
        let start = Instant::now();
        let folder = tempfile::Builder::new().prefix("e2e-").tempdir()?;
        let scratch = folder.path().canonicalize()?;
        let result = scenario(&Bench { tools: tools.clone(), tf2argo: tf2argo.clone(), scratch });
        let seconds = start.elapsed().as_secs();
        match result {
            Ok(summary) => println!("ok    {name} ({seconds} s): {summary}"),
            Err(error) => {
                println!("FAIL  {name} ({seconds} s): {error:#}");
                println!("      its files and logs are in {}", folder.keep().display());
                failed.push(*name);
            }
        }
    }
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}

/// `$TF2ARGO`, or else a fresh debug build.
pub fn binary() -> Result<PathBuf> {
    if let Some(given) = env::var_os("TF2ARGO") {
        return Ok(std::path::absolute(given)?);
    }
    Command::new(env!("CARGO"))
        .args(["build", "--bin=tf2argo"])
        .current_dir(crate::root())
        .run()?;
    Ok(env::current_exe()?.with_file_name("tf2argo"))
}
