//! Renders an output folder as Argo CD would, with the `helm` program.

mod application;
mod confidential;
mod folder;
mod manifest;
mod parameters;
mod program;

pub use application::Application;
pub use confidential::Confidential;
pub use folder::Folder;
pub use manifest::{Identity, Manifest, read_yaml};
pub use program::Helm;

use serde_json::Value as Json;

/// Empty for anything but a string.
pub fn text(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}

/// Empty for anything but a list.
pub fn items(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}
