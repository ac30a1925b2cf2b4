//! Sorting a slice.

use std::cmp::Ordering;

use super::order::{permute, sorted_positions};

/// A slice's stable `sort`, `sort_by` and `sort_by_key`.
pub trait Arrange<T> {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn arrange(&mut self)
    where
        T: Ord,
    {
        self.arrange_by(T::cmp);
    }

    fn arrange_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.arrange_by(|left, right| key(left).cmp(&key(right)));
    }
}

impl<T> Arrange<T> for [T] {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        if self.is_sorted_by(|left, right| compare(left, right).is_le()) {
            return;
        }
        let order = sorted_positions(self.len(), &|left, right| compare(&self[left], &self[right]));
        permute(order, &mut |left, right| self.swap(left, right));
    }
}
