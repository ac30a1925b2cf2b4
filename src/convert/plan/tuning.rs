//! What the user sets for one Application.

use serde::{Deserialize, Serialize};

use super::Settings;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::inspection::Risk;

/// A table below `applications` in the settings. Its key is the name that the Application is
/// generated with, or the address of a release.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ApplicationSettings {
    pub name: Option<String>,
    pub project: Option<String>,
    pub prune: Option<bool>,
    pub skip_crds: Option<bool>,
    /// Such as `ServerSideApply=true`. Each replaces a generated option of the same name.
    pub sync_options: Vec<String>,
    pub annotations: SortedMap<String, String>,
    pub labels: SortedMap<String, String>,
    /// The risks of its chart that do not keep the release in Terraform.
    pub accept: SortedSet<Risk>,
}

impl ApplicationSettings {
    /// The tables of these keys as one. An earlier key wins.
    pub fn of(keys: &[String], settings: &Settings) -> Self {
        let mut merged = Self::default();
        for table in keys.iter().rev().filter_map(|key| settings.applications.get(key)).cloned() {
            merged.name = table.name.or(merged.name);
            merged.project = table.project.or(merged.project);
            merged.prune = table.prune.or(merged.prune);
            merged.skip_crds = table.skip_crds.or(merged.skip_crds);
            for option in table.sync_options {
                merged.sync_options.retain(|old| old.split('=').next() != option.split('=').next());
                merged.sync_options.push(option);
            }
            merged.annotations.extend(table.annotations);
            merged.labels.extend(table.labels);
            merged.accept.extend(table.accept);
        }
        merged
    }
}
