//! A release, as Argo CD must be told of it.

use std::rc::Rc;

use super::kinds::ChartKinds;
use crate::base::sorted::SortedMap;
use crate::convert::kubernetes::{GroupKind, Object};
use crate::terraform::value::Value;

/// Each `Value` may be unknown, and is never null.
#[derive(Debug, Clone)]
pub struct Release {
    pub name: Value,
    pub namespace: Value,
    pub chart: Chart,
    pub values: ReleaseValues,
    /// A bool.
    pub create_namespace: Value,
    /// A bool.
    pub skip_crds: Value,
    /// Whether Terraform told Helm to run no hook.
    pub skips_hooks: bool,
    /// Whether Terraform logged in to the repository, so that Argo CD must too.
    pub needs_credentials: bool,
    /// The custom kinds whose definitions the chart is known to install.
    pub brings: Vec<GroupKind>,
    /// The kinds of the objects that the chart is known to make, or that its values hold.
    pub uses: Vec<GroupKind>,
    /// The resources that its admission webhooks are known to name, as `plural.group`.
    pub intercepts: Vec<String>,
    /// The definitions that could be read from a local chart.
    pub crds: Vec<Object>,
}

#[derive(Debug, Clone)]
pub enum Chart {
    /// Strings, as an Application's `repoURL`, `chart` and `targetRevision` want them.
    Remote {
        repository: Value,
        name: Value,
        version: Value,
    },
    Local(Rc<LocalChart>),
}

#[derive(Debug)]
pub struct LocalChart {
    /// The name in `Chart.yaml`.
    pub name: String,
    /// Where it was read, from the Terraform root.
    pub path: String,
    /// By path within the chart. A packaged chart is unpacked.
    pub files: SortedMap<String, Rc<[u8]>>,
    /// Of its files, in place of a version.
    pub digest: String,
    pub(super) kinds: ChartKinds,
}

/// Argo CD applies `layers` in order, then `inline`, then `parameters`. Together they give the
/// values that the provider gave Helm.
#[derive(Debug, Clone)]
pub struct ReleaseValues {
    pub layers: Vec<Layer>,
    /// An object of the parts that hold unknowns, and of no more than those need. Nulls count.
    pub inline: Value,
    pub parameters: Vec<Parameter>,
}

#[derive(Debug, Clone)]
pub struct Layer {
    /// The file's name without a number or an extension, such as `values` or `set`.
    pub name: String,
    /// A wholly known object. Nulls count.
    pub values: Value,
    /// The author's text, where Helm reads it as `values`. It is copied with its comments.
    pub text: Option<Rc<str>>,
}

/// A `--set`, for what a file cannot say: an integer that must not turn into a float.
#[derive(Debug, Clone)]
pub struct Parameter {
    /// In the syntax of `--set`.
    pub name: String,
    /// A string, escaped as Argo CD needs it. It may be unknown.
    pub value: Value,
    pub force_string: bool,
}
