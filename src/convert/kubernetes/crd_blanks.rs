//! Leaves out the blank fields of a CRD. The server drops them, and Argo CD, which has no schema
//! to tell it so, would find the CRD out of sync for ever.

use crate::terraform::value::Value;

/// Fields whose blank value means something, and what holds users' own data.
const VERBATIM: [&str; 20] = [
    "additionalItems",
    "additionalProperties",
    "default",
    "deprecationWarning",
    "example",
    "maxItems",
    "maxLength",
    "maxProperties",
    "maximum",
    "minItems",
    "minLength",
    "minProperties",
    "minimum",
    "optionalOldSelf",
    "served",
    "storage",
    "subresources",
    "x-kubernetes-preserve-unknown-fields",
    "webhook",
    "enum",
];
/// Maps from a user's names to schemas.
const NAMED_SCHEMAS: [&str; 3] = ["definitions", "patternProperties", "properties"];

/// `part` is a CRD's `spec`, or something in it.
pub(super) fn without_blanks(part: &Value) -> Value {
    if part.is_sensitive() {
        return part.clone();
    }
    if let Some(items) = part.as_items() {
        let tidied: Vec<Value> = items.iter().map(without_blanks).collect();
        return if tidied == items { part.clone() } else { Value::tuple(tidied) };
    }
    with_entries(part, |key, field| match key {
        "enum" if is_blank(field) => None,
        "additionalItems" | "additionalProperties" => Some(without_blanks(field)),
        _ if VERBATIM.contains(&key) => Some(field.clone()),
        _ if NAMED_SCHEMAS.contains(&key)
            && field.parts().is_empty()
            && field.as_mapping().is_some() =>
        {
            None
        }
        _ if NAMED_SCHEMAS.contains(&key) => {
            Some(with_entries(field, |_, schema| Some(without_blanks(schema))))
        }
        _ if is_blank(field) => None,
        _ => Some(without_blanks(field)),
    })
}

/// The value itself where nothing changes, so that it keeps what is known of its origin.
fn with_entries(value: &Value, change: impl Fn(&str, &Value) -> Option<Value>) -> Value {
    let Some(mapping) = value.as_mapping() else { return value.clone() };
    let mut changed = value.clone();
    for (key, old) in &mapping.entries {
        let new = change(key, old);
        if new.as_ref() != Some(old) {
            changed = changed.with(&[key], new).unwrap_or(changed);
        }
    }
    changed
}

fn is_blank(field: &Value) -> bool {
    field.as_bool() == Some(false)
        || field.as_str() == Some("")
        || field.as_items().is_some_and(<[_]>::is_empty)
        || *field == Value::from(0_i64)
}
