//! Where a value comes from, and what the settings let into git.

use std::fmt;

use globset::GlobBuilder;

use super::content;
use super::fields::{each_field, texts};
use crate::base::files::path;
use crate::base::secret_names::looks_secret;
use crate::terraform::address::AddressPattern;
use crate::terraform::value::{Type, Value};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Provenance {
    Git,
    /// One that git ignores, or that lies in no repository.
    File(String),
    EncryptedFile(String),
    Environment,
    Flag,
    State,
    /// It has no value here, and gets one from outside git when Terraform runs.
    Later,
}

impl Provenance {
    /// Whether a variable is secret by its name or its content. The planner asks about its fields.
    pub fn makes_secret(&self, name: &str, value: Option<&Value>, declared: &Type) -> bool {
        let is_switch = value.map_or_else(|| declared.clone(), Value::ty) == Type::Bool;
        match self {
            _ if is_switch => false,
            Self::Git => false,
            Self::EncryptedFile(_) => true,
            _ => looks_secret(name) || value.is_some_and(has_secret_part),
        }
    }

    pub fn file(&self) -> Option<&str> {
        match self {
            Self::File(file) | Self::EncryptedFile(file) => Some(file),
            _ => None,
        }
    }
}

impl fmt::Display for Provenance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Git => f.write_str("git"),
            Self::File(file) | Self::EncryptedFile(file) => write!(f, "`{file}`"),
            Self::Environment => f.write_str("the environment"),
            Self::Flag => f.write_str("`--var`"),
            Self::State => f.write_str("the state"),
            Self::Later => f.write_str("a later run"),
        }
    }
}

/// Whether a value holds text that is a secret by its content, or by the name that it stands under.
fn has_secret_part(value: &Value) -> bool {
    let mut is_named = false;
    each_field(value, &mut |field| {
        let is_text = field.value.as_str().is_some_and(|text| !text.is_empty());
        is_named |= is_text && looks_secret(field.name);
    });
    is_named || texts(value).iter().any(|text| content::holds_secret(text))
}

/// Variables and attributes as the settings list them. A bare name is a root variable's.
#[derive(Debug, Clone, Default)]
pub struct Names(Vec<AddressPattern>);

impl Names {
    pub fn new(entries: &[String]) -> Self {
        let pattern = |entry: &String| {
            let start = if entry.contains('.') { "" } else { "var." };
            AddressPattern::new(format!("{start}{entry}"))
        };
        Self(entries.iter().map(pattern).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The entries that name one root variable, without `var.`.
    pub fn root_variables(&self) -> Vec<String> {
        let entries = self.0.iter().map(ToString::to_string).filter(|it| !it.contains('*'));
        entries.filter_map(|it| Some(it.strip_prefix("var.")?.to_owned())).collect()
    }

    /// `name` is written as in Terraform: `var.a`, `module.b.var.c` or `aws_db_instance.d.address`.
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| pattern.names(name))
    }

    pub fn has_variable(&self, name: &str) -> bool {
        !self.is_empty() && self.has(&format!("var.{name}"))
    }
}

/// The `publish` setting: the values and files from outside git that may be written.
#[derive(Debug, Clone, Default)]
pub struct Published {
    pub names: Names,
    files: Vec<String>,
}

impl Published {
    pub fn new(entries: &[String]) -> Self {
        let files = entries.iter().map(|entry| path::normalize(entry)).collect();
        Self { names: Names::new(entries), files }
    }

    /// `file` starts at the Terraform root.
    pub fn has_file(&self, file: &str) -> bool {
        let file = path::normalize(file);
        let matches = |entry: &str| {
            let glob = GlobBuilder::new(entry).literal_separator(true).build();
            glob.is_ok_and(|glob| glob.compile_matcher().is_match(&file))
        };
        self.files.iter().any(|entry| *entry == file || entry.contains('*') && matches(entry))
    }
}
