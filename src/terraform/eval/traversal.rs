//! References, attributes, indexes and splats.

use super::error::{Errors, Evaluated};
use super::expression::{At, invalid};
use super::iteration::{assemble_list, iterate};
use super::scope::Frame;
use super::{operators, substitute};
use crate::base::diagnostic::Span;
use crate::terraform::syntax::ast::{Expr, ExprKind, Step, StepKind};
use crate::terraform::value::{Data, External, Formula, SequenceKind, Type, Value};

impl Frame<'_> {
    pub fn traversal(self, base: &Expr, steps: &[Step], span: Span) -> Evaluated {
        let (start, used) = match &base.kind {
            ExprKind::Variable(name) => match self.bound(name) {
                Some(value) => (value, 0),
                None => self.scope.resolve(name, steps, span)?,
            },
            _ => (self.evaluate(base)?, 0),
        };
        self.follow(start, &steps[used..])
    }

    fn follow(self, start: Value, steps: &[Step]) -> Evaluated {
        steps.iter().try_fold(start, |value, step| {
            let (part, name) = match &step.kind {
                StepKind::Attribute(name) => {
                    (operators::attribute(&value, name).at(step.span)?, name.clone())
                }
                StepKind::Splat(each) => return self.splat(&value, each, step.span),
                StepKind::Index(key) => {
                    let key = self.evaluate(key)?;
                    let part = substitute::index(&value, &key).at(step.span)?;
                    let Data::String(name) = key.data() else { return Ok(part) };
                    (part, name.clone())
                }
            };
            let Some(root) = external_under(&part) else { return Ok(part) };
            let is_secret = self.scope.is_secret(root, &name);
            let part = self.scope.judged(part.sensitive_if(is_secret));
            Ok(self.scope.fetched(&part).unwrap_or(part))
        })
    }

    fn splat(self, value: &Value, steps: &[Step], span: Span) -> Evaluated {
        value.map_branches(&mut |value| {
            let items = match value.data() {
                Data::Null(ty) if ty.is_sequence() => {
                    return Err(invalid("a splat cannot be applied to a null list", span));
                }
                Data::Null(_) => Value::tuple([]),
                Data::Sequence(_) => value.clone(),
                Data::Unknown(unknown) if unknown.ty.is_sequence() => value.clone(),
                Data::Unknown(unknown) if unknown.ty == Type::Dynamic => {
                    Value::unknown(Type::list(Type::Dynamic), Formula::Splat(value.clone()))
                }
                Data::Unknown(_) => {
                    self.machine.null_tested.borrow_mut().push(value.clone());
                    Value::conditional(
                        value.null_test(),
                        Value::tuple([]),
                        Value::tuple([value.clone()]),
                    )
                }
                _ => Value::tuple([value.clone()]),
            };
            let results = Errors::gather(iterate(&items).at(span)?.into_iter().map(|item| {
                let result = item.unless_deferred(self.follow(item.element.clone(), steps))?;
                Ok((item.guards, result))
            }))?;
            let result = assemble_list(results).at(span)?;
            // A list or a set gives a list; anything else gives a tuple.
            Ok(match (items.data(), result.as_items()) {
                (Data::Sequence(source), Some(results)) if source.kind != SequenceKind::Tuple => {
                    Value::list(result.ty().element(), results.to_vec())
                }
                _ => result,
            })
        })
    }
}

/// What stays in Terraform and has this value as a part.
fn external_under(value: &Value) -> Option<&External> {
    match value.formula()? {
        Formula::External(external) => Some(external),
        Formula::Index(whole, _) | Formula::Splat(whole) => external_under(whole),
        Formula::Element(over) => external_under(&over.collection),
        _ => None,
    }
}
