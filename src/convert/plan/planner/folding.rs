//! Lets a patch move only as a part of the object that it changes.

use super::Planner;
use crate::convert::plan::Status;
use crate::convert::plan::pass::Pass;
use crate::convert::plan::patches::Folding;

impl Planner<'_, '_> {
    pub(super) fn folding(&self, pass: &Pass) -> Folding {
        Folding::of(self.outline, pass, &|id| self.moves(id).then(|| &self.clusters[id]))
    }

    /// Says whether it kept any.
    pub(super) fn keep_loose_patches(&mut self, given: &Pass) -> bool {
        let refusals = self.folding(given).refusals;
        let has_kept = !refusals.is_empty();
        for (id, refusal) in refusals {
            self.statuses[id] = Status::Kept(refusal.keep);
        }
        has_kept
    }

    /// Fixes the variables that hide how a patch fits its template, or else keeps the patch. Says
    /// whether it did either.
    pub(super) fn fit_patches(&mut self, live: &Pass, given: &Pass) -> bool {
        let refusals = self.folding(live).refusals;
        if refusals.is_empty() {
            return false;
        }
        let mut folds = self.folding(given).folds;
        let fixed_before = self.fixed.len();
        for (id, refusal) in &refusals {
            // A patch that is switched off is not worth the variables that it would cost.
            if given.blocks[*id].is_empty() {
                continue;
            }
            let address = &self.outline.block(*id).address;
            let targets = folds.remove(id).unwrap_or_default().into_iter().chain(refusal.target);
            for name in self.dependencies.variables_of_all(targets.chain([*id])) {
                if !self.variables.by_name.get(&name).is_some_and(|it| it.is_secret) {
                    self.fix(&name, "a patch is folded into its object", Some(address));
                }
            }
        }
        if self.fixed.len() == fixed_before {
            for (id, refusal) in refusals {
                self.statuses[id] = Status::Kept(refusal.keep);
            }
        }
        true
    }
}
