//! What a root's outputs will be, as far as its code and its values tell.

use std::cell::RefCell;
use std::rc::Rc;

use super::variables::{RootVariable, RootVariables, View};
use super::{Configuration, Settings};
use crate::base::diagnostic::{Diagnostic, Sources};
use crate::base::files::{Custody, Files, path};
use crate::base::secret_names::looks_secret;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::history::History;
use crate::convert::providers::{RemoteStates, States};
use crate::convert::secrets::Provenance;
use crate::terraform::config::{self, Given, State};
use crate::terraform::eval::{Evaluator, Machine};
use crate::terraform::root::Root;
use crate::terraform::terragrunt::{Output, Outputs, Rooted, Surroundings};
use crate::terraform::value::Value;

/// Evaluates the roots that another reads, each once.
pub struct Neighbours<'a> {
    /// Those of the reader.
    files: &'a dyn Files,
    settings: &'a Settings,
    surroundings: Surroundings<'a>,
    custody: &'a dyn Fn(&str) -> Custody,
    /// By absolute folder. `None` also while a root is being evaluated, which ends a cycle.
    known: RefCell<SortedMap<String, Option<Outputs>>>,
}

impl<'a> Neighbours<'a> {
    pub fn new(
        files: &'a dyn Files,
        settings: &'a Settings,
        surroundings: Surroundings<'a>,
        custody: &'a dyn Fn(&str) -> Custody,
    ) -> Self {
        let known = RefCell::new(SortedMap::from([(files.root().to_owned(), None)]));
        Self { files, settings, surroundings, custody, known }
    }

    /// Of the root in an absolute folder. What the surroundings know of it comes first.
    pub fn outputs(&self, folder: &str) -> Option<Outputs> {
        if let Some(known) = self.known.borrow().get(folder) {
            return known.clone();
        }
        self.known.borrow_mut().insert(folder.to_owned(), None);
        let outputs = (self.surroundings.outputs)(folder).or_else(|| self.evaluate(folder));
        self.known.borrow_mut().insert(folder.to_owned(), outputs.clone());
        outputs
    }

    fn evaluate(&self, folder: &str) -> Option<Outputs> {
        let way = path::relative(self.files.root(), folder);
        let custody = |file: &str| (self.custody)(&path::join(&way, file));
        let outputs = |folder: &str| self.outputs(folder);
        let surroundings = Surroundings { outputs: &outputs, ..self.surroundings };
        let Given { environment, arguments } = &self.settings.variables;
        let settings = Settings {
            variables: Given { environment: environment.clone(), arguments: Vec::new() },
            ..Settings::default()
        };
        // Whoever gives values to one unit on the command line may give them to all.
        let has_own_values = !arguments.is_empty() || !self.settings.environments.is_empty();
        // Only a unit says all that its variables are given.
        let view = |root: &Root| {
            if root.unit.is_some() && !has_own_values { View::Given } else { View::Live }
        };
        evaluate(&Rooted::at(self.files, folder), &settings, &surroundings, None, &custody, view)
    }
}

/// The outputs of the root of `files` under its own settings. One that differs between its
/// environments is known only at apply. `None` if the root cannot be read.
pub fn outputs_of(
    files: &dyn Files,
    settings: &Settings,
    surroundings: &Surroundings<'_>,
    states: Option<&dyn States>,
    custody: &dyn Fn(&str) -> Custody,
) -> Option<Outputs> {
    evaluate(files, settings, surroundings, states, custody, |_| View::Given)
}

/// What is wrong with the root is for its own conversion to report. Here it leaves a value unknown.
fn evaluate(
    stored: &dyn Files,
    settings: &Settings,
    surroundings: &Surroundings<'_>,
    states: Option<&dyn States>,
    custody: &dyn Fn(&str) -> Custody,
    view: impl FnOnce(&Root) -> View,
) -> Option<Outputs> {
    let sources = &Sources::default();
    let remote_states = &RemoteStates::new(states);
    let mut diagnostics = Vec::new();
    let root = Root::load(stored, sources, surroundings, &mut diagnostics)?;
    let view = view(&root);
    let assignments = &|given: &Given| root.assignments(stored, sources, given);
    root.with_files(stored, |files| {
        let history = &History::default();
        let root = &*root.module;
        let input = Configuration {
            root,
            files,
            sources,
            settings,
            history,
            assignments,
            remote_states,
            custody,
        };
        let state = Rc::new(State::default());
        let states = vec![state; settings.environments.len().max(1)];
        let variables = RootVariables::read(&input, &states, &SortedSet::new(), &mut diagnostics);
        if diagnostics.iter().any(Diagnostic::is_error) {
            return None;
        }
        let providers = settings.providers();
        let mut samples: SortedMap<&str, Vec<Option<Value>>> = SortedMap::new();
        for environment in variables.environments.keys() {
            let mut bindings = variables.bindings(environment, view, &SortedSet::new());
            // Another root's files must not get a value from outside git unannounced.
            let mut unknown = variables.bindings(environment, View::Live, &SortedSet::new());
            unknown.retain(|name, _| !may_be_passed_on(name, &variables.by_name[name], settings));
            bindings.extend(unknown);
            let machine = Machine::new(files, sources);
            let evaluator =
                Evaluator::new(machine, root, &bindings, None, &providers).reading(remote_states);
            for (name, output) in &root.outputs {
                let values = evaluator.in_each_instance(&[], &output.value).unwrap_or_default();
                let value = values.into_iter().next().map(|(_, value)| value);
                samples.entry(name).or_default().push(value);
            }
        }
        let outputs = samples
            .into_iter()
            .map(|(name, samples)| (name.to_owned(), judged(name, &root.outputs[name], &samples)));
        Some(outputs.collect())
    })
}

fn may_be_passed_on(name: &str, variable: &RootVariable, settings: &Settings) -> bool {
    let is_published =
        |from: &Provenance| from.file().is_some_and(|it| settings.publish.has_file(it));
    settings.publish.names.has_variable(name) || variable.outside.iter().all(is_published)
}

fn judged(name: &str, output: &config::Output, samples: &[Option<Value>]) -> Output {
    if output.sensitive || looks_secret(name) || samples.iter().flatten().any(Value::holds_secret) {
        return Output::Secret;
    }
    match samples {
        [Some(first), rest @ ..]
            if first.is_wholly_known() && rest.iter().all(|it| it.as_ref() == Some(first)) =>
        {
            Output::Known(first.clone())
        }
        _ => Output::AtApply,
    }
}
