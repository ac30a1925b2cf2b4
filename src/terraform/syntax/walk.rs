//! Finds the references in a piece of the tree.

use super::ast::{Body, Expr, ExprKind, Step, StepKind, TemplatePart};
use crate::base::diagnostic::Span;

/// Takes the name that starts a traversal, its steps, and the span of the whole.
/// The names that loops bind are passed too.
pub type Visit<'v, 'a> = dyn FnMut(&'a str, &'a [Step], Span) + 'v;

type VisitPart<'v, 'a> = dyn FnMut(&'a Expr) + 'v;

impl Body {
    pub fn references<'a>(&'a self, visit: &mut Visit<'_, 'a>) {
        for attribute in &self.attributes {
            attribute.value.references(visit);
        }
        for block in &self.blocks {
            block.body.references(visit);
        }
    }
}

impl Expr {
    pub fn references<'a>(&'a self, visit: &mut Visit<'_, 'a>) {
        match &self.kind {
            ExprKind::Variable(name) => visit(name, &[], self.span),
            ExprKind::Traversal(base, steps) if let ExprKind::Variable(name) = &base.kind => {
                visit(name, steps, self.span);
                in_steps(steps, &mut |key| key.references(visit));
            }
            _ => self.each_part(&mut |part| part.references(visit)),
        }
    }

    /// Visits the expressions directly inside this one.
    pub fn each_part<'a>(&'a self, visit: &mut VisitPart<'_, 'a>) {
        match &self.kind {
            ExprKind::Null
            | ExprKind::Bool(_)
            | ExprKind::Number(_)
            | ExprKind::String(_)
            | ExprKind::Variable(_) => {}
            ExprKind::Traversal(base, steps) => {
                visit(base);
                in_steps(steps, visit);
            }
            ExprKind::Template(parts) => in_template(parts, visit),
            ExprKind::Tuple(items) => {
                for part in items {
                    visit(part);
                }
            }
            ExprKind::Object(entries) => {
                for part in entries.iter().flat_map(|(key, value)| [key, value]) {
                    visit(part);
                }
            }
            ExprKind::Call(call) => {
                for part in &call.arguments {
                    visit(part);
                }
            }
            ExprKind::Unary(_, inner) | ExprKind::Parenthesized(inner) => visit(inner),
            ExprKind::Binary(_, left, right) => {
                for part in [&**left, right] {
                    visit(part);
                }
            }
            ExprKind::Conditional(parts) => {
                for part in &**parts {
                    visit(part);
                }
            }
            ExprKind::For(inner) => {
                let parts = [&inner.head.collection, &inner.value].into_iter();
                for part in parts.chain(&inner.key).chain(&inner.condition) {
                    visit(part);
                }
            }
        }
    }
}

fn in_steps<'a>(steps: &'a [Step], visit: &mut VisitPart<'_, 'a>) {
    for step in steps {
        match &step.kind {
            StepKind::Attribute(_) => {}
            StepKind::Index(key) => visit(key),
            StepKind::Splat(each) => in_steps(each, visit),
        }
    }
}

fn in_template<'a>(parts: &'a [TemplatePart], visit: &mut VisitPart<'_, 'a>) {
    for part in parts {
        match part {
            TemplatePart::Text(_) => {}
            TemplatePart::Interpolation(inner) => visit(inner),
            TemplatePart::If { condition, then, otherwise } => {
                visit(condition);
                in_template(then, visit);
                in_template(otherwise, visit);
            }
            TemplatePart::For { head, body } => {
                visit(&head.collection);
                in_template(body, visit);
            }
        }
    }
}
