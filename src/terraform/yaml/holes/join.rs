//! Splits text by its conditions, and joins what the outcomes read as.

use super::sample::shapes_text;
use super::{call, unreadable};
use crate::terraform::value::{Entries, Formula, MappingKind, Operation, Type, Value};

/// The conditions to read outcome by outcome: all if there are at most `limit`, else those that
/// shape the text, else none.
pub(super) fn conditions(text: &Value, limit: usize) -> Vec<Value> {
    let few = |wanted: fn(&Value) -> bool| {
        let mut found = Vec::new();
        gather(text, wanted, limit, &mut found);
        (found.len() <= limit).then_some(found)
    };
    few(|_| true).or_else(|| few(shapes_text)).unwrap_or_default()
}

fn gather(text: &Value, wanted: fn(&Value) -> bool, limit: usize, found: &mut Vec<Value>) {
    for part in text.text_parts() {
        if let Some(Formula::Conditional(condition, then, otherwise)) = part.formula()
            && found.len() <= limit
            && wanted(part)
            // Null is an error in text, and so no outcome.
&& [then, otherwise].iter().all(|branch| !branch.is_failure() && !branch.is_null())
        {
            if !found.contains(condition) {
                found.push(condition.clone());
            }
            gather(then, wanted, limit, found);
            gather(otherwise, wanted, limit, found);
        }
    }
}

/// The text for one outcome of a condition.
pub(super) fn assume(text: &Value, condition: &Value, truth: bool) -> Value {
    let within = |branch| assume(branch, condition, truth);
    let assumed = match text.formula() {
        Some(Formula::Text(parts)) => Value::text(parts.iter().map(within)),
        Some(Formula::Conditional(own, then, otherwise)) if own == condition => {
            within(if truth { then } else { otherwise })
        }
        Some(Formula::Conditional(own, then, otherwise)) => {
            Value::conditional(own.clone(), within(then), within(otherwise))
        }
        _ => return text.clone(),
    };
    assumed.sensitive_if(text.is_sensitive())
}

/// `condition ? then : otherwise`, with the choice made at the deepest nodes that differ.
///
/// Where nulls count, the entries that only one outcome has are merged in after the others.
pub(super) fn either(
    condition: &Value,
    then: &Value,
    otherwise: &Value,
    nulls_count: bool,
) -> Value {
    let choose = |then: &Value, otherwise: &Value| {
        if then == otherwise && then.holds_secret() == otherwise.holds_secret() {
            return then.clone();
        }
        Value::conditional(condition.clone(), then.clone(), otherwise.clone())
    };
    let (Some((first, extras)), Some((second, other_extras))) = (layers(then), layers(otherwise))
    else {
        return choose(then, otherwise);
    };
    if then == otherwise || extras != other_extras {
        return choose(then, otherwise);
    }
    let (mut shared, mut only_first, mut only_second) = <(Entries, Entries, Entries)>::default();
    for key in first.keys().chain(second.keys().filter(|key| !first.contains_key(key))) {
        let (entries, value) = match (first.get(key), second.get(key)) {
            (Some(a), Some(b)) => (&mut shared, either(condition, a, b, nulls_count)),
            (Some(a), None) if nulls_count => (&mut only_first, a.clone()),
            (None, Some(b)) if nulls_count => (&mut only_second, b.clone()),
            (a, b) => (&mut shared, choose(a.unwrap_or(&Value::NULL), b.unwrap_or(&Value::NULL))),
        };
        entries.insert(key.clone(), value);
    }
    let object = |entries| Value::mapping(MappingKind::Object, entries);
    let mut parts = vec![object(shared)];
    if !only_first.is_empty() || !only_second.is_empty() {
        parts.push(choose(&object(only_first), &object(only_second)));
    }
    parts.extend_from_slice(extras);
    match <[Value; 1]>::try_from(parts) {
        Ok([only]) => only,
        Err(parts) => Value::call(Operation::Merge, Type::map(Type::Dynamic), parts),
    }
}

/// A mapping as its fixed entries and the conditional ones that [`either`] merged in.
fn layers(value: &Value) -> Option<(&Entries, &[Value])> {
    let (fixed, extras) =
        call(value, &Operation::Merge).and_then(<[Value]>::split_first).unwrap_or((value, &[]));
    let fixed_entries = &fixed.as_mapping()?.entries;
    let is_own = |extra: &Value| match extra.formula() {
        Some(Formula::Conditional(_, then, otherwise)) => [then, otherwise].iter().all(|branch| {
            let entries = branch.as_mapping().map(|mapping| &mapping.entries);
            entries
                .is_some_and(|entries| entries.keys().all(|key| !fixed_entries.contains_key(key)))
        }),
        _ => false,
    };
    let is_marked = value.is_sensitive() || fixed.is_sensitive();
    (!is_marked && extras.iter().all(is_own)).then_some((fixed_entries, extras))
}

/// What two readings agree on. Each node at which they part is unreadable.
pub(super) fn common(first: &Value, second: &Value) -> Value {
    if first == second {
        return first.clone();
    }
    if let (Some(a), Some(b)) = (first.as_mapping(), second.as_mapping())
        && a.entries.keys().eq(b.entries.keys())
    {
        let pairs = a.entries.iter().zip(b.entries.values());
        let entries = pairs.map(|((key, a), b)| (key.clone(), common(a, b)));
        return Value::object(entries).sensitive_if(first.is_sensitive());
    }
    match (first.as_items(), second.as_items()) {
        (Some(a), Some(b)) if a.len() == b.len() => {
            Value::tuple(a.iter().zip(b).map(|(a, b)| common(a, b)))
                .sensitive_if(first.is_sensitive())
        }
        _ => unreadable(),
    }
}
