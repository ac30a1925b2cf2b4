//! From what a variable is given to the value that a module sees.

use std::rc::Rc;

use super::constraint::Constraint;
use super::error::Evaluated;
use super::scope::{Machine, NoNames};
use crate::base::diagnostic::{Code, Diagnostic, Exposure, Span};
use crate::terraform::config::{Assigned, Variable};
use crate::terraform::syntax::{self, ast::Expr};
use crate::terraform::value::{Type, Value};

/// Applies the default, `nullable` and the type. `None` is a variable with no value.
pub fn settle(
    declaration: &Variable,
    constraint: &Constraint,
    given: Option<(Value, Span)>,
    machine: &Machine<'_>,
) -> Evaluated<Option<Value>> {
    let name = &declaration.name;
    let fit = |value: &Value, span| -> Evaluated {
        machine.spend_on(value, span)?;
        constraint.apply(value).map_err(|fault| {
            // The fault names keys, which may be secret too.
            let marked =
                || constraint.apply(&value.clone().sensitive_if(declaration.sensitive)).err();
            let cause = marked().unwrap_or(fault).message;
            let message = format!("the value does not fit the type of variable `{name}`: {cause}");
            Diagnostic::error(Code::InvalidVariable, message).at(span).into()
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
/// The value that a var file, the environment or the command line gives to a root variable.
pub fn assigned(
    declaration: &Variable,
    constraint: &Constraint,
    assigned: &Assigned,
    machine: &Machine<'_>,
) -> Evaluated<(Value, Span)> {
    match assigned {
        Assigned::Expression(expression) => Ok((given(expression, machine)?, expression.span)),
        Assigned::Value(value) => Ok((value.clone(), declaration.header)),
        // Terraform takes the text as it is, unless the declared type calls for more.
        Assigned::Text(text)
            if declaration.constraint.is_none() || Type::is_primitive(&constraint.ty()) =>
        {
            Ok((text.as_str().into(), declaration.header))
        }
        Assigned::Text(text) => {
            let place = format!("<value of var.{}>", declaration.name);
            let file = machine.sources.add(place, Rc::from(text.as_str()), Exposure::Confidential);
            let expression = syntax::parse_expression(file, text)?;
            Ok((given(&expression, machine)?, declaration.header))
        }
    }
}

/// What reads as the name of a function may be a secret that lacks its quotes.
fn given(expression: &Expr, machine: &Machine<'_>) -> Evaluated {
    machine.evaluate(expression, &NoNames).map_err(|errors| {
        if errors.diagnostics().iter().all(|error| error.code != Code::UnknownFunction) {
            return errors;
        }
        let error = Diagnostic::error(Code::UnknownFunction, "a function is not allowed here");
        error.at(expression.span).hint("put text in double quotes").into()
    })
}
