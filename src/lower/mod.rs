//! Turns resource instances into Kubernetes objects and Helm releases: one adapter a family.

mod context;
pub mod release;

pub use context::{Context, Keep, Stop};
