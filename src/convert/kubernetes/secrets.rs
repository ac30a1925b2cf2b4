//! The kind Secret.

use super::GroupKind;

/// The fields of a Secret that hold its content.
pub const SECRET_FIELDS: [&str; 2] = ["data", "stringData"];

pub fn is_secret(kind: &GroupKind) -> bool {
    kind.is("", "Secret")
}
