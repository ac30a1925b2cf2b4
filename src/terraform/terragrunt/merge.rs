//! How what a unit sets is merged with what it includes.

use crate::terraform::value::{Operation, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strategy {
    Shallow,
    Deep,
    Separate,
}

impl Strategy {
    pub fn named(name: Option<&str>) -> Option<Self> {
        match name {
            None | Some("shallow") => Some(Self::Shallow),
            Some("deep") => Some(Self::Deep),
            Some("no_merge") => Some(Self::Separate),
            Some(_) => None,
        }
    }

    /// Null stands for a section that is absent.
    pub fn merge(self, section: &str, included: &Value, own: &Value) -> Value {
        match section {
            _ if own.is_null() => included.clone(),
            _ if included.is_null() => own.clone(),
            "inputs" if own.as_mapping().is_none() || included.as_mapping().is_none() => {
                Value::call(Operation::Merge, Type::Dynamic, vec![included.clone(), own.clone()])
            }
            "inputs" if self == Self::Deep => deep(included, own),
            "inputs" | "generate" | "dependency" | "feature" => {
                by_key(included, own, |_, own| own.clone())
            }
            "terraform" => {
                by_key(included, own, |included, own| by_key(included, own, |_, own| own.clone()))
            }
            _ => own.clone(),
        }
    }
}

/// Maps are merged at every depth, and lists are joined.
pub(super) fn deep(included: &Value, own: &Value) -> Value {
    match (included.as_items(), own.as_items()) {
        (Some(first), Some(second)) => Value::tuple([first, second].concat())
            .sensitive_if(included.is_sensitive() || own.is_sensitive()),
        _ => by_key(included, own, deep),
    }
}

/// The entries of two maps, with `both` for a key that they share. Of other values, the second.
fn by_key(included: &Value, own: &Value, both: fn(&Value, &Value) -> Value) -> Value {
    let (Some(first), Some(second)) = (included.as_mapping(), own.as_mapping()) else {
        return own.clone();
    };
    let merged = second.entries.iter().map(|(key, own)| {
        (
            key.clone(),
            first.entries.get(key).map_or_else(|| own.clone(), |included| both(included, own)),
        )
    });
    Value::object(first.entries.clone().into_iter().chain(merged))
        .sensitive_if(included.is_sensitive() || own.is_sensitive())
}
