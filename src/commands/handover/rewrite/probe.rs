//! Asks the evaluator what an expression gives in the configuration as it stands.

use std::rc::Rc;

use crate::base::diagnostic::{Exposure, Sources};
use crate::base::files::Files;
use crate::base::sorted::SortedMap;
use crate::convert::plan::EnvironmentId;
use crate::convert::plan::Plan;
use crate::terraform::config::Module;
use crate::terraform::eval::{Evaluated, Evaluator, Machine};
use crate::terraform::syntax::ast::Name;
use crate::terraform::syntax::parse_expression;
use crate::terraform::value::{Formula, ModuleStep, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variables {
    /// Each has its value, where it has one.
    Given,
    /// Each that is not fixed is unknown, as in the charts.
    Live,
    /// All are unknown, so that a result holds whatever they become.
    Open,
}

const ALL: [Variables; 3] = [Variables::Given, Variables::Live, Variables::Open];

/// The root variables of each environment, in each of the three ways.
pub struct Bindings(Vec<[SortedMap<Name, Evaluated>; 3]>);

impl Bindings {
    pub fn of(plan: &Plan) -> Self {
        let bind = |values: &SortedMap<Name, Value>, way| {
            let bindings = plan.variables.iter().map(|(name, variable)| {
                let live = plan.live_variables.by_name.get(name);
                let value = values.get(name);
                let is_known =
                    way == Variables::Given || (way == Variables::Live && live.is_none());
                let ty = live.map(|live| live.ty.clone()).or(value.map(Value::ty));
                let hole =
                    Value::unknown(ty.unwrap_or(Type::Dynamic), Formula::Variable(name.clone()));
                let value = match value {
                    Some(value) if is_known => value.clone(),
                    _ => hole,
                };
                // A value that merely goes into a Secret may be a `for_each`, which a mark forbids.
                let is_only_compared = way == Variables::Given && value.is_wholly_known();
                (name.clone(), Ok(value.sensitive_if(variable.is_secret && !is_only_compared)))
            });
            bindings.collect()
        };
        Self(plan.environments.iter().map(|it| ALL.map(|way| bind(&it.values, way))).collect())
    }
}

pub struct Probe<'a> {
    sources: &'a Sources,
    evaluators: Vec<[Evaluator<'a>; 3]>,
}

/// An expression's value in one instance of a module.
pub struct Sample {
    pub environment: EnvironmentId,
    pub module: Rc<[ModuleStep]>,
    pub value: Value,
}

impl<'a> Probe<'a> {
    pub fn new(
        files: &'a dyn Files,
        sources: &'a Sources,
        root: &'a Module,
        plan: &'a Plan,
        bindings: &'a Bindings,
    ) -> Self {
        let evaluators = plan.environments.iter().zip(&bindings.0).map(|(environment, ways)| {
            ALL.map(|way| {
                let variables = &ways[way as usize];
                let workspace = (way != Variables::Open).then_some(&*environment.workspace);
                let machine = Machine::new(files, sources);
                Evaluator::new(machine, root, variables, workspace, &plan.providers)
                    .with_state(&environment.state)
            })
        });
        Self { sources, evaluators: evaluators.collect() }
    }

    /// In every environment and instance of the module that `calls` lead to. `None` after an error.
    pub fn samples(&self, calls: &[Name], text: &str, way: Variables) -> Option<Vec<Sample>> {
        let text = format!("{text}\n");
        let file = self.sources.add("", text.as_str().into(), Exposure::Confidential);
        let expression = parse_expression(file, &text).ok()?;
        let mut samples = Vec::new();
        for (environment, evaluators) in self.evaluators.iter().enumerate() {
            let values = evaluators[way as usize].in_each_instance(calls, &expression).ok()?;
            samples.extend(values.into_iter().map(|(module, value)| Sample {
                environment: environment.into(),
                module,
                value,
            }));
        }
        Some(samples)
    }
}
