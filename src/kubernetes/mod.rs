//! Kubernetes objects, their schemas and their scope.

mod object;
pub mod schema;

pub use object::{FieldPattern, FieldStep, GroupKind, Object};
pub use schema::{Schema, Scope};
