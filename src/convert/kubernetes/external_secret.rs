//! The ExternalSecret that makes a Secret from a store.

use std::convert::Infallible;

use super::{Object, SECRET_FIELDS};
use crate::base::sorted::SortedSet;
use crate::terraform::value::Value;

const GROUP: &str = "external-secrets.io";
/// The operator then owns nothing: it fills a Secret that exists, and never deletes it.
const CREATION_POLICY: &str = "Orphan";

/// `None` if the Secret's keys are not known. They are asked for one by one, so that a store which
/// lacks one leaves the live Secret as it is.
pub fn external_secret(secret: &Object, store_kind: &str, store_name: &str) -> Option<Object> {
    let mut keys = SortedSet::new();
    for data in SECRET_FIELDS.iter().filter_map(|field| secret.body.get(field)) {
        if data.is_sensitive() {
            return None;
        }
        let entries = &data.as_mapping()?.entries;
        keys.extend(entries.iter().filter(|(_, item)| !item.is_null()).map(|(key, _)| key));
    }
    let name = secret.name()?;
    let entry = entry_name(secret)?;
    // Argo CD would see the server's defaults in a list as a difference.
    let item = |key: Value| {
        let source = Value::object([
            ("key", entry.clone()),
            ("property", key.clone()),
            ("conversionStrategy", "Default".into()),
            ("decodingStrategy", "None".into()),
            ("metadataPolicy", "None".into()),
        ]);
        Value::object([("secretKey", key), ("remoteRef", source)])
    };
    let field = |keys: &[&str]| secret.body.at(keys).cloned();
    let inert = |name| Some((name, without_actions(secret.body.at(&["metadata", name])?)));
    // With a template, the operator does not copy its own resource's labels and annotations.
    let template = present([
        ("type", Some(field(&["type"]).unwrap_or_else(|| "Opaque".into()))),
        ("metadata", Some(Value::object(["labels", "annotations"].into_iter().filter_map(inert)))),
    ]);
    let target = present([
        ("name", Some(name.clone())),
        ("creationPolicy", Some(CREATION_POLICY.into())),
        ("deletionPolicy", Some("Retain".into())),
        ("immutable", field(&["immutable"])),
        ("template", Some(template)),
    ]);
    let store = Value::object([("kind", store_kind.into()), ("name", store_name.into())]);
    let data = Value::tuple(keys.into_iter().map(|key| item(key.clone().into())));
    let metadata = present([
        ("name", Some(name.clone())),
        ("namespace", secret.namespace().cloned()),
        ("annotations", for_argo_cd(secret)),
    ]);
    let body = Value::object([
        ("apiVersion", format!("{GROUP}/v1").into()),
        ("kind", "ExternalSecret".into()),
        ("metadata", metadata),
        ("spec", Value::object([("secretStoreRef", store), ("target", target), ("data", data)])),
    ]);
    Some(Object { body, ignored: Vec::new() })
}

/// For what [`external_secret`] gave: the store's entry, and the properties that it must have.
pub fn stored_keys(object: &Object) -> Option<(Value, Vec<&str>)> {
    let policy = object.body.at(&["spec", "target", "creationPolicy"])?.as_str()?;
    (object.is(GROUP, "ExternalSecret") && policy == CREATION_POLICY).then_some(())?;
    let entry = entry_name(object)?;
    let items = object.body.at(&["spec", "data"])?.as_items()?;
    let sources =
        items.iter().map(|item| item.get("remoteRef").filter(|it| it.get("key") == Some(&entry)));
    let keys = sources.map(|source| source?.get("property")?.as_str()).collect::<Option<_>>()?;
    Some((entry, keys))
}

pub fn is_secret_store(object: &Object) -> bool {
    object.kind().ends_with("SecretStore") && object.group() == GROUP
}

/// Some stores allow no `/` in a name.
fn entry_name(object: &Object) -> Option<Value> {
    Some(Value::text([object.namespace()?.clone(), "--".into(), object.name()?.clone()]))
}

fn present<const N: usize>(fields: [(&str, Option<Value>); N]) -> Value {
    Value::object(fields.into_iter().filter_map(|(name, value)| Some((name, value?))))
}

/// The operator reads each label and annotation as a template.
fn without_actions(map: &Value) -> Value {
    let Ok(escaped) = map.map_values::<Infallible>(&mut |_, text| {
        Ok(match text.as_str() {
            Some(known) => {
                Value::from(known.replace("{{", "{{ \"{{\" }}")).sensitive_if(text.is_sensitive())
            }
            None => text.clone(),
        })
    });
    escaped
}

/// The annotations that tell Argo CD how to sync the Secret, which now concern its ExternalSecret.
fn for_argo_cd(secret: &Object) -> Option<Value> {
    let mut entries = secret.body.at(&["metadata", "annotations"])?.as_mapping()?.entries.clone();
    entries.retain(|key, _| key.starts_with("argocd.argoproj.io/"));
    (!entries.is_empty()).then(|| Value::object(entries))
}
