//! Decides which blocks fail and which stay in Terraform.

use super::Planner;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::convert::plan::keep::{self, Foundations};
use crate::convert::plan::pass::{Lowered, Pass};
use crate::convert::plan::{Status, needs};
use crate::convert::providers::release;
use crate::terraform::eval::BlockId;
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
                for member in members {
                    self.statuses[member] = Status::Failed(error.message.clone());
                }
                diagnostics.push(error);
            }
        }
    }

    /// Keeps what the blocks that stay cannot be created without.
    pub(super) fn keep_foundations(&mut self, given: &Pass) {
        self.keep_what_argocd_needs(given);
        while self.keep_namespaces_and_definitions(given) {}
    }

    fn kept(&self) -> impl Iterator<Item = BlockId> {
        self.statuses.keys().filter(|id| matches!(self.statuses[*id], Status::Kept(_)))
    }

    fn keep_what_argocd_needs(&mut self, given: &Pass) {
        let starts_cluster = |id: &BlockId| {
            given.blocks[*id].iter().any(|lowered| release::is_foundation(&lowered.arguments))
        };
        let mut queue: Vec<BlockId> = self.kept().filter(starts_cluster).collect();
        let mut seen: BTreeSet<BlockId> = queue.iter().copied().collect();
        while let Some(id) = queue.pop() {
            for &other in self.needs[id].blocks.iter().filter(|other| seen.insert(**other)) {
                if self.statuses[other] == Status::Converted {
                    self.statuses[other] = Status::Kept(keep::for_argocd());
                }
                queue.push(other);
            }
        }
    }

    /// Says whether it kept any.
    fn keep_namespaces_and_definitions(&mut self, given: &Pass) -> bool {
        if self.kept().next().is_none() {
            return false;
        }
        let mut foundations = Foundations::default();
        let mut named: BTreeSet<BlockId> = BTreeSet::new();
        for id in self.kept() {
            for lowered in &given.blocks[id] {
                foundations.add(lowered);
            }
            // Where a block could not be read, what it refers to is all there is to go by.
            if given.blocks[id].iter().any(|lowered| lowered.outcome.is_err()) {
                named.extend(&self.needs[id].blocks);
            }
        }
        let mut has_kept = false;
        for (id, status) in self.statuses.iter_mut_enumerated() {
            if *status != Status::Converted {
                continue;
            }
            let holds = |lowered| foundations.hold(lowered, named.contains(&id));
            if let Some(keep) = given.blocks[id].iter().find_map(holds) {
                *status = Status::Kept(keep);
                has_kept = true;
            }
        }
        has_kept
    }
}
