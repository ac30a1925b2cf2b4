//! The values of variables that `extra_arguments` blocks give to `terraform apply`.

use crate::base::diagnostic::{Code, Fault};
use crate::base::files::{Files, path};
use crate::terraform::config::{Given, VariableArgument};
use crate::terraform::value::Value;

#[derive(Debug, Default)]
pub(super) struct ExtraArguments(Given);

impl ExtraArguments {
    /// `settings` is the unit's `terraform` block.
    pub fn read(settings: &Value, files: &dyn Files) -> Result<Self, Fault> {
        let mut all = Self::default();
        let blocks = settings.get("extra_arguments").and_then(Value::as_mapping);
        for block in blocks.iter().flat_map(|blocks| blocks.entries.values()) {
            if items(block, "commands").contains(&"apply".into()) {
                all.add(block, files)?;
            }
        }
        Ok(all)
    }

    /// These override the user's environment, and the user's arguments override these.
    pub fn around(&self, given: &Given) -> Given {
        Given {
            environment: [&given.environment[..], &self.0.environment].concat(),
            arguments: [&self.0.arguments[..], &given.arguments].concat(),
        }
    }

    fn add(&mut self, block: &Value, files: &dyn Files) -> Result<(), Fault> {
        let mut words = items(block, "arguments").iter();
        while let Some(word) = words.next() {
            let start = word.text_parts().first().and_then(Value::as_str).unwrap_or_default();
            let flag = start.trim_start_matches('-').split('=').next().unwrap_or_default();
            if !start.starts_with('-') || !matches!(flag, "var" | "var-file") {
                continue;
            }
            let value = match known(word)?.split_once('=') {
                Some((_, value)) => value,
                None => words.next().map(known).transpose()?.unwrap_or_default(),
            };
            match value.split_once('=').filter(|_| flag == "var") {
                Some((name, text)) => self
                    .0
                    .arguments
                    .push(VariableArgument::Var { name: name.into(), text: text.into() }),
                None if flag == "var" => return Err("`-var` takes `NAME=VALUE`".into()),
                None => self.add_file(value, files)?,
            }
        }
        for file in items(block, "required_var_files") {
            self.add_file(known(file)?, files)?;
        }
        for file in items(block, "optional_var_files") {
            if files.kind(known(file)?)?.is_some() {
                self.add_file(known(file)?, files)?;
            }
        }
        for (name, value) in
            block.get("env_vars").and_then(Value::as_mapping).iter().flat_map(|all| &all.entries)
        {
            if let Some(name) = name.strip_prefix("TF_VAR_") {
                self.0.environment.push((name.into(), known(value)?.into()));
            }
        }
        Ok(())
    }

    fn add_file(&mut self, file: &str, files: &dyn Files) -> Result<(), Fault> {
        let file = path::relative(files.root(), &path::join(files.root(), file));
        // The input names this file, not the user, so it must lie within the boundary.
        files.read(&file)?;
        self.0.arguments.push(VariableArgument::File(file));
        Ok(())
    }
}

fn items<'v>(block: &'v Value, name: &str) -> &'v [Value] {
    block.get(name).and_then(Value::as_items).unwrap_or_default()
}

fn known(value: &Value) -> Result<&str, Fault> {
    value.as_str().filter(|_| !value.is_sensitive()).ok_or_else(|| {
        let message = "`extra_arguments` sets variables from something that is secret, or known only when Terragrunt runs; use `inputs` for it";
        Fault::new(Code::InvalidConfiguration, message)
    })
}
