//! `try` and `can`. An unknown is never an error, but it may become one; where that can be told
//! from its formula, the result is a conditional that Helm can compute.

use super::error::Evaluated;
use super::expression::invalid;
use super::operators;
use super::scope::Frame;
use crate::base::diagnostic::Span;
use crate::terraform::syntax::ast::{BinaryOperator, Expr};
use crate::terraform::value::{Data, Formula, Operation, Type, Value};

impl Frame<'_> {
    pub fn first_success(self, candidates: &[Expr], span: Span) -> Evaluated {
        let Some((first, rest)) = candidates.split_first() else {
            return Err(invalid("`try` needs an argument", span));
        };
        let value = match self.evaluate(first) {
            Err(errors) if errors.is_catchable() && !rest.is_empty() => {
                return self.first_success(rest, span);
            }
            result => result?,
        };
        let fails = failure_test(&value);
        if rest.is_empty() || fails.as_ref().and_then(Value::as_bool) == Some(false) {
            return Ok(value);
        }
        let fallback = self.first_success(rest, span).or_else(super::Errors::deferred)?;
        Ok(match (fails, value.formula()) {
            (_, Some(Formula::Conditional(condition, then, otherwise)))
                if otherwise.is_failure() && then.is_wholly_known() =>
            {
                Value::conditional(condition.clone(), then.clone(), fallback)
                    .sensitive_if(value.is_sensitive())
            }
            (Some(fails), _) => Value::conditional(fails.negated(), value, fallback),
            (None, _) => {
                let ty = if value.ty() == fallback.ty() { value.ty() } else { Type::Dynamic };
                Value::call(Operation::Try, ty, vec![value, fallback])
            }
        })
    }

    pub fn succeeds(self, arguments: &[Expr], span: Span) -> Evaluated {
        let [argument] = arguments else { return Err(invalid("`can` takes 1 argument", span)) };
        match self.evaluate(argument) {
            Ok(value) => Ok(failure_test(&value).map_or_else(
                || Value::call(Operation::Can, Type::Bool, vec![value.clone()]),
                |fails| fails.negated(),
            )),
            Err(errors) if errors.is_catchable() => Ok(false.into()),
            Err(errors) => Err(errors),
        }
    }
}

/// A bool that tells whether computing the value will fail, or `None` if there is no telling.
fn failure_test(value: &Value) -> Option<Value> {
    let formula = match value.data() {
        _ if value.is_wholly_known() => return Some(false.into()),
        Data::Sequence(sequence) => return any(sequence.items.iter().map(failure_test)),
        Data::Mapping(mapping) => return any(mapping.entries.values().map(failure_test)),
        _ => value.formula()?,
    };
    let null_or_failing = |operand: &Value| any([failure_test(operand), Some(operand.null_test())]);
    match formula {
        Formula::Variable(_) | Formula::External(_) | Formula::Key(_) | Formula::Element(_) => {
            Some(false.into())
        }
        Formula::Fails(_) => Some(true.into()),
        Formula::Index(whole, key) => {
            any([null_or_failing(whole), null_or_failing(key), lacks(whole, key)])
        }
        Formula::Text(parts) => any(parts.iter().map(null_or_failing)),
        Formula::Binary(BinaryOperator::Equal | BinaryOperator::NotEqual, left, right) => {
            any([failure_test(left), failure_test(right)])
        }
        Formula::Convert(operand) if value.ty() == Type::String && operand.ty().is_primitive() => {
            failure_test(operand)
        }
        Formula::Conditional(condition, then, otherwise) => {
            let branch_fails =
                Value::choice(condition.clone(), failure_test(then)?, failure_test(otherwise)?);
            any([failure_test(condition), Some(branch_fails)])
        }
        _ => None,
    }
}

fn lacks(whole: &Value, key: &Value) -> Option<Value> {
    match whole.ty() {
        Type::Object(_) | Type::Tuple(_) if key.is_wholly_known() => Some(false.into()),
        Type::Map(_) | Type::Object(_) if key.ty() == Type::String => {
            let keys = Value::call(Operation::Keys, Type::list(Type::String), vec![whole.clone()]);
            Some(Value::call(Operation::Contains, Type::Bool, vec![keys, key.clone()]).negated())
        }
        Type::List(_) if key.as_number()?.to_i64()? >= 0 => {
            let length = Value::call(Operation::Length, Type::Number, vec![whole.clone()]);
            operators::binary(BinaryOperator::LessOrEqual, &length, key).ok()
        }
        _ => None,
    }
}

fn any(tests: impl IntoIterator<Item = Option<Value>>) -> Option<Value> {
    tests.into_iter().try_fold(Value::from(false), |so_far, test| {
        let test = test?;
        match (so_far.as_bool(), test.as_bool()) {
            (Some(false), _) => Some(test),
            (_, Some(false)) => Some(so_far),
            _ => operators::binary(BinaryOperator::Or, &so_far, &test).ok(),
        }
    })
}
