//! `kubernetes_manifest`, and all that it shares with `kubectl_manifest`.
//!
//! An instance takes two steps, since the CRDs that [`finish`] needs are among what [`read`] gives.

mod attributes;
mod checks;
mod computed;
mod conform;
pub(super) mod ignored;
pub(super) mod intake;
mod nulls;
mod scalar;
#[cfg(test)]
pub(super) mod testing;
#[cfg(test)]
mod tests;

pub use attributes::attributes;
pub(super) use checks::finish as finish_for;
pub use intake::admit;

use super::{Context, Stop};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::convert::kubernetes::{Catalog, Object};
use crate::terraform::value::{Path, PathStep};

pub(super) const ARGUMENTS: [&str; 7] =
    ["computed_fields", "field_manager", "manifest", "object", "timeouts", "wait", "wait_for"];

/// Which provider would have sent the object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sender {
    /// Converts each value to the type that the schema gives it.
    Manifest,
    /// Sends values as they are.
    Kubectl,
}

impl Sender {
    /// The argument that holds the object.
    pub fn argument(self) -> &'static str {
        match self {
            Self::Manifest => "manifest",
            Self::Kubectl => "yaml_body",
        }
    }

    /// Where a part of the object is among the arguments.
    pub fn place(self, inside: &Path) -> Path {
        Path(std::iter::once(PathStep::from(self.argument())).chain(inside.0.clone()).collect())
    }
}

/// The object, with the repairs that need no catalog.
pub fn read(context: &mut Context<'_>) -> Result<Object, Stop> {
    intake::check_arguments(context, &ARGUMENTS);
    let manifest = intake::argument(context, Sender::Manifest)?;
    let mut object = intake::object(context, Sender::Manifest, &manifest)?;
    for name in ["wait", "wait_for"] {
        intake::warn_of_waiting(context, name, &object);
    }
    object.ignored = computed::placeholders(context, &object)?;
    intake::complete(context, Sender::Manifest, object)
}

/// Gives the object its scope and its schema's types, and checks it.
pub fn finish(
    context: &mut Context<'_>,
    object: Object,
    catalog: &Catalog,
) -> Result<Object, Stop> {
    checks::finish(context, Sender::Manifest, object, catalog)
}

fn invalid(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::InvalidManifest, message)
}
