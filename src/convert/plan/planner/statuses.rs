//! Decides which blocks fail and which stay in Terraform.

use super::Planner;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::convert::plan::keep::{self, Foundations};
use crate::convert::plan::pass::{Lowered, Pass};
use crate::convert::plan::{Status, needs};
use crate::convert::providers::release;
use std::collections::BTreeSet;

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
            match (kept.filter(|_| refusal.is_none()), refusal.or_else(|| errors().next())) {
                (Some((keep, _)), _) => {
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
                (None, Some(error)) => {
                    *status = Status::Failed(error.message.clone());
                    diagnostics
                        .extend(block.iter().flat_map(|lowered| &lowered.diagnostics).cloned());
                }
                (None, None) => {}
            }
        }
        for (members, error) in needs::cycles(self.outline, &self.needs) {
            if members.iter().all(|member| !matches!(self.statuses[*member], Status::Failed(_))) {
                members.iter().for_each(|member| {
                    self.statuses[*member] = Status::Failed(error.message.clone())
                });
                diagnostics.push(error);
            }
        }
    }

    /// Keeps what the blocks that stay cannot be created without.
    pub(super) fn keep_foundations(&mut self, given: &Pass) {
        let is_kept = |status: &Status| matches!(status, Status::Kept(_));
        let starts_cluster = |at: &usize| {
            given.blocks[*at].iter().any(|lowered| release::is_foundation(&lowered.arguments))
        };
        let mut queue: Vec<usize> = (0..self.statuses.len())
            .filter(|at| is_kept(&self.statuses[*at]))
            .filter(starts_cluster)
            .collect();
        let mut seen: BTreeSet<usize> = queue.iter().copied().collect();
        while let Some(at) = queue.pop() {
            for other in self.needs[at]
                .blocks
                .iter()
                .map(|id| id.index())
                .filter(|other| seen.insert(*other))
            {
                if self.statuses[other] == Status::Converted {
                    self.statuses[other] = Status::Kept(keep::for_argocd());
                }
                queue.push(other);
            }
        }
        let mut changed = self.statuses.iter().any(is_kept);
        while std::mem::take(&mut changed) {
            let (mut foundations, mut named) = (Foundations::default(), BTreeSet::new());
            for at in (0..self.statuses.len()).filter(|at| is_kept(&self.statuses[*at])) {
                given.blocks[at].iter().for_each(|lowered| foundations.add(lowered));
                // Where a block could not be read, what it refers to is all there is to go by.
                if given.blocks[at].iter().any(|lowered| lowered.outcome.is_err()) {
                    named.extend(self.needs[at].blocks.iter().map(|id| id.index()));
                }
            }
            for (at, status) in self
                .statuses
                .iter_mut()
                .enumerate()
                .filter(|(_, status)| **status == Status::Converted)
            {
                if let Some(keep) = given.blocks[at]
                    .iter()
                    .find_map(|lowered| foundations.hold(lowered, named.contains(&at)))
                {
                    (*status, changed) = (Status::Kept(keep), true);
                }
            }
        }
    }
}
