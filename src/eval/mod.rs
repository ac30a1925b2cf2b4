//! Evaluates expressions, modules and instances as Terraform would.

mod provider;

pub use provider::{Provider, Query};
