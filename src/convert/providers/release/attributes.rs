//! What a reference to a release gives.

use super::source::unless_empty;
use crate::base::diagnostic::Fault;
use crate::terraform::eval::Query;
use crate::terraform::value::{Entries, MappingKind, PathStep, Type, Value};

const DEFAULT_NAMESPACE: &str = "default";

/// The configured arguments, and what follows from them. The rest is known only after apply.
pub fn attributes(query: &Query<'_>) -> Result<Value, Fault> {
    let mut entries = Entries::default();
    for (name, value) in query.arguments.as_mapping().iter().flat_map(|mapping| &mapping.entries) {
        let value = match &**name {
            _ if value.is_null() => continue,
            "name" | "chart" | "repository" | "version" => value.convert(&Type::String)?,
            "repository_password" | "set_sensitive" => value.clone().sensitive_if(true),
            "set_wo" => Value::NULL,
            _ => value.clone(),
        };
        entries.insert(name.clone(), value);
    }
    if entries.get("version").and_then(Value::as_str) == Some("") {
        entries.shift_remove("version");
    }
    let namespace = namespace(
        query.arguments.get("namespace").map(|given| given.convert(&Type::String)).transpose()?,
    );
    let mut shared = Entries::from_iter([("namespace".into(), namespace)]);
    shared.extend(entries.get("name").map(|name| ("name".into(), name.clone())));
    entries.extend(shared.clone());
    entries.extend(shared.get("name").map(|name| ("id".into(), name.clone())));
    entries.insert("status".into(), "deployed".into());
    entries.insert("metadata".into(), metadata(shared, query.external));
    Ok(Value::mapping(MappingKind::open(query.external.clone()), entries))
}

/// A release's arguments, where `HELM_NAMESPACE` gives the provider another default.
pub fn with_default_namespace(arguments: &Value, default: &str) -> Value {
    let namespace = match arguments.get("namespace") {
        _ if default == DEFAULT_NAMESPACE => return arguments.clone(),
        Some(given) => given.or_default(default.into()),
        None => default.into(),
    };
    arguments.with(&["namespace"], Some(namespace)).unwrap_or_else(|| arguments.clone())
}

pub(super) fn namespace(given: Option<Value>) -> Value {
    let given = given.filter(|given| given.as_str() != Some(""));
    given.map_or(DEFAULT_NAMESPACE.into(), |given| unless_empty(given, DEFAULT_NAMESPACE.into()))
}

/// Provider 2.x has a list of one object here, and 3.x the object. The key "0" serves both.
fn metadata(mut entries: Entries, external: &Value) -> Value {
    let whole = external.unknown_part(&"metadata".into());
    let first =
        Value::mapping(MappingKind::open(whole.unknown_part(&PathStep::Index(0))), entries.clone());
    entries.insert("0".into(), first);
    Value::mapping(MappingKind::open(whole), entries)
}
