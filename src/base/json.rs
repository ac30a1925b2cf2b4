//! Reading JSON of a loose shape, where what is absent counts as empty.

use serde_json::Value as Json;

/// Empty for anything but a string.
pub fn text(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}

/// Empty for anything but a list.
pub fn items(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Empty for anything but a map.
pub fn entries(value: &Json) -> impl Iterator<Item = (&String, &Json)> {
    value.as_object().into_iter().flatten()
}
