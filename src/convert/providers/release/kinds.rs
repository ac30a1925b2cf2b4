//! Finds the kinds that a release defines and makes, without rendering it.

use super::LocalChart;
use super::chart_files::ChartFiles;
use crate::base::sorted::SortedSet;
use crate::convert::kubernetes::{GroupKind, Object};
use crate::terraform::value::Value;
use crate::terraform::yaml::{self, Dialect};

#[derive(Debug, Default)]
pub(super) struct Kinds {
    pub brings: SortedSet<GroupKind>,
    pub uses: SortedSet<GroupKind>,
    pub crds: Vec<Object>,
}

fn group_kind(api_version: &str, kind: &str) -> GroupKind {
    GroupKind::new(api_version.split_once('/').map_or("", |(group, _)| group), kind)
}

/// What a local chart's files tell.
#[derive(Debug, Default)]
pub(super) struct ChartKinds {
    in_crds: Kinds,
    in_templates: Kinds,
}

impl ChartKinds {
    pub fn of(files: &ChartFiles) -> Self {
        let mut found = Self::default();
        for (path, bytes) in files {
            let mut parts: &[&str] = &path.split('/').collect::<Vec<_>>();
            while let ["charts", _, inner @ ..] = parts {
                parts = inner;
            }
            let kinds = match parts {
                ["crds", ..] => &mut found.in_crds,
                ["templates", "tests", ..] | ["templates", .., "NOTES.txt"] => continue,
                ["templates", .., name] if !name.starts_with('_') => &mut found.in_templates,
                _ => continue,
            };
            if let Ok(text) = std::str::from_utf8(bytes) {
                kinds.add_text(text);
            }
        }
        found
    }
}

impl Kinds {
    pub fn add_chart(&mut self, chart: &LocalChart, skips_crds: bool) {
        let ChartKinds { in_crds, in_templates } = &chart.kinds;
        for kinds in (!skips_crds).then_some(in_crds).into_iter().chain([in_templates]) {
            self.brings.extend(kinds.brings.iter().cloned());
            self.uses.extend(kinds.uses.iter().cloned());
            self.crds.extend(kinds.crds.iter().cloned());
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
