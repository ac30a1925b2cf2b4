//! From what a variable is given to the value that a module sees.

use super::constraint::Constraint;
use super::error::Evaluated;
use super::scope::{Machine, NoNames};
use crate::config::Variable;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::value::Value;

/// Applies the default, `nullable` and the type. `None` is a variable with no value.
pub fn settle(
    declaration: &Variable,
    constraint: &Constraint,
    given: Option<(Value, Span)>,
    machine: &Machine<'_>,
) -> Evaluated<Option<Value>> {
    let name = &declaration.name;
    let fit = |value: &Value, span| {
        constraint.apply(value).map_err(|fault| {
            let message =
                format!("the value does not fit the type of variable `{name}`: {}", fault.message);
            Diagnostic::error(Code::InvalidVariable, message).at(span)
        })
    };
    let default = || -> Evaluated<Option<Value>> {
        let Some(default) = &declaration.default else { return Ok(None) };
        Ok(Some(fit(&machine.evaluate(default, &NoNames)?, default.span)?))
    };
    let Some((value, span)) = given else { return default() };
    let value = fit(&value, span)?;
    if declaration.nullable || value.null_test().as_bool() == Some(false) {
        return Ok(Some(value));
    }
    match default()? {
        Some(default) => Ok(Some(value.or_default(default))),
        None if value.is_null() => {
            let message = format!("variable `{name}` is not nullable, but is given null");
            Err(Diagnostic::error(Code::InvalidVariable, message).at(span).into())
        }
        None => Ok(Some(value)),
    }
}
