//! Reads `tf2argo.toml`, and edits it so that the user's comments and layout stay.

use anyhow::Result;
use serde_json::Value as Json;
use toml_edit::{Array, Document, DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::settings::{Invalid, Recorded};
use crate::base::diagnostic::{Code, Diagnostic, Located, did_you_mean};

pub const SETTINGS_FILE: &str = "tf2argo.toml";
pub const FORMAT_VERSION: u32 = 2;

const BLANK: &str = r#"# The settings of tf2argo. Edit them freely; a flag overrides its setting and is recorded here.
# Paths start at this folder. Never put a secret here.
format_version = 2

# To accept a warning, everywhere or at one address:
#   [[allow]]
#   code = "missing-version"
#   address = "helm_release.example"
"#;

#[derive(Debug, Clone, Default)]
pub struct SettingsFile {
    /// `None` if there is no such file yet.
    pub text: Option<String>,
    pub recorded: Recorded,
}

impl SettingsFile {
    pub fn parse(place: &str, text: String) -> Result<Self> {
        let error = |message: String, offset: Option<usize>| -> Located {
            let line = offset.map(|at| text.bytes().take(at).filter(|b| *b == b'\n').count() + 1);
            Diagnostic::error(Code::Settings, message).in_file(place, line)
        };
        let start = |span: Option<std::ops::Range<usize>>| span.map(|span| span.start);
        let document = Document::parse(&text)
            .map_err(|fault| error(fault.message().to_owned(), start(fault.span())))?;
        let key_start = |key| start(document.key(key)?.span());
        let version = document.get("format_version").and_then(Item::as_integer);
        // Version 2 only adds settings.
        if let Some(version) = version.filter(|it| !(1..=i64::from(FORMAT_VERSION)).contains(it)) {
            let message = super::lock::other_version(SETTINGS_FILE, version);
            return Err(error(message, key_start("format_version")).into());
        }
        let recorded: Recorded = toml::from_str(&text)
            .map_err(|fault| error(with_suggestion(fault.message()), start(fault.span())))?;
        recorded.resolved().map_err(|Invalid { key, message }| error(message, key_start(key)))?;
        Ok(Self { text: Some(text), recorded })
    }

    /// The text of this file, holding the settings `new`.
    pub fn edited(&self, new: &Recorded) -> Result<String> {
        let text = self.text.as_deref().unwrap_or(BLANK);
        if *new == self.recorded && new.format_version.is_some() {
            return Ok(text.to_owned());
        }
        let new = Recorded { format_version: Some(FORMAT_VERSION), ..new.clone() };
        let mut document: DocumentMut = text.parse()?;
        let old = serde_json::to_value(&self.recorded)?;
        let new = serde_json::to_value(new)?;
        edit_table(document.as_table_mut(), &old, &new, Layout::Inline);
        Ok(document.to_string())
    }
}

/// serde lists every name that it knows, in backticks, after the one that it does not.
fn with_suggestion(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    match names.next() {
        Some(key) if message.starts_with("unknown field") => {
            let known: Vec<_> = names.collect();
            match did_you_mean(key, known.iter().copied()) {
                none if none.is_empty() => {
                    format!("there is no setting `{key}`; there are {}", known.join(", "))
                }
                suggestion => format!("there is no setting `{key}`{suggestion}"),
            }
        }
        _ => message.to_owned(),
    }
}

fn entries(table: &Json) -> impl Iterator<Item = (&String, &Json)> {
    let is_set = |value: &Json| match value {
        Json::Null => false,
        Json::Array(items) => !items.is_empty(),
        Json::Object(entries) => !entries.is_empty(),
        _ => true,
    };
    table.as_object().into_iter().flatten().filter(move |(_, value)| is_set(value))
}

/// How the new entries of a table are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Layout {
    Inline,
    /// Each under a heading, so that the user can add more.
    Sections,
}

impl Layout {
    fn within(key: &str, outer: Self) -> Self {
        if key == "roots" && outer == Self::Inline { Self::Sections } else { Self::Inline }
    }
}

fn edit_table(table: &mut dyn TableLike, old: &Json, new: &Json, layout: Layout) {
    for (key, _) in entries(old).filter(|(key, _)| entries(new).all(|(other, _)| other != *key)) {
        table.remove(key);
    }
    for (key, value) in entries(new).filter(|(key, value)| old[key] != **value) {
        match table.get_mut(key) {
            Some(item) => edit_item(item, &old[key], value, Layout::within(key, layout)),
            None if layout == Layout::Sections || key == "roots" => {
                let mut section = Table::new();
                section.set_implicit(true);
                edit_table(&mut section, &Json::Null, value, Layout::within(key, layout));
                table.insert(key, section.into());
            }
            None => drop(table.insert(key, Item::Value(as_toml(value)))),
        }
    }
}

fn edit_item(item: &mut Item, old: &Json, new: &Json, layout: Layout) {
    if let Some(table) = item.as_table_like_mut() {
        return edit_table(table, old, new, layout);
    }
    let mut replacement = as_toml(new);
    if let Some(written) = item.as_value() {
        if let (Some(items), Some(written)) = (replacement.as_array_mut(), written.as_array()) {
            // An item that stays keeps its spelling and the comment above it.
            for (item, value) in items.iter_mut().zip(new.as_array().into_iter().flatten()) {
                let at = old.as_array().and_then(|old| old.iter().position(|old| old == value));
                if let Some(kept) = at.and_then(|at| written.get(at)) {
                    *item = kept.clone();
                }
            }
            if written.trailing().as_str().is_some_and(|trailing| trailing.contains('#')) {
                items.set_trailing(written.trailing().clone());
            }
        }
        *replacement.decor_mut() = written.decor().clone();
    }
    *item = Item::Value(replacement);
}

fn as_toml(value: &Json) -> Value {
    match value {
        Json::Bool(truth) => (*truth).into(),
        Json::Number(number) => number.as_i64().unwrap_or_default().into(),
        Json::Array(items) => {
            let mut array: Array = items.iter().map(as_toml).collect();
            for item in array.iter_mut() {
                item.decor_mut().set_prefix("\n  ");
            }
            array.set_trailing_comma(true);
            array.set_trailing("\n");
            array.into()
        }
        Json::Object(_) => {
            entries(value).map(|(key, part)| (key, as_toml(part))).collect::<InlineTable>().into()
        }
        Json::String(_) | Json::Null => value.as_str().unwrap_or_default().into(),
    }
}
