//! Small edits of an object that keep its marks, and refuse a structure that is not known.

use crate::terraform::value::{Path, Value};

/// The new value, or what the author must do first.
pub(super) type Edited = Result<Value, &'static str>;

const COMPUTED: &str = "write it for the new API: its structure here is computed or malformed";

/// An entry that is not null, with the marks of all that holds it.
pub(super) fn read(value: &Value, keys: &[&str]) -> Option<Value> {
    value.part(&Path::of(keys)).filter(|part| !part.is_null())
}

pub(super) fn set(value: &Value, keys: &[&str], new: Option<Value>) -> Edited {
    value.with(keys, new).ok_or(COMPUTED)
}

pub(super) fn set_default(value: &Value, keys: &[&str], default: impl Into<Value>) -> Edited {
    let default = default.into();
    set(value, keys, Some(read(value, keys).map_or(default.clone(), |old| old.or_default(default))))
}

pub(super) fn rename(value: &Value, from: &[&str], to: &[&str]) -> Edited {
    let without = set(value, from, None)?;
    read(value, from).map_or(Ok(without.clone()), |moved| set(&without, to, Some(moved)))
}

/// Changes the entry at `keys` if there is one, in each branch of a conditional.
pub(super) fn change(value: &Value, keys: &[&str], edit: &dyn Fn(&Value) -> Edited) -> Edited {
    value.map_branches(&mut |branch| {
        let Some((key, rest)) = keys.split_first() else {
            return if branch.is_null() { Ok(branch.clone()) } else { edit(branch) };
        };
        match read(branch, &[key]) {
            Some(inner) => set(branch, &[key], Some(change(&inner, rest, edit)?)),
            None if branch.as_unknown().is_some() => Err(COMPUTED),
            None => Ok(branch.clone()),
        }
    })
}

/// Changes each item of the list at `keys`, if there is one.
pub(super) fn change_each(value: &Value, keys: &[&str], edit: &dyn Fn(&Value) -> Edited) -> Edited {
    change(value, keys, &|list| {
        if !list.ty().is_sequence() {
            return Err(COMPUTED);
        }
        list.map_items(&mut |_, item| change(item, &[], edit))
    })
}
