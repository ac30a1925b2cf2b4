//! `dependency` and `dependencies` blocks.

use super::document::{Document, undefined};
use super::lookups::{from_unit, numbered};
use super::reader::{entries, switch, text, texts};
use super::{Output, Outputs};
use crate::base::diagnostic::{Code, Diagnostic, Fault, Span};
use crate::base::files::{EntryKind, Files, path};
use crate::base::secret_names::looks_secret;
use crate::base::sorted::Arrange;
use crate::terraform::eval::Evaluated;
use crate::terraform::value::{External, PathStep, Referent, Type, Value};

impl Document<'_> {
    /// The absolute folders of the units that must be applied before this one.
    pub fn dependency_folders(&self) -> Evaluated<Vec<String>> {
        let mut folders = Vec::new();
        let blocks = self.dependency_blocks(self.start)?;
        for (label, block) in blocks.as_mapping().iter().flat_map(|all| &all.entries) {
            if !matches!(switch(block, "enabled"), Ok(Some(false))) {
                let folder = self.folder_of(block);
                folders.push(folder.map_err(|it| it.at(self.place_in("dependency", label)))?);
            }
        }
        let listed = self.section("dependencies")?;
        let at_list = |fault: Fault| fault.at(self.place_of("dependencies"));
        for way in texts(&listed, "paths").map_err(at_list)? {
            folders.push(self.unit_at(way));
        }
        folders.arrange();
        folders.dedup();
        Ok(folders)
    }

    pub fn all_dependencies(&self, span: Span) -> Evaluated {
        let blocks = self.dependency_blocks(span)?;
        let mut all = Vec::new();
        for (label, _) in entries(&blocks, "dependency").map_err(|fault| fault.at(span))? {
            all.push((label.clone(), self.dependency(label, span)?));
        }
        Ok(Value::object(all))
    }

    /// What `dependency.LABEL` gives. A mock counts only where Terragrunt would apply with it.
    pub fn dependency(&self, label: &str, span: Span) -> Evaluated {
        let blocks = self.dependency_blocks(span)?;
        let block = blocks.get(label);
        let block =
            block.ok_or_else(|| undefined(format!("there is no dependency `{label}`"), span))?;
        let mocks = block.get("mock_outputs").filter(|mocks| !mocks.is_null());
        let switches = (switch(block, "enabled"), switch(block, "skip_outputs"));
        if matches!(switches, (Ok(Some(false)), _) | (_, Ok(Some(true)))) {
            return Ok(Value::object(mocks.map(|mocks| ("outputs", mocks.clone()))));
        }
        let folder = self.folder_of(block).map_err(|fault| fault.at(span))?;
        let whole = self.looked_up(label, &folder);
        if !matches!(switches, (Ok(_), Ok(_))) {
            return Ok(whole);
        }
        let known = (self.reader.surroundings.outputs)(&folder);
        let Some(known) = known.filter(|known| !known.is_empty()) else { return Ok(whole) };

        let strategy = text(block, "mock_outputs_merge_strategy_with_state");
        let merges = matches!(switch(block, "mock_outputs_merge_with_state"), Ok(Some(true)));
        let Ok(commands) = texts(block, "mock_outputs_allowed_terraform_commands") else {
            return Ok(whole);
        };
        let mocks = if commands.is_empty() || commands.contains(&"apply") { mocks } else { None };
        let mut outputs = Vec::new();
        match (mocks.map(Value::as_mapping), strategy) {
            (None, _) | (_, Ok(Some("no_merge"))) => {}
            (_, Ok(None)) if !merges => {}
            (Some(Some(mocks)), Ok(None | Some("shallow"))) => {
                outputs.extend(mocks.entries.clone());
            }
            _ => return Ok(whole),
        }
        outputs.extend(declared(known, &whole));
        // Before Terragrunt 1.0 a dependency gave its inputs too.
        let inputs = whole.unknown_part(&PathStep::Key("inputs".into()));
        Ok(Value::object([("outputs", Value::object(outputs)), ("inputs", inputs)]))
    }

    fn dependency_blocks(&self, span: Span) -> Evaluated {
        self.dependencies.get().cloned().unwrap_or_else(|| {
            let message = "a `dependency` block cannot wait for the outputs of a dependency";
            Err(Diagnostic::error(Code::Cycle, message).at(span).into())
        })
    }

    fn folder_of(&self, block: &Value) -> Result<String, Fault> {
        let way = text(block, "config_path")?.ok_or("`dependency` needs a `config_path`")?;
        Ok(self.unit_at(way))
    }

    /// A path may name the unit's folder or its file.
    fn unit_at(&self, way: &str) -> String {
        let place = path::join(self.terragrunt_folder(), way);
        let is_file = matches!(self.reader.kind(&place), Ok(Some(EntryKind::File)));
        if is_file { path::parent(&place) } else { place }
    }

    fn looked_up(&self, label: &str, folder: &str) -> Value {
        let reader = self.reader;
        let is_the_units = self.terragrunt_folder() == reader.files.root();
        let is_in_stack = self.components.get().is_some();
        let step = format!("dependency.{label}");
        let expression = if is_in_stack {
            None
        } else if is_the_units && (self.includer.is_some() || self.is_unit_file()) {
            Some(step.clone())
        } else {
            let file = from_unit(&reader.way_to(&self.file));
            Some(format!("read_terragrunt_config({file}).{step}"))
        };
        let named = |taken| {
            External::in_root(Referent::Dependency(numbered(label, taken).into()))
                .into_value(Type::Dynamic)
        };
        reader.lookups.borrow_mut().add(format!("dependency({folder})"), expression, named)
    }

    fn is_unit_file(&self) -> bool {
        super::UNIT_FILES.contains(&path::file_name(&self.file))
    }
}

fn declared(outputs: Outputs, whole: &Value) -> Vec<(std::rc::Rc<str>, Value)> {
    let unknown = whole.unknown_part(&PathStep::Key("outputs".into()));
    let mut entries = Vec::new();
    for (name, output) in outputs {
        let part = unknown.unknown_part(&PathStep::Key(name.as_str().into()));
        let value = match output {
            // A state holds no output that is null.
            Output::Known(value) if value.is_null() => continue,
            Output::Known(value) => value,
            Output::AtApply => part.sensitive_if(looks_secret(&name)),
            Output::Secret => part.sensitive_if(true),
        };
        entries.push((name.into(), value));
    }
    entries
}
