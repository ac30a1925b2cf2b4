//! What one revision would put in the cluster.

use serde_json::{Value as Json, json};

use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::Conversion;
use crate::convert::argocd::Ignored;
use crate::convert::inspection::Finding;
use crate::convert::kubernetes::{ClusterId, Identity};
use crate::convert::plan::{Cluster, IgnoreDifferences, Member, Payload, Status};
use crate::convert::providers::release::{Chart, Release};
use crate::project::hash;
use crate::project::helm::Confidential;
use crate::terraform::eval::Guard;
use crate::terraform::value::{Data, Value};

#[derive(Default)]
pub struct Snapshot {
    pub items: SortedMap<Identity, Item>,
    /// The wave of each Application.
    pub applications: SortedMap<String, i64>,
    /// The source of each value that must be supplied, by its key.
    pub required: SortedMap<String, String>,
    /// The addresses of the blocks that stay in Terraform.
    pub kept: SortedSet<String>,
    /// What each release's chart holds that its Application has not dealt with, by that Application.
    pub findings: SortedSet<(String, Finding)>,
    /// What could not be looked into.
    pub notes: Vec<String>,
    /// Values that the user gave, which must not be shown.
    pub confidential: Confidential,
}

/// An object, or a release in the shape of one.
#[derive(Debug, Clone)]
pub struct Item {
    pub body: Json,
    pub application: String,
    /// An object's within its Application; a release's among the Applications.
    pub wave: i64,
    /// The address of its block.
    pub block: Option<String>,
    pub ignored: Ignored,
}

impl Snapshot {
    pub fn of(Conversion { plan, schedule, rendered, .. }: &Conversion) -> Self {
        let mut snapshot = Self::default();
        let mut digests = FileDigests::new();
        for block in &plan.blocks {
            if matches!(block.status, Status::Kept(_)) {
                snapshot.kept.insert(block.address.to_string());
            }
            let destination = match &block.cluster {
                Cluster::Own => None,
                Cluster::Other { destination, .. } => Some(destination.clone()),
            };
            for member in &block.instances {
                let application = schedule.application_title(member);
                let wave = schedule.application_of(member).wave;
                snapshot.applications.insert(application.clone(), wave);
                let item = Item {
                    body: body(member, &mut digests),
                    application,
                    wave: schedule.placement(member).wave,
                    block: Some(block.address.to_string()),
                    ignored: member
                        .payload
                        .as_object()
                        .map(|object| Ignored::of_paths(&object.ignored))
                        .unwrap_or_default(),
                };
                let environment = plan.environments[member.environment].name.clone();
                snapshot.add(item, ClusterId { destination: destination.clone(), environment });
            }
        }
        let required = rendered.values.iter().filter(|value| value.required);
        snapshot.required = required.map(|it| (it.key.to_string(), it.source.describe())).collect();
        snapshot
    }

    /// With the fields that the settings' `ignore_differences` name.
    pub fn ignoring(mut self, rules: &[IgnoreDifferences]) -> Self {
        for (identity, item) in &mut self.items {
            for rule in rules {
                let is_named = rule.application == item.application
                    && identity.kind.is(&rule.group, &rule.kind)
                    && rule.name.as_ref().is_none_or(|name| *name == identity.name);
                if is_named {
                    item.ignored.add_pointers(&rule.json_pointers);
                }
            }
        }
        self
    }

    pub(super) fn add(&mut self, item: Item, cluster: ClusterId) {
        let mut identity = Identity::of(&item.body).in_cluster(cluster);
        // Names that are not known can print alike.
        if self.items.contains_key(&identity) {
            let origin = item.block.as_ref().unwrap_or(&item.application);
            identity.name.extend([" (", origin, ")"]);
        }
        self.items.insert(identity, item);
    }
}

/// Those of each local chart's files, by the chart's path. Many releases may use one.
type FileDigests = SortedMap<String, Json>;

fn body(member: &Member, digests: &mut FileDigests) -> Json {
    let mut body = match &member.payload {
        Payload::Object(object) => shown(&object.body),
        Payload::Release(release) => release_body(release, digests),
    };
    let conditions = member.guards.iter().map(|guard| match guard {
        Guard::If(condition) => format!("if {condition}"),
        Guard::Range(over) => format!("for each of {}", over.collection),
    });
    body["(exists)"] = conditions.collect();
    body
}

fn release_body(release: &Release, digests: &mut FileDigests) -> Json {
    let parameters = release.values.parameters.iter().map(|it| (&it.name, shown(&it.value)));
    let mut body = json!({
        "kind": Identity::RELEASE_KIND,
        "metadata": { "name": shown(&release.name), "namespace": shown(&release.namespace) },
        "create_namespace": shown(&release.create_namespace),
        "skip_crds": shown(&release.skip_crds),
        "values": with_nulls_shown(shown(&release.values.merged())),
        "set": parameters.collect::<Json>(),
    });
    match &release.chart {
        Chart::Remote { repository, name, version } => {
            body["repository"] = shown(repository);
            body["chart"] = shown(name);
            body["version"] = shown(version);
        }
        Chart::Local(chart) => {
            body["chart"] = chart.name.as_str().into();
            // A chart's own files may hold a Secret, so their text is not shown.
            let digest = |bytes| format!("content {}", &hash(bytes)[..8]);
            let files = || chart.files.iter().map(|(path, it)| (path, digest(it))).collect();
            body["files"] = digests.entry(chart.path.clone()).or_insert_with(files).clone();
        }
    }
    body
}

/// In a release's values a null is not an absence: it removes the chart's default.
pub(super) fn with_nulls_shown(values: Json) -> Json {
    match values {
        Json::Null => "(null)".into(),
        Json::Object(entries) => {
            entries.into_iter().map(|(key, part)| (key, with_nulls_shown(part))).collect()
        }
        other => other,
    }
}

/// With each unknown as its expression, and nothing of a secret.
fn shown(value: &Value) -> Json {
    match value.data() {
        Data::Unknown(_) => format!("(known later: {value})").into(),
        _ if value.is_sensitive() => value.to_string().into(),
        Data::Sequence(sequence) => sequence.items.iter().map(shown).collect(),
        Data::Mapping(mapping) => {
            mapping.entries.iter().map(|(key, part)| (&**key, shown(part))).collect()
        }
        // JSON would round it, and hide a change in the last digits.
        Data::Number(number) if number.to_i64().is_none() => match value.to_json() {
            Some(near) if Value::from(&near) == *value => near,
            _ => number.to_string().into(),
        },
        _ => value.to_json().unwrap_or_default(),
    }
}
