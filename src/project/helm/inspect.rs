//! Renders a private copy of a chart in each way that tells how it acts under Helm.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use regex::Regex;
use walkdir::WalkDir;

use super::program::{
    Chart, MISSING_DEPENDENCY, Template, copy_folder, name_chart, private_folder,
};
use super::{Helm, manifest};
use crate::base::pattern::pattern;
use crate::convert::argocd::Manifest;
use crate::convert::inspection::{Renderings, Trial, TrialChart};

/// `helm template` has no flag for the revision. But all templates share one `.Release`, and Helm
/// renders the deepest first, so one at this path can change it for the rest.
const FIRST_TEMPLATE: &str = "templates/z/z/z/z/z/z/z/z/z/z/z/z/z/z/z/z/release.yaml";
/// What makes a second revision. Many charts refuse the first way unless `lookup` finds their Secret.
const UPGRADES: [&str; 2] = [
    r#"{{- $_ := set .Release "Revision" 2 }}{{ $_ = set .Release "IsInstall" false }}{{ $_ = set .Release "IsUpgrade" true -}}"#,
    r#"{{- $_ := set .Release "Revision" 2 }}{{ $_ = set .Release "IsInstall" false -}}"#,
];
/// Long enough for a time in seconds to change.
const TICK: Duration = Duration::from_millis(1100);
/// For a chart that is rendered with no cluster at hand.
const KUBERNETES: &str = "1.34.0";
/// Charts ask for these, and some fail without them where the values turn a monitor on.
const COMMON_APIS: [&str; 5] = [
    "cert-manager.io/v1",
    "monitoring.coreos.com/v1",
    "monitoring.coreos.com/v1/PodMonitor",
    "monitoring.coreos.com/v1/PrometheusRule",
    "monitoring.coreos.com/v1/ServiceMonitor",
];

static LOOKUP: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\blookup(\s+["$.(`])"#));
static CLOCK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{\{[^}]*\bnow\b"));
static TEMPLATE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[\w.-]+/(charts/[\w.-]+/)*templates/[^:\s)]+"));

impl Helm {
    /// For a release of the Terraform configuration, with no cluster.
    pub fn try_out(&self, trial: &Trial) -> Result<Renderings> {
        let scratch = private_folder().context("cannot make a temporary folder")?;
        let chart = match &trial.chart {
            TrialChart::Remote { repository, name, version } => {
                Chart::Remote { repository, name, version }
            }
            TrialChart::Files(files) => {
                for (path, bytes) in files {
                    write(&scratch.path().join(path), bytes)?;
                }
                Chart::Folder(scratch.path().to_owned())
            }
        };
        let helm = Self {
            kube_version: Some(KUBERNETES.to_owned()),
            api_versions: COMMON_APIS.map(str::to_owned).into(),
            ..self.clone()
        };
        helm.renderings(&Template {
            chart,
            release: &trial.release,
            namespace: &trial.namespace,
            value_files: Vec::new(),
            values: trial.values.clone(),
            parameters: &trial.parameters,
            flags: if trial.skips_crds { Vec::new() } else { vec!["--include-crds"] },
        })
    }

    pub(super) fn renderings(&self, template: &Template<'_>) -> Result<Renderings> {
        let scratch = private_folder().context("cannot make a temporary folder")?;
        let copy = self.copy_chart(&template.chart, scratch.path())?;
        let mut template = Template { chart: Chart::Folder(copy.clone()), ..template.clone() };
        let install = self.objects(&template)?;
        let rendered_at = Instant::now();

        template.flags.retain(|flag| *flag != "--include-crds");
        unpack_subcharts(&copy)?;
        let sources = templates_in(&copy)?;
        if sources.iter().any(|(_, text)| CLOCK.is_match(text)) {
            std::thread::sleep(TICK.saturating_sub(rendered_at.elapsed()));
        }
        let again = self.objects(&template)?;
        let upgrade = self.upgrade(&template, &copy)?;
        let lookup = self.first_lookup(&template, &sources)?;
        Ok(Renderings { install, again, upgrade, lookup })
    }

    fn objects(&self, template: &Template<'_>) -> Result<Vec<Manifest>> {
        manifest::read_all(&self.template(template)?)
    }

    fn copy_chart(&self, chart: &Chart<'_>, scratch: &Path) -> Result<PathBuf> {
        let copy = scratch.join("chart");
        match chart {
            Chart::Folder(folder) => {
                copy_folder(folder, &copy).context("cannot copy the chart")?;
                // This stops at a missing dependency before it looks at any template.
                let probe = self.run(
                    Command::new("helm").args(["package", "--destination"]).arg(scratch).arg(&copy),
                    "",
                );
                if probe.is_err_and(|error| error.to_string().contains(MISSING_DEPENDENCY)) {
                    self.fetch_dependencies(&copy, scratch)?;
                }
                Ok(copy)
            }
            Chart::Remote { repository, name, version } => {
                let mut command = Command::new("helm");
                command.args(["pull", "--untar", "--untardir"]).arg(&copy);
                name_chart(&mut command, scratch, repository, name, version);
                self.run(&mut command, "")?;
                for entry in fs::read_dir(&copy)? {
                    let folder = entry?.path();
                    if folder.join("Chart.yaml").is_file() {
                        return Ok(folder);
                    }
                }
                anyhow::bail!("helm fetched no chart for {name}")
            }
        }
    }

    fn upgrade(&self, template: &Template<'_>, chart: &Path) -> Result<Option<Vec<Manifest>>> {
        let first = chart.join(FIRST_TEMPLATE);
        let mut upgrade = None;
        for text in UPGRADES {
            write(&first, text.as_bytes())?;
            if let Ok(output) = self.template(template) {
                upgrade = Some(manifest::read_all(&output)?);
                break;
            }
        }
        fs::remove_file(first)?;
        Ok(upgrade)
    }

    /// With `fail` in place of `lookup`, Helm stops at the first that it reaches, and says where.
    fn first_lookup(
        &self,
        template: &Template<'_>,
        sources: &[(PathBuf, String)],
    ) -> Result<Option<String>> {
        let callers: Vec<_> = sources.iter().filter(|(_, text)| LOOKUP.is_match(text)).collect();
        if callers.is_empty() {
            return Ok(None);
        }
        for (file, text) in callers {
            write(file, LOOKUP.replace_all(text, "fail$1").as_bytes())?;
        }
        let Err(error) = self.template(template) else { return Ok(None) };
        let said = error.to_string();
        Ok(Some(TEMPLATE.find(&said).map_or("templates", |file| file.as_str()).to_owned()))
    }
}

fn write(file: &Path, bytes: &[u8]) -> Result<()> {
    if let Some(folder) = file.parent() {
        fs::create_dir_all(folder).context("cannot make a temporary folder")?;
    }
    fs::write(file, bytes).context("cannot write a temporary file")
}

/// Turns each archive in `charts/` into a folder, so that its templates can be read.
fn unpack_subcharts(chart: &Path) -> Result<()> {
    let folder = chart.join("charts");
    if !folder.is_dir() {
        return Ok(());
    }
    for entry in fs::read_dir(&folder)?.collect::<Result<Vec<_>, _>>()? {
        let mut subchart = entry.path();
        if subchart.extension().is_some_and(|extension| extension == "tgz") {
            let archive = subchart.clone();
            subchart.set_extension("unpacked");
            let unpacked = tempfile::tempdir_in(&folder)?;
            let packed = flate2::read::GzDecoder::new(fs::File::open(&archive)?);
            tar::Archive::new(packed)
                .unpack(unpacked.path())
                .context("cannot unpack a subchart")?;
            let top = fs::read_dir(unpacked.path())?.next().context("a subchart is empty")??;
            fs::rename(top.path(), &subchart)?;
            fs::remove_file(archive)?;
        }
        unpack_subcharts(&subchart)?;
    }
    Ok(())
}

/// Each template with its text. The notes are removed: they make no object, and may refuse an upgrade.
fn templates_in(chart: &Path) -> Result<Vec<(PathBuf, String)>> {
    let mut found = Vec::new();
    for entry in WalkDir::new(chart) {
        let entry = entry?;
        let inner = entry.path().strip_prefix(chart)?;
        if !entry.file_type().is_file() || !inner.iter().any(|step| step == "templates") {
            continue;
        }
        if entry.file_name() == "NOTES.txt" {
            write(entry.path(), b"")?;
        } else {
            let text = String::from_utf8_lossy(&fs::read(entry.path())?).into_owned();
            found.push((entry.into_path(), text));
        }
    }
    Ok(found)
}
