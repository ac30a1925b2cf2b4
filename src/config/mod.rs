//! Files to modules, variables and resource blocks, not yet evaluated.

mod locate;
mod model;

pub use model::*;
