//! One risk at one object.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{End, Risk};
use crate::base::json::items;
use crate::convert::argocd::{Application, SyncOption};
use crate::convert::kubernetes::{GroupKind, Identity};

/// It names an object and its fields, and never holds a value.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Finding {
    pub risk: Risk,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub group: String,
    /// `template` for a finding in a file as a whole.
    pub kind: String,
    pub name: String,
    /// As JSON pointers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<String>,
}

impl Finding {
    pub fn new(risk: Risk, object: &Identity) -> Self {
        let GroupKind { group, kind } = object.kind.clone();
        Self { risk, group, kind, name: object.name.clone(), fields: Vec::new() }
    }

    /// `file` starts with the chart's name.
    pub fn in_template(risk: Risk, file: &str) -> Self {
        let inner = file.split_once('/').map_or(file, |(_, inner)| inner);
        Self::new(risk, &Identity::new(GroupKind::new("", "template"), None, inner.to_owned()))
    }

    pub fn with_fields(self, fields: Vec<String>) -> Self {
        Self { fields, ..self }
    }

    /// Whether an Application accepts it, or has the very setting that repairs it.
    pub fn is_dealt_with(&self, application: &Application) -> bool {
        let is_ignored = |field: &String| {
            items(&application.0["spec"]["ignoreDifferences"]).iter().any(|rule| {
                rule["kind"] == *self.kind
                    && rule["name"].as_str().is_none_or(|name| name == self.name)
                    && items(&rule["jsonPointers"]).iter().any(|pointer| pointer == field)
            })
        };
        let is_repaired = match self.risk.end() {
            End::ServerSide => application.has_option(SyncOption::ServerSideApply),
            End::Ignored => {
                application.has_option(SyncOption::RespectIgnoreDifferences)
                    && self.fields.iter().all(is_ignored)
            }
            End::Kept | End::Warned => false,
        };
        is_repaired || application.accepts(&self.risk.to_string())
    }

    pub fn is_about(&self, object: &Identity) -> bool {
        object.kind.is(&self.group, &self.kind) && object.name == self.name
    }
}

/// A clause, such as "Job seed is a hook that ...".
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.kind, self.name, self.risk.danger())?;
        match &self.fields[..] {
            [] => Ok(()),
            [only] => write!(f, " ({only})"),
            [first, rest @ ..] => write!(f, " ({first} and {} more)", rest.len()),
        }
    }
}
