//! Puts a fix into the Helm template of an Application, and leaves every other line as it is.

use anyhow::{Result, ensure};
use serde_json::{Value as Json, json};

use crate::commands::cluster::fix::Fix;
use crate::convert::argocd::{SyncOption, annotation};
use crate::convert::plan::IgnoreDifferences;

pub fn options(fix: &Fix) -> Vec<SyncOption> {
    let mut options = Vec::new();
    if fix.applies_server_side {
        options.push(SyncOption::ServerSideApply);
    }
    if !fix.ignored.is_empty() {
        options.push(SyncOption::RespectIgnoreDifferences);
    }
    options
}

/// As `ignoreDifferences` holds it.
pub fn entry(rule: &IgnoreDifferences) -> Json {
    json!({ "group": rule.group, "kind": rule.kind, "name": rule.name, "jsonPointers": rule.json_pointers })
}

/// A file may hold the Application once for each environment. Each gets the fix.
pub fn edited(template: &str, fix: &Fix) -> Result<String> {
    let mut documents = vec![Lines::default()];
    for line in template.lines() {
        if line.starts_with("---") {
            documents.push(Lines::default());
        }
        if let Some(current) = documents.last_mut() {
            current.0.push(line.to_owned());
        }
    }
    ensure!(
        documents.iter().any(|it| it.find("syncPolicy", 2).is_some()),
        "it has no `syncPolicy`"
    );
    let line_end = if template.contains("\r\n") { "\r\n" } else { "\n" };
    let mut text = String::new();
    for mut document in documents {
        document.apply(fix);
        for line in document.0 {
            text.extend([&line, line_end]);
        }
    }
    Ok(text)
}

#[derive(Default)]
struct Lines(Vec<String>);

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn is_action(line: &str) -> bool {
    line.trim_start().starts_with("{{")
}

impl Lines {
    fn apply(&mut self, fix: &Fix) {
        if fix.drops_namespace_metadata {
            self.remove("managedNamespaceMetadata", 4);
        }
        for option in options(fix) {
            if !self
                .0
                .iter()
                .any(|line| !line.trim_start().starts_with('#') && line.contains(option.as_str()))
            {
                self.add_items("syncOptions", 4, &[format!("- {option}")]);
            }
        }
        let mut entries = Vec::new();
        for rule in &fix.ignored {
            entries.push(format!("- group: {}", json!(rule.group)));
            entries.push(format!("  kind: {}", json!(rule.kind)));
            entries.push(format!("  name: {}", json!(rule.name)));
            entries.push("  jsonPointers:".to_owned());
            entries.extend(rule.json_pointers.iter().map(|it| format!("    - {}", json!(it))));
        }
        if !entries.is_empty() {
            self.add_items("ignoreDifferences", 2, &entries);
        }
        if fix.applies_server_side
            && self.find(annotation::COMPARE_OPTIONS, 4).is_none()
            && let Some(at) = self.find("annotations", 2)
        {
            self.0.insert(
                at + 1,
                format!("    {}: {}", annotation::COMPARE_OPTIONS, annotation::SERVER_SIDE_DIFF),
            );
        }
        let release_name =
            self.0.iter().position(|line| line.trim_start().starts_with("releaseName:"));
        if fix.skips_crds
            && let Some(at) = release_name
        {
            let indent = " ".repeat(indent_of(&self.0[at]));
            self.0.insert(at + 1, format!("{indent}skipCrds: true"));
        }
    }

    fn find(&self, key: &str, indent: usize) -> Option<usize> {
        let start = format!("{}{key}:", " ".repeat(indent));
        self.0.iter().position(|line| line.starts_with(&start))
    }

    /// Removes a key with all that is below it.
    fn remove(&mut self, key: &str, indent: usize) {
        let Some(start) = self.find(key, indent) else { return };
        let below = self.0[start + 1..].iter().take_while(|line| indent_of(line) > indent).count();
        self.0.drain(start..=start + below);
    }

    /// Puts items first in a list. One that is missing is made next to `syncPolicy`'s own line:
    /// inside it at an indent of 4, and else before it.
    fn add_items(&mut self, key: &str, indent: usize, items: &[String]) {
        let Some(policy) = self.find("syncPolicy", 2) else { return };
        let (at, item_indent) = match self.find(key, indent) {
            Some(at) => {
                let next = self.0[at + 1..].iter().find(|line| !is_action(line));
                let first_item = next.filter(|line| line.trim_start().starts_with("- "));
                (at, first_item.map_or(indent + 2, |line| indent_of(line)))
            }
            None => {
                let at = if indent > 2 { policy + 1 } else { policy };
                self.0.insert(at, format!("{}{key}:", " ".repeat(indent)));
                (at, indent + 2)
            }
        };
        let padding = " ".repeat(item_indent);
        let first = at + 1;
        self.0.splice(first..first, items.iter().map(|item| format!("{padding}{item}")));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_fix_changes_and_line_ends_stay() {
        let old = "---\nspec:\n  # mine\n  syncPolicy:\n    syncOptions:\n    - CreateNamespace=true\n    \
                   managedNamespaceMetadata:\n      labels:\n        name: a\n    retry: {}\n";
        let new = "---\nspec:\n  # mine\n  ignoreDifferences:\n    - group: \"\"\n      kind: \"Secret\"\n      \
                   name: \"s\"\n      jsonPointers:\n        - \"/data/a\"\n  syncPolicy:\n    syncOptions:\n    \
                   - RespectIgnoreDifferences=true\n    - CreateNamespace=true\n    retry: {}\n";
        let rule = IgnoreDifferences {
            application: "a".into(),
            group: String::new(),
            kind: "Secret".into(),
            name: Some("s".into()),
            json_pointers: vec!["/data/a".into()],
        };
        let fix = Fix { ignored: vec![rule], drops_namespace_metadata: true, ..Fix::default() };
        assert_eq!(edited(old, &fix).unwrap(), new);
        assert_eq!(edited(&old.replace('\n', "\r\n"), &fix).unwrap(), new.replace('\n', "\r\n"));
    }
}
