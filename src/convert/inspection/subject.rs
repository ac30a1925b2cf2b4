//! A release as Helm can render it without Terraform: with a stand-in for all that is not known.
//!
//! Every secret is an unknown by now, so none reaches Helm or the findings.

use serde_json::{Value as Json, json};

use super::ReleaseKey;
use crate::base::sorted::SortedMap;
use crate::convert::kubernetes::ClusterId;
use crate::convert::providers::release::{Chart, Release};
use crate::terraform::value::{Data, Formula, Type, Value};

/// It is valid as a name, a host and a password.
pub const STAND_IN: &str = "unknown-value";

/// A release instance of the configuration, whether it moves or not.
#[derive(Debug, Clone)]
pub struct Subject {
    pub address: String,
    pub key: ReleaseKey,
    pub chart: String,
    /// Of a local chart, a digest of its files.
    pub version: String,
    pub release: Release,
}

/// What `helm template` is given.
pub struct Trial {
    pub chart: TrialChart,
    pub release: String,
    pub namespace: String,
    /// YAML texts, the last one winning.
    pub values: Vec<String>,
    /// As an Application holds them.
    pub parameters: Vec<Json>,
    pub skips_crds: bool,
}

pub enum TrialChart {
    Remote { repository: String, name: String, version: String },
    Files(SortedMap<String, Vec<u8>>),
}

impl Subject {
    pub fn new(address: String, cluster: ClusterId, release: &Release) -> Self {
        let (chart, version) = match &release.chart {
            Chart::Remote { name, version, .. } => (word(name), word(version)),
            Chart::Local(chart) => (chart.name.clone(), chart.digest.clone()),
        };
        let key = ReleaseKey {
            name: word(&release.name),
            namespace: word(&release.namespace),
            cluster: cluster.destination,
            environment: cluster.environment,
        };
        Self { address, key, chart, version, release: release.clone() }
    }

    /// `None` if it is not known which chart it is.
    pub fn trial(&self) -> Option<Trial> {
        let chart = match &self.release.chart {
            Chart::Remote { repository, name, version } => TrialChart::Remote {
                repository: repository.as_str()?.to_owned(),
                name: name.as_str()?.to_owned(),
                version: version.as_str()?.to_owned(),
            },
            Chart::Local(chart) => TrialChart::Files(
                chart.files.iter().map(|(path, bytes)| (path.clone(), bytes.to_vec())).collect(),
            ),
        };
        let values = &self.release.values;
        let documents = values.layers.iter().map(|layer| &layer.values).chain([&values.inline]);
        let parameters = values.parameters.iter().map(|parameter| {
            let value = word(&parameter.value);
            json!({ "name": parameter.name, "value": value, "forceString": parameter.force_string })
        });
        Some(Trial {
            chart,
            release: self.key.name.clone(),
            namespace: self.key.namespace.clone(),
            values: documents
                .map(with_stand_ins)
                .filter(Json::is_object)
                .map(|it| it.to_string())
                .collect(),
            parameters: parameters.collect(),
            skips_crds: self.release.skip_crds.as_bool() == Some(true),
        })
    }
}

fn word(value: &Value) -> String {
    match with_stand_ins(value) {
        Json::String(text) => text,
        other => other.to_string(),
    }
}

fn with_stand_ins(value: &Value) -> Json {
    match value.data() {
        Data::Sequence(_) if value.is_sensitive() => json!([]),
        Data::Mapping(_) if value.is_sensitive() => json!({}),
        Data::Sequence(sequence) => sequence.items.iter().map(with_stand_ins).collect(),
        Data::Mapping(mapping) => {
            mapping.entries.iter().map(|(key, part)| (&**key, with_stand_ins(part))).collect()
        }
        Data::Unknown(_) => stand_in(value),
        _ if value.is_sensitive() => STAND_IN.into(),
        _ => value.to_json().unwrap_or_default(),
    }
}

fn stand_in(unknown: &Value) -> Json {
    match unknown.formula() {
        // A default for null is the first branch, and what is given the second.
        Some(Formula::Conditional(_, then, otherwise)) => {
            let is_blank = |branch: &Value| branch.is_null() || branch.as_str() == Some("");
            return with_stand_ins(if is_blank(then) { otherwise } else { then });
        }
        Some(Formula::Convert(inner)) if unknown.ty() == Type::String => return word(inner).into(),
        _ => {}
    }
    if let parts @ [_, _, ..] = unknown.text_parts() {
        return parts.iter().map(word).collect::<String>().into();
    }
    match unknown.ty() {
        Type::Bool => true.into(),
        Type::Number => 1.into(),
        Type::List(_) | Type::Set(_) | Type::Tuple(_) => json!([]),
        Type::Map(_) | Type::Object(_) => json!({}),
        Type::String | Type::Dynamic => STAND_IN.into(),
    }
}
