//! One environment of an output folder, together with the clusters that it is meant for.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value as Json;

use super::discovery::Cluster;
use super::installation::Installation;
use crate::base::json::{items, text};
use crate::base::sorted::SortedMap;
use crate::convert::argocd::{Application, Manifest};
use crate::convert::layout::{APPS, EnvironmentFile, INPUTS_KEY, SCHEMA_FILE};
use crate::project::helm::{Folder, Helm, read_yaml};

/// What the user asks for.
#[derive(Clone)]
pub struct Target {
    pub output: PathBuf,
    pub environment: Option<String>,
    /// Of the cluster that Argo CD runs in.
    pub context: Option<String>,
    /// Each other cluster's name or URL in Argo CD, and its context.
    pub destinations: SortedMap<String, String>,
    /// YAML texts for the root Application, the last one winning.
    pub values: Vec<String>,
}

pub struct Site {
    pub folder: Folder,
    pub helm: Helm,
    pub own: Cluster,
    pub live_root: Option<Application>,
    pub argocd: Installation,
    others: SortedMap<String, Cluster>,
    values: Vec<String>,
}

impl Site {
    pub fn open(target: &Target) -> Result<Self> {
        let folders = Folder::open_all(&target.output)?;
        let mut helm = Helm::find()?;
        let own = Cluster::connect(target.context.as_deref())?;
        let connect = |(name, context): (&String, &String)| {
            Ok((name.clone(), Cluster::connect(Some(context))?))
        };
        let others = target.destinations.iter().map(connect).collect::<Result<_>>()?;
        let (folder, live_root) = choose(folders, target.environment.as_deref(), &own)?;

        let values = target.values.clone();
        let mut given = values.clone();
        given.extend(live_root.as_ref().and_then(Application::values));
        for file in folder.files_of(&folder.root)?.iter().filter(|file| file.is_file()) {
            given.push(read_text(file)?);
        }
        let schema = values_schema(&folder)?;
        // Helm reports a text that does not parse, and then renders nothing from it.
        for given in given.iter().flat_map(|text| read_yaml(text)) {
            for secret in secrets_among(&given, &schema) {
                helm.confidential.add(secret);
            }
        }
        let argocd = Installation::of(&own, folder.root.namespace())?;
        Ok(Self { folder, helm, own, live_root, argocd, others, values })
    }

    /// The children as the output folder has them, in the order of their waves. A live root's
    /// values are what Argo CD uses, so the inputs file counts only where those are not enough.
    pub fn children(&self) -> Result<Vec<Application>> {
        let manifests = self.children_in(&self.folder)?;
        Ok(manifests.into_iter().map(|manifest| Application(manifest.body)).collect())
    }

    /// The same of the output folder or of a copy of it, each with the file that gives it.
    pub fn children_in(&self, folder: &Folder) -> Result<Vec<Manifest>> {
        let helm = self.own.inform(&self.helm);
        let Some(root) = &self.live_root else {
            return folder.application_manifests(&helm, &self.values);
        };
        let given = read_yaml(&root.values().unwrap_or_default())?;
        let mut values = Vec::new();
        for file in folder.files_of(&folder.root)? {
            if file
                .file_name()
                .is_some_and(|name| EnvironmentFile::Inputs.is_named(&name.to_string_lossy()))
            {
                let read = || read_yaml(&fs::read_to_string(&file)?);
                let inputs = read().with_context(|| format!("cannot read {}", file.display()))?;
                values.push(not_among(&inputs, &given).to_string());
            }
        }
        values.extend_from_slice(&self.values);
        Folder { root: root.clone(), ..folder.clone() }.application_manifests(&helm, &values)
    }

    /// `Err` says why it cannot be looked at.
    pub fn cluster_of(&self, application: &Application) -> Result<&Cluster, String> {
        let Some(other) = application.other_cluster() else { return Ok(&self.own) };
        self.others.get(other).ok_or_else(|| {
            format!("it goes to another cluster; pass --destination {other}=CONTEXT")
        })
    }
}

/// The server, and the environment if it has a name.
impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.own.client.server)?;
        self.folder.environment.iter().try_for_each(|name| write!(f, " ({name})"))
    }
}

fn read_text(file: &Path) -> Result<String> {
    fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))
}

/// Null if the root chart has none.
fn values_schema(folder: &Folder) -> Result<Json> {
    let file = folder.path.join(APPS).join(SCHEMA_FILE);
    if !file.exists() {
        return Ok(Json::Null);
    }
    serde_json::from_str(&read_text(&file)?)
        .with_context(|| format!("cannot read {}", file.display()))
}

/// Whole values, so that Helm does not merge a map's stale keys into the live one.
fn not_among(values: &Json, given: &Json) -> Json {
    let entries = values.as_object().into_iter().flatten();
    let missing = entries.filter_map(|(key, value)| match given.get(key) {
        Some(inputs) if key == INPUTS_KEY => Some((key, not_among(value, inputs))),
        Some(_) => None,
        None => Some((key, value.clone())),
    });
    missing.collect()
}

/// The values that the chart's schema marks as secret, or does not know.
fn secrets_among<'a>(values: &'a Json, schema: &Json) -> Vec<&'a Json> {
    let entries = values.as_object().into_iter().flatten();
    let found = entries.flat_map(|(key, value)| match &schema["properties"][key] {
        _ if key == "tf2argo" => Vec::new(),
        inputs if key == INPUTS_KEY && value.is_object() => secrets_among(value, inputs),
        described if described.is_null() || described["writeOnly"] == true => vec![value],
        _ => Vec::new(),
    });
    found.collect()
}

/// The environment that is asked for, or else the one whose root is live.
fn choose(
    mut folders: Vec<Folder>,
    asked: Option<&str>,
    cluster: &Cluster,
) -> Result<(Folder, Option<Application>)> {
    let names: Vec<_> = folders.iter().filter_map(|folder| folder.environment.clone()).collect();
    let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
    if let Some(asked) = asked {
        folders.retain(|folder| folder.environment.as_deref() == Some(asked));
        ensure!(!folders.is_empty(), "there is no environment `{asked}`; the output has {known}");
    }
    let is_only = folders.len() == 1;
    let mut fitting = Vec::new();
    for folder in folders {
        let live = cluster.application(&folder.root)?;
        let chart = |root: &Application| {
            let source = root.chart_source();
            let mut files = items(&source["helm"]["valueFiles"]).iter();
            (
                source["path"].clone(),
                files
                    .find(|file| EnvironmentFile::Values.environment_of(text(file)).is_some())
                    .cloned(),
            )
        };
        match &live {
            Some(root) if chart(root) == chart(&folder.root) => fitting.push((folder, live)),
            Some(root) if is_only => bail!(
                "{} on {} is of another environment or output folder; check --env and --context",
                root.name(),
                cluster.client.server
            ),
            None if is_only => fitting.push((folder, None)),
            _ => {}
        }
    }
    let only = if fitting.len() == 1 { fitting.pop() } else { None };
    only.with_context(|| format!("pass --env to choose an environment: {known}"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_inputs_file_only_fills_gaps() {
        let file = json!({ "a": { "stale": 1 }, "b": 1, "inputs": { "c": 1, "d": 1 } });
        let live = json!({ "a": {}, "inputs": { "c": 2 } });
        assert_eq!(not_among(&file, &live), json!({ "b": 1, "inputs": { "d": 1 } }));
    }

    #[test]
    fn a_value_is_secret_unless_the_schema_knows_better() {
        let known = json!({ "open": {}, "marked": { "writeOnly": true } });
        let mut schema = json!({ "properties": known });
        schema["properties"]["inputs"] = json!({ "properties": known });
        let inputs = json!({ "open": 3, "marked": 4 });
        let values = json!({ "tf2argo": 0, "open": 1, "marked": 2, "inputs": inputs, "new": 5 });
        assert_eq!(secrets_among(&values, &schema), [2, 4, 5].map(Json::from).each_ref());
    }
}
