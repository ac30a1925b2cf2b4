//! Defaults that only hold a place.
//!
//! Many roots declare `default = null` or `default = {}` for a value that they cannot do without,
//! or look `terraform.workspace` up in a map that has no `default`. Terraform is then always run
//! with a value, so the chart must require one.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::sorted::SortedSet;
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::Value;

use super::pass::Lowered;
use super::planner::Configuration;

/// Each one that is tried costs an evaluation.
const MOST_TRIED: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Placeholder {
    Workspace,
    Variable(Name),
}

/// Whether it fails in a way that a variable's value could mend.
pub fn lacks_a_value(lowered: &Lowered) -> bool {
    // Read from the arguments, since a cause for keeping the release would hide the error.
    let is_blank = |value: &Value| value.is_null() || value.as_str() == Some("");
    let given = |name| lowered.arguments.as_mapping()?.entries.get(name);
    lowered.first_error().is_some_and(|error| error.code == Code::Evaluation)
        || ["name", "chart"].into_iter().filter_map(given).any(is_blank)
}

/// The fewest of `candidates` without which the fewest blocks fail.
pub fn culprits(
    candidates: SortedSet<Placeholder>,
    failing_now: usize,
    failing_without: &mut dyn FnMut(&SortedSet<Placeholder>) -> usize,
) -> SortedSet<Placeholder> {
    let mut unset = candidates.clone();
    if unset.len() > MOST_TRIED {
        return SortedSet::new();
    }
    let mut fewest = failing_without(&unset);
    for candidate in Vec::from_iter(candidates).into_iter().rev() {
        unset.remove(&candidate);
        match if unset.is_empty() { failing_now } else { failing_without(&unset) } {
            failing if failing <= fewest => fewest = failing,
            _ => drop(unset.insert(candidate)),
        }
    }
    if fewest < failing_now { unset } else { SortedSet::new() }
}

impl Placeholder {
    pub fn warning(&self, input: &Configuration<'_>) -> Diagnostic {
        let warning = |what: &str, name: &str| {
            let message = format!("Terraform would fail {what}, so {name} is a required value");
            Diagnostic::warning(Code::UnusableDefault, message)
        };
        match self {
            Self::Workspace => warning("in the workspace `default`", "terraform.workspace")
                .hint("give the one that you apply in, with --workspace"),
            Self::Variable(name) => warning("with this default", &format!("var.{name}"))
                .at(input.root.variables[name].header)
                .hint("give the value that you give Terraform, with --var-file or --var"),
        }
    }
}
