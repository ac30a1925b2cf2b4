//! The names and values that earlier handovers left, as the lock holds them.

use serde::{Deserialize, Serialize};

use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::layout::ValueKey;
use crate::convert::library::LibraryModules;
use crate::terraform::address::Address;
use crate::terraform::syntax::ast::Name;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Carried {
    /// How many handovers there have been.
    pub rounds: u32,
    /// Empty where the one environment has no name.
    pub environments: Vec<String>,
    /// The resource instances, in any environment.
    pub instances: SortedSet<Address>,
    /// The labels and names of the Applications.
    pub applications: SortedSet<String>,
    pub values: SortedMap<ValueKey, CarriedValue>,
    /// A summary of each `ignore_differences` setting that those Applications hold.
    pub ignored: SortedSet<String>,
    /// The files of the output that are now the user's.
    pub files: SortedSet<String>,
    /// The library charts that their charts use, which are the user's too.
    #[serde(default, skip_serializing_if = "SortedMap::is_empty")]
    pub libraries: LibraryModules,
    /// What the bootstrap puts on the root Application once the last handover is applied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<String>,
    #[serde(default, skip_serializing_if = "SortedMap::is_empty")]
    pub needs: ApplicationNeeds,
    /// Whether `handover --tidy` has removed what the last handover left dead.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub tidied: bool,
}

/// By an Application's name: those that it depends on.
pub type ApplicationNeeds = SortedMap<String, SortedSet<String>>;

/// What an undo has found in one environment. The lock keeps it until all are undone.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TakenBack {
    /// The id of each instance to import.
    pub imports: SortedMap<Address, String>,
    /// The blocks whose charts would run a hook when Terraform imports them.
    pub with_upgrade_hooks: SortedSet<Address>,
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
        self.values.keys().filter_map(|key| match key {
            ValueKey::Input(name) => Some(&**name),
            ValueKey::Variable(_) => None,
        })
    }

    pub fn variables(&self) -> impl Iterator<Item = (&Name, &CarriedValue)> {
        self.values.iter().filter_map(|(key, value)| match key {
            ValueKey::Variable(name) => Some((name, value)),
            ValueKey::Input(_) => None,
        })
    }

    pub fn has_variable(&self, name: &str) -> bool {
        self.values.contains_key(&ValueKey::Variable(name.into()))
    }
}
