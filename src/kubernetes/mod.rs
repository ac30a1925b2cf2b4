//! Kubernetes objects, their schemas and their scope.

mod object;

pub use object::{FieldPattern, FieldStep, GroupKind, Object};
