//! Terraform's order among the blocks that move.

use super::Plan;
use super::patches::Folds;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::terraform::eval::{Dependencies, Fate, Order};

/// Sets what each block needs, following the order through what stays in Terraform.
pub fn connect(
    plan: &mut Plan,
    dependencies: &Dependencies<'_, '_>,
    folds: &Folds,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let blocks = &mut plan.blocks;
    let Order { needs, junctions, detours, .. } = dependencies.order(&|id| match folds.get(&id) {
        _ if !blocks[id].moves() => Fate::Stays,
        Some(targets) => Fate::Joins(targets),
        None => Fate::Moves,
    });
    for (id, (other, through)) in detours {
        if blocks[id].templates.is_empty() || blocks[other].templates.is_empty() {
            continue;
        }
        let other = &blocks[other].address;
        let message =
            format!("this comes after {other} by way of {through}, which stays in Terraform");
        let hint = "the waves keep that order, but Argo CD does not wait for Terraform in between";
        let warning = Diagnostic::warning(Code::ExternalDependency, message).hint(hint);
        diagnostics.push(warning.at(blocks[id].header).within(&blocks[id].address));
    }
    for (id, needs) in needs {
        blocks[id].needs = needs;
    }
    plan.junctions = junctions;
}
