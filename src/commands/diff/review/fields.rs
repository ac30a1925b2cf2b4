//! A changed object as the lines of a diff.

use serde_json::Value as Json;

use super::compare::Change;
use crate::base::line_diff;
use crate::base::words::printable;
use crate::convert::kubernetes::change::{FieldChange, Side};

const LONGEST_LINE: usize = 400;
const LONGEST_TEXT: usize = 160;
const LEAD: usize = 30;

/// Each line starts with `+`, `-` or a space, and is printable.
pub fn lines(change: &Change) -> Vec<String> {
    let remarks = change.remarks().into_iter().map(|remark| (' ', remark));
    let lines = remarks.chain(change.fields.iter().flat_map(of_field));
    lines
        .map(|(sign, text)| format!("{sign} {}", shortened(&printable(&text), LONGEST_LINE)))
        .collect()
}

pub fn shortened(text: &str, longest: usize) -> String {
    let end = text.floor_char_boundary(longest);
    format!("{}{}", &text[..end], if end < text.len() { "…" } else { "" })
}

fn of_field(field: &FieldChange) -> Vec<(char, String)> {
    let path = &field.path;
    match (&field.before, &field.after) {
        (Side::Shown(Json::String(old)), Side::Shown(Json::String(new)))
            if old.contains('\n') || new.contains('\n') =>
        {
            [(' ', format!("{path}:"))].into_iter().chain(of_text(old, new)).collect()
        }
        (Side::Shown(Json::String(old)), Side::Shown(Json::String(new))) => {
            let same = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
            // A long text is shown from shortly before its first difference.
            let is_long = old.len().max(new.len()) > LONGEST_TEXT;
            let from = old.floor_char_boundary(if is_long { same.saturating_sub(LEAD) } else { 0 });
            let side = |text: &str| {
                let text = Json::from(shortened(&text[from..], LONGEST_TEXT));
                format!("{path}: {}{text}", if from > 0 { "…" } else { "" })
            };
            vec![('-', side(old)), ('+', side(new))]
        }
        (Side::Hidden, Side::Hidden) => vec![(' ', format!("{path}: (hidden) changes"))],
        (before, after) => [('-', before), ('+', after)]
            .into_iter()
            .filter(|(_, side)| **side != Side::Absent)
            .map(|(sign, side)| (sign, format!("{path}: {side}")))
            .collect(),
    }
}

fn of_text(old: &str, new: &str) -> Vec<(char, String)> {
    let mut lines = Vec::new();
    for hunk in line_diff::hunks(old, new, 1) {
        lines.extend((!lines.is_empty()).then(|| (' ', "  …".to_owned())));
        for (sign, line) in hunk.lines {
            lines.push((sign, format!("  {}", line.trim_end_matches('\n'))));
        }
    }
    lines
}
