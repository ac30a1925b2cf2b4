//! The functions `provider::kubernetes::manifest_*`.

use super::holes::{self, Reader};
use super::{Dialect, emit, split};
use crate::base::diagnostic::Fault;
use crate::terraform::value::{Operation, Type, Value};

const READER: Reader = Reader { dialect: Dialect::Helm, nulls_count: false };

pub fn decode(text: &Value) -> Result<Value, Fault> {
    text.try_branches(&mut |text| match documents(text)?.as_deref() {
        None => Ok(Value::call(Operation::ManifestDecode, Type::Dynamic, vec![text.clone()])),
        Some([only]) => Ok(only.clone()),
        Some([]) => Err("the text holds no manifest".into()),
        Some(_) => Err("the text holds several manifests; use `manifest_decode_multi`".into()),
    })
}

pub fn decode_multi(text: &Value) -> Result<Value, Fault> {
    text.try_branches(&mut |text| {
        let unknown =
            || Value::call(Operation::ManifestDecodeMulti, Type::Dynamic, vec![text.clone()]);
        Ok(documents(text)?.map_or_else(unknown, Value::tuple))
    })
}

/// `None` if holes hide how many there are.
fn documents(text: &Value) -> Result<Option<Vec<Value>>, Fault> {
    let parts = match holes::encoded(text) {
        Some(object) if object.as_mapping().is_some() => Some(vec![text.clone()]),
        _ => split::split_manifests(text),
    };
    let Some(parts) = parts else { return Ok(None) };
    let mut manifests = Vec::new();
    for part in &parts {
        let manifest = holes::read(part, READER)?.first;
        if holes::is_only_for_terraform(part, &manifest) {
            return Ok(None);
        }
        if !manifest.is_null() && manifest.as_mapping().is_none_or(|map| !map.entries.is_empty()) {
            check(&manifest)?;
            manifests.push(manifest);
        }
    }
    Ok(Some(manifests))
}

fn check(manifest: &Value) -> Result<(), Fault> {
    let Some(mapping) = manifest.as_mapping() else {
        let message = format!("a manifest must be an object, not {}", manifest.describe());
        return if manifest.as_unknown().is_some() { Ok(()) } else { Err(message.into()) };
    };
    match ["apiVersion", "kind", "metadata"].iter().find(|key| !mapping.entries.contains_key(key)) {
        Some(key) => Err(format!("a manifest has no `{key}`").into()),
        None => Ok(()),
    }
}

pub fn encode(value: &Value) -> Result<Value, Fault> {
    let (manifests, separator) = match value.as_items() {
        Some(items) => (items, "---\n"),
        None => (std::slice::from_ref(value), ""),
    };
    let mut text = String::new();
    for manifest in manifests {
        check(manifest)?;
        let rounded = holes::round_trip(manifest, Dialect::Helm);
        match rounded.and_then(|manifest| emit::document(&manifest, emit::Flavour::Go)) {
            Some(document) => text.extend([separator, &document]),
            None => {
                return Ok(Value::call(
                    Operation::ManifestEncode,
                    Type::String,
                    vec![value.clone()],
                ));
            }
        }
    }
    Ok(Value::from(text).sensitive_if(value.holds_secret()))
}
