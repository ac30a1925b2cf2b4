//! The standard library is the reference.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use proptest::prelude::*;
use rustc_hash::FxBuildHasher;

use super::{Arrange, SortedMap, SortedSet};

#[derive(Clone, Debug)]
enum Operation {
    Insert(u16, u8),
    Count(u16),
    Remove(u16),
    RemoveFrom(u16),
    Retain(u8),
    Number,
}

/// Few enough keys to meet again, and enough for several runs.
fn key() -> impl Strategy<Value = u16> {
    0..3000_u16
}

fn operation() -> impl Strategy<Value = Operation> {
    prop_oneof![
        1200 => (key(), any::<u8>()).prop_map(|(key, value)| Operation::Insert(key, value)),
        300 => key().prop_map(Operation::Count),
        300 => key().prop_map(Operation::Remove),
        1 => key().prop_map(Operation::RemoveFrom),
        1 => any::<u8>().prop_map(Operation::Retain),
        1 => Just(Operation::Number),
    ]
}

fn apply(operation: &Operation, ours: &mut SortedMap<u16, u8>, theirs: &mut BTreeMap<u16, u8>) {
    match *operation {
        Operation::Insert(key, value) => {
            assert_eq!(ours.insert(key, value), theirs.insert(key, value));
        }
        Operation::Count(key) => {
            for count in [ours.entry(key).or_default(), theirs.entry(key).or_default()] {
                *count = count.wrapping_add(1);
            }
        }
        Operation::Remove(key) => assert_eq!(ours.remove(&key), theirs.remove(&key)),
        Operation::RemoveFrom(first) => {
            for key in first..first + 1000 {
                assert_eq!(ours.remove(&key), theirs.remove(&key));
            }
        }
        Operation::Retain(least) => {
            ours.retain(|_, value| *value >= least);
            theirs.retain(|_, value| *value >= least);
        }
        Operation::Number => {
            for (value, number) in ours.values_mut().zip(0..=u8::MAX) {
                *value = number;
            }
            for (value, number) in theirs.values_mut().zip(0..=u8::MAX) {
                *value = number;
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn a_map_acts_as_a_btree(
        operations in prop::collection::vec(operation(), 0..4000),
        probes in prop::collection::vec(key(), 20),
    ) {
        let mut ours = SortedMap::new();
        let mut theirs = BTreeMap::new();
        for operation in &operations {
            apply(operation, &mut ours, &mut theirs);
        }
        for probe in probes {
            prop_assert_eq!(ours.get(&probe), theirs.get(&probe));
            prop_assert!(ours.starting_at(&probe).eq(theirs.range(probe..)));
        }
        prop_assert_eq!(ours.len(), theirs.len());
        prop_assert_eq!(ours.last_key(), theirs.keys().next_back());
        let json = serde_json::to_string(&theirs).unwrap();
        prop_assert_eq!(&serde_json::to_string(&ours).unwrap(), &json);

        // The same entries, inserted in another order.
        let read: SortedMap<u16, u8> = serde_json::from_str(&json).unwrap();
        prop_assert_eq!(&read, &ours);
        prop_assert_eq!(FxBuildHasher.hash_one(&read), FxBuildHasher.hash_one(&ours));
        prop_assert!(ours.into_iter().eq(theirs));
    }

    #[test]
    fn sets_compare_as_btrees(
        left in prop::collection::vec(0..6_u8, 0..6),
        right in prop::collection::vec(0..6_u8, 0..6),
    ) {
        let ours = [&left, &right].map(|items| items.iter().collect::<SortedSet<_>>());
        let theirs = [&left, &right].map(|items| items.iter().collect::<BTreeSet<_>>());
        prop_assert!(ours[0].difference(&ours[1]).eq(theirs[0].difference(&theirs[1])));
        prop_assert!(ours[0].intersection(&ours[1]).eq(theirs[0].intersection(&theirs[1])));
        prop_assert_eq!(ours[0].is_subset(&ours[1]), theirs[0].is_subset(&theirs[1]));
        prop_assert_eq!(ours[0].is_disjoint(&ours[1]), theirs[0].is_disjoint(&theirs[1]));
        prop_assert_eq!(ours[0].cmp(&ours[1]), theirs[0].cmp(&theirs[1]));
        prop_assert_eq!(ours[0] == ours[1], theirs[0] == theirs[1]);
    }

    #[test]
    fn arranging_is_a_stable_sort(mut ours in prop::collection::vec((0..9_u8, any::<u8>()), 0..99)) {
        let mut theirs = ours.clone();
        ours.arrange_by_key(|(key, _)| *key);
        theirs.sort_by_key(|(key, _)| *key);
        prop_assert_eq!(ours, theirs);
    }
}
