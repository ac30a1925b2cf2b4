//! What the user sets for one Application.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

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
    pub annotations: BTreeMap<String, String>,
    pub labels: BTreeMap<String, String>,
    /// The risks of its chart that do not keep the release in Terraform.
    pub accept: BTreeSet<Risk>,
}
