//! Takes entries out of a map that is written as an object, or as a `merge` with objects in it.

use crate::commands::handover::rewrite::removal::{without_arguments, without_items};
use crate::commands::handover::rewrite::text::{Edit, own_lines};
use crate::terraform::syntax::ast::{Attribute, Body, Expr, ExprKind};

/// The entries whose names are written out.
pub fn written_in(map: &Expr) -> Vec<Attribute> {
    match merged(map) {
        Some(maps) => maps.iter().flat_map(written_in).collect(),
        None => entries_of(map).unwrap_or_default(),
    }
}

/// `attribute` is one of `body`. It goes too if nothing is left of its map.
pub fn without_entries(
    text: &str,
    body: &Body,
    attribute: &Attribute,
    is_gone: &dyn Fn(&Attribute) -> bool,
) -> Vec<Edit> {
    if is_emptied(&attribute.value, is_gone) {
        return without_arguments(text, body, &|other| other.name == attribute.name);
    }
    in_map(text, &attribute.value, is_gone)
}

fn in_map(text: &str, map: &Expr, is_gone: &dyn Fn(&Attribute) -> bool) -> Vec<Edit> {
    let Some(maps) = merged(map) else { return in_object(text, map, is_gone) };
    let gone: Vec<bool> = maps.iter().map(|map| is_emptied(map, is_gone)).collect();
    let staying: Vec<&Expr> = maps.iter().filter(|map| !is_emptied(map, is_gone)).collect();
    let mut edits: Vec<Edit> = staying.iter().flat_map(|map| in_map(text, map, is_gone)).collect();
    let whole = map.span.range();
    match staying[..] {
        // Only on the call's own lines is its indent right without the call.
        [only]
            if gone.contains(&true)
                && text[only.span.range().end..whole.end].trim_end_matches(')').is_empty() =>
        {
            edits.push(Edit::new(whole.start..only.span.range().start, ""));
            edits.push(Edit::new(only.span.range().end..whole.end, ""));
        }
        _ => edits.extend(without_items(text, maps, &gone)),
    }
    edits
}

fn in_object(text: &str, object: &Expr, is_gone: &dyn Fn(&Attribute) -> bool) -> Vec<Edit> {
    let Some(entries) = entries_of(object) else { return Vec::new() };
    let has_own_lines = |entry: &Attribute| {
        let range = entry.span.range();
        own_lines(text, range.start..range.start + text[range].trim_end().len()).is_some()
    };
    if entries.iter().all(has_own_lines) {
        return without_arguments(text, &Body { attributes: entries, blocks: Vec::new() }, is_gone);
    }
    let gone: Vec<bool> = entries.iter().map(is_gone).collect();
    let items: Vec<Expr> =
        entries.into_iter().map(|entry| Expr { span: entry.span, ..entry.value }).collect();
    without_items(text, &items, &gone)
}

fn is_emptied(map: &Expr, is_gone: &dyn Fn(&Attribute) -> bool) -> bool {
    if let Some(maps) = merged(map) {
        return !maps.is_empty() && maps.iter().all(|map| is_emptied(map, is_gone));
    }
    entries_of(map).is_some_and(|entries| !entries.is_empty() && entries.iter().all(is_gone))
}

fn merged(map: &Expr) -> Option<&[Expr]> {
    match &map.kind {
        ExprKind::Call(call) if &*call.name == "merge" && !call.expands_last => {
            Some(&call.arguments)
        }
        _ => None,
    }
}

/// An entry with a computed key has an empty name.
fn entries_of(object: &Expr) -> Option<Vec<Attribute>> {
    let ExprKind::Object(entries) = &object.kind else { return None };
    let attribute = |(key, value): &(Expr, Expr)| Attribute {
        name: key.as_text().cloned().unwrap_or_default(),
        value: value.clone(),
        span: key.span.to(value.span),
    };
    Some(entries.iter().map(attribute).collect())
}
