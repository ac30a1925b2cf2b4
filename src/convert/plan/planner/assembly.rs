//! Puts the finished passes together as a plan.

use super::Planner;
use crate::base::diagnostic::Diagnostic;
use crate::convert::kubernetes::Object;
use crate::convert::plan::OwnRelease;
use crate::convert::plan::comments;
use crate::convert::plan::pass::{Lowered, Pass};
use crate::convert::plan::patches::Folds;
use crate::convert::plan::{Block, Member, MemberId, Plan, Variable, duplicates, needs};
use crate::convert::providers::{Payload, release};
use crate::convert::template::{Comments, LiveVariables};
use crate::terraform::address::Address;
use crate::terraform::eval::BlockId;
use crate::terraform::eval::Needs;

impl Planner<'_, '_> {
    /// `count` is that of the plan's members so far.
    fn members(
        &self,
        block: BlockId,
        lowered: &[Lowered],
        comments: &dyn Fn(&Lowered) -> Comments,
        count: &mut usize,
    ) -> Vec<Member> {
        let member = |lowered: &Lowered| {
            let mut payload = lowered.outcome.clone().ok()?;
            if let Payload::Release(release) = &mut payload {
                self.inform(block, lowered, release);
                let own = self
                    .crds
                    .iter()
                    .filter(|(_, name)| name.is_some() && name.as_deref() == release.name.as_str());
                release.brings.extend(own.filter_map(|(crd, _)| crd.defined_kind()));
            }
            *count += 1;
            Some(Member {
                id: MemberId::from(*count),
                environment: lowered.environment,
                address: lowered.address.clone()?,
                guards: lowered.guards.clone(),
                comments: comments(lowered).shared(),
                payload,
            })
        };
        // Most blocks have one, for which `collect` would make room for four.
        let mut members = Vec::with_capacity(lowered.len());
        members.extend(lowered.iter().filter_map(member));
        members
    }

    pub(super) fn assemble(
        self,
        given: &Pass,
        live: &Pass,
        live_variables: LiveVariables,
        folds: &Folds,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Plan {
        let mut plan = Plan {
            live_variables,
            providers: self.input.settings.providers(),
            inspections: self.inspections_to_keep(),
            ..Plan::default()
        };
        let mut count = 0;
        for (id, block) in self.outline.blocks() {
            let resource = block.resource;
            let has_members = self.moves(id) && !folds.contains_key(&id);
            let reader = comments::Reader::new(self.input, resource);
            let mut moving = |pass: &Pass, comments: &dyn Fn(&Lowered) -> Comments| {
                if has_members {
                    self.members(id, &pass.blocks[id], comments, &mut count)
                } else {
                    Vec::new()
                }
            };
            if self.moves(id) {
                for chart in &self.charts[id] {
                    diagnostics.extend(
                        chart
                            .warnings()
                            .into_iter()
                            .map(|it| it.at(resource.header).within(&chart.address)),
                    );
                }
                // Switched off, a block has only its templates to be warned about.
                let told = if given.blocks[id].is_empty() { live } else { given };
                diagnostics.extend(
                    told.blocks[id].iter().flat_map(|lowered| &lowered.diagnostics).cloned(),
                );
            } else {
                plan.kept_kinds.extend(
                    given.blocks[id]
                        .iter()
                        .flat_map(Lowered::definitions)
                        .filter_map(Object::defined_kind),
                );
            }
            let addresses: indexmap::IndexSet<&Address> =
                given.blocks[id].iter().filter_map(|lowered| lowered.address.as_ref()).collect();
            plan.blocks.push(Block {
                address: block.address.clone(),

                file: self.input.sources.file(resource.header.file).path.clone(),
                header: resource.header,
                prevent_destroy: resource.lifecycle.prevent_destroy,
                installs_argocd: given.blocks[id]
                    .iter()
                    .any(|it| release::is_argocd(&it.arguments)),
                argocd: given.blocks[id]
                    .iter()
                    .filter_map(|it| OwnRelease::of(&it.arguments))
                    .collect(),
                charts: self.charts[id].clone(),
                cluster: self.clusters[id].clone(),
                status: self.statuses[id].clone(),
                needs: Needs::default(),
                folded_into: folds.get(&id).cloned().unwrap_or_default(),
                templates: moving(live, &|lowered| reader.of(lowered)),
                instances: moving(given, &|_| Comments::default()),
                addresses: addresses.iter().map(|address| (*address).clone()).collect(),
            });
        }
        duplicates::refuse(&mut plan.blocks, &self.variables.environments, diagnostics);
        let others = &self.input.history.others;
        others.refuse_duplicates(&mut plan.blocks, &self.variables.environments, diagnostics);
        self.describe_for_other_roots(given, &mut plan);
        needs::connect(&mut plan, &self.dependencies, folds, diagnostics);
        let used_by_terraform = self.dependencies.variables_of_rest(&|id| self.moves(id));
        for (name, variable) in self.variables.by_name {
            let described = Variable {
                description: self.input.root.variables[&name].description.clone(),
                base: variable.base.map(|base| plan.live_variables.as_written(&name, &base)),
                is_secret: variable.is_secret || variable.feeds_secret,
                is_used_by_terraform: used_by_terraform.contains(&name)
                    || self.input.history.carried.has_variable(&name),
                fixed: self.fixed.get(&name).cloned(),
            };
            plan.variables.insert(name, described);
        }
        for constants in &self.constants {
            plan.authored.absorb(constants.authored.take());
        }
        plan.environments = self.variables.environments;
        for (environment, locals) in plan.environments.iter_mut().zip(&live.open_locals) {
            environment.open_locals.clone_from(locals);
        }
        plan
    }
}
