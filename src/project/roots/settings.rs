//! The settings of one root: those on top, then those of each folder on the way to it.

use std::cell::RefCell;

use anyhow::Result;
use serde_json::Value as Json;

use crate::base::files::path;
use crate::base::sorted::{Arrange, SortedMap, SortedSet};
use crate::project::settings::{Invalid, Recorded};

/// In a path it stands for the root's, from `source`.
pub const ROOT_PLACEHOLDER: &str = "{root}";

pub(super) fn lies_in(root: &str, folder: &str) -> bool {
    folder == "."
        || root == folder
        || root.strip_prefix(folder).is_some_and(|it| it.starts_with('/'))
}

pub fn check_entries(entries: &SortedMap<String, Recorded>) -> Result<(), Invalid> {
    for (folder, entry) in entries {
        let invalid =
            |message: &str| Invalid { key: "roots", message: format!("for `{folder}`, {message}") };
        let only_on_top = [
            ("format_version", entry.format_version.is_some()),
            ("source", entry.source.is_some()),
            ("repo_url", entry.repo_url.is_some()),
            ("repo_path", entry.repo_path.is_some()),
            ("all", entry.all.is_some()),
            ("roots", !entry.roots.is_empty()),
        ];
        if let Some((key, _)) = only_on_top.iter().find(|(_, is_set)| *is_set) {
            return Err(invalid(&format!("`{key}` cannot be set; it belongs above all `[roots]`")));
        }
        if path::is_absolute(folder) || path::normalize(folder).split('/').next() == Some("..") {
            return Err(invalid("write the path down from `source`"));
        }
        entry.resolved().map_err(|fault| invalid(&fault.message))?;
    }
    Ok(())
}

/// The entries that apply to a root, the outermost first.
fn entries<'a>(top: &'a Recorded, root: &str) -> Vec<&'a Recorded> {
    let mut found: Vec<_> =
        top.roots.iter().map(|(key, entry)| (path::normalize(key), entry)).collect();
    found.retain(|(folder, _)| lies_in(root, folder));
    found.arrange_by_key(|(folder, _)| if folder == "." { 0 } else { folder.len() });
    found.into_iter().map(|(_, entry)| entry).collect()
}

/// Paths stay as they are. An inner entry replaces a value, and adds to a list or a table.
pub(super) fn of_root(top: &Recorded, root: &str) -> Result<Recorded> {
    let shared =
        Recorded { name: None, bootstrap: None, all: None, roots: SortedMap::new(), ..top.clone() };
    let entries = entries(top, root);
    if entries.is_empty() {
        return Ok(shared);
    }
    let mut merged = serde_json::to_value(shared)?;
    for entry in entries {
        overlay(&mut merged, serde_json::to_value(entry)?);
    }
    Ok(serde_json::from_value(merged)?)
}

/// Flags as an entry for one root. Values stay on top, where it is judged which may be recorded.
pub(super) fn for_one_root(mut flags: Recorded, root: &str) -> Recorded {
    let mut top = Recorded {
        repo_url: flags.repo_url.take(),
        repo_path: flags.repo_path.take(),
        all: flags.all.take(),
        tf_vars: std::mem::take(&mut flags.tf_vars),
        variables: flags.variables.extract_if(.., |it| it.file.is_none()).collect(),
        ..Recorded::default()
    };
    if flags != Recorded::default() {
        top.roots.insert(root.to_owned(), flags);
    }
    top
}

fn overlay(outer: &mut Json, inner: Json) {
    match (outer, inner) {
        (_, Json::Null) => {}
        (Json::Array(outer), Json::Array(inner)) => outer.extend(inner),
        (Json::Object(outer), Json::Object(inner)) => {
            for (key, value) in inner {
                overlay(outer.entry(key).or_insert(Json::Null), value);
            }
        }
        (outer, inner) => *outer = inner,
    }
}

/// Makes a root's paths absolute, and notes which of those with `{root}` any root has.
pub(super) struct Paths<'a> {
    /// The output folder.
    pub top: &'a str,
    /// Whether a file exists, or may where Terraform runs.
    pub may_exist: &'a dyn Fn(&str) -> bool,
    pub asked: RefCell<SortedSet<String>>,
    pub found: RefCell<SortedSet<String>>,
}

impl Paths<'_> {
    /// A var file with `{root}` in its path counts only for the roots that have it.
    pub fn fill_in(&self, settings: &mut Recorded, root: &str) {
        let absolute = |given: &str| path::join(self.top, &given.replace(ROOT_PLACEHOLDER, root));
        let counts = |given: &String| {
            if !given.contains(ROOT_PLACEHOLDER) {
                return true;
            }
            self.asked.borrow_mut().insert(given.clone());
            let may_exist = (self.may_exist)(&absolute(given));
            if may_exist {
                self.found.borrow_mut().insert(given.clone());
            }
            may_exist
        };
        settings.variables.retain(|variable| variable.file.as_ref().is_none_or(counts));
        settings.environments.retain(|_, file| counts(file));
        settings.map_paths(&absolute);
    }

    /// A path that no root has is mistyped.
    pub fn unmatched(&self) -> Option<String> {
        self.asked.borrow().difference(&self.found.borrow()).next().cloned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inner_entries_replace_values_and_add_to_lists() {
        let text = r#"
            name = "all"
            project = "outer"
            keep = ["a"]
            roots."prod/" = { project = "prod", keep = ["b"] }
            roots."prod/shop" = { name = "shop", keep = ["c"] }
            roots.pro = { project = "wrong" }
        "#;
        let top: Recorded = toml::from_str(text).unwrap();
        let shop = of_root(&top, "prod/shop").unwrap();
        assert_eq!(shop.name.as_deref(), Some("shop"));
        assert_eq!(shop.project.as_deref(), Some("prod"));
        assert_eq!(shop.keep, ["a", "b", "c"]);
        let other = of_root(&top, "dev").unwrap();
        assert_eq!(other.name, None);
        assert_eq!(other.project.as_deref(), Some("outer"));
    }
}
