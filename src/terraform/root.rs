//! A folder that Terraform or Terragrunt is run in, loaded.

use std::rc::Rc;

use crate::base::diagnostic::{Diagnostic, Sources};
use crate::base::files::Files;
use crate::base::sorted::SortedMap;
use crate::terraform::config::{self, Assignment, Given, Module};
use crate::terraform::syntax::ast::Name;
use crate::terraform::terragrunt::{Surroundings, Unit};

#[derive(Debug, Default)]
pub struct Root {
    pub module: Rc<Module>,
    /// If Terragrunt runs it.
    pub unit: Option<Unit>,
}

impl Root {
    /// Gives `None` after an error. `stored` starts at the root's folder.
    pub fn load(
        stored: &dyn Files,
        sources: &Sources,
        surroundings: &Surroundings<'_>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Self> {
        let (root, found) = match Unit::load(stored, sources, surroundings) {
            Some(Ok(unit)) => {
                let found = unit.diagnostics.clone();
                (Self { module: Rc::clone(&unit.module), unit: Some(unit) }, found)
            }
            Some(Err(errors)) => {
                diagnostics.extend(errors);
                return None;
            }
            None => {
                let (module, found) = config::load(stored, sources);
                (Self { module, unit: None }, found)
            }
        };
        let is_valid = !found.iter().any(Diagnostic::is_error);
        diagnostics.extend(found);
        is_valid.then_some(root)
    }

    /// What the user runs in its folder.
    pub fn program(&self) -> &'static str {
        if self.unit.is_some() { "terragrunt" } else { "terraform" }
    }

    /// Runs with the files that Terraform would see, which for a unit are not the stored ones.
    pub fn with_files<T>(&self, stored: &dyn Files, run: impl FnOnce(&dyn Files) -> T) -> T {
        match &self.unit {
            Some(unit) => run(&unit.files(stored)),
            None => run(stored),
        }
    }

    /// The values that `given`, the automatic var files and a unit's inputs give to the variables.
    pub fn assignments(
        &self,
        stored: &dyn Files,
        sources: &Sources,
        given: &Given,
    ) -> (SortedMap<Name, Assignment>, Vec<Diagnostic>) {
        match &self.unit {
            Some(unit) => unit.assignments(stored, sources, given),
            None => config::assignments(stored, sources, given),
        }
    }
}
