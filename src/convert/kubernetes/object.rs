//! One object on its way to the cluster.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::secrets::SECRET_KIND;
use crate::terraform::value::{Path, Value};

const CRD_GROUP: &str = "apiextensions.k8s.io";
const CRD_KIND: &str = "CustomResourceDefinition";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct GroupKind {
    /// Empty for the core group.
    pub group: String,
    pub kind: String,
}

impl GroupKind {
    pub fn new(group: &str, kind: &str) -> Self {
        Self { group: group.to_owned(), kind: kind.to_owned() }
    }

    /// From its printed form, such as `Deployment.apps`.
    pub fn parse(text: &str) -> Self {
        let (kind, group) = text.split_once('.').unwrap_or((text, ""));
        Self::new(group, kind)
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.group == group && self.kind == kind
    }

    pub fn is_crd(&self) -> bool {
        self.is(CRD_GROUP, CRD_KIND)
    }
}

/// Prints as kubectl reads it: `Service`, `Deployment.apps`.
impl fmt::Display for GroupKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.group.is_empty() { "" } else { "." };
        write!(f, "{}{dot}{}", self.kind, self.group)
    }
}

impl From<String> for GroupKind {
    fn from(text: String) -> Self {
        Self::parse(&text)
    }
}

impl From<GroupKind> for String {
    fn from(kind: GroupKind) -> Self {
        kind.to_string()
    }
}

#[derive(Debug, Clone)]
pub struct Object {
    /// The manifest: an object whose `apiVersion` and `kind` are known strings. `metadata` is an
    /// object too, with a `name`, and with a `namespace` unless the kind may be cluster-scoped.
    /// An unknown that turns out null is left out when it is rendered.
    pub body: Value,
    /// Fields that something else changes, which a sync must leave alone.
    pub ignored: Vec<Path>,
}

impl Object {
    pub fn api_version(&self) -> &str {
        self.body.get("apiVersion").and_then(Value::as_str).unwrap_or_default()
    }

    pub fn kind(&self) -> &str {
        self.body.get("kind").and_then(Value::as_str).unwrap_or_default()
    }

    pub fn group(&self) -> &str {
        self.api_version().split_once('/').map_or("", |(group, _)| group)
    }

    pub fn group_kind(&self) -> GroupKind {
        GroupKind::new(self.group(), self.kind())
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind() == kind && self.group() == group
    }

    pub fn is_crd(&self) -> bool {
        self.is(CRD_GROUP, CRD_KIND)
    }

    pub fn is_secret(&self) -> bool {
        self.is("", SECRET_KIND)
    }

    /// For a CRD, the kind that it defines.
    pub fn defined_kind(&self) -> Option<GroupKind> {
        let group = self.body.at(&["spec", "group"])?.as_str()?;
        let kind = self.body.at(&["spec", "names", "kind"])?.as_str()?;
        self.is_crd().then(|| GroupKind::new(group, kind))
    }

    /// Sets or removes an entry. Does nothing if something on the way is not an object.
    pub fn set(&mut self, keys: &[&str], new: Option<Value>) {
        if let Some(body) = self.body.with(keys, new) {
            self.body = body;
        }
    }

    /// A string, which may be unknown.
    pub fn name(&self) -> Option<&Value> {
        self.body.at(&["metadata", "name"])
    }

    /// A string, which may be unknown.
    pub fn namespace(&self) -> Option<&Value> {
        self.body.at(&["metadata", "namespace"])
    }
}
