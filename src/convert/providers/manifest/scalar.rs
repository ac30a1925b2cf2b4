//! What a provider sends for one value in a field of a primitive type.

use super::Sender;
use crate::convert::kubernetes::Schema;
use crate::terraform::value::{Coercion, Data, Formula, Type, Value, YamlPlace};

pub(super) enum Scalar {
    Same,
    Changed(Value),
    Mismatch,
}

impl From<Option<Value>> for Scalar {
    fn from(converted: Option<Value>) -> Self {
        converted.map_or(Self::Mismatch, Self::Changed)
    }
}

/// `value` is neither null nor a conditional. The result may lack its mark.
pub(super) fn conformed(value: &Value, schema: &Schema, sender: Sender) -> Scalar {
    let ty = match value.data() {
        Data::Sequence(_) | Data::Mapping(_) => return Scalar::Mismatch,
        _ => value.ty(),
    };
    let is_whole = value.as_number().is_none_or(crate::terraform::value::Number::is_integer);
    match (schema, &ty) {
        (Schema::String | Schema::Bytes | Schema::Quantity, Type::String)
        | (Schema::Bool, Type::Bool)
        | (Schema::Number, Type::Number)
        | (Schema::IntOrString, Type::Dynamic) => Scalar::Same,
        (Schema::Integer, Type::Number) if value.as_number().is_some() && is_whole => Scalar::Same,
        (Schema::Integer, Type::Number) => integer(value).into(),
        (_, Type::Dynamic) => converted(value, schema).into(),
        (_, Type::String) if is_retyped(value) => converted(value, schema).into(),
        _ if sender == Sender::Manifest && ty.is_primitive() => converted(value, schema).into(),
        (Schema::Quantity, Type::Number) | (Schema::IntOrString, Type::String) => Scalar::Same,
        (Schema::IntOrString, Type::Number) if is_whole => Scalar::Same,
        _ => Scalar::Mismatch,
    }
}

/// Whether YAML gives this string its type only once its text is known.
pub(super) fn is_retyped(value: &Value) -> bool {
    let is_whole =
        |part: &Value| matches!(part.formula(), Some(Formula::InYaml(YamlPlace::WholePlain, _)));
    value.text_parts().iter().any(is_whole)
}

fn converted(value: &Value, schema: &Schema) -> Option<Value> {
    match schema {
        Schema::Bool => value.convert(&Type::Bool).ok(),
        Schema::Number => value.convert(&Type::Number).ok(),
        Schema::Integer => integer(&value.convert(&Type::Number).ok()?),
        Schema::IntOrString => {
            let text = text(value)?;
            Some(match text.as_str() {
                Some(known) => known.parse::<i64>().map_or(text.clone(), Value::from),
                None => coerced(Coercion::IntOrString, Type::Dynamic, &text),
            })
        }
        _ => text(value),
    }
}

fn text(value: &Value) -> Option<Value> {
    match value.as_number() {
        Some(number) => Some(number.ten_digits().into()),
        None if value.ty() == Type::Number => {
            Some(coerced(Coercion::TenDigits, Type::String, value))
        }
        None => value.convert(&Type::String).ok(),
    }
}

fn integer(number: &Value) -> Option<Value> {
    match number.as_number() {
        Some(known) => known.is_integer().then(|| number.clone()),
        None => Some(coerced(Coercion::Integer, Type::Number, number)),
    }
}

fn coerced(coercion: Coercion, ty: Type, value: &Value) -> Value {
    Value::unknown(ty, Formula::Coerce(coercion, value.clone()))
}
