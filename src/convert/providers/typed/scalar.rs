//! One string, number or bool, from the provider's type to the API's.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::binding::{Notation, Zero};
use super::quantity;
use crate::base::diagnostic::Fault;
use crate::convert::kubernetes::Schema;
use crate::terraform::syntax::ast::BinaryOperator;
use crate::terraform::value::{Coercion, Data, Formula, Operation, Type, Value};

pub(super) struct Scalar<'a> {
    /// The provider's type.
    pub declared: &'a Type,
    pub schema: &'a Schema,
    pub notation: Notation,
    pub zero: Zero,
}

impl Scalar<'_> {
    /// Gives null for what is left out.
    pub fn convert(&self, value: &Value) -> Result<Value, Fault> {
        value.try_branches(&mut |branch| match branch.data() {
            Data::Null(_) => Ok(Value::NULL),
            Data::Unknown(_) => self.unknown(branch),
            _ => self.known(&branch.convert(self.declared)?),
        })
    }

    fn known(&self, value: &Value) -> Result<Value, Fault> {
        if self.zero != Zero::Sent && is_zero(value) {
            return Ok(Value::NULL);
        }
        let Some(text) = value.as_str() else {
            let whole = value.as_number().is_none_or(|number| number.to_i64().is_some());
            return if whole { Ok(value.clone()) } else { Err("expected a whole number".into()) };
        };
        Ok(match (self.schema, self.notation) {
            (Schema::Integer, Notation::Octal) => mode(text)?.into(),
            (Schema::Integer, _) => {
                text.parse::<i64>().map_err(|_| "expected a whole number")?.into()
            }
            (Schema::IntOrString, _) => {
                text.parse::<i32>().map_or_else(|_| value.clone(), |whole| i64::from(whole).into())
            }
            (Schema::Quantity, _) => quantity::canonical(text)
                .ok_or("expected a quantity, such as \"500m\" or \"1Gi\"")?
                .into(),
            (Schema::Bytes, Notation::Base64) => {
                // Go's decoder skips line breaks.
                let joined = text.replace(['\r', '\n'], "");
                BASE64_STANDARD.decode(&joined).map_err(|_| "expected text in base64")?;
                joined.into()
            }
            (Schema::Bytes, _) => BASE64_STANDARD.encode(text).into(),
            _ => value.clone(),
        })
    }

    fn unknown(&self, value: &Value) -> Result<Value, Fault> {
        let converted = value.convert(self.declared)?;
        // The provider takes some numbers as strings, where "0" is not zero.
        let is_plain_number = value.ty() == Type::Number && *self.declared == Type::String;
        let never_zero = is_plain_number || matches!(value.formula(), Some(Formula::Text(_)));
        let omits_zero = !never_zero
            && match self.zero {
                Zero::Omitted(_) => true,
                // An input's value is not the user's to turn.
                Zero::Immaterial => value.reach().externals.is_empty(),
                Zero::Naming | Zero::Sent => false,
            };
        let source = if is_plain_number { value } else { &converted };
        let sent = match (self.schema, self.notation) {
            (Schema::Integer, Notation::Octal) => {
                coerce(Coercion::Octal, Type::Number, converted.clone())
            }
            (Schema::Integer, _) => {
                coerce(Coercion::Integer, Type::Number, source.convert(&Type::Number)?)
            }
            (Schema::IntOrString, _) => {
                coerce(Coercion::IntOrString, Type::Dynamic, source.clone())
            }
            (Schema::Quantity, _) => value.clone(),
            (Schema::Bytes, Notation::Plain) => unless_null(
                value,
                Value::call(Operation::Base64Encode, Type::String, vec![converted.clone()]),
            ),
            _ => converted.clone(),
        };
        // The test for zero goes outermost, where a chart can make an `if` of it.
        Ok(if !omits_zero {
            sent
        } else if sent == converted {
            coerce(Coercion::OmitZero, sent.ty(), sent)
        } else {
            let is_set =
                Formula::Binary(BinaryOperator::NotEqual, converted, zero_of(self.declared));
            let is_set = Value::unknown(Type::Bool, is_set);
            unless_null(value, Value::conditional(is_set, sent, Value::NULL))
        })
    }
}

/// An attribute that is known after apply is a required value, and a test of it would be another.
fn unless_null(value: &Value, result: Value) -> Value {
    let is_input =
        matches!(value.formula(), Some(Formula::Index(..))) && value.reach().variables.is_empty();
    if is_input { result } else { value.unless_null(result) }
}

pub(super) fn coerce(coercion: Coercion, ty: Type, value: Value) -> Value {
    Value::unknown(ty, Formula::Coerce(coercion, value))
}

/// What the provider takes an unset argument for.
pub(super) fn zero_of(ty: &Type) -> Value {
    match ty {
        Type::String => "".into(),
        Type::Number => 0_i64.into(),
        Type::Bool => false.into(),
        _ => Value::null(ty.clone()),
    }
}

pub(super) fn is_zero(value: &Value) -> bool {
    match value.data() {
        Data::Bool(truth) => !truth,
        Data::Number(number) => number.to_i64() == Some(0),
        Data::String(text) => text.is_empty(),
        _ => false,
    }
}

/// Null, zero, or without elements.
pub(super) fn is_blank(value: &Value) -> bool {
    value.is_null() || is_zero(value) || is_empty_collection(value)
}

pub(super) fn is_empty_collection(value: &Value) -> bool {
    value.as_items().is_some_and(<[Value]>::is_empty)
        || value.as_mapping().is_some_and(|mapping| mapping.entries.is_empty())
}

fn mode(text: &str) -> Result<i64, &'static str> {
    let bits = i64::from_str_radix(text, 8).ok().filter(|bits| *bits <= 0o777);
    bits.filter(|_| text.starts_with('0'))
        .ok_or("expected an octal mode in quotes, from \"0000\" to \"0777\"")
}
