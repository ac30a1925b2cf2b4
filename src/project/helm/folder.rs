//! An output folder, read as the git repository that its Applications name.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::libraries::{libraries_of, with_libraries};
use super::program::{Chart, Template, copy_folder, private_folder};
use super::{Helm, manifest, read_yaml};
use crate::base::files::path;
use crate::base::json::{items, text};
use crate::base::sorted::Arrange;
use crate::convert::argocd::{Application, Manifest};
use crate::convert::inspection::Renderings;
use crate::convert::layout::{self, EnvironmentFile};

/// One environment of an output folder.
#[derive(Debug, Clone)]
pub struct Folder {
    pub path: PathBuf,
    pub environment: Option<String>,
    pub root: Application,
}

impl Folder {
    /// Every environment, in the order of their names. There is at least one.
    pub fn open_all(path: &Path) -> Result<Vec<Self>> {
        let none = || format!("{} holds no root.yaml; run `tf2argo convert`", path.display());
        let mut folders = Vec::new();
        for entry in fs::read_dir(path).with_context(none)? {
            let file = entry?.path();
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            if !EnvironmentFile::Root.is_named(&name) {
                continue;
            }
            let environment = EnvironmentFile::Root.environment_of(&name).map(str::to_owned);
            let read = || read_yaml(&fs::read_to_string(&file)?);
            let root = read().with_context(|| format!("cannot read {}", file.display()))?;
            ensure!(root["kind"] == "Application", "{} holds no Application", file.display());
            let path = std::path::absolute(path)?;
            folders.push(Self { path, environment, root: Application(root) });
        }
        ensure!(!folders.is_empty(), none());
        folders.arrange_by(|a, b| a.environment.cmp(&b.environment));
        Ok(folders)
    }

    /// The root's children, in the order of their waves. `values` are YAML texts that override
    /// the root's own, the last one winning.
    pub fn applications(&self, helm: &Helm, values: &[String]) -> Result<Vec<Application>> {
        let manifests = self.application_manifests(helm, values)?;
        Ok(manifests.into_iter().map(|manifest| Application(manifest.body)).collect())
    }

    /// The same, each with the file that gives it.
    pub fn application_manifests(&self, helm: &Helm, values: &[String]) -> Result<Vec<Manifest>> {
        let mut template = self.template(&self.root)?;
        template.values.extend_from_slice(values);
        let mut manifests = manifest::read_all(&helm.template(&template)?)?;
        manifests.retain(|manifest| manifest.body["kind"] == "Application");
        Ok(manifests)
    }

    /// An Application's objects and hooks, in the order of their waves.
    pub fn manifests(&self, helm: &Helm, application: &Application) -> Result<Vec<Manifest>> {
        let mut template = self.template(application)?;
        let libraries = self.libraries_of(&template)?;
        let mut copy = None;
        if let Chart::Folder(chart) = &mut template.chart
            && !libraries.is_empty()
        {
            *chart = copy.insert(with_libraries(chart, &libraries)?).path().into();
        }
        manifest::read_all(&helm.template(&template)?)
    }

    /// The same in each way that tells how its chart acts under Helm.
    pub fn renderings(&self, helm: &Helm, application: &Application) -> Result<Renderings> {
        helm.renderings(&self.template(application)?)
    }

    /// A copy of the root chart in which one file has another text. It lasts as long as the guard.
    pub fn with_root_file(&self, name: &str, text: &str) -> Result<(Self, tempfile::TempDir)> {
        let scratch = private_folder().context("cannot make a temporary folder")?;
        copy_folder(&self.path.join(layout::APPS), &scratch.path().join(layout::APPS))?;
        fs::write(scratch.path().join(name), text).context("cannot write a temporary file")?;
        Ok((Self { path: scratch.path().to_owned(), ..self.clone() }, scratch))
    }

    /// The files and folders here that an Application is rendered from.
    pub fn files_of(&self, application: &Application) -> Result<Vec<PathBuf>> {
        let template = self.template(application)?;
        let libraries = self.libraries_of(&template)?;
        let mut files = template.value_files;
        if let Chart::Folder(folder) = template.chart {
            files.push(folder);
        }
        files.extend(libraries);
        Ok(files)
    }

    fn libraries_of(&self, template: &Template<'_>) -> Result<Vec<PathBuf>> {
        match &template.chart {
            Chart::Folder(chart) if chart.starts_with(self.path.join(layout::CHARTS)) => {
                libraries_of(chart)
            }
            _ => Ok(Vec::new()),
        }
    }

    /// Whether an Application stands for a `helm_release`, and not for a generated chart.
    pub fn is_release(&self, application: &Application) -> bool {
        let folder = application.chart_source()["path"].as_str().map(|path| self.locate(path));
        !matches!(folder, Some(Ok(folder)) if folder.starts_with(self.path.join(layout::CHARTS)))
    }

    fn template<'a>(&self, application: &'a Application) -> Result<Template<'a>> {
        ensure!(application.chart_sources().count() == 1, "it must have exactly one chart");
        let source = application.chart_source();
        let helm = &source["helm"];
        let repository = text(&source["repoURL"]);
        let chart = match source["chart"].as_str() {
            Some(name) => {
                Chart::Remote { repository, name, version: text(&source["targetRevision"]) }
            }
            None => Chart::Folder(self.locate(text(&source["path"]))?),
        };
        let mut value_files = Vec::new();
        for file in items(&helm["valueFiles"]).iter().map(text) {
            let file = match (file.split_once('/'), source["path"].as_str()) {
                (Some((start, rest)), _) if start.is_empty() || start.starts_with('$') => {
                    self.locate(rest)?
                }
                (_, Some(chart)) => self.locate(&format!("{chart}/{file}"))?,
                (_, None) => bail!("its values file {file} is not in the output folder"),
            };
            if helm["ignoreMissingValueFiles"] != true || file.exists() {
                value_files.push(file);
            }
        }
        let flags = [
            (helm["skipCrds"] != true, "--include-crds"),
            (helm["skipTests"] == true, "--skip-tests"),
            (helm["skipSchemaValidation"] == true, "--skip-schema-validation"),
            (helm["passCredentials"] == true, "--pass-credentials"),
        ];
        Ok(Template {
            chart,
            release: application.release_name(),
            namespace: application.target_namespace(),
            value_files,
            values: application.values().into_iter().collect(),
            parameters: items(&helm["parameters"]),
            flags: flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).collect(),
        })
    }

    /// Where a path from the top of the repository is on this machine.
    fn locate(&self, place: &str) -> Result<PathBuf> {
        let output = path::parent(&path::normalize(text(&self.root.chart_source()["path"])));
        let inside = path::relative(&output, &path::normalize(place.trim_start_matches('/')));
        let is_inside = inside.split('/').all(|step| step != "..");
        ensure!(is_inside, "{place} is not in the output folder");
        Ok(self.path.join(inside))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;

    fn check(apps: &str, spec: &Json, expected: Result<&[&str], &str>) {
        let root = Application(json!({ "spec": { "source": { "path": apps } } }));
        let folder = Folder { path: "/out".into(), environment: None, root };
        let found = folder.files_of(&Application(json!({ "spec": spec })));
        let expected = expected.map(|files| files.iter().map(PathBuf::from).collect());
        assert_eq!(found.map_err(|error| error.to_string()), expected.map_err(str::to_owned));
    }

    #[test]
    fn value_files_are_relative_to_a_local_chart() {
        let helm = json!({ "valueFiles": ["../../releases/x/1.yaml"] });
        let spec = json!({ "source": { "path": "a/b/local-charts/x", "helm": helm } });
        check("a/b/apps", &spec, Ok(&["/out/releases/x/1.yaml", "/out/local-charts/x"]));
    }

    #[test]
    fn a_remote_chart_borrows_files_from_the_repository() {
        let chart =
            json!({ "chart": "x", "helm": { "valueFiles": ["$values/./releases/1.yaml"] } });
        let spec = json!({ "sources": [chart, { "ref": "values" }] });
        check("apps", &spec, Ok(&["/out/releases/1.yaml"]));
    }

    #[test]
    fn nothing_outside_the_folder_is_read() {
        let spec = json!({ "source": { "path": "../x" } });
        check("apps", &spec, Err("../x is not in the output folder"));
    }
}
