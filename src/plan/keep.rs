//! Why a block stays in Terraform.

use std::collections::BTreeSet;

use super::pass::Lowered;
use super::{SecretMode, Settings, names};
use crate::eval::OutlineBlock;
use crate::kubernetes::GroupKind;
use crate::lower::{Keep, Payload, Stop, is_typed_secret};
use crate::value::Value;

/// A cause that needs no evaluation, so that no error in the block matters.
pub fn by_settings(block: &OutlineBlock<'_>, settings: &Settings) -> Option<Keep> {
    let resource = block.resource;
    // A block moves whole, so an instance's address names its block.
    if settings.keep.iter().any(|pattern| names(&without_keys(pattern), &block.address)) {
        return Some(Keep::new("`keep` names it", "take it out of `keep` to move it"));
    }
    if !resource.provisioners.is_empty() {
        return Some(Keep::new(
            "it has a provisioner, which Argo CD cannot run",
            "move the provisioner to a `terraform_data` resource",
        ));
    }
    let has_data = resource
        .body
        .attributes
        .iter()
        .any(|attribute| attribute.name.contains("data") && &*attribute.name != "metadata");
    (settings.secrets == SecretMode::Keep && is_typed_secret(&resource.name.kind) && has_data)
        .then(for_secret)
}

/// `module.a["x"].b.c[0]` as `module.a.b.c`.
pub fn without_keys(address: &str) -> String {
    let (mut plain, mut depth, mut quoted, mut escaped) = (String::new(), 0_usize, false, false);
    for character in address.chars() {
        match character {
            _ if std::mem::take(&mut escaped) => {}
            '\\' if quoted => escaped = true,
            '"' if depth > 0 => quoted = !quoted,
            _ if quoted => {}
            '[' => depth += 1,
            ']' => depth = depth.saturating_sub(1),
            _ if depth == 0 => plain.push(character),
            _ => {}
        }
    }
    plain
}

fn for_secret() -> Keep {
    Keep::new(
        "it carries a secret",
        "give --secrets external-secrets or --secrets values to move it",
    )
}

/// Why an instance cannot move, with the value that is to blame.
pub fn by_outcome(lowered: &Lowered, settings: &Settings) -> Option<(Keep, Value)> {
    let conditions = lowered.conditions();
    let keeps_secrets = settings.secrets != SecretMode::Values;
    let reach = conditions.reach();
    let cause = match &lowered.outcome {
        Err(Stop::Kept(keep)) => (keep.clone(), Value::NULL),
        Ok(payload) if keeps_secrets && payload.content().holds_secret() => {
            (for_secret(), secret_parts(&payload.content()))
        }
        Err(Stop::NeedsKnown { value, .. }) if value.holds_secret() && keeps_secrets => {
            (for_secret(), value.clone())
        }
        _ if !reach.externals.is_empty() || conditions.holds_secret() => {
            (for_unknown("its `count` or `for_each`", &conditions), conditions)
        }
        Err(Stop::NeedsKnown { value, what }) => (for_unknown(what, value), value.clone()),
        // It would not have come to this with the values that Terraform runs with, or would have.
        Err(Stop::Failed) if !lowered.guards.is_empty() => {
            (for_unknown("whether it is valid", &conditions), conditions)
        }
        Ok(payload) if payload.content().holds_known_secret() => (
            Keep::new(
                "a secret in it cannot be made a chart value",
                "mark only the secret's own text as sensitive",
            ),
            Value::NULL,
        ),
        Ok(_) | Err(Stop::Failed) => return None,
    };
    Some(cause)
}

fn secret_parts(value: &Value) -> Value {
    match value.as_unknown() {
        Some(_) => value.clone(),
        None => Value::tuple(
            value.parts().into_iter().filter(|part| part.holds_secret()).map(secret_parts),
        ),
    }
}

/// `what` cannot be told, or written for Helm, without `value`.
pub fn for_unknown(what: &str, value: &Value) -> Keep {
    let reach = value.reach();
    if let Some(external) = reach.externals.first() {
        let way_forward = if external.name.starts_with("module.") {
            "run `terraform get` to install that module, or give --state"
        } else {
            "give --state, or take it from a variable"
        };
        return Keep::new(
            format!(
                "{what} waits on {}, which only Terraform can read",
                without_keys(&external.to_string())
            ),
            way_forward,
        );
    }
    let variables: Vec<String> = reach.variables.iter().map(|name| format!("var.{name}")).collect();
    match variables.as_slice() {
        [] => {
            Keep::new(format!("{what} is known only when Terraform runs"), "write it as a constant")
        }
        _ => Keep::new(
            format!("{what} waits on {}", variables.join(" and ")),
            "give --var-file or --var",
        ),
    }
}

/// The namespaces and kinds that what stays in Terraform cannot be created without.
#[derive(Default)]
pub struct Foundations {
    namespaces: rustc_hash::FxHashSet<Value>,
    kinds: BTreeSet<GroupKind>,
}

impl Foundations {
    pub fn add(&mut self, kept: &Lowered) {
        let arguments = &kept.arguments;
        let metadata = arguments
            .get("metadata")
            .map(|blocks| blocks.as_items().and_then(<[_]>::first).unwrap_or(blocks));
        let written = [metadata, arguments.at(&["manifest", "metadata"]), Some(arguments)]
            .into_iter()
            .flatten()
            .find_map(|holder| holder.get("namespace"));
        let payload = kept.outcome.as_ref().ok();
        self.namespaces.extend(payload.and_then(Payload::namespace).or(written).cloned());
        self.kinds.extend(
            payload.and_then(Payload::as_object).map(crate::kubernetes::Object::group_kind),
        );
    }

    /// `is_named` says that a kept block refers to this one or depends on it.
    pub fn hold(&self, lowered: &Lowered, is_named: bool) -> Option<Keep> {
        let object = lowered.outcome.as_ref().ok()?.as_object()?;
        let (what, is_needed) = match object.defined_kind() {
            Some(kind) => ("CRD", self.kinds.contains(&kind)),
            None if object.group_kind().is("", "Namespace") => {
                ("Namespace", is_named || self.namespaces.contains(object.name()?))
            }
            None => return None,
        };
        let cause = format!("it holds a {what} that a kept resource needs");
        is_needed.then(|| Keep::new(cause, "move that resource, and this one moves with it"))
    }
}

pub fn for_argocd() -> Keep {
    Keep::new(
        "Argo CD, or a chart that it needs in order to run, depends on it",
        "remove that dependency if it is not real",
    )
}
