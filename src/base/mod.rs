//! What every other group needs: diagnostics, limits, reading files, and words for messages.

pub mod diagnostic;
pub mod files;
pub mod gate;
pub mod ids;
pub mod json;
pub mod label;
pub mod limits;
pub mod line_diff;
pub mod markdown;
pub mod parallel;
pub mod pattern;
pub mod secret_names;
pub mod shell;
pub mod sorted;
pub mod words;
