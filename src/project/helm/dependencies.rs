//! Fetches a chart's dependencies as Argo CD does.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value as Json, json};

use super::{Helm, read_yaml};
use crate::base::json::{items, text};

impl Helm {
    /// Argo CD adds each https repository that the chart names, and no other, and then runs
    /// `helm dependency build`, which obeys `Chart.lock`.
    pub(super) fn fetch_dependencies(&self, chart: &Path, scratch: &Path) -> Result<()> {
        let known = self.user_repositories()?;
        let mut repositories = Vec::new();
        for file in ["Chart.yaml", "requirements.yaml"] {
            let metadata = read_if_there(&chart.join(file))?;
            for url in items(&metadata["dependencies"]).iter().map(|it| text(&it["repository"])) {
                if !url.starts_with("https://") {
                    continue;
                }
                // The user's own entry has the credentials.
                let is_same = |entry: &&Json| {
                    text(&entry["url"]).trim_end_matches('/') == url.trim_end_matches('/')
                };
                let own = items(&known["repositories"]).iter().find(is_same);
                let mut entry = own.cloned().unwrap_or_else(|| json!({ "url": url }));
                entry["name"] = format!("dependency-{}", repositories.len()).into();
                repositories.push(entry);
            }
        }
        let list = scratch.join("repositories.yaml");
        fs::write(&list, json!({ "repositories": repositories }).to_string())
            .context("cannot write a temporary file")?;
        let mut command = Command::new("helm");
        command.args(["dependency", "build"]).arg(chart);
        command
            .env("HELM_REPOSITORY_CONFIG", list)
            .env("HELM_REPOSITORY_CACHE", scratch.join("cache"));
        self.run(&mut command, "").context(
            "Argo CD could not fetch the chart's dependencies either; run `helm dependency build` \
             in the chart, commit its charts/ folder and convert again",
        )?;
        Ok(())
    }

    fn user_repositories(&self) -> Result<Json> {
        let file = self.run(Command::new("helm").args(["env", "HELM_REPOSITORY_CONFIG"]), "")?;
        read_if_there(Path::new(file.trim()))
    }
}

pub(super) fn read_if_there(file: &Path) -> Result<Json> {
    if !file.is_file() {
        return Ok(Json::Null);
    }
    let read = || read_yaml(&fs::read_to_string(file)?);
    read().with_context(|| format!("cannot read {}", file.display()))
}
