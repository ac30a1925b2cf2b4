//! A CRD from the shape of `v1beta1` to that of `v1`.

use super::edit::{Edited, change, change_each, read, rename, set, set_default};
use crate::convert::kubernetes::Object;
use crate::terraform::value::Value;

const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
const SCHEMA: [&str; 2] = ["schema", "openAPIV3Schema"];
/// What `v1beta1` set once for all versions, and its name in each version.
const SHARED: [(&str, &str); 3] = [
    ("validation", "schema"),
    ("subresources", "subresources"),
    ("additionalPrinterColumns", "additionalPrinterColumns"),
];

/// Stands in where the author gave no schema, which `v1` requires.
pub(in crate::convert::kubernetes) fn placeholder_schema() -> Value {
    Value::object([
        ("description", "Accepts any fields.".into()),
        ("type", "object".into()),
        (PRESERVE, true.into()),
    ])
}

/// Rewrites a `v1` CRD that has the shape of `v1beta1`. Tells whether it did.
pub fn repair_crd(object: &mut Object) -> bool {
    if !object.is_crd() {
        return false;
    }
    let Some(spec) = object.body.get("spec") else {
        return false;
    };
    let versions = spec.get("versions").and_then(Value::as_items).unwrap_or_default();
    let lacks_schema = |one: &Value| one.as_mapping().is_some() && one.get("schema").is_none();
    let leftovers = SHARED.iter().map(|(field, _)| *field).chain(["version"]);
    let leftovers: Vec<&str> = leftovers.filter(|field| spec.get(field).is_some()).collect();
    let is_old =
        versions.iter().any(lacks_schema) || (versions.is_empty() && !leftovers.is_empty());
    if !is_old {
        // The server takes this CRD, and drops the keys that it does not know.
        for field in leftovers {
            object.set(&["spec", field], None);
        }
    }
    is_old && rewrite(&object.body).map(|body| object.body = body).is_ok()
}

pub(super) fn rewrite(body: &Value) -> Edited {
    change(body, &["spec"], &|old| {
        let mut spec = set_default(old, &["scope"], "Namespaced")?;
        if let Some(name) = read(old, &["version"]) {
            let only = [("name", name), ("served", true.into()), ("storage", true.into())];
            spec = set_default(&spec, &["versions"], Value::tuple([Value::object(only)]))?;
        }
        spec = change_each(&spec, &["versions"], &|entry| version(entry, old))?;
        let gone = SHARED.iter().map(|(field, _)| *field);
        for field in gone.chain(["version", "preserveUnknownFields"]) {
            spec = set(&spec, &[field], None)?;
        }
        change(&spec, &["conversion"], &conversion)
    })
}

fn version(entry: &Value, spec: &Value) -> Edited {
    let mut entry = entry.clone();
    for (shared, own) in SHARED {
        if let Some(value) = read(spec, &[shared]) {
            entry = set_default(&entry, &[own], value)?;
        }
    }
    // Unless told otherwise, `v1beta1` kept the fields that a schema did not name.
    let prunes = spec.get("preserveUnknownFields").and_then(Value::as_bool) == Some(false);
    if !prunes && spec.get("validation").is_some() {
        entry = change(&entry, &SCHEMA, &|root| opened(&set_default(root, &["type"], "object")?))?;
    }
    entry = set_default(&entry, &SCHEMA, placeholder_schema())?;
    change_each(&entry, &["additionalPrinterColumns"], &|column| {
        rename(column, &["JSONPath"], &["jsonPath"])
    })
}

/// The schema, with each object in it keeping unknown fields.
fn opened(schema: &Value) -> Edited {
    if schema.as_mapping().is_none() || schema.get("x-kubernetes-int-or-string").is_some() {
        return Ok(schema.clone());
    }
    let mut schema = change(schema, &["properties"], &|properties| {
        properties.map_values(&mut |name, property| {
            // The server allows no extension on an object's metadata.
            if name.is_some_and(|name| &**name == "metadata") {
                return Ok(property.clone());
            }
            opened(property)
        })
    })?;
    for inner in ["items", "additionalProperties"] {
        schema = change(&schema, &[inner], &opened)?;
    }
    let may_be_object = schema.get("type").is_none_or(|ty| ty.as_str() == Some("object"));
    if may_be_object && schema.get("additionalProperties").is_none() {
        schema = set(&schema, &[PRESERVE], Some(true.into()))?;
    }
    Ok(schema)
}

fn conversion(old: &Value) -> Edited {
    if old.get("webhookClientConfig").is_none() {
        return set(old, &["conversionReviewVersions"], None);
    }
    let versions = ["webhook", "conversionReviewVersions"];
    let new = rename(old, &["webhookClientConfig"], &["webhook", "clientConfig"])?;
    let new = rename(&new, &["conversionReviewVersions"], &versions)?;
    set_default(&new, &versions, Value::tuple(["v1beta1".into()]))
}
