//! Terragrunt's own files: the inputs of the variables that go, and what only those read.

mod entries;
mod reads;
mod sweep;

use std::fs;
use std::io::ErrorKind;

use anyhow::{Context, Result};

use super::neighbours::{Neighbour, Neighbours};
use crate::base::sorted::SortedMap;

use crate::base::files::path;
use crate::commands::console;
use crate::commands::handover::rewrite::text::{Edit, edited};
use crate::project::git::Checkout;
use crate::terraform::config::VariableArgument;
use crate::terraform::syntax::ast::Body;
use crate::terraform::syntax::parse_lone_body;
use reads::Reads;

pub struct Document {
    pub text: String,
    /// Empty for JSON.
    pub body: Body,
    reads: Reads,
    /// What it read before this run.
    earlier_reads: Reads,
}

/// Every such file in the repository, by its place. Terragrunt evaluates locals and hooks that
/// shape no object, so a file may be read by more units than are seen to.
pub struct Documents(SortedMap<String, Document>);

impl Document {
    fn parse(place: &str, text: String) -> Self {
        let is_json = place.strip_suffix(".json").is_some();
        let body = if is_json { Body::default() } else { parse_lone_body(&text).0 };
        let reads = if is_json && text.contains("${") {
            Reads::anything()
        } else {
            Reads::of(&text, &body)
        };
        Self { text, body, earlier_reads: reads.clone(), reads }
    }

    fn edit(&mut self, place: &str, edits: Vec<Edit>) {
        let new = Self::parse(place, edited(&self.text, 0..self.text.len(), edits));
        *self = Self { earlier_reads: std::mem::take(&mut self.earlier_reads), ..new };
    }
}

impl Documents {
    pub fn of(checkout: &Checkout, neighbours: &Neighbours) -> Result<Self> {
        let mut places = Vec::new();
        for name in ["*.hcl", "*.hcl.json"] {
            places
                .extend(checkout.files_named(name)?.iter().map(|it| path::join(&checkout.top, it)));
        }
        // Those that git ignores.
        places.extend(neighbours.all.values().flat_map(|it| &it.read).cloned());
        let mut documents = SortedMap::new();
        for place in places {
            let name = path::file_name(&place);
            let is_hcl = name.strip_suffix(".json").unwrap_or(name).strip_suffix(".hcl").is_some();
            if !is_hcl || name == ".terraform.lock.hcl" || documents.contains_key(&place) {
                continue;
            }
            let bytes = match fs::read(&place) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                bytes => {
                    bytes.with_context(|| format!("cannot read `{}`", console::shown(&place)))?
                }
            };
            // Terragrunt cannot read any other either.
            if let Ok(text) = String::from_utf8(bytes) {
                documents.insert(place.clone(), Document::parse(&place, text));
            }
        }
        Ok(Self(documents))
    }

    pub fn read_by(&self, root: &Neighbour) -> impl Iterator<Item = &Document> {
        root.read.iter().filter_map(|place| self.0.get(place))
    }

    /// Whether a unit may set a variable with `-var` or `TF_VAR_`, for any command, or a hook may
    /// read it from there.
    pub fn passes(&self, root: &Neighbour, variable: &str) -> bool {
        let Some(unit) = root.root.as_ref().and_then(|root| root.unit.as_ref()) else {
            return false;
        };
        let is_argument = |argument: &VariableArgument| matches!(argument, VariableArgument::Var { name, .. } if name == variable);
        let assignments = ["\"", "'", "-var=", "-var "].map(|start| format!("{start}{variable}="));
        let is_in = |Document { text, .. }: &Document| {
            let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
            let mut rests = text.split("TF_VAR_").skip(1);
            rests.any(|rest| rest.split(|c| !is_in_name(c)).next() == Some(variable))
                || text.contains("-var") && assignments.iter().any(|it| text.contains(it))
        };
        unit.settled.arguments().iter().any(is_argument) || self.read_by(root).any(is_in)
    }
}
