//! Walks an expression's tree.

use std::rc::Rc;

use super::error::{Errors, Evaluated};
use super::scope::{Frame, past_limit};
use super::{functions, operators};
use crate::base::diagnostic::{Code, Diagnostic, Fault, Span};
use crate::base::limits;
use crate::terraform::syntax::ast::{BinaryOperator, Call, Expr, ExprKind};
use crate::terraform::value::{Entries, MappingKind, Number, Operation, Type, Value};

/// Adds the position to an error that has none.
pub(super) trait At<T> {
    fn at(self, span: Span) -> Evaluated<T>;
}

impl<T> At<T> for Result<T, Fault> {
    fn at(self, span: Span) -> Evaluated<T> {
        self.map_err(|fault| fault.at(span).into())
    }
}

pub(super) fn invalid(message: impl Into<String>, span: Span) -> Errors {
    Diagnostic::error(Code::Evaluation, message).at(span).into()
}

impl Frame<'_> {
    pub fn evaluate(self, expression: &Expr) -> Evaluated {
        let span = expression.span;
        self.machine.spend(1, span)?;
        let value = match &expression.kind {
            ExprKind::Null => Value::NULL,
            ExprKind::Bool(truth) => (*truth).into(),
            ExprKind::Number(digits) => Number::parse(digits)
                .ok_or_else(|| {
                    Diagnostic::error(Code::Limit, "this number is too large or too long").at(span)
                })?
                .into(),
            ExprKind::String(text) => Rc::clone(text).into(),
            ExprKind::Template(parts) => self.template(parts, span)?,
            ExprKind::Tuple(items) => Value::tuple(self.evaluate_all(items)?),
            ExprKind::Object(entries) => self.object(entries, span)?,
            ExprKind::Variable(_) => self.traversal(expression, &[], span)?,
            ExprKind::Traversal(base, steps) => self.traversal(base, steps, span)?,
            ExprKind::Call(call) => self.call(call, span)?,
            ExprKind::Unary(operator, operand) => {
                operators::unary(*operator, &self.evaluate(operand)?).at(span)?
            }
            ExprKind::Binary(operator, left, right) => self.binary(*operator, left, right, span)?,
            ExprKind::Conditional(parts) => self.conditional(parts, span)?,
            ExprKind::For(each) => self.comprehension(each, span)?,
            ExprKind::Parenthesized(inner) => self.evaluate(inner)?,
        };
        check_size(&value, span)?;
        if let Some(unknown) = value.as_unknown() {
            unknown.origin.get_or_init(|| span);
            self.machine.spend(u64::from(value.summary().operations / 16), span)?;
        }
        Ok(value)
    }

    /// Evaluates and converts, where null will not do. `role` names the expression in a message.
    pub fn evaluate_as(self, expression: &Expr, ty: &Type, role: &str) -> Evaluated {
        let value = self.evaluate(expression)?;
        if value.is_null() {
            return Err(invalid(format!("{role} is null"), expression.span));
        }
        let converted = value.convert(ty).map_err(|_| {
            let message = format!("{role} must be {}, but is {}", ty.describe(), value.describe());
            invalid(message, expression.span)
        })?;
        if let Some(unknown) = converted.as_unknown() {
            unknown.origin.get_or_init(|| expression.span);
        }
        Ok(converted)
    }

    fn evaluate_all(self, expressions: &[Expr]) -> Evaluated<Vec<Value>> {
        Errors::gather(expressions.iter().map(|expression| self.evaluate(expression)))
    }

    fn object(self, entries: &[(Expr, Expr)], span: Span) -> Evaluated {
        let entries = Errors::gather(entries.iter().map(|(key, value)| {
            let key = match &key.kind {
                ExprKind::String(text) => Rc::clone(text).into(),
                _ => self.evaluate_as(key, &Type::String, "an object's key")?,
            };
            Ok((key, self.evaluate(value)?))
        }))?;
        object_of(entries).at(span)
    }

    fn binary(self, operator: BinaryOperator, left: &Expr, right: &Expr, span: Span) -> Evaluated {
        use BinaryOperator::{And, Equal, NotEqual, Or};
        let (left, right) = (self.evaluate(left), self.evaluate(right));
        let logical = matches!(operator, And | Or);
        // A side that decides the result, or may, hides an error on the other side.
        let may_decide = |side: &Value| {
            let truth = side.convert(&Type::Bool).ok();
            truth.is_some_and(|truth| {
                truth.as_bool() == Some(operator == Or)
                    || (truth.is_null() && operator == And)
                    || truth.as_unknown().is_some()
            })
        };
        let unfinished = |errors: Errors| {
            errors.deferred().and_then(|failure| failure.convert(&Type::Bool).at(span))
        };
        let (left, right) = match (left, right) {
            (Ok(left), Err(errors)) if logical && may_decide(&left) => (left, unfinished(errors)?),
            (Err(errors), Ok(right)) if logical && may_decide(&right) => {
                (unfinished(errors)?, right)
            }
            (left, right) => (left?, right?),
        };
        if matches!(operator, Equal | NotEqual) {
            let lighter = std::cmp::min_by_key(&left, &right, |side| side.summary().weight);
            self.machine.spend_on(lighter, span)?;
            for (tested, other) in [(&left, &right), (&right, &left)] {
                if other.is_null() && tested.as_unknown().is_some() {
                    self.machine.null_tested.borrow_mut().push(tested.clone());
                }
            }
        }
        operators::binary(operator, &left, &right).at(span)
    }

    fn conditional(self, [condition, then, otherwise]: &[Expr; 3], span: Span) -> Evaluated {
        let condition = self.evaluate_as(condition, &Type::Bool, "the condition")?;
        // Both branches have a say in the type, but only the one that is taken can fail.
        let (then, otherwise) =
            match (condition.as_bool(), self.evaluate(then), self.evaluate(otherwise)) {
                (Some(true), Err(errors), _)
                | (Some(false), _, Err(errors))
                | (None, Err(errors), Err(_)) => {
                    return Err(errors);
                }
                (_, then, otherwise) => {
                    (then.or_else(Errors::deferred)?, otherwise.or_else(Errors::deferred)?)
                }
            };
        [&then, &otherwise].into_iter().try_for_each(|it| self.machine.spend_on(it, span))?;
        operators::conditional(&condition, &then, &otherwise).at(span)
    }

    fn call(self, call: &Call, span: Span) -> Evaluated {
        let name = call.name.strip_prefix("core::").unwrap_or(&call.name);
        match name {
            "try" if !call.expands_last => return self.first_success(&call.arguments, span),
            "convert" if !call.expands_last => return self.converted(&call.arguments, span),
            "can" if !call.expands_last => return self.succeeds(&call.arguments, span),
            _ => {}
        }
        let mut arguments = self.evaluate_all(&call.arguments)?;
        if let Some(last) = arguments.pop_if(|_| call.expands_last) {
            match last.as_items() {
                Some(items) => {
                    arguments.extend(
                        items.iter().map(|item| item.clone().sensitive_if(last.is_sensitive())),
                    );
                }
                None if last.as_unknown().is_some() => {
                    arguments.push(last);
                    let expanded = Operation::Expanded(name.into());
                    return Ok(Value::call(expanded, Type::Dynamic, arguments));
                }
                None => {
                    let message =
                        format!("`...` needs a list, set or tuple, not {}", last.describe());
                    return Err(invalid(message, span));
                }
            }
        }
        let result = match name {
            "try" => {
                arguments.into_iter().next().ok_or("`try` needs an argument".into()).at(span)?
            }
            "can" => true.into(),
            "templatefile" => self.template_file(&arguments, span)?,
            "templatestring" => self.template_string(&arguments, span)?,
            _ => match self.scope.call(name, &arguments) {
                Some(result) => result.at(span)?,
                None => self.built_in(name, arguments, span)?,
            },
        };
        Ok(result)
    }

    /// `convert`, whose second argument is a type and not a value.
    fn converted(self, arguments: &[Expr], span: Span) -> Evaluated {
        let [value, ty] = arguments else {
            return Err(invalid("`convert` takes a value and a type", span));
        };
        super::Constraint::parse(Some(ty), self.machine)?.apply(&self.evaluate(value)?).at(span)
    }

    fn built_in(self, name: &str, arguments: Vec<Value>, span: Span) -> Evaluated {
        let looks_up = matches!(name, "lookup" | "element" | "length");
        for read in
            arguments.iter().filter(|it| !looks_up || (name == "length" && it.as_str().is_some()))
        {
            self.machine.spend_on(read, span)?;
        }
        let read = super::FileRead::of(name, &arguments);
        let result = functions::call(name, arguments, self.machine.files).at(span)?;
        if let Some(read) = read {
            self.machine.note_file(read, &result);
        }
        // Most functions make only a string or the top of a collection, and share the rest.
        let makes_all = name.ends_with("decode")
            || matches!(name, "setproduct" | "regexall" | "chunklist" | "transpose");
        let parts =
            result.as_items().map(<[_]>::len).or_else(|| Some(result.as_mapping()?.entries.len()));
        let made = match parts {
            _ if looks_up => 0,
            Some(parts) if !makes_all => parts as u64 / 2,
            _ => result.summary().weight / 16,
        };
        self.machine.spend(made, span)?;
        Ok(super::substitute::by_branch(&result).unwrap_or(result))
    }
}

/// An object whose keys are strings. The last of equal keys wins; unknown ones make it a `merge`.
pub(super) fn object_of(entries: Vec<(Value, Value)>) -> Result<Value, Fault> {
    let secret_key = entries.iter().any(|(key, _)| key.holds_secret());
    let mut known = Entries::with_capacity(entries.len());
    let mut parts = Vec::new();
    for (key, value) in entries {
        if let crate::terraform::value::Data::String(key) = key.data() {
            known.insert(Rc::clone(key), value);
            continue;
        }
        parts.push(Value::mapping(MappingKind::Object, std::mem::take(&mut known)));
        let ty = Type::map(value.ty());
        parts.push(Value::call(
            Operation::ZipMap,
            ty,
            vec![Value::tuple([key]), Value::tuple([value])],
        ));
    }
    let known = Value::mapping(MappingKind::Object, known);
    if parts.is_empty() {
        return Ok(known.sensitive_if(secret_key));
    }
    parts.push(known);
    Ok(join_parts("merge", parts)?.sensitive_if(secret_key))
}

/// `merge` or `concat` of at least one part.
pub(super) fn join_parts(function: &str, parts: Vec<Value>) -> Result<Value, Fault> {
    match <[Value; 1]>::try_from(parts) {
        Ok([only]) => Ok(only),
        Err(parts) => functions::call(function, parts, &no_files()),
    }
}

pub(super) fn check_size(value: &Value, span: Span) -> Evaluated<()> {
    let summary = value.summary();
    if summary.weight > limits::VALUE_WEIGHT {
        let limit = past_limit("bytes in one value", limits::VALUE_WEIGHT, span);
        return Err(Errors::of_outgrown(limit, value));
    }
    if usize::from(summary.nesting) > limits::NESTING {
        return Err(past_limit("levels in one value", limits::NESTING, span).into());
    }
    // A formula is as deep as the chain of operators and locals that made it.
    if usize::from(summary.depth) > limits::CHAIN {
        return Err(past_limit("levels in one value", limits::CHAIN, span).into());
    }
    if summary.operations > limits::FORMULA && value.as_unknown().is_some() {
        let limit = past_limit("operations on unknown values", limits::FORMULA, span);
        return Err(Errors::of_outgrown(limit, value));
    }
    Ok(())
}

pub(super) fn no_files() -> crate::base::files::Memory {
    crate::base::files::Memory::new([("", ""); 0])
}
