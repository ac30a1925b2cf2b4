//! Serves Helm charts on loopback, and renders them.

use std::fs;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::http;
use crate::lab::Tools;
use crate::process::Run;

/// Packages the charts into `folder` and serves it until this process ends.
pub(super) fn serve(tools: &Tools, charts: &[PathBuf], folder: PathBuf) -> Result<SocketAddr> {
    tools.command("helm").args(["package", "--destination"]).arg(&folder).args(charts).run()?;
    tools.command("helm").args(["repo", "index"]).arg(&folder).run()?;
    let address = http::serve(move |request| {
        fs::read(folder.join(Path::new(&request.target).file_name()?)).ok()
    });
    Ok(address?)
}

/// Gives a generated chart its library charts, as Argo CD would.
pub fn build_dependencies(tools: &Tools, chart: &Path) -> Result<()> {
    if fs::read_to_string(chart.join("Chart.yaml"))?.contains("\ndependencies:") {
        tools.command("helm").args(["dependency", "build", "--skip-refresh"]).arg(chart).run()?;
    }
    Ok(())
}

/// Helm 3 and Helm 4 render the chart to the same objects.
pub(super) fn assert_helms_agree(tools: &Tools, chart: &Path) -> Result<()> {
    build_dependencies(tools, chart)?;
    let objects = |mut helm: Command| {
        let rendered = helm.arg("template").arg(chart).run()?;
        if rendered.trim().is_empty() {
            return Ok(String::new());
        }
        let as_json = ["patch", "--local", "--type=merge", "--patch={}", "--filename=-", "-ojson"];
        tools.command("kubectl").args(as_json).feed(&rendered)
    };
    let agree = objects(tools.command("helm"))? == objects(tools.helm4())?;
    ensure!(agree, "Helm 3 and Helm 4 render {} differently", chart.display());
    Ok(())
}
