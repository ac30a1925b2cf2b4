//! Takes blocks, arguments and entries out of a file, and leaves it as `terraform fmt` would.

use std::ops::Range;

use super::text::{
    Edit, line_after, line_before, line_start, own_lines, past_blank_lines, with_comments,
};
use crate::terraform::syntax::ast::{Attribute, Block, Body, Expr, ExprKind};

/// Top-level blocks, each with the comments right above it.
pub fn without_blocks(text: &str, body: &Body, is_gone: &dyn Fn(&Block) -> bool) -> Vec<Edit> {
    let mut gone: Vec<Range<usize>> = Vec::new();
    let mut floor = 0;
    for block in &body.blocks {
        if is_gone(block) {
            let whole = with_comments(text, block.span.range(), floor);
            let end = past_blank_lines(text, whole.end);
            let start = gone.pop_if(|last| last.end == whole.start).unwrap_or(whole).start;
            gone.push(start..end);
        }
        floor = block.span.range().end;
    }
    let mut edits = Vec::new();
    for mut range in gone {
        while range.end == text.len() && is_blank_line(line_before(text, range.start)) {
            range.start -= line_before(text, range.start).len();
        }
        edits.push(Edit::new(range, ""));
    }
    edits
}

/// Arguments of one body, each with the comments right above it. Their neighbours close up.
pub fn without_arguments(
    text: &str,
    body: &Body,
    is_gone: &dyn Fn(&Attribute) -> bool,
) -> Vec<Edit> {
    let mut gone: Vec<Range<usize>> = Vec::new();
    for attribute in body.attributes.iter().filter(|attribute| is_gone(attribute)) {
        let own = attribute.span.range();
        let ends =
            body.attributes.iter().map(|it| it.span).chain(body.blocks.iter().map(|it| it.span));
        let floor = ends.map(|span| span.range().end).filter(|end| *end <= own.start).max();
        let lines = with_comments(text, trimmed(text, own), floor.unwrap_or(0));
        let joins = |last: &mut Range<usize>| {
            last.end <= lines.start && text[last.end..lines.start].trim().is_empty()
        };
        let start = gone.pop_if(joins).map_or(lines.start, |last| last.start);
        gone.push(start..lines.end);
    }
    let gone: Vec<_> = gone.into_iter().map(|lines| with_spare_blank_line(text, lines)).collect();
    let staying: Vec<_> = body.attributes.iter().filter(|attribute| !is_gone(attribute)).collect();
    let mut edits = realigned(text, &staying, &gone);
    edits.extend(gone.into_iter().map(|range| Edit::new(range, "")));
    edits
}

/// A heredoc's span may hold its last line break.
fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    range.start..range.start + text[range].trim_end().len()
}

fn with_spare_blank_line(text: &str, lines: Range<usize>) -> Range<usize> {
    if line_start(text, lines.start) != lines.start {
        return lines;
    }
    let before = line_before(text, lines.start);
    let after = line_after(text, lines.end);
    if is_blank_line(before) && (after.trim().is_empty() || after.trim() == "}") {
        lines.start - before.len()..lines.end
    } else if is_blank_line(after) && (before.is_empty() || before.trim_end().ends_with('{')) {
        lines.start..lines.end + after.len()
    } else {
        lines
    }
}

/// The equals signs of each run of arguments that had a neighbour taken away.
fn realigned(text: &str, staying: &[&Attribute], gone: &[Range<usize>]) -> Vec<Edit> {
    let mut runs: Vec<(Range<usize>, Vec<&Attribute>)> = Vec::new();
    for attribute in staying {
        let Some(lines) = own_lines(text, trimmed(text, attribute.span.range())) else { continue };
        let value = text[attribute.value.span.range()].trim_end();
        if value.contains('\n') && !value.starts_with("<<") {
            continue;
        }
        match runs.last_mut() {
            Some((run, members))
                if run.end == lines.start || gone.contains(&(run.end..lines.start)) =>
            {
                run.end = lines.end;
                members.push(attribute);
            }
            _ => runs.push((lines, vec![attribute])),
        }
    }
    let mut edits = Vec::new();
    for (run, members) in runs {
        if !gone.iter().any(|range| range.start <= run.end && run.start <= range.end) {
            continue;
        }
        let width = members.iter().map(|it| it.name.chars().count()).max().unwrap_or_default();
        for Attribute { name, value, span } in members {
            let start = span.range().start;
            let Some(sign) = text[start..value.span.range().start].find('=') else { continue };
            if text[start..start + sign].trim_end() == &**name {
                edits.push(Edit::new(start..start + sign, format!("{name:width$} ")));
            }
        }
    }
    edits
}

/// Entries of a JSON object or items of a JSON array, by their positions.
pub fn without_json_parts(whole: &Expr, is_gone: &dyn Fn(usize) -> bool) -> Vec<Edit> {
    let parts: Vec<Range<usize>> = match &whole.kind {
        ExprKind::Object(entries) => {
            entries.iter().map(|(key, value)| key.span.to(value.span).range()).collect()
        }
        ExprKind::Tuple(items) => items.iter().map(|item| item.span.range()).collect(),
        _ => Vec::new(),
    };
    let Some(last) = parts.last() else { return Vec::new() };
    let Some(last_kept) = (0..parts.len()).rfind(|at| !is_gone(*at)) else {
        let outer = whole.span.range();
        return vec![Edit::new(outer.start + 1..outer.end - 1, "")];
    };
    let mut edits = Vec::new();
    for at in (0..last_kept).filter(|at| is_gone(*at)) {
        edits.push(Edit::new(parts[at].start..parts[at + 1].start, ""));
    }
    if last_kept + 1 < parts.len() {
        edits.push(Edit::new(parts[last_kept].end..last.end, ""));
    }
    edits
}

/// Items of an HCL list. `gone` has an entry for each.
pub fn without_items(text: &str, items: &[Expr], gone: &[bool]) -> Vec<Edit> {
    let last_kept = gone.iter().rposition(|is_gone| !is_gone);
    let mut edits = Vec::new();
    for (at, item) in items.iter().enumerate().filter(|(at, _)| gone[*at]) {
        let own = item.span.range();
        if let Some(lines) = own_lines(text, own.clone()) {
            edits.push(Edit::new(lines, ""));
            continue;
        }
        let rest = text[own.end..].trim_start_matches(' ');
        let after = rest.strip_prefix(',').map_or(rest, |it| it.trim_start_matches(' '));
        let end = text.len() - after.len();
        let range = match text[..own.start].trim_end_matches(' ').strip_suffix(',') {
            Some(before) if last_kept.is_none() => before.len()..end,
            Some(before) if last_kept < Some(at) => before.len()..own.end,
            _ => own.start..end,
        };
        edits.push(Edit::new(range, ""));
    }
    edits
}

fn is_blank_line(line: &str) -> bool {
    !line.is_empty() && line.trim().is_empty()
}
