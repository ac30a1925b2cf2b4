//! The values that root variables are given, in Terraform's order of precedence.

use std::rc::Rc;

use super::{invalid, json};
use crate::base::diagnostic::{Code, Diagnostic, Exposure, Fault, FileId, Sources};
use crate::base::files::{EntryKind, Files, decode};
use crate::base::sorted::{Arrange, SortedMap};
use crate::terraform::syntax::ast::{Attribute, Body, Expr, Name};
use crate::terraform::syntax::parse_body;
use crate::terraform::value::Value;

/// What the user gave from outside the configuration.
#[derive(Debug, Clone, Default)]
pub struct Given {
    /// The `TF_VAR_` variables, without that prefix.
    pub environment: Vec<(String, String)>,
    /// In the order of the command line.
    pub arguments: Vec<VariableArgument>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum VariableArgument {
    Var {
        name: String,
        text: String,
    },
    /// Absolute, or relative to the Terraform root.
    File(String),
}

#[derive(Debug, Clone)]
pub struct Assignment {
    pub value: Assigned,
    pub origin: Origin,
}

#[derive(Debug, Clone)]
pub enum Assigned {
    Expression(Expr),
    /// A string or an expression: the variable's type decides.
    Text(String),
    /// An input of a Terragrunt unit, which may be unknown in whole or in part.
    Value(Value),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    Environment,
    CommandLine,
    File(String),
}

/// The value that wins for each name, whether or not a variable of that name is declared.
pub fn assignments(
    files: &dyn Files,
    sources: &Sources,
    given: &Given,
) -> (SortedMap<Name, Assignment>, Vec<Diagnostic>) {
    let mut all = Assignments { sources, values: SortedMap::new(), errors: Vec::new() };
    for (name, text) in &given.environment {
        all.set(name, Assigned::Text(text.clone()), Origin::Environment);
    }
    for path in automatic_files(files) {
        let shown = files.stored_at(&path);
        let bytes = files.read(&path);
        match bytes.as_ref().ok().and_then(|bytes| decode(&shown, bytes).err()) {
            Some(fault) if fault.code == Code::WithheldFile => all.add_locked_file(&shown),
            _ => all.add_file(&shown, bytes),
        }
    }
    for argument in &given.arguments {
        match argument {
            VariableArgument::Var { name, text } => {
                all.set(name, Assigned::Text(text.clone()), Origin::CommandLine);
            }
            VariableArgument::File(path) => all.add_file(path, files.read_named(path)),
        }
    }
    (all.values, all.errors)
}

fn automatic_files(files: &dyn Files) -> Vec<String> {
    // A root that cannot be listed is reported when its modules are loaded.
    let entries = files.list(".").unwrap_or_default().into_iter();
    let mut found: Vec<_> = entries
        .filter(|(_, kind)| *kind == EntryKind::File)
        .filter_map(|(name, _)| match name.strip_suffix(".json").unwrap_or(&name) {
            "terraform.tfvars" => Some((0, name)),
            native => native.ends_with(".auto.tfvars").then_some((1, name)),
        })
        .collect();
    found.arrange();
    found.into_iter().map(|(_, name)| name).collect()
}

struct Assignments<'a> {
    sources: &'a Sources,
    values: SortedMap<Name, Assignment>,
    errors: Vec<Diagnostic>,
}

impl Assignments<'_> {
    fn set(&mut self, name: &str, value: Assigned, origin: Origin) {
        self.values.insert(name.into(), Assignment { value, origin });
    }

    /// It may override any value that came before it.
    fn add_locked_file(&mut self, path: &str) {
        self.values.clear();
        let message =
            format!("`{path}` is encrypted, so each variable that it may set is required");
        let warning = Diagnostic::warning(Code::WithheldFile, message);
        self.errors.push(warning.hint("run `git-crypt unlock` to convert with its values"));
    }

    fn add_file(&mut self, path: &str, bytes: Result<Rc<[u8]>, Fault>) {
        let text: Rc<str> = match bytes.and_then(|bytes| decode(path, &bytes).map(Rc::from)) {
            Ok(text) => text,
            Err(fault) => return self.errors.push(Diagnostic::error(fault.code, fault.message)),
        };
        let file = self.sources.add(path, Rc::clone(&text), Exposure::Confidential);
        let (body, errors) = parse_values(file, path, &text);
        self.errors.extend(errors);
        self.errors.extend(body.blocks.iter().map(|block| {
            invalid(block.header, "a file of variable values holds no blocks")
                .hint("write each value as `name = value`")
        }));
        for Attribute { name, value, .. } in body.attributes {
            self.set(&name, Assigned::Expression(value), Origin::File(path.into()));
        }
    }
}

/// Parses a file of named values. If it is JSON, its strings are not templates.
pub fn parse_values(file: FileId, path: &str, text: &str) -> (Body, Vec<Diagnostic>) {
    if !json::is_json(path) {
        return parse_body(file, text);
    }
    match json::parse_values(file, text) {
        Ok(body) => (body, Vec::new()),
        Err(error) => (Body::default(), vec![error]),
    }
}
