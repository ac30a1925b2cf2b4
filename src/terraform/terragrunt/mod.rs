//! A Terragrunt unit to a module and its inputs. Nothing that the unit names is ever run.

mod arguments;
mod document;
mod functions;
mod generate;
mod merge;
mod roots;
#[cfg(test)]
mod tests;
mod working_copy;

use std::collections::BTreeMap;
use std::rc::Rc;

use arguments::ExtraArguments;
use document::{Document, Reader};
pub use roots::find_roots;
use working_copy::Layers;
pub use working_copy::WorkingCopy;

use crate::base::diagnostic::{Code, Diagnostic, Sources};
use crate::base::files::{EntryKind, Files, path};
use crate::terraform::config::{
    self, Assigned, Assignment, Given, Module, Origin, TERRAGRUNT_FILE,
};
use crate::terraform::eval::{Errors, Evaluated};
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::{Value, json};

#[derive(Debug)]
pub struct Unit {
    layers: Layers,
    pub module: Rc<Module>,
    /// The inputs that the module declares. The output of a dependency is unknown.
    pub inputs: BTreeMap<Name, Value>,
    /// What loading the module reported.
    pub diagnostics: Vec<Diagnostic>,
    extra: ExtraArguments,
}

impl Unit {
    /// `None` if the root of `files` is not a Terragrunt unit.
    pub fn load(files: &dyn Files, sources: &Sources) -> Option<Result<Self, Vec<Diagnostic>>> {
        let is_unit = files.kind(TERRAGRUNT_FILE) == Ok(Some(EntryKind::File));
        is_unit.then(|| Self::read(files, sources).map_err(|errors| errors.diagnostics().to_vec()))
    }

    fn read(files: &dyn Files, sources: &Sources) -> Evaluated<Self> {
        let reader = Reader::new(files, sources);
        let unit = Document::open(&reader, &path::join(files.root(), TERRAGRUNT_FILE))?;
        let settings = unit.section("terraform")?;
        let mut copy = WorkingCopy::of_unit(files, &module_folder(files, &unit, &settings)?);
        generate::write_all(&mut copy, &unit)?;
        let extra = ExtraArguments::read(&settings, files)
            .map_err(|fault| fault.at(unit.place_of("terraform")))?;
        let (module, diagnostics) = config::load(&copy, sources);
        let given = unit.section("inputs")?;
        let given_to = |name: &Name| match given.as_mapping() {
            Some(inputs) => inputs.entries.get(name).cloned(),
            None => given.as_unknown().map(|_| given.unknown_part(&name.into())),
        };
        let inputs = module.variables.keys().filter_map(|name| {
            Some((name.clone(), given_to(name)?.sensitive_if(given.is_sensitive())))
        });
        Ok(Self {
            layers: copy.into_layers(),
            inputs: inputs.collect(),
            module,
            diagnostics,
            extra,
        })
    }

    /// What Terraform would see. The module must be evaluated with these files.
    pub fn files<'a>(&self, stored: &'a dyn Files) -> WorkingCopy<'a> {
        WorkingCopy::of_layers(stored, self.layers.clone())
    }

    /// As [`config::assignments`], with the unit's `inputs` below everything else.
    pub fn assignments(
        &self,
        stored: &dyn Files,
        sources: &Sources,
        given: &Given,
    ) -> (BTreeMap<Name, Assignment>, Vec<Diagnostic>) {
        let (mut all, errors) =
            config::assignments(&self.files(stored), sources, &self.extra.around(given));
        let origin = || Origin::File(TERRAGRUNT_FILE.into());
        let may_be_overridden = errors.iter().any(|it| it.code == Code::WithheldFile);
        for (name, value) in self.inputs.iter().filter(|_| !may_be_overridden) {
            all.entry(name.clone()).or_insert_with(|| Assignment {
                value: self.as_passed(name, value),
                origin: origin(),
            });
        }
        (all, errors)
    }

    /// Inputs travel as `TF_VAR_` text. So a string is parsed if its variable's type is not
    /// `string`, and a variable with no type gets any other value as JSON text.
    fn as_passed(&self, name: &str, value: &Value) -> Assigned {
        let is_typed =
            self.module.variables.get(name).is_some_and(|variable| variable.constraint.is_some());
        let is_text = value.as_str().is_some() || value.is_null() || value.as_unknown().is_some();
        let passed = if is_typed || is_text { None } else { json::encode(value).ok() };
        let passed = passed.unwrap_or_else(|| value.clone());
        match passed.as_str() {
            Some(text) if !value.holds_secret() => Assigned::Text(text.into()),
            _ => Assigned::Value(passed.sensitive_if(value.is_sensitive())),
        }
    }
}

/// The absolute path of the code that the unit runs.
fn module_folder(files: &dyn Files, unit: &Document, settings: &Value) -> Evaluated<String> {
    let Some(source) = settings.get("source") else { return Ok(files.root().into()) };
    let refuse = |code, message: &str, hint: &str| {
        Errors::from(Diagnostic::error(code, message).at(unit.place_of("terraform")).hint(hint))
    };
    let use_a_checkout =
        "check the module out inside this repository, and set `source` to its path";
    let Some(source) = source.as_str() else {
        let message = "`source` is known only when Terragrunt runs";
        return Err(refuse(Code::MissingModule, message, use_a_checkout));
    };
    let source = source.trim_start_matches("file://");
    let local = source.split('?').next().unwrap_or(source);
    let folder = path::join(files.root(), local);
    let relative = path::relative(files.root(), &folder);
    files.admit_module(&relative);
    match files.kind(&relative).map_err(|fault| fault.at(unit.place_of("terraform")))? {
        Some(EntryKind::Folder) => Ok(folder),
        // A single file is copied in beside the unit's own.
        Some(EntryKind::File) if path::parent(&folder) == files.root() => Ok(files.root().into()),
        _ if local.starts_with('.') || path::is_absolute(local) => Err(refuse(
            Code::File,
            &format!("there is no folder `{relative}`"),
            "`source` starts from the unit's folder, also where an included file sets it",
        )),
        _ => Err(refuse(
            Code::MissingModule,
            "the unit's `source` is not a local folder",
            use_a_checkout,
        )),
    }
}
