//! The real binary, in scratch folders.

// Clippy allows `unwrap` only inside a test function, not in the helpers.
#![allow(clippy::unwrap_used)]

mod scratch;
mod usage;
