//! What the first steps of a traversal refer to.

use crate::terraform::config::{Mode, ModuleCall, Repetition, ResourceName};
use crate::terraform::syntax::ast::{ExprKind, Name, Step, StepKind};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reference {
    Variable(Name),
    Local(Name),
    Module(Name),
    Resource(ResourceName),
    Path(Name),
    Terraform(Name),
}

impl Reference {
    /// The reference, and how many of `steps` belong to it.
    pub fn parse(root: &str, steps: &[Step]) -> Option<(Self, usize)> {
        let name = |at: usize| name_of(steps.get(at)?);
        let resource = |mode| {
            Some((Self::Resource(ResourceName { mode, kind: name(0)?, label: name(1)? }), 2))
        };
        let reference = match root {
            "data" => return resource(Mode::Data),
            "ephemeral" => return resource(Mode::Ephemeral),
            "resource" => return resource(Mode::Managed),
            "count" | "each" | "self" => return None,
            "var" => Self::Variable(name(0)?),
            "local" => Self::Local(name(0)?),
            "path" => Self::Path(name(0)?),
            "terraform" | "tofu" => Self::Terraform(name(0)?),
            "module" => Self::Module(name(0)?),
            kind => Self::Resource(ResourceName {
                mode: Mode::Managed,
                kind: kind.into(),
                label: name(0)?,
            }),
        };
        Some((reference, 1))
    }
}

fn name_of(step: &Step) -> Option<Name> {
    match &step.kind {
        StepKind::Attribute(name) => Some(name.clone()),
        StepKind::Index(key) => match &key.kind {
            ExprKind::String(name) => Some(name.clone()),
            _ => None,
        },
        StepKind::Splat(_) => None,
    }
}

/// The one output that the steps after `module.NAME` pick, if they do: `b` in `.b`, `[key].b` and
/// `[*].b`.
pub fn picked_output(call: &ModuleCall, steps: &[Step]) -> Option<Name> {
    let name = match (&call.repetition, &steps.first()?.kind) {
        (_, StepKind::Splat(each)) => name_of(each.first()?),
        (Repetition::Single, _) => name_of(&steps[0]),
        _ => name_of(steps.get(1)?),
    };
    name.filter(|name| call.module.as_ref().is_some_and(|module| module.outputs.contains_key(name)))
}
