//! Which values from `--var` and `TF_VAR_*` may be written into the settings.

use std::collections::BTreeSet;

use super::settings::Recorded;
use crate::convert::Conversion;
use crate::kubernetes::looks_secret;
use crate::render::ValueSource;

/// The names that have a value from `--var` or `TF_VAR_*`.
pub fn given_names(settings: &Recorded) -> impl Iterator<Item = &String> {
    let flagged = settings.variables.iter().filter_map(|variable| variable.name.as_ref());
    flagged.chain(settings.tf_vars.keys())
}

/// `wanted` with only the values that shape the output and are no secret. A value that only a
/// Secret or a cloud resource uses may be a secret under any name, so it is not written either.
/// What is in `stored` already, the user has seen.
pub fn recordable(wanted: &Recorded, stored: &Recorded, conversion: &Conversion) -> Recorded {
    let Conversion { plan, rendered, .. } = conversion;
    let in_charts: BTreeSet<&str> = (rendered.values.iter())
        .filter_map(|value| match &value.source {
            ValueSource::Variable(name) if !value.secret => Some(&**name),
            _ => None,
        })
        .collect();
    let is_secret = |name: &str| {
        plan.variables.get(name).is_some_and(|variable| variable.is_secret)
            || plan.root.variables.get(name).is_some_and(|variable| variable.sensitive)
            || (looks_secret(name) && !wanted.not_secret.iter().any(|other| other == name))
    };
    let is_fixed = |name: &str| plan.variables.get(name).is_some_and(|it| it.fixed.is_some());
    let is_public = |name: &str| !is_secret(name) && (in_charts.contains(name) || is_fixed(name));

    let mut result = wanted.clone();
    result.variables.retain(|variable| {
        variable.name.as_ref().is_none_or(|name| {
            is_public(name) || (stored.variables.contains(variable) && !is_secret(name))
        })
    });
    result.tf_vars.retain(|name, _| is_public(name));
    let withheld = given_names(wanted).filter(|name| is_secret(name)).chain(&wanted.withheld);
    let withheld: BTreeSet<_> = withheld
        .filter(|name| {
            plan.root.variables.contains_key(name.as_str()) && !is_public_in(&result, name)
        })
        .collect();
    result.withheld = withheld.into_iter().cloned().collect();
    result
}

fn is_public_in(settings: &Recorded, name: &str) -> bool {
    given_names(settings).any(|given| given == name)
}
