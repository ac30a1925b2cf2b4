//! Adds entries to `tf2argo.toml`, and keeps all that is there with its comments.

use anyhow::{Context, Result};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, TableLike, value};

use super::changes::read_own;
use super::{Project, SETTINGS_FILE};
use crate::convert::argocd::SyncOption;
use crate::convert::plan::{IgnoreDifferences, Settings};

pub struct SettingsEdit<'a> {
    settings: &'a Settings,
    /// The root whose entry is edited, if it is one of several.
    root: Option<&'a str>,
    document: DocumentMut,
    before: String,
}

impl<'a> SettingsEdit<'a> {
    pub fn of(project: &'a Project) -> Result<Self> {
        let document: DocumentMut =
            read_own(project.top(), SETTINGS_FILE)?.unwrap_or_default().parse()?;
        let root = project.member.as_ref().map(|member| member.path.as_str());
        Ok(Self { settings: &project.settings, root, before: document.to_string(), document })
    }

    pub fn has_changed(&self) -> bool {
        self.text() != self.before
    }

    pub fn text(&self) -> String {
        self.document.to_string()
    }

    pub fn ignore(&mut self, rule: &IgnoreDifferences) -> Result<()> {
        if self.settings.ignore_differences.contains(rule) {
            return Ok(());
        }
        let mut entry = Table::new();
        entry["application"] = value(&rule.application);
        entry["group"] = value(&rule.group);
        entry["kind"] = value(&rule.kind);
        if let Some(name) = &rule.name {
            entry["name"] = value(name);
        }
        entry["json_pointers"] = value(rule.json_pointers.iter().collect::<Array>());
        let (table, style) = self.own_table()?;
        let empty =
            if style == Style::Inline { value(Array::new()) } else { ArrayOfTables::new().into() };
        match table.entry("ignore_differences").or_insert(empty) {
            Item::ArrayOfTables(tables) => tables.push(entry),
            inline => inline
                .as_array_mut()
                .context("`ignore_differences` is no list")?
                .push(entry.into_inline_table()),
        }
        Ok(())
    }

    pub fn add_sync_option(&mut self, application: &str, option: SyncOption) -> Result<()> {
        let options =
            self.table_of(application)?.entry("sync_options").or_insert(value(Array::new()));
        let options = options.as_array_mut().context("`sync_options` is no list")?;
        options.retain(|given| given.as_str() != Some(&option.negated()));
        if options.iter().all(|given| given.as_str() != Some(option.as_str())) {
            options.push(option.as_str());
        }
        Ok(())
    }

    pub fn skip_crds(&mut self, application: &str) -> Result<()> {
        self.table_of(application)?.insert("skip_crds", value(true));
        Ok(())
    }

    /// `application` is the name that it has in the cluster, which its own table may have given it.
    fn table_of(&mut self, application: &str) -> Result<&mut dyn TableLike> {
        let mut tables = self.settings.applications.iter();
        let renaming = tables.find(|(_, table)| table.name.as_deref() == Some(application));
        let key = renaming.map_or(application, |(key, _)| key);
        let (table, style) = self.own_table()?;
        let (all, style) = inner_table(table, style, "applications")?;
        Ok(inner_table(all, style, key)?.0)
    }

    fn own_table(&mut self) -> Result<(&mut dyn TableLike, Style)> {
        let top = self.document.as_table_mut();
        let Some(root) = self.root else { return Ok((top, Style::Section)) };
        let (roots, style) = inner_table(top, Style::Section, "roots")?;
        inner_table(roots, style, root)
    }
}

/// How a table is written. What is within an inline one must be inline too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Style {
    Section,
    Inline,
}

/// Makes it if it is absent.
fn inner_table<'t>(
    outer: &'t mut dyn TableLike,
    style: Style,
    key: &str,
) -> Result<(&'t mut dyn TableLike, Style)> {
    let mut headless = Table::new();
    headless.set_implicit(true);
    let new =
        if style == Style::Inline { value(toml_edit::InlineTable::new()) } else { headless.into() };
    let inner = outer.entry(key).or_insert(new);
    let style = if inner.is_inline_table() { Style::Inline } else { Style::Section };
    Ok((inner.as_table_like_mut().with_context(|| format!("`{key}` is no table"))?, style))
}
