//! What becomes of each Kubernetes resource of a configuration.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::base::diagnostic::Span;
use crate::convert::kubernetes::GroupKind;
use crate::convert::providers::Keep;
pub use crate::convert::providers::Payload;
use crate::convert::providers::release::Release;
use crate::convert::template::Knobs;
use crate::terraform::config::{Module, ResourceName, State};
use crate::terraform::eval::Guard;
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::Value;

#[derive(Debug, Default)]
pub struct Plan {
    pub root: Rc<Module>,
    /// At least one.
    pub environments: Vec<Environment>,
    /// Every Kubernetes resource block, once for each chain of module calls that reaches it.
    pub blocks: Vec<Block>,
    pub variables: BTreeMap<Name, Variable>,
    /// The variables that are not fixed.
    pub knobs: Knobs,
    /// Custom kinds that are defined by what stays in Terraform.
    pub kept_kinds: BTreeSet<GroupKind>,
    /// The children of the root Application. Empty until the plan is ordered.
    pub applications: Vec<Application>,
}

#[derive(Debug, Default)]
pub struct Environment {
    pub name: Option<String>,
    pub workspace: String,
    pub state: Rc<State>,
    /// The root variables that have a value. Secret ones are marked.
    pub values: BTreeMap<Name, Value>,
    /// The locals that hold live variables, those of the root first.
    pub open_locals: Vec<(Name, Value)>,
}

#[derive(Debug)]
pub struct Variable {
    pub description: Option<String>,
    /// What a chart's `values.yaml` holds for it, if it may be written.
    pub base: Option<Value>,
    pub is_secret: bool,
    /// Whether something that stays in Terraform uses it too.
    pub is_used_by_terraform: bool,
    /// Why it is evaluated as a constant, if it is.
    pub fixed: Option<Fixed>,
}

#[derive(Debug, Clone)]
pub struct Fixed {
    /// A whole clause, such as "Helm has no exact form of `cidrhost`".
    pub reason: String,
    /// The block whose use of it fixed it.
    pub address: Option<String>,
}

#[derive(Debug)]
pub struct Block {
    /// With no instance keys, as a `removed` block names it.
    pub address: String,
    /// The names of the calls that lead to its module.
    pub module: Vec<Name>,
    pub name: ResourceName,
    /// The file that declares it, from the Terraform root.
    pub file: String,
    pub header: Span,
    pub prevent_destroy: bool,
    pub installs_argocd: bool,
    pub cluster: Cluster,
    pub status: Status,
    /// The blocks that move and that it comes after, by their positions in the plan.
    pub needs: BTreeSet<usize>,
    /// What the charts hold, with live variables as unknowns. Empty unless it is converted.
    pub templates: Vec<Member>,
    /// What those give with each environment's values. Empty unless it is converted.
    pub instances: Vec<Member>,
    /// The addresses of its instances, in any environment, whatever its status.
    pub addresses: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Status {
    Converted,
    Kept(Keep),
    /// With the first error's message.
    Failed(String),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cluster {
    /// The one that Argo CD runs in.
    #[default]
    Own,
    /// `destination` is a name or a URL, and `alias` tells this cluster's Applications apart.
    Other { destination: String, alias: String },
}

/// One instance of a block, or one pattern for many.
#[derive(Debug, Clone)]
pub struct Member {
    /// Its position in [`Plan::environments`].
    pub environment: usize,
    pub address: String,
    /// Of an instance, only where a required value decides whether it exists.
    pub guards: Vec<Guard>,
    /// It never holds a secret's value: each is an unknown that is marked.
    pub payload: Payload,
    pub placement: Placement,
}

/// Meaningless until the plan is ordered.
#[derive(Debug, Clone, Default)]
pub struct Placement {
    /// Its position in [`Plan::applications`].
    pub application: usize,
    /// An object's wave within its Application; a release's among the Applications.
    pub wave: i64,
    /// Whether its kind's definition comes from outside its Application.
    pub awaits_definition: bool,
    /// Whether it is a claim that only a later Application binds.
    pub binds_later: bool,
}

#[derive(Debug)]
pub struct Application {
    /// Names its files. It is the Application's name too, unless a release's name is not known.
    pub label: String,
    pub role: Role,
    pub cluster: Cluster,
    pub wave: i64,
    /// The Applications that it comes after for a cause, by their positions in the plan.
    pub needs: BTreeSet<usize>,
    /// Whether later Applications wait until it is healthy.
    pub is_gate: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It syncs `charts/LABEL`.
    Objects,
    /// A `helm_release`. It is named after the release, and after its namespace where that is
    /// needed to tell two apart.
    Release { qualified: bool },
}

impl Plan {
    /// The name of the Application that a member belongs to. It may be unknown.
    pub fn application_name(&self, member: &Member) -> Value {
        let application = &self.applications[member.placement.application];
        match (&member.payload, application.role) {
            (Payload::Release(release), Role::Release { qualified }) => {
                release_application(release, qualified, &application.cluster)
            }
            _ => application.label.as_str().into(),
        }
    }

    /// [`Self::application_name`] for a report: the label, where the name is not known.
    pub fn application_title(&self, member: &Member) -> String {
        let label = &self.applications[member.placement.application].label;
        self.application_name(member).as_str().unwrap_or(label).to_owned()
    }
}

pub fn release_application(release: &Release, qualified: bool, cluster: &Cluster) -> Value {
    let mut parts = vec![release.name.clone()];
    if qualified {
        parts.extend(["-".into(), release.namespace.clone()]);
    }
    Value::text(parts.into_iter().chain([cluster.suffix().into()]))
}

impl Cluster {
    /// What ends the names of its Applications.
    pub fn suffix(&self) -> String {
        match self {
            Self::Own => String::new(),
            Self::Other { alias, .. } => format!("-{alias}"),
        }
    }
}
