//! Tells the folders that nobody applies from those that are roots.

use std::fmt;

use crate::base::files::{Files, path};
use crate::terraform::config::Evidence;

const EXAMPLES: [&str; 4] = ["_examples", "example", "examples", "samples"];
const FIXTURES: [&str; 5] = ["fixture", "fixtures", "test-fixtures", "test_fixtures", "testdata"];
/// These may name an environment too.
const TESTS: [&str; 2] = ["test", "tests"];
const ENVIRONMENTS: [&str; 8] =
    ["dev", "development", "prd", "prod", "production", "qa", "stage", "staging"];

/// Why a folder with Kubernetes resources is not taken for a root.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoRoot {
    Example,
    Fixture,
    Module,
    Template,
    Excluded,
    Uninstalled,
}

impl fmt::Display for NoRoot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Example => "an example",
            Self::Fixture => "a test fixture",
            Self::Module => "a module that nothing calls",
            Self::Template => "a unit that needs a stack's values",
            Self::Excluded => "left out by `terragrunt run --all`",
            Self::Uninstalled => "a root whose modules are not installed",
        })
    }
}

/// Judges an absolute folder by the names on the way to it from the root of `files`.
pub(super) fn sample(files: &dyn Files, folder: &str, evidence: Evidence) -> Option<NoRoot> {
    let mut parent = ".".to_owned();
    for part in path::relative(files.root(), folder).split('/') {
        let name = part.to_lowercase();
        if EXAMPLES.contains(&name.as_str()) {
            return Some(NoRoot::Example);
        }
        let is_test = TESTS.contains(&name.as_str())
            && evidence != Evidence::State
            && !holds_environments(files, &parent);
        if is_test || FIXTURES.contains(&name.as_str()) {
            return Some(NoRoot::Fixture);
        }
        if evidence == Evidence::None && (name == "module" || name.ends_with("modules")) {
            return Some(NoRoot::Module);
        }
        parent = path::join(&parent, part);
    }
    None
}

fn holds_environments(files: &dyn Files, folder: &str) -> bool {
    let entries = files.list(folder).unwrap_or_default();
    entries.iter().any(|(name, _)| ENVIRONMENTS.contains(&name.to_lowercase().as_str()))
}
