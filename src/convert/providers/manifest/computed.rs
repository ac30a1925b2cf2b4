//! `computed_fields`. The provider lets the cluster change such a field, but still applies a new
//! value there. Argo CD can only ignore a field for good or enforce it.

use super::ignored;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::convert::kubernetes::{Object, is_built_in};
use crate::convert::providers::{Context, Stop};
use crate::terraform::value::{Path, PathStep, Value};

const ARGUMENT: &str = "computed_fields";
/// What authors write where a controller puts the real value: nothing, or a line break in base64.
const PLACEHOLDERS: [&str; 2] = ["", "Cg=="];

/// The fields to ignore: those that the manifest only holds a place for.
pub(super) fn placeholders(context: &mut Context<'_>, object: &Object) -> Result<Vec<Path>, Stop> {
    let mut placeholders = Vec::new();
    for field in ignored::listed(context, ARGUMENT, object)? {
        let Some(written) = object.body.part(&field) else { continue };
        if is_routinely_computed(&field, object) {
            continue;
        }
        if is_placeholder(&written) {
            placeholders.push(field);
            continue;
        }
        let message = format!(
            "`{}` is computed, but Argo CD enforces it, so that a new value still arrives",
            field.json_pointer()
        );
        let hint = "write it as the cluster holds it; if a controller changes it, put it in `ignore_changes`";
        context.report(
            &Path::of(&[ARGUMENT]),
            Diagnostic::warning(Code::NoCounterpart, message).hint(hint),
        );
    }
    Ok(placeholders)
}

fn is_placeholder(written: &Value) -> bool {
    match written.as_str() {
        Some(text) => PLACEHOLDERS.contains(&text),
        None => written.as_items().is_some_and(<[_]>::is_empty),
    }
}

/// Authors list these only to calm the provider. Labels and annotations are its default, the server
/// never returns `stringData`, and Argo CD knows how Kubernetes respells a quantity.
fn is_routinely_computed(field: &Path, object: &Object) -> bool {
    let has = |names: &[&str]| {
        field.0.iter().any(|step| matches!(step, PathStep::Key(key) if names.contains(&&**key)))
    };
    has(&["labels", "annotations", "stringData"])
        || has(&["resources", "hard"]) && is_built_in(&object.group_kind())
}
