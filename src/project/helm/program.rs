//! Runs `helm template`.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, bail};
use serde_json::Value as Json;
use walkdir::WalkDir;

use super::Confidential;
use super::parameters::{Setting, settings};

/// How Helm says that a chart lacks one.
pub(super) const MISSING_DEPENDENCY: &str = "missing in charts/ directory";

#[derive(Clone)]
pub struct Helm {
    /// What charts see as `.Capabilities`. Left empty, Helm's own defaults hold.
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
    pub confidential: Confidential,
}

#[derive(Clone)]
pub(super) enum Chart<'a> {
    Folder(PathBuf),
    Remote { repository: &'a str, name: &'a str, version: &'a str },
}

#[derive(Clone)]
pub(super) struct Template<'a> {
    pub chart: Chart<'a>,
    pub release: &'a str,
    pub namespace: &'a str,
    pub value_files: Vec<PathBuf>,
    /// YAML texts that come after the files.
    pub values: Vec<String>,
    pub parameters: &'a [Json],
    pub flags: Vec<&'static str>,
}

impl Helm {
    /// Fails, in one line, if there is no `helm` to run.
    pub fn find() -> Result<Self> {
        match Command::new("helm").args(["version", "--short"]).stdin(Stdio::null()).output() {
            Ok(output) if output.status.success() => Ok(Self {
                kube_version: None,
                api_versions: Vec::new(),
                confidential: Confidential::default(),
            }),
            Ok(output) => bail!("`helm version` ended with {}; install Helm 3 or 4", output.status),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                bail!("there is no `helm` on PATH to render the charts; install Helm 3 or 4")
            }
            Err(error) => bail!("cannot run `helm`: {error}"),
        }
    }

    pub(super) fn template(&self, template: &Template<'_>) -> Result<String> {
        let scratch = private_folder().context("cannot make a temporary folder")?;
        let command = || self.command(template, scratch.path());
        let input = template.values.last().map_or("", String::as_str);
        match template.chart {
            Chart::Folder(ref folder) => match self.run(command()?.arg("--").arg(folder), input) {
                // Argo CD fetches a chart's dependencies. Helm would put them in the user's folder.
                Err(error) if error.to_string().contains(MISSING_DEPENDENCY) => {
                    let copy = scratch.path().join("chart");
                    copy_folder(folder, &copy).context("cannot copy the chart")?;
                    self.fetch_dependencies(&copy, scratch.path())?;
                    self.run(command()?.arg(copy), input)
                }
                result => result,
            },
            Chart::Remote { repository, name, version } => {
                let mut command = command()?;
                name_chart(&mut command, scratch.path(), repository, name, version);
                self.run(&mut command, input)
            }
        }
    }

    /// All but the chart. The last text of `values` is expected on standard input.
    fn command(&self, template: &Template<'_>, scratch: &Path) -> Result<Command> {
        let mut command = Command::new("helm");
        command.arg("template").arg(format!("--name-template={}", template.release));
        command.arg(format!("--namespace={}", template.namespace)).args(&template.flags);
        command.args(self.kube_version.iter().map(|version| format!("--kube-version={version}")));
        command.args(self.api_versions.iter().map(|version| format!("--api-versions={version}")));
        let mut count = 0;
        let mut stash = |content: &str| {
            count += 1;
            let path = scratch.join(format!(".{count}"));
            fs::write(&path, content).context("cannot write a temporary file").map(|()| path)
        };
        let mut files = template.value_files.clone();
        if let Some((_, earlier)) = template.values.split_last() {
            files.extend(earlier.iter().map(|text| stash(text)).collect::<Result<Vec<_>>>()?);
            files.push("-".into());
        }
        for file in files {
            // Helm reads this flag as a line of CSV.
            command.arg(format!("--values=\"{}\"", file.to_string_lossy().replace('"', "\"\"")));
        }
        for setting in template.parameters.iter().flat_map(|it| settings(it, &self.confidential)) {
            command.arg(match setting {
                Setting::Flag(flag) => flag,
                Setting::Text { name, value } => {
                    let path = stash(&value)?.to_string_lossy().replace('\\', r"\\");
                    format!("--set-file={name}={}", path.replace(',', r"\,"))
                }
            });
        }
        Ok(command)
    }

    pub(super) fn run(&self, command: &mut Command, input: &str) -> Result<String> {
        command.env_remove("HELM_DEBUG");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().context("cannot run `helm`")?;
        let stdin = child.stdin.take();
        let output = std::thread::scope(|scope| {
            // If Helm stops reading, its exit status says why.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
            child.wait_with_output()
        })?;
        if !output.status.success() {
            let said = self.confidential.scrub(&String::from_utf8_lossy(&output.stderr));
            let said = said.split_once("Error: ").map_or(&*said, |(_, error)| error);
            let said = said.split("Use --debug flag").next().unwrap_or(said);
            bail!("helm: {}", said.split_whitespace().collect::<Vec<_>>().join(" "));
        }
        let output = String::from_utf8(output.stdout).map_err(|_| anyhow!("helm gave no UTF-8"))?;
        // Helm 4 reports a registry's download on standard output.
        let is_report = |line: &&str| line.starts_with("Pulled: ") || line.starts_with("Digest: ");
        Ok(output.split_inclusive('\n').skip_while(is_report).collect())
    }
}

/// Ends a command with a chart in a repository.
pub(super) fn name_chart(
    command: &mut Command,
    scratch: &Path,
    repository: &str,
    name: &str,
    version: &str,
) {
    // Helm prefers a folder of the chart's name to the repository.
    command.current_dir(scratch).arg(format!("--version={version}"));
    if repository.contains("://") && !repository.starts_with("oci://") {
        command.arg(format!("--repo={repository}")).args(["--", name]);
    } else {
        let registry = repository.trim_start_matches("oci://").trim_end_matches('/');
        command.arg(format!("oci://{registry}/{name}"));
    }
}

pub(super) fn private_folder() -> std::io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("tf2argo-").tempdir()
}

pub(super) fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from).follow_links(true) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(target)?;
        } else {
            fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}
