//! What evaluation saw of the author's own names and files. It changes no object, only how the
//! charts read.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::module::{ModuleScope, Named};
use super::scope::Machine;
use crate::base::sorted::{Arrange, SortedMap};
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::{Data, Value};

/// Comparing a formula takes a step for each of its operations.
const LARGEST_NAMED: u32 = 200;

#[derive(Debug, Clone, Default)]
pub struct Authored {
    /// The locals, module variables and outputs that hold each unknown, those of the root first.
    pub names: IndexMap<Value, IndexSet<Name>, FxBuildHasher>,
    /// The known arguments of each module instance, by what starts the addresses in it.
    pub arguments: SortedMap<String, SortedMap<Name, Value>>,
    /// By the string that the call gave.
    pub files: IndexMap<Rc<str>, IndexSet<FileRead>, FxBuildHasher>,
}

/// A call of `file` or `filebase64`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct FileRead {
    pub path: String,
    pub encoding: FileEncoding,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FileEncoding {
    Text,
    Base64,
}

impl Authored {
    pub fn name_of(&self, value: &Value) -> Option<&Name> {
        if !may_be_named(value) {
            return None;
        }
        self.names.get(value)?.first()
    }

    pub fn absorb(&mut self, other: Self) {
        for (value, names) in other.names {
            self.names.entry(value).or_default().extend(names);
        }
        for (module, arguments) in other.arguments {
            let known = self.arguments.entry(module).or_default();
            for (name, value) in arguments {
                known.entry(name).or_insert(value);
            }
        }
        for (content, reads) in other.files {
            self.files.entry(content).or_default().extend(reads);
        }
    }

    /// Notes the values of a module instance that have been computed.
    pub(super) fn note_names(&mut self, scope: &ModuleScope<'_, '_>) {
        let here = &scope.here;
        // Of several locals with one value, the shortest name tends to be the most general.
        let mut locals: Vec<&Name> = here.module.locals.keys().collect();
        locals.arrange_by_key(|name| name.len());
        for name in locals {
            self.note_name(name, here.values.finished(&Named::Local(name.clone())));
        }
        if here.caller.is_none() {
            return;
        }
        let mut arguments = SortedMap::new();
        for name in here.module.variables.keys() {
            match here.values.finished(&Named::Variable(name.clone())) {
                Some(value) if value.is_wholly_known() && !value.holds_secret() => {
                    arguments.insert(name.clone(), value);
                }
                value => self.note_name(name, value),
            }
        }
        self.arguments.insert(here.prefix.to_string(), arguments);
        for name in here.module.outputs.keys() {
            self.note_name(name, here.values.finished(&Named::Output(name.clone())));
        }
    }

    fn note_name(&mut self, name: &Name, value: Option<Value>) {
        if let Some(value) = value.filter(may_be_named) {
            self.names.entry(value).or_default().insert(name.clone());
        }
    }
}

fn may_be_named(value: &Value) -> bool {
    value.as_unknown().is_some() && value.summary().operations <= LARGEST_NAMED
}

impl FileRead {
    /// `None` if the function reads no file.
    pub(super) fn of(function: &str, arguments: &[Value]) -> Option<Self> {
        let encoding = match function {
            "file" => FileEncoding::Text,
            "filebase64" => FileEncoding::Base64,
            _ => return None,
        };
        Some(Self { path: arguments.first()?.as_str()?.to_owned(), encoding })
    }
}

impl Machine<'_> {
    pub(super) fn note_file(&self, read: FileRead, content: &Value) {
        if let Data::String(text) = content.data()
            && !content.is_sensitive()
        {
            self.authored.borrow_mut().files.entry(Rc::clone(text)).or_default().insert(read);
        }
    }
}
