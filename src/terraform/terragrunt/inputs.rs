//! From `inputs` to the values of variables. They travel as `TF_VAR_` text, so a string is parsed
//! if its variable needs a collection, and anything else becomes JSON text if it does not.

use super::lookups::written;
use crate::base::diagnostic::{Code, Fault};
use crate::base::secret_names::looks_secret;
use crate::base::sorted::SortedMap;
use crate::terraform::config::{Assigned, Module, Variable};
use crate::terraform::syntax::ast::{ExprKind, Name};
use crate::terraform::value::{Formula, Operation, Type, Value, json};

/// The inputs that the module declares.
pub(super) fn declared(given: &Value, module: &Module) -> Result<SortedMap<Name, Value>, Fault> {
    if !given.is_null() && given.as_mapping().is_none() && given.as_unknown().is_none() {
        return Err(Fault::new(Code::InvalidConfiguration, "`inputs` must be a map"));
    }
    let mut inputs = SortedMap::new();
    for (name, variable) in &module.variables {
        let value = match entry(given, name) {
            Entry::Is(value) => value,
            Entry::Absent => continue,
            // Only Terraform can tell whether the default holds.
            Entry::Unknown if variable.default.is_some() => {
                written(&format!("var.{name}"), Type::Dynamic)
                    .sensitive_if(looks_secret(name) || given.holds_secret())
            }
            Entry::Unknown => given.unknown_part(&name.into()).sensitive_if(looks_secret(name)),
        };
        if holds_failure(&value) {
            let message = format!(
                "the input `{name}` is a deep merge with a map that is known only when Terragrunt \
                 runs; use `merge`, or set it in one file"
            );
            return Err(Fault::new(Code::Terragrunt, message));
        }
        inputs.insert(name.clone(), value.sensitive_if(given.is_sensitive()));
    }
    Ok(inputs)
}

/// Whether the map is known to have an entry of this name.
pub(super) fn has(given: &Value, name: &str) -> bool {
    matches!(entry(given, name), Entry::Is(_))
}

enum Entry {
    Is(Value),
    Absent,
    Unknown,
}

/// A merge with a map that is not known still settles the entries that come after that map.
fn entry(map: &Value, name: &str) -> Entry {
    match map.formula() {
        None => {
            let value = map.as_mapping().and_then(|map| map.entries.get(name));
            value.cloned().map_or(Entry::Absent, Entry::Is)
        }
        Some(Formula::Call(Operation::Merge, maps)) => {
            let mut entries = maps.iter().rev().map(|map| entry(map, name));
            entries.find(|entry| !matches!(entry, Entry::Absent)).unwrap_or(Entry::Absent)
        }
        Some(_) => Entry::Unknown,
    }
}

fn holds_failure(value: &Value) -> bool {
    value.is_failure()
        || value.as_unknown().is_none() && value.parts().into_iter().any(holds_failure)
}

pub(super) fn as_passed(variable: &Variable, value: &Value) -> Assigned {
    if value.is_null() {
        return Assigned::Value(value.clone());
    }
    let is_text = value.ty() == Type::String;
    let encoded = json::encode(value).ok();
    if value.is_wholly_known() && !value.holds_secret() {
        if let Some(text) = value.as_str() {
            return Assigned::Text(text.to_owned());
        }
        // Terragrunt escapes what Terraform would take for an interpolation, unless it is escaped.
        if let Some(text) = encoded.as_ref().and_then(Value::as_str) {
            return Assigned::Text(text.replace("$${", "${").replace("${", "$${"));
        }
    }
    let passed = match (takes_text(variable), encoded) {
        (true, Some(encoded)) if !is_text && value.as_unknown().is_none() => encoded,
        (false, _) if is_text => match value.as_str().map(json::decode) {
            Some(decoded) => decoded.unwrap_or_else(|_| value.clone()),
            None => Value::call(Operation::JsonDecode, Type::Dynamic, vec![value.clone()]),
        },
        _ => value.clone(),
    };
    Assigned::Value(passed.sensitive_if(value.is_sensitive()))
}

/// Whether Terraform takes the text of `TF_VAR_` as it is.
fn takes_text(variable: &Variable) -> bool {
    match variable.constraint.as_ref().map(|constraint| &constraint.bare().kind) {
        None => true,
        Some(ExprKind::Variable(name)) => matches!(&**name, "string" | "number" | "bool"),
        Some(_) => false,
    }
}
