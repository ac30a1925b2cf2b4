//! Finds the variables that no one declared secret, but that go into a secret.

use super::flow::{Flow, Part};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::plan::Lowered;
use crate::terraform::address::Address;
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::{Formula, Value};

#[derive(Default)]
pub struct Uses {
    /// Each with the first block that makes a secret from it.
    in_secret: SortedMap<Part, Address>,
    in_the_open: SortedSet<Name>,
    /// Those whose whole text stands in an object for anyone to read.
    printed: SortedSet<Part>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Its text ends up in the object as it is.
    Printed,
    Operand,
}

impl Uses {
    pub fn add_secrets(&mut self, lowered: &Lowered, block: &Address) {
        for part in &lowered.secrets.parts {
            self.in_secret.entry(part.clone()).or_insert_with(|| block.clone());
        }
    }

    /// For a block that moves. What stays in Terraform shows nothing.
    pub fn add_chart(&mut self, lowered: &Lowered) {
        if let Ok(payload) = &lowered.outcome {
            self.visit(&payload.content(), Role::Printed);
        }
        self.visit(&lowered.conditions(), Role::Operand);
    }

    fn visit(&mut self, value: &Value, role: Role) {
        if value.is_wholly_known() || value.is_sensitive() {
            return;
        }
        let is_access = matches!(
            value.formula(),
            Some(Formula::Variable(_) | Formula::Index(..) | Formula::Element(_))
        );
        if is_access && role == Role::Printed {
            let flow = Flow::to(value);
            if !flow.is_rough {
                self.printed.extend(flow.parts);
            }
        }
        let inner = match value.formula() {
            Some(Formula::Variable(name)) => {
                self.in_the_open.insert(name.clone());
                return;
            }
            Some(Formula::Conditional(condition, then, otherwise)) => {
                self.visit(condition, Role::Operand);
                self.visit(then, role);
                self.visit(otherwise, role);
                return;
            }
            None
            | Some(
                Formula::Text(_) | Formula::Convert(_) | Formula::Coerce(..) | Formula::InYaml(..),
            ) => role,
            Some(_) => Role::Operand,
        };
        for part in value.parts() {
            self.visit(part, inner);
        }
    }

    /// The variables with a part that goes into a secret and that no object shows.
    pub fn feeding(&self) -> impl Iterator<Item = (&Name, &Address)> {
        let is_printed = |part: &Part| self.printed.iter().any(|printed| printed.contains(part));
        let hidden = self.in_secret.iter().filter(move |(part, _)| !is_printed(part));
        hidden.map(|(part, block)| (&part.variable, block))
    }

    /// Whether a chart would read it, as in `count = var.a == "" ? 0 : 1`, so that its values file
    /// would tell more than its objects do.
    pub fn is_read_by_chart(&self, name: &Name) -> bool {
        self.in_the_open.contains(name)
    }
}
