//! The files of a module as they are written, before overrides and with every kind of block.

use std::rc::Rc;

use super::unreadable;
use crate::base::diagnostic::{Diagnostic, Exposure, FileId, Sources, Span};
use crate::base::files::{EntryKind, Files, is_terraform, path, read_text};
use crate::base::sorted::SortedMap;
use crate::terraform::syntax::ast::{Body, Step};
use crate::terraform::syntax::{BlockEnds, parse_body_without};

pub struct CodeFile {
    /// From the Terraform root.
    pub path: String,
    pub id: FileId,
    pub text: Rc<str>,
    /// Empty for JSON.
    pub body: Body,
}

impl CodeFile {
    pub fn all_in(
        files: &dyn Files,
        sources: &Sources,
        folder: &str,
    ) -> Result<Vec<Self>, Diagnostic> {
        Self::all_without(files, sources, folder, &[])
    }

    /// The blocks at `skipped` get empty bodies, which spares parsing them again.
    pub fn all_without(
        files: &dyn Files,
        sources: &Sources,
        folder: &str,
        skipped: &[Span],
    ) -> Result<Vec<Self>, Diagnostic> {
        let mut parsed: SortedMap<String, (Rc<str>, BlockEnds)> = SortedMap::new();
        for span in skipped {
            let file = sources.file(span.file);
            let entry = parsed.entry(file.path.clone());
            let (_, ends) = entry.or_insert_with(|| (Rc::clone(&file.text), BlockEnds::new()));
            ends.insert(span.range().start, span.range().end);
        }
        let mut found = Vec::new();
        for (name, kind) in files.list(folder).map_err(unreadable)? {
            if kind != EntryKind::File || !is_terraform(&name) {
                continue;
            }
            let path = path::join(folder, &name);
            let text = read_text(files, &path).map_err(unreadable)?;
            let place = files.stored_at(&path);
            let (text, ends) = match parsed.remove(&place) {
                Some((earlier, ends)) if earlier == text => (earlier, ends),
                _ => (text, BlockEnds::new()),
            };
            let id = sources.add(place, Rc::clone(&text), Exposure::Quotable);
            let mut file = Self { path, id, text, body: Body::default() };
            if !file.is_json() {
                file.body = parse_body_without(id, &file.text, &ends);
            }
            found.push(file);
        }
        Ok(found)
    }

    pub fn is_json(&self) -> bool {
        self.path.strip_suffix(".json").is_some()
    }
}

/// Whether a block does nothing unless something reads it.
pub fn is_passive(kind: &str) -> bool {
    matches!(kind, "variable" | "locals" | "output" | "data" | "terraform")
}

/// Visits the references for which a body needs a value, and so not those in its `depends_on`.
pub fn values_read<'a>(body: &'a Body, visit: &mut dyn FnMut(&'a str, &'a [Step])) {
    for attribute in body.attributes.iter().filter(|it| &*it.name != "depends_on") {
        attribute.value.references(&mut |root, steps, _| visit(root, steps));
    }
    for block in &body.blocks {
        block.body.references(&mut |root, steps, _| visit(root, steps));
    }
}
