//! What a unit is told from outside its own files.

use std::rc::Rc;

use crate::base::diagnostic::Fault;
use crate::base::files::Files;
use crate::base::sorted::SortedMap;
use crate::terraform::value::Value;

/// What the user would give to Terragrunt itself.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// From a repository's address to another, or to an absolute path.
    pub source_map: SortedMap<String, String>,
    pub features: SortedMap<String, String>,
    /// What `get_env` gives.
    pub environment: SortedMap<String, String>,
}

/// One output of a unit that another depends on.
#[derive(Debug, Clone)]
pub enum Output {
    Known(Value),
    AtApply,
    Secret,
}

/// Every output that a unit declares.
pub type Outputs = SortedMap<String, Output>;

/// The commits of the repository that holds the unit.
pub trait Revisions {
    /// The URLs and the path by which a `source` may name the repository.
    fn addresses(&self) -> Vec<String>;

    /// `None` stands for the default branch. Gives `None` if the clone lacks the revision.
    fn at(&self, reference: Option<&str>) -> Result<Option<Pinned>, Fault>;
}

pub struct Pinned {
    /// Its root is the top of the repository.
    pub files: Rc<dyn Files>,
    /// If the reference is a branch, and so may have moved on since it was fetched.
    pub branch: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub options: &'a Options,
    pub history: Option<&'a dyn Revisions>,
    /// Of the unit in an absolute folder, if it can be read.
    pub outputs: &'a dyn Fn(&str) -> Option<Outputs>,
}

impl Default for Surroundings<'_> {
    fn default() -> Self {
        static OPTIONS: Options = Options {
            source_map: SortedMap::new(),
            features: SortedMap::new(),
            environment: SortedMap::new(),
        };
        Self { options: &OPTIONS, history: None, outputs: &|_| None }
    }
}
