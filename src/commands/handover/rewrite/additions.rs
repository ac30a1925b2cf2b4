//! The outputs and edits that the bootstrap needs of the modules.

use super::text::Edit;
use crate::base::sorted::SortedMap;
use crate::terraform::config::ResourceName;
use crate::terraform::eval::SiteId;

/// What the bootstrap needs of the modules.
#[derive(Default)]
pub struct Additions {
    /// By name.
    pub exports: SortedMap<SiteId, SortedMap<String, Export>>,
    /// Each with the path of its file.
    pub edits: Vec<(SiteId, String, Edit)>,
}

/// An expression that the root must reach: an output, or in the root a local.
#[derive(Clone, PartialEq, Eq)]
pub struct Export {
    pub value: String,
    /// The block that it was written in. It may be a secret, and so stays in that block's file.
    pub in_place_of: Option<ResourceName>,
}

impl Additions {
    /// Gives the export's name.
    pub fn export(&mut self, site: SiteId, reference: &str, export: &Export) -> String {
        let exports = self.exports.entry(site).or_default();
        let words = reference.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        let mut name =
            words.filter(|it| !it.is_empty()).fold("tf2argo".to_owned(), |all, it| all + "_" + it);
        while *exports.entry(name.clone()).or_insert_with(|| export.clone()) != *export {
            name.push('_');
        }
        name
    }
}

impl Export {
    pub fn block(&self, site: SiteId, name: &str) -> String {
        let value = &self.value;
        match self.in_place_of {
            Some(_) if site == SiteId::ROOT => format!("locals {{\n  {name} = {value}\n}}\n"),
            Some(_) => {
                format!("output \"{name}\" {{\n  sensitive = true\n\n  value = {value}\n}}\n")
            }
            None => format!("output \"{name}\" {{\n  value = {value}\n}}\n"),
        }
    }
}
