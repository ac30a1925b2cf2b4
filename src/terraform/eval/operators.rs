//! Operators, conditionals, and access to elements and attributes.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::base::diagnostic::{Fault, did_you_mean};
use crate::terraform::syntax::ast::{BinaryOperator, UnaryOperator};
use crate::terraform::value::{
    Data, Formula, Mapping, MappingKind, Number, Operation, SequenceKind, Type, Value,
};

pub fn unary(operator: UnaryOperator, value: &Value) -> Result<Value, Fault> {
    if value.is_failure() {
        return Ok(value.clone());
    }
    if operator == UnaryOperator::Not {
        return Ok(operand(value, &Type::Bool, "the operand of `!`")?.negated());
    }
    let value = operand(value, &Type::Number, "the operand of `-`")?;
    Ok(match value.as_number() {
        Some(number) => Value::from(number.negated()).sensitive_if(value.is_sensitive()),
        None => Value::unknown(Type::Number, Formula::Unary(operator, value)),
    })
}

pub fn binary(operator: BinaryOperator, left: &Value, right: &Value) -> Result<Value, Fault> {
    use BinaryOperator::{And, Equal, NotEqual, Or};
    match (operator, [left, right].into_iter().find(|side| side.is_failure())) {
        (And | Or, _) => logical(operator, left, right),
        (_, Some(failure)) => Ok(failure.clone()),
        (Equal, _) => Ok(equality(left, right)),
        (NotEqual, _) => Ok(equality(left, right).negated()),
        _ => numeric(operator, left, right),
    }
}

/// The value as `ty`, and not null.
fn operand(value: &Value, ty: &Type, role: &str) -> Result<Value, Fault> {
    if value.is_null() {
        return Err(format!("{role} is null").into());
    }
    value.convert(ty).map_err(|fault| Fault::new(fault.code, format!("{role}: {}", fault.message)))
}

fn logical(operator: BinaryOperator, left: &Value, right: &Value) -> Result<Value, Fault> {
    let deciding = operator == BinaryOperator::Or;
    let side = |value: &Value| {
        let converted = value.convert(&Type::Bool);
        converted
            .map_err(|fault| format!("an operand of `{}`: {}", operator.symbol(), fault.message))
    };
    let (left, right) = (side(left)?, side(right)?);
    let sensitive = left.is_sensitive() || right.is_sensitive();
    let result = match (left.as_bool(), right.as_bool()) {
        (Some(truth), _) | (_, Some(truth)) if truth == deciding => deciding.into(),
        _ if left.is_null() || right.is_null() => {
            if deciding {
                return Err("an operand of `||` is null".into());
            }
            false.into()
        }
        (Some(_), _) => right,
        (_, Some(_)) => left,
        _ => Value::unknown(Type::Bool, Formula::Binary(operator, left, right)),
    };
    Ok(result.sensitive_if(sensitive))
}

fn numeric(operator: BinaryOperator, left: &Value, right: &Value) -> Result<Value, Fault> {
    use BinaryOperator::{Add, Divide, Modulo, Multiply, Subtract};
    let side = |value: &Value| match value.as_number() {
        Some(_) => Ok(value.clone()),
        None => operand(value, &Type::Number, &format!("an operand of `{}`", operator.symbol())),
    };
    let (left, right) = (side(left)?, side(right)?);
    let (Some(first), Some(second)) = (left.as_number(), right.as_number()) else {
        let is_arithmetic = matches!(operator, Add | Subtract | Multiply | Divide | Modulo);
        let ty = if is_arithmetic { Type::Number } else { Type::Bool };
        return Ok(Value::unknown(ty, Formula::Binary(operator, left, right)));
    };
    let result: Value = match operator {
        Add => first.plus(second)?.into(),
        Subtract => first.minus(second)?.into(),
        Multiply => first.times(second)?.into(),
        Divide => first.divided_by(second)?.into(),
        Modulo => first.modulo(second)?.into(),
        BinaryOperator::Less => (first < second).into(),
        BinaryOperator::Greater => (first > second).into(),
        BinaryOperator::LessOrEqual => (first < second || first.equals(second)).into(),
        _ => (first > second || first.equals(second)).into(),
    };
    Ok(result.sensitive_if(left.is_sensitive() || right.is_sensitive()))
}

fn equality(left: &Value, right: &Value) -> Value {
    let result = match (left.is_null(), right.is_null()) {
        (_, true) => left.null_test(),
        (true, _) => right.null_test(),
        _ => known_equality(left, right).map_or_else(
            || {
                let formula = Formula::Binary(BinaryOperator::Equal, left.clone(), right.clone());
                Value::unknown(Type::Bool, formula)
            },
            Value::from,
        ),
    };
    let is_null_test = left.is_null() || right.is_null();
    let is_secret = |side: &Value| side.is_sensitive() || (!is_null_test && side.holds_secret());
    result.sensitive_if(is_secret(left) || is_secret(right))
}

/// Terraform's `==`, if what is known decides it.
pub(super) fn known_equality(left: &Value, right: &Value) -> Option<bool> {
    match (left.data(), right.data()) {
        (Data::Unknown(unknown), Data::Bool(_) | Data::Number(_) | Data::String(_)) => {
            let is_filled = |part: &Value| part.as_str().is_some_and(|text| !text.is_empty());
            let is_longer = right.as_str() == Some("") && left.text_parts().iter().any(is_filled);
            (is_longer || (unknown.ty != Type::Dynamic && unknown.ty != right.ty()))
                .then_some(false)
        }
        (Data::Unknown(_), _) => {
            let is_settled = |side: &Value| {
                has_declared_type(side) && !side.is_null() && !side.ty().holds_dynamic()
            };
            (right.is_wholly_known()
                && is_settled(left)
                && is_settled(right)
                && left.ty() != right.ty())
            .then_some(false)
        }
        (_, Data::Unknown(_)) => known_equality(right, left),
        (Data::Null(_), Data::Null(_)) => Some(true),
        (Data::String(left), Data::String(right)) => Some(left == right),
        (Data::Number(left), Data::Number(right)) => Some(left.equals(right)),
        _ if left.is_wholly_known() && right.is_wholly_known() && left.ty() != right.ty() => {
            Some(false)
        }
        (Data::Sequence(left), Data::Sequence(right)) => {
            let same_kind =
                std::mem::discriminant(&left.kind) == std::mem::discriminant(&right.kind);
            if !same_kind || left.items.len() != right.items.len() {
                return Some(false);
            }
            all_equal(left.items.iter().zip(&right.items).map(|(a, b)| known_equality(a, b)))
        }
        (Data::Mapping(left), Data::Mapping(right)) => {
            let same_kind = left.element_type().is_some() == right.element_type().is_some();
            if !same_kind || left.entries.len() != right.entries.len() {
                return Some(false);
            }
            all_equal(left.entries.iter().map(|(key, item)| {
                right.entries.get(key).map_or(Some(false), |other| known_equality(item, other))
            }))
        }
        _ => Some(left == right),
    }
}

/// Whether the value's type is Terraform's own, and not a list that stands for a tuple.
fn has_declared_type(value: &Value) -> bool {
    match value.formula() {
        None | Some(Formula::Variable(_)) => true,
        Some(Formula::Index(whole, _)) => has_declared_type(whole),
        Some(_) => false,
    }
}

fn all_equal(parts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(true);
    for part in parts {
        match part {
            Some(true) => {}
            Some(false) => return part,
            None => result = None,
        }
    }
    result
}

/// `condition ? then : otherwise`. A branch that is a failure has no say in the type.
pub fn conditional(condition: &Value, then: &Value, otherwise: &Value) -> Result<Value, Fault> {
    let condition = operand(condition, &Type::Bool, "the condition")?;
    if condition.is_failure() {
        return Ok(condition);
    }
    let ty = result_type(then, otherwise)?;
    let converted = |branch: &Value| match branch.convert(&ty) {
        Err(_) if then.is_vague() || otherwise.is_vague() => Ok(branch.clone()),
        converted => converted,
    };
    if let Some(truth) = condition.as_bool() {
        let taken = converted(if truth { then } else { otherwise })?;
        return Ok(taken.sensitive_if(condition.is_sensitive()));
    }
    let branch = |value| converted(value).unwrap_or_else(|fault| Value::failure(&fault.message));
    Ok(Value::conditional(condition, branch(then), branch(otherwise)))
}

/// `Dynamic` if nothing needs converting, or the type hangs on one that is not known.
fn result_type(then: &Value, otherwise: &Value) -> Result<Type, Fault> {
    if then.is_failure() || otherwise.is_failure() {
        return Ok(Type::Dynamic);
    }
    let unified = match (then.ty(), otherwise.ty()) {
        (Type::Dynamic, ty) if then.is_null() => return Ok(ty),
        (ty, Type::Dynamic) if otherwise.is_null() => return Ok(ty),
        (first, second) if first == second => return Ok(Type::Dynamic),
        (first, second) => Type::unify(&[first, second]),
    };
    match unified {
        Some(ty) if !then.is_guessed_by(&ty) && !otherwise.is_guessed_by(&ty) => Ok(ty),
        _ if then.is_vague() || otherwise.is_vague() => Ok(Type::Dynamic),
        _ => {
            let (first, second) = (then.ty().describe(), otherwise.ty().describe());
            let second = if first == second { "one with other elements" } else { second };
            Err(format!("the two results must have one type, but are {first} and {second}").into())
        }
    }
}

/// `collection[key]`
pub fn index(collection: &Value, key: &Value) -> Result<Value, Fault> {
    if key.is_null() {
        return Err("the index is null".into());
    }
    if key.is_failure() {
        return Ok(key.clone());
    }
    let is_secret = collection.is_sensitive() || key.holds_secret();
    let part = collection.try_branches(&mut |whole| {
        let key_type = match whole.data() {
            Data::Null(_) => return Err("cannot take an element of null".into()),
            Data::Mapping(_) => Type::String,
            Data::Sequence(sequence) if !matches!(sequence.kind, SequenceKind::Set(_)) => {
                Type::Number
            }
            _ => match whole.ty() {
                Type::Dynamic => Type::Dynamic,
                Type::Map(_) | Type::Object(_) => Type::String,
                Type::List(_) | Type::Tuple(_) => Type::Number,
                Type::Set(_) => return Err("a set has no index; convert it with `tolist`".into()),
                ty => return Err(format!("{} has no elements", ty.describe()).into()),
            },
        };
        let key = operand(key, &key_type, "the index")?;
        match key.data() {
            // The formula keeps the key with its mark, so that it is never printed.
            _ if key.is_sensitive() && whole.as_unknown().is_some() => {
                Ok(Value::unknown(whole.ty().element(), Formula::Index(whole.clone(), key)))
            }
            Data::String(name) => entry(whole, name, is_secret),
            Data::Number(position) => element(whole, position, is_secret),
            _ => Ok(Value::unknown(whole.ty().element(), Formula::Index(whole.clone(), key))),
        }
    })?;
    Ok(part.sensitive_if(key.is_sensitive()))
}

/// `object.name`
pub fn attribute(object: &Value, name: &str) -> Result<Value, Fault> {
    object.try_branches(&mut |whole| {
        if whole.as_mapping().is_some() {
            return entry(whole, name, object.is_sensitive());
        }
        let ty = whole.ty();
        if !whole.is_null() && (ty == Type::Dynamic || ty.is_mapping()) {
            return entry(whole, name, object.is_sensitive());
        }
        let hint = if ty.is_sequence() && !whole.is_null() {
            format!("; take one element first, or all with `[*].{name}`")
        } else {
            String::new()
        };
        Err(format!("{} has no attribute `{name}`{hint}", whole.describe()).into())
    })
}

fn element(sequence: &Value, position: &Number, is_secret: bool) -> Result<Value, Fault> {
    let at = position.to_i64().and_then(|at| usize::try_from(at).ok());
    let length = match (sequence.as_items(), sequence.as_unknown().map(|unknown| &unknown.ty)) {
        (Some(items), _) => Some(items.len()),
        (_, Some(Type::Tuple(types))) => Some(types.len()),
        _ => None,
    };
    match (at, length) {
        (None, _) => Err("an index must be a whole number, and not negative".into()),
        (Some(at), Some(length)) if at >= length => Err(if is_secret || sequence.is_sensitive() {
            "the index is past the last element".into()
        } else {
            format!("there is no element {at}: the length is {length}").into()
        }),
        (Some(at), _) => Ok(match sequence.as_items() {
            Some(items) => items[at].clone(),
            None => sequence.unknown_part(&at.into()),
        }),
    }
}

/// A `try` in a loop may miss in a large map again and again.
const MOST_SUGGESTED: usize = 64;

fn entry(whole: &Value, name: &str, is_secret: bool) -> Result<Value, Fault> {
    let missing = |keys: &mut dyn Iterator<Item = &Rc<str>>| -> Fault {
        if is_secret || whole.is_sensitive() {
            return "there is no such key or attribute".into();
        }
        let is_map = whole.as_mapping().is_some_and(|mapping| mapping.element_type().is_some());
        let kind = if is_map { "key" } else { "attribute" };
        let hint = did_you_mean(name, keys.take(MOST_SUGGESTED).map(|key| &**key));
        format!("there is no {kind} `{name}`{hint}").into()
    };
    if let Some(Mapping { entries, kind, .. }) = whole.as_mapping() {
        return match (entries.get(name), kind) {
            (Some(item), _) => Ok(item.clone()),
            (None, MappingKind::Open(rest)) => attribute(rest, name),
            (None, _) => Err(missing(&mut entries.keys())),
        };
    }
    match whole.ty() {
        Type::Object(types) if !types.contains_key(name) => Err(missing(&mut types.keys())),
        _ => {
            let absent = missing(&mut std::iter::empty());
            match merged_entry(whole, name, &Value::failure(&absent.message)) {
                Some(found) if found.is_failure() => Err(absent),
                found => Ok(found.unwrap_or_else(|| whole.unknown_part(&name.into()))),
            }
        }
    }
}

/// What a `merge` call has under `name`, if it is certain which part has the last word.
/// `absent` stands where no part has the key.
pub(super) fn merged_entry(merged: &Value, name: &str, absent: &Value) -> Option<Value> {
    match merged.formula()? {
        Formula::Call(Operation::Merge, parts) if parts.len() <= MOST_PARTS => {
            Some(last_word(parts, name, absent)?.sensitive_if(merged.is_sensitive()))
        }
        _ => None,
    }
}

/// Each conditional part of a `merge` may double the size of what [`merged_entry`] gives.
const MOST_PARTS: usize = 12;

fn last_word(parts: &[Value], name: &str, absent: &Value) -> Option<Value> {
    let Some((last, earlier)) = parts.split_last() else { return Some(absent.clone()) };
    let known = OnceCell::new();
    let before = || known.get_or_init(|| last_word(earlier, name, absent)).clone().ok_or(());
    let found = last.map_branches(&mut |part| match part.data() {
        Data::Mapping(mapping) => mapping.entries.get(name).cloned().map_or_else(before, Ok),
        Data::Unknown(unknown) => match &unknown.ty {
            Type::Object(types) if types.contains_key(name) => {
                let (own, before) = (part.unknown_part(&name.into()), before()?);
                // An attribute of null fails just as a missing key does.
                Ok(if before.is_failure() {
                    own
                } else {
                    Value::conditional(part.null_test(), before, own)
                })
            }
            Type::Object(_) => before(),
            _ => Err(()),
        },
        _ => before(),
    });
    found.ok()
}
