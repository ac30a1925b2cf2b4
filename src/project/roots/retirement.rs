//! A root whose bootstrap has nothing to pass can leave Terraform for good.

use super::Listed;
use super::settle::Extract;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::convert::history::CarriedValue;
use crate::project::Project;

/// Why a root cannot be retired, or must be.
pub(super) fn retirement(
    listed: &Listed,
    project: &Project,
    extract: &Extract,
) -> Option<Diagnostic> {
    let error =
        |message: String, hint: &str| Some(Diagnostic::error(Code::Settings, message).hint(hint));
    if !listed.is_retired {
        let is_gone = listed.is_frozen && project.wanted.exclude != Some(true);
        let message = "it was handed over, and its bootstrap is no longer found".to_owned();
        let hint = "if it has moved, rename its entry under `roots` in tf2argo.lock; if Terraform \
                    has let go of the bootstrap, set `retired = true` for it in tf2argo.toml";
        return if is_gone { error(message, hint) } else { None };
    }
    let mut values = project.lock.carried.values.iter();
    if !listed.is_handed_over() || extract.tally.applications > 0 {
        error(
            "it cannot be retired before it is handed over".to_owned(),
            "run `tf2argo handover` for it first",
        )
    } else if let Some((key, _)) = values.find(|(_, value)| **value != CarriedValue::Chart) {
        error(
            format!("it cannot be retired, since its bootstrap passes `{key}`"),
            "take `retired` out",
        )
    } else if extract.has_bootstrap {
        let hint = "replace all of its tf2argo.tf with this, and apply it:\n  removed {\n    from = \
                    helm_release.tf2argo\n    lifecycle { destroy = false }\n  }";
        error(
            "it is retired, but its bootstrap still installs its root Application".to_owned(),
            hint,
        )
    } else {
        None
    }
}
