//! Removes the nulls that never reach the cluster.

use std::convert::Infallible;

use super::Sender;
use crate::terraform::value::{Data, Formula, Operation, Value};

/// Without null entries, at any depth. Only kubectl sends a null item of a list.
pub(super) fn removed(value: &Value, sender: Sender) -> Value {
    if !may_hold_null(value) {
        return value.clone();
    }
    let Ok(result) = value.map_branches::<Infallible>(&mut |branch| match branch.data() {
        Data::Mapping(mapping) => {
            let present = mapping.entries.iter().filter(|(_, entry)| !entry.is_null());
            Ok(Value::object(present.map(|(key, entry)| (key.clone(), removed(entry, sender)))))
        }
        Data::Sequence(sequence) => {
            let sent =
                sequence.items.iter().filter(|it| sender == Sender::Kubectl || !it.is_null());
            Ok(Value::tuple(sent.map(|item| removed(item, sender))))
        }
        Data::Unknown(unknown) => match &unknown.formula {
            Formula::Call(Operation::Concat, parts) => {
                let parts = parts.iter().map(|part| removed(part, sender));
                Ok(Value::call(Operation::Concat, unknown.ty.clone(), parts.collect()))
            }
            // A null in a part of `merge` stays, since it may replace an earlier entry.
            _ => (branch.map_items::<Infallible>(&mut |_, item| Ok(removed(item, sender)))?)
                .map_values(&mut |_, entry| Ok(removed(entry, sender))),
        },
        _ => Ok(branch.clone()),
    });
    result
}

/// Whether a null is written in the value, or in a structure that it is put together from.
fn may_hold_null(value: &Value) -> bool {
    let is_or_holds = |part: &Value| part.is_null() || may_hold_null(part);
    match value.data() {
        Data::Mapping(mapping) => mapping.entries.values().any(is_or_holds),
        Data::Sequence(sequence) => sequence.items.iter().any(is_or_holds),
        Data::Unknown(unknown) => match &unknown.formula {
            Formula::Conditional(_, then, otherwise) => {
                may_hold_null(then) || may_hold_null(otherwise)
            }
            Formula::Call(name, parts) => {
                matches!(name, Operation::Merge | Operation::Concat)
                    && parts.iter().any(may_hold_null)
            }
            Formula::For(each) => may_hold_null(&each.item),
            _ => false,
        },
        _ => false,
    }
}
