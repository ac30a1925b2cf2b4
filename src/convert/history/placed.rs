//! Where a conversion put each block's objects, as the lock holds it.

use serde::{Deserialize, Serialize};

use crate::base::sorted::Arrange;
use crate::convert::kubernetes::{ClusterId, GroupKind, Identity};
use crate::convert::plan::{Block, Member, Plan};
use crate::convert::schedule::Schedule;
use crate::terraform::value::Value;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PlacedBlock {
    /// The files that hold this block alone.
    pub files: Vec<String>,
    pub objects: Vec<PlacedObject>,
}

/// An object or a release. A name that is not known is written as its Terraform expression.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct PlacedObject {
    pub identity: Identity,
    pub application: String,
    pub wave: i64,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Stored {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    environment: Option<String>,
    /// Its name or URL, unless Argo CD runs in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cluster: Option<String>,
    /// As kubectl reads it, such as `Deployment.apps`; or `helm_release`.
    kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    namespace: Option<String>,
    name: String,
    application: String,
    wave: i64,
}

impl PlacedObject {
    fn of(plan: &Plan, schedule: &Schedule, block: &Block, member: &Member) -> Self {
        let text = |value: &Value| match value.as_str() {
            Some(text) if !value.is_sensitive() => text.to_owned(),
            _ => value.to_string(),
        };
        let environment = &plan.environments[member.environment];
        Self {
            identity: member.identity(&block.cluster, environment).map(text),
            application: schedule.application_title(member),
            wave: schedule.placement(member).wave,
        }
    }

    /// Those of a block's instances.
    pub fn all_of(plan: &Plan, schedule: &Schedule, block: &Block) -> Vec<Self> {
        let place = |member| Stored::from(Self::of(plan, schedule, block, member));
        let mut all: Vec<Stored> = block.instances.iter().map(place).collect();
        all.arrange();
        all.into_iter().map(Self::from).collect()
    }

    /// Such as `Deployment.apps web/api`.
    pub fn title(&self) -> String {
        let Identity { kind, namespace, name, .. } = &self.identity;
        match namespace {
            Some(namespace) => format!("{kind} {namespace}/{name}"),
            None => format!("{kind} {name}"),
        }
    }
}

impl From<PlacedObject> for Stored {
    fn from(PlacedObject { identity, application, wave }: PlacedObject) -> Self {
        let Identity { kind, namespace, name, cluster } = identity;
        Self {
            environment: cluster.environment,
            cluster: cluster.destination,
            kind: kind.to_string(),
            namespace,
            name,
            application,
            wave,
        }
    }
}

impl From<Stored> for PlacedObject {
    fn from(stored: Stored) -> Self {
        let cluster = ClusterId { destination: stored.cluster, environment: stored.environment };
        let identity = Identity::new(GroupKind::parse(&stored.kind), stored.namespace, stored.name);
        Self {
            identity: identity.in_cluster(cluster),
            application: stored.application,
            wave: stored.wave,
        }
    }
}
