//! The arguments of `helm_release`: what becomes of each, and how to read them.

use crate::base::diagnostic::{Code, Diagnostic, did_you_mean};
use crate::convert::providers::{Context, Stop};
use crate::terraform::value::{Formula, Operation, Path, Type, Value};

const CREDENTIAL: &str =
    "Never written; the README names the repository that Argo CD needs access to";
const UPGRADE: &str = "Dropped: it steers how Helm installs or upgrades, and Argo CD syncs instead";
const WAIT: &str = "Dropped: Argo CD watches health and retries";
const SETTING: &str = "A generated values file; an integer stays a Helm parameter";
const SECRET: &str = "A secret: see `--secrets`";

/// Each argument of provider 2.x and 3.x, and what becomes of it.
pub const ARGUMENTS: &[(&str, &str)] = &[
    ("atomic", UPGRADE),
    ("chart", "The source's `chart`; a local chart is copied"),
    ("cleanup_on_fail", UPGRADE),
    ("create_namespace", "The sync option `CreateNamespace=true`"),
    ("dependency_update", "Dropped: Argo CD fetches missing dependencies"),
    ("description", "Dropped: Argo CD keeps no release record"),
    ("devel", "Without a version, pre-releases count too"),
    ("disable_crd_hooks", "Dropped: it has no effect since Helm 3"),
    ("disable_openapi_validation", UPGRADE),
    ("disable_webhooks", "A warning; the release stays if its chart is known to have a hook"),
    ("force_update", UPGRADE),
    ("keyring", "Dropped: see `verify`"),
    ("lint", UPGRADE),
    ("max_history", "Dropped: Argo CD keeps no release record"),
    ("name", "`helm.releaseName`"),
    ("namespace", "`destination.namespace`"),
    ("pass_credentials", CREDENTIAL),
    ("postrender", "The release stays in Terraform"),
    ("recreate_pods", "A warning: Argo CD restarts no pod whose template is unchanged"),
    ("render_subchart_notes", "Dropped: Argo CD shows no notes"),
    ("replace", UPGRADE),
    ("repository", "The source's `repoURL`, without `oci://` and credentials"),
    ("repository_ca_file", CREDENTIAL),
    ("repository_cert_file", CREDENTIAL),
    ("repository_key_file", CREDENTIAL),
    ("repository_password", CREDENTIAL),
    ("repository_username", CREDENTIAL),
    ("reset_values", "Dropped: Argo CD always starts from the chart's values"),
    ("reuse_values", "A warning: values that only the live release holds are lost"),
    ("set", SETTING),
    ("set_list", SETTING),
    ("set_sensitive", SECRET),
    ("set_wo", SECRET),
    ("set_wo_revision", "`set_wo` counts only if this is above 0"),
    ("skip_crds", "`helm.skipCrds`"),
    ("take_ownership", UPGRADE),
    ("timeout", WAIT),
    ("timeouts", WAIT),
    ("upgrade_install", UPGRADE),
    ("values", "Value files, in order; parts that are not known go into `helm.values`"),
    ("verify", "A warning: Argo CD does not check a chart's provenance"),
    (
        "version",
        "The source's `targetRevision`; a warning if it is a range, or missing, which gives `*`",
    ),
    ("wait", WAIT),
    ("wait_for_jobs", WAIT),
];

/// Switches that matter to the cluster: the name, what Argo CD does instead, and what to do.
const WITHOUT_COUNTERPART: &[(&str, &str, &str)] = &[
    (
        "disable_webhooks",
        "Argo CD runs the chart's hooks",
        "turn the hooks off in the chart's values",
    ),
    (
        "recreate_pods",
        "Argo CD restarts no pod whose template is unchanged",
        "put a checksum of the configuration in the pod's annotations",
    ),
    (
        "reuse_values",
        "Argo CD uses only the values written here",
        "compare with `helm get values`, and add what is missing",
    ),
    (
        "verify",
        "Argo CD does not check a chart's provenance",
        "pin the version, and verify it when you change it",
    ),
];

/// Reports the arguments that are unknown, and those that will have no effect.
pub(super) fn check(context: &mut Context<'_>) -> Result<(), Stop> {
    let arguments = context.arguments.clone();
    let mut unknown: Vec<_> = strangers(
        &arguments,
        &Path::default(),
        &ARGUMENTS.iter().map(|(name, _)| *name).collect::<Vec<_>>(),
    );
    for argument in ["set", "set_list", "set_sensitive", "set_wo"] {
        // Terraform drops the further attributes of an object, but refuses them in a block.
        let is_block = context.resource.body.attribute(argument).is_none();
        let blocks = arguments.get(argument).and_then(Value::as_items).filter(|_| is_block);
        for (index, block) in blocks.unwrap_or_default().iter().enumerate() {
            unknown.extend(strangers(
                block,
                &Path::of(&[argument]).join(index),
                &["name", "type", "value"],
            ));
        }
    }
    for (name, instead, hint) in WITHOUT_COUNTERPART {
        if flag(context, name)?.as_bool() != Some(false) {
            let message = format!("`{name}` has no counterpart: {instead}");
            context.report(
                &Path::of(&[name]),
                Diagnostic::warning(Code::NoCounterpart, message).hint(*hint),
            );
        }
    }
    let result = if unknown.is_empty() { Ok(()) } else { Err(Stop::Failed) };
    for (path, message) in unknown {
        context.report(&path, Diagnostic::error(Code::UnknownArgument, message));
    }
    result
}

fn strangers(object: &Value, at: &Path, known: &[&str]) -> Vec<(Path, String)> {
    let names = object.as_mapping().into_iter().flat_map(|mapping| mapping.entries.keys());
    let describe = |name: &std::rc::Rc<str>| {
        let guess = did_you_mean(name, known.iter().copied());
        (at.join(name), format!("`helm_release` has no argument `{name}` here{guess}"))
    };
    names.filter(|name| !known.contains(&&***name)).map(describe).collect()
}

pub(super) fn invalid(context: &mut Context<'_>, path: &Path, message: &str) -> Stop {
    context.fail(path, Diagnostic::error(Code::InvalidRelease, message))
}

pub(super) fn needs_known(value: &Value, what: &'static str) -> Stop {
    Stop::NeedsKnown { value: value.clone(), what }
}

fn converted(
    context: &mut Context<'_>,
    owner: &Value,
    at: &Path,
    name: &str,
    ty: &Type,
) -> Result<Option<Value>, Stop> {
    let value = owner.get(name).map(|value| value.convert(ty)).transpose();
    value.map_err(|fault| {
        invalid(context, &at.join(name), &format!("in `{name}`: {}", fault.message))
    })
}

/// An attribute of the object at `at`, as a string. `None` if it is null.
pub(super) fn string(
    context: &mut Context<'_>,
    owner: &Value,
    at: &Path,
    name: &str,
) -> Result<Option<Value>, Stop> {
    converted(context, owner, at, name, &Type::String)
}

/// An argument as a string. `None` if it is null or empty.
pub(super) fn text(context: &mut Context<'_>, name: &str) -> Result<Option<Value>, Stop> {
    let text = string(context, &context.arguments.clone(), &Path::default(), name)?;
    Ok(text.filter(|text| text.as_str() != Some("")))
}

/// An argument as a bool, false by default.
pub(super) fn flag(context: &mut Context<'_>, name: &str) -> Result<Value, Stop> {
    let flag = converted(context, &context.arguments.clone(), &Path::default(), name, &Type::Bool)?;
    Ok(flag.map_or(false.into(), |flag| flag.or_default(false.into())))
}

/// The items of an argument, each with the mark of the whole.
pub(super) fn items(context: &mut Context<'_>, name: &str) -> Result<Vec<Value>, Stop> {
    let Some(list) = context.arguments.get(name).map(uncompacted) else { return Ok(Vec::new()) };
    match list.as_items() {
        Some(items) => {
            Ok(items.iter().map(|item| item.clone().sensitive_if(list.is_sensitive())).collect())
        }
        None if list.as_unknown().is_some() => {
            Err(needs_known(&list, "which values the release has"))
        }
        None => Err(invalid(
            context,
            &Path::of(&[name]),
            &format!("`{name}` must be a list, not {}", list.describe()),
        )),
    }
}

/// The provider skips empty entries itself, so a `compact` that waits on an unknown can go.
fn uncompacted(list: &Value) -> Value {
    match list.formula() {
        Some(Formula::Call(Operation::Compact, arguments)) if arguments.len() == 1 => {
            arguments[0].clone().sensitive_if(list.is_sensitive())
        }
        _ => list.clone(),
    }
}
