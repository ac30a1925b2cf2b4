//! Decides what moves and which variables stay live, by evaluating until nothing more changes.

mod clusters;
mod duplicates;
mod keep;
mod live;
mod model;
mod needs;
mod pass;
mod planner;
mod settings;
mod variables;

pub use model::*;
pub use planner::{Configuration, plan};
pub use settings::*;
