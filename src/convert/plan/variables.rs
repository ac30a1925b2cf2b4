//! The root variables: their values in each environment, and which of them are secret.

use std::rc::Rc;

use super::placeholders::Placeholder;
use super::planner::Configuration;
use super::{ENVIRONMENT_PLACEHOLDER, Environment, EnvironmentId, Settings};
use crate::base::diagnostic::{Code, Diagnostic, did_you_mean};
use crate::base::files::Custody;
use crate::base::ids::IdVec;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::secrets::{Provenance, secrets_in, texts};
use crate::convert::template::{LiveVariable, Supply};
use crate::terraform::config::{self, Assigned, Assignment, Origin, State, VariableArgument};
use crate::terraform::eval::{Constraint, Evaluated, Machine, variable};
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::{Formula, Value, json};

pub struct RootVariable {
    pub live: LiveVariable,
    /// An error counts only if the variable is used.
    pub values: IdVec<EnvironmentId, Evaluated<Option<Value>>>,
    pub base: Option<Value>,
    pub is_secret: bool,
    /// Where its values come from, unless that is git.
    pub outside: SortedSet<Provenance>,
    /// Whether it is given no value, and its default is null or empty.
    pub may_be_placeholder: bool,
    /// Whether it had to be fixed to keep a secret out of the values files.
    pub feeds_secret: bool,
}

/// How one evaluation sees the root variables.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
    /// With the values that they were given.
    Given,
    /// As unknowns, unless they are fixed.
    Live,
}

pub struct RootVariables {
    pub by_name: SortedMap<Name, RootVariable>,
    pub environments: IdVec<EnvironmentId, Environment>,
}

impl RootVariables {
    /// The variables among `unset` are read as if they had no default.
    pub fn read(
        input: &Configuration<'_>,
        states: &[Rc<State>],
        unset: &SortedSet<Placeholder>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let settings = input.settings;
        let named =
            settings.environments.iter().map(|(name, file)| (Some(name.clone()), Some(file)));
        let unnamed = settings.environments.is_empty().then_some((None, None));
        let mut environments: IdVec<EnvironmentId, Environment> = IdVec::new();
        let mut assignments = Vec::new();
        // It may set any variable, so no default can be trusted.
        let mut has_locked_file = false;
        for ((name, file), state) in named.chain(unnamed).zip(states.iter().cloned()) {
            let mut given = settings.variables.clone();
            given.arguments.extend(file.cloned().map(VariableArgument::File));
            let (assigned, errors) = (input.assignments)(&given);
            has_locked_file |= errors.iter().any(|it| it.code == Code::WithheldFile);
            diagnostics.extend(errors);
            assignments.push(assigned);
            let workspace = settings
                .workspace
                .replace(ENVIRONMENT_PLACEHOLDER, name.as_deref().unwrap_or("default"));
            environments.push(Environment { name, workspace, state, ..Environment::default() });
        }
        diagnostics.extend(undeclared(settings, &input.root.variables));
        let machine = Machine::new(input.files, input.sources);
        let read = |(name, declaration): (&Name, _)| {
            let given: Vec<_> = assignments.iter().map(|assigned| assigned.get(name)).collect();
            let has_default =
                !has_locked_file && !unset.contains(&Placeholder::Variable(name.clone()));
            (name.clone(), RootVariable::read(declaration, &given, has_default, input, &machine))
        };
        let by_name: SortedMap<_, _> = input.root.variables.iter().map(read).collect();
        for (at, environment) in environments.iter_mut_enumerated() {
            let known = by_name.iter().filter_map(|(name, variable)| {
                Some((name.clone(), variable.values[at].clone().ok()??))
            });
            environment.values = known.collect();
        }
        Self { by_name, environments }
    }

    /// What the root module sees in one environment. A secret is a hole unless it is `fixed`.
    pub fn bindings(
        &self,
        environment: EnvironmentId,
        view: View,
        fixed: &SortedSet<&Name>,
    ) -> SortedMap<Name, Evaluated> {
        let binding = |(name, variable): (&Name, &RootVariable)| {
            let is_hole = (view == View::Live || variable.is_secret) && !fixed.contains(name);
            let hole = || {
                Value::unknown(variable.live.ty.clone(), Formula::Variable(name.clone()))
                    .sensitive_if(variable.is_secret)
            };
            let value = variable.values[environment].clone().map(|value| match value {
                Some(value) if !is_hole => value,
                _ => hole(),
            });
            (name.clone(), value)
        };
        self.by_name.iter().map(binding).collect()
    }
}

impl RootVariable {
    fn read(
        declaration: &config::Variable,
        given: &[Option<&Assignment>],
        has_default: bool,
        input: &Configuration<'_>,
        machine: &Machine<'_>,
    ) -> Self {
        let parsed = Constraint::parse(declaration.constraint.as_ref(), machine);
        let constraint = parsed.clone().unwrap_or(Constraint::ANY);
        let settle = |assignment: Option<&Assignment>| {
            parsed.clone()?;
            let assigned = assignment
                .map(|given| variable::assigned(declaration, &constraint, &given.value, machine));
            let value = variable::settle(declaration, &constraint, assigned.transpose()?, machine)?;
            Ok(if has_default || assignment.is_some() { value } else { None })
        };
        let mut values: IdVec<EnvironmentId, Evaluated<Option<Value>>> =
            given.iter().copied().map(settle).collect();
        let name = &declaration.name;
        let provenances: Vec<Provenance> = given
            .iter()
            .map(|given| match given {
                Some(given) => provenance(given, input),
                None if declaration.default.is_some() && has_default => {
                    provenance_of_default(declaration, input)
                }
                None => Provenance::Later,
            })
            .collect();
        let makes_secret = |(value, provenance): (&Evaluated<Option<Value>>, &Provenance)| {
            let value = value.as_ref().ok().and_then(Option::as_ref);
            provenance.makes_secret(name, value, &constraint.ty())
        };
        let is_secret = values.iter().flatten().flatten().any(Value::holds_secret)
            || !input.settings.not_secret.has_variable(name)
                && (declaration.sensitive || values.iter().zip(&provenances).any(makes_secret));
        let outside = provenances.into_iter().filter(|it| *it != Provenance::Git).collect();
        for value in values.iter_mut().flatten().flatten() {
            *value = value.clone().sensitive_if(is_secret);
        }
        let mut samples: Vec<Value> = values.iter().flatten().flatten().cloned().collect();
        let is_complete = samples.len() == values.len();
        let is_uniform = samples.iter().all(|sample| *sample == samples[0]);
        let base = if !is_complete || is_secret {
            None
        } else if is_uniform {
            samples.first().cloned()
        } else {
            settle(None).ok().flatten().or_else(|| samples.first().cloned())
        };
        if !is_uniform {
            samples.extend(base.clone());
        }
        let supply = if base.is_some() { Supply::Written } else { Supply::Required };
        let is_empty = |value: &Value| {
            value.is_null()
                || value.as_str() == Some("")
                || !value.ty().is_primitive() && value.parts().is_empty()
        };
        let may_be_placeholder =
            given.iter().all(Option::is_none) && samples.first().is_some_and(is_empty);
        let mut live = LiveVariable::new(constraint, samples, supply);
        live.declared.refuses_null = !declaration.nullable;
        live.declared.validations = super::validations::carried_over(declaration, &live);
        Self { live, values, base, is_secret, outside, may_be_placeholder, feeds_secret: false }
    }

    pub fn make_secret(&mut self) {
        self.is_secret = true;
        self.base = None;
        self.live.supply = Supply::Required;
        for value in self.values.iter_mut().flatten().flatten().chain(&mut self.live.samples) {
            *value = value.clone().sensitive_if(true);
        }
    }

    pub fn has_values(&self) -> bool {
        self.values.iter().all(|value| matches!(value, Ok(Some(_))))
    }
}

fn provenance(given: &Assignment, input: &Configuration<'_>) -> Provenance {
    if matches!(given.origin, Origin::File(_))
        && let Some(file) = unversioned_file_with(&given.value, input)
    {
        return Provenance::File(file);
    }
    match &given.origin {
        Origin::Environment => Provenance::Environment,
        Origin::CommandLine => Provenance::Flag,
        Origin::File(file) => match (input.custody)(file) {
            Custody::InGit => Provenance::Git,
            Custody::Encrypted => Provenance::EncryptedFile(file.clone()),
            Custody::Ignored | Custody::OutsideGit => Provenance::File(file.clone()),
        },
    }
}

/// A Terragrunt unit's input may be written in any file that the unit includes or reads.
fn unversioned_file_with(assigned: &Assigned, input: &Configuration<'_>) -> Option<String> {
    let own = match assigned {
        Assigned::Expression(_) => return None,
        Assigned::Value(value) => texts(value),
        // Terragrunt passes a collection as JSON.
        Assigned::Text(text) => {
            json::decode(text).map_or_else(|_| vec![text.clone()], |it| texts(&it))
        }
    };
    let lends_text = |code: &str| {
        let mut secrets = secrets_in(code).into_iter().map(|range| &code[range]);
        own.iter().any(|text| code.contains(&format!("\"{text}\"")))
            || secrets.any(|secret| own.iter().any(|text| text.contains(secret)))
    };
    let found = input.sources.all().into_iter().find(|file| {
        file.path.contains(".hcl")
            && matches!((input.custody)(&file.path), Custody::Ignored | Custody::Encrypted)
            && lends_text(&file.text)
    });
    Some(found?.path.clone())
}

/// Code that is in no repository yet is on its way into one.
fn provenance_of_default(declaration: &config::Variable, input: &Configuration<'_>) -> Provenance {
    let span = declaration.default.as_ref().map_or(declaration.header, |it| it.span);
    let file = &input.sources.file(span.file).path;
    match (input.custody)(file) {
        Custody::InGit | Custody::OutsideGit => Provenance::Git,
        Custody::Ignored | Custody::Encrypted => Provenance::File(file.clone()),
    }
}

/// Terraform refuses a `-var` for a variable that does not exist.
fn undeclared<'a>(
    settings: &'a Settings,
    declared: &'a SortedMap<Name, config::Variable>,
) -> impl Iterator<Item = Diagnostic> {
    settings.variables.arguments.iter().filter_map(|argument| match argument {
        VariableArgument::Var { name, .. } if !declared.contains_key(name.as_str()) => {
            let guess = did_you_mean(name, declared.keys().map(|name| &**name));
            let message =
                format!("--var sets `{name}`, which the root module does not declare{guess}");
            Some(Diagnostic::error(Code::InvalidVariable, message))
        }
        _ => None,
    })
}
