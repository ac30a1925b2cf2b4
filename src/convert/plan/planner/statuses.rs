//! Decides which blocks fail and which stay in Terraform.

use super::Planner;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::convert::plan::Status;
use crate::convert::plan::keep::{self, Foundations, Named};
use crate::convert::plan::pass::{Lowered, Pass};
use crate::convert::providers::{patch, release};
use crate::terraform::eval::BlockId;

impl Planner<'_, '_> {
    /// An error in a block that stays anyway is no concern of ours.
    pub(super) fn judge(&mut self, given: &Pass, diagnostics: &mut Vec<Diagnostic>) {
        for (status, block) in self
            .statuses
            .iter_mut()
            .zip(&given.blocks)
            .filter(|(status, _)| **status == Status::Converted)
        {
            let errors = || {
                block
                    .iter()
                    .filter(|lowered| lowered.guards.is_empty())
                    .filter_map(Lowered::first_error)
            };
            let refusal = block
                .iter()
                .filter_map(Lowered::first_error)
                .find(|error| matches!(error.code, Code::Limit | Code::Cycle));
            let kept =
                block.iter().find_map(|lowered| keep::by_outcome(lowered, self.input.settings));
            match (kept, refusal.or_else(|| errors().next())) {
                (Some((keep, _)), _) if refusal.is_none() => {
                    *status = Status::Kept(keep);
                    let explains = |diagnostic: &&Diagnostic| diagnostic.code == Code::HelmHook;
                    diagnostics.extend(
                        block
                            .iter()
                            .flat_map(|lowered| &lowered.diagnostics)
                            .filter(explains)
                            .cloned(),
                    );
                }
                (_, Some(error)) => {
                    *status = Status::Failed(error.message.clone());
                    diagnostics
                        .extend(block.iter().flat_map(|lowered| &lowered.diagnostics).cloned());
                }
                (_, None) => {}
            }
        }
        for (members, error) in self.dependencies.cycles() {
            if members.iter().all(|member| !matches!(self.statuses[*member], Status::Failed(_))) {
                for member in members {
                    self.statuses[member] = Status::Failed(error.message.clone());
                }
                diagnostics.push(error);
            }
        }
    }

    /// Keeps what the blocks that stay cannot be created without.
    pub(super) fn keep_foundations(&mut self, given: &Pass) {
        self.keep_for_other_roots(given);
        self.keep_what_argocd_needs(given);
        while self.keep_loose_patches(given) || self.keep_namespaces_and_definitions(given) {}
    }

    fn kept(&self) -> impl Iterator<Item = BlockId> {
        self.statuses.keys().filter(|id| matches!(self.statuses[*id], Status::Kept(_)))
    }

    fn keep_what_argocd_needs(&mut self, given: &Pass) {
        let starts_cluster = |id: &BlockId| {
            given.blocks[*id].iter().any(|lowered| release::is_foundation(&lowered.arguments))
        };
        for other in self.dependencies.all_before(self.kept().filter(starts_cluster)) {
            if self.moves(other) {
                self.statuses[other] = Status::Kept(keep::for_argocd());
            }
        }
    }

    /// Says whether it kept any.
    fn keep_namespaces_and_definitions(&mut self, given: &Pass) -> bool {
        if self.kept().next().is_none() {
            return false;
        }
        let mut foundations = Foundations::default();
        let mut unread = Vec::new();
        let mut foreign = Vec::new();
        for id in self.kept() {
            let address = &self.outline.block(id).address;
            for lowered in &given.blocks[id] {
                foundations.add(lowered);
            }
            if let Some(found) = self.foreign.get(address) {
                foundations.add_foreign(found);
                foreign.push(id);
            }
            // Where a block could not be read, what it refers to is all there is to go by.
            let has_failed = given.blocks[id].iter().any(|lowered| lowered.outcome.is_err());
            if has_failed || patch::is_patch(&address.resource().kind) {
                unread.push(id);
            }
        }
        let named = Named {
            by_any: self.dependencies.directly_before(unread),
            by_foreign: self.dependencies.directly_before(foreign),
        };
        let mut has_kept = false;
        for (id, status) in self.statuses.iter_mut_enumerated() {
            let kind = &self.outline.block(id).resource.name.kind;
            if *status != Status::Converted || patch::is_patch(kind) {
                continue;
            }
            let holds = |lowered| foundations.hold(id, lowered, &named);
            if let Some(keep) = given.blocks[id].iter().find_map(holds) {
                *status = Status::Kept(keep);
                has_kept = true;
            }
        }
        has_kept
    }
}
