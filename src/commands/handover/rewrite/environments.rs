//! The conditions by which the bootstrap knows its environment, and refuses any other.

use std::collections::BTreeSet;

use super::table::Table;
use super::text::literal;
use super::{Context, refusal};
use crate::base::diagnostic::Diagnostic;
use crate::convert::emit::{ChartValue, ValueSource};
use crate::convert::plan::{Environment, Status};
use crate::terraform::eval::Dependencies;
use crate::terraform::syntax::ast::Name;

pub fn name(environment: &Environment) -> &str {
    environment.name.as_deref().unwrap_or("default")
}

/// For each environment, what must hold for the charts to be what Terraform would have built.
pub fn conditions(context: &Context<'_>, values: &[ChartValue]) -> Result<Table, Diagnostic> {
    let (plan, dependencies) = (context.plan, Dependencies::new(context.outline));
    let moved =
        context.outline.blocks().filter(|(id, _)| plan.blocks[*id].status == Status::Converted);
    let used: BTreeSet<Name> = dependencies.variables_of_all(moved.map(|(id, _)| id));
    let is_writable = |name: &&Name| {
        plan.variables.get(*name).is_some_and(|variable| !variable.is_secret)
            && plan.environments.iter().all(|environment| environment.values.contains_key(*name))
    };
    let fixed =
        used.iter().filter(|name| plan.variables.get(*name).is_some_and(|it| it.fixed.is_some()));
    let in_charts = values.iter().filter_map(|value| match &value.source {
        ValueSource::Variable(name) if !value.enters_at_root => Some(name),
        _ => None,
    });
    let mut pinned: BTreeSet<&Name> = fixed.chain(in_charts).filter(is_writable).collect();
    for (at, left) in plan.environments.iter_enumerated() {
        for right in plan.environments[..at].iter().filter(|it| it.workspace == left.workspace) {
            let differs = |name: &&Name| left.values.get(*name) != right.values.get(*name);
            let mut telling: Vec<&Name> =
                plan.variables.keys().filter(is_writable).filter(differs).collect();
            if telling.is_empty() {
                let (left, right) = (name(left), name(right));
                return Err(refusal(format!(
                    "Terraform cannot tell the environments `{right}` and `{left}` apart"
                ))
                .hint(
                    "give each a variable that names it, or convert with `--workspace '{env}'`",
                ));
            }
            // A value that names the environment is the least likely to change.
            let names_it = |it: &Name| {
                [left, right]
                    .iter()
                    .any(|own| own.values[it].as_str().is_some_and(|text| text.contains(name(own))))
            };
            telling.sort_by_key(|it| {
                (!names_it(it), !pinned.contains(it), left.values[*it].as_str().is_none())
            });
            // With two, no one changed value makes an environment pass for the other.
            pinned.extend(telling.into_iter().take(2));
        }
    }
    let mut table = Table::default();
    for environment in &plan.environments {
        let conditions = table.inner(name(environment));
        let workspace = literal(&environment.workspace.as_str().into());
        conditions.set("terraform.workspace", format!("terraform.workspace == {workspace}"));
        for variable in &pinned {
            let value = &environment.values[*variable];
            let (text, is_simple) = (literal(value), value.is_null() || value.ty().is_primitive());
            // `==` would tell a list from the tuple that is written here.
            let condition = if is_simple {
                format!("var.{variable} == {text}")
            } else {
                format!("jsonencode(var.{variable}) == jsonencode({text})")
            };
            conditions.set(variable, condition);
        }
    }
    Ok(table)
}
