//! Evaluates each named value once, when it is first needed, and finds cycles.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::error::Evaluated;
use super::scope::past_limit;
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::base::limits;

#[derive(Default)]
pub(crate) struct Pending {
    /// Of the values that are being computed, outermost first.
    addresses: RefCell<Vec<String>>,
    /// Whether what is being computed has read a root variable, or something made from one.
    varies: Cell<bool>,
}

impl Pending {
    pub fn note_varying(&self, varies: bool) {
        self.varies.set(self.varies.get() || varies);
    }

    /// The result, and whether other values of the root variables could change it.
    pub fn watching<T>(&self, compute: impl FnOnce() -> T) -> (T, bool) {
        let outer = self.varies.replace(false);
        let (result, varies) = (compute(), self.varies.get());
        self.note_varying(outer);
        (result, varies)
    }
}

enum Slot<T> {
    /// With its position in `Pending`.
    Computing(usize),
    /// With whether it varies.
    Done(Evaluated<T>, bool),
}

pub(crate) struct Memo<K, T>(RefCell<FxHashMap<K, Slot<T>>>);

impl<K, T> Default for Memo<K, T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Eq + std::hash::Hash + Clone, T: Clone> Memo<K, T> {
    /// `span` is the reference that asks.
    pub fn get(
        &self,
        key: &K,
        pending: &Pending,
        span: Span,
        address: impl FnOnce() -> String,
        compute: impl FnOnce() -> Evaluated<T>,
    ) -> Evaluated<T> {
        match self.0.borrow().get(key) {
            Some(Slot::Done(result, varies)) => {
                pending.note_varying(*varies);
                return result.clone();
            }
            Some(Slot::Computing(start)) => {
                return Err(cycle(&pending.addresses.borrow()[*start..], span).into());
            }
            None => {}
        }
        let depth = pending.addresses.borrow().len();
        if depth >= limits::CHAIN {
            return Err(past_limit("values that wait on one another", limits::CHAIN, span).into());
        }
        pending.addresses.borrow_mut().push(address());
        self.0.borrow_mut().insert(key.clone(), Slot::Computing(depth));
        let (result, varies) = pending.watching(compute);
        let address = pending.addresses.borrow_mut().pop().unwrap_or_default();
        let result = result.map_err(|errors| errors.sealed(&address));
        self.0.borrow_mut().insert(key.clone(), Slot::Done(result.clone(), varies));
        result
    }

    pub fn finished(&self, key: &K) -> Option<T> {
        match self.0.borrow().get(key)? {
            Slot::Done(result, _) => result.as_ref().ok().cloned(),
            Slot::Computing(_) => None,
        }
    }
}

pub fn cycle(addresses: &[String], span: Span) -> Diagnostic {
    let mut path: Vec<&str> = addresses.iter().map(String::as_str).collect();
    path.dedup();
    path.extend(path.first().copied());
    Diagnostic::error(Code::Cycle, format!("these need one another: {}", path.join(" → ")))
        .at(span)
        .hint("remove one of the references")
}
