//! What `handover` would refuse, for `convert` to warn of.

use super::rewrite::{Options, rewrite, unit};
use crate::base::diagnostic::{Code, Diagnostic, Severity};
use crate::convert::Conversion;
use crate::convert::plan::Block;
use crate::project::Project;

/// Only those that lie at a line of the Terraform or in a unit's own files. The others may be gone
/// by then, or depend on which units move together.
pub fn obstacles(project: &Project, conversion: &Conversion) -> Vec<Diagnostic> {
    let has_errors = conversion.diagnostics.iter().any(Diagnostic::is_error);
    if has_errors || !conversion.plan.blocks.iter().any(Block::moves) {
        return Vec::new();
    }
    let options = Options { bootstrap_only: false, health_check: false };
    let rewrite = rewrite(project, conversion, options);
    let mut refusals = rewrite.diagnostics.clone();
    refusals.retain(|it| it.span.is_some());
    if !rewrite.diagnostics.iter().any(Diagnostic::is_error) {
        refusals.extend(unit::own_refusal(project, conversion, rewrite));
    }
    let refusals = refusals.into_iter().filter(|it| it.code == Code::Handover);
    let warnings = refusals.map(|refusal| Diagnostic {
        code: Code::HandoverObstacle,
        severity: Severity::Warning,
        message: format!("`handover` will refuse: {}", refusal.message),
        ..refusal
    });
    warnings.filter_map(|warning| project.unless_allowed(warning)).collect()
}
