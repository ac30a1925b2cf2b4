//! Terragrunt's own functions. Those that would run or fetch something give unknown.

use std::iter::successors;

use super::document::Document;
use super::merge;
use crate::base::diagnostic::{Code, Fault, Span};
use crate::base::files::{EntryKind, Files, path};
use crate::base::secret_names::{looks_secret, reads_secrets};
use crate::terraform::config::TERRAGRUNT_FILE;
use crate::terraform::eval::{Errors, Evaluated};
use crate::terraform::value::{External, Formula, Referent, Type, Value, json};

type Called = Result<Value, Fault>;

impl Document<'_> {
    /// `place` is where a cycle of files is reported.
    pub fn function(&self, name: &str, arguments: &[Value], place: Span) -> Option<Called> {
        let here = self.terragrunt_folder();
        let unit = self.reader.files.root();
        let text = || first_text(arguments, name);
        let as_value = |path: Result<String, Fault>| path.map(Value::from);
        Some(match name {
            "get_terragrunt_dir" => Ok(here.into()),
            "get_original_terragrunt_dir" => Ok(unit.into()),
            "get_parent_terragrunt_dir" => self.included_folder(arguments).map(Value::from),
            "path_relative_to_include" => {
                as_value(self.included_folder(arguments).map(|top| path::relative(top, here)))
            }
            "path_relative_from_include" => {
                as_value(self.included_folder(arguments).map(|top| path::relative(here, top)))
            }
            "get_repo_root" => as_value(self.repository()),
            "get_path_from_repo_root" => {
                as_value(self.repository().map(|top| path::relative(&top, here)))
            }
            "get_path_to_repo_root" => {
                as_value(self.repository().map(|top| path::relative(here, &top)))
            }
            "abspath" => Ok(path::join(unit, text().ok()?).into()),
            "find_in_parent_folders" => self.find_in_parent_folders(arguments),
            "read_terragrunt_config" | "read_tfvars_file" => {
                self.read_named_config(name, arguments, place)
            }
            "mark_as_read" => text().map(Value::from),
            "deep_merge" => {
                let maps = arguments.iter().filter(|map| !map.is_null());
                Ok(maps.fold(Value::object::<&str>([]), |all, map| merge::deep(&all, map)))
            }
            "get_terraform_command" => Ok("apply".into()),
            "get_terragrunt_source_cli_flag" => Ok("".into()),
            "get_terraform_cli_args" | "get_default_retryable_errors" => {
                Ok(Value::list(Type::String, []))
            }
            // Each list has more, but only `apply` makes objects.
            _ if name.starts_with("get_terraform_commands_that_need_") => {
                Ok(Value::list(Type::String, ["plan".into(), "apply".into()]))
            }
            "get_env" => text().map(|variable| {
                looked_up(name, variable.into()).sensitive_if(looks_secret(variable))
            }),
            "sops_decrypt_file" => text().map(|file| {
                looked_up(name, self.reader.shown(&path::join(here, file)).into())
                    .sensitive_if(true)
            }),
            "run_cmd" => Ok(self.command(arguments)),
            "get_platform" | "get_working_dir" => Ok(external(name, Type::String)),
            _ if name.starts_with("get_aws_") => Ok(external(name, Type::String)),
            _ => return None,
        })
    }

    /// The folder of the included file that is meant; with none, the document's own.
    fn included_folder(&self, arguments: &[Value]) -> Result<&str, Fault> {
        let name = arguments.first().and_then(Value::as_str);
        let include = match self.includes() {
            [] => return Ok(self.files.root()),
            [only] => Some(only),
            several => {
                several.iter().find(|include| name.is_some() && include.name.as_deref() == name)
            }
        };
        let include = include.ok_or("with several `include` blocks, give the name of one")?;
        include.document.included_folder(&[])
    }

    /// The nearest `name` in `start` or above it, as far up as files may be read.
    fn nearest(&self, start: String, name: &str) -> Result<Option<String>, Fault> {
        let folders =
            successors(Some(start), |folder| Some(path::parent(folder)).filter(|up| up != folder));
        for folder in folders {
            let found = path::join(&folder, name);
            if self.reader.files.kind(&self.reader.shown(&found))?.is_some() {
                return Ok(Some(found));
            }
            // The top of the repository is the end of what belongs to the unit.
            if self.reader.files.kind(&path::join(&folder, ".git")).is_ok_and(|git| git.is_some()) {
                break;
            }
        }
        Ok(None)
    }

    fn repository(&self) -> Result<String, Fault> {
        let git = self.nearest(self.terragrunt_folder().into(), ".git").ok().flatten();
        git.map(|git| path::parent(&git))
            .ok_or_else(|| "this folder is not in a git repository".into())
    }

    fn find_in_parent_folders(&self, arguments: &[Value]) -> Called {
        let name = if arguments.is_empty() {
            TERRAGRUNT_FILE
        } else {
            first_text(arguments, "find_in_parent_folders")?
        };
        let here = self.terragrunt_folder();
        let at_top = self.repository().is_ok_and(|top| top == here);
        let found = if at_top { None } else { self.nearest(path::parent(here), name)? };
        let found = found.map(Value::from).or_else(|| arguments.get(1).cloned());
        found.ok_or_else(|| {
            Fault::new(Code::File, format!("no folder above this one holds `{name}`"))
        })
    }

    fn read_named_config(&self, function: &str, arguments: &[Value], place: Span) -> Called {
        let mut file = path::join(self.terragrunt_folder(), first_text(arguments, function)?);
        match (self.reader.files.kind(&self.reader.shown(&file))?, arguments.get(1)) {
            (None, Some(default)) => return Ok(default.clone()),
            (Some(EntryKind::Folder), _) => file = path::join(&file, TERRAGRUNT_FILE),
            _ => {}
        }
        let config = self.read_config(&file, place).map_err(|errors| self.as_fault(errors))?;
        if function == "read_tfvars_file" { json::encode(&config) } else { Ok(config) }
    }

    pub fn read_config(&self, file: &str, span: Span) -> Evaluated {
        let reader = self.reader;
        let read = || Document::open(reader, file)?.as_value();
        reader.configs.get(&file.into(), &reader.pending, span, || reader.shown(file), read)
    }

    /// An error in another file, as the error of the call that reads that file.
    fn as_fault(&self, errors: Errors) -> Fault {
        let error = errors.into_first();
        let place = error.span.filter(|_| !matches!(error.code, Code::Cycle | Code::Limit));
        match place.map(|span| self.reader.sources.place(span)) {
            Some((file, line)) => {
                Fault::new(error.code, format!("in {file}:{line}: {}", error.message))
            }
            None => Fault::new(error.code, error.message),
        }
    }

    /// Commands are told apart by number, since their arguments may hold secrets.
    fn command(&self, arguments: &[Value]) -> Value {
        let command = (self.terragrunt_folder().to_owned(), arguments.to_vec());
        let mut commands = self.reader.commands.borrow_mut();
        let number = commands.iter().position(|known| *known == command).unwrap_or_else(|| {
            commands.push(command);
            commands.len() - 1
        });
        let mut words = arguments.iter().filter_map(Value::as_str).flat_map(str::split_whitespace);
        let is_secret = words.any(reads_secrets);
        looked_up("run_cmd", number.into())
            .sensitive_if(is_secret || arguments.iter().any(Value::holds_secret))
    }
}

/// What only a run of Terragrunt can tell.
fn external(function: &str, ty: Type) -> Value {
    External::in_root(Referent::TerragruntFunction(function.into())).into_value(ty)
}

/// The string that `function` gives for `key`.
fn looked_up(function: &str, key: Value) -> Value {
    Value::unknown(Type::String, Formula::Index(external(function, Type::Dynamic), key))
}

fn first_text<'v>(arguments: &'v [Value], function: &str) -> Result<&'v str, Fault> {
    match arguments.first() {
        Some(argument) if argument.as_unknown().is_some() => {
            Err(format!("the argument of `{function}` is known only when Terragrunt runs").into())
        }
        argument => argument
            .and_then(Value::as_str)
            .ok_or_else(|| format!("`{function}` needs a string").into()),
    }
}
