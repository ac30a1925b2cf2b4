//! YAML as Terraform and its providers read and write it, also where the text has holes.

mod emit;
mod holes;
pub mod manifest;
mod parse;
mod repair;
mod scalar;
mod split;
pub mod terraform;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod timestamp;

use crate::base::diagnostic::Fault;
use crate::terraform::value::{Operation, Type, Value};

pub use holes::{is_only_for_terraform, primitive};
pub use split::{split_at, split_documents};

/// Whose rules give scalars their types.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// `yamldecode`.
    Terraform,
    /// YAML 1.1, with exact 64-bit integers.
    Kubectl,
    /// YAML 1.1, with every number a 64-bit float. An entry that is null differs from none.
    Helm,
}

#[derive(Debug, Clone)]
pub struct Documents {
    /// Null if the first document is empty, or there is none.
    pub first: Value,
    /// Whether a later document holds anything.
    pub more: bool,
}

/// Reads a string, which may be unknown or have holes. What cannot be read around a hole is left
/// as a part of `yamldecode(text)`.
pub fn read(text: &Value, dialect: Dialect) -> Result<Documents, Fault> {
    holes::read(text, holes::Reader { dialect, nulls_count: dialect == Dialect::Helm })
}

/// The text that the kubectl provider writes for an object: sorted keys and no comments.
pub fn rewrite(object: &Value) -> Value {
    match emit::document(object, emit::Flavour::Go) {
        Some(text) => Value::from(text).sensitive_if(object.holds_secret()),
        None => Value::call(Operation::YamlEncode, Type::String, vec![object.clone()]),
    }
}
