//! One evaluation of the configuration, lowered to objects and releases.

use super::planner::Configuration;
use super::{EnvironmentId, SecretMode, external_secrets, state};
use crate::base::diagnostic::Diagnostic;
use crate::base::ids::IdVec;
use crate::base::limits;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::kubernetes::{Catalog, Object};
use crate::convert::providers::release::LocalCharts;
use crate::convert::providers::{Context, Family, Payload, Stop, release};
use crate::convert::secrets::{self, Concealer, Policy, Trace};
use crate::terraform::address::Address;
use crate::terraform::config::State;
use crate::terraform::eval::{
    BlockId, Constants, Errors, Evaluated, Evaluator, Guard, Instance, Machine, Outline,
    OutlineBlock, past_limit,
};
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::Value;

#[derive(Clone)]
pub struct Lowered {
    pub environment: EnvironmentId,
    /// `None` where `count` or `for_each` itself failed.
    pub address: Option<Address>,
    pub guards: Vec<Guard>,
    /// With no secret's value in it. Null if they could not be evaluated.
    pub arguments: Value,
    pub outcome: Result<Payload, Stop>,
    pub diagnostics: Vec<Diagnostic>,
    /// Variables that went into a secret's expression, which Terraform must compute.
    pub swallowed: SortedSet<Name>,
    /// Its content as it was read, if that holds a secret. An ExternalSecret does not replace it.
    pub with_secrets: Option<Value>,
    pub secrets: Trace,
    /// Whether its version is the one in the state.
    pub is_pinned: bool,
}

#[derive(Default)]
pub struct Pass {
    pub blocks: IdVec<BlockId, Vec<Lowered>>,
    /// For each block, whether other values of the root variables could change it.
    pub varies: IdVec<BlockId, bool>,
    pub violations: Vec<Diagnostic>,
    pub null_tested: Vec<Value>,
    pub revealed: Vec<Value>,
    pub open_locals: IdVec<EnvironmentId, Vec<(Name, Value)>>,
}

pub struct Run<'r, 'a> {
    pub input: &'r Configuration<'a>,
    pub outline: &'r Outline<'a>,
    pub policy: &'r Policy<'a>,
    /// Definitions from outside this pass.
    pub crds: &'r [Object],
    pub local_charts: &'r LocalCharts,
    pub skipped: &'r dyn Fn(BlockId) -> bool,
}

impl Run<'_, '_> {
    /// Adds the next environment to a pass.
    pub fn environment(
        &self,
        pass: &mut Pass,
        variables: &SortedMap<Name, Evaluated>,
        workspace: Option<&str>,
        state: &State,
        constants: &Constants,
    ) {
        let input = self.input;
        let environment = pass.open_locals.next_key();
        let machine = Machine::new(input.files, input.sources);
        let evaluation = Evaluator::new(machine, input.root, variables, workspace, self.policy)
            .with_state(state)
            .reading(input.remote_states)
            .sharing(constants)
            .run(self.outline, self.skipped);
        pass.varies.resize(evaluation.blocks.len(), false);
        for (id, block) in evaluation.blocks.iter_enumerated() {
            pass.varies[id] |= block.varies;
        }
        let mut catalog = Catalog::default();
        for crd in self.crds {
            catalog.learn(crd);
        }
        let mut blocks = Vec::new();
        let mut weight = 0;
        for ((_, block), evaluated) in self.outline.blocks().zip(evaluation.blocks) {
            let unexpanded = evaluated
                .unexpanded
                .into_iter()
                .map(|(guards, errors)| Lowered::failed(environment, None, guards, &errors));
            let read: Vec<Lowered> = evaluated
                .instances
                .into_iter()
                .map(|instance| self.read(block, instance, environment, state, &mut weight))
                .chain(unexpanded)
                .collect();
            for crd in read.iter().flat_map(Lowered::definitions) {
                catalog.learn(crd);
            }
            blocks.push(read);
        }
        pass.blocks.resize_with(blocks.len(), Vec::new);
        for (((_, block), read), all) in self.outline.blocks().zip(blocks).zip(&mut pass.blocks) {
            all.reserve_exact(read.len());
            all.extend(read.into_iter().map(|lowered| self.finish(block, lowered, &catalog)));
        }
        pass.violations.extend(evaluation.violations);
        pass.null_tested.extend(evaluation.null_tested);
        pass.revealed.extend(evaluation.revealed);
        pass.open_locals.push(evaluation.open_locals);
    }

    fn context<'c>(
        &'c self,
        block: &OutlineBlock<'c>,
        arguments: Value,
        diagnostics: Vec<Diagnostic>,
    ) -> (Family, Context<'c>) {
        let resource = block.resource;
        let files = self.input.files;
        let default_namespace = &self.input.settings.namespace;
        let local_charts = self.local_charts;
        (
            Family::of(&resource.name).unwrap_or(Family::Typed),
            Context { resource, arguments, files, local_charts, default_namespace, diagnostics },
        )
    }

    /// `weight` is that of all that has been read so far.
    fn read(
        &self,
        block: &OutlineBlock<'_>,
        instance: Instance,
        environment: EnvironmentId,
        state: &State,
        weight: &mut u64,
    ) -> Lowered {
        let is_release = Family::of(&block.resource.name) == Some(Family::Release);
        let pinned = is_release.then(|| state::pinned(state, &instance)).flatten();
        let is_pinned = pinned.is_some();
        let Instance { address, guards, arguments, external } = instance;
        let too_heavy = |what, limit| Errors::from(past_limit(what, limit, block.resource.header));
        let given = arguments.as_ref().map_or(0, |arguments| arguments.summary().weight);
        *weight += given;
        let arguments = arguments.and_then(|arguments| {
            let fits = *weight <= limits::TOTAL_WEIGHT;
            fits.then_some(arguments)
                .ok_or_else(|| too_heavy("bytes in all resources", limits::TOTAL_WEIGHT))
        });
        let (family, mut context) = match arguments {
            Ok(arguments) => self.context(block, pinned.unwrap_or(arguments), Vec::new()),
            Err(errors) => return Lowered::failed(environment, Some(address), guards, &errors),
        };
        if is_release {
            context.arguments = release::with_default_namespace(
                &context.arguments,
                &self.input.settings.helm_namespace,
            );
        }
        let mut concealer = Concealer::new(&external);
        let outcome = family.read(&mut context, &mut concealer);
        let content = outcome.as_ref().map_or_else(|_| context.arguments.clone(), Payload::content);
        let made = if outcome.is_ok() { content.summary().weight } else { 0 };
        *weight += made.saturating_sub(given);
        if made > limits::OBJECT_WEIGHT && family != Family::Release {
            let errors = too_heavy("bytes in one object", limits::OBJECT_WEIGHT);
            return Lowered::failed(environment, Some(address), guards, &errors);
        }
        if let Ok(release @ Payload::Release(_)) = &outcome {
            secrets::warn_of_literals_in_release(&mut context, release);
        }
        let Context { arguments, diagnostics, .. } = context;
        let secrets = if content.holds_secret() {
            let payload = outcome.as_ref().ok();
            Trace::of(self.policy, &block.address, payload, &arguments, &concealer.concealed)
        } else {
            Trace::default()
        };
        Lowered {
            secrets,
            environment,
            address: Some(address),
            guards,
            arguments,
            outcome,
            diagnostics,
            swallowed: concealer.swallowed,
            with_secrets: Some(content).filter(Value::holds_secret),
            is_pinned,
        }
    }

    fn finish(&self, block: &OutlineBlock<'_>, lowered: Lowered, catalog: &Catalog) -> Lowered {
        let (family, mut context) = self.context(block, lowered.arguments, lowered.diagnostics);
        let mut outcome =
            lowered.outcome.and_then(|payload| family.finish(&mut context, payload, catalog));
        let Context { arguments, mut diagnostics, .. } = context;
        if outcome.is_ok() && diagnostics.iter().any(Diagnostic::is_error) {
            outcome = Err(Stop::Failed);
        }
        for diagnostic in &mut diagnostics {
            diagnostic.address.get_or_insert_with(|| {
                lowered.address.as_ref().unwrap_or(&block.address).to_string()
            });
        }
        let mut finished = Lowered { arguments, outcome, diagnostics, ..lowered };
        let settings = self.input.settings;
        if finished.holds_secret()
            && settings.secret_mode(&block.address) == SecretMode::ExternalSecrets
        {
            external_secrets::replace(&mut finished, &settings.secret_store);
        }
        finished
    }
}

impl Lowered {
    fn failed(
        environment: EnvironmentId,
        address: Option<Address>,
        guards: Vec<Guard>,
        errors: &Errors,
    ) -> Self {
        let (stop, diagnostics) = match errors.outgrown().cloned() {
            Some(value) => {
                let what = "an expression that is too large to follow";
                (Stop::NeedsKnown { value, what }, Vec::new())
            }
            None => (Stop::Failed, errors.diagnostics().to_vec()),
        };
        Self {
            environment,
            address,
            guards,
            arguments: Value::NULL,
            outcome: Err(stop),
            diagnostics,
            swallowed: SortedSet::new(),
            with_secrets: None,
            secrets: Trace::default(),
            is_pinned: false,
        }
    }

    /// The CRDs that it is, or that its chart holds.
    pub fn definitions(&self) -> &[Object] {
        match &self.outcome {
            Ok(Payload::Object(object)) if object.kind() == "CustomResourceDefinition" => {
                std::slice::from_ref(object)
            }
            Ok(Payload::Release(release)) => &release.crds,
            _ => &[],
        }
    }

    pub fn object(&self) -> Option<&Object> {
        self.outcome.as_ref().ok()?.as_object()
    }

    pub fn holds_secret(&self) -> bool {
        self.with_secrets.is_some()
    }

    pub fn first_error(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|diagnostic| diagnostic.is_error())
    }

    /// All that decides whether it exists, as one value.
    pub fn conditions(&self) -> Value {
        Value::tuple(self.guards.iter().map(|guard| guard.subject().clone()))
    }
}
