//! The objects of an output folder, rendered with Helm as Argo CD would, with no cluster.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::Bench;
use crate::process::Run;

#[derive(Debug, Clone, Copy)]
pub enum Helm {
    Three,
    Four,
}

impl Helm {
    pub const BOTH: [Self; 2] = [Self::Three, Self::Four];

    pub fn command(self, bench: &Bench) -> Command {
        match self {
            Self::Three => bench.tools.command("helm"),
            Self::Four => bench.tools.helm4(),
        }
    }
}

/// YAML documents, as Kubernetes reads them.
pub fn read_objects(bench: &Bench, yaml: &str) -> Result<Vec<Value>> {
    if !yaml.contains("\nkind:") {
        return Ok(Vec::new());
    }
    let mut kubectl = bench.tools.command("kubectl");
    kubectl.args(["patch", "--local", "--type=merge", "-p", "{}", "-f", "-", "-o", "json"]);
    let json = kubectl.feed(yaml).with_context(|| format!("in:\n{yaml}"))?;
    Ok(serde_json::Deserializer::from_str(&json).into_iter().collect::<Result<_, _>>()?)
}

/// `repository` holds the output in `gitops/`. A chart from elsewhere is stood in for by one that
/// shows its values. Argo CD's own annotations are left out.
pub fn rendered_objects(
    bench: &Bench,
    helm: Helm,
    repository: &Path,
    root: &str,
) -> Result<BTreeMap<String, Value>> {
    let root = read_objects(bench, &fs::read_to_string(repository.join("gitops").join(root))?)?;
    let children = read_objects(bench, &template(bench, helm, repository, &root[0])?)?;
    let texts = children.iter().map(|child| template(bench, helm, repository, child));
    let mut objects = BTreeMap::new();
    for mut object in read_objects(bench, &texts.collect::<Result<String>>()?)? {
        drop_empty_env_values(&mut object);
        let metadata = object["metadata"].as_object_mut().context("an object has no metadata")?;
        if let Some(Value::Object(mut annotations)) = metadata.remove("annotations") {
            annotations.retain(|key, _| !key.starts_with("argocd.argoproj.io/"));
            metadata.insert("annotations".into(), annotations.into());
        }
        metadata.entry("annotations").or_insert_with(|| serde_json::json!({}));
        let key = format!(
            "{}/{}/{}",
            object["kind"], object["metadata"]["namespace"], object["metadata"]["name"]
        );
        ensure!(objects.insert(key.clone(), object).is_none(), "{key} is rendered twice");
    }
    Ok(objects)
}

/// The API server does not tell an empty value from none.
fn drop_empty_env_values(object: &mut Value) {
    let containers =
        object.pointer_mut("/spec/template/spec/containers").and_then(Value::as_array_mut);
    let entries = containers
        .into_iter()
        .flatten()
        .filter_map(|container| container.get_mut("env")?.as_array_mut())
        .flatten();
    for entry in entries.filter_map(Value::as_object_mut) {
        entry.retain(|field, value| field != "value" || value != "");
    }
}

fn template(bench: &Bench, helm: Helm, repository: &Path, application: &Value) -> Result<String> {
    let spec = &application["spec"];
    let source = spec.get("source").unwrap_or(&spec["sources"][0]);
    let stand_in = || crate::root().join("tests/cases/formulas/echo");
    let chart: PathBuf =
        source["path"].as_str().map_or_else(stand_in, |path| repository.join(path));
    let settings = &source["helm"];
    let mut command = helm.command(bench);
    command
        .arg("template")
        .arg(settings["releaseName"].as_str().context("no release name")?)
        .arg(&chart);
    for file in settings["valueFiles"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        command.arg("--values").arg(
            file.strip_prefix("$values/")
                .map_or_else(|| chart.join(file), |file| repository.join(file)),
        );
    }
    command.args(["--values", "-"]);
    for parameter in settings["parameters"].as_array().into_iter().flatten() {
        let [name, value] =
            ["name", "value"].map(|field| parameter[field].as_str().unwrap_or_default());
        command
            .arg(if parameter["forceString"] == true { "--set-string" } else { "--set" })
            .arg(format!("{name}={value}"));
    }
    command.feed(settings["values"].as_str().unwrap_or("{}"))
}

/// The first place at which two sets of objects differ.
pub fn first_difference(
    expected: &BTreeMap<String, Value>,
    actual: &BTreeMap<String, Value>,
) -> Option<String> {
    let missing = Value::from("(missing)");
    expected.keys().chain(actual.keys()).find_map(|key| {
        difference(key, expected.get(key).unwrap_or(&missing), actual.get(key).unwrap_or(&missing))
    })
}

pub fn difference(path: &str, expected: &Value, actual: &Value) -> Option<String> {
    match (expected, actual) {
        _ if expected == actual => None,
        (Value::Object(left), Value::Object(right))
            if left.len() == right.len() && left.keys().all(|key| right.contains_key(key)) =>
        {
            left.iter()
                .find_map(|(key, item)| difference(&format!("{path}/{key}"), item, &right[key]))
        }
        (Value::Array(left), Value::Array(right)) if left.len() == right.len() => left
            .iter()
            .zip(right)
            .enumerate()
            .find_map(|(at, (left, right))| difference(&format!("{path}/{at}"), left, right)),
        _ => Some(format!("{path}: expected {expected}, but got {actual}")),
    }
}
