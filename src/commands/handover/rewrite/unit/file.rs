//! Edits to a unit's `terragrunt.hcl`.

use std::fmt::Write as _;
use std::rc::Rc;

use super::Place;
use crate::base::diagnostic::{Diagnostic, Exposure};
use crate::base::files::{path, read_text};
use crate::commands::handover::rewrite::table::arguments;
use crate::commands::handover::rewrite::text::{Edit, edited, line_start, literal};
use crate::commands::handover::rewrite::{Rewritten, refusal, unreadable};
use crate::terraform::config::TERRAGRUNT_FILE;
use crate::terraform::syntax::ast::{Body, ExprKind};
use crate::terraform::syntax::parse_body;

pub(super) struct UnitFile {
    /// The way to where it is stored.
    origin: String,
    text: Rc<str>,
    body: Body,
    edits: Vec<Edit>,
    appended: String,
}

impl UnitFile {
    pub fn read(place: &Place<'_>) -> Result<Self, Diagnostic> {
        let origin = place.unit.settled.file.clone();
        if path::file_name(&origin) != TERRAGRUNT_FILE {
            return Err(refusal("the unit's file must change, and JSON cannot be rewritten")
                .hint(format!("write `{origin}` as {TERRAGRUNT_FILE}")));
        }
        let text = read_text(place.copy.unlayered(), TERRAGRUNT_FILE).map_err(unreadable)?;
        let id = place.conversion.sources.add(&origin, Rc::clone(&text), Exposure::Confidential);
        let body = parse_body(id, &text).0;
        Ok(Self { origin, text, body, edits: Vec::new(), appended: String::new() })
    }

    pub fn set_source(&mut self, source: &str) {
        let source = literal(&source.into());
        match source_edit(&self.text, &self.body, &source) {
            Some(edit) => self.edits.push(edit),
            None => self.append(&source_block(&source)),
        }
    }

    pub fn add_inputs(&mut self, inputs: &[(String, String)]) {
        let lines = format!("  # For tf2argo.tf.\n{}", arguments(inputs, 1));
        let Some(old) = self.body.attribute("inputs") else {
            return self.append(&format!("inputs = {{\n{lines}}}\n"));
        };
        let range = old.value.span.range();
        let last_line = line_start(&self.text, range.end);
        let ends_alone = self.text[last_line..range.end].trim_start() == "}";
        if matches!(old.value.kind, ExprKind::Object(_)) && ends_alone {
            self.edits.push(Edit::insert(last_line, format!("\n{lines}")));
        } else {
            self.edits.push(Edit::insert(range.start, "merge("));
            self.edits.push(Edit::insert(range.end, format!(", {{\n{lines}}})")));
        }
    }

    pub fn append(&mut self, block: &str) {
        let _ = write!(self.appended, "\n{block}");
    }

    pub fn change(mut self) -> Option<(String, Rewritten)> {
        if !self.appended.is_empty() {
            self.edits.push(appending(&self.text, &self.appended));
        }
        if self.edits.is_empty() {
            return None;
        }
        let new = edited(&self.text, 0..self.text.len(), self.edits);
        let old = Some(self.text.as_bytes().to_vec());
        let change = Rewritten { origin: self.origin, old, new: Some(new.into_bytes()) };
        Some((TERRAGRUNT_FILE.to_owned(), change))
    }
}

/// `None` if there is no `terraform` block. The unit's own `source` wins over one that it includes.
pub fn source_edit(text: &str, body: &Body, source: &str) -> Option<Edit> {
    let block = body.blocks_of("terraform").next()?;
    if let Some(old) = block.body.attribute("source") {
        return Some(Edit::new(old.value.span.range(), source));
    }
    let header = block.header.range().end;
    let rest = &text[header..block.span.range().end];
    let inside = header + rest.find('{').map_or(0, |at| at + 1);
    Some(Edit::insert(inside, format!("\n  source = {source}\n")))
}

pub fn source_block(source: &str) -> String {
    format!("terraform {{\n  source = {source}\n}}\n")
}

pub fn appending(text: &str, lines: &str) -> Edit {
    let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    Edit::insert(text.len(), gap.to_owned() + lines)
}
