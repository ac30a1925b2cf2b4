//! Evaluates expressions, modules and instances as Terraform would.

pub mod functions;
pub mod operators;
mod provider;

pub use provider::{Provider, Query};
