//! Terragrunt's own functions. Those that would run or fetch something give unknown.

use super::copying::matching;
use super::document::Document;
use super::lookups::{external, from_unit, numbered, quoted, result_of};
use super::reader::not_known;
use super::{UNIT_FILES, merge};
use crate::base::diagnostic::{Code, Diagnostic, Fault, Span};
use crate::base::files::{EntryKind, Files, path};
use crate::base::secret_names::{looks_secret, reads_secrets};
use crate::base::sorted::Arrange;
use crate::terraform::config::{TERRAGRUNT_FILE, allows_version};
use crate::terraform::eval::{Errors, Evaluated};
use crate::terraform::value::{Type, Value, json};

type Called = Result<Value, Fault>;

impl Document<'_> {
    pub fn function(&self, name: &str, arguments: &[Value]) -> Option<Called> {
        let here = self.terragrunt_folder();
        let text = |position| text_at(arguments, position, name);
        let as_value = |path: Result<String, Fault>| path.map(Value::from);
        let included = || self.included_folder(arguments);
        let commands = |all: &str| Ok(Value::list(Type::String, all.split(' ').map(Value::from)));
        Some(match name {
            "get_terragrunt_dir" => Ok(here.into()),
            "get_original_terragrunt_dir" => Ok(self.reader.original.borrow().as_str().into()),
            "get_parent_terragrunt_dir" => included().map(Value::from),
            "path_relative_to_include" => as_value(included().map(|top| path::relative(top, here))),
            "path_relative_from_include" => {
                as_value(included().map(|top| path::relative(here, top)))
            }
            "get_repo_root" => as_value(self.repository()),
            "get_path_from_repo_root" => {
                as_value(self.repository().map(|top| path::relative(&top, here)))
            }
            "get_path_to_repo_root" => {
                as_value(self.repository().map(|top| path::relative(here, &top)))
            }
            "abspath" => Ok(path::join(self.reader.files.root(), text(0).ok()?).into()),
            "find_in_parent_folders" => self.find_in_parent_folders(arguments),
            "read_terragrunt_config" => self.read_named_config(arguments),
            "read_tfvars_file" => text(0).and_then(|file| self.read_tfvars(file)),
            "mark_as_read" => arguments.first().cloned().ok_or_else(|| needs_text(name)),
            "mark_glob_as_read" => text(0).and_then(|pattern| self.files_matching(pattern)),
            "deep_merge" => {
                let maps = arguments.iter().filter(|map| !map.is_null());
                Ok(maps.fold(Value::object::<&str>([]), |all, map| merge::deep(&all, map)))
            }
            "constraint_check" => text(0).and_then(|version| meets(version, text(1)?)),
            "get_terraform_command" => Ok("apply".into()),
            "get_terraform_cli_args" => commands("apply"),
            "get_terragrunt_source_cli_flag" => Ok("".into()),
            "get_terraform_commands_that_need_vars" => {
                commands("apply console destroy import plan push refresh")
            }
            "get_terraform_commands_that_need_locking" => {
                commands("apply destroy import plan refresh taint untaint")
            }
            "get_terraform_commands_that_need_input" => commands("apply import init plan refresh"),
            "get_terraform_commands_that_need_parallelism" => commands("apply plan destroy"),
            "get_env" => text(0).map(|variable| self.environment(variable, arguments.get(1))),
            "sops_decrypt_file" => text(0).map(|file| self.decrypted(file)),
            "run_cmd" => Ok(self.command(arguments)),
            "get_default_retryable_errors" => Ok(self.asked(name, &Type::Dynamic)),
            "get_platform"
            | "get_working_dir"
            | "get_aws_account_alias"
            | "get_aws_account_id"
            | "get_aws_caller_identity_arn"
            | "get_aws_caller_identity_user_id" => Ok(self.asked(name, &Type::String)),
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

    fn repository(&self) -> Result<String, Fault> {
        let top = self.reader.folders_up_from(self.terragrunt_folder()).pop();
        let top = top.filter(|top| self.reader.is_repository(top));
        top.ok_or_else(|| "this folder is not in a git repository".into())
    }

    fn find_in_parent_folders(&self, arguments: &[Value]) -> Called {
        let name = match arguments {
            [] => TERRAGRUNT_FILE,
            _ => text_at(arguments, 0, "find_in_parent_folders")?,
        };
        for folder in self.reader.folders_up_from(self.terragrunt_folder()).iter().skip(1) {
            let found = path::join(folder, name);
            if self.reader.kind(&found)?.is_some() {
                return Ok(found.into());
            }
        }
        let message = format!("no folder above this one holds `{name}`");
        arguments.get(1).cloned().ok_or_else(|| Fault::new(Code::File, message))
    }

    fn read_named_config(&self, arguments: &[Value]) -> Called {
        let named = text_at(arguments, 0, "read_terragrunt_config")?;
        let mut file = path::join(self.terragrunt_folder(), named);
        if self.reader.kind(&file)? == Some(EntryKind::Folder) {
            let json = path::join(&file, UNIT_FILES[0]);
            let is_json = self.reader.kind(&json)?.is_some();
            file = if is_json { json } else { path::join(&file, TERRAGRUNT_FILE) };
        }
        if let (None, Some(default)) = (self.reader.kind(&file)?, arguments.get(1)) {
            return Ok(default.clone());
        }
        self.read_config(&file, self.start).map_err(|errors| self.as_fault(errors))
    }

    fn read_tfvars(&self, named: &str) -> Called {
        let file = path::join(self.terragrunt_folder(), named);
        let read = || Document::parse(self.reader, &file, None, None)?.as_value();
        let values = self.read_once(&file, self.start, read);
        json::encode(&values.map_err(|errors| self.as_fault(errors))?)
    }

    pub fn read_config(&self, file: &str, span: Span) -> Evaluated {
        self.read_once(file, span, || Document::open(self.reader, file)?.as_value())
    }

    fn read_once(&self, file: &str, span: Span, read: impl FnOnce() -> Evaluated) -> Evaluated {
        let reader = self.reader;
        let key = (reader.original.borrow().clone(), file.to_owned());
        reader.configs.get(&key, &reader.pending, span, || reader.way_to(file), read)
    }

    /// An error in another file, as the error of the call that reads that file.
    fn as_fault(&self, errors: Errors) -> Fault {
        let Diagnostic { code, message, span, .. } = errors.into_first();
        match span {
            Some(span) if !matches!(code, Code::Cycle | Code::Limit) => {
                let (file, line) = self.reader.sources.place(span);
                Fault::new(code, format!("in {file}:{line}: {message}"))
            }
            _ => Fault::new(code, message),
        }
    }

    fn files_matching(&self, pattern: &str) -> Called {
        let here = self.terragrunt_folder();
        let pattern = path::relative(here, &path::join(here, pattern));
        let mut files = Vec::new();
        for (found, kind) in matching(self.reader.files, here, &pattern)? {
            if kind == EntryKind::File {
                files.push(path::join(here, &found));
            }
        }
        files.arrange();
        Ok(Value::list(Type::String, files.into_iter().map(Value::from)))
    }

    fn environment(&self, variable: &str, default: Option<&Value>) -> Value {
        let reader = self.reader;
        let is_secret = looks_secret(variable);
        if let Some(given) = reader.surroundings.options.environment.get(variable) {
            return Value::from(given.as_str()).sensitive_if(is_secret);
        }
        if let Some(default) = default
            && !is_secret
        {
            if reader.unset.contains(variable) {
                return as_text(default);
            }
            reader.defaulted.borrow_mut().insert(variable.to_owned());
        }
        let arguments: Vec<Value> = [variable.into()].into_iter().chain(default.cloned()).collect();
        let named = |taken| result_of("get_env", numbered(variable, taken).into());
        let mut lookups = reader.lookups.borrow_mut();
        let list = Value::tuple(arguments);
        let identity = format!("get_env({})", lookups.identity(&list));
        // The default of a secret is a secret, and must not be copied into another file.
        let is_copyable = !is_secret || default.is_none_or(|it| it.as_str() == Some(""));
        let expression = lookups.expression(&list).map(|list| call("get_env", &list));
        let unknown = lookups.add(identity, if is_copyable { expression } else { None }, named);
        unknown.sensitive_if(is_secret || list.holds_secret())
    }

    fn decrypted(&self, file: &str) -> Value {
        let place = path::join(self.terragrunt_folder(), file);
        let way = self.reader.way_to(&place);
        let expression = format!("sops_decrypt_file({})", from_unit(&way));
        let identity = format!("sops_decrypt_file({})", quoted(&place));
        let named = |taken| result_of("sops_decrypt_file", numbered(&way, taken).into());
        self.reader.lookups.borrow_mut().add(identity, Some(expression), named).sensitive_if(true)
    }

    /// Commands are told apart by number, since their arguments may hold secrets.
    fn command(&self, arguments: &[Value]) -> Value {
        let mut words = arguments.iter().filter_map(Value::as_str).flat_map(str::split_whitespace);
        let is_secret = words.any(reads_secrets);
        let list = Value::tuple(arguments.iter().cloned());
        let here = self.terragrunt_folder();
        let mut lookups = self.reader.lookups.borrow_mut();
        let identity = format!("run_cmd({here}, {})", lookups.identity(&list));
        // It runs in the folder of the file that calls it, and a path would hold on one machine.
        let top = self.repository().unwrap_or_else(|_| here.to_owned());
        let expression = lookups.expression(&list).filter(|text| !text.contains(&top));
        let expression = match expression {
            Some(list) if here == self.reader.files.root() => Some(call("run_cmd", &list)),
            _ => None,
        };
        let unknown = lookups.add(identity, expression, |taken| result_of("run_cmd", taken.into()));
        unknown.sensitive_if(is_secret || list.holds_secret())
    }

    fn asked(&self, function: &str, ty: &Type) -> Value {
        let expression = format!("{function}()");
        let named = |_| external(function, ty.clone());
        self.reader.lookups.borrow_mut().add(expression.clone(), Some(expression), named)
    }
}

/// `list` is the text of a tuple.
fn call(function: &str, list: &str) -> String {
    match list.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(arguments) => format!("{function}({arguments})"),
        None => format!("{function}({list}...)"),
    }
}

/// `get_env` gives a string, also where its default is a number or a bool.
fn as_text(value: &Value) -> Value {
    if value.as_bool().is_some() || value.as_number().is_some() {
        return value.to_string().into();
    }
    value.clone()
}

fn meets(version: &str, constraint: &str) -> Called {
    let is_plain = |text: &str| {
        let digits = text.trim().trim_start_matches(['=', '!', '<', '>', '~', ' ', 'v']);
        digits.split('.').all(|part| part.parse::<u64>().is_ok())
    };
    if !is_plain(version) || !constraint.split(',').all(is_plain) {
        let message = "tf2argo's `constraint_check` takes only versions that are made of numbers";
        return Err(Fault::new(Code::Terragrunt, message));
    }
    Ok(allows_version(constraint, version).into())
}

fn needs_text(function: &str) -> Fault {
    format!("`{function}` needs a string").into()
}

fn text_at<'v>(arguments: &'v [Value], position: usize, function: &str) -> Result<&'v str, Fault> {
    let argument = arguments.get(position).ok_or_else(|| needs_text(function))?;
    if argument.as_unknown().is_some() {
        return Err(not_known(&format!("the argument of `{function}`")));
    }
    argument.as_str().ok_or_else(|| needs_text(function))
}
