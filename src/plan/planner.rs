//! Evaluates twice over. With the given values it learns what exists, what is wrong and what must
//! stay. With the variables as unknowns it learns what the templates are, fixing each variable
//! that Helm could not follow and trying again.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::exposure::Uses;
use super::keep::{self, Foundations};
use super::live::{Hindrance, hindrances};
use super::pass::{Lowered, Pass, Run};
use super::placeholders::{self, Placeholder};
use super::variables::RootVariables;
use super::{
    Block, CarriedValue, Cluster, Fixed, Member, Placement, Plan, Settings, Status, Variable,
    clusters, duplicates, external_secrets, needs, state,
};
use crate::chart::{Knobs, Supply};
use crate::config::{Assignment, Given, Module};
use crate::diagnostic::{Code, Diagnostic, Sources};
use crate::eval::{BlockId, Constants, Dependencies, Needs, Outline};
use crate::files::Files;
use crate::kubernetes::{self, Object};
use crate::lower::{Family, Keep, Payload, Stop, release};
use crate::syntax::ast::Name;
use crate::value::{Type, Value};

/// The values that a set of arguments gives to the root variables.
pub type Assign<'a> = dyn Fn(&Given) -> (BTreeMap<Name, Assignment>, Vec<Diagnostic>) + 'a;

pub struct Configuration<'a> {
    pub root: &'a Module,
    pub files: &'a dyn Files,
    pub sources: &'a Sources,
    pub settings: &'a Settings,
    pub assignments: &'a Assign<'a>,
    pub is_outside_git: &'a dyn Fn(&str) -> bool,
}

/// Names that the charts use for themselves under `.Values`.
const RESERVED: [&str; 3] = ["inputs", "tf2argo", "global"];

/// Gives `None` after an error that concerns the configuration as a whole.
pub fn plan(input: &Configuration<'_>, diagnostics: &mut Vec<Diagnostic>) -> Option<Plan> {
    let outline = Outline::new(input.root, &|name| Family::of(name).is_some())
        .map_err(|error| diagnostics.push(error))
        .ok()?;
    let before = diagnostics.len();
    let states = state::read(input.files, input.settings)
        .map_err(|fault| diagnostics.push(Diagnostic::error(fault.code, fault.message)))
        .ok()?;
    let states: Vec<_> = states.into_iter().map(Rc::new).collect();
    let variables = RootVariables::read(input, &states, &BTreeSet::new(), diagnostics);
    let clusters = clusters::resolve(input, &outline, diagnostics);
    let crds = given_crds(input, diagnostics);
    if diagnostics[before..].iter().any(Diagnostic::is_error) {
        return None;
    }
    let dependencies = Dependencies::new(&outline);
    let needs =
        needs::of_each(&outline, &dependencies).map_err(|error| diagnostics.push(error)).ok()?;
    let statuses = outline.blocks().zip(&clusters).map(|((_, block), cluster)| {
        keep::by_settings(block, input.settings)
            .or_else(|| cluster.clone().err())
            .map_or(Status::Converted, Status::Kept)
    });
    let statuses = statuses.collect();
    let planner = Planner {
        input,
        outline: &outline,
        dependencies,
        needs,
        constants: variables.environments.iter().map(|_| Constants::default()).collect(),
        variables,
        crds,
        statuses,
        fixed: BTreeMap::new(),
        is_workspace_known: true,
    };
    planner.run(&clusters, diagnostics)
}

fn given_crds(
    input: &Configuration<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<(Object, Option<String>)> {
    let mut crds = Vec::new();
    for source in &input.settings.crds {
        match kubernetes::read_crds(input.files, &source.path) {
            Ok(read) => crds.extend(read.into_iter().map(|crd| (crd, source.release.clone()))),
            Err(fault) => diagnostics.push(Diagnostic::error(fault.code, fault.message)),
        }
    }
    crds
}

struct Planner<'p, 'a> {
    input: &'p Configuration<'a>,
    outline: &'p Outline<'a>,
    dependencies: Dependencies<'p, 'a>,
    needs: Vec<Needs>,
    variables: RootVariables,
    /// By environment.
    constants: Vec<Constants>,
    /// From `--crds`, each with the release that brings it.
    crds: Vec<(Object, Option<String>)>,
    statuses: Vec<Status>,
    fixed: BTreeMap<Name, Fixed>,
    is_workspace_known: bool,
}

impl Planner<'_, '_> {
    fn run(
        mut self,
        clusters: &[Result<Cluster, Keep>],
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Plan> {
        let given = self.with_given_values();
        let given = self.without_placeholders(given, diagnostics);
        diagnostics.extend(given.violations.iter().cloned());
        self.judge(&given, diagnostics);
        for (at, keep) in external_secrets::credentials(&given) {
            if self.moves(at) {
                self.statuses[at] = Status::Kept(keep);
            }
        }
        self.fix_unfit_variables();
        let (fixed_anyway, mut judged) = (self.fixed.clone(), self.statuses.clone());
        let (live, knobs) = loop {
            self.keep_foundations(&given);
            // What a block has fixed is free again once that block stays.
            if self.statuses != judged {
                judged.clone_from(&self.statuses);
                self.fixed.clone_from(&fixed_anyway);
            }
            let live = self.has_live_variables().then(|| self.pass(true, Some(&given)));
            if live.as_ref().is_some_and(|live| self.fix_exposed_variables(live)) {
                continue;
            }
            let knobs = self.knobs(live.as_ref().unwrap_or(&given));
            if !self.clear_hindrances(live.as_ref().unwrap_or(&given), &given, &knobs) {
                break (live, knobs);
            }
        };
        let is_valid = given.violations.is_empty();
        let plan =
            self.assemble(&given, live.as_ref().unwrap_or(&given), knobs, clusters, diagnostics);
        diagnostics.extend(state::mismatches(&plan));
        is_valid.then_some(plan)
    }

    fn pass(&self, is_live: bool, earlier: Option<&Pass>) -> Pass {
        let learnt = earlier
            .into_iter()
            .flat_map(|pass| pass.blocks.iter().flatten())
            .flat_map(Lowered::definitions);
        let crds: Vec<Object> =
            self.crds.iter().map(|(crd, _)| crd).chain(learnt).cloned().collect();
        // Of a block that stays, only the variables in its secrets matter.
        let has_secret = |at: usize| {
            earlier.is_some_and(|given| given.blocks[at].iter().any(Lowered::holds_secret))
        };
        let is_constant = |at: usize| earlier.is_some_and(|given| !given.varies[at]);
        let skipped = |id: BlockId| {
            let at = id.index();
            is_live && (is_constant(at) || !(self.moves(at) || has_secret(at)))
        };
        let run = Run { input: self.input, outline: self.outline, crds: &crds, skipped: &skipped };
        let (mut pass, fixed) = (Pass::default(), self.fixed.keys().collect());
        for (at, environment) in self.variables.environments.iter().enumerate() {
            run.environment(
                &mut pass,
                &self.variables.bindings(at, is_live, &fixed),
                self.is_workspace_known.then_some(&environment.workspace),
                &environment.state,
                &self.constants[at],
            );
        }
        let given = earlier.into_iter().flat_map(|given| &given.blocks);
        for (at, block) in given.enumerate().filter(|(at, _)| is_constant(*at) && self.moves(*at)) {
            pass.blocks[at].clone_from(block);
        }
        pass
    }

    /// A secret variable's value is looked at only if it decides which instances exist, or is
    /// declared harmless with `nonsensitive`.
    fn with_given_values(&mut self) -> Pass {
        for name in RESERVED
            .iter()
            .filter_map(|name| self.input.root.variables.get_key_value(*name))
            .map(|(name, _)| name)
        {
            self.fix(name, "the charts use this name themselves", None);
        }
        loop {
            let pass = self.pass(false, None);
            let moving = pass
                .blocks
                .iter()
                .enumerate()
                .filter(|(at, _)| self.moves(*at))
                .flat_map(|(_, block)| block);
            let deciding = moving.flat_map(|lowered| match &lowered.outcome {
                Err(Stop::NeedsKnown { value, .. }) => [lowered.conditions(), value.clone()],
                _ => [lowered.conditions(), Value::NULL],
            });
            let needed: BTreeSet<Name> = deciding
                .chain(pass.revealed.iter().cloned())
                .flat_map(|value| value.reach().variables)
                .collect();
            let before = self.fixed.len();
            needed
                .iter()
                .for_each(|name| self.fix(name, "it is secret, and its value is needed", None));
            if self.fixed.len() == before {
                return pass;
            }
        }
    }

    /// Where blocks fail only because of defaults that hold a place, evaluates without those.
    fn without_placeholders(&mut self, given: Pass, diagnostics: &mut Vec<Diagnostic>) -> Pass {
        let failing = self.failing(&given);
        if failing.is_empty() {
            return given;
        }
        let used = failing.iter().flat_map(|id| self.dependencies.variables_of(*id));
        let variables = used.filter(|name| {
            self.variables.by_name.get(name).is_some_and(|it| it.may_be_placeholder)
        });
        let workspace =
            (self.input.settings.workspace == "default").then_some(Placeholder::Workspace);
        let candidates = variables.map(Placeholder::Variable).chain(workspace).collect();
        let culprits = placeholders::culprits(candidates, failing.len(), &mut |unset| {
            let pass = self.unsetting(unset);
            self.failing(&pass).len()
        });
        diagnostics.extend(culprits.iter().map(|culprit| culprit.warning(self.input)));
        self.unsetting(&culprits)
    }

    /// The blocks that would move but for an error that another value could mend.
    fn failing(&self, pass: &Pass) -> Vec<BlockId> {
        let fails = |id: &BlockId| pass.blocks[id.index()].iter().any(placeholders::lacks_a_value);
        self.outline
            .blocks()
            .map(|(id, _)| id)
            .filter(|id| self.moves(id.index()))
            .filter(fails)
            .collect()
    }

    fn unsetting(&mut self, unset: &BTreeSet<Placeholder>) -> Pass {
        let states: Vec<_> =
            self.variables.environments.iter().map(|it| Rc::clone(&it.state)).collect();
        self.variables = RootVariables::read(self.input, &states, unset, &mut Vec::new());
        self.is_workspace_known = !unset.contains(&Placeholder::Workspace);
        self.fixed.clear();
        self.with_given_values()
    }

    /// Does nothing to a variable that has no value to fix it at.
    fn fix(&mut self, name: &Name, reason: &str, address: Option<&str>) {
        if self.variables.by_name.get(name).is_some_and(super::variables::RootVariable::has_values)
        {
            self.fixed.entry(name.clone()).or_insert_with(|| Fixed {
                reason: reason.to_owned(),
                address: address.map(str::to_owned),
            });
        }
    }

    fn moves(&self, block: usize) -> bool {
        self.statuses[block] == Status::Converted
    }

    /// An error in a block that stays anyway is no concern of ours.
    fn judge(&mut self, given: &Pass, diagnostics: &mut Vec<Diagnostic>) {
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

    fn fix_unfit_variables(&mut self) {
        let written = self
            .variables
            .by_name
            .iter()
            .filter(|(_, variable)| variable.knob.supply == Supply::Written);
        let unfit: Vec<_> = written
            .filter_map(|(name, variable)| Some((name.clone(), variable.knob.unfit()?)))
            .collect();
        unfit.iter().for_each(|(name, reason)| self.fix(name, reason, None));
        for (name, value) in self.input.settings.carried.variables() {
            if *value == CarriedValue::Chart {
                self.fix(&name.into(), "the chart value of this name was handed over", None);
            }
        }
    }

    /// Says whether it fixed any.
    fn fix_exposed_variables(&mut self, live: &Pass) -> bool {
        if !live.blocks.iter().flatten().any(Lowered::holds_secret) {
            return false;
        }
        let (mut uses, before) = (Uses::default(), self.fixed.len());
        for (at, block) in live.blocks.iter().enumerate() {
            block.iter().for_each(|lowered| uses.add(lowered, self.moves(at)));
        }
        for name in uses.at_risk() {
            let Some(variable) = self.variables.by_name.get_mut(name) else { continue };
            if variable.knob.supply == Supply::Written && variable.knob.ty != Type::Bool {
                variable.feeds_secret = true;
                self.fix(name, "a secret is made from it", None);
            }
        }
        self.fixed.len() > before
    }

    /// Keeps what the blocks that stay cannot be created without.
    fn keep_foundations(&mut self, given: &Pass) {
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

    fn has_live_variables(&self) -> bool {
        let is_live = |(name, variable): (&Name, &super::variables::RootVariable)| {
            !variable.is_secret
                && !variable.knob.samples.is_empty()
                && !self.fixed.contains_key(name)
        };
        self.variables.by_name.iter().any(is_live)
    }

    fn knobs(&self, pass: &Pass) -> Knobs {
        let mut knobs = Knobs::default();
        let live =
            self.variables.by_name.iter().filter(|(name, _)| !self.fixed.contains_key(*name));
        knobs.by_name =
            live.map(|(name, variable)| (name.clone(), variable.knob.clone())).collect();
        pass.null_tested.iter().for_each(|tested| knobs.expect_null(tested));
        knobs
    }

    /// Fixes variables, or else keeps blocks. Says whether it did either.
    fn clear_hindrances(&mut self, live: &Pass, given: &Pass, knobs: &Knobs) -> bool {
        let (before, mut stuck) = (self.fixed.len(), Vec::new());
        for (id, block) in self.outline.blocks() {
            let moving = live.blocks[id.index()].iter().filter(|_| self.moves(id.index()));
            let is_pinned = given.blocks[id.index()].iter().any(|lowered| lowered.is_pinned);
            let found: Vec<Hindrance> = moving
                .flat_map(|lowered| hindrances(lowered, is_pinned, knobs, self.input.settings))
                .collect();
            for hindrance in found {
                match hindrance {
                    Hindrance::Variables(names, reason) => {
                        names.iter().for_each(|name| self.fix(name, &reason, Some(&block.address)))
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
            let (before, at) = (self.fixed.len(), id.index());
            // A block that is switched off is not worth the variables that it would cost.
            let is_worth_fixing = given.blocks[at].iter().any(|lowered| lowered.guards.is_empty());
            let used =
                if is_worth_fixing { self.dependencies.variables_of(*id) } else { BTreeSet::new() };
            for name in used.iter().filter(|name| {
                knobs.by_name.get(*name).is_some_and(|knob| knob.supply == Supply::Written)
            }) {
                self.fix(
                    name,
                    "the resource can be written only with its values known",
                    Some(&self.outline.block(*id).address),
                );
            }
            let is_retried = self.fixed.len() > before
                || used
                    .iter()
                    .any(|name| self.fixed.contains_key(name) && knobs.by_name.contains_key(name));
            if !is_retried {
                self.statuses[at] = Status::Kept(keep.clone());
            }
        }
        !stuck.is_empty()
    }

    fn members(&self, lowered: &[Lowered]) -> Vec<Member> {
        let member = |lowered: &Lowered| {
            let mut payload = lowered.outcome.clone().ok()?;
            if let Payload::Release(release) = &mut payload {
                let own = self
                    .crds
                    .iter()
                    .filter(|(_, name)| name.is_some() && name.as_deref() == release.name.as_str());
                release.brings.extend(own.filter_map(|(crd, _)| crd.defined_kind()));
            }
            let (address, guards) = (lowered.address.clone()?, lowered.guards.clone());
            Some(Member {
                environment: lowered.environment,
                address,
                guards,
                payload,
                placement: Placement::default(),
            })
        };
        lowered.iter().filter_map(member).collect()
    }

    fn assemble(
        self,
        given: &Pass,
        live: &Pass,
        knobs: Knobs,
        clusters: &[Result<Cluster, Keep>],
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Plan {
        let mut plan = Plan { knobs, ..Plan::default() };
        for (id, block) in self.outline.blocks() {
            let (at, resource) = (id.index(), block.resource);
            let moving = |pass: &Pass| {
                if self.moves(at) { self.members(&pass.blocks[at]) } else { Vec::new() }
            };
            if self.moves(at) {
                // Switched off, a block has only its templates to be warned about.
                let told = if given.blocks[at].is_empty() { live } else { given };
                diagnostics.extend(
                    told.blocks[at].iter().flat_map(|lowered| &lowered.diagnostics).cloned(),
                );
            } else {
                plan.kept_kinds.extend(
                    given.blocks[at]
                        .iter()
                        .flat_map(Lowered::definitions)
                        .filter_map(Object::defined_kind),
                );
            }
            let addresses: indexmap::IndexSet<&String> =
                given.blocks[at].iter().filter_map(|lowered| lowered.address.as_ref()).collect();
            plan.blocks.push(Block {
                address: block.address.clone(),
                module: self.outline.site(block.site).path.clone(),
                name: resource.name.clone(),
                file: self.input.sources.file(resource.header.file).path.clone(),
                header: resource.header,
                prevent_destroy: resource.lifecycle.prevent_destroy,
                installs_argocd: given.blocks[at]
                    .iter()
                    .any(|it| release::is_argocd(&it.arguments)),
                cluster: clusters[at].clone().unwrap_or_default(),
                status: self.statuses[at].clone(),
                needs: BTreeSet::new(),
                templates: moving(live),
                instances: moving(given),
                addresses: addresses.into_iter().cloned().collect(),
            });
        }
        duplicates::refuse(&mut plan.blocks, diagnostics);
        needs::connect(&mut plan.blocks, &self.needs, diagnostics);
        let used_by_terraform = self.dependencies.variables_of_rest(&|id| self.moves(id.index()));
        for (name, variable) in self.variables.by_name {
            let described = Variable {
                description: self.input.root.variables[&name].description.clone(),
                base: variable.base,
                is_secret: variable.is_secret || variable.feeds_secret,
                is_used_by_terraform: used_by_terraform.contains(&name)
                    || self.input.settings.carried.values.contains_key(&*name),
                fixed: self.fixed.get(&name).cloned(),
            };
            plan.variables.insert(name, described);
        }
        plan.environments = self.variables.environments;
        for (environment, locals) in plan.environments.iter_mut().zip(&live.open_locals) {
            environment.open_locals.clone_from(locals);
        }
        plan
    }
}
