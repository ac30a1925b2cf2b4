//! Points a module call at a private copy.

use super::strip::removable;
use super::text::{Edit, line_after, line_before, literal, own_lines};
use crate::terraform::syntax::ast::Block;

/// A local source takes no `version`.
pub fn repoint(text: &str, call: &Block, source: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    let (old, version) = (call.body.attribute("source"), call.body.attribute("version"));
    if let Some(version) = version {
        let lines = removable(text, version).or_else(|| own_lines(text, version.span.range()));
        edits.push(Edit::new(lines.clone().unwrap_or(version.span.range()), ""));
        // The arguments that were aligned with it close up, if it was the longest.
        let is_argument =
            |line: &str| line.contains(" = ") && !line.trim_end().ends_with(['{', '[', '(']);
        let mut run = lines.unwrap_or_default();
        while is_argument(line_before(text, run.start)) {
            run.start -= line_before(text, run.start).len();
        }
        while !run.is_empty() && is_argument(line_after(text, run.end)) {
            run.end += line_after(text, run.end).len();
        }
        let others = (call.body.attributes.iter())
            .filter(|it| run.contains(&it.span.range().start) && it.name != version.name);
        let width = others.clone().map(|it| it.name.len()).max().unwrap_or_default();
        edits.extend(others.map(|it| {
            Edit::new(
                it.span.range().start..it.value.span.range().start,
                format!("{:width$} = ", it.name),
            )
        }));
    }
    edits.extend(old.map(|old| Edit::new(old.value.span.range(), literal(&source.into()))));
    edits
}
