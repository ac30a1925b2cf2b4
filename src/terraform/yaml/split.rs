//! Cuts text into documents as the providers do: by looking for `---`, without parsing.

use super::holes::{Masked, is_hole};
use crate::terraform::value::{Operation, Type, Value};

/// The `documents` of `kubectl_file_documents`. `None` if holes hide how many there are.
pub fn split_documents(text: &Value) -> Option<Vec<Value>> {
    let masked = Masked::new(text)?;
    let mut documents = Vec::new();
    let mut rest = &*masked.text;
    while !rest.is_empty() {
        let (part, after) = rest.split_once("\n---").unwrap_or((rest, ""));
        let dropped;
        (dropped, rest) = after.split_once('\n').unwrap_or((after, ""));
        if dropped.contains(is_hole) {
            return None;
        }
        let part = part.trim();
        if has_content(part)? {
            let document = masked.restore(part);
            documents.push(if part.starts_with(is_hole) || part.ends_with(is_hole) {
                Value::call(Operation::TrimSpace, Type::String, vec![document])
            } else {
                document
            });
        }
    }
    Some(documents)
}

/// What `split` gives for a separator of documents. `None` if holes hide how many there are.
pub fn split_at(text: &Value, separator: &str) -> Option<Vec<Value>> {
    let masked = Masked::new(text)?;
    Some(masked.text.split(separator).map(|part| masked.restore(part)).collect())
}

/// The parts that `manifest_decode` reads: the white space around each `---` goes with it.
pub(super) fn split_manifests(text: &Value) -> Option<Vec<Value>> {
    let masked = Masked::new(text)?;
    let body = masked.text.strip_prefix("---").map_or(&*masked.text, str::trim_start);
    let mut parts = body.split("\n---").enumerate().peekable();
    let mut documents = Vec::new();
    while let Some((index, part)) = parts.next() {
        let part = if index == 0 { part } else { part.trim_start() };
        let part = if parts.peek().is_some() { part.trim_end() } else { part };
        if has_content(part)? {
            documents.push(masked.restore(part));
        }
    }
    Some(documents)
}

/// Whether a document is more than comments. `None` if that is up to its holes.
fn has_content(document: &str) -> Option<bool> {
    let mut lines = document.lines().map(|line| line.trim_start_matches('\u{feff}').trim());
    let known = lines.any(|line| {
        let line = line.strip_prefix("---").unwrap_or(line);
        let line = line.trim_start_matches(|c: char| is_hole(c) || c.is_whitespace());
        !line.starts_with('#') && !matches!(line, "" | "{}" | "null" | "~" | "...")
    });
    (known || !document.contains(is_hole)).then_some(known)
}
