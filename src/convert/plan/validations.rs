//! The parts of a variable's `validation` blocks that a JSON Schema can say exactly.

use serde_json::{Value as Json, json};

use crate::convert::template::{LiveVariable, Validated};
use crate::terraform::config::Variable;
use crate::terraform::syntax::ast::{BinaryOperator, Expr, ExprKind, StepKind, UnaryOperator};
use crate::terraform::value::{Path, PathStep, Type};

/// A rule that one of the given values breaks is left out: a default need not be valid.
pub fn carried_over(declaration: &Variable, live: &LiveVariable) -> Vec<(Path, Validated)> {
    let reader = Reader { name: &declaration.name, ty: live.constraint.ty() };
    let mut rules = Vec::new();
    for validation in &declaration.validations {
        reader.add(&validation.condition, &mut rules);
    }
    rules.retain(|(path, rule)| {
        live.samples.iter().filter_map(|sample| sample.part(path)).all(|part| rule.admits(&part))
    });
    rules
}

struct Reader<'r> {
    name: &'r str,
    /// As it is declared.
    ty: Type,
}

impl Reader<'_> {
    fn add(&self, condition: &Expr, rules: &mut Vec<(Path, Validated)>) {
        match &condition.bare().kind {
            ExprKind::Binary(BinaryOperator::And, left, right) => {
                self.add(left, rules);
                self.add(right, rules);
            }
            // A rule says nothing of null.
            ExprKind::Binary(BinaryOperator::Or, left, right)
                if let Some(tested) = self.null_test(left) =>
            {
                let mut inner = Vec::new();
                self.add(right, &mut inner);
                rules.extend(inner.into_iter().filter(|(path, _)| path.0.starts_with(&tested.0)));
            }
            _ => {
                let choices =
                    self.choices(condition).map(|(path, all)| (path, Validated::OneOf(all)));
                rules.extend(
                    choices.or_else(|| self.bound(condition)).or_else(|| self.pattern(condition)),
                );
            }
        }
    }

    /// `var.NAME.a.b`, with its declared type.
    fn place(&self, expression: &Expr) -> Option<(Path, Type)> {
        let ExprKind::Traversal(root, steps) = &expression.bare().kind else { return None };
        let mut names = steps.iter().map(|step| match &step.kind {
            StepKind::Attribute(name) => Some(name),
            _ => None,
        });
        if !matches!(&root.kind, ExprKind::Variable(root) if &**root == "var")
            || &**names.next()?? != self.name
        {
            return None;
        }
        let mut path = Path::default();
        let mut ty = self.ty.clone();
        for name in names {
            let Type::Object(attributes) = &ty else { return None };
            ty = attributes.get(name?)?.clone();
            path.0.push(PathStep::from(name?));
        }
        Some((path, ty))
    }

    fn null_test(&self, condition: &Expr) -> Option<Path> {
        let ExprKind::Binary(BinaryOperator::Equal, left, right) = &condition.bare().kind else {
            return None;
        };
        matches!(right.kind, ExprKind::Null).then(|| Some(self.place(left)?.0))?
    }

    /// `contains([...], x)`, or `x == a || x == b`.
    fn choices(&self, condition: &Expr) -> Option<(Path, Vec<Json>)> {
        let (subject, choices) = match &condition.bare().kind {
            ExprKind::Binary(BinaryOperator::Or, left, right) => {
                let (path, mut choices) = self.choices(left)?;
                let (other, more) = self.choices(right)?;
                choices.extend(more);
                return (path == other).then_some((path, choices));
            }
            ExprKind::Binary(BinaryOperator::Equal, subject, choice) => {
                (&**subject, std::slice::from_ref(&**choice))
            }
            _ => {
                let [list, subject] = arguments(condition, "contains")? else { return None };
                let ExprKind::Tuple(choices) = &list.bare().kind else { return None };
                (subject, &choices[..])
            }
        };
        let (path, ty) = self.place(subject)?;
        let literal = |choice: &Expr| match ty {
            Type::String => choice.as_text().map(|text| json!(&**text)),
            Type::Number => whole_number(choice).map(Json::from),
            _ => None,
        };
        Some((path, choices.iter().map(literal).collect::<Option<_>>()?))
    }

    /// `x >= 1`, either way round.
    fn bound(&self, condition: &Expr) -> Option<(Path, Validated)> {
        let ExprKind::Binary(operator, left, right) = &condition.bare().kind else { return None };
        let is_mirrored = whole_number(left).is_some();
        let (subject, limit) = if is_mirrored { (right, left) } else { (left, right) };
        let (path, Type::Number) = self.place(subject)? else { return None };
        let limit = whole_number(limit)?;
        let rule = match (operator, is_mirrored) {
            (BinaryOperator::GreaterOrEqual, false) | (BinaryOperator::LessOrEqual, true) => {
                Validated::AtLeast(limit)
            }
            (BinaryOperator::LessOrEqual, false) | (BinaryOperator::GreaterOrEqual, true) => {
                Validated::AtMost(limit)
            }
            (BinaryOperator::Greater, false) | (BinaryOperator::Less, true) => {
                Validated::Above(limit)
            }
            (BinaryOperator::Less, false) | (BinaryOperator::Greater, true) => {
                Validated::Below(limit)
            }
            _ => return None,
        };
        Some((path, rule))
    }

    /// `can(regex(p, x))`, or `length(regexall(p, x)) > 0`. Helm's patterns are Go's too.
    fn pattern(&self, condition: &Expr) -> Option<(Path, Validated)> {
        let search = match &condition.bare().kind {
            ExprKind::Binary(BinaryOperator::Greater, count, zero)
                if whole_number(zero) == Some(0) =>
            {
                arguments(arguments(count, "length")?.first()?, "regexall")?
            }
            _ => arguments(arguments(condition, "can")?.first()?, "regex")?,
        };
        let [pattern, subject] = search else { return None };
        let (path, Type::String) = self.place(subject)? else { return None };
        Some((path, Validated::Matches(pattern.as_text()?.clone())))
    }
}

fn arguments<'e>(expression: &'e Expr, function: &str) -> Option<&'e [Expr]> {
    let ExprKind::Call(call) = &expression.bare().kind else { return None };
    (&*call.name == function && !call.expands_last).then_some(&call.arguments)
}

fn whole_number(expression: &Expr) -> Option<i32> {
    match &expression.bare().kind {
        ExprKind::Number(digits) => digits.parse().ok(),
        ExprKind::Unary(UnaryOperator::Negate, inner) => whole_number(inner)?.checked_neg(),
        _ => None,
    }
}
