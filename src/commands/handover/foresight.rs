//! What `handover` would refuse, for `convert` to warn of.

use super::rewrite::{Options, rewrite};
use crate::base::diagnostic::{Code, Diagnostic, Severity};
use crate::convert::Conversion;
use crate::convert::plan::Block;
use crate::project::Project;

/// Only those that lie at a line of the Terraform. The others may be gone by then.
pub fn obstacles(project: &Project, conversion: &Conversion) -> Vec<Diagnostic> {
    let has_errors = conversion.diagnostics.iter().any(Diagnostic::is_error);
    if has_errors || !conversion.plan.blocks.iter().any(Block::moves) {
        return Vec::new();
    }
    let options = Options { bootstrap_only: false, health_check: false };
    let refusals = rewrite(project, conversion, options).diagnostics.into_iter();
    let refusals = refusals.filter(|it| it.code == Code::Handover && it.span.is_some());
    let warnings = refusals.map(|refusal| Diagnostic {
        code: Code::HandoverObstacle,
        severity: Severity::Warning,
        message: format!("`handover` will refuse: {}", refusal.message),
        ..refusal
    });
    warnings.filter_map(|warning| project.unless_allowed(warning)).collect()
}
