//! The real binary, in scratch folders.

// Clippy allows `unwrap` only inside a test function, not in the helpers.
#![allow(clippy::unwrap_used)]

mod diff;
mod handover;
mod inspection;
mod interruption;
mod limits;
mod names;
mod released;
mod report;
mod roots;
mod scratch;
mod secrets;
mod settings;
mod snapshots;
mod stability;
mod state;
mod terragrunt;
mod usage;
mod withheld_files;
mod writing;
