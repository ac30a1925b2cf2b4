//! What a partly known value is computed from.

use std::rc::Rc;

use super::{Data, External, Formula, LoopId, Value};
use crate::base::diagnostic::Span;
use crate::base::sorted::SortedSet;

#[derive(Debug, Default)]
pub struct Reach {
    pub variables: SortedSet<Rc<str>>,
    pub externals: Vec<External>,
    /// Whether it uses the element of a loop that stands outside it.
    pub has_free_loop: bool,
}

impl Value {
    /// The items, entries or operands.
    pub fn parts(&self) -> Vec<&Self> {
        match self.data() {
            Data::Sequence(sequence) => sequence.items.iter().collect(),
            Data::Mapping(mapping) => mapping.entries.values().collect(),
            Data::Unknown(unknown) => unknown.formula.operands(),
            _ => Vec::new(),
        }
    }

    pub fn reach(&self) -> Reach {
        let mut reach = Reach::default();
        self.add_to(&mut reach, &mut Vec::new());
        reach
    }

    fn add_to(&self, reach: &mut Reach, bound: &mut Vec<LoopId>) {
        if self.is_wholly_known() {
            return;
        }
        let outer = bound.len();
        match self.formula() {
            Some(Formula::Variable(name)) => drop(reach.variables.insert(name.clone())),
            Some(Formula::External(external)) => reach.externals.push(external.clone()),
            Some(Formula::Key(over) | Formula::Element(over)) if bound.contains(&over.id) => return,
            Some(Formula::Key(_) | Formula::Element(_)) => reach.has_free_loop = true,
            Some(Formula::For(each)) => bound.push(each.over.id),
            _ => {}
        }
        for part in self.parts() {
            part.add_to(reach, bound);
        }
        bound.truncate(outer);
    }

    /// The expression that made this unknown, or else one that made a part of it.
    pub fn origin(&self) -> Option<Span> {
        let own = self.as_unknown().and_then(|unknown| unknown.origin.get().copied());
        own.or_else(|| {
            self.parts().into_iter().filter(|part| !part.is_wholly_known()).find_map(Self::origin)
        })
    }

    /// Whether a secret is in it for anyone to read, rather than as an unknown.
    pub fn holds_known_secret(&self) -> bool {
        self.shows_secret(false)
    }

    fn shows_secret(&self, marked: bool) -> bool {
        let marked = marked || self.is_sensitive();
        match self.data() {
            _ if !marked && !self.holds_secret() => false,
            Data::Null(_) => false,
            Data::Bool(_) | Data::Number(_) | Data::String(_) => marked,
            // Names and keys only say where the secret is.
            Data::Unknown(unknown) => match &unknown.formula {
                Formula::External(_) | Formula::Key(_) | Formula::Element(_) => false,
                Formula::Index(whole, key) => whole.shows_secret(marked) || key.shows_secret(false),
                Formula::Conditional(condition, then, otherwise) => {
                    condition.shows_secret(false)
                        || then.shows_secret(marked)
                        || otherwise.shows_secret(marked)
                }
                formula => {
                    formula.operands().into_iter().any(|operand| operand.shows_secret(marked))
                }
            },
            // Its keys may be the secret.
            Data::Mapping(mapping) if marked && !mapping.entries.is_empty() => true,
            Data::Sequence(_) | Data::Mapping(_) => {
                self.parts().into_iter().any(|part| part.shows_secret(marked))
            }
        }
    }
}
