//! The Kubernetes provider's typed resources, such as `kubernetes_deployment_v1`.
//!
//! One mapper serves them all. It follows the provider's schema (`provider`), the API's types
//! (`binding`) and a table of the places where the provider departs from them (`rules`).

mod attributes;
mod binding;
mod blocks;
mod collection;
mod gate;
mod generated_name;
mod ignored;
mod mapper;
mod provider;
mod quantity;
mod rules;
mod scalar;
#[cfg(test)]
mod support;
#[cfg(test)]
mod tests;
mod types;

pub use generated_name::with_generated_name;

use binding::Block;
use mapper::Mapper;
use types::ResourceType;

use super::{Context, Stop, manifest};
use crate::base::diagnostic::{Code, Diagnostic, Fault};
use crate::convert::kubernetes::Object;
use crate::terraform::eval::Query;
use crate::terraform::value::{Path, Value};

/// Whether the resource type stands for a whole object, so that [`attributes`] knows it.
pub fn supports(kind: &str) -> bool {
    types::find(kind).is_some()
}

/// The object that the provider would send. Answers for any `kubernetes_*` type but the manifest.
pub fn lower(context: &mut Context<'_>) -> Result<Object, Stop> {
    let name = &*context.resource.name.kind;
    if let Some(keep) = types::always_kept(name) {
        return Err(Stop::Kept(keep));
    }
    let unknown = || Stop::Kept(types::unknown(name));
    let ty = version_sent(types::find(name).ok_or_else(unknown)?, name, &context.arguments)?;
    let root = Block::root(name, ty).ok_or_else(unknown)?;
    let fields = Mapper::run(context, &root)?;
    let ignored = ignored::fields(context, &root)?;
    let head = [
        ("apiVersion".into(), ty.api_version.into()),
        ("kind".into(), ty.kind.into()),
        ("metadata".into(), metadata(context, &fields, &root)?),
    ];
    let rest = fields.as_mapping().into_iter().flat_map(|all| all.entries.clone());
    let body = Value::object(head.into_iter().chain(rest.filter(|(key, _)| &**key != "metadata")));
    manifest::admit(context, &Path::default(), Object { body, ignored })
}

/// What a reference to one instance gives.
pub fn attributes(query: &Query<'_>) -> Result<Value, Fault> {
    let name = &*query.name.kind;
    let root = types::find(name).and_then(|ty| Block::root(name, ty));
    let root = root.ok_or_else(|| format!("`{name}` does not stand for a Kubernetes object"))?;
    Ok(attributes::of(query.arguments, &root, query.external))
}

/// The unversioned autoscaler picks its API version by the blocks that it has.
fn version_sent(
    ty: &'static ResourceType,
    name: &str,
    arguments: &Value,
) -> Result<&'static ResourceType, Stop> {
    let spec = arguments.get("spec").filter(|_| name == "kubernetes_horizontal_pod_autoscaler");
    let Some(spec) = spec else { return Ok(ty) };
    let spec = blocks::first(&blocks::as_sequence(spec))?;
    let newer = ["metric", "behavior"].iter().filter_map(|block| spec.get(block));
    let newer = blocks::concatenated(&newer.map(blocks::as_sequence).collect::<Vec<_>>());
    let first = blocks::first(&newer)?;
    match first.null_test().as_bool().filter(|_| spec.as_unknown().is_none()) {
        Some(true) => Ok(ty),
        Some(false) => {
            Ok(types::find("kubernetes_horizontal_pod_autoscaler_v2beta2").unwrap_or(ty))
        }
        None => Err(blocks::needs_count(if spec.as_unknown().is_some() { &spec } else { &newer })),
    }
}

/// With a name or a prefix for one, and with a namespace if the kind has one.
fn metadata(context: &mut Context<'_>, fields: &Value, root: &Block) -> Result<Value, Stop> {
    let metadata = &fields.get("metadata").cloned().unwrap_or(Value::NULL);
    let place = Path::of(&["metadata"]);
    if metadata.as_unknown().is_some() {
        return Err(blocks::needs_count(metadata));
    }
    match (metadata.get("name"), metadata.get("generateName")) {
        (Some(_), Some(prefix)) if prefix.as_unknown().is_some() => {
            return Err(Stop::NeedsKnown { value: prefix.clone(), what: "how it is named" });
        }
        (None, None) => {
            let error = Diagnostic::error(Code::InvalidConfiguration, "`metadata` needs a `name`");
            return Err(context.fail(&place, error));
        }
        _ => {}
    }
    if !root.is_namespaced() || metadata.get("namespace").is_some() {
        return Ok(metadata.clone());
    }
    let namespace = context.default_namespace;
    let message = format!("the namespace is empty, which Terraform rejects; using `{namespace}`");
    let warning = Diagnostic::warning(Code::MissingNamespace, message).hint("set `namespace`");
    context.report(&place.join("namespace"), warning);
    metadata.with(&["namespace"], Some(namespace.into())).ok_or(Stop::Failed)
}
