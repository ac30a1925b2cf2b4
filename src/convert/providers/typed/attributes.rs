//! What a reference to a typed resource gives after `terraform apply`.
//!
//! Nothing here is an error: lowering the resource reports what is wrong with its arguments.

use std::convert::Infallible;

use super::binding::{Argument, Block, Fallback, Fate};
use super::provider::{Form, Nesting};
use super::scalar::{is_blank, zero_of};
use super::{blocks, quantity};
use crate::convert::kubernetes::Schema;
use crate::terraform::value::{Entries, Formula, MappingKind, Operation, PathStep, Type, Value};

pub(super) fn of(arguments: &Value, root: &Block, external: &Value) -> Value {
    let state = block(arguments, root, external);
    let Some(mapping) = state.as_mapping() else { return state };
    let mut entries = mapping.entries.clone();
    if let Some(id) = id(&entries, root) {
        entries.insert("id".into(), id);
    }
    // A controller adds the token.
    if entries.get("type").and_then(Value::as_str) == Some("kubernetes.io/service-account-token") {
        entries.insert("data".into(), external.unknown_part(&"data".into()).sensitive_if(true));
    }
    Value::mapping(mapping.kind.clone(), entries).sensitive_if(state.is_sensitive())
}

fn id(state: &Entries, root: &Block) -> Option<Value> {
    let metadata = blocks::first(&blocks::as_sequence(state.get("metadata")?)).ok()?;
    let part = |name| Some(metadata.get(name)?.clone().sensitive_if(metadata.is_sensitive()));
    if root.is_namespaced() {
        Some(Value::text([part("namespace")?, "/".into(), part("name")?]))
    } else {
        part("name")
    }
}

fn block(given: &Value, block: &Block, external: &Value) -> Value {
    blocks::map_branches(given, |branch| {
        let Some(mapping) = branch.as_mapping() else { return branch.clone() };
        let attributes = block.arguments().iter().map(|argument| {
            let value = attribute(&mapping.entries, argument, external);
            (argument.key.clone(), value.sensitive_if(argument.declared.is_sensitive()))
        });
        // Open, since other versions of the provider have other attributes.
        Value::mapping(MappingKind::open(external.clone()), attributes.collect())
    })
}

fn attribute(siblings: &Entries, argument: &Argument, external: &Value) -> Value {
    let given = &siblings.get(&argument.key).cloned().unwrap_or(Value::NULL);
    let assigned = || external.unknown_part(&PathStep::from(&argument.key));
    let ty = match (&argument.declared.form, &argument.block) {
        (Form::Value(ty), _) => ty,
        (Form::Nested(Nesting::Object, _), Some(inner)) => {
            let first = blocks::first(&blocks::as_sequence(given));
            return block(first.as_ref().unwrap_or(given), inner, &assigned());
        }
        (Form::Nested(..), Some(inner)) if !given.is_null() => {
            return list_of_blocks(given, inner, &assigned());
        }
        (Form::Nested(Nesting::Objects, _), _) => return Value::NULL,
        (Form::Nested(..), _) => return Value::tuple([]),
    };
    if argument.declared.is_write_only() {
        return Value::null(ty.clone());
    }
    let default = match argument.fallback {
        Some(
            Fallback::Sent(default)
            | Fallback::SentIfFilled(default)
            | Fallback::LeftToServer(default),
        ) => Some(Value::from(default)),
        None if &*argument.key == "target_port" => siblings.get("port").cloned(),
        None => None,
    };
    let server_fills = !matches!(argument.fallback, Some(Fallback::Sent(_)));
    let value = match default {
        Some(default) if given.as_str() == Some("") && server_fills => default,
        Some(default) => given.or_default(default),
        None if argument.declared.is_computed() && is_unset(given) => Value::unknown(
            ty.clone(),
            Formula::Index(external.clone(), argument.key.clone().into()),
        ),
        None if given.is_null() => zero_of(ty),
        None => given.clone(),
    };
    as_stored(value.convert(ty).unwrap_or(value), argument)
}

fn list_of_blocks(given: &Value, inner: &Block, assigned: &Value) -> Value {
    let all = blocks::as_sequence(given);
    let Ok(states) = all.map_items::<Infallible>(&mut |index, item| {
        let external = if let Some(index) = index {
            assigned.unknown_part(&index.into())
        } else {
            let position =
                Value::call(Operation::Index, Type::Number, vec![all.clone(), item.clone()]);
            Value::unknown(Type::Dynamic, Formula::Index(assigned.clone(), position))
        };
        Ok(block(item, inner, &external))
    });
    states
}

/// For an argument that the server may assign, `""` and `0` ask it to.
fn is_unset(given: &Value) -> bool {
    is_blank(given) && given.as_mapping().is_none() && given.as_bool().is_none()
}

/// With quantities in canonical form, and without null map values.
fn as_stored(value: Value, argument: &Argument) -> Value {
    let Fate::Field(field) = &argument.fate else { return value };
    let stored = |value: &Value, schema: &Schema| {
        let text = value.as_str().filter(|_| matches!(schema, Schema::Quantity));
        let canonical = text.and_then(quantity::canonical).map(Value::from);
        canonical.map_or_else(|| value.clone(), |text| text.sensitive_if(value.is_sensitive()))
    };
    let (Some(mapping), Schema::Map(element)) = (value.as_mapping(), &field.schema) else {
        return stored(&value, &field.schema);
    };
    let present = mapping.entries.iter().filter(|(_, item)| !item.is_null());
    let entries = present.map(|(key, item)| (key.clone(), stored(item, element)));
    Value::mapping(mapping.kind.clone(), entries.collect()).sensitive_if(value.is_sensitive())
}
