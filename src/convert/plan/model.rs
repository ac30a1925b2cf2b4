//! What becomes of each Kubernetes resource of a configuration.

use std::rc::Rc;

use super::{OwnRelease, ReleaseChart};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::ids::{IdVec, id};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::inspection::Inspections;
use crate::convert::kubernetes::GroupKind;
use crate::convert::kubernetes::Object;
use crate::convert::kubernetes::{ClusterId, Identity};
use crate::convert::providers::Keep;
pub use crate::convert::providers::Payload;
use crate::convert::providers::Providers;
use crate::convert::roots::Footprint;
use crate::convert::secrets::Findings;
use crate::terraform::address::Address;

use crate::convert::template::{Comments, LiveVariables};
use crate::terraform::config::{Module, ResourceName, State};
use crate::terraform::eval::{Authored, BlockId, Guard, JunctionId, Needs, Outline};
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::Value;

id!(EnvironmentId);
id!(
/// Tells a member from all others of its plan.
MemberId);

#[derive(Debug, Default)]
pub struct Plan {
    /// At least one.
    pub environments: IdVec<EnvironmentId, Environment>,
    /// Every block that touches a cluster, once for each chain of module calls that reaches it.
    pub blocks: IdVec<BlockId, Block>,
    /// What [`Block::needs`] refers to.
    pub junctions: IdVec<JunctionId, Needs>,
    pub variables: SortedMap<Name, Variable>,
    /// The variables that are not fixed.
    pub live_variables: LiveVariables,
    /// Custom kinds that are defined by what stays in Terraform, or by another root.
    pub kept_kinds: SortedSet<GroupKind>,
    pub secrets: Findings,
    /// What `--inspect` found, in this run or an earlier one.
    pub inspections: Inspections,
    /// As they were when it was evaluated.
    pub providers: Providers,
    pub authored: Authored,
    /// The known arguments that say where the root's default providers connect, such as `host`.
    pub cluster_clues: SortedMap<String, String>,
    pub footprint: Footprint,
    /// The CRDs of all blocks and their charts, whether or not they move.
    pub definitions: Vec<Object>,
    /// The words in what other tools, such as a provisioner's `kubectl`, are given.
    pub foreign_words: SortedSet<String>,
}

#[derive(Debug, Default)]
pub struct Environment {
    pub name: Option<String>,
    pub workspace: String,
    pub state: Rc<State>,
    /// The root variables that have a value. Secret ones are marked.
    pub values: SortedMap<Name, Value>,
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
    pub address: Option<Address>,
}

#[derive(Debug)]
pub struct Block {
    /// With no instance keys, as a `removed` block names it.
    pub address: Address,

    /// The file that declares it, from the Terraform root.
    pub file: String,
    pub header: Span,
    pub prevent_destroy: bool,
    pub installs_argocd: bool,
    /// Its instances, if it installs Argo CD.
    pub argocd: Vec<OwnRelease>,
    /// One for each instance of a release, whatever its status.
    pub charts: Vec<ReleaseChart>,
    pub cluster: Cluster,
    pub status: Status,
    /// The blocks that move and that it comes after.
    pub needs: Needs,
    /// Of a patch that moves: the blocks that it is a part of.
    pub folded_into: SortedSet<BlockId>,
    /// What the charts hold, with live variables as unknowns. Empty unless it is converted.
    pub templates: Vec<Member>,
    /// What those give with each environment's values. Empty unless it is converted.
    pub instances: Vec<Member>,
    /// The addresses of its instances, in any environment, whatever its status.
    pub addresses: Vec<Address>,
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
    pub id: MemberId,
    pub environment: EnvironmentId,
    pub address: Address,
    /// Of an instance, only where a required value decides whether it exists.
    pub guards: Vec<Guard>,
    /// It never holds a secret's value: each is an unknown that is marked.
    pub payload: Payload,
    /// Only a template has any.
    pub comments: Option<Rc<Comments>>,
}

impl Plan {
    /// The outline of the root that was planned, with the ids that the plan's blocks have.
    pub fn outline<'a>(&self, root: &'a Module) -> Result<Outline<'a>, Diagnostic> {
        let planned: SortedSet<&Address> = self.blocks.iter().map(|block| &block.address).collect();
        Outline::by_address(root, &|address| planned.contains(address))
    }

    /// What the charts hold, each with its block.
    pub fn templates(&self) -> impl Iterator<Item = (&Block, &Member)> {
        self.blocks.iter().flat_map(|block| block.templates.iter().map(move |it| (block, it)))
    }

    /// What the charts give with each environment's values, each with its block.
    pub fn instances(&self) -> impl Iterator<Item = (&Block, &Member)> {
        self.blocks.iter().flat_map(|block| block.instances.iter().map(move |it| (block, it)))
    }

    /// The name of the environment that the charts' own `values.yaml` stand for.
    pub fn first_environment(&self) -> Option<&str> {
        self.environments.first()?.name.as_deref()
    }
}

impl Block {
    pub fn name(&self) -> &ResourceName {
        self.address.resource()
    }

    /// The call in the root module through which it is reached.
    pub fn top_call(&self) -> Option<&Name> {
        self.address.module().calls().next()
    }

    pub fn moves(&self) -> bool {
        self.status == Status::Converted
    }
}

impl Member {
    /// The object or release that it makes, in its block's cluster.
    pub fn identity(&self, cluster: &Cluster, environment: &Environment) -> Identity<Value> {
        let identity = match &self.payload {
            Payload::Object(object) => Identity::new(
                object.group_kind(),
                object.namespace().cloned(),
                object.name().cloned().unwrap_or_else(|| "".into()),
            ),
            Payload::Release(release) => {
                Identity::of_release(release.namespace.clone(), release.name.clone())
            }
        };
        let destination = cluster.destination().map(str::to_owned);
        identity.in_cluster(ClusterId { destination, environment: environment.name.clone() })
    }
}

impl Cluster {
    /// Its name or URL, unless Argo CD runs in it.
    pub fn destination(&self) -> Option<&str> {
        match self {
            Self::Own => None,
            Self::Other { destination, .. } => Some(destination),
        }
    }

    /// What ends the names of its Applications.
    pub fn suffix(&self) -> String {
        match self {
            Self::Own => String::new(),
            Self::Other { alias, .. } => format!("-{alias}"),
        }
    }
}
