//! Compares two snapshots object by object, and picks out what is dangerous.

use serde::Serialize;
use serde_json::Value as Json;

use super::order::Order;
use super::rbac;
use super::snapshot::{Item, Snapshot};
use crate::base::sorted::{Arrange, SortedSet};
use crate::base::words::counted;
use crate::convert::argocd::{SyncOption, annotation, is_replaced_on_change};
use crate::convert::kubernetes::Identity;
use crate::convert::kubernetes::change::{FieldChange, compare, group_kind};
use crate::project::helm::Confidential;

/// Its JSON form is a contract.
#[derive(Debug, Serialize)]
pub struct Review {
    format_version: u32,
    pub base: String,
    pub dangerous: Vec<Danger>,
    /// The titles of the workloads whose pods are replaced.
    pub restarts: Vec<String>,
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub order: Option<Order>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Danger {
    pub risk: Risk,
    /// An object's title, or a value's key.
    pub subject: String,
    pub detail: String,
}

/// The gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Risk {
    Deletion,
    ChartBehaviour,
    ImmutableField,
    ApplicationChange,
    WiderRbac,
    RequiredValue,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Removed,
    Changed,
    Added,
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub action: Action,
    /// Such as `Deployment web/api [prod]`.
    #[serde(rename = "object")]
    pub title: String,
    pub group: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    pub environment: Option<String>,
    pub address: Option<String>,
    pub before: Option<Place>,
    pub after: Option<Place>,
    pub fields: Vec<FieldChange>,
    /// The paths of those `fields` that a sync leaves as they are live.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignored: Vec<String>,
    /// Whether a sync replaces it where it cannot be updated.
    #[serde(skip)]
    is_forced: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Place {
    pub application: String,
    pub wave: i64,
}

impl Review {
    pub fn between(base: &str, old: &Snapshot, new: &Snapshot) -> Self {
        let mut changes = Vec::new();
        let mut dangerous = Vec::new();
        for identity in old.items.keys().chain(new.items.keys()).collect::<SortedSet<_>>() {
            let before = old.items.get(identity);
            let after = new.items.get(identity);
            let Some(mut change) = Change::between(identity, before, after) else { continue };
            change.hide(&new.confidential);
            let is_kept = change.address.as_ref().is_some_and(|it| new.kept.contains(it));
            let mut risks: Vec<_> = change.risks(is_kept).collect();
            if change.group.starts_with("rbac.") {
                let body = |item: Option<&Item>| item.map_or(Json::Null, |item| item.body.clone());
                let widening = rbac::widening(&body(before), &body(after));
                risks.extend(widening.map(|detail| (Risk::WiderRbac, detail)));
            }
            for (risk, detail) in risks {
                dangerous.push(Danger { risk, subject: change.title.clone(), detail });
            }
            changes.push(change);
        }
        for (key, source) in new.required.iter().filter(|(key, _)| !old.required.contains_key(*key))
        {
            let detail = format!("nothing syncs until it has a value; it stands for {source}");
            dangerous.push(Danger { risk: Risk::RequiredValue, subject: key.clone(), detail });
        }
        for (application, finding) in new.findings.difference(&old.findings) {
            let detail = format!("{finding}; {}", finding.risk.way_forward());
            dangerous.push(Danger {
                risk: Risk::ChartBehaviour,
                subject: application.clone(),
                detail,
            });
        }
        changes.arrange_by_key(|change| change.action);
        dangerous.arrange();
        let restarts = changes.iter().filter(|change| change.restarts());
        let notes: SortedSet<_> = old.notes.iter().chain(&new.notes).cloned().collect();
        Self {
            format_version: 1,
            base: base.to_owned(),
            dangerous,
            restarts: restarts.map(|change| change.title.clone()).collect(),
            order: Order::if_changed(old, new, &changes),
            changes,
            notes: notes.into_iter().collect(),
        }
    }

    pub fn with_action(&self, action: Action) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(move |change| change.action == action)
    }

    /// "1 added, 2 changed, 0 removed; 1 workload will restart."
    pub fn tally(&self) -> String {
        if self.changes.is_empty() && self.dangerous.is_empty() {
            return "No object changes.".to_owned();
        }
        let [added, changed, removed] = [Action::Added, Action::Changed, Action::Removed]
            .map(|it| self.with_action(it).count());
        let restarts = match self.restarts.len() {
            0 => String::new(),
            count => format!("; {} will restart", counted(count, "workload")),
        };
        format!("{added} added, {changed} changed, {removed} removed{restarts}.")
    }
}

impl Risk {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Deletion => "Deletion",
            Self::ChartBehaviour => "New finding in a chart",
            Self::ImmutableField => "Immutable field",
            Self::ApplicationChange => "Change of Application",
            Self::WiderRbac => "Wider RBAC",
            Self::RequiredValue => "New required value",
        }
    }
}

/// Such as `Deployment web/api [prod]`.
pub fn title(identity: &Identity) -> String {
    let cluster = &identity.cluster;
    let places = cluster.environment.iter().chain(&cluster.destination);
    std::iter::once(identity.to_string()).chain(places.map(|place| format!(" [{place}]"))).collect()
}

impl Change {
    fn between(identity: &Identity, before: Option<&Item>, after: Option<&Item>) -> Option<Self> {
        let (action, mut fields) = match (before, after) {
            (Some(before), Some(after)) => (Action::Changed, compare(&before.body, &after.body)),
            (Some(_), None) => (Action::Removed, Vec::new()),
            (None, _) => (Action::Added, Vec::new()),
        };
        let mut ignored = Vec::new();
        for field in &mut fields {
            if after.is_some_and(|item| item.ignored.covers(&field.pointer)) {
                field.restarts_pods = false;
                field.immutable = false;
                ignored.push(field.path.clone());
            }
        }
        let place = |item: &Item| Place { application: item.application.clone(), wave: item.wave };
        let address = after.or(before)?.block.clone();
        let is_forced = after.is_some_and(|item| {
            annotation::listed(&item.body, annotation::SYNC_OPTIONS)
                .contains(&SyncOption::Force.as_str())
                || item.block.is_some() && is_replaced_on_change(&group_kind(&item.body))
        });
        let before = before.map(place);
        let after = after.map(place);
        (before != after || !fields.is_empty()).then(|| Self {
            action,
            title: title(identity),
            group: identity.kind.group.clone(),
            kind: identity.kind.kind.clone(),
            namespace: identity.namespace.clone(),
            name: identity.name.clone(),
            environment: identity.cluster.environment.clone(),
            address,
            before,
            after,
            fields,
            ignored,
            is_forced,
        })
    }

    fn hide(&mut self, confidential: &Confidential) {
        for field in &mut self.fields {
            if confidential.shows_in(&field.before) || confidential.shows_in(&field.after) {
                field.hide();
            }
        }
    }

    fn restarts(&self) -> bool {
        self.fields.iter().any(|field| field.restarts_pods)
    }

    /// Lines about the object as a whole.
    pub fn remarks(&self) -> Vec<String> {
        let Some((before, after)) = self.before.as_ref().zip(self.after.as_ref()) else {
            let stays = "it stays in the cluster unless its Application prunes";
            return Vec::from_iter(self.after.is_none().then(|| stays.to_owned()));
        };
        let moved = if before.application == after.application {
            (before.wave != after.wave)
                .then(|| format!("moves from wave {} to {}", before.wave, after.wave))
        } else {
            Some(format!("moves from Application {} to {}", before.application, after.application))
        };
        let is_upgraded = self.kind == Identity::RELEASE_KIND && !self.fields.is_empty();
        let upgrade = is_upgraded.then(|| "its pods may restart".to_owned());
        let ignored =
            self.ignored.iter().map(|path| format!("{path} is ignored, and stays as it is live"));
        moved.into_iter().chain(upgrade).chain(ignored).collect()
    }

    fn risks(&self, is_kept: bool) -> impl Iterator<Item = (Risk, String)> {
        let loss = match (self.group.as_str(), self.kind.as_str()) {
            ("apiextensions.k8s.io", "CustomResourceDefinition") => {
                Some("every object of its kind")
            }
            ("", "Namespace") => Some("everything in it"),
            ("", "PersistentVolumeClaim" | "PersistentVolume") => Some("the data on its volume"),
            _ => None,
        };
        let whole = match (&self.before, &self.after) {
            (Some(_), None) if is_kept => Some((
                Risk::ApplicationChange,
                "it goes back to Terraform, and its Application could prune it".to_owned(),
            )),
            (Some(_), None) => loss.map(|it| (Risk::Deletion, format!("pruning it deletes {it}"))),
            (Some(Place { application: old, .. }), Some(Place { application: new, .. })) => {
                let detail = format!("it moves from {old} to {new}, and {old} could prune it");
                (old != new).then_some((Risk::ApplicationChange, detail))
            }
            (None, _) => None,
        };
        let immutable = self.fields.iter().find(|field| field.immutable).map(|field| {
            let effect =
                if self.is_forced { "it is deleted and made anew" } else { "the sync will fail" };
            let detail = format!("{} cannot be updated, so {effect}", field.path);
            (Risk::ImmutableField, detail)
        });
        whole.into_iter().chain(immutable)
    }
}
