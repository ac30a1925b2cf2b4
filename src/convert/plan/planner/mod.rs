//! Evaluates twice over. With the given values it learns what exists, what is wrong and what must
//! stay. With the variables as unknowns it learns what the templates are, fixing each variable
//! that Helm could not follow and trying again.

mod assembly;
mod charts;
mod fixing;
mod folding;
mod other_roots;
mod secrecy;
mod statuses;

use std::rc::Rc;

use super::ReleaseChart;
use super::keep::{self};
use super::pass::{Lowered, Pass, Run};
use super::placeholders::{self, Placeholder};
use super::variables::{RootVariables, View};
use super::{
    Cluster, EnvironmentId, Fixed, Plan, Settings, Status, clusters, external_secrets, state,
    survey,
};
use crate::base::diagnostic::{Diagnostic, Sources};
use crate::base::files::{Custody, Files};
use crate::base::ids::IdVec;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::history::History;
use crate::convert::inspection::Inspections;
use crate::convert::kubernetes::{self, Object};
use crate::convert::layout;
use crate::convert::providers::RemoteStates;
use crate::convert::providers::foreign::Foreign;
use crate::convert::providers::release::LocalCharts;
use crate::convert::providers::{Family, Stop};
use crate::convert::secrets::{Policy, Source};
use crate::terraform::address::Address;
use crate::terraform::config::{Assignment, Given, Module, State};
use crate::terraform::eval::{BlockId, Constants, Dependencies, Guard, Outline};
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::Value;

/// The values that a set of arguments gives to the root variables.
pub type Assign<'a> = dyn Fn(&Given) -> (SortedMap<Name, Assignment>, Vec<Diagnostic>) + 'a;

pub struct Configuration<'a> {
    pub root: &'a Module,
    pub files: &'a dyn Files,
    pub sources: &'a Sources,
    pub settings: &'a Settings,
    pub history: &'a History,
    pub assignments: &'a Assign<'a>,
    pub remote_states: &'a RemoteStates<'a>,
    pub custody: &'a dyn Fn(&str) -> Custody,
}

/// Names that the charts use for themselves under `.Values`.
const RESERVED: [&str; 3] = [layout::INPUTS_KEY, layout::OWN_KEY, "global"];

/// Gives `None` after an error that concerns the configuration as a whole.
pub fn plan(input: &Configuration<'_>, diagnostics: &mut Vec<Diagnostic>) -> Option<Plan> {
    let states = state::read(input.files, input.settings)
        .map_err(|fault| diagnostics.push(Diagnostic::error(fault.code, fault.message)))
        .ok()?;
    let states: Vec<_> = states.into_iter().map(Rc::new).collect();
    let before = diagnostics.len();
    loop {
        let plan = with_states(input, &states, diagnostics)?;
        if !state::withdraw_names_of_kept(&plan) {
            return Some(plan);
        }
        diagnostics.truncate(before);
        for state in &states {
            state.forget_use();
        }
    }
}

fn with_states(
    input: &Configuration<'_>,
    states: &[Rc<State>],
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Plan> {
    let inspections = (input.settings.inspected.read(input.files))
        .map_err(|fault| diagnostics.push(Diagnostic::error(fault.code, fault.message)))
        .ok()?;
    let before = diagnostics.len();
    let variables = RootVariables::read(input, states, &SortedSet::new(), diagnostics);
    let surveyed = survey::with_evaluators(input, &variables, |evaluators| {
        let foreign = survey::foreign_blocks(input, evaluators)?;
        let outline = Outline::by_address(input.root, &|address| {
            Family::of(address.resource()).is_some() || foreign.contains_key(address)
        })?;
        let clusters = clusters::resolve(input, &outline, evaluators, diagnostics)?;
        Ok((foreign, outline, clusters))
    });
    let (foreign, outline, clusters) = surveyed.map_err(|error| diagnostics.push(error)).ok()?;
    let crds = given_crds(input, diagnostics);
    if diagnostics[before..].iter().any(Diagnostic::is_error) {
        return None;
    }
    let statuses = outline.blocks().zip(&clusters.of_block).map(|((_, block), cluster)| {
        let keep = match foreign.get(&block.address) {
            Some(foreign) if Family::of(&block.resource.name).is_none() => {
                Some(foreign.keep.clone())
            }
            _ => keep::by_settings(block, input.settings).or_else(|| cluster.clone().err()),
        };
        keep.map_or(Status::Converted, Status::Kept)
    });
    let statuses = statuses.collect();
    let planner = Planner {
        input,
        outline: &outline,
        dependencies: Dependencies::new(&outline),
        unplaced: outline
            .blocks()
            .zip(&clusters.of_block)
            .filter(|(_, cluster)| cluster.is_err())
            .map(|((id, _), _)| id)
            .collect(),
        clusters: clusters.of_block.into_iter().map(Result::unwrap_or_default).collect(),
        foreign,
        constants: variables.environments.iter().map(|_| Constants::default()).collect(),
        variables,
        crds,
        local_charts: LocalCharts::default(),
        inspections,
        charts: outline.blocks().map(|_| Vec::new()).collect(),
        statuses,
        fixed: SortedMap::new(),
        is_workspace_known: true,
        policy: Policy::new(
            input.settings.providers(),
            &input.settings.not_secret,
            input.files,
            input.custody,
        ),
        feeding: SortedSet::new(),
        released: SortedSet::new(),
    };
    let plan = planner.run(diagnostics)?;
    Some(Plan { cluster_clues: clusters.clues, ..plan })
}

fn given_crds(
    input: &Configuration<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<(Object, Option<String>)> {
    let mut crds: Vec<_> = input.history.others.crds().map(|crd| (crd, None)).collect();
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
    clusters: IdVec<BlockId, Cluster>,
    /// The blocks whose cluster is not known.
    unplaced: SortedSet<BlockId>,
    foreign: SortedMap<Address, Foreign>,
    variables: RootVariables,
    constants: IdVec<EnvironmentId, Constants>,
    /// From other roots and from `--crds`, each with the release that brings it.
    crds: Vec<(Object, Option<String>)>,
    inspections: Inspections,
    charts: IdVec<BlockId, Vec<ReleaseChart>>,
    local_charts: LocalCharts,
    statuses: IdVec<BlockId, Status>,
    fixed: SortedMap<Name, Fixed>,
    is_workspace_known: bool,
    policy: Policy<'a>,
    /// The variables with a part that goes into a secret and that no object shows.
    feeding: SortedSet<Name>,
    /// Those that `nonsensitive` is applied to.
    released: SortedSet<Name>,
}

impl Planner<'_, '_> {
    fn run(mut self, diagnostics: &mut Vec<Diagnostic>) -> Option<Plan> {
        let given = self.with_given_values();
        let given = self.without_placeholders(given, diagnostics);
        let mut given = self.with_fields_asked(given);
        diagnostics.extend(given.violations.iter().cloned());
        self.keep_loose_patches(&given);
        self.judge(&given, diagnostics);
        for (id, keep) in external_secrets::credentials(&given) {
            if self.moves(id) {
                self.statuses[id] = Status::Kept(keep);
            }
        }
        self.look_into_charts(&given, diagnostics);
        self.keep_secrets_of_ignored_code(&given);
        self.explain_secrets(&given);
        self.fix_unfit_variables();
        let fixed_anyway = self.fixed.clone();
        let mut judged = self.statuses.clone();
        let (mut live, live_variables) = loop {
            self.keep_foundations(&given);
            // What a block has fixed is free again once that block stays.
            if self.statuses != judged {
                judged.clone_from(&self.statuses);
                self.fixed.clone_from(&fixed_anyway);
            }
            let live = self.has_live_variables().then(|| self.pass(View::Live, Some(&given)));
            if live.as_ref().is_some_and(|live| self.fix_exposed_variables(live)) {
                continue;
            }
            if live.as_ref().is_some_and(|live| self.fit_patches(live, &given)) {
                continue;
            }
            let live_variables = self.live_variables(live.as_ref().unwrap_or(&given));
            if !self.clear_hindrances(live.as_ref().unwrap_or(&given), &given, &live_variables) {
                break (live, live_variables);
            }
        };
        // Nothing more is evaluated, and the plan can use the memory.
        for constants in &mut self.constants {
            constants.free_values();
        }
        let is_valid = given.violations.is_empty();
        let mut folds = self.folding(&given).apply(&mut given);
        if let Some(live) = &mut live {
            for (patch, targets) in self.folding(live).apply(live) {
                folds.entry(patch).or_default().extend(targets);
            }
        }
        let live = live.as_ref().unwrap_or(&given);
        let secrets = self.findings(&given);
        let plan =
            Plan { secrets, ..self.assemble(&given, live, live_variables, &folds, diagnostics) };
        diagnostics.extend(state::mismatches(&plan));
        is_valid.then_some(plan)
    }

    fn pass(&self, view: View, earlier: Option<&Pass>) -> Pass {
        let learnt = earlier
            .into_iter()
            .flat_map(|pass| pass.blocks.iter().flatten())
            .flat_map(Lowered::definitions);
        let crds: Vec<Object> =
            self.crds.iter().map(|(crd, _)| crd).chain(learnt).cloned().collect();
        // Of a block that stays, only the variables in its secrets matter.
        let has_secret = |id: BlockId| {
            earlier.is_some_and(|given| given.blocks[id].iter().any(Lowered::holds_secret))
        };
        let is_constant = |id: BlockId| earlier.is_some_and(|given| !given.varies[id]);
        let skipped = |id: BlockId| {
            view == View::Live && (is_constant(id) || !(self.moves(id) || has_secret(id)))
        };
        let run = Run {
            input: self.input,
            policy: &self.policy,
            outline: self.outline,
            crds: &crds,
            local_charts: &self.local_charts,
            skipped: &skipped,
        };
        let mut pass = Pass::default();
        let fixed = self.fixed.keys().collect();
        for (id, environment) in self.variables.environments.iter_enumerated() {
            let bindings = self.variables.bindings(id, view, &fixed);
            for (name, value) in &bindings {
                if let Some(secret) = value.as_ref().ok().filter(|it| it.holds_secret()) {
                    self.policy.note_mark(Source::Variable(format!("var.{name}")), secret);
                }
            }
            run.environment(
                &mut pass,
                &bindings,
                self.is_workspace_known.then_some(&environment.workspace),
                &environment.state,
                &self.constants[id],
            );
        }
        for (id, block) in earlier.into_iter().flat_map(|given| given.blocks.iter_enumerated()) {
            if is_constant(id) && self.moves(id) {
                // `clone_from` alone would make room for four.
                pass.blocks[id].reserve_exact(block.len());
                pass.blocks[id].clone_from(block);
            }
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
            let pass = self.pass(View::Given, None);
            self.released.extend(pass.revealed.iter().flat_map(|value| value.reach().variables));
            let moving = pass
                .blocks
                .iter_enumerated()
                .filter(|(id, _)| self.moves(*id))
                .flat_map(|(_, block)| block);
            let looped_over: SortedSet<Name> = (moving.clone().flat_map(|it| &it.guards))
                .filter(|guard| matches!(guard, Guard::Range(_)))
                .flat_map(|guard| guard.subject().reach().variables)
                .collect();
            // Terraform takes it as `for_each`, but its keys must not show here. The block stays.
            let stays_hidden = |name: &Name| {
                looped_over.contains(name)
                    && self.input.root.variables.get(name).is_some_and(|it| !it.sensitive)
            };
            let deciding = moving.flat_map(|lowered| match &lowered.outcome {
                Err(Stop::NeedsKnown { value, .. }) => [lowered.conditions(), value.clone()],
                _ => [lowered.conditions(), Value::NULL],
            });
            let needed: SortedSet<Name> = deciding
                .flat_map(|value| value.reach().variables)
                .filter(|name| !stays_hidden(name))
                .chain(pass.revealed.iter().flat_map(|value| value.reach().variables))
                .collect();
            let before = self.fixed.len();
            for name in &needed {
                self.fix(name, "it is secret, and its value is needed", None);
            }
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
        let fails = |id: &BlockId| pass.blocks[*id].iter().any(placeholders::lacks_a_value);
        self.outline.blocks().map(|(id, _)| id).filter(|id| self.moves(*id)).filter(fails).collect()
    }

    fn unsetting(&mut self, unset: &SortedSet<Placeholder>) -> Pass {
        let states: Vec<_> =
            self.variables.environments.iter().map(|it| Rc::clone(&it.state)).collect();
        self.variables = RootVariables::read(self.input, &states, unset, &mut Vec::new());
        self.is_workspace_known = !unset.contains(&Placeholder::Workspace);
        self.fixed.clear();
        self.with_given_values()
    }

    fn moves(&self, block: BlockId) -> bool {
        self.statuses[block] == Status::Converted
    }
}
