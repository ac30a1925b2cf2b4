//! Where everything is in an output folder. Live clusters depend on these names.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::terraform::syntax::ast::Name;

/// The App-of-Apps chart.
pub const APPS: &str = "apps";
/// The chart that Terraform installs, which holds only the root Application.
pub const BOOTSTRAP: &str = "bootstrap";
/// A folder for each chart of objects.
pub const CHARTS: &str = "charts";
/// A library chart for each module that several charts have templates from.
pub const LIBRARIES: &str = "libraries";
/// A folder of value files for each release.
pub const RELEASES: &str = "releases";
/// Copies of the local charts that releases install.
pub const LOCAL_CHARTS: &str = "local-charts";

pub const README: &str = "README.md";
pub const HEALTH_PATCH: &str = "argocd-cm.patch.yaml";
/// What was taken from the states, so that later runs need none.
pub const SAVED_STATE: &str = "from-state.json";
/// What `convert --inspect` found in the releases' charts, so that later runs need no Helm.
pub const INSPECTED: &str = "inspected.json";

/// In every chart.
pub const CHART_FILE: &str = "Chart.yaml";
pub const VALUES_FILE: &str = "values.yaml";
pub const SCHEMA_FILE: &str = "values.schema.json";
pub const TEMPLATES: &str = "templates";
pub const IGNORE_FILE: &str = ".gitignore";
pub const HELPERS_FILE: &str = "templates/_helpers.tpl";

/// The key below `.Values` of what only Terraform knows.
pub const INPUTS_KEY: &str = "inputs";
/// The key below `.Values` of the charts' own settings.
pub const OWN_KEY: &str = "tf2argo";

/// The path of a file in a folder of the output.
pub fn within(folder: &str, file: &str) -> String {
    format!("{folder}/{file}")
}

/// `stem` may lead through folders.
pub fn template(chart: &str, stem: &str) -> String {
    format!("{chart}/{TEMPLATES}/{stem}.yaml")
}

/// A file that each environment has its own of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EnvironmentFile {
    /// At the top: the root Application.
    Root,
    /// In a chart: its values.
    Values,
    /// In `apps`: the values that Terraform passes after a handover.
    Terraform,
    /// In `apps`: the required values, which the user fills in.
    Inputs,
}

impl EnvironmentFile {
    pub fn stem(self) -> &'static str {
        match self {
            Self::Root => "root",
            Self::Values => "values",
            Self::Terraform => "terraform",
            Self::Inputs => "inputs",
        }
    }

    /// `STEM.yaml`, or `STEM-NAME.yaml` for an environment with a name.
    pub fn name(self, environment: Option<&str>) -> String {
        match environment {
            Some(name) => format!("{}-{name}.yaml", self.stem()),
            None => format!("{}.yaml", self.stem()),
        }
    }

    pub fn is_named(self, file_name: &str) -> bool {
        file_name == self.name(None) || self.environment_of(file_name).is_some()
    }

    /// The environment in a file's name, if it is a file of this kind and has one.
    pub fn environment_of(self, file_name: &str) -> Option<&str> {
        file_name.strip_prefix(self.stem())?.strip_prefix('-')?.strip_suffix(".yaml")
    }
}

/// The rest of a path that lies in `folder`.
pub fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    path.strip_prefix(folder)?.strip_prefix('/')
}

/// Whether a later round of handover adds its own entries to this file.
pub fn is_shared_between_rounds(path: &str) -> bool {
    below(APPS, path).is_some_and(|name| {
        name == SCHEMA_FILE
            || EnvironmentFile::Values.is_named(name)
            || EnvironmentFile::Terraform.is_named(name)
    })
}

/// Whether a handover makes this file the user's.
pub fn is_handed_over(path: &str) -> bool {
    let is_of_apps =
        |name| below(TEMPLATES, name).is_some() || EnvironmentFile::Inputs.is_named(name);
    is_shared_between_rounds(path)
        || below(APPS, path).is_some_and(is_of_apps)
        || [CHARTS, LIBRARIES, RELEASES, LOCAL_CHARTS]
            .iter()
            .any(|folder| below(folder, path).is_some())
}

/// Where a value is below `.Values`. It prints and sorts as `tag` or `inputs.role_arn`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum ValueKey {
    Variable(Name),
    Input(Name),
}

impl ValueKey {
    /// Its last part.
    pub fn name(&self) -> &Name {
        match self {
            Self::Variable(name) | Self::Input(name) => name,
        }
    }

    fn bytes(&self) -> impl Iterator<Item = u8> {
        let parts = match self {
            Self::Variable(name) => ["", "", name],
            Self::Input(name) => [INPUTS_KEY, ".", name],
        };
        parts.into_iter().flat_map(str::bytes)
    }
}

impl fmt::Display for ValueKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => f.write_str(name),
            Self::Input(name) => write!(f, "{INPUTS_KEY}.{name}"),
        }
    }
}

impl From<String> for ValueKey {
    fn from(text: String) -> Self {
        match text.split_once('.') {
            Some((INPUTS_KEY, name)) => Self::Input(name.into()),
            _ => Self::Variable(text.into()),
        }
    }
}

impl From<ValueKey> for String {
    fn from(key: ValueKey) -> Self {
        key.to_string()
    }
}

impl PartialOrd for ValueKey {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for ValueKey {
    fn cmp(&self, other: &Self) -> Ordering {
        self.bytes().cmp(other.bytes())
    }
}
