//! The settings as the user gives them, in `tf2argo.toml` or as flags.

use serde::{Deserialize, Serialize};

use super::settings_argocd;
use crate::base::diagnostic::{Code, did_you_mean};
use crate::base::label::{LONGEST_LABEL, LONGEST_NAME, is_label, nearest_label};
use crate::base::sorted::SortedMap;
use crate::convert::argocd::Tracking;
use crate::convert::argocd::root_name;
use crate::convert::inspection::Inspected;
use crate::convert::plan::{
    Allowed, ApplicationSettings, CrdSource, IgnoreDifferences, Repository, SecretMode,
    SecretStore, Settings, Split,
};
use crate::convert::secrets::{Names, Published};
use crate::terraform::address::AddressPattern;
use crate::terraform::config::{Given, VariableArgument};

const LONGEST_RELEASE: usize = 53;
const STORE_KINDS: [&str; 2] = ["ClusterSecretStore", "SecretStore"];

/// What is absent takes its default. Paths start at the output folder.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recorded {
    pub format_version: Option<u32>,
    pub source: Option<String>,
    pub name: Option<String>,
    /// The name of the bootstrap's Helm release.
    pub bootstrap: Option<String>,
    pub repo_url: Option<String>,
    pub revision: Option<String>,
    pub repo_path: Option<String>,
    pub namespace: Option<String>,
    pub argocd_namespace: Option<String>,
    pub argocd_version: Option<String>,
    pub argocd_tracking: Option<Tracking>,
    /// What `HELM_NAMESPACE` gave.
    pub helm_namespace: Option<String>,
    pub project: Option<String>,
    pub workspace: Option<String>,
    pub state: Option<String>,
    pub secrets: Option<SecretChoice>,
    pub secrets_by_address: SortedMap<String, SecretChoice>,
    /// `[KIND/]NAME`.
    pub secret_store: Option<String>,
    pub split: Option<SplitBy>,
    pub prune: Option<bool>,
    /// Each is `[RELEASE=]PATH`.
    pub crds: Vec<String>,
    pub keep: Vec<String>,
    pub environments: SortedMap<String, String>,
    pub clusters: SortedMap<String, String>,
    /// From a repository that a Terragrunt `source` names, to a folder or another repository.
    pub source_map: SortedMap<String, String>,
    /// Terragrunt's feature flags.
    pub features: SortedMap<String, String>,
    /// What Terragrunt's `get_env` gives.
    pub terragrunt_env: SortedMap<String, String>,
    /// A later one wins.
    pub variables: Vec<RecordedVariable>,
    /// What `TF_VAR_*` gave, so that a run without them gives the same output.
    pub tf_vars: SortedMap<String, String>,
    /// Variables that were given a value which must not be written down.
    pub withheld: Vec<String>,
    pub not_secret: Vec<String>,
    /// Values and files from outside git that may be written. Its paths start at the Terraform root.
    pub publish: Vec<String>,
    pub allow: Vec<Allow>,
    pub ignore_differences: Vec<IgnoreDifferences>,
    pub input_names: SortedMap<String, String>,
    pub applications: SortedMap<String, ApplicationSettings>,

    /// Whether every root below `source` is converted.
    pub all: Option<bool>,
    /// The settings of single roots, or of all those in a folder, by their paths from `source`.
    pub roots: SortedMap<String, Recorded>,
    /// Of a root: `true` leaves it out, and `false` takes it in though it looks like no root.
    pub exclude: Option<bool>,
    /// Of a root: a label for its cluster, which tells it from those of other roots.
    pub cluster: Option<String>,
    /// Of a root: Terraform no longer installs its root Application.
    pub retired: Option<bool>,
}

/// A `file`, or a `name` and a `value`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RecordedVariable {
    pub file: Option<String>,
    pub name: Option<String>,
    pub value: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Allow {
    code: String,
    address: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum SecretChoice {
    /// It stays in Terraform
    Keep,
    /// It moves, and each secret becomes a required value
    Values,
    /// A Secret becomes an ExternalSecret; others stay
    ExternalSecrets,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum SplitBy {
    /// One chart for all objects
    None,
    /// One chart for each top-level module call
    Module,
}

/// A setting that cannot be used.
#[derive(Debug)]
pub struct Invalid {
    pub key: &'static str,
    pub message: String,
}

impl Recorded {
    /// These settings, with each one that `flags` has in its place.
    pub fn overridden_by(mut self, flags: Self) -> Self {
        macro_rules! replace {
            ($is_absent:ident: $($key:ident),*) => {
                $(if !flags.$key.$is_absent() { self.$key = flags.$key; })*
            };
        }
        replace!(is_none: all);
        replace!(is_none: source, name, repo_url, revision, repo_path, namespace, argocd_namespace);
        replace!(is_none: project, workspace, state, secrets, secret_store, split, prune);
        replace!(is_none: argocd_version, helm_namespace);
        replace!(is_empty: crds, keep, environments, clusters);
        replace!(is_empty: source_map, features, terragrunt_env);
        for (root, own) in flags.roots {
            let entry = self.roots.entry(root).or_default();
            *entry = std::mem::take(entry).overridden_by(own);
        }
        self.tf_vars.extend(flags.tf_vars);
        self.secrets_by_address.extend(flags.secrets_by_address);
        add_missing(&mut self.not_secret, flags.not_secret);
        add_missing(&mut self.publish, flags.publish);
        if flags.variables.iter().any(|variable| variable.file.is_some()) {
            self.variables.retain(|variable| variable.file.is_none());
        }
        for variable in flags.variables {
            self.give(variable);
        }
        self
    }

    /// Makes a variable win, and moves it only if a file after it could override it.
    fn give(&mut self, new: RecordedVariable) {
        let all = &mut self.variables;
        match all.iter().rposition(|old| old.name.is_some() && old.name == new.name) {
            Some(at) if all[at..].iter().all(|later| later.file.is_none()) => all[at] = new,
            old => {
                old.map(|at| all.remove(at));
                all.push(new);
            }
        }
    }

    /// Changes every path but `source`.
    pub fn map_paths(&mut self, change: &dyn Fn(&str) -> String) {
        let files = self.variables.iter_mut().filter_map(|variable| variable.file.as_mut());
        for path in files.chain(self.environments.values_mut()).chain(&mut self.state) {
            *path = change(path);
        }
        for path in super::terragrunt::paths(&mut self.source_map) {
            *path = change(path);
        }
        for entry in self.roots.values_mut() {
            entry.map_paths(change);
        }
        for entry in &mut self.crds {
            let CrdSource { path, release } = crd_source(entry);
            *entry = release.map(|release| release + "=").unwrap_or_default() + &change(&path);
        }
    }

    /// With every default filled in. Paths stay as they are.
    pub fn resolved(&self) -> Result<Settings, Invalid> {
        let default = Settings::default();
        let label = |key, given: &Option<String>, default, longest| {
            given.as_ref().map_or(Ok(default), |given| checked_label(key, given, longest))
        };
        for name in self.environments.keys() {
            checked_label("environments", name, LONGEST_NAME)?;
        }
        for part in self.project.iter().flat_map(|project| project.split('.')) {
            checked_label("project", part, LONGEST_LABEL)?;
        }
        if let Some(cluster) = &self.cluster {
            checked_label("cluster", cluster, LONGEST_LABEL)?;
        }
        super::roots::check_entries(&self.roots)?;
        let Repository { url, revision, path } = default.repository;
        let name = label("name", &self.name, default.name, LONGEST_NAME)?;
        Ok(Settings {
            bootstrap: label("bootstrap", &self.bootstrap, root_name(&name), LONGEST_RELEASE)?,
            name,
            namespace: label("namespace", &self.namespace, default.namespace, LONGEST_LABEL)?,
            argocd_namespace: label(
                "argocd_namespace",
                &self.argocd_namespace,
                default.argocd_namespace,
                LONGEST_LABEL,
            )?,
            argocd_version: settings_argocd::version(self.argocd_version.as_deref())?,
            argocd_tracking: self.argocd_tracking,
            helm_namespace: label(
                "helm_namespace",
                &self.helm_namespace,
                default.helm_namespace,
                LONGEST_LABEL,
            )?,
            project: self.project.clone().unwrap_or(default.project),
            repository: Repository {
                url: one_line("repo_url", self.repo_url.clone().unwrap_or(url))?,
                revision: one_line("revision", self.revision.clone().unwrap_or(revision))?,
                path: inner_path(self.repo_path.as_ref().unwrap_or(&path))?,
            },
            variables: Given {
                environment: self.tf_vars.clone().into_iter().collect(),
                arguments: self.variables.iter().map(argument).collect::<Result<_, _>>()?,
            },
            not_secret: Names::new(&self.not_secret),
            publish: Published::new(&self.publish),
            environments: self.environments.clone().into_iter().collect(),
            workspace: one_line("workspace", self.workspace.clone().unwrap_or(default.workspace))?,
            crds: self.crds.iter().map(|entry| crd_source(entry)).collect(),
            secrets: self.secrets.map(SecretMode::from).unwrap_or_default(),
            secrets_by_address: (self.secrets_by_address.iter())
                .map(|(address, choice)| {
                    (AddressPattern::new(address).of_blocks(), (*choice).into())
                })
                .collect(),
            secret_store: secret_store(self.secret_store.as_deref())?,
            split: if self.split == Some(SplitBy::Module) { Split::Module } else { Split::None },
            clusters: self.clusters.clone(),
            keep: self.keep.iter().map(AddressPattern::new).collect(),
            prune: self.prune.unwrap_or(default.prune),
            terragrunt: super::terragrunt::options(self)?,
            allowed: self.allow.iter().map(allowed).collect::<Result<_, _>>()?,
            ignore_differences: checked_pointers(&self.ignore_differences)?,
            input_names: checked_input_names(&self.input_names)?,
            applications: settings_argocd::applications(&self.applications)?,
            inspected: Inspected::Nothing,
            state: None,
        })
    }
}

impl From<SecretChoice> for SecretMode {
    fn from(choice: SecretChoice) -> Self {
        match choice {
            SecretChoice::Keep => Self::Keep,
            SecretChoice::Values => Self::Values,
            SecretChoice::ExternalSecrets => Self::ExternalSecrets,
        }
    }
}

fn add_missing(list: &mut Vec<String>, entries: Vec<String>) {
    for entry in entries {
        if !list.contains(&entry) {
            list.push(entry);
        }
    }
}

pub(super) fn checked_label(
    key: &'static str,
    given: &str,
    longest: usize,
) -> Result<String, Invalid> {
    if is_label(given, longest) {
        return Ok(given.to_owned());
    }
    let nearest = nearest_label(given, longest).map(|label| format!(", such as `{label}`"));
    let message = format!(
        "`{given}` cannot be used for `{key}`: write at most {longest} lower-case letters, digits \
         and inner hyphens{}",
        nearest.unwrap_or_default()
    );
    Err(Invalid { key, message })
}

fn one_line(key: &'static str, given: String) -> Result<String, Invalid> {
    if given.trim().is_empty() || given.contains(char::is_control) {
        return Err(Invalid { key, message: format!("`{key}` must be one line of text") });
    }
    Ok(given)
}

fn inner_path(given: &str) -> Result<String, Invalid> {
    let path = one_line("repo_path", crate::base::files::path::normalize(given))?;
    if matches!(path.split('/').next(), Some("" | "..")) {
        let message = "`repo_path` must lead down from the top of the repository".to_owned();
        return Err(Invalid { key: "repo_path", message });
    }
    Ok(path)
}

fn crd_source(entry: &str) -> CrdSource {
    match entry.split_once('=') {
        Some((release, path)) if !release.contains(['/', '\\']) => {
            CrdSource { path: path.to_owned(), release: Some(release.to_owned()) }
        }
        _ => CrdSource { path: entry.to_owned(), release: None },
    }
}

fn secret_store(given: Option<&str>) -> Result<SecretStore, Invalid> {
    let given = given.unwrap_or("default");
    let (kind, name) = given.split_once('/').unwrap_or((STORE_KINDS[0], given));
    if !STORE_KINDS.contains(&kind) {
        let message = format!("a secret store's kind is `{}`", STORE_KINDS.join("` or `"));
        return Err(Invalid { key: "secret_store", message });
    }
    for part in name.split('.') {
        checked_label("secret_store", part, LONGEST_LABEL)?;
    }
    Ok(SecretStore { kind: kind.to_owned(), name: name.to_owned() })
}

fn argument(variable: &RecordedVariable) -> Result<VariableArgument, Invalid> {
    match variable.clone() {
        RecordedVariable { file: Some(file), name: None, value: None } => {
            Ok(VariableArgument::File(file))
        }
        RecordedVariable { file: None, name: Some(name), value: Some(text) } => {
            Ok(VariableArgument::Var { name, text })
        }
        _ => Err(Invalid {
            key: "variables",
            message: "each of `variables` has a `file`, or a `name` and a `value`".to_owned(),
        }),
    }
}

fn checked_input_names(
    names: &SortedMap<String, String>,
) -> Result<SortedMap<String, String>, Invalid> {
    let is_name = |name: &str| {
        name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    match names.values().find(|name| !is_name(name)) {
        None => Ok(names.clone()),
        Some(wrong) => Err(Invalid {
            key: "input_names",
            message: format!(
                "`{wrong}` cannot name an input: write a letter, then letters, digits and `_`"
            ),
        }),
    }
}

fn checked_pointers(rules: &[IgnoreDifferences]) -> Result<Vec<IgnoreDifferences>, Invalid> {
    match rules.iter().flat_map(|rule| &rule.json_pointers).find(|it| !it.starts_with('/')) {
        None => Ok(rules.to_vec()),
        Some(wrong) => Err(Invalid {
            key: "ignore_differences",
            message: format!("`{wrong}` is no JSON pointer, such as `/data/password`"),
        }),
    }
}

fn allowed(allow: &Allow) -> Result<Allowed, Invalid> {
    let code = Code::named(&allow.code).ok_or_else(|| {
        let suggestion = did_you_mean(&allow.code, Code::ALL.iter().map(|code| code.name()));
        Invalid { key: "allow", message: format!("there is no code `{}`{suggestion}", allow.code) }
    })?;
    Ok(Allowed { code, address: allow.address.as_ref().map(AddressPattern::new) })
}
