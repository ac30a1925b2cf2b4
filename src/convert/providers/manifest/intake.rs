//! From a resource's arguments to an object of a known kind.

use super::{Sender, ignored, invalid, nulls};
use crate::base::diagnostic::{Code, Diagnostic, did_you_mean};
use crate::convert::kubernetes::{self, Object, Obstacle, Upgrade};
use crate::convert::providers::{Context, Keep, Stop};
use crate::convert::secrets;
use crate::terraform::value::{Formula, Operation, Path, Value};

/// Warns of an argument that a later provider may have, or that is a slip.
pub fn check_arguments(context: &mut Context<'_>, known: &[&str]) {
    let arguments = context.arguments.clone();
    let names = arguments.as_mapping().into_iter().flat_map(|all| all.entries.keys());
    for name in names.filter(|name| !known.contains(&&***name)) {
        let suggestion = did_you_mean(name, known.iter().copied());
        let message = format!("the argument `{name}` is not known, and is left out{suggestion}");
        context.report(&Path::of(&[name]), Diagnostic::warning(Code::UnknownArgument, message));
    }
}

/// Says nothing of the kinds whose readiness Argo CD is known to wait for by itself.
pub fn warn_of_waiting(context: &mut Context<'_>, name: &str, object: &Object) {
    const WITH_HEALTH_CHECK: [&str; 9] = [
        "Certificate.cert-manager.io",
        "ClusterIssuer.cert-manager.io",
        "ClusterSecretStore.external-secrets.io",
        "DaemonSet.apps",
        "Deployment.apps",
        "ExternalSecret.external-secrets.io",
        "Issuer.cert-manager.io",
        "SecretStore.external-secrets.io",
        "StatefulSet.apps",
    ];
    let given = context.arguments.get(name);
    if given.is_some_and(|given| given.as_items().is_none_or(|blocks| !blocks.is_empty()))
        && !WITH_HEALTH_CHECK.contains(&object.group_kind().to_string().as_str())
    {
        let message = format!("`{name}` has no counterpart: a wave waits for health instead");
        let hint = "if Argo CD has no health check for this kind, add one to argocd-cm";
        let warning = Diagnostic::warning(Code::NoCounterpart, message).hint(hint);
        context.report(&Path::of(&[name]), warning);
    }
}

/// An argument that is not null, with the mark on all the arguments.
pub fn optional(arguments: &Value, name: &str) -> Option<Value> {
    Some(arguments.get(name)?.clone().sensitive_if(arguments.is_sensitive()))
}

/// The argument that holds the object.
pub(in crate::convert::providers) fn argument(
    context: &mut Context<'_>,
    sender: Sender,
) -> Result<Value, Stop> {
    let name = sender.argument();
    optional(&context.arguments, name).ok_or_else(|| {
        context.fail(&Path::of(&[name]), invalid(format!("the argument `{name}` is required")))
    })
}

/// Checks that a value has the shape of an object, and removes its nulls.
pub(in crate::convert::providers) fn object(
    context: &mut Context<'_>,
    sender: Sender,
    manifest: &Value,
) -> Result<Object, Stop> {
    let mut fail = |keys: &[&str], error| context.fail(&sender.place(&Path::of(keys)), error);
    let body = nulls::removed(&known_shape(manifest, "its kind")?, sender);
    if body.as_mapping().is_none() {
        let error = invalid(format!("a manifest must be an object, not {}", body.describe()));
        let hint = match body.as_items() {
            Some(_) => "give each object its own instance, with `for_each`",
            None => "give it `apiVersion`, `kind` and `metadata`",
        };
        return Err(fail(&[], error.hint(hint)));
    }
    let absent = |within: &Value, name: &str| {
        let keys = within.as_mapping().into_iter().flat_map(|all| all.entries.keys());
        let slip = crate::base::diagnostic::closest(name, keys.map(|key| &**key));
        let slip = slip.filter(|slip| *slip != name && !body.is_sensitive());
        let error = invalid(format!("the manifest needs `{name}`, as a string"));
        slip.map_or(error.clone(), |slip| error.hint(format!("rename `{slip}` to `{name}`")))
    };
    for name in ["apiVersion", "kind"] {
        match body.get(name) {
            Some(value) if value.as_str().is_some_and(|text| !text.is_empty()) => {}
            Some(value) if value.as_unknown().is_some() => return Err(needs(value, "its kind")),
            _ => return Err(fail(&[name], absent(&body, name))),
        }
    }
    let mut object = Object { body: body.clone(), ignored: Vec::new() };
    if object.kind().ends_with("List") && body.get("items").is_some() {
        let error = invalid("the provider cannot apply a List");
        return Err(fail(&["kind"], error.hint("use `for_each` over its items")));
    }
    let metadata = known_shape(body.get("metadata").unwrap_or(&Value::NULL), "its name")?;
    let is_given = |name| metadata.get(name).is_some_and(|name| name.as_str() != Some(""));
    if !is_given("name") && !is_given("generateName") {
        return Err(fail(&["metadata"], absent(&metadata, "name").hint("set `metadata.name`")));
    }
    object.set(&["metadata"], Some(metadata.clone()));
    for name in ["name", "namespace"].into_iter().filter(|name| !is_given(name)) {
        object.set(&["metadata", name], None);
    }
    Ok(object)
}

/// All that is left to do without a catalog.
pub(in crate::convert::providers) fn complete(
    context: &mut Context<'_>,
    sender: Sender,
    mut object: Object,
) -> Result<Object, Stop> {
    let kind = object.group_kind();
    // A custom kind without a status subresource stores the status that kubectl sends.
    if sender == Sender::Manifest || kubernetes::is_built_in(&kind) {
        object.set(&["status"], None);
    }
    if kind.is_crd() {
        for keys in [&["spec", "group"][..], &["spec", "names", "kind"], &["spec", "scope"]] {
            let mut along = (1..=keys.len()).filter_map(|depth| object.body.at(&keys[..depth]));
            if let Some(unknown) = along.find(|part| part.as_unknown().is_some()) {
                return Err(needs(unknown, "the kind that it defines"));
            }
        }
    }
    object.ignored.extend(ignored::by_lifecycle(context, sender));
    let mut object = admit(context, &sender.place(&Path::default()), object)?;
    if kubernetes::repair_crd(&mut object) {
        let message = "this CRD says `v1` but has the shape of `v1beta1`; it is rewritten";
        let hint = "list `spec.versions`, each with a `schema.openAPIV3Schema`";
        let warning = Diagnostic::warning(Code::CrdV1beta1Fields, message).hint(hint);
        context.report(&sender.place(&Path::of(&["spec", "version"])), warning);
    }
    ignored::spell_out(&mut object);
    Ok(object)
}

/// What any object goes through, whichever resource made it: it is moved off a removed API, kept
/// if Argo CD cannot sync it, tidied, and searched for secrets. `at` is its place in the arguments.
pub fn admit(context: &mut Context<'_>, at: &Path, mut object: Object) -> Result<Object, Stop> {
    let place = |inside: &Path| Path([&at.0[..], &inside.0[..]].concat());
    if let Some(obstacle) = kubernetes::cannot_sync(&object) {
        if let Obstacle::Hook(annotation) = obstacle {
            let message = format!("`{annotation}` would make this object a hook");
            let warning = Diagnostic::warning(Code::HelmHook, message).hint(obstacle.way_forward());
            context.report(&place(&Path::of(&["metadata", "annotations", annotation])), warning);
        }
        return Err(Stop::Kept(Keep::new(obstacle.cause(), obstacle.way_forward())));
    }
    let version = place(&Path::of(&["apiVersion"]));
    match kubernetes::upgrade(&mut object) {
        Upgrade::Current => {}
        Upgrade::Done(warning) => context.report(&version, warning),
        Upgrade::Impossible(error) => return Err(context.fail(&version, error)),
    }
    kubernetes::tidy(&mut object);
    if !object.is_secret() {
        for path in secrets::possible_secrets(&object.body) {
            let message = format!("`{path}` looks like a secret, and would be written to git");
            let hint = "move it to a Secret, or wrap it in `sensitive()`";
            context.report(
                &place(&path),
                Diagnostic::warning(Code::PossibleSecret, message).hint(hint),
            );
        }
    }
    Ok(object)
}

/// The value, unless it is not known which entries it has.
fn known_shape(value: &Value, what: &'static str) -> Result<Value, Stop> {
    match value.formula() {
        None => Ok(value.clone()),
        Some(Formula::Conditional(..) | Formula::Call(..)) => Err(needs(value, what)),
        Some(_) => value.spelled_out().ok_or_else(|| needs(value, what)),
    }
}

fn needs(value: &Value, what: &'static str) -> Stop {
    Stop::NeedsKnown { value: deciding(value), what }
}

/// The least that must become known to tell the value's shape, so that other variables stay live.
fn deciding(value: &Value) -> Value {
    match value.formula() {
        Some(Formula::Conditional(condition, ..)) => condition.clone(),
        Some(Formula::Call(Operation::Merge, parts)) => {
            Value::tuple(parts.iter().filter(|part| part.as_unknown().is_some()).map(deciding))
        }
        _ => value.clone(),
    }
}
