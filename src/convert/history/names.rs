//! The names that an output folder has given, which it keeps.

use serde::{Deserialize, Serialize};

use crate::base::sorted::SortedMap;

/// How Applications and inputs are named. Live clusters and `apps/inputs.yaml` depend on it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Naming {
    /// As version 0.1.0 did: an input after its whole address, and `before-RELEASE`.
    Original,
    #[default]
    Short,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GivenNames {
    pub naming: Naming,
    /// By what each stands for.
    #[serde(default, skip_serializing_if = "SortedMap::is_empty")]
    pub inputs: SortedMap<String, String>,
    /// Of the charts, by what each is for.
    #[serde(default, skip_serializing_if = "SortedMap::is_empty")]
    pub applications: SortedMap<String, String>,
}

impl GivenNames {
    /// For a lock that records none.
    pub fn original() -> Self {
        Self { naming: Naming::Original, inputs: SortedMap::new(), applications: SortedMap::new() }
    }

    pub fn is_original(&self) -> bool {
        self.naming == Naming::Original
    }
}
