//! The resources that change a part of an object, such as `kubernetes_labels`.
//!
//! Each is read as an object with only that part. It moves only by being folded into the whole
//! object: applied on its own, even server-side, it would make Argo CD track an object that belongs
//! to another, and create an empty one where that is missing.

mod fold;

pub use fold::{Misfit, fold};

use super::{Context, Keep, Stop, manifest};
use crate::convert::kubernetes::{self, Object, Upgrade};
use crate::terraform::value::{Path, Type, Value};

pub const ENV: &str = "kubernetes_env";
const ANNOTATIONS: &str = "kubernetes_annotations";
const DATA: &str = "kubernetes_config_map_v1_data";
const LABELS: &str = "kubernetes_labels";
/// The kinds whose pods' template is at `spec.template`, and can be changed.
const WITH_TEMPLATE: [&str; 4] = ["DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"];

pub fn is_patch(kind: &str) -> bool {
    matches!(kind, ANNOTATIONS | DATA | ENV | LABELS)
}

/// Why one stays whose object is not converted.
pub fn without_object() -> Keep {
    Keep::new(
        "it patches an object that something else owns",
        "make the change where that object is defined, or leave it in Terraform",
    )
}

pub fn read(context: &mut Context<'_>) -> Result<Object, Stop> {
    let is_plain = |object: &Object| {
        !object.is_secret()
            && !context.arguments.holds_secret()
            && context.resource.lifecycle.ignore_changes.is_empty()
            && matches!(kubernetes::upgrade(&mut object.clone()), Upgrade::Current)
    };
    let part = part(&context.resource.name.kind, &context.arguments).filter(is_plain);
    manifest::admit(context, &Path::default(), part.ok_or_else(|| Stop::Kept(without_object()))?)
}

fn part(kind: &str, arguments: &Value) -> Option<Object> {
    let known = |name| arguments.get(name).filter(|it| it.as_str().is_some()).cloned();
    let head = match kind {
        DATA => [("apiVersion", "v1".into()), ("kind", "ConfigMap".into())],
        _ => [("apiVersion", known("api_version")?), ("kind", known("kind")?)],
    };
    let mut object = Object { body: Value::object(head), ignored: Vec::new() };
    let metadata = only_block(arguments, "metadata")?;
    object.set(&["metadata", "name"], Some(text(metadata, "name")?));
    object.set(&["metadata", "namespace"], text(metadata, "namespace"));
    let maps: &[(&str, &[&str])] = match kind {
        LABELS => &[("labels", &["metadata", "labels"])],
        DATA => &[("data", &["data"])],
        ANNOTATIONS => &[
            ("annotations", &["metadata", "annotations"]),
            ("template_annotations", &["spec", "template", "metadata", "annotations"]),
        ],
        _ => &[],
    };
    for (argument, keys) in maps {
        if let Some(map) = arguments.get(argument) {
            object.set(keys, Some(strings(map)?));
        }
    }
    if kind == ENV {
        let (list, name) = match text(arguments, "container") {
            Some(name) => ("containers", name),
            None => ("initContainers", text(arguments, "init_container")?),
        };
        let variables = arguments.get("env")?.as_items()?.iter().map(variable);
        let variables = Value::tuple(variables.collect::<Option<Vec<_>>>()?);
        let container = Value::object([("name", name), ("env", variables)]);
        object.set(&["spec", "template", "spec", list], Some(Value::tuple([container])));
    }
    let has_template = WITH_TEMPLATE.contains(&object.kind());
    (has_template || object.body.get("spec").is_none()).then_some(object)
}

fn only_block<'v>(within: &'v Value, name: &str) -> Option<&'v Value> {
    match within.get(name)?.as_items()? {
        [only] => Some(only),
        _ => None,
    }
}

/// A string argument that is not empty.
fn text(within: &Value, name: &str) -> Option<Value> {
    within.get(name)?.convert(&Type::String).ok().filter(|text| text.as_str() != Some(""))
}

/// A map of strings, without the nulls, which the provider does not send.
fn strings(map: &Value) -> Option<Value> {
    let map = map.convert(&Type::map(Type::String)).ok()?;
    let Some(mapping) = map.as_mapping() else { return Some(map) };
    Some(Value::object(mapping.entries.clone().into_iter().filter(|(_, item)| !item.is_null())))
}

/// An `env` block. Of the sources, the provider sends only these two as they are written.
fn variable(block: &Value) -> Option<Value> {
    const SOURCES: [(&str, &str); 2] =
        [("config_map_key_ref", "configMapKeyRef"), ("secret_key_ref", "secretKeyRef")];
    let name = ("name", text(block, "name")?);
    if block.get("value_from").is_none_or(|it| it.as_items().is_some_and(<[_]>::is_empty)) {
        let value = text(block, "value").map(|value| ("value", value));
        return Some(Value::object([name].into_iter().chain(value)));
    }
    let sources = only_block(block, "value_from")?;
    let (source, field) =
        SOURCES.iter().find_map(|(own, field)| Some((only_block(sources, own)?, *field)))?;
    let optional = source.get("optional").map_or(Ok(false.into()), |it| it.convert(&Type::Bool));
    let reference = Value::object([
        ("name", text(source, "name")?),
        ("key", text(source, "key")?),
        ("optional", optional.ok()?),
    ]);
    Some(Value::object([name, ("valueFrom", Value::object([(field, reference)]))]))
}
