//! An HCL object of expressions, laid out as `terraform fmt` leaves it.

use std::fmt::Write as _;

use super::text::literal;
use crate::base::sorted::SortedMap;
use crate::terraform::syntax::ast::{Expr, ExprKind};
use crate::terraform::value::is_identifier;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Table {
    /// By the text of each key.
    entries: SortedMap<String, String>,
    tables: SortedMap<String, Self>,
}

pub fn key(name: &str) -> String {
    if is_identifier(name) && name != "for" { name.to_owned() } else { literal(&name.into()) }
}

impl Table {
    /// `text` is that of the expression's file.
    pub fn read(text: &str, expression: &Expr) -> Option<Self> {
        let ExprKind::Object(entries) = &expression.kind else { return None };
        let mut table = Self::default();
        for (name, value) in entries {
            let name = key(name.as_text()?);
            match Self::read(text, value) {
                Some(inner) => drop(table.tables.insert(name, inner)),
                None => {
                    drop(table.entries.insert(name, text[value.span.range()].trim_end().to_owned()))
                }
            }
        }
        Some(table)
    }

    pub fn set(&mut self, name: &str, value: String) {
        self.entries.insert(key(name), value);
    }

    pub fn inner(&mut self, name: &str) -> &mut Self {
        self.tables.entry(key(name)).or_default()
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.entries.get(key).map(String::as_str)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries.iter().map(|(key, text)| (key.as_str(), text.as_str()))
    }

    pub fn tables(&self) -> impl Iterator<Item = (&str, &Self)> {
        self.tables.iter().map(|(key, table)| (key.as_str(), table))
    }

    /// Takes entries out, at any depth.
    pub fn remove(&mut self, is_gone: &dyn Fn(&str) -> bool) {
        self.entries.retain(|key, _| !is_gone(key));
        for table in self.tables.values_mut() {
            table.remove(is_gone);
        }
    }

    /// Takes each of another table's entries, in place of any of the same name.
    pub fn update(&mut self, newer: Self) {
        self.entries.extend(newer.entries);
        for (name, inner) in newer.tables {
            self.tables.entry(name).or_default().update(inner);
        }
    }

    /// As the value of an argument that stands `depth` levels in.
    pub fn text(&self, depth: usize) -> String {
        if self.entries.is_empty() && self.tables.is_empty() {
            return "{}".to_owned();
        }
        let tables = self.tables.iter().map(|(name, inner)| (name.clone(), inner.text(depth + 1)));
        let entries: Vec<_> = self.entries.clone().into_iter().chain(tables).collect();
        format!("{{\n{}{}}}", arguments(&entries, depth + 1), "  ".repeat(depth))
    }
}

/// Lines of `NAME = VALUE`. Those of one line are aligned, and come first.
pub fn arguments(entries: &[(String, String)], depth: usize) -> String {
    let (long, short): (Vec<_>, Vec<_>) =
        entries.iter().partition(|(_, value)| value.contains('\n'));
    let width = short.iter().map(|(name, _)| name.chars().count()).max().unwrap_or_default();
    let mut text = String::new();
    let indent = "  ".repeat(depth);
    for (name, value) in short {
        let _ = writeln!(text, "{indent}{name:width$} = {value}");
    }
    for (name, value) in long {
        // A heredoc's line would be aligned with those before it.
        let gap = if value.starts_with("<<") { "\n" } else { "" };
        let _ = writeln!(text, "{gap}{indent}{name} = {value}{gap}");
    }
    text
}
