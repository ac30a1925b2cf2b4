//! Writes once what the Terraform says once: a module's resources, and a loop over files.

mod alike;
mod choices;
mod columns;
mod fileset;
mod module;
mod pattern;
mod tables;

pub use fileset::over_files;
pub use module::{Ranged, Table};
pub use tables::tables;

use super::templates::Document;
use crate::base::sorted::SortedSet;
use crate::convert::history::Naming;
use crate::convert::plan::{Block, Member, Plan};
use crate::convert::template::{Definitions, Inputs, LiveVariables, Shared, Writer};
use crate::terraform::address::Address;

pub struct Context<'c> {
    pub plan: &'c Plan,
    pub live_variables: &'c LiveVariables,
}

/// One object of a chart, as every environment has it.
#[derive(Clone)]
pub struct Instance<'a> {
    pub block: &'a Block,
    pub address: &'a Address,
    pub kinds: SortedSet<&'a str>,
    /// At least one.
    pub documents: Vec<Document>,
}

impl<'a> Instance<'a> {
    pub fn new(block: &'a Block, member: &'a Member) -> Self {
        Self { block, address: &member.address, kinds: SortedSet::new(), documents: Vec::new() }
    }

    /// From the root.
    fn module_folder(&self) -> &'a str {
        self.block.file.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// Its document, if each of the environments has the same one and no secret is in it.
    fn uniform(&self, context: &Context<'_>) -> Option<&Document> {
        let first = self.documents.first()?;
        // An input's original name has a number that depends on the order of the templates.
        let is_constant = first.body.is_wholly_known() && first.guards.is_empty();
        if context.live_variables.naming == Naming::Original && !is_constant {
            return None;
        }
        let is_alike = |(environment, other): (_, &Document)| {
            other.environment == environment
                && other.body == first.body
                && other.guards == first.guards
                && !other.body.holds_secret()
        };
        let environments = &context.plan.environments;
        let is_everywhere = self.documents.len() == environments.len();
        (is_everywhere && environments.keys().zip(&self.documents).all(is_alike)).then_some(first)
    }
}

/// Whether Helm has an exact form of all that is in a pattern.
fn can_write(document: &Document, live_variables: &LiveVariables) -> bool {
    let mut inputs = Inputs::default();
    let mut definitions = Definitions::default();
    let shared = Shared::default();
    let mut writer =
        Writer::new(live_variables, &mut inputs, &shared, &mut definitions, Vec::new());
    writer.rehearse(&document.guards, &document.body).is_ok() && writer.usage.obstacles.is_empty()
}

/// As a field of a template's variable can be named.
fn identifier(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}
