//! What is known about each kind: from Kubernetes itself, from CRDs, or from common knowledge.

use std::cell::OnceCell;

use super::schema::built_in_kinds;
use super::upgrade::placeholder_schema;
use super::{GroupKind, Object, Schema, Scope, well_known};
use crate::base::sorted::SortedMap;
use crate::terraform::value::Value;

#[derive(Debug, Default)]
pub struct Catalog {
    defined: SortedMap<GroupKind, Definition>,
}

#[derive(Debug)]
struct Definition {
    scope: Option<Scope>,
    /// Those that are served, by apiVersion. `None` if they are not all known.
    versions: Option<SortedMap<String, Version>>,
}

#[derive(Debug)]
struct Version {
    openapi: Option<Value>,
    /// Read on first use: most kinds of a large operator are never used.
    schema: OnceCell<Schema>,
}

impl Catalog {
    /// Takes in the kind that a CRD defines, in place of any earlier definition.
    /// Any other object is ignored.
    pub fn learn(&mut self, object: &Object) {
        let Some(kind) = object.defined_kind() else { return };
        let scope = match object.body.at(&["spec", "scope"]).and_then(Value::as_str) {
            Some("Cluster") => Some(Scope::Cluster),
            Some("Namespaced") => Some(Scope::Namespaced),
            _ => None,
        };
        let listed = object.body.at(&["spec", "versions"]).and_then(Value::as_items);
        let versions = listed.and_then(|listed| served_versions(&kind.group, listed));
        self.defined.insert(kind, Definition { scope, versions });
    }

    pub fn scope(&self, kind: &GroupKind) -> Option<Scope> {
        let mut built_in = built_in_kinds().iter();
        (built_in.find(|known| kind.is(known.group, known.kind)).map(|known| known.scope))
            .or_else(|| self.defined.get(kind)?.scope)
            .or_else(|| well_known::find(kind).map(|known| known.scope))
    }

    pub fn schema(&self, object: &Object) -> Option<Schema> {
        Schema::built_in(object.api_version(), object.kind()).or_else(|| {
            let versions = self.defined.get(&object.group_kind())?.versions.as_ref()?;
            let version = versions.get(object.api_version())?;
            let openapi = version.openapi.as_ref()?;
            Some(version.schema.get_or_init(|| Schema::custom(openapi)).clone())
        })
    }

    /// Every apiVersion at which a kind is served, if its CRD says so.
    pub fn defined_versions(&self, kind: &GroupKind) -> Option<Vec<&str>> {
        Some(self.defined.get(kind)?.versions.as_ref()?.keys().map(String::as_str).collect())
    }

    /// The apiVersions that are known to serve a kind of this name, in any group.
    pub fn api_versions_of(&self, kind: &str) -> Vec<&str> {
        let built_in = built_in_kinds().iter().filter(|known| known.kind == kind);
        let defined = self.defined.keys().filter(|defined| defined.kind == kind);
        let common = well_known::kinds().filter(|known| {
            known.kind == kind && !self.defined.contains_key(&GroupKind::new(known.group, kind))
        });
        (built_in.map(|known| known.api_version))
            .chain(defined.filter_map(|defined| self.defined_versions(defined)).flatten())
            .chain(common.map(|known| known.api_version))
            .collect()
    }

    /// Whether a custom kind is known to keep its fields at the top level by design.
    pub fn needs_no_spec(kind: &GroupKind) -> bool {
        well_known::needs_no_spec(kind)
    }
}

fn served_versions(group: &str, listed: &[Value]) -> Option<SortedMap<String, Version>> {
    let is_served = |entry: &&Value| entry.get("served").and_then(Value::as_bool) != Some(false);
    let version = |entry: &Value| {
        let openapi = entry.at(&["schema", "openAPIV3Schema"]);
        let openapi = openapi.filter(|openapi| **openapi != placeholder_schema()).cloned();
        let api_version = format!("{group}/{}", entry.get("name")?.as_str()?);
        Some((api_version, Version { openapi, schema: OnceCell::new() }))
    };
    listed.iter().filter(is_served).map(version).collect()
}

/// Whether the kind is in one of Kubernetes' own groups, and so needs no CRD.
pub fn is_built_in(kind: &GroupKind) -> bool {
    built_in_kinds().iter().any(|known| known.group == kind.group)
}
