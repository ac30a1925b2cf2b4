//! Functions that take a collection apart or rearrange it. Its elements may be unknown.

use std::rc::Rc;

use indexmap::IndexSet;
use unicode_segmentation::UnicodeSegmentation;

use super::signature::Needs::{Nothing, Outline};
use super::signature::Parameter::{Any, List, Numeric, Texts, TextsByKey};
use super::signature::{Call, Function, Outcome, element_type, function, gives, invalid};
use crate::base::diagnostic::Fault;
use crate::base::sorted::{Arrange, SortedMap};
use crate::terraform::value::{Data, Entries, MappingKind, Number, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("chunklist", &[List, Numeric], |given| Type::list(given[0].ty()), chunklist)
        .needs(Outline),
    function("distinct", &[List], gives::SAME, distinct),
    function("element", &[Any, Numeric], gives::ELEMENT, element).needs(Outline).branching(1),
    function("keys", &[Any], gives::TEXTS, keys).needs(Nothing),
    function("length", &[Any], gives::NUMBER, length).needs(Nothing).branching(1),
    function("one", &[Any], gives::ELEMENT, one).needs(Outline).branching(1),
    function("range", &[Numeric], |_| Type::list(Type::Number), range).optional(Numeric, 2),
    function("reverse", &[Any], gives::ELEMENTS, reverse).needs(Outline),
    function("slice", &[Any, Numeric, Numeric], gives::ELEMENTS, slice).needs(Outline),
    function("sort", &[Texts], gives::TEXTS, sort),
    function("transpose", &[TextsByKey], gives::SAME, transpose),
    function("values", &[Any], gives::ELEMENTS, values).needs(Nothing),
    function("zipmap", &[Texts, Any], |given| Type::map(given[1].ty().element()), zipmap)
        .needs(Outline),
];

/// Terraform's own limit on `range`.
const LONGEST_RANGE: usize = 1024;

/// A list if there is a type for its elements, else a tuple.
pub(super) fn sequence(element: Option<&Type>, items: impl IntoIterator<Item = Value>) -> Value {
    match element {
        Some(element) => Value::list(element.clone(), items),
        None => Value::tuple(items),
    }
}

/// Whether a list or set has a say in the type of element that it shares with others.
pub(super) fn has_say(sequence: &Value) -> bool {
    element_type(sequence) != Some(&Type::Dynamic) || sequence.as_items() != Some(&[])
}

fn strings(items: &[Value]) -> Result<Vec<&str>, Fault> {
    items.iter().map(|item| item.as_str().ok_or_else(|| invalid(0, "an element is null"))).collect()
}

fn chunklist(call: &Call<'_>) -> Outcome {
    let (items, element) = (call.items(0)?, element_type(&call[0]));
    let size = match call.count(1)? {
        0 => usize::MAX,
        size => size,
    };
    let chunks = items.chunks(size).map(|chunk| sequence(element, chunk.to_vec()));
    Ok(Value::list(call[0].ty(), chunks))
}

fn distinct(call: &Call<'_>) -> Outcome {
    let items: IndexSet<&Value> = call.items(0)?.iter().collect();
    Ok(sequence(element_type(&call[0]), items.into_iter().cloned()))
}

fn element(call: &Call<'_>) -> Outcome {
    let items = call.ordered_items(0)?;
    let at = call.integer(1)?.checked_rem_euclid(i64::try_from(items.len()).unwrap_or(0));
    let item = at.and_then(|at| items.get(usize::try_from(at).ok()?));
    item.cloned().ok_or_else(|| invalid(0, "the list is empty"))
}

fn keys(call: &Call<'_>) -> Outcome {
    listing(call, |_| Type::String, |key, _| Rc::clone(key).into())
}

fn values(call: &Call<'_>) -> Outcome {
    listing(call, Type::clone, |_, item| item.clone())
}

fn listing(call: &Call<'_>, ty: fn(&Type) -> Type, pick: fn(&Rc<str>, &Value) -> Value) -> Outcome {
    let whole = call[0].spelled_out().unwrap_or_else(|| call[0].clone());
    match whole.data() {
        Data::Mapping(mapping) => {
            let items = mapping.sorted().into_iter().map(|(key, item)| pick(key, item));
            Ok(sequence(mapping.element_type().map(ty).as_ref(), items))
        }
        Data::Unknown(unknown) if matches!(unknown.ty, Type::Dynamic | Type::Map(_)) => {
            Ok(call.unknown())
        }
        _ => Err(call.expected(0, "a map or object")),
    }
}

fn length(call: &Call<'_>) -> Outcome {
    let wrong = || Err(call.expected(0, "a string or a collection"));
    let length = match call[0].data() {
        Data::String(text) => text.graphemes(true).count(),
        Data::Sequence(sequence) => sequence.items.len(),
        Data::Mapping(mapping) => mapping.entries.len(),
        Data::Unknown(unknown) => match &unknown.ty {
            Type::Tuple(_) | Type::Object(_) => unknown.ty.parts().len(),
            Type::Bool | Type::Number => return wrong(),
            _ => return Ok(call.unknown()),
        },
        Data::Null(_) | Data::Bool(_) | Data::Number(_) => return wrong(),
    };
    Ok(length.into())
}

fn one(call: &Call<'_>) -> Outcome {
    match call.items(0)? {
        [] => Ok(Value::null(call[0].ty().element())),
        [only] => Ok(only.clone()),
        items => Err(invalid(0, &format!("expected at most one element, found {}", items.len()))),
    }
}

fn range(call: &Call<'_>) -> Outcome {
    let zero = Number::from(0_i64);
    let (start, end) = match call.arguments.len() {
        1 => (&zero, call.number(0)?),
        _ => (call.number(0)?, call.number(1)?),
    };
    let step = match call.arguments.len() {
        3 => call.number(2)?.clone(),
        _ => Number::from(if end < start { -1_i64 } else { 1 }),
    };
    let falls = step < zero;
    if if falls { end > start } else { end < start } {
        return Err("the step leads away from the end".into());
    }
    let (mut items, mut next) = (Vec::new(), start.clone());
    while if falls { next > *end } else { next < *end } && !next.equals(end) {
        if items.len() == LONGEST_RANGE {
            return Err(format!("gives more than {LONGEST_RANGE} numbers").into());
        }
        let following = next.plus(&step)?;
        items.push(std::mem::replace(&mut next, following).into());
    }
    Ok(Value::list(Type::Number, items))
}

fn reverse(call: &Call<'_>) -> Outcome {
    Ok(sequence(element_type(&call[0]), call.items(0)?.iter().rev().cloned()))
}

fn slice(call: &Call<'_>) -> Outcome {
    let (items, start, end) = (call.ordered_items(0)?, call.count(1)?, call.count(2)?);
    let part = items.get(start..end).ok_or_else(|| {
        format!("{start} to {end} is not a range within {} elements", items.len())
    })?;
    Ok(sequence(element_type(&call[0]), part.to_vec()))
}

fn sort(call: &Call<'_>) -> Outcome {
    let mut items = strings(call.items(0)?)?;
    items.arrange();
    Ok(Value::list(Type::String, items.into_iter().map(Value::from)))
}

fn transpose(call: &Call<'_>) -> Outcome {
    let mapping = call[0].as_mapping().ok_or_else(|| call.expected(0, "a map"))?;
    let mut keys_of: SortedMap<&str, Vec<Value>> = SortedMap::new();
    for (key, list) in mapping.sorted() {
        for item in strings(list.as_items().ok_or_else(|| invalid(0, "a list is null"))?)? {
            keys_of.entry(item).or_default().push(Rc::clone(key).into());
        }
    }
    let entries = keys_of.into_iter();
    let entries = entries.map(|(item, keys)| (item.into(), Value::list(Type::String, keys)));
    Ok(Value::mapping(MappingKind::Map(Type::list(Type::String)), entries.collect()))
}

fn zipmap(call: &Call<'_>) -> Outcome {
    let (keys, items) = (call.items(0)?, call.ordered_items(1)?);
    if keys.len() != items.len() {
        return Err(format!("has {} keys but {} values", keys.len(), items.len()).into());
    }
    if !call[0].is_wholly_known() {
        return Ok(call.unknown());
    }
    let entries: Entries = strings(keys)?.into_iter().map(Rc::from).zip(items.to_vec()).collect();
    let kind = element_type(&call[1]).cloned().map_or(MappingKind::Object, MappingKind::Map);
    Ok(Value::mapping(kind, entries).sensitive_if(call[0].holds_secret()))
}
