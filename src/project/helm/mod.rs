//! Renders an output folder as Argo CD would, with the `helm` program.

mod confidential;
mod dependencies;
mod folder;
mod inspect;
mod libraries;
mod manifest;
mod parameters;
mod program;

pub use confidential::Confidential;
pub use folder::Folder;
pub use manifest::read_yaml;
pub use program::Helm;

/// How many runs of Helm there are at once.
pub const RENDERINGS: usize = 4;

pub use crate::base::json::items;
