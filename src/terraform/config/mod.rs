//! Files to modules, variables and resource blocks, not yet evaluated.

mod assignments;
mod blocks;
mod folder;
mod installed;
mod json;
mod load;
mod locate;
mod meta;
mod model;
mod overrides;
mod roots;
mod state;
#[cfg(test)]
mod tests;

pub use assignments::{
    Assigned, Assignment, Given, Origin, VariableArgument, assignments, parse_values,
};
pub use installed::allows as allows_version;
pub use json::parse_with_blocks;
pub use load::load;
pub use model::*;
pub use roots::{Evidence, Root, TERRAGRUNT_FILE, find_roots};
pub use state::{Fact, State, StateFiles};

use crate::base::diagnostic::{Code, Diagnostic, Span};

/// Whether the arguments of a resource or data source of this type can shape an object.
pub(crate) fn is_evaluated(kind: &str) -> bool {
    matches!(kind.split('_').next(), Some("helm" | "kubectl" | "kubernetes" | "local" | "template"))
}

pub(crate) fn invalid(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::InvalidConfiguration, message).at(span)
}
