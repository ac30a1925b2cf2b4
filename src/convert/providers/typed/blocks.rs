//! Questions about the blocks of one type, which a `dynamic` block may leave partly unknown.

use std::convert::Infallible;

use crate::convert::providers::Stop;
use crate::terraform::value::{Comprehension, Formula, Operation, Type, Value};

/// [`Value::map_branches`], for a change that cannot fail.
pub(super) fn map_branches(value: &Value, mut change: impl FnMut(&Value) -> Value) -> Value {
    let Ok(changed) = value.map_branches::<Infallible>(&mut |branch| Ok(change(branch)));
    changed
}

/// JSON and attribute syntax give a single block as an object.
pub(super) fn as_sequence(blocks: &Value) -> Value {
    map_branches(blocks, |branch| {
        let single = branch.as_mapping().is_some()
            || branch.as_unknown().is_some_and(|unknown| unknown.ty.is_mapping());
        if single { Value::tuple([branch.clone()]) } else { branch.clone() }
    })
}

/// The first block, or null.
pub(super) fn first(blocks: &Value) -> Result<Value, Stop> {
    blocks.map_branches(&mut |branch| match (branch.as_items(), branch.formula()) {
        (Some(items), _) => Ok(items.first().cloned().unwrap_or(Value::NULL)),
        (_, Some(Formula::Call(Operation::Concat, parts))) => {
            parts.iter().try_rfold(Value::NULL, |later, part| {
                first(part)?.map_branches(&mut |block| {
                    Ok(if block.is_null() { &later } else { block }.clone())
                })
            })
        }
        (_, Some(_)) => Err(needs_count(branch)),
        _ => Ok(Value::NULL),
    })
}

/// Asks for what decides how many blocks there are, and not for what they hold.
pub(super) fn needs_count(blocks: &Value) -> Stop {
    Stop::NeedsKnown { value: count_deciders(blocks), what: "the number of blocks" }
}

fn count_deciders(blocks: &Value) -> Value {
    match blocks.formula() {
        None => Value::NULL,
        Some(Formula::For(each)) => {
            Value::tuple(each.condition.iter().chain([&each.over.collection]).cloned())
        }
        Some(Formula::Conditional(condition, then, otherwise)) => {
            Value::tuple([condition.clone(), count_deciders(then), count_deciders(otherwise)])
        }
        Some(Formula::Call(Operation::Concat, parts)) => {
            Value::tuple(parts.iter().map(count_deciders))
        }
        Some(_) => blocks.clone(),
    }
}

/// Joins the sequences in a sequence.
pub(super) fn flattened(sequences: &Value) -> Value {
    map_branches(sequences, |branch| match (branch.as_items(), branch.formula()) {
        (Some(items), _) => concatenated(items),
        (_, Some(Formula::Call(Operation::Concat, parts))) => {
            concatenated(&parts.iter().map(flattened).collect::<Vec<_>>())
        }
        (_, Some(Formula::For(each))) if let Some([only]) = each.item.as_items() => {
            let item = only.clone().sensitive_if(each.item.is_sensitive());
            Value::comprehension(Comprehension { item, ..each.clone() })
        }
        (_, Some(_)) => {
            Value::call(Operation::Flatten, Type::list(Type::Dynamic), vec![branch.clone()])
        }
        _ => Value::NULL,
    })
}

/// Joins sequences, of which any may be null.
pub(super) fn concatenated(sequences: &[Value]) -> Value {
    let mut parts: Vec<Value> = Vec::new();
    let mut known = Vec::new();
    for sequence in sequences.iter().filter(|sequence| !sequence.is_null()) {
        if let Some(items) = sequence.as_items() {
            known.extend(
                items.iter().map(|item| item.clone().sensitive_if(sequence.is_sensitive())),
            );
            continue;
        }
        if !known.is_empty() {
            parts.push(Value::tuple(std::mem::take(&mut known)));
        }
        parts.push(map_branches(sequence, |branch| {
            if branch.is_null() { Value::tuple([]) } else { branch.clone() }
        }));
    }
    if !known.is_empty() || parts.is_empty() {
        parts.push(Value::tuple(known));
    }
    match <[Value; 1]>::try_from(parts) {
        Ok([only]) => only,
        Err(parts) => Value::call(Operation::Concat, Type::list(Type::Dynamic), parts),
    }
}
