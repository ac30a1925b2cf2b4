//! What a reference to a `kubernetes_manifest` gives after `terraform apply`.
//!
//! Nothing here is an error: reading the resource reports what is wrong with its arguments.

use std::convert::Infallible;

use super::conform::conform;
use super::{Sender, intake, nulls};
use crate::base::diagnostic::Fault;
use crate::convert::kubernetes::{Object, SECRET_FIELDS, Schema};
use crate::terraform::eval::Query;
use crate::terraform::value::{Data, MappingKind, PathStep, Value};

pub fn attributes(query: &Query<'_>) -> Result<Value, Fault> {
    let manifest = intake::optional(query.arguments, "manifest").unwrap_or(Value::NULL);
    let external = query.external.unknown_part(&"object".into());
    let written = manifest.map_branches(&mut |branch| Ok::<_, Fault>(as_written(branch)))?;
    let stored =
        manifest.map_branches(&mut |branch| Ok::<_, Fault>(as_stored(branch, &external)))?;
    let entries = [("manifest".into(), written), ("object".into(), stored)];
    Ok(Value::mapping(MappingKind::open(query.external.clone()), entries.into_iter().collect()))
}

fn object(manifest: &Value) -> Object {
    Object { body: manifest.clone(), ignored: Vec::new() }
}

/// Whether the manifest may be a Secret's. One that is not known at all has no data to give away.
fn may_be_secret(manifest: &Value) -> bool {
    let is_undecided = |key| manifest.get(key).is_some_and(|value| value.as_unknown().is_some());
    let operands = manifest.formula().map(|formula| formula.operands()).unwrap_or_default();
    object(manifest).is_secret() || is_undecided("kind") || operands.into_iter().any(may_be_secret)
}

fn as_written(manifest: &Value) -> Value {
    if !may_be_secret(manifest) {
        return manifest.clone();
    } else if manifest.as_unknown().is_some() {
        return manifest.clone().sensitive_if(true);
    }
    let Ok(marked) = manifest.map_values::<Infallible>(&mut |key, entry| {
        Ok(entry.clone().sensitive_if(key.is_none_or(|key| SECRET_FIELDS.contains(&&**key))))
    });
    marked
}

fn as_stored(manifest: &Value, external: &Value) -> Value {
    let is_secret = may_be_secret(manifest);
    if manifest.as_mapping().is_none() {
        return external.clone().sensitive_if(is_secret || manifest.holds_secret());
    }
    let mut sent = object(&nulls::removed(&as_written(manifest), Sender::Manifest));
    let schema = Schema::built_in(sent.api_version(), sent.kind());
    sent.body =
        conform(&sent.body, &schema.unwrap_or_else(Schema::of_any_object), Sender::Manifest).0;
    // The server fills `data` from `stringData`, or with a token.
    if is_secret && (sent.body.get("data").is_none() || sent.body.get("stringData").is_some()) {
        sent.set(&["data"], Some(external.unknown_part(&"data".into()).sensitive_if(true)));
    }
    opened(&sent.body, external)
}

/// The value, with each attribute that it lacks, at any depth, being that of `external`.
fn opened(value: &Value, external: &Value) -> Value {
    let inner = |step: PathStep, part: &Value| match part.data() {
        Data::Mapping(_) | Data::Sequence(_) => opened(part, &external.unknown_part(&step)),
        _ => part.clone(),
    };
    let result = match value.data() {
        Data::Mapping(mapping) => {
            let entries = mapping.entries.iter();
            let entries = entries.map(|(key, entry)| (key.clone(), inner(key.into(), entry)));
            Value::mapping(MappingKind::open(external.clone()), entries.collect())
        }
        Data::Sequence(sequence) => {
            Value::tuple(sequence.items.iter().enumerate().map(|(at, item)| inner(at.into(), item)))
        }
        _ => value.clone(),
    };
    result.sensitive_if(value.is_sensitive())
}
