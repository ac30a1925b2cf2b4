//! The objects in Helm's output.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value as Json;

use crate::base::json::text;
use crate::base::sorted::{Arrange, SortedSet};
use crate::convert::argocd::Manifest;
use crate::terraform::value::Value;
use crate::terraform::yaml::{self, Dialect};

/// The first document of a text.
pub fn read_yaml(text: &str) -> Result<Json> {
    let read = yaml::read(&Value::from(text), Dialect::Kubectl);
    let document = read.map_err(|fault| anyhow!(fault.message))?.first;
    document.to_json().context("it holds a number that JSON cannot")
}

/// In the order of their waves. Of an object that comes twice Argo CD takes the last.
pub(super) fn read_all(output: &str) -> Result<Vec<Manifest>> {
    let mut all = Vec::new();
    // Of the documents of one file in `crds/`, Helm names only the first.
    let mut origin = "a template".to_owned();
    for document in documents(output) {
        if let Some(file) = document.lines().find_map(|line| line.strip_prefix("# Source: ")) {
            file.clone_into(&mut origin);
        }
        let mut body = read_yaml(&document).with_context(|| format!("cannot read {origin}"))?;
        let is_list = text(&body["kind"]).ends_with("List") && body.get("items").is_some();
        let found = match body {
            Json::Null => Vec::new(),
            _ if is_list => match body["items"].take() {
                Json::Array(items) => items,
                Json::Null => Vec::new(),
                _ => bail!("{origin} gives a list whose `items` is no list"),
            },
            _ => vec![body],
        };
        for body in found {
            let is_object = ["apiVersion", "kind"].iter().all(|key| body[key].is_string());
            let is_object = is_object && body["metadata"].is_object();
            ensure!(is_object, "{origin} gives an object with no apiVersion, kind or metadata");
            all.push(Manifest::new(body, &origin));
        }
    }
    let mut seen = SortedSet::new();
    let mut manifests = Vec::new();
    for manifest in all.into_iter().rev() {
        if manifest.is_hook || seen.insert(manifest.identity()) {
            manifests.push(manifest);
        }
    }
    manifests.reverse();
    manifests.arrange_by_key(|manifest| manifest.wave);
    Ok(manifests)
}

fn documents(output: &str) -> Vec<String> {
    let mut documents = Vec::new();
    let mut current = String::new();
    for line in output.split_inclusive('\n') {
        match line.strip_prefix("---").map(str::trim) {
            Some(rest) if rest.is_empty() || rest.starts_with('#') => {
                documents.push(std::mem::take(&mut current));
            }
            _ => current.push_str(line),
        }
    }
    documents.push(current);
    documents
}

#[cfg(test)]
mod tests {
    use super::*;

    fn object(name: &str, annotation: &str) -> String {
        let metadata = format!("{{name: {name}, annotations: {{{annotation}}}}}");
        format!("{{apiVersion: v1, kind: A, metadata: {metadata}}}")
    }

    fn check(documents: &[String], expected: &[(&str, i64, bool)]) {
        let manifests = read_all(&documents.join("\n--- # next\n")).unwrap();
        let found =
            manifests.iter().map(|it| (text(&it.body["metadata"]["name"]), it.wave, it.is_hook));
        assert_eq!(found.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn waves_and_hooks_are_told_apart() {
        let late = object("late", "argocd.argoproj.io/sync-wave: '2'");
        let hook = object("hook", "helm.sh/hook: pre-install, helm.sh/hook-weight: '-1'");
        let documents =
            [late, "# nothing".into(), hook, object("old", "helm.sh/hook: crd-install")];
        check(&documents, &[("hook", -1, true), ("old", 0, false), ("late", 2, false)]);
    }

    #[test]
    fn a_list_is_opened_and_the_last_copy_counts() {
        let again = object("a", "argocd.argoproj.io/sync-wave: '1'");
        check(&[object("a", ""), format!("{{kind: List, items: [{again}]}}")], &[("a", 1, false)]);
    }

    #[test]
    fn what_is_no_object_names_its_template() {
        let error = read_all("# Source: x/templates/y.yaml\nhello\n").unwrap_err();
        assert!(error.to_string().starts_with("x/templates/y.yaml gives"));
    }
}
