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
        let is_unknown = own.as_unknown().is_some() || included.as_unknown().is_some();
        match (section, self) {
            _ if own.is_null() => included.clone(),
            _ if included.is_null() => own.clone(),
            ("inputs" | "generate", _) if is_unknown => {
                Value::call(Operation::Merge, Type::Dynamic, vec![included.clone(), own.clone()])
            }
            ("dependencies", _) | ("inputs" | "dependency" | "feature", Self::Deep) => {
                deep(included, own)
            }
            ("inputs" | "generate" | "dependency" | "feature", _) => overridden(included, own),
            ("terraform", _) => self.terraform(included, own),
            _ => own.clone(),
        }
    }

    fn terraform(self, included: &Value, own: &Value) -> Value {
        let mut merged = by_key(included, own, overridden);
        // In a shallow merge Terragrunt drops the unit's own lists.
        for list in ["include_in_copy", "exclude_from_copy"] {
            let value = match (included.get(list), own.get(list)) {
                (Some(first), Some(second)) if self == Self::Deep => Some(deep(first, second)),
                (None, second) if self == Self::Deep => second.cloned(),
                (first, _) => first.cloned(),
            };
            merged = merged.with(&[list], value).unwrap_or(merged);
        }
        merged
    }
}

/// Maps are merged at every depth, and lists are joined.
pub(super) fn deep(included: &Value, own: &Value) -> Value {
    let is_collection = |it: &Value| it.as_items().is_some() || it.as_mapping().is_some();
    let may_be_one = |it: &Value| it.as_unknown().is_some() && !it.ty().is_primitive();
    match (included.as_items(), own.as_items()) {
        (Some(first), Some(second)) => Value::tuple([first, second].concat())
            .sensitive_if(included.is_sensitive() || own.is_sensitive()),
        (Some(_), None) | (None, Some(_)) if may_be_one(included) || may_be_one(own) => {
            Value::call(Operation::Concat, Type::Dynamic, vec![included.clone(), own.clone()])
        }
        _ if is_collection(included) && may_be_one(own)
            || may_be_one(included) && is_collection(own) =>
        {
            Value::failure("it is a deep merge with a map that is known only when Terragrunt runs")
        }
        _ => by_key(included, own, deep),
    }
}

fn overridden(included: &Value, own: &Value) -> Value {
    by_key(included, own, |_, own| own.clone())
}

/// The entries of two maps, with `both` for a key that they share. Of other values, the second.
fn by_key(included: &Value, own: &Value, both: fn(&Value, &Value) -> Value) -> Value {
    let (Some(first), Some(second)) = (included.as_mapping(), own.as_mapping()) else {
        return own.clone();
    };
    let mut merged = first.entries.clone();
    for (key, own) in &second.entries {
        let value = first.entries.get(key).map_or_else(|| own.clone(), |first| both(first, own));
        merged.insert(key.clone(), value);
    }
    Value::object(merged).sensitive_if(included.is_sensitive() || own.is_sensitive())
}
