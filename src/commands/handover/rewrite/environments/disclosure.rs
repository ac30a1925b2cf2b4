//! How much of a variable's value the bootstrap's guard may say: no more than the output does.

use super::super::Context;
use super::super::unit::is_portable;
use crate::base::sorted::SortedSet;
use crate::convert::emit::{Rendered, ValueSource};
use crate::terraform::eval::Dependencies;
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::{Data, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Disclosure {
    /// The output holds it already.
    Value,
    /// The output holds only what was computed from it.
    Digest,
}

pub struct Disclosures<'c, 'a> {
    context: &'c Context<'a>,
    rendered: &'c Rendered,
    /// The fixed variables that a moved block uses.
    pub fixed: SortedSet<Name>,
    near_secrets: SortedSet<Name>,
}

impl<'c, 'a> Disclosures<'c, 'a> {
    pub fn new(context: &'c Context<'a>, rendered: &'c Rendered) -> Self {
        let plan = context.plan;
        if plan.variables.values().all(|variable| variable.fixed.is_none()) {
            // Following every block's references would find nothing.
            let (fixed, near_secrets) = Default::default();
            return Self { context, rendered, fixed, near_secrets };
        }
        let dependencies = Dependencies::new(context.outline);
        let blocks = || context.outline.blocks().map(|(id, _)| id);
        let mut fixed =
            dependencies.variables_of_all(blocks().filter(|id| plan.blocks[*id].moves()));
        fixed.retain(|name| plan.variables.get(name).is_some_and(|it| it.fixed.is_some()));
        let carriers = blocks().filter(|id| {
            plan.blocks[*id].templates.iter().any(|member| {
                member.payload.content().holds_secret()
                    || member.payload.as_object().is_some_and(|it| it.kind().ends_with("Secret"))
            })
        });
        let near_secrets = dependencies.variables_of_all(carriers);
        Self { context, rendered, fixed, near_secrets }
    }

    /// `None` if the guard must not mention the variable.
    pub fn of(&self, name: &Name) -> Option<Disclosure> {
        let plan = self.context.plan;
        let values = plan.environments.iter().map(|environment| environment.values.get(name));
        let values: Vec<&Value> = values.collect::<Option<_>>()?;
        let is_portable = |value: &&Value| is_portable(value, self.context.folder);
        if plan.variables.get(name)?.is_secret || !values.iter().all(is_portable) {
            return None;
        }
        let is_written = self.rendered.values.iter().any(|value| {
            !value.required && matches!(&value.source, ValueSource::Variable(own) if own == name)
        });
        let is_the_name = (plan.environments.iter().zip(&values))
            .all(|(environment, value)| value.as_str() == Some(super::name(environment)));
        if is_written || is_the_name {
            Some(Disclosure::Value)
        } else if !self.fixed.contains(name) || plan.secrets.feeding.contains(name) {
            None
        } else if values.iter().all(|value| self.is_in_output(value)) {
            Some(Disclosure::Value)
        } else if self.near_secrets.contains(name) {
            // A digest lets anyone try guesses.
            None
        } else {
            Some(Disclosure::Digest)
        }
    }

    fn is_in_output(&self, value: &Value) -> bool {
        let holds = |text: &str| {
            let mut files = self.rendered.files.values();
            files.any(|file| str::from_utf8(&file.bytes).is_ok_and(|own| own.contains(text)))
        };
        match value.data() {
            Data::Null(_) | Data::Bool(_) => true,
            Data::Number(number) => holds(&number.to_string()),
            Data::String(text) => holds(text),
            Data::Sequence(sequence) => sequence.items.iter().all(|item| self.is_in_output(item)),
            Data::Mapping(mapping) => {
                mapping.entries.iter().all(|(key, item)| holds(key) && self.is_in_output(item))
            }
            Data::Unknown(_) => false,
        }
    }
}
