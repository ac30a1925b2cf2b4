//! `kubectl_manifest`, and the data sources of its provider.

mod attributes;
mod documents;
mod glob;
#[cfg(test)]
mod tests;

pub use attributes::attributes;
pub use documents::{data, resolves};

use std::convert::Infallible;

use super::manifest::{self, Sender, ignored, intake};
use super::{Context, Stop};
use crate::base::diagnostic::{Code, Diagnostic, Fault};
use crate::convert::kubernetes::{Catalog, Object, Scope};
use crate::terraform::value::{Path, PathStep, Type, Value};
use crate::terraform::yaml::{self, Dialect, Documents};

pub(super) const ARGUMENTS: [&str; 16] = [
    "apply_only",
    "delete_cascade",
    "field_manager",
    "force_conflicts",
    "force_new",
    "ignore_fields",
    "override_namespace",
    "sensitive_fields",
    "server_side_apply",
    "timeouts",
    "upgrade_api_version",
    "validate_schema",
    "wait",
    "wait_for",
    "wait_for_rollout",
    "yaml_body",
];

/// The object, with the repairs that need no catalog.
pub fn read(context: &mut Context<'_>) -> Result<Object, Stop> {
    intake::check_arguments(context, &ARGUMENTS);
    warn_of_lifecycle(context);

    let text = intake::argument(context, Sender::Kubectl)?;
    let place = Path::of(&["yaml_body"]);
    let documents = parse(&text).map_err(|fault| {
        let code = if fault.code == Code::Limit { Code::Limit } else { Code::InvalidManifest };
        context.fail(&place, Diagnostic::error(code, format!("`yaml_body`: {}", fault.message)))
    })?;
    if yaml::is_only_for_terraform(&text, &documents.first) {
        return Err(Stop::NeedsKnown { value: text, what: "how its YAML is read" });
    }
    if documents.more {
        let message = "the provider applies only the first document, so the others are left out";
        let hint = "split the text with `kubectl_file_documents`, and use `for_each`";
        context.report(&place, Diagnostic::warning(Code::ProviderQuirk, message).hint(hint));
    }

    let mut object = intake::object(context, Sender::Kubectl, &documents.first)?;
    intake::warn_of_waiting(context, "wait_for", &object);
    let namespace = namespace(&context.arguments, &object.body);
    object.set(&["metadata", "namespace"], namespace);
    object.ignored = ignored::listed(context, "ignore_fields", &object)?;
    for field in ignored::listed(context, "sensitive_fields", &object)? {
        object.body = marked(&object.body, &field.0);
    }
    intake::complete(context, Sender::Kubectl, object)
}

/// Gives the object its scope, and checks it against its schema.
pub fn finish(
    context: &mut Context<'_>,
    mut object: Object,
    catalog: &Catalog,
) -> Result<Object, Stop> {
    // An override is set for a whole bundle, so on a cluster-scoped object it is no mistake.
    if context.arguments.get("override_namespace").is_some()
        && catalog.scope(&object.group_kind()) == Some(Scope::Cluster)
    {
        object.set(&["metadata", "namespace"], None);
    }
    manifest::finish_for(context, Sender::Kubectl, object, catalog)
}

fn parse(text: &Value) -> Result<Documents, Fault> {
    yaml::read(&text.convert(&Type::String)?, Dialect::Kubectl)
}

/// `override_namespace` if it is set, or else the manifest's own.
fn namespace(arguments: &Value, manifest: &Value) -> Option<Value> {
    let own = manifest.part(&Path::of(&["metadata", "namespace"])).unwrap_or(Value::NULL);
    let given = intake::optional(arguments, "override_namespace").unwrap_or(Value::NULL);
    let Ok(chosen) = given.map_branches::<Infallible>(&mut |given| {
        Ok(if given.is_null() || given.as_str() == Some("") { &own } else { given }.clone())
    });
    Some(chosen).filter(|chosen| !chosen.is_null())
}

fn warn_of_lifecycle(context: &mut Context<'_>) {
    let differences = [
        ("force_new", "changes are applied in place", "Replace=true,Force=true"),
        ("apply_only", "pruning may delete the object", "Prune=false,Delete=false"),
    ];
    for (name, effect, option) in differences {
        let given = context.arguments.get(name).and_then(|it| it.convert(&Type::Bool).ok());
        if given.is_some_and(|given| given.as_bool() != Some(false)) {
            let message = format!("`{name}` is not carried over, so {effect}");
            let hint =
                format!("if that matters, annotate it `argocd.argoproj.io/sync-options: {option}`");
            let warning = Diagnostic::warning(Code::NoCounterpart, message).hint(hint);
            context.report(&Path::of(&[name]), warning);
        }
    }
}

/// The value, with the part at `steps` marked as sensitive. Where the structure on the way is not
/// known, all of that is marked.
fn marked(value: &Value, steps: &[PathStep]) -> Value {
    let Some((step, rest)) = steps.split_first().filter(|_| value.as_unknown().is_none()) else {
        return value.clone().sensitive_if(true);
    };
    let part = |is_named: bool, part: &Value| {
        Ok::<_, Infallible>(if is_named { marked(part, rest) } else { part.clone() })
    };
    let Ok(result) = match step {
        PathStep::Key(name) => value.map_values(&mut |key, entry| part(key == Some(name), entry)),
        PathStep::Index(index) => value.map_items(&mut |at, item| part(at == Some(*index), item)),
        PathStep::Every => value.map_items(&mut |_, item| part(true, item)),
    };
    result
}
