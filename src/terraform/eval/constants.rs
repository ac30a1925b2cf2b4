//! What no root variable affects, so that a later evaluation need not compute it again.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Instance;
use super::error::Evaluated;
use super::iteration::Item;
use super::module::{ModuleScope, Named};
use crate::terraform::address::ModulePath;
use crate::terraform::config::ResourceName;
use crate::terraform::value::Value;

/// By module instance and name.
pub(super) type Store<K, T> = RefCell<FxHashMap<(ModulePath, K), T>>;

/// For one configuration in one workspace.
#[derive(Default)]
pub struct Constants {
    /// What all the evaluations have seen, since a later one passes over these constants.
    pub authored: RefCell<super::Authored>,
    pub(super) values: Store<Named, Value>,
    pub(super) instances: Store<ResourceName, Rc<[(Item, Instance)]>>,
}

impl Constants {
    /// Leaves only what the charts need of the evaluations.
    pub fn free_values(&mut self) {
        *self = Self { authored: std::mem::take(&mut self.authored), ..Self::default() };
    }
}

impl ModuleScope<'_, '_> {
    pub fn recalled<K: Eq + std::hash::Hash + Clone, T: Clone>(
        &self,
        store: impl Fn(&Constants) -> &Store<K, T>,
        key: &K,
        compute: impl FnOnce() -> Evaluated<T>,
    ) -> Evaluated<T> {
        let pending = &self.evaluator.pending;
        pending.note_varying(self.here.varies);
        let Some(store) = self.evaluator.constants.filter(|_| !self.here.varies).map(store) else {
            return compute();
        };
        let key = (self.here.prefix.clone(), key.clone());
        if let Some(known) = store.borrow().get(&key) {
            return Ok(known.clone());
        }
        let (result, varies) = pending.watching(compute);
        if let (Ok(constant), false) = (&result, varies) {
            store.borrow_mut().insert(key, constant.clone());
        }
        result
    }
}
