//! The Applications of a plan, and the place of each of its members in them.

use rustc_hash::FxHashMap;

use super::renames::Renames;
use crate::base::ids::{IdVec, id};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::plan::{Cluster, Member, MemberId, Payload};
use crate::convert::providers::release::Release;
use crate::terraform::syntax::ast::BinaryOperator;
use crate::terraform::value::{Formula, Type, Value};

id!(ApplicationId);

#[derive(Debug, Default)]
pub struct Schedule {
    pub applications: IdVec<ApplicationId, Child>,
    /// For the lock: the label of each chart, by what it is for.
    pub chart_labels: SortedMap<String, String>,
    /// Of every member of the plan.
    pub(super) placements: FxHashMap<MemberId, Placement>,
    pub(super) renames: Renames,
}

#[derive(Debug, Clone)]
pub struct Placement {
    pub application: ApplicationId,
    /// An object's wave within its Application; a release's among the Applications.
    pub wave: i64,
    /// Whether its kind's definition comes from outside its Application.
    pub awaits_definition: bool,
    /// Whether it is a claim that only a later Application binds.
    pub binds_later: bool,
}

/// A child of the root Application.
#[derive(Debug)]
pub struct Child {
    /// Names its files. It is the Application's name too, unless a release's name is not known.
    pub label: String,
    pub role: Role,
    pub cluster: Cluster,
    pub wave: i64,
    /// The Applications that this one depends on.
    pub needs: SortedSet<ApplicationId>,
    /// Whether later Applications wait until it is healthy.
    pub is_gate: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It syncs `charts/LABEL`.
    Objects,
    /// It installs a `helm_release`.
    Release(ReleaseNaming),
}

/// What a release's Application is named after.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReleaseNaming {
    Name,
    /// Where two releases have one name.
    NameAndNamespace,
}

impl Schedule {
    /// `member` is one of the plan that was scheduled.
    pub fn placement(&self, member: &Member) -> &Placement {
        &self.placements[&member.id]
    }

    pub fn application_of(&self, member: &Member) -> &Child {
        &self.applications[self.placement(member).application]
    }

    /// The name of the Application that a member belongs to. It may be unknown.
    pub fn application_name(&self, member: &Member) -> Value {
        self.renamed(self.placement(member).application, &self.generated_name(member))
    }

    /// The name that the settings give in place of a generated one, or else that one.
    pub fn renamed(&self, application: ApplicationId, generated: &Value) -> Value {
        let mut name = generated.clone();
        for (old, new) in self.renames.get(&application).into_iter().flatten() {
            let is_meant = match generated.as_str() {
                Some(known) => (known == old).into(),
                None => Value::unknown(
                    Type::Bool,
                    Formula::Binary(BinaryOperator::Equal, generated.clone(), old.as_str().into()),
                ),
            };
            name = Value::conditional(is_meant, new.as_str().into(), name);
        }
        name
    }

    /// [`Self::application_name`] before the settings have their say.
    pub fn generated_name(&self, member: &Member) -> Value {
        let application = self.application_of(member);
        match (&member.payload, application.role) {
            (Payload::Release(release), Role::Release(naming)) => {
                naming.name(release, &application.cluster)
            }
            _ => application.label.as_str().into(),
        }
    }

    /// [`Self::application_name`] for a report: the label, where the name is not known.
    pub fn application_title(&self, member: &Member) -> String {
        let label = &self.application_of(member).label;
        self.application_name(member).as_str().unwrap_or(label).to_owned()
    }
}

impl ReleaseNaming {
    pub fn name(self, release: &Release, cluster: &Cluster) -> Value {
        let mut parts = vec![release.name.clone()];
        if self == Self::NameAndNamespace {
            parts.extend(["-".into(), release.namespace.clone()]);
        }
        parts.push(cluster.suffix().into());
        Value::text(parts)
    }
}
