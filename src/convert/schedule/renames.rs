//! The names that the settings give to Applications in place of the generated ones.

use super::{ApplicationId, Role, Schedule};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::history::History;
use crate::convert::plan::{Plan, Settings};

/// For each Application that has any: from a generated name to the one that it gets.
pub type Renames = SortedMap<ApplicationId, SortedMap<String, String>>;

pub fn renames(
    plan: &Plan,
    schedule: &Schedule,
    settings: &Settings,
    history: &History,
    diagnostics: &mut Vec<Diagnostic>,
) -> Renames {
    let mut renames = Renames::new();
    if settings.applications.values().all(|table| table.name.is_none()) {
        return renames;
    }
    let mut refuse = |message: String, hint: &str| {
        diagnostics.push(Diagnostic::error(Code::Settings, message).hint(hint))
    };
    let given = |key: &str| settings.applications.get(key).and_then(|table| table.name.as_ref());
    if given(&settings.root_name()).is_some() {
        refuse(
            "`applications` cannot rename the root Application".to_owned(),
            "it is named after `--name`",
        );
    }
    let mut names = SortedSet::new();
    for (block, member) in plan.instances() {
        let generated = schedule.generated_name(member);
        let Some(generated) = generated.as_str() else { continue };
        let new = match schedule.application_of(member).role {
            Role::Objects => given(generated),
            Role::Release(_) => {
                block.chart_of(member).and_then(|chart| chart.settings.name.as_ref())
            }
        };
        names.insert((member.environment, generated.to_owned(), new));
        if let Some(new) = new {
            let own = renames.entry(schedule.placement(member).application).or_default();
            own.insert(generated.to_owned(), new.clone());
        }
    }
    for (environment, generated, new) in &names {
        let Some(new) = *new else { continue };
        let mut others =
            names.iter().filter(|(at, other, _)| at == environment && other != generated);
        let is_taken = others.any(|(_, other, renamed)| renamed.unwrap_or(other) == new)
            || *new == settings.root_name()
            || history.carried.applications.contains(new);
        if is_taken {
            refuse(
                format!(
                    "`applications` renames `{generated}` to `{new}`, which another Application is named"
                ),
                "choose another `name`",
            );
        }
    }
    renames
}
