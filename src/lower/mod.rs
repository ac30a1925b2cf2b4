//! Turns resource instances into Kubernetes objects and Helm releases: one adapter a family.

mod context;
pub mod release;
pub mod typed;

pub use context::{Context, Keep, Stop};
