//! What must be known before the blocks are evaluated, and takes an evaluation of its own.

use super::planner::Configuration;
use super::variables::{RootVariables, View};
use crate::base::diagnostic::Diagnostic;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::providers::foreign::Foreign;
use crate::terraform::address::Address;
use crate::terraform::eval::{Evaluator, Machine, Outline};

/// Runs with an evaluator for each environment, which has the given values.
pub fn with_evaluators<T>(
    input: &Configuration<'_>,
    variables: &RootVariables,
    run: impl FnOnce(&[Evaluator<'_>]) -> T,
) -> T {
    let environments = &variables.environments;
    let bindings: Vec<_> = environments
        .keys()
        .map(|id| variables.bindings(id, View::Given, &SortedSet::new()))
        .collect();
    let providers = input.settings.providers();
    let evaluators = environments.iter().zip(&bindings).map(|(environment, bindings)| {
        let machine = Machine::new(input.files, input.sources);
        Evaluator::new(machine, input.root, bindings, Some(&environment.workspace), &providers)
    });
    run(&evaluators.collect::<Vec<_>>())
}

/// The blocks that touch a cluster in a way that cannot be converted.
pub fn foreign_blocks(
    input: &Configuration<'_>,
    evaluators: &[Evaluator<'_>],
) -> Result<SortedMap<Address, Foreign>, Diagnostic> {
    let resources = input.root.reached().into_iter().flat_map(|module| module.resources.values());
    let possible: SortedSet<_> =
        resources.filter(|it| Foreign::is_possible(it)).map(|it| &it.name).collect();
    let mut found = SortedMap::new();
    if possible.is_empty() {
        return Ok(found);
    }
    let outline = Outline::new(input.root, &|name| possible.contains(name))?;
    for (_, block) in outline.blocks() {
        let calls = &outline.site(block.site).path;
        let readings: Vec<_> =
            evaluators.iter().flat_map(|it| it.readings(calls, block.resource)).collect();
        if let Some(foreign) = Foreign::of(block.resource, &readings, input.files) {
            found.insert(block.address.clone(), foreign);
        }
    }
    Ok(found)
}
