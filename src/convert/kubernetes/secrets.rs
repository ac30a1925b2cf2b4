//! The kind Secret.

use super::GroupKind;

/// The fields of a Secret that hold its content.
pub const SECRET_FIELDS: [&str; 2] = ["data", "stringData"];

pub(super) const SECRET_KIND: &str = "Secret";

pub fn is_secret(kind: &GroupKind) -> bool {
    kind.is("", SECRET_KIND)
}
