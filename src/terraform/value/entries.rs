//! The entries of a map or an object, in the order in which they were written.
//!
//! Nearly all of a configuration's maps have a handful of entries. An `IndexMap` gives each a hash
//! table, which takes more memory than the entries, and longer to build than to search them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Value;
use crate::base::sorted::Arrange;

/// Up to this many are searched one by one.
const FEW: usize = 16;

type Entry = (Rc<str>, Value);

#[derive(Debug, Clone, Default)]
pub struct Entries {
    list: Vec<Entry>,
    /// The position of each key, once there are more than a few.
    positions: Option<Box<FxHashMap<Rc<str>, usize>>>,
}

impl Entries {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { list: Vec::with_capacity(capacity), positions: None }
    }

    pub fn shrink_to_fit(&mut self) {
        self.list.shrink_to_fit();
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn iter(&self) -> Iter<'_> {
        Iter(self.list.iter())
    }

    pub fn first(&self) -> Option<(&Rc<str>, &Value)> {
        self.iter().next()
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &Rc<str>> + ExactSizeIterator + Clone {
        self.list.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &Value> + ExactSizeIterator + Clone {
        self.list.iter().map(|(_, value)| value)
    }

    fn position(&self, key: &str) -> Option<usize> {
        match &self.positions {
            Some(positions) => positions.get(key).copied(),
            None => {
                // Most keys of one length differ at once, and that spares a call.
                let first = key.as_bytes().first();
                self.list.iter().position(|(own, _)| {
                    own.len() == key.len() && own.as_bytes().first() == first && **own == *key
                })
            }
        }
    }

    #[inline]
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.position(key).map(|at| &self.list[at].1)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.position(key).map(|at| &mut self.list[at].1)
    }

    pub fn contains_key(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    /// A key that is there already keeps its place. Gives the value that it had.
    pub fn insert(&mut self, key: Rc<str>, value: Value) -> Option<Value> {
        if let Some(old) = self.get_mut(&key) {
            return Some(std::mem::replace(old, value));
        }
        if let Some(positions) = &mut self.positions {
            positions.insert(Rc::clone(&key), self.list.len());
        }
        self.list.push((key, value));
        if self.list.len() == FEW + 1 {
            self.find_positions();
        }
        None
    }

    /// The others keep their order.
    pub fn shift_remove(&mut self, key: &str) -> Option<Value> {
        let (_, value) = self.list.remove(self.position(key)?);
        self.find_positions();
        Some(value)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Rc<str>, &Value) -> bool) {
        self.list.retain(|(key, value)| keep(key, value));
        self.find_positions();
    }

    pub fn sort_by_key<K: Ord>(&mut self, rank: impl Fn(&Rc<str>, &Value) -> K) {
        self.list.arrange_by_key(|(key, value)| rank(key, value));
        self.find_positions();
    }

    fn find_positions(&mut self) {
        let positions = || Box::new(self.keys().cloned().zip(0..).collect());
        self.positions = (self.list.len() > FEW).then(positions);
    }
}

/// The order does not count.
impl PartialEq for Entries {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().all(|(key, value)| other.get(key) == Some(value))
    }
}

impl Extend<Entry> for Entries {
    fn extend<I: IntoIterator<Item = Entry>>(&mut self, entries: I) {
        let entries = entries.into_iter();
        if self.is_empty() {
            self.list.reserve_exact(entries.size_hint().0);
        }
        for (key, value) in entries {
            self.insert(key, value);
        }
    }
}

impl FromIterator<Entry> for Entries {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        let mut all = Self::default();
        all.extend(entries);
        all
    }
}

impl IntoIterator for Entries {
    type Item = Entry;
    type IntoIter = std::vec::IntoIter<Entry>;

    fn into_iter(self) -> Self::IntoIter {
        self.list.into_iter()
    }
}

impl<'a> IntoIterator for &'a Entries {
    type Item = (&'a Rc<str>, &'a Value);
    type IntoIter = Iter<'a>;

    fn into_iter(self) -> Iter<'a> {
        self.iter()
    }
}

#[derive(Clone)]
pub struct Iter<'a>(std::slice::Iter<'a, Entry>);

impl<'a> Iterator for Iter<'a> {
    type Item = (&'a Rc<str>, &'a Value);

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|(key, value)| (key, value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

#[cfg(test)]
mod tests {
    use indexmap::IndexMap;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        /// With enough keys to go past [`FEW`] and back.
        #[test]
        fn acts_as_an_index_map(steps in prop::collection::vec((0..30_usize, any::<bool>()), 0..200)) {
            let mut own = Entries::default();
            let mut model: IndexMap<Rc<str>, Value> = IndexMap::new();
            for (at, (key, is_insert)) in steps.into_iter().enumerate() {
                let key: Rc<str> = key.to_string().into();
                if is_insert {
                    prop_assert_eq!(own.insert(key.clone(), at.into()), model.insert(key, at.into()));
                } else {
                    prop_assert_eq!(own.shift_remove(&key), model.shift_remove(&key));
                }
                prop_assert!(own.iter().eq(model.iter()));
            }
        }
    }
}
