//! What rendering gives.

use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::history::CarriedValue;
use crate::convert::layout::ValueKey;
use crate::convert::library::Origin;
use crate::convert::plan::{EnvironmentId, Plan};
use crate::terraform::address::Address;
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::Value;

#[derive(Debug, Default)]
pub struct Rendered {
    /// By path within the output folder. No two paths differ only by case.
    pub files: SortedMap<String, File>,
    /// Everything that the charts read from `.Values`, in the order of the keys.
    pub values: Vec<ChartValue>,
    /// For the lock: the name of each input, by what it stands for.
    pub input_names: SortedMap<String, String>,
    /// The templates that hold a block together with other calls of its module.
    pub shared_templates: SortedMap<Address, SortedSet<String>>,
    /// By path: the templates that come from a module, and so could stand in a library.
    pub origins: SortedMap<String, Origin>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct File {
    pub bytes: Vec<u8>,
    pub ownership: Ownership,
    /// The address of the block that it was made from, if it holds that block alone.
    pub block: Option<Address>,
}

impl File {
    /// Whether this fills in a file of the user's that holds nothing but lines of its own.
    pub fn fills_in(&self, old: &str) -> bool {
        let new = String::from_utf8_lossy(&self.bytes);
        let is_blank = |text: &str| text.lines().all(|line| line.starts_with('#'));
        let is_kept = |line: &str| {
            line.starts_with("#   ") && line.contains(": \"\"  # ")
                || new.lines().any(|own| own == line)
        };
        self.ownership == Ownership::User
            && is_blank(old)
            && !is_blank(&new)
            && old.lines().all(is_kept)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ownership {
    /// Every run writes it anew.
    Tool,
    /// It is written if it is missing, and then belongs to the user.
    User,
    /// The user's, but for a part that every run writes anew. Its bytes hold both.
    Shared,
}

#[derive(Debug, Clone)]
pub struct ChartValue {
    pub key: ValueKey,
    pub source: ValueSource,
    /// Whether no generated file gives it a value.
    pub required: bool,
    pub secret: bool,
    /// Whether the bootstrap takes it from Terraform and the root passes it down.
    pub enters_at_root: bool,
    /// The labels of the Applications that use it.
    pub charts: SortedSet<String>,
}

#[derive(Debug, Clone)]
pub enum ValueSource {
    Variable(Name),
    /// How Terraform computes it, in each environment that needs it. Where that is
    /// an attribute of a block that moves, it stands for a secret written in that block.
    Input(SortedMap<EnvironmentId, Value>),
}

impl ChartValue {
    /// What later conversions must know of it once it is handed over.
    pub fn carried(&self, plan: &Plan) -> CarriedValue {
        match &self.source {
            ValueSource::Variable(name) if self.enters_at_root && !self.required => {
                let keys = super::apps::default_keys(&plan.variables[name]);
                CarriedValue::Terraform { default_keys: keys.and_then(|keys| keys.to_json()) }
            }
            _ if self.enters_at_root => CarriedValue::Required,
            _ => CarriedValue::Chart,
        }
    }
}

impl ValueSource {
    /// As Terraform writes it. No secret is in it.
    pub fn describe(&self) -> String {
        /// An expression can hold a whole template.
        const LONGEST: usize = 160;
        let text = match self {
            Self::Variable(name) => return format!("var.{name}"),
            Self::Input(expressions) => {
                expressions.values().next().map(Value::to_string).unwrap_or_default()
            }
        };
        if text.len() > LONGEST {
            // Those that index one table differ only at their ends.
            let start = &text[..text.floor_char_boundary(LONGEST / 2)];
            format!("{start}…{}", &text[text.ceil_char_boundary(text.len() - LONGEST / 2)..])
        } else {
            text
        }
    }
}
