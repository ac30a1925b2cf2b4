//! Finds the references in a piece of the tree.

use super::ast::{Body, Expr, ExprKind, Step, StepKind, TemplatePart};
use crate::diagnostic::Span;

/// Takes the name that starts a traversal, its steps, and the span of the whole.
/// The names that loops bind are passed too.
pub type Visit<'v, 'a> = dyn FnMut(&'a str, &'a [Step], Span) + 'v;

impl Body {
    pub fn references<'a>(&'a self, visit: &mut Visit<'_, 'a>) {
        self.attributes.iter().for_each(|attribute| attribute.value.references(visit));
        self.blocks.iter().for_each(|block| block.body.references(visit));
    }
}

impl Expr {
    pub fn references<'a>(&'a self, visit: &mut Visit<'_, 'a>) {
        let mut each = |inner: &'a Self| inner.references(visit);
        match &self.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_) => {}
            ExprKind::Variable(name) => visit(name, &[], self.span),
            ExprKind::Traversal(base, steps) => {
                match &base.kind {
                    ExprKind::Variable(name) => visit(name, steps, self.span),
                    _ => each(base),
                }
                in_steps(steps, visit);
            }
            ExprKind::Template(parts) => in_template(parts, visit),
            ExprKind::Tuple(items) => items.iter().for_each(each),
            ExprKind::Object(entries) => {
                entries.iter().flat_map(|(key, value)| [key, value]).for_each(each)
            }
            ExprKind::Call(call) => call.arguments.iter().for_each(each),
            ExprKind::Unary(_, inner) | ExprKind::Parenthesized(inner) => each(inner),
            ExprKind::Binary(_, left, right) => [&**left, right].into_iter().for_each(each),
            ExprKind::Conditional(parts) => parts.iter().for_each(each),
            ExprKind::For(inner) => {
                let parts = [&inner.head.collection, &inner.value].into_iter();
                parts.chain(&inner.key).chain(&inner.condition).for_each(each);
            }
        }
    }
}

fn in_steps<'a>(steps: &'a [Step], visit: &mut Visit<'_, 'a>) {
    for step in steps {
        match &step.kind {
            StepKind::Attribute(_) => {}
            StepKind::Index(key) => key.references(visit),
            StepKind::Splat(each) => in_steps(each, visit),
        }
    }
}

fn in_template<'a>(parts: &'a [TemplatePart], visit: &mut Visit<'_, 'a>) {
    for part in parts {
        match part {
            TemplatePart::Text(_) => {}
            TemplatePart::Interpolation(inner) => inner.references(visit),
            TemplatePart::If { condition, then, otherwise } => {
                condition.references(visit);
                in_template(then, visit);
                in_template(otherwise, visit);
            }
            TemplatePart::For { head, body } => {
                head.collection.references(visit);
                in_template(body, visit);
            }
        }
    }
}
