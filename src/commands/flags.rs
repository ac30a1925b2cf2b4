//! The flags that several commands share.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{ArgMatches, Args};

use crate::base::files::Boundary;
use crate::base::sorted::SortedMap;
use crate::project::{Invocation, Recorded, RecordedVariable, SecretChoice, SplitBy};

/// What every command that converts takes.
#[derive(Debug, Args)]
pub struct ProjectFlags {
    /// The output folder
    #[arg(short, long = "out", alias = "output", value_name = "OUT")]
    out: PathBuf,
    /// Let `file()` and its kin read outside the git repository. Never recorded
    #[arg(long)]
    allow_outside: bool,
    /// A variable's value
    #[arg(long, value_name = "NAME=VALUE", help_heading = "Variables")]
    var: Vec<String>,
    /// A file of variable values
    #[arg(long, value_name = "FILE", help_heading = "Variables")]
    var_file: Vec<String>,
    /// A state file, or the output of `terraform show -json`, for values known only after apply
    #[arg(long, value_name = "FILE", help_heading = "Variables")]
    state: Option<String>,
}

/// What shapes the output. Each flag is recorded in the settings.
#[derive(Debug, Args)]
#[command(next_help_heading = "Settings")]
pub struct SettingFlags {
    /// Convert every root and Terragrunt unit below DIR into this one output
    #[arg(long)]
    all: bool,
    /// The repository that Argo CD reads [default: git's remote]
    #[arg(long, value_name = "URL")]
    repo_url: Option<String>,
    /// The branch, tag or commit that Argo CD follows [default: the current branch]
    #[arg(long, value_name = "REF")]
    revision: Option<String>,
    /// The output folder's path in that repository [default: from git]
    #[arg(long, value_name = "PATH")]
    repo_path: Option<String>,
    /// The name of the main chart and Application [default: DIR's name, or platform]
    #[arg(long)]
    name: Option<String>,
    /// The namespace of objects that name none [default: default]
    #[arg(long, value_name = "NAME")]
    namespace: Option<String>,
    /// The namespace that Argo CD runs in [default: that of its release, or argocd]
    #[arg(long, value_name = "NAME")]
    argocd_namespace: Option<String>,
    /// The oldest Argo CD that must run the output, from 2.12 on [default: that of its release, or 3.2]
    #[arg(long, value_name = "VERSION")]
    argocd_version: Option<String>,
    /// The Argo CD project of every Application [default: default]
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// The value of `terraform.workspace`; {env} stands for the environment [default: default]
    #[arg(long, value_name = "NAME")]
    workspace: Option<String>,
    /// An environment and its var file
    #[arg(long, value_name = "NAME=FILE")]
    env: Vec<String>,
    /// A file or folder of CRDs that are installed elsewhere, or by the release named
    #[arg(long, value_name = "[RELEASE=]PATH")]
    crds: Vec<String>,
    /// What becomes of a resource that carries a secret: keep, values or external-secrets [default: keep]
    #[arg(long, value_name = "[ADDRESS=]MODE", value_parser = secret_choice)]
    secrets: Vec<(Option<String>, SecretChoice)>,
    /// A variable or attribute that counts as secret, but is not
    #[arg(long, value_name = "NAME")]
    not_secret: Vec<String>,
    /// Accept that a value, or a file of DIR, from outside git is written to the output
    #[arg(long, value_name = "NAME|FILE")]
    publish: Vec<String>,
    /// The store that each ExternalSecret reads [default: the cluster-wide store `default`]
    #[arg(long, value_name = "[KIND/]NAME")]
    secret_store: Option<String>,
    /// How objects are divided among charts [default: none]
    #[arg(long, value_name = "BY")]
    split: Option<SplitBy>,
    /// The Argo CD cluster, by name or URL, of a provider's alias or of `default`
    #[arg(long, value_name = "ALIAS=CLUSTER")]
    cluster: Vec<String>,
    /// Leave a resource or module in Terraform; * matches any text
    #[arg(long, value_name = "ADDRESS")]
    keep: Vec<String>,
    /// Let Argo CD delete objects that leave the charts
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", hide_possible_values = true)]
    prune: Option<bool>,
    /// Read a remote `source` from a folder instead
    #[arg(long, value_name = "REPOSITORY=FOLDER", help_heading = "Terragrunt")]
    source_map: Vec<String>,
    /// The value of a feature flag
    #[arg(long, value_name = "NAME=VALUE", help_heading = "Terragrunt")]
    feature: Vec<String>,
    /// What `get_env` gives for a name. Never a secret
    #[arg(long, value_name = "NAME=VALUE", help_heading = "Terragrunt")]
    terragrunt_env: Vec<String>,
}

impl ProjectFlags {
    /// `matches` are those of the whole command line, which know the order of the variables.
    pub fn invocation(self, matches: &ArgMatches) -> Result<Invocation> {
        let matches = matches.subcommand().map_or(matches, |(_, own)| own);
        let positions = |flag| matches.indices_of(flag).into_iter().flatten();
        let mut variables = SortedMap::new();
        for (position, given) in positions("var").zip(&self.var) {
            let (name, value) = given.split_once('=').context("write `--var NAME=VALUE`")?;
            let name = Some(name.to_owned());
            let value = Some(value.to_owned());
            variables.insert(position, RecordedVariable { name, value, file: None });
        }
        for (position, file) in positions("var_file").zip(self.var_file) {
            variables.insert(position, RecordedVariable { file: Some(file), ..<_>::default() });
        }
        let tf_vars = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.to_str()?.strip_prefix("TF_VAR_")?.to_owned(), value.into_string().ok()?))
        });
        let flags = Recorded {
            variables: variables.into_values().collect(),
            tf_vars: tf_vars.collect(),
            state: self.state,
            ..Recorded::default()
        };
        let boundary = if self.allow_outside { Boundary::Anywhere } else { Boundary::Repository };
        Ok(Invocation { out: self.out, source: None, flags, boundary })
    }
}

impl SettingFlags {
    pub fn added_to(self, invocation: Invocation) -> Result<Invocation> {
        let flags = Recorded {
            all: self.all.then_some(true),
            name: self.name,
            repo_url: self.repo_url,
            revision: self.revision,
            repo_path: self.repo_path,
            namespace: self.namespace,
            argocd_namespace: self.argocd_namespace,
            argocd_version: self.argocd_version,
            helm_namespace: std::env::var("HELM_NAMESPACE").ok().filter(|name| !name.is_empty()),
            project: self.project,
            workspace: self.workspace,
            secrets: self
                .secrets
                .iter()
                .rfind(|(address, _)| address.is_none())
                .map(|(_, mode)| *mode),
            secrets_by_address: self
                .secrets
                .into_iter()
                .filter_map(|(address, mode)| Some((address?, mode)))
                .collect(),
            not_secret: self.not_secret,
            publish: self.publish,
            secret_store: self.secret_store,
            split: self.split,
            prune: self.prune,
            crds: self.crds,
            keep: self.keep,
            environments: pairs("--env NAME=FILE", &self.env)?,
            clusters: pairs("--cluster ALIAS=CLUSTER", &self.cluster)?,
            source_map: source_map(&self.source_map)?,
            features: pairs("--feature NAME=VALUE", &self.feature)?,
            terragrunt_env: pairs("--terragrunt-env NAME=VALUE", &self.terragrunt_env)?,
            ..invocation.flags
        };
        Ok(Invocation { flags, ..invocation })
    }
}

/// The flags, or else the variable that Terragrunt itself reads.
fn source_map(flags: &[String]) -> Result<SortedMap<String, String>> {
    let mut given = flags.to_vec();
    if given.is_empty()
        && let Ok(list) = std::env::var("TG_SOURCE_MAP")
    {
        given.extend(list.split(',').filter(|pair| !pair.is_empty()).map(str::to_owned));
    }
    pairs("--source-map REPOSITORY=FOLDER", &given)
}

fn secret_choice(given: &str) -> Result<(Option<String>, SecretChoice), &'static str> {
    let (address, mode) = match given.rsplit_once('=') {
        Some((address, mode)) if !address.is_empty() => (Some(address.to_owned()), mode),
        _ => (None, given),
    };
    let mode = clap::ValueEnum::from_str(mode, false);
    Ok((address, mode.map_err(|_| "the mode is `keep`, `values` or `external-secrets`")?))
}

pub fn pairs(usage: &str, given: &[String]) -> Result<SortedMap<String, String>> {
    let mut pairs = SortedMap::new();
    for pair in given {
        let parts =
            pair.split_once('=').filter(|(key, value)| !key.is_empty() && !value.is_empty());
        let (key, value) = parts.with_context(|| format!("write `{usage}`"))?;
        let earlier = pairs.insert(key.to_owned(), value.to_owned());
        ensure!(earlier.is_none(), "`{usage}` names `{key}` twice");
    }
    Ok(pairs)
}
