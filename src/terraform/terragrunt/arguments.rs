//! What `extra_arguments` blocks give to `terraform apply`.

use super::document::Document;
use super::reader::{entries, items, not_known, texts};
use super::working_copy::WorkingCopy;
use crate::base::diagnostic::{Code, Diagnostic, Fault};
use crate::base::files::{Files, path};
use crate::base::sorted::SortedMap;
use crate::terraform::config::{Given, VariableArgument};
use crate::terraform::eval::Evaluated;
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::Value;

/// With one of these, an apply does not build what the code says.
const PARTIAL: [&str; 6] =
    ["destroy", "exclude", "exclude-file", "refresh-only", "target", "target-file"];
/// Terraform puts their words before its other arguments, in this order.
const ARGUMENT_VARIABLES: [&str; 2] = ["TF_CLI_ARGS_apply", "TF_CLI_ARGS"];

#[derive(Debug, Default)]
pub(super) struct ExtraArguments {
    pub arguments: Vec<VariableArgument>,
    /// From `TF_VAR_` variables, which may be unknown.
    pub variables: SortedMap<Name, Value>,
    pub workspace: Option<String>,
}

impl ExtraArguments {
    /// `settings` is the unit's `terraform` block.
    pub fn read(
        unit: &Document<'_>,
        settings: &Value,
        copy: &mut WorkingCopy<'_>,
    ) -> Evaluated<Self> {
        let mut all = Self::default();
        let mut environment = SortedMap::new();
        let blocks = settings.get("extra_arguments").and_then(Value::as_mapping);
        for (name, block) in blocks.iter().flat_map(|blocks| &blocks.entries) {
            let place = unit.place_in("terraform", name);
            let at_block = |fault: Fault| fault.at(place);
            let commands = texts(block, "commands").map_err(at_block)?;
            if commands.contains(&"apply") {
                all.add(block, copy).map_err(at_block)?;
                let variables = block.get("env_vars").unwrap_or(&Value::NULL).clone();
                for (name, value) in entries(&variables, "env_vars").map_err(at_block)? {
                    environment.insert(name.clone(), (value.clone(), place));
                }
            } else if commands.contains(&"plan") && sets_variables(block) {
                let message =
                    "these variables are set for `plan` but not for `apply`, so they were not used";
                let warning = Diagnostic::warning(Code::Terragrunt, message).at(place);
                unit.reader
                    .warn(warning.hint("if you apply saved plans, add `apply` to `commands`"));
            }
        }

        let later = std::mem::take(&mut all.arguments);
        for variable in ARGUMENT_VARIABLES {
            if let Some((line, place)) = environment.get(variable) {
                all.add_line(line, copy).map_err(|fault| fault.at(*place))?;
            }
        }
        all.arguments.extend(later);
        for (name, (value, place)) in environment {
            if let Some(variable) = name.strip_prefix("TF_VAR_") {
                all.variables.insert(variable.into(), value);
            } else if &*name == "TF_WORKSPACE" {
                all.workspace = Some(known(&value).map_err(|fault| fault.at(place))?.to_owned());
            }
        }
        Ok(all)
    }

    /// These override the user's environment, and the user's arguments override these.
    pub fn around(&self, given: &Given) -> Given {
        let mut all = given.clone();
        all.environment.retain(|(name, _)| !self.variables.contains_key(name.as_str()));
        all.arguments.splice(..0, self.arguments.iter().cloned());
        all
    }

    fn add(&mut self, block: &Value, copy: &mut WorkingCopy<'_>) -> Result<(), Fault> {
        self.add_words(items(block, "arguments")?, copy)?;
        for file in texts(block, "required_var_files")? {
            self.add_file(file, copy)?;
        }
        for file in texts(block, "optional_var_files")? {
            // Terragrunt looks for it from the unit's folder.
            if copy.unlayered().kind(file)?.is_some() {
                self.add_file(file, copy)?;
            }
        }
        Ok(())
    }

    fn add_line(&mut self, line: &Value, copy: &mut WorkingCopy<'_>) -> Result<(), Fault> {
        let words = shlex::split(known(line)?).ok_or("a quote in `TF_CLI_ARGS` is not closed")?;
        self.add_words(&words.into_iter().map(Value::from).collect::<Vec<_>>(), copy)
    }

    fn add_words(&mut self, words: &[Value], copy: &mut WorkingCopy<'_>) -> Result<(), Fault> {
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let start = word.text_parts().first().and_then(Value::as_str);
            let start = start.ok_or_else(|| not_known("one of the `arguments`"))?;
            let Some(flag) = start.strip_prefix('-') else { continue };
            let flag = flag.trim_start_matches('-').split('=').next().unwrap_or_default();
            if PARTIAL.contains(&flag) {
                let message = format!(
                    "with `-{flag}` Terraform does not build all that the code says, and tf2argo \
                     cannot follow that; take it out"
                );
                return Err(Fault::new(Code::Terragrunt, message));
            }
            if !matches!(flag, "var" | "var-file") {
                continue;
            }
            let value = match known(word)?.split_once('=') {
                Some((_, value)) => value,
                None => known(words.next().ok_or_else(|| format!("`-{flag}` needs a value"))?)?,
            };
            if flag == "var-file" {
                self.add_file(value, copy)?;
                continue;
            }
            let (name, text) = value.split_once('=').ok_or("`-var` takes `NAME=VALUE`")?;
            self.arguments.push(VariableArgument::Var { name: name.into(), text: text.into() });
        }
        Ok(())
    }

    /// A relative path starts where Terraform runs, which is not the unit's folder.
    fn add_file(&mut self, file: &str, copy: &mut WorkingCopy<'_>) -> Result<(), Fault> {
        let stored = copy.unlayered();
        let (shown, bytes) = if path::is_absolute(file) {
            let way = path::relative(stored.root(), file);
            (stored.stored_at(&way), stored.read(&way)?)
        } else {
            (copy.stored_at(file), copy.read(file)?)
        };
        copy.layers.var_files.insert(shown.clone(), bytes);
        self.arguments.push(VariableArgument::File(shown));
        Ok(())
    }
}

fn sets_variables(block: &Value) -> bool {
    let has = |list| items(block, list).is_ok_and(|items| !items.is_empty());
    let is_var = |word: &Value| word.to_string().trim_start_matches(['"', '-']).starts_with("var");
    let environment = block.get("env_vars").and_then(Value::as_mapping);
    has("required_var_files")
        || has("optional_var_files")
        || items(block, "arguments").is_ok_and(|words| words.iter().any(is_var))
        || environment.is_some_and(|it| it.entries.keys().any(|name| name.starts_with("TF_VAR_")))
}

fn known(value: &Value) -> Result<&str, Fault> {
    match value.as_str() {
        Some(text) if !value.is_sensitive() => Ok(text),
        _ => {
            let Fault { code, message } = not_known("a value in `extra_arguments`");
            Err(Fault::new(code, format!("{message}, or is secret; use `inputs` for it")))
        }
    }
}
