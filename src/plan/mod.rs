//! Decides what moves and which variables stay live, by evaluating until nothing more changes.

mod model;
mod settings;

pub use model::*;
pub use settings::*;
