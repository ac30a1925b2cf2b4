//! Finds what stands in the way of writing a block with its variables live.

use super::Settings;
use super::keep;
use super::pass::Lowered;
use crate::base::sorted::SortedSet;
use crate::convert::providers::{Keep, Payload, Stop};
use crate::convert::template::{Definitions, Inputs, LiveVariables, Shared, Supply, Writer};
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::{Formula, Operation, Value};

pub enum Hindrance {
    /// These variables cannot stay live. With them fixed, the block may be written.
    Variables(SortedSet<Name>, String),
    /// Nothing points at a variable; the block is kept unless fixing all of its own helps.
    Block(Keep),
}

/// `is_pinned` says that the state gave a version to an instance of its block.
pub fn hindrances(
    lowered: &Lowered,
    is_pinned: bool,
    live_variables: &LiveVariables,
    settings: &Settings,
) -> Vec<Hindrance> {
    let written = |names: &SortedSet<Name>| -> SortedSet<Name> {
        let is_written = |name: &&Name| {
            live_variables.by_name.get(*name).is_some_and(|live| live.supply == Supply::Written)
        };
        names.iter().filter(is_written).cloned().collect()
    };
    let blame = |keep: Keep, value: &Value, reason: String| {
        let variables = Some(written(&shape_of(value).reach().variables))
            .filter(|few| !few.is_empty())
            .unwrap_or_else(|| written(&value.reach().variables));
        vec![if variables.is_empty() {
            Hindrance::Block(keep)
        } else {
            Hindrance::Variables(variables, reason)
        }]
    };
    if let Some((keep, value)) = keep::by_outcome(lowered, settings) {
        let reason = match (&lowered.outcome, lowered.first_error()) {
            (Err(Stop::NeedsKnown { what, .. }), _) => format!("it decides {what}"),
            (Err(Stop::Failed), Some(error)) => {
                format!("another value could be an error ({})", error.code)
            }
            _ => "with another value the resource could not move".to_owned(),
        };
        return blame(keep, &value, reason);
    }
    let Ok(payload) = &lowered.outcome else {
        return vec![Hindrance::Block(Keep::new(
            "it cannot be evaluated without its values",
            "give --var-file or --var",
        ))];
    };
    if is_pinned && !lowered.is_pinned {
        let version = lowered.arguments.get("version").cloned();
        let deciding = Value::tuple(version.into_iter().chain([lowered.conditions()]));
        let variables = written(&deciding.reach().variables);
        if !variables.is_empty() {
            let reason = "the release's version is taken from the state".to_owned();
            return vec![Hindrance::Variables(variables, reason)];
        }
    }
    let swallowed = written(&lowered.swallowed);
    if !swallowed.is_empty() {
        return vec![Hindrance::Variables(
            swallowed,
            "Terraform makes a secret from it".to_owned(),
        )];
    }
    let content = payload.content();
    if content.is_wholly_known() && lowered.guards.is_empty() {
        return Vec::new();
    }
    let mut inputs = Inputs::default();
    let shared = Shared::default();
    let mut definitions = Definitions::default();
    let mut writer =
        Writer::new(live_variables, &mut inputs, &shared, &mut definitions, Vec::new());
    let content = if matches!(payload, Payload::Release(_)) {
        crate::convert::template::embedded(content)
    } else {
        content
    };
    let outcome = writer.rehearse(&lowered.guards, &content);
    if writer.is_exhausted() {
        let keep = Keep::new(
            "an expression in it is too large to write for Helm",
            "give --state or --var-file, or simplify it",
        );
        let whole = Value::tuple([content, lowered.conditions()]);
        return blame(
            keep,
            &whole,
            "an expression with it is too large to write for Helm".to_owned(),
        );
    }
    let obstacles = writer.usage.obstacles.into_iter();
    let found: Vec<_> = obstacles
        .map(|obstacle| {
            Hindrance::Variables(
                obstacle.variables,
                format!("Helm has no exact form of {}", obstacle.what),
            )
        })
        .collect();
    match outcome {
        Err(why) if found.is_empty() => {
            let conditions = lowered.conditions();
            blame(
                keep::for_unknown(keep::REPETITION, &conditions),
                &conditions,
                format!("Helm has no exact form of {}", why.0),
            )
        }
        _ => found,
    }
}

/// What decides which entries a collection has, apart from what is in them.
fn shape_of(value: &Value) -> Value {
    match value.formula() {
        Some(Formula::Call(Operation::Concat | Operation::Merge, parts)) => {
            Value::tuple(parts.iter().filter(|part| part.as_unknown().is_some()).map(shape_of))
        }
        Some(Formula::Conditional(condition, ..)) => condition.clone(),
        Some(Formula::For(each)) => {
            Value::tuple(std::iter::once(&each.over.collection).chain(&each.condition).cloned())
        }
        _ => value.clone(),
    }
}
