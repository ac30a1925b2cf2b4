//! Lists, sets and maps of scalars, from the provider's type to the API's.

use super::binding::{Argument, Zero};
use super::scalar::{Scalar, coerce, is_empty_collection};
use crate::base::diagnostic::Fault;
use crate::base::sorted::Arrange;
use crate::convert::kubernetes::Schema;
use crate::terraform::value::{Coercion, Operation, Type, Value};

/// Gives null for an empty one, which the API does not tell from none.
pub(super) fn convert(
    value: &Value,
    argument: &Argument,
    declared: &Type,
    element: &Schema,
) -> Result<Value, Fault> {
    let element_type = declared.element();
    let scalar = Scalar {
        declared: &element_type,
        schema: element,
        notation: argument.notation,
        zero: Zero::Sent,
    };
    value.try_branches(&mut |branch| {
        let converted = match declared {
            _ if branch.is_null() => return Ok(Value::NULL),
            Type::Map(_) => map(branch, &scalar)?,
            Type::Set(_) => {
                let hashed = |item: &Value| {
                    let text = item.convert(&Type::String).ok()?;
                    Some(format!("{}{}", text.as_str()?, argument.hash_suffix))
                };
                in_checksum_order(list(branch, &scalar)?, hashed)
            }
            _ => list(branch, &scalar)?,
        };
        Ok(if is_empty_collection(&converted) { Value::NULL } else { converted })
    })
}

fn list(value: &Value, scalar: &Scalar<'_>) -> Result<Value, Fault> {
    let typed = match value.as_items() {
        Some(_) => value.clone(),
        None => value.convert(&Type::list(scalar.declared.clone()))?,
    };
    typed.map_items(&mut |_, item| {
        if item.is_null() {
            Err("a list may not hold null; `compact` removes it".into())
        } else {
            scalar.convert(item)
        }
    })
}

fn map(value: &Value, scalar: &Scalar<'_>) -> Result<Value, Fault> {
    // The server takes a quantity as a number too.
    let as_it_is = value.as_mapping().is_some()
        || (matches!(scalar.schema, Schema::Quantity) && value.ty().is_mapping());
    let typed = if as_it_is {
        value.clone()
    } else {
        value.convert(&Type::map(scalar.declared.clone()))?
    };
    let converted = typed.map_values(&mut |_, item| scalar.convert(item))?;
    let Some(mapping) = converted.as_mapping() else { return Ok(converted) };
    let present = mapping.entries.iter().filter(|(_, item)| !item.is_null());
    Ok(Value::object(present.map(|(key, item)| (key.clone(), item.clone()))))
}

/// A set as the provider sends it: ordered by the decimal CRC-32 of each element, read as text.
/// `hashed` gives the text of an element that is known.
pub(super) fn in_checksum_order(set: Value, hashed: impl Fn(&Value) -> Option<String>) -> Value {
    if set.is_null() || set.as_items().is_some_and(|items| items.len() < 2) {
        return set;
    }
    let keyed = set.as_items().and_then(|items| {
        let checksum = |item| Some(crc32fast::hash(hashed(item)?.as_bytes()).to_string());
        items.iter().map(|item| Some((checksum(item)?, item))).collect::<Option<Vec<_>>>()
    });
    let Some(mut keyed) = keyed else {
        return coerce(Coercion::ChecksumOrder, Type::list(set.ty().element()), set);
    };
    let count = keyed.len();
    keyed.arrange_by(|(left, _), (right, _)| left.cmp(right));
    keyed.dedup_by(|(left, _), (right, _)| left == right);
    // An element that is dropped may have been the one with the mark.
    let sensitive = set.is_sensitive() || (keyed.len() < count && set.holds_secret());
    Value::tuple(keyed.into_iter().map(|(_, item)| item.clone())).sensitive_if(sensitive)
}

/// Two maps for one field. Where both have a key, `winner` has its way.
pub(super) fn merged(loser: &Value, winner: &Value) -> Value {
    let (Some(first), Some(second)) = (loser.as_mapping(), winner.as_mapping()) else {
        return Value::call(
            Operation::Merge,
            Type::map(Type::String),
            vec![loser.clone(), winner.clone()],
        );
    };
    let entries = first.entries.iter().chain(&second.entries);
    Value::object(entries.map(|(key, item)| (key.clone(), item.clone())))
        .sensitive_if(loser.is_sensitive() || winner.is_sensitive())
}
