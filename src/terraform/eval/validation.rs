//! Checks the validations of variables, and preconditions.

use super::module::{ModuleScope, Named};
use super::scope::Frame;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::terraform::config::{Validation, Variable};
use crate::terraform::value::{Type, Value};

impl ModuleScope<'_, '_> {
    /// The validations that fail, of those variables that have been used. Checking them afterwards
    /// lets a validation refer to anything, and keeps evaluation lazy.
    pub fn failed_validations(&self) -> Vec<Diagnostic> {
        let used = |variable: &&Variable| {
            self.here.values.finished(&Named::Variable(variable.name.clone())).is_some()
        };
        let variables = self.here.module.variables.values().filter(used);
        let failures = variables.flat_map(|variable| {
            let failed = variable
                .validations
                .iter()
                .filter_map(|validation| violation(self.frame(), validation));
            failed
                .map(|failure| failure.within(format!("{}var.{}", self.here.prefix, variable.name)))
        });
        failures.collect()
    }
}

/// The error for a validation or precondition that is certainly false.
pub(super) fn violation(frame: Frame<'_>, validation: &Validation) -> Option<Diagnostic> {
    let holds = match frame.evaluate_as(&validation.condition, &Type::Bool, "the condition") {
        Ok(holds) => holds,
        Err(errors) => return Some(errors.into_first()),
    };
    (holds.as_bool() == Some(false)).then(|| {
        let message = frame
            .evaluate(&validation.error_message)
            .ok()
            .filter(|message| !message.holds_secret());
        let message = message.as_ref().and_then(Value::as_str).map_or("", str::trim);
        let message = format!(
            "this condition does not hold{}{message}",
            if message.is_empty() { "" } else { ": " }
        );
        Diagnostic::error(Code::InvalidVariable, message).at(validation.condition.span)
    })
}
