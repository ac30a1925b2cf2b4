//! Functions that look for an element, a key or the first value that will do.

use indexmap::IndexSet;

use super::signature::Needs::{NoHelp, Nothing, Outline};
use super::signature::Parameter::{Any, Bools, List, Nullable, Text};
use super::signature::{Call, Function, Outcome, function, gives};
use crate::base::diagnostic::Fault;
use crate::terraform::eval::operators::{self, known_equality, merged_entry};
use crate::terraform::value::{Data, Formula, MappingKind, Operation, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("alltrue", &[Bools], gives::BOOL, |call| decided_by(call, false)).needs(Outline),
    function("anytrue", &[Bools], gives::BOOL, |call| decided_by(call, true)).needs(Outline),
    function("coalesce", &[Nullable], gives::SAME, coalesce)
        .variadic(Nullable)
        .needs(Nothing)
        .branching(usize::MAX),
    function("coalescelist", &[Nullable], gives::SAME, coalescelist)
        .variadic(Nullable)
        .needs(Nothing)
        .branching(usize::MAX),
    function("contains", &[Any, Any], gives::BOOL, contains).needs(Outline),
    function("index", &[Any, Any], gives::NUMBER, index),
    function("lookup", &[Any, Text], lookup_type, lookup)
        .optional(Nullable, 1)
        .needs(NoHelp)
        .branching(1),
    function("matchkeys", &[List, List, List], gives::ELEMENTS, matchkeys),
];

/// Whether a string is null or empty, if that is known. No value of another type is, but null.
pub(super) fn is_blank(value: &Value) -> Option<bool> {
    match value.data() {
        Data::String(text) => Some(text.is_empty()),
        Data::Unknown(_) => {
            let has_text = |part: &Value| part.as_str().is_some_and(|text| !text.is_empty());
            value.text_parts().iter().any(has_text).then_some(false)
        }
        _ => Some(value.is_null()),
    }
}

/// Whether an unknown that is typed as a list or map may be a tuple or object to Terraform.
pub(super) fn is_structure(value: &Value) -> bool {
    match value.formula() {
        Some(Formula::Call(name, _)) => !matches!(
            name,
            Operation::Compact
                | Operation::Distinct
                | Operation::FormatList
                | Operation::Range
                | Operation::Sort
                | Operation::Split
        ),
        formula => matches!(formula, Some(Formula::For(_))),
    }
}

/// `deciding` if an element is that. Null counts as false.
fn decided_by(call: &Call<'_>, deciding: bool) -> Outcome {
    let mut known = call.items(0)?.iter().filter(|item| item.is_wholly_known());
    let is_decided = known.any(|item| item.as_bool().unwrap_or(false) == deciding);
    if !is_decided && !call[0].is_wholly_known() {
        return Ok(call.unknown());
    }
    Ok(Value::from(is_decided == deciding).sensitive_if(call.holds_secret()))
}

/// The first candidate that is not empty, or the call with those that could be the first.
fn first_filled(
    call: &Call<'_>,
    candidates: Vec<Value>,
    is_empty: fn(&Value) -> Option<bool>,
) -> Option<Value> {
    let mut open = Vec::new();
    for candidate in candidates {
        match is_empty(&candidate) {
            Some(true) => {}
            Some(false) if open.is_empty() => return Some(candidate),
            Some(false) => {
                open.push(candidate);
                break;
            }
            None => open.push(candidate),
        }
    }
    (!open.is_empty()).then(|| call.unknown_with(open))
}

fn coalesce(call: &Call<'_>) -> Outcome {
    let types: Vec<Type> = call.arguments.iter().map(Value::ty).collect();
    let candidates = Type::unify(&types)
        .filter(|ty| !call.arguments.iter().any(|value| value.is_guessed_by(ty)))
        .and_then(|ty| call.arguments.iter().map(|value| value.convert(&ty).ok()).collect())
        .or_else(|| call.arguments.iter().any(Value::is_vague).then(|| call.arguments.clone()));
    let first =
        first_filled(call, candidates.ok_or("all arguments must have the same type")?, is_blank);
    let first = first.ok_or("every argument is null or an empty string")?;
    Ok(first.sensitive_if(call.holds_secret()))
}

fn coalescelist(call: &Call<'_>) -> Outcome {
    for (at, argument) in call.arguments.iter().enumerate() {
        match argument.ty() {
            Type::List(_) | Type::Tuple(_) => {}
            Type::Dynamic if !argument.is_null() => {}
            _ => return Err(call.expected(at, "a list or tuple")),
        }
    }
    let is_empty =
        |list: &Value| list.as_items().map(<[_]>::is_empty).or(list.is_null().then_some(true));
    Ok(first_filled(call, call.arguments.clone(), is_empty).ok_or("every list is empty")?)
}

fn contains(call: &Call<'_>) -> Outcome {
    let mut result = Some(false);
    for item in call.items(0)? {
        match known_equality(item, &call[1]) {
            Some(true) => return Ok(Value::from(true).sensitive_if(call.holds_secret())),
            Some(false) => {}
            None => result = None,
        }
    }
    Ok(result.map_or_else(|| call.unknown(), Value::from).sensitive_if(call.holds_secret()))
}

fn index(call: &Call<'_>) -> Outcome {
    let mut items = call.ordered_items(0)?.iter();
    let at = items.position(|item| known_equality(item, &call[1]) == Some(true));
    Ok(at.ok_or("the list has no such element")?.into())
}

fn lookup_type(arguments: &[Value]) -> Type {
    let element = gives::ELEMENT(arguments);
    let suits = |default: &Value| default.is_null() || default.ty() == element;
    if arguments.get(2).is_none_or(suits) { element } else { Type::Dynamic }
}

fn lookup(call: &Call<'_>) -> Outcome {
    let (whole, key) = (&call[0], &call[1]);
    let element = match whole.data() {
        Data::Mapping(mapping) => mapping.element_type().cloned(),
        Data::Unknown(unknown) if unknown.ty == Type::Dynamic || unknown.ty.is_mapping() => {
            (matches!(unknown.ty, Type::Map(_)) && !is_structure(whole))
                .then(|| unknown.ty.element())
        }
        _ => return Err(call.expected(0, "a map or object")),
    };
    let Some(default) = call.arguments.get(2) else { return operators::index(whole, key) };
    let default = default.convert(&element.unwrap_or(Type::Dynamic)).map_err(|fault| {
        Fault::from(format!("the default must suit the map's elements: {}", fault.message))
    })?;
    let open = |whole: &Value| call.unknown_with(vec![whole.clone(), key.clone(), default.clone()]);
    let found = match (key.as_str(), whole.as_mapping()) {
        (Some(name), Some(mapping)) => match (mapping.entries.get(name), &mapping.kind) {
            (Some(item), _) => item.clone(),
            (None, MappingKind::Open(rest)) => open(rest),
            (None, _) => default,
        },
        (Some(name), None) => match whole.ty() {
            Type::Object(types) if types.contains_key(name) => whole.unknown_part(&name.into()),
            Type::Object(_) => default,
            _ => merged_entry(whole, name, &default).unwrap_or_else(|| open(whole)),
        },
        (None, _) => open(whole),
    };
    Ok(found.sensitive_if(whole.is_sensitive() || key.is_sensitive()))
}

fn matchkeys(call: &Call<'_>) -> Outcome {
    let ty = Type::unify(&[call[1].ty(), call[2].ty()]);
    let ty = ty.ok_or("the keys and those searched for must have the same type")?;
    let (keys, wanted) = (call[1].convert(&ty)?, call[2].convert(&ty)?);
    let (items, keys) = (call.items(0)?, keys.as_items().unwrap_or_default());
    if items.len() != keys.len() {
        return Err(format!("has {} values but {} keys", items.len(), keys.len()).into());
    }
    let wanted: IndexSet<&Value> = wanted.as_items().into_iter().flatten().collect();
    let found = items.iter().zip(keys).filter(|(_, key)| wanted.contains(key));
    Ok(Value::list(call[0].ty().element(), found.map(|(item, _)| item.clone())))
}
