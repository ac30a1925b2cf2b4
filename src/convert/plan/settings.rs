//! What the user decides about a conversion, with every default resolved.

use serde::{Deserialize, Serialize};

use super::ApplicationSettings;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::sorted::SortedMap;
use crate::convert::argocd::root_name;
use crate::convert::argocd::{Tracking, Version};
use crate::convert::inspection::Inspected;
use crate::convert::providers::Providers;
use crate::convert::secrets::{Names, Published};
use crate::terraform::address::{Address, AddressPattern};
use crate::terraform::config::{Given, StateFiles};
use crate::terraform::terragrunt;

/// In a workspace's name it stands for the environment's.
pub const ENVIRONMENT_PLACEHOLDER: &str = "{env}";

/// Paths are absolute, or relative to the Terraform root.
#[derive(Debug, Clone)]
pub struct Settings {
    /// Of the main chart and its Application. The root Application is `NAME-root`.
    pub name: String,
    /// The name of the Helm release by which Terraform installs the root Application.
    pub bootstrap: String,
    /// For a namespaced object that names none.
    pub namespace: String,
    pub argocd_namespace: String,
    /// The oldest Argo CD that must run the output.
    pub argocd_version: Version,
    /// `None` for the default of that version.
    pub argocd_tracking: Option<Tracking>,
    /// For a release that names no namespace.
    pub helm_namespace: String,
    pub project: String,
    pub repository: Repository,
    pub variables: Given,
    /// Gives values to what stays in Terraform.
    pub state: Option<StateFiles>,
    /// Variables and attributes that count as secret, but are not.
    pub not_secret: Names,
    pub publish: Published,
    /// Each environment's name and var file. With none there is one environment, unnamed.
    pub environments: Vec<(String, String)>,
    pub workspace: String,
    pub crds: Vec<CrdSource>,
    pub secrets: SecretMode,
    pub secrets_by_address: Vec<(AddressPattern, SecretMode)>,
    pub secret_store: SecretStore,
    pub split: Split,
    /// From a provider's alias, or `default`, to an Argo CD cluster's name or URL.
    pub clusters: SortedMap<String, String>,
    /// The resources and modules that stay in Terraform.
    pub keep: Vec<AddressPattern>,
    pub prune: bool,
    pub terragrunt: terragrunt::Options,
    pub allowed: Vec<Allowed>,
    pub ignore_differences: Vec<IgnoreDifferences>,
    /// From an input's name or Terraform expression to the name that it is to have.
    pub input_names: SortedMap<String, String>,
    pub applications: SortedMap<String, ApplicationSettings>,
    pub inspected: Inspected,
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

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum SecretMode {
    #[default]
    Keep,
    Values,
    ExternalSecrets,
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
    /// `None` allows it everywhere.
    pub address: Option<AddressPattern>,
}

impl Allowed {
    pub fn covers(&self, diagnostic: &Diagnostic) -> bool {
        let is_there = |pattern: &AddressPattern| {
            diagnostic.address.as_ref().is_some_and(|address| pattern.names(address))
        };
        !diagnostic.is_error()
            && diagnostic.code == self.code
            && self.address.as_ref().is_none_or(is_there)
    }
}

impl IgnoreDifferences {
    /// The rule on one line, by which the lock remembers it.
    pub fn summary(&self) -> String {
        let name = self.name.as_deref().unwrap_or("*");
        format!("{} {} {name} {}", self.application, self.kind, self.json_pointers.join(" "))
    }
}

impl Default for Settings {
    fn default() -> Self {
        let url = "https://git.example.com/CHANGE-ME.git".to_owned();
        Self {
            name: "platform".to_owned(),
            bootstrap: "platform-root".to_owned(),
            namespace: "default".to_owned(),
            argocd_namespace: "argocd".to_owned(),
            argocd_version: Version::DEFAULT,
            argocd_tracking: None,
            helm_namespace: "default".to_owned(),
            project: "default".to_owned(),
            repository: Repository { url, revision: "HEAD".to_owned(), path: ".".to_owned() },
            variables: Given::default(),
            state: None,
            not_secret: Names::default(),
            publish: Published::default(),
            environments: Vec::new(),
            workspace: "default".to_owned(),
            crds: Vec::new(),
            secrets: SecretMode::default(),
            secrets_by_address: Vec::new(),
            secret_store: SecretStore {
                kind: "ClusterSecretStore".to_owned(),
                name: "default".to_owned(),
            },
            split: Split::default(),
            clusters: SortedMap::new(),
            keep: Vec::new(),
            prune: false,
            terragrunt: terragrunt::Options::default(),
            allowed: Vec::new(),
            ignore_differences: Vec::new(),
            input_names: SortedMap::new(),
            applications: SortedMap::new(),
            inspected: Inspected::Nothing,
        }
    }
}

impl Settings {
    /// That of the most exact pattern that names a block, or else the general one.
    pub fn secret_mode(&self, block: &Address) -> SecretMode {
        let rules = self.secrets_by_address.iter().filter(|(it, _)| it.names(block.as_str()));
        let exactness = |pattern: &AddressPattern| {
            let text = pattern.to_string();
            (text == block.as_str(), text.replace('*', "").len())
        };
        rules.max_by_key(|(pattern, _)| exactness(pattern)).map_or(self.secrets, |(_, mode)| *mode)
    }

    pub fn providers(&self) -> Providers {
        Providers { helm_namespace: self.helm_namespace.clone() }
    }

    pub fn tracking(&self) -> Tracking {
        self.argocd_tracking.unwrap_or(self.argocd_version.default_tracking())
    }

    pub fn root_name(&self) -> String {
        root_name(&self.name)
    }
}
