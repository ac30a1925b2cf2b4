//! The conditions by which the bootstrap knows its environment, and refuses any other.

mod disclosure;

use self::disclosure::{Disclosure, Disclosures};
use super::table::Table;
use super::text::literal;
use super::{Context, refusal};
use crate::base::diagnostic::Diagnostic;
use crate::base::sorted::{Arrange, SortedMap, SortedSet};
use crate::convert::emit::{Rendered, ValueSource};
use crate::convert::plan::Environment;
use crate::terraform::eval::functions;
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::Value;

pub fn name(environment: &Environment) -> &str {
    environment.name.as_deref().unwrap_or("default")
}

/// For each environment, what must hold for the charts to be what Terraform would have built.
pub fn conditions(context: &Context<'_>, rendered: &Rendered) -> Result<Table, Diagnostic> {
    let plan = context.plan;
    let disclosures = Disclosures::new(context, rendered);
    let usable: SortedMap<&Name, Disclosure> =
        plan.variables.keys().filter_map(|name| Some((name, disclosures.of(name)?))).collect();
    let in_charts = rendered.values.iter().filter_map(|value| match &value.source {
        ValueSource::Variable(name) if !value.enters_at_root => Some(name),
        _ => None,
    });
    let mut pinned: SortedSet<&Name> = disclosures.fixed.iter().chain(in_charts).collect();
    pinned.retain(|name| usable.contains_key(name));
    for (at, left) in plan.environments.iter_enumerated() {
        for right in plan.environments[..at].iter().filter(|it| it.workspace == left.workspace) {
            let differs = |name: &&Name| left.values.get(*name) != right.values.get(*name);
            let mut telling: Vec<&Name> = usable.keys().copied().filter(differs).collect();
            if telling.is_empty() {
                return Err(indistinct(context, right, left));
            }
            // A value that names the environment is the least likely to change.
            let names_it = |it: &Name| {
                [left, right]
                    .iter()
                    .any(|own| own.values[it].as_str().is_some_and(|text| text.contains(name(own))))
            };
            telling.arrange_by_key(|it| {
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
            let condition = match usable[variable] {
                Disclosure::Value => equality(variable, value),
                Disclosure::Digest => equality_of_digests(context, variable, value)?,
            };
            conditions.set(variable, condition);
        }
    }
    Ok(table)
}

fn equality(variable: &str, value: &Value) -> String {
    let text = literal(value);
    if value.is_null() || value.ty().is_primitive() {
        format!("var.{variable} == {text}")
    } else {
        // `==` would tell a list from the tuple that is written here.
        format!("jsonencode(var.{variable}) == jsonencode({text})")
    }
}

fn equality_of_digests(
    context: &Context<'_>,
    variable: &str,
    value: &Value,
) -> Result<String, Diagnostic> {
    let digest = functions::call("jsonencode", vec![value.clone()], context.files)
        .and_then(|text| functions::call("sha256", vec![text], context.files))
        .map_err(|fault| refusal(format!("cannot pin var.{variable}: {}", fault.message)))?;
    Ok(format!("sha256(jsonencode(var.{variable})) == {}", literal(&digest)))
}

fn indistinct(context: &Context<'_>, first: &Environment, second: &Environment) -> Diagnostic {
    let mut variable = "environment".to_owned();
    while context.plan.variables.contains_key(variable.as_str()) {
        variable.push_str("_name");
    }
    let first = name(first);
    let second = name(second);
    refusal(format!(
        "Terraform cannot tell the environments `{first}` and `{second}` apart by a value that \
         the output holds"
    ))
    .hint(format!(
        "declare `variable \"{variable}\" {{}}`, and set it to the environment's name in each var \
         file, as in `{variable} = \"{first}\"`"
    ))
}
