//! Functions that join collections. With an unknown part they give one flat `merge` or `concat`.

use super::collection::{has_say, sequence};
use super::search::{is_blank, is_structure};
use super::signature::Needs::{Nothing, Outline};
use super::signature::Parameter::{Any, Nullable, Texts};
use super::signature::{Call, Function, Outcome, check_size, function, gives, weight};
use crate::terraform::value::{Entries, Formula, MappingKind, Operation, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("compact", &[Texts], gives::TEXTS, compact).needs(Outline).branching(1),
    function("concat", &[Any], gives::LIST, concat).variadic(Any).needs(Nothing),
    function("flatten", &[Any], gives::LIST, flatten).needs(Nothing).branching(1),
    function("merge", &[], |given| Type::map(gives::SHARED_ELEMENT(given)), merge)
        .variadic(Nullable)
        .needs(Nothing),
];

/// The values, with each call of `function` among them replaced by its own arguments.
fn spread(function: Operation, values: &[Value]) -> impl Iterator<Item = &Value> {
    values.iter().flat_map(move |value| match value.formula() {
        Some(Formula::Call(name, parts)) if *name == function => parts,
        _ => std::slice::from_ref(value),
    })
}

fn merge(call: &Call<'_>) -> Outcome {
    for (at, argument) in call.arguments.iter().enumerate() {
        if argument.as_mapping().is_none()
            && !matches!(argument.ty(), Type::Dynamic | Type::Map(_) | Type::Object(_))
        {
            return Err(call.expected(at, "a map or object"));
        }
    }
    let (mut parts, mut entries) = (Vec::new(), Entries::default());
    let flush = |parts: &mut Vec<Value>, entries: Entries| {
        parts.extend((!entries.is_empty()).then(|| Value::mapping(MappingKind::Object, entries)));
    };
    let mut is_marked = false;
    for part in spread(Operation::Merge, &call.arguments) {
        is_marked |= part.is_sensitive();
        if let Some(mapping) = part.as_mapping() {
            entries.extend(mapping.entries.iter().map(|(key, item)| (key.clone(), item.clone())));
        } else if !part.is_null() {
            flush(&mut parts, std::mem::take(&mut entries));
            parts.push(part.clone());
        }
    }
    if !parts.is_empty() {
        flush(&mut parts, entries);
        return Ok(call.unknown_with(parts).sensitive_if(is_marked));
    }
    let is_object = |part: &Value| part.as_mapping().is_some_and(|it| it.element_type().is_none());
    let shared = (!call.arguments.iter().any(is_object)).then(|| gives::SAME(&call.arguments));
    Ok(match shared {
        Some(Type::Map(element)) => Value::mapping(MappingKind::Map((*element).clone()), entries),
        _ => Value::mapping(MappingKind::Object, entries),
    })
}

fn concat(call: &Call<'_>) -> Outcome {
    let mut are_lists = true;
    for (at, argument) in call.arguments.iter().enumerate() {
        match argument.ty() {
            Type::List(_) => are_lists &= !is_structure(argument),
            Type::Tuple(_) | Type::Dynamic => are_lists = false,
            _ => return Err(call.expected(at, "a list or tuple")),
        }
    }
    check_size(1, call.arguments.iter().map(weight).fold(0, usize::saturating_add))?;
    let unified = are_lists.then(|| {
        Value::unify(call.arguments.iter().filter(|list| has_say(list)).cloned().collect())
    });
    Ok(match unified {
        Some(Ok((Type::List(element), lists))) => joined(&lists, Some(&element)),
        _ if are_lists && !call.arguments.iter().any(has_say) => call[0].clone(),
        _ => joined(&call.arguments, None),
    })
}

/// The sequences one after the other: a list if there is a type for the elements, else a tuple.
fn joined(sequences: &[Value], element: Option<&Type>) -> Value {
    let known = |items: Vec<Value>| sequence(element, items);
    let (mut parts, mut items, mut is_marked) = (Vec::new(), Vec::new(), false);
    for part in spread(Operation::Concat, sequences) {
        is_marked |= part.is_sensitive();
        if let Some(more) = part.as_items() {
            items.extend_from_slice(more);
        } else {
            parts.extend((!items.is_empty()).then(|| known(std::mem::take(&mut items))));
            parts.push(part.clone());
        }
    }
    parts.extend((!items.is_empty() || parts.is_empty()).then(|| known(items)));
    let whole = match &parts[..] {
        [only] if only.as_items().is_some() || only.ty().is_sequence() => only.clone(),
        _ => Value::call(Operation::Concat, Type::list(gives::SHARED_ELEMENT(&parts)), parts),
    };
    whole.sensitive_if(is_marked || sequences.iter().any(Value::is_sensitive))
}

fn flatten(call: &Call<'_>) -> Outcome {
    if call[0].as_items().is_some() {
        return flattened(&call[0]);
    }
    match call[0].ty() {
        Type::Dynamic => Ok(call.unknown()),
        ty if ty.is_sequence() => flattened(&call[0]),
        _ => Err(call.expected(0, "a list, set or tuple")),
    }
}

/// The elements that `value` adds to a flat sequence.
fn flattened(value: &Value) -> Outcome {
    let may_nest = |ty: &Type| *ty == Type::Dynamic || ty.is_sequence();
    if value.as_items().is_none() && !value.as_unknown().is_some_and(|it| may_nest(&it.ty)) {
        return Ok(Value::tuple([value.clone()]));
    }
    value.map_branches(&mut |value| {
        if let Some(items) = value.as_items() {
            return Ok(joined(&items.iter().map(flattened).collect::<Result<Vec<_>, _>>()?, None));
        }
        let ty = value.ty();
        let mut leaf = ty.element();
        if value.as_unknown().is_none() || !may_nest(&ty) {
            return flattened(value);
        }
        if matches!(ty, Type::List(_)) && !may_nest(&leaf) {
            return Ok(value.clone());
        }
        while leaf.is_sequence() {
            leaf = leaf.element();
        }
        let argument = if ty.is_sequence() { value.clone() } else { Value::tuple([value.clone()]) };
        Ok(Value::call(Operation::Flatten, Type::list(leaf), vec![argument]))
    })
}

fn compact(call: &Call<'_>) -> Outcome {
    let kept = |item: &Value| {
        item.map_branches(&mut |item| {
            let is_kept = !is_blank(item).ok_or(())?;
            Ok(Value::list(Type::String, is_kept.then(|| item.clone())))
        })
    };
    let parts: Result<Vec<Value>, ()> = call.items(0)?.iter().map(kept).collect();
    Ok(parts.map_or_else(|()| call.unknown(), |parts| joined(&parts, Some(&Type::String))))
}
