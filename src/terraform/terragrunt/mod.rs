//! A Terragrunt unit to a module and its inputs. Nothing that the unit names is ever run.

mod address;
mod arguments;
mod cache;
mod copying;
mod dependency;
mod document;
mod functions;
mod generate;
mod inputs;
mod lookups;
mod merge;
mod mounts;
mod reader;
mod roots;
mod running;
mod samples;
mod schema;
mod scope;
mod settled;
mod source;
mod stack;
mod surroundings;
#[cfg(test)]
mod tests;
mod working_copy;

use std::rc::Rc;

pub use address::is_local;
pub use generate::Holes;
pub use lookups::Lookups;
pub use mounts::Rooted;
pub use roots::*;
pub use running::Exclusion;
pub use settled::*;
pub use source::Source;
pub use surroundings::{Options, Output, Outputs, Pinned, Revisions, Surroundings};
pub use working_copy::*;

use crate::base::diagnostic::{Code, Diagnostic, Sources};
use crate::base::files::Files;
use crate::base::sorted::SortedMap;
use crate::terraform::config::{
    self, Assignment, Given, Module, Origin, TERRAGRUNT_FILE, VariableArgument,
};
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::Value;

/// In the order in which Terragrunt looks for them.
const UNIT_FILES: [&str; 2] = ["terragrunt.hcl.json", TERRAGRUNT_FILE];

#[derive(Debug)]
pub struct Unit {
    /// What Terragrunt's own files say.
    pub settled: Settled,
    pub module: Rc<Module>,
    /// The inputs that the module declares. They may be unknown in whole or in part.
    pub inputs: SortedMap<Name, Value>,
    /// What loading the unit and its module reported.
    pub diagnostics: Vec<Diagnostic>,
}

impl Unit {
    /// `None` if the root of `files` is not a Terragrunt unit.
    pub fn load(
        files: &dyn Files,
        sources: &Sources,
        surroundings: &Surroundings<'_>,
    ) -> Option<Result<Self, Vec<Diagnostic>>> {
        let settled = Settled::read(files, sources, surroundings).transpose()?;
        let unit = settled.map_err(|errors| errors.diagnostics().to_vec());
        Some(unit.and_then(|settled| Self::with_module(settled, files, sources)))
    }

    fn with_module(
        settled: Settled,
        files: &dyn Files,
        sources: &Sources,
    ) -> Result<Self, Vec<Diagnostic>> {
        let (module, mut diagnostics) = config::load(&settled.files(files), sources);
        for diagnostic in &mut diagnostics {
            if let (Code::MissingModule, Some(hint)) = (diagnostic.code, &mut diagnostic.hint) {
                *hint = hint.replace("terraform get", "terragrunt init");
            }
        }
        diagnostics.extend(settled.warnings.iter().cloned());
        let mut inputs = inputs::declared(&settled.inputs, &module)
            .map_err(|fault| vec![fault.at(settled.place_of_inputs)])?;
        for (name, value) in &settled.extra.variables {
            if !inputs.get(name).is_some_and(Value::is_null) {
                inputs.insert(name.clone(), value.clone());
            }
        }
        inputs.retain(|name, _| module.variables.contains_key(name));
        Ok(Self { settled, module, inputs, diagnostics })
    }

    /// What Terraform would see. The module must be evaluated with these files.
    pub fn files<'a>(&self, stored: &'a dyn Files) -> WorkingCopy<'a> {
        self.settled.files(stored)
    }

    /// As [`config::assignments`], with the unit's `inputs` below everything else.
    pub fn assignments(
        &self,
        stored: &dyn Files,
        sources: &Sources,
        given: &Given,
    ) -> (SortedMap<Name, Assignment>, Vec<Diagnostic>) {
        let is_the_users = |name: &str| {
            let mut arguments = given.arguments.iter();
            arguments.any(|it| matches!(it, VariableArgument::Var { name: own, .. } if own == name))
        };
        let given = self.settled.extra.around(given);
        let files = self.files(stored);
        let (mut all, errors) = config::assignments(&files, sources, &given);
        for (name, assignment) in &mut all {
            // A `-var` in `extra_arguments` is written down, as an input is.
            if assignment.origin == Origin::CommandLine && !is_the_users(name) {
                assignment.origin = Origin::File(self.settled.file.clone());
            }
        }
        let may_be_overridden = errors.iter().any(|it| it.code == Code::WithheldFile);
        if may_be_overridden {
            return (all, errors);
        }
        // A null travels in an automatic var file, which Terraform reads right after these.
        let first_files =
            ["terraform.tfvars", "terraform.tfvars.json"].map(|it| files.stored_at(it));
        let yields_to_null = |earlier: &Assignment| match &earlier.origin {
            Origin::Environment => true,
            Origin::CommandLine => false,
            Origin::File(file) => {
                first_files.contains(file)
                    && !given.arguments.contains(&VariableArgument::File(file.clone()))
            }
        };
        for (name, value) in &self.inputs {
            if value.is_null() && all.get(name).is_some_and(yields_to_null) {
                all.remove(name);
            }
            all.entry(name.clone()).or_insert_with(|| Assignment {
                value: inputs::as_passed(&self.module.variables[name], value),
                origin: Origin::File(self.settled.file.clone()),
            });
        }
        (all, errors)
    }
}
