//! What the user decides about a conversion, with every default resolved.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Carried;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::terraform::config::Given;

/// In a workspace's name it stands for the environment's.
pub const ENVIRONMENT_PLACEHOLDER: &str = "{env}";

/// Paths are absolute, or relative to the Terraform root.
#[derive(Debug, Clone)]
pub struct Settings {
    /// Of the main chart and its Application. The root Application is `NAME-root`.
    pub name: String,
    /// For a namespaced object that names none.
    pub namespace: String,
    pub argocd_namespace: String,
    pub project: String,
    pub repository: Repository,
    pub variables: Given,
    /// Variables whose names look secret, but whose values may be written.
    pub not_secret: Vec<String>,
    /// Each environment's name and var file. With none there is one environment, unnamed.
    pub environments: Vec<(String, String)>,
    pub workspace: String,
    pub crds: Vec<CrdSource>,
    pub secrets: SecretMode,
    pub split: Split,
    /// From a provider's alias, or `default`, to an Argo CD cluster's name or URL.
    pub clusters: BTreeMap<String, String>,
    /// Addresses of resources and modules that stay in Terraform. `*` matches any text.
    pub keep: Vec<String>,
    pub prune: bool,
    pub allowed: Vec<Allowed>,
    pub carried: Carried,
    pub ignore_differences: Vec<IgnoreDifferences>,
}

/// Fields that an Application leaves as they are live.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IgnoreDifferences {
    pub application: String,
    #[serde(default)]
    pub group: String,
    pub kind: String,
    /// `None` for every object of the kind.
    pub name: Option<String>,
    pub json_pointers: Vec<String>,
}

/// Where Argo CD finds the output.
#[derive(Debug, Clone)]
pub struct Repository {
    pub url: String,
    pub revision: String,
    /// Of the output folder, from the top of the repository: `.` or `a/b`.
    pub path: String,
}

#[derive(Debug, Clone)]
pub struct CrdSource {
    /// A file, or a folder of files.
    pub path: String,
    /// The name of the release that installs them, if one does.
    pub release: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum SecretMode {
    #[default]
    Keep,
    Values,
    ExternalSecrets(SecretStore),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SecretStore {
    /// `ClusterSecretStore` or `SecretStore`.
    pub kind: String,
    pub name: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Split {
    #[default]
    None,
    Module,
}

/// A warning that the user has seen and accepts.
#[derive(Debug, Clone)]
pub struct Allowed {
    pub code: Code,
    /// As in `keep`. `None` allows it everywhere.
    pub address: Option<String>,
}

impl Allowed {
    pub fn covers(&self, diagnostic: &Diagnostic) -> bool {
        let is_there = |pattern: &String| {
            diagnostic.address.as_ref().is_some_and(|address| names(pattern, address))
        };
        !diagnostic.is_error()
            && diagnostic.code == self.code
            && self.address.as_ref().is_none_or(is_there)
    }
}

/// Whether a pattern names an address, or a module or block that holds it.
pub fn names(pattern: &str, address: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else {
        return address
            .strip_prefix(pattern)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
    };
    let Some(mut address) = address.strip_prefix(first) else { return false };
    let mut pieces: Vec<&str> = rest.split('*').collect();
    let last = pieces.pop().unwrap_or_default();
    for piece in pieces {
        let Some(at) = address.find(piece) else { return false };
        address = &address[at + piece.len()..];
    }
    last.is_empty() || address.match_indices(last).any(|(at, _)| names(last, &address[at..]))
}

impl Default for Settings {
    fn default() -> Self {
        let url = "https://git.example.com/CHANGE-ME.git".to_owned();
        Self {
            name: "platform".to_owned(),
            namespace: "default".to_owned(),
            argocd_namespace: "argocd".to_owned(),
            project: "default".to_owned(),
            repository: Repository { url, revision: "HEAD".to_owned(), path: ".".to_owned() },
            variables: Given::default(),
            not_secret: Vec::new(),
            environments: Vec::new(),
            workspace: "default".to_owned(),
            crds: Vec::new(),
            secrets: SecretMode::default(),
            split: Split::default(),
            clusters: BTreeMap::new(),
            keep: Vec::new(),
            prune: false,
            allowed: Vec::new(),
            carried: Carried::default(),
            ignore_differences: Vec::new(),
        }
    }
}

impl Settings {
    pub fn root_name(&self) -> String {
        format!("{}-root", self.name)
    }
}

/// Text as the name of a Kubernetes object: lower case, with `-` for anything unusual.
pub fn dns_label(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}
