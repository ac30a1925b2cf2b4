//! What earlier handovers left, which a conversion must neither forget nor collide with.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::IgnoreDifferences;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Carried {
    /// How many handovers there have been.
    pub rounds: u32,
    /// Empty where the one environment has no name.
    pub environments: Vec<String>,
    /// The addresses of the resource instances, in any environment.
    pub instances: BTreeSet<String>,
    /// The labels and names of the Applications.
    pub applications: BTreeSet<String>,
    /// By key below `.Values`.
    pub values: BTreeMap<String, CarriedValue>,
    /// A summary of each `ignore_differences` setting that those Applications hold.
    pub ignored: BTreeSet<String>,
    /// The files of the output that are now the user's.
    pub files: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "from", rename_all = "kebab-case")]
pub enum CarriedValue {
    /// It is set in a values file, and Terraform has no more say.
    Chart,
    /// The bootstrap passes it, and no file holds it.
    Required,
    /// The bootstrap passes it in place of a default.
    Terraform {
        /// The keys of that default, as the template that replaces it takes them.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        default_keys: Option<serde_json::Value>,
    },
}

impl Carried {
    pub fn is_empty(&self) -> bool {
        self.rounds == 0
    }

    /// The keys below `.Values.inputs`.
    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        self.values.keys().filter_map(|key| key.strip_prefix("inputs."))
    }

    pub fn variables(&self) -> impl Iterator<Item = (&str, &CarriedValue)> {
        let values = self.values.iter().map(|(key, value)| (key.as_str(), value));
        values.filter(|(key, _)| !key.starts_with("inputs."))
    }
}

impl IgnoreDifferences {
    pub fn summary(&self) -> String {
        let (name, pointers) = (self.name.as_deref().unwrap_or("*"), self.json_pointers.join(" "));
        format!("{} {} {name} {pointers}", self.application, self.kind)
    }
}
