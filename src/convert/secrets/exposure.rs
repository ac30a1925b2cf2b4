//! Finds the variables that no one declared secret, but that go into a secret.

use std::collections::BTreeSet;

use crate::convert::plan::Lowered;
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::{Formula, Value};

#[derive(Default)]
pub struct Uses {
    in_secret: BTreeSet<Name>,
    in_the_open: BTreeSet<Name>,
    /// Those whose whole text stands in an object for anyone to read.
    printed: BTreeSet<Name>,
}

impl Uses {
    /// What stays in Terraform shows nothing.
    pub fn add(&mut self, lowered: &Lowered, moves: bool) {
        self.in_secret.extend(lowered.swallowed.iter().cloned());
        if let Some(content) = &lowered.with_secrets {
            self.visit(content, false, false);
        }
        if let Ok(payload) = &lowered.outcome {
            self.visit(&payload.content(), moves, true);
        }
        self.visit(&lowered.conditions(), moves, false);
    }

    fn visit(&mut self, value: &Value, moves: bool, is_printed: bool) {
        if value.is_wholly_known() || !(moves || value.holds_secret()) {
            return;
        }
        if value.is_sensitive() {
            return self.in_secret.extend(value.reach().variables);
        }
        let passes_text = match value.formula() {
            Some(Formula::Variable(name)) => {
                self.in_the_open.insert(name.clone());
                return self.printed.extend(is_printed.then(|| name.clone()));
            }
            Some(Formula::Conditional(condition, then, otherwise)) => {
                self.visit(condition, moves, false);
                for it in [then, otherwise] {
                    self.visit(it, moves, is_printed);
                }
                return;
            }
            None
            | Some(
                Formula::Text(_) | Formula::Convert(_) | Formula::Coerce(..) | Formula::InYaml(..),
            ) => true,
            Some(_) => false,
        };
        for part in value.parts() {
            self.visit(part, moves, is_printed && passes_text);
        }
    }

    /// Those that a chart would read too, as in `count = var.a == "" ? 0 : 1`, so that its
    /// values file would tell more than its objects do.
    pub fn at_risk(&self) -> impl Iterator<Item = &Name> {
        self.in_secret.intersection(&self.in_the_open).filter(|name| !self.printed.contains(*name))
    }
}
