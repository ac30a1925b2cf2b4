//! The fields of an object or a release, each with the name that says what it is for.

use crate::convert::providers::Payload;
use crate::convert::providers::release::Chart;
use crate::terraform::value::{Data, Formula, Operation, Path, PathStep, Value};

/// A part of a value that has no parts with names of their own.
pub struct Field<'f> {
    pub path: &'f Path,
    /// Its key or, as in `env`, what the field beside it calls it. Empty if it has none.
    pub name: &'f str,
    pub value: &'f Value,
}

/// Visits each field that is not marked, and that may hold a secret.
pub fn each_field(value: &Value, visit: &mut dyn FnMut(&Field<'_>)) {
    walk(value, "", &mut Path::default(), visit);
}

fn walk(value: &Value, name: &str, path: &mut Path, visit: &mut dyn FnMut(&Field<'_>)) {
    let mut enter = |step: PathStep, name: &str, part: &Value| {
        path.0.push(step);
        walk(part, name, path, visit);
        path.0.pop();
    };
    match value.data() {
        _ if value.is_sensitive() => {}
        Data::Null(_) | Data::Bool(_) => {}
        Data::Sequence(sequence) => {
            let mut flag = None;
            for (index, item) in sequence.items.iter().enumerate() {
                let next = item.as_str().filter(|it| it.starts_with("--") && !it.contains('='));
                let own = if next.is_some() { "" } else { flag.unwrap_or(name) };
                enter(index.into(), own, item);
                flag = next;
            }
        }
        Data::Mapping(mapping) => {
            let pair_name = value.get("name").and_then(Value::as_str);
            for (key, part) in mapping.entries.iter().filter(|(key, _)| !holds_no_secret(key)) {
                match &**key {
                    "value" => enter(key.into(), pair_name.unwrap_or(name), part),
                    "key" if pair_name.is_none() => enter(key.into(), &format!("{name} key"), part),
                    _ => enter(key.into(), key, part),
                }
            }
        }
        _ => match value.formula() {
            Some(Formula::Conditional(_, then, otherwise)) => {
                walk(then, name, path, visit);
                walk(otherwise, name, path, visit);
            }
            Some(Formula::For(each)) => enter(PathStep::Every, name, &each.item),
            Some(Formula::Convert(inner) | Formula::Coerce(_, inner)) => {
                walk(inner, name, path, visit);
            }
            Some(Formula::Call(
                Operation::Merge | Operation::Concat | Operation::Flatten,
                parts,
            )) => {
                for part in parts {
                    walk(part, name, path, visit);
                }
            }
            Some(Formula::Call(Operation::JsonEncode | Operation::YamlEncode, documents)) => {
                visit(&Field { path, name, value });
                for document in documents {
                    walk(document, "", path, visit);
                }
            }
            _ => visit(&Field { path, name, value }),
        },
    }
}

/// Schemas, ciphertext, and references to a secret that is stored elsewhere.
fn holds_no_secret(key: &str) -> bool {
    matches!(key, "openAPIV3Schema" | "encryptedData" | "secretKeys" | "existingSecret")
        || key.ends_with("Ref")
}

/// The documents that a payload consists of. The paths in them are those that its user knows.
pub fn documents(payload: &Payload) -> Vec<Value> {
    let release = match payload {
        Payload::Object(object) => return vec![object.body.clone()],
        Payload::Release(release) => release,
    };
    let mut own = vec![
        ("name", release.name.clone()),
        ("namespace", release.namespace.clone()),
        ("create_namespace", release.create_namespace.clone()),
        ("skip_crds", release.skip_crds.clone()),
    ];
    if let Chart::Remote { repository, name, version } = &release.chart {
        own.push(("repository", repository.clone()));
        own.push(("chart", name.clone()));
        own.push(("version", version.clone()));
    }
    let values = &release.values;
    let mut documents = vec![Value::object(own), values.inline.clone()];
    documents.extend(values.layers.iter().map(|layer| layer.values.clone()));
    for parameter in &values.parameters {
        let nest = |inner, key| Value::object([(key, inner)]);
        documents.push(parameter.name.rsplit('.').fold(parameter.value.clone(), nest));
    }
    documents
}

/// Each string and number in a value that is known, as text.
pub fn texts(value: &Value) -> Vec<String> {
    match value.data() {
        Data::String(text) => vec![text.to_string()],
        Data::Number(number) => vec![number.to_string()],
        _ => match value.formula() {
            // Names and keys only say where a value is.
            Some(Formula::External(_) | Formula::Index(..)) => Vec::new(),
            _ => value.parts().into_iter().flat_map(texts).collect(),
        },
    }
}
