//! Fixes the variables that Helm could not follow, or that would show a secret.

use super::Planner;
use crate::base::sorted::SortedSet;
use crate::convert::history::CarriedValue;
use crate::convert::plan::live::{Hindrance, hindrances};
use crate::convert::plan::pass::{Lowered, Pass};
use crate::convert::plan::variables::RootVariable;
use crate::convert::plan::{Fixed, Status};
use crate::convert::secrets::Uses;
use crate::convert::template::{LiveVariables, Supply};
use crate::terraform::address::Address;
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::Type;

impl Planner<'_, '_> {
    /// Does nothing to a variable that has no value to fix it at.
    pub(super) fn fix(&mut self, name: &Name, reason: &str, address: Option<&Address>) {
        if self.variables.by_name.get(name).is_some_and(RootVariable::has_values) {
            self.fixed
                .entry(name.clone())
                .or_insert_with(|| Fixed { reason: reason.to_owned(), address: address.cloned() });
        }
    }

    pub(super) fn fix_unfit_variables(&mut self) {
        let written = self
            .variables
            .by_name
            .iter()
            .filter(|(_, variable)| variable.live.supply == Supply::Written);
        let unfit: Vec<_> = written
            .filter_map(|(name, variable)| Some((name.clone(), variable.live.unfit()?)))
            .collect();
        for (name, reason) in &unfit {
            self.fix(name, reason, None);
        }
        for (name, value) in self.input.history.carried.variables() {
            if *value == CarriedValue::Chart {
                self.fix(name, "the chart value of this name was handed over", None);
            }
        }
    }

    /// Says whether it fixed any.
    pub(super) fn fix_exposed_variables(&mut self, live: &Pass) -> bool {
        if !live.blocks.iter().flatten().any(Lowered::holds_secret) {
            return false;
        }
        let mut uses = Uses::default();
        let before = self.fixed.len();
        for (id, block) in live.blocks.iter_enumerated() {
            for lowered in block {
                uses.add_secrets(lowered, &self.outline.block(id).address);
                if self.moves(id) {
                    uses.add_chart(lowered);
                }
            }
        }
        for (name, block) in uses.feeding() {
            let Some(variable) = self.variables.by_name.get_mut(name) else { continue };
            if variable.live.ty == Type::Bool {
                continue;
            }
            self.feeding.insert(name.clone());
            if variable.live.supply == Supply::Written && uses.is_read_by_chart(name) {
                variable.feeds_secret = true;
                self.fix(name, "a secret is made from it", Some(block));
            }
        }
        self.fixed.len() > before
    }

    pub(super) fn has_live_variables(&self) -> bool {
        let is_live = |(name, variable): (&Name, &RootVariable)| {
            !variable.is_secret
                && !variable.live.samples.is_empty()
                && !self.fixed.contains_key(name)
        };
        self.variables.by_name.iter().any(is_live)
    }

    pub(super) fn live_variables(&self, pass: &Pass) -> LiveVariables {
        let mut live_variables = LiveVariables::default();
        live_variables.naming = self.input.history.names.naming;
        let live =
            self.variables.by_name.iter().filter(|(name, _)| !self.fixed.contains_key(*name));
        live_variables.by_name =
            live.map(|(name, variable)| (name.clone(), variable.live.clone())).collect();
        for tested in &pass.null_tested {
            live_variables.expect_null(tested);
        }
        live_variables
    }

    /// Fixes variables, or else keeps blocks. Says whether it did either.
    pub(super) fn clear_hindrances(
        &mut self,
        live: &Pass,
        given: &Pass,
        live_variables: &LiveVariables,
    ) -> bool {
        let before = self.fixed.len();
        let mut stuck = Vec::new();
        for (id, block) in self.outline.blocks() {
            if !self.moves(id) {
                continue;
            }
            let is_pinned = given.blocks[id].iter().any(|lowered| lowered.is_pinned);
            let found: Vec<Hindrance> = live.blocks[id]
                .iter()
                .flat_map(|lowered| {
                    hindrances(lowered, is_pinned, live_variables, self.input.settings)
                })
                .collect();
            for hindrance in found {
                match hindrance {
                    Hindrance::Variables(names, reason) => {
                        for name in &names {
                            self.fix(name, &reason, Some(&block.address));
                        }
                    }
                    Hindrance::Block(keep) => stuck.push((id, keep)),
                }
            }
        }
        if self.fixed.len() > before {
            return true;
        }
        stuck.dedup_by_key(|(id, _)| *id);
        for (id, keep) in &stuck {
            let before = self.fixed.len();
            // A block that is switched off is not worth the variables that it would cost.
            let is_worth_fixing = given.blocks[*id].iter().any(|lowered| lowered.guards.is_empty());
            let used = if is_worth_fixing {
                self.dependencies.variables_of(*id)
            } else {
                SortedSet::new()
            };
            for name in used.iter().filter(|name| {
                live_variables.by_name.get(*name).is_some_and(|live| live.supply == Supply::Written)
            }) {
                self.fix(
                    name,
                    "the resource can be written only with its values known",
                    Some(&self.outline.block(*id).address),
                );
            }
            let is_retried = self.fixed.len() > before
                || used.iter().any(|name| {
                    self.fixed.contains_key(name) && live_variables.by_name.contains_key(name)
                });
            if !is_retried {
                self.statuses[*id] = Status::Kept(keep.clone());
            }
        }
        !stuck.is_empty()
    }
}
