//! A configuration as written: modules and their blocks, not yet evaluated.

use std::fmt;
use std::rc::Rc;

use crate::base::diagnostic::Span;
use crate::base::sorted::SortedMap;
use crate::terraform::syntax::ast::{Block, Body, Expr, Name};

/// One folder of Terraform files, with its override files applied. Calls of one folder share it.
#[derive(Debug, Default)]
pub struct Module {
    /// What `path.module` gives: `.` for the root, else a path from the root.
    pub folder: String,
    pub variables: SortedMap<Name, Variable>,
    pub locals: SortedMap<Name, Expr>,
    pub outputs: SortedMap<Name, Output>,
    pub calls: SortedMap<Name, ModuleCall>,
    /// Boxed, since a map's nodes are half empty.
    pub resources: SortedMap<ResourceName, Box<Resource>>,
    /// `provider` blocks.
    pub providers: SortedMap<ProviderName, Block>,
    pub backend: Option<Backend>,
}

impl Module {
    /// Whether it has the release that installs the root Application.
    pub fn has_bootstrap(&self) -> bool {
        self.resources.keys().any(ResourceName::is_bootstrap)
    }
}

/// Where a root keeps its state.
#[derive(Debug)]
pub struct Backend {
    /// The label of a `backend` block, or `cloud`.
    pub kind: Name,
    pub body: Body,
}

#[derive(Debug)]
pub struct Variable {
    pub name: Name,
    pub constraint: Option<Expr>,
    pub default: Option<Expr>,
    pub description: Option<String>,
    /// Also true of an ephemeral variable, whose value must not be stored either.
    pub sensitive: bool,
    pub nullable: bool,
    pub validations: Vec<Validation>,
    pub header: Span,
}

#[derive(Debug)]
pub struct Validation {
    pub condition: Expr,
    pub error_message: Expr,
}

#[derive(Debug)]
pub struct Output {
    pub value: Expr,
    pub sensitive: bool,
    pub depends_on: Vec<Expr>,
}

/// How many instances a block has.
#[derive(Debug)]
pub enum Repetition {
    Single,
    Count(Expr),
    ForEach(Expr),
}

#[derive(Debug)]
pub struct ModuleCall {
    pub name: Name,
    /// The `source` argument as written.
    pub source: String,
    /// `None` for a remote module that is not installed.
    pub module: Option<Rc<Module>>,
    /// The module's input variables.
    pub arguments: SortedMap<Name, Expr>,
    pub repetition: Repetition,
    pub depends_on: Vec<Expr>,
    /// From a provider's name in the child to its name in the caller.
    pub providers: SortedMap<ProviderName, ProviderName>,
    pub header: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    Managed,
    Data,
    Ephemeral,
}

/// Prints as in Terraform: `kubernetes_manifest.a`, `data.http.b`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceName {
    pub mode: Mode,
    pub kind: Name,
    pub label: Name,
}

impl ResourceName {
    /// Whether it is the release of the root Application, which `handover` adds.
    pub fn is_bootstrap(&self) -> bool {
        self.mode == Mode::Managed && &*self.kind == "helm_release" && &*self.label == "tf2argo"
    }
}

impl fmt::Display for ResourceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = match self.mode {
            Mode::Managed => "",
            Mode::Data => "data.",
            Mode::Ephemeral => "ephemeral.",
        };
        write!(f, "{prefix}{}.{}", self.kind, self.label)
    }
}

/// Prints as in Terraform: `kubernetes`, `kubernetes.east`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProviderName {
    pub name: Name,
    pub alias: Option<Name>,
}

impl fmt::Display for ProviderName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.alias.as_ref().map_or(Ok(()), |alias| write!(f, ".{alias}"))
    }
}

#[derive(Debug)]
pub struct Resource {
    pub name: ResourceName,
    /// The provider's own arguments and blocks, `dynamic` ones included: no meta-arguments.
    pub body: Body,
    pub repetition: Repetition,
    pub depends_on: Vec<Expr>,
    /// The `provider` argument, or else the first word of the resource type.
    pub provider: ProviderName,
    pub lifecycle: Lifecycle,
    /// `provisioner` and `connection` blocks.
    pub provisioners: Vec<Block>,
    pub header: Span,
    pub span: Span,
}

#[derive(Debug, Default)]
pub struct Lifecycle {
    pub prevent_destroy: bool,
    /// `ignore_changes = all` is one path with no steps.
    pub ignore_changes: Vec<IgnoredPath>,
    pub replace_triggered_by: Vec<Expr>,
    /// `precondition` blocks.
    pub preconditions: Vec<Validation>,
}

#[derive(Debug)]
pub struct IgnoredPath {
    pub steps: crate::terraform::value::Path,
    pub span: Span,
}
