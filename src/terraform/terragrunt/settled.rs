//! All that Terragrunt's own files say of a unit, before its Terraform is read.

use super::arguments::ExtraArguments;
use super::copying::Copying;
use super::document::Document;
use super::mounts::Mounted;
use super::reader::Reader;
use super::stack::{self, Generator};
use super::working_copy::{Layers, WorkingCopy};
use super::{
    Exclusion, Holes, Lookups, Source, Surroundings, UNIT_FILES, generate, inputs, running, source,
};
use crate::base::diagnostic::{Code, Diagnostic, Fault, Sources, Span};
use crate::base::files::{EntryKind, Files, path};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::terraform::config::VariableArgument;
use crate::terraform::eval::{Errors, Evaluated};
use crate::terraform::value::Value;

/// What `remote_state` says.
#[derive(Debug, Clone)]
pub struct Backend {
    pub kind: String,
    /// It may be unknown in whole or in part.
    pub config: Value,
}

#[derive(Debug)]
pub struct Settled {
    /// The way from the unit's folder to where its file is stored.
    pub file: String,
    /// The absolute paths of the files that it includes.
    pub includes: Vec<String>,
    pub source: Source,
    /// The absolute folder that Terragrunt copies or downloads, which holds the module.
    pub package: String,
    /// If a stack generates the unit.
    pub generator: Option<Generator>,
    /// The absolute folders of the units that must be applied before it.
    pub dependencies: Vec<String>,
    pub backend: Option<Backend>,
    pub exclusion: Exclusion,
    pub lookups: Lookups,
    pub holes: Holes,
    pub(super) inputs: Value,
    pub(super) place_of_inputs: Span,
    pub(super) extra: ExtraArguments,
    pub(super) warnings: Vec<Diagnostic>,
    layers: Layers,
}

impl Settled {
    /// `None` if the root of `files` is not a unit.
    ///
    /// An environment variable is unknown. Only where the unit cannot be read without it, as when
    /// it chooses the `source`, does the default of `get_env` count, and then with a warning.
    pub fn read(
        files: &dyn Files,
        sources: &Sources,
        surroundings: &Surroundings<'_>,
    ) -> Evaluated<Option<Self>> {
        let attempt = |unset: &SortedSet<String>| {
            let mounted = Mounted::new(files, Vec::new());
            let reader = Reader::new(&mounted, sources, *surroundings, unset);
            let result = Self::attempt(&reader);
            (result, reader.defaulted.take())
        };
        let mut unset = SortedSet::new();
        let mut settled = loop {
            match attempt(&unset) {
                (Ok(None), _) => return Ok(None),
                (Ok(Some(settled)), _) => break settled,
                (Err(errors), more) if !more.is_empty() && lacks_a_value(&errors) => {
                    unset.extend(more);
                }
                (Err(errors), _) => return Err(errors),
            }
        };
        for variable in unset.clone() {
            unset.remove(&variable);
            match attempt(&unset).0 {
                Ok(Some(without)) => settled = without,
                _ => drop(unset.insert(variable)),
            }
        }
        for variable in unset {
            let message = format!(
                "the unit cannot be read without the environment variable `{variable}`, so the \
                 default of `get_env` was taken"
            );
            let hint = format!("say what it is with `--terragrunt-env {variable}=VALUE`");
            settled.warnings.push(Diagnostic::warning(Code::Terragrunt, message).hint(hint));
        }
        Ok(Some(settled))
    }

    fn attempt<'a>(reader: &'a Reader<'a>) -> Evaluated<Option<Self>> {
        let folder = reader.files.root();
        let (generator, autoinclude) = stack::generate_unit(reader)?.unzip();
        let is_there = |name: &&str| reader.files.kind(name) == Ok(Some(EntryKind::File));
        let Some(name) = UNIT_FILES.into_iter().find(is_there) else {
            // A stack is no unit, but one that cannot be read must not pass for an empty folder.
            if is_there(&stack::STACK_FILE) {
                stack::units(reader, folder, 0)?;
            }
            return Ok(None);
        };
        let unit = Document::open_unit(reader, &path::join(folder, name), autoinclude.flatten())?;
        let exclusion = running::exclusion(&unit)?;
        let settings = unit.section("terraform")?;
        let located = source::locate(&unit, &settings)?;

        let copying = |folder: &str| {
            Copying::of(reader.files, folder, &settings)
                .map_err(|fault: Fault| fault.at(unit.place_of("terraform")))
        };
        let is_copied = matches!(located.source, Source::Local | Source::Mapped);
        let layers = Layers {
            module_copying: is_copied.then(|| copying(&located.package)).transpose()?,
            unit_copying: copying(folder)?,
            mounts: reader.files.mounts.borrow().clone(),
            root: located.module,
            last_run: located.last_run,
            generated: SortedMap::new(),
            removed: SortedSet::new(),
            var_files: SortedMap::new(),
        };
        let mut copy = WorkingCopy::new(reader.files.stored, layers);
        let holes = generate::write_all(&mut copy, &unit)?;
        let extra = ExtraArguments::read(&unit, &settings, &mut copy)?;
        let inputs = unit.section("inputs")?;
        let dependencies = unit.dependency_folders()?;
        let backend = backend(&unit.section("remote_state")?);
        running::warn_of_hooks(&unit);
        Ok(Some(Self {
            file: reader.files.stored_at(name),
            includes: unit.includes().iter().map(|it| it.document.file.clone()).collect(),
            source: located.source,
            package: located.package,
            generator,
            dependencies,
            backend,
            exclusion,
            lookups: reader.lookups.take(),
            holes,
            inputs,
            place_of_inputs: unit.place_of("inputs"),
            extra,
            warnings: reader.warnings.take(),
            layers: copy.layers,
        }))
    }

    pub fn files<'a>(&self, stored: &'a dyn Files) -> WorkingCopy<'a> {
        WorkingCopy::new(stored, self.layers.clone())
    }

    /// Whether `inputs` sets a name, which the module need not declare.
    pub fn has_input(&self, name: &str) -> bool {
        inputs::has(&self.inputs, name)
    }

    /// Each `-var` and `-var-file` of `extra_arguments`. A file's path starts at the unit's folder.
    pub fn arguments(&self) -> &[VariableArgument] {
        &self.extra.arguments
    }

    /// An error if the unit selects another workspace than the one that it is converted for.
    pub fn check_workspace(&self, workspace: &str) -> Option<Diagnostic> {
        let selected = self.extra.workspace.as_deref().filter(|selected| *selected != workspace)?;
        let message = format!("the unit sets `TF_WORKSPACE` to `{selected}`, not `{workspace}`");
        let hint = format!("convert it with `--workspace {}`", crate::base::shell::word(selected));
        Some(Diagnostic::error(Code::Terragrunt, message).hint(hint))
    }
}

fn lacks_a_value(errors: &Errors) -> bool {
    errors.diagnostics().iter().any(|error| error.code == Code::Terragrunt)
}

fn backend(state: &Value) -> Option<Backend> {
    let kind = state.get("backend")?.as_str()?.to_owned();
    Some(Backend { kind, config: state.get("config").cloned().unwrap_or(Value::NULL) })
}
