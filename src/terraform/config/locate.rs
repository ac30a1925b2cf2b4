//! Finds the source of a part of a resource's arguments.

use super::Resource;
use crate::base::diagnostic::Span;
use crate::terraform::syntax::ast::{Block, Body, Expr, ExprKind};
use crate::terraform::value::{Path, PathStep};

impl Resource {
    /// The innermost piece of this block that is known to hold a path of its evaluated arguments.
    pub fn span_of(&self, path: &Path) -> Span {
        in_body(&self.body, &path.0).unwrap_or(self.header)
    }
}

fn in_body(body: &Body, steps: &[PathStep]) -> Option<Span> {
    let [PathStep::Key(name), rest @ ..] = steps else { return None };
    if let Some(attribute) = body.attribute(name) {
        return Some(in_expression(&attribute.value, rest).unwrap_or(attribute.span));
    }
    let is_dynamic =
        |block: &Block| &*block.kind == "dynamic" && block.labels.first() == Some(name);
    let blocks: Vec<_> = body.blocks.iter().filter(|b| b.kind == *name || is_dynamic(b)).collect();
    let (index, rest) = match rest {
        [PathStep::Index(index), rest @ ..] => (*index, rest),
        _ => (0, rest),
    };
    // From the first `dynamic` block on, an index no longer tells which block it came from.
    let last = blocks.iter().position(|block| is_dynamic(block)).unwrap_or(index);
    let block = *blocks.get(index.min(last))?;
    let content = if is_dynamic(block) { block.body.blocks_of("content").next()? } else { block };
    Some(in_body(&content.body, rest).unwrap_or(block.header))
}

fn in_expression(expression: &Expr, steps: &[PathStep]) -> Option<Span> {
    let (step, rest) = steps.split_first()?;
    let (inner, span) = match (&expression.kind, step) {
        (ExprKind::Parenthesized(inner), _) => return in_expression(inner, steps),
        (ExprKind::Call(call), _)
            if matches!(&*call.name, "yamlencode" | "jsonencode" | "merge") =>
        {
            return call.arguments.iter().rev().find_map(|argument| in_expression(argument, steps));
        }
        (ExprKind::Tuple(items), PathStep::Index(index)) => {
            items.get(*index).map(|item| (item, item.span))?
        }
        (ExprKind::Object(entries), PathStep::Key(name)) => {
            let named = |key: &Expr| matches!(&key.kind, ExprKind::String(key) if key == name);
            let (key, value) = entries.iter().rfind(|(key, _)| named(key))?;
            (value, key.span.to(value.span))
        }
        _ => return None,
    };
    Some(in_expression(inner, rest).unwrap_or(span))
}
