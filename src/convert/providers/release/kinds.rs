//! Finds the kinds that a release defines and makes, without rendering it.

use std::collections::BTreeSet;

use super::LocalChart;
use crate::convert::kubernetes::{GroupKind, Object};
use crate::terraform::value::Value;
use crate::terraform::yaml::{self, Dialect};

#[derive(Default)]
pub(super) struct Kinds {
    pub brings: BTreeSet<GroupKind>,
    pub uses: BTreeSet<GroupKind>,
    pub crds: Vec<Object>,
}

fn group_kind(api_version: &str, kind: &str) -> GroupKind {
    GroupKind::new(api_version.split_once('/').map_or("", |(group, _)| group), kind)
}

impl Kinds {
    pub fn add_chart(&mut self, chart: &LocalChart, skips_crds: bool) {
        for (path, bytes) in &chart.files {
            let mut parts: &[&str] = &path.split('/').collect::<Vec<_>>();
            while let ["charts", _, inner @ ..] = parts {
                parts = inner;
            }
            let is_installed = match parts {
                ["crds", ..] => !skips_crds,
                ["templates", "tests", ..] => false,
                ["templates", .., name] => !name.starts_with('_') && *name != "NOTES.txt",
                _ => false,
            };
            if let (true, Ok(text)) = (is_installed, std::str::from_utf8(bytes)) {
                self.add_text(text);
            }
        }
    }

    /// Takes the manifests among a release's values, as charts like `raw` accept them.
    pub fn add_values(&mut self, value: &Value) {
        let field = |keys: &[&str]| value.at(keys).and_then(Value::as_str);
        if value.is_sensitive() {
            return;
        }
        if let (Some(api_version), Some(kind), true) = (
            field(&["apiVersion"]),
            field(&["kind"]),
            value.get("metadata").or(value.get("spec")).is_some(),
        ) {
            let used = group_kind(api_version, kind);
            if let (true, Some(group), Some(kind)) =
                (used.is_crd(), field(&["spec", "group"]), field(&["spec", "names", "kind"]))
            {
                self.brings.insert(GroupKind::new(group, kind));
            }
            self.uses.insert(used);
        } else if let Some(text) = value.as_str() {
            self.add_text(text);
        } else {
            let entries =
                value.as_mapping().into_iter().flat_map(|mapping| mapping.entries.values());
            let operands = value.formula().into_iter().flat_map(|formula| formula.operands());
            for part in entries.chain(value.as_items().unwrap_or_default()).chain(operands) {
                self.add_values(part);
            }
        }
    }

    /// Reads documents by their lines, since a template is not YAML.
    fn add_text(&mut self, text: &str) {
        for document in text.split("\n---") {
            let (Some(api_version), Some(kind)) =
                (field(document, "apiVersion:"), field(document, "kind:"))
            else {
                continue;
            };
            let used = group_kind(api_version, kind);
            if used.is_crd() {
                self.add_definition(document);
            }
            self.uses.insert(used);
        }
    }

    fn add_definition(&mut self, document: &str) {
        let is_action =
            |line: &&str| line.trim_start().starts_with("{{") && line.trim_end().ends_with("}}");
        let plain: Vec<_> = document.lines().filter(|line| !is_action(line)).collect();
        let body =
            yaml::read(&(plain.join("\n") + "\n").into(), Dialect::Kubectl).map(|read| read.first);
        if let Ok(body) = body {
            self.add_values(&body);
            // Without its actions a template may have lost a part of its schema.
            if plain.len() == document.lines().count() && body.at(&["metadata", "name"]).is_some() {
                self.crds.push(Object { body, ignored: Vec::new() });
            }
        } else if let Some(group) = field(document, "  group:") {
            self.brings.insert(GroupKind::new(group, field(document, "    kind:").unwrap_or("*")));
        }
    }
}

/// The word after the first line that starts with `key`, unless a template computes it.
fn field<'a>(document: &'a str, key: &str) -> Option<&'a str> {
    let rest = document.lines().find_map(|line| line.strip_prefix(key))?;
    let word = rest.split_whitespace().next()?.trim_matches(['"', '\'']);
    (!word.contains("{{")).then_some(word)
}
