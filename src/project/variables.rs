//! Which values from `--var` and `TF_VAR_*` may be written into the settings.

use std::cell::LazyCell;

use super::settings::Recorded;
use crate::base::secret_names::looks_secret;
use crate::base::sorted::SortedSet;
use crate::convert::Conversion;
use crate::convert::emit::ValueSource;
use crate::convert::plan::{Block, Status};
use crate::convert::secrets::Names;
use crate::terraform::eval::Dependencies;
use crate::terraform::syntax::ast::Name;

/// Each name and value from `--var` or `TF_VAR_*`.
pub fn given(settings: &Recorded) -> impl Iterator<Item = (&String, &String)> {
    let flagged =
        settings.variables.iter().filter_map(|it| it.name.as_ref().zip(it.value.as_ref()));
    flagged.chain(&settings.tf_vars)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Nature {
    /// It shapes the output, and is no secret.
    Public,
    /// No object needs it. What only a cloud resource uses may be a secret under any name.
    Unused,
    Secret,
}

/// `wanted` with only the public values, and those that the user has seen in `stored` already.
pub fn recordable(wanted: &Recorded, stored: &Recorded, conversion: &Conversion) -> Recorded {
    let Conversion { plan, rendered, .. } = conversion;
    let uses = LazyCell::new(|| Uses::of(conversion));
    let not_secret = Names::new(&wanted.not_secret);
    let nature = |name: &str, text: &str| {
        let Some(variable) = plan.variables.get(name) else { return Nature::Unused };
        let is_excepted = not_secret.has_variable(name);
        let mut values = rendered.values.iter();
        let value =
            values.find(|it| matches!(&it.source, ValueSource::Variable(it) if &**it == name));
        let shows =
            || rendered.files.values().any(|it| String::from_utf8_lossy(&it.bytes).contains(text));
        let is_switch = matches!(text, "true" | "false");
        if variable.is_secret || (looks_secret(name) && !is_excepted && !is_switch) {
            return Nature::Secret;
        }
        match value {
            Some(value) if value.secret => Nature::Secret,
            None if variable.fixed.is_none() || !uses.converted.contains(name) => Nature::Unused,
            None if uses.near_secrets.contains(name) && !is_excepted && !shows() => Nature::Secret,
            _ => Nature::Public,
        }
    };

    let mut result = wanted.clone();
    // A state is mostly a temporary copy, and what it gave is saved in the output.
    result.state.clone_from(&stored.state);
    result.variables.retain(|variable| {
        let given = variable.name.as_ref().zip(variable.value.as_ref());
        given.is_none_or(|(name, text)| match nature(name, text) {
            Nature::Public => true,
            Nature::Unused => stored.variables.contains(variable),
            Nature::Secret => false,
        })
    });
    result.tf_vars.retain(|name, text| nature(name, text) == Nature::Public);
    let secrets = given(wanted).filter(|(name, text)| nature(name, text) == Nature::Secret);
    let withheld: SortedSet<_> = (secrets.map(|(name, _)| name).chain(&wanted.withheld))
        .filter(|name| plan.variables.contains_key(name.as_str()))
        .filter(|name| given(&result).all(|(recorded, _)| recorded != *name))
        .cloned()
        .collect();
    Recorded { withheld: withheld.into_iter().collect(), ..result }
}

/// The variables that blocks may depend on. A fixed one leaves no other trace of where it went.
#[derive(Default)]
struct Uses {
    converted: SortedSet<Name>,
    near_secrets: SortedSet<Name>,
}

impl Uses {
    fn of(Conversion { root, plan, .. }: &Conversion) -> Self {
        let Ok(outline) = plan.outline(&root.module) else {
            return Self::default();
        };
        let dependencies = Dependencies::new(&outline);
        let of = |holds: fn(&Block) -> bool| {
            let chosen = plan.blocks.iter().filter(|block| holds(block));
            let chosen: SortedSet<_> = chosen.map(|block| &block.address).collect();
            let blocks = outline.blocks().filter(|(_, block)| chosen.contains(&block.address));
            dependencies.variables_of_all(blocks.map(|(id, _)| id))
        };
        Self {
            converted: of(|it| it.status == Status::Converted),
            near_secrets: of(may_carry_secret),
        }
    }
}

/// What a block holds that does not move is not known here.
fn may_carry_secret(block: &Block) -> bool {
    block.status != Status::Converted
        || block.templates.iter().any(|member| {
            member.payload.content().holds_secret()
                || member.payload.as_object().is_some_and(|it| it.kind().ends_with("Secret"))
        })
}
