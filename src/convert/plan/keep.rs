//! Why a block stays in Terraform.

use super::pass::Lowered;
use super::secret_cause::{self, Store};
use super::{SecretMode, Settings};
use crate::base::sorted::SortedSet;
use crate::convert::kubernetes::GroupKind;
use crate::convert::providers::foreign::{Foreign, unknowns_in};
use crate::convert::providers::{Family, Keep, Payload, Stop};
use crate::convert::secrets::is_typed_secret;
use crate::terraform::address::{Address, without_keys};
use crate::terraform::config::Mode;
use crate::terraform::eval::{BlockId, OutlineBlock};
use crate::terraform::value::{Formula, Operation, Referent, Value};

pub const REPETITION: &str = "its `count` or `for_each`";

/// A cause that needs no evaluation, so that no error in the block matters.
pub fn by_settings(block: &OutlineBlock<'_>, settings: &Settings) -> Option<Keep> {
    let resource = block.resource;
    // A block moves whole, so an instance's address names its block.
    if settings.keep.iter().any(|pattern| pattern.of_blocks().names(block.address.as_str())) {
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
    let stays = has_data
        && is_typed_secret(&resource.name.kind)
        && settings.secret_mode(&block.address) == SecretMode::Keep;
    stays.then(|| secret_cause::keep(&[], &block.address, Store::MayServeIt, settings))
}

/// Why an instance cannot move, with the value that is to blame.
pub fn by_outcome(lowered: &Lowered, settings: &Settings) -> Option<(Keep, Value)> {
    let secret = match &lowered.outcome {
        Ok(payload) => {
            Some(payload.content()).filter(Value::holds_secret).map(|it| secret_parts(&it))
        }
        Err(Stop::NeedsKnown { value, .. }) if value.holds_secret() => Some(value.clone()),
        Err(_) => None,
    };
    if let Some(secret) = secret
        && let Some(block) = lowered.address.as_ref().map(Address::block)
        && settings.secret_mode(&block) != SecretMode::Values
    {
        let instances = std::slice::from_ref(lowered);
        return Some((secret_cause::keep(instances, &block, Store::MayServeIt, settings), secret));
    }
    apart_from_secrets(lowered, settings)
}

/// Why an instance could not move even with each of its secrets as a required value.
pub fn apart_from_secrets(lowered: &Lowered, settings: &Settings) -> Option<(Keep, Value)> {
    let conditions = lowered.conditions();
    let reach = conditions.reach();
    let cause = match &lowered.outcome {
        Err(Stop::Kept(keep)) => (keep.clone(), Value::NULL),
        _ if !reach.externals.is_empty() || conditions.holds_secret() => {
            (for_unknown(REPETITION, &conditions), conditions)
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
            )
            .for_secret(),
            Value::NULL,
        ),
        Ok(Payload::Object(object)) => {
            (super::argocd::keep_project(object, settings)?, Value::NULL)
        }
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
    let reach = deciding(value).reach();
    if let Some(external) = reach.externals.first() {
        let resource = external.referent.as_resource();
        let is_kubernetes = resource.is_some_and(|name| {
            name.mode == Mode::Managed && Family::of_kind(&name.kind).is_some()
        });
        if value.holds_secret() && is_kubernetes {
            return Keep::new(
                format!("{what} cannot be told, since a secret is mixed with what is not known"),
                "give --var-file or --var, or pass the secret on its own",
            )
            .for_secret();
        }
        let way_forward = match external.referent {
            Referent::Workspace | Referent::Applying => {
                return Keep::new(format!("{what} waits on {external}"), "give --workspace");
            }
            Referent::Module(_) if what == REPETITION => {
                "run `terraform get` to install that module, or give --state"
            }
            Referent::Module(_) => "run `terraform get` to install that module",
            _ if external.referent.is_data_source("helm_template") => {
                "write it as a `helm_release`, or give --state if the chart renders no secret"
            }
            _ if what == REPETITION || external.referent.is_data_source("http") => {
                "give --state with a state that has it, or take it from a variable or a file"
            }
            _ => "take it from a variable or a file",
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
        _ if value.holds_secret() => Keep::new(
            format!("{what} waits on {}, which may be secret", variables.join(" and ")),
            "give --var-file or --var, and list a harmless variable under `not_secret`",
        ),
        _ => Keep::new(
            format!("{what} waits on {}", variables.join(" and ")),
            "give --var-file or --var",
        ),
    }
}

/// Of a `concat`, only the lists that are not known decide how long it is.
fn deciding(value: &Value) -> Value {
    match value.formula() {
        Some(Formula::Call(Operation::Concat, lists))
            if lists.iter().any(|it| it.as_unknown().is_some()) =>
        {
            Value::tuple(lists.iter().filter(|it| it.as_unknown().is_some()).map(deciding))
        }
        Some(Formula::Convert(inner)) => deciding(inner),
        _ => value.clone(),
    }
}

/// The namespaces and kinds that what stays in Terraform cannot be created without.
#[derive(Default)]
pub struct Foundations<'a> {
    namespaces: rustc_hash::FxHashSet<Value>,
    kinds: SortedSet<GroupKind>,
    /// Those of the blocks of which nothing more can be told.
    words: SortedSet<&'a str>,
}

/// What kept blocks that cannot be read refer to or depend on.
#[derive(Default)]
pub struct Named {
    pub by_any: SortedSet<BlockId>,
    pub by_foreign: SortedSet<BlockId>,
}

impl<'a> Foundations<'a> {
    pub fn add_foreign(&mut self, foreign: &'a Foreign) {
        self.words.extend(foreign.words.iter().chain(&foreign.unknowns).map(String::as_str));
    }

    pub fn namespaces(&self) -> impl Iterator<Item = &Value> {
        self.namespaces.iter()
    }

    pub fn kinds(&self) -> impl Iterator<Item = &GroupKind> {
        self.kinds.iter()
    }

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
            payload
                .and_then(Payload::as_object)
                .map(crate::convert::kubernetes::Object::group_kind),
        );
    }

    /// `lowered` is an instance of `block`.
    pub fn hold(&self, block: BlockId, lowered: &Lowered, named: &Named) -> Option<Keep> {
        let object = lowered.outcome.as_ref().ok()?.as_object()?;
        let is_said = |word: &str| self.words.contains(word);
        let name = object.name()?;
        let is_named = match name.as_str() {
            Some(name) => is_said(name),
            None => unknowns_in(name).iter().any(|unknown| is_said(unknown)),
        };
        let is_mentioned = is_named || named.by_foreign.contains(&block);
        let (what, is_needed) = match object.defined_kind() {
            Some(kind) => {
                let is_used = is_said(&kind.kind) && is_said(&kind.group);
                ("CRD", is_mentioned || is_used || self.kinds.contains(&kind))
            }
            None if object.is("", "Namespace") => {
                let is_used = named.by_any.contains(&block) || self.namespaces.contains(name);
                ("Namespace", is_mentioned || is_used)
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
