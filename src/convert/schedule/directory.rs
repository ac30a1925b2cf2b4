//! Finds the nodes that may be the object of a given name.

use rustc_hash::FxHashMap;

use super::facts::{Mention, may_be_equal};
use crate::convert::kubernetes::GroupKind;
use crate::terraform::value::Value;

struct Listing {
    node: usize,
    namespace: Option<Value>,
    name: Value,
}

#[derive(Default)]
struct Listings {
    all: Vec<Listing>,
    /// Positions in `all`, by name: the very text or formula.
    by_name: FxHashMap<Value, Vec<usize>>,
    by_place: FxHashMap<(Option<Value>, Value), Vec<usize>>,
    /// The positions of those whose name or namespace is not known.
    open: Vec<usize>,
}

#[derive(Default)]
pub struct Directory(FxHashMap<GroupKind, Listings>);

fn is_known(mention: &Mention) -> bool {
    mention.name.is_wholly_known() && mention.namespace.as_ref().is_none_or(Value::is_wholly_known)
}

impl Directory {
    pub fn add(&mut self, mention: Mention, node: usize) {
        let is_open = !is_known(&mention);
        let Mention { kind, namespace, name, .. } = mention;
        let listings = self.0.entry(kind).or_default();
        let position = listings.all.len();
        listings.by_name.entry(name.clone()).or_default().push(position);
        listings.by_place.entry((namespace.clone(), name.clone())).or_default().push(position);
        listings.open.extend(is_open.then_some(position));
        listings.all.push(Listing { node, namespace, name });
    }

    /// Those that certainly are it; if there are none, those that may be.
    pub fn find(&self, wanted: &Mention) -> Vec<usize> {
        let Some(listings) = self.0.get(&wanted.kind) else { return Vec::new() };
        if let Some(certain) =
            listings.by_place.get(&(wanted.namespace.clone(), wanted.name.clone()))
        {
            return certain.iter().map(|position| listings.all[*position].node).collect();
        }
        let named = listings.by_name.get(&wanted.name).map_or(&[][..], Vec::as_slice);
        let candidates: Vec<usize> = match (is_known(wanted), wanted.name.is_wholly_known()) {
            (true, _) => listings.open.clone(),
            (_, true) => [named, &listings.open].concat(),
            _ => (0..listings.all.len()).collect(),
        };
        let fits = |listing: &&Listing| {
            listing.may_be_in(wanted) && may_be_equal(&listing.name, &wanted.name)
        };
        candidates
            .into_iter()
            .map(|position| &listings.all[position])
            .filter(fits)
            .map(|listing| listing.node)
            .collect()
    }

    /// Those with this very name, in what may be its namespace.
    pub fn find_named(&self, wanted: &Mention) -> Vec<usize> {
        let Some(listings) = self.0.get(&wanted.kind) else { return Vec::new() };
        let named = listings
            .by_name
            .get(&wanted.name)
            .into_iter()
            .flatten()
            .map(|position| &listings.all[*position]);
        named.filter(|listing| listing.may_be_in(wanted)).map(|listing| listing.node).collect()
    }
}

impl Listing {
    fn may_be_in(&self, wanted: &Mention) -> bool {
        self.namespace
            .as_ref()
            .zip(wanted.namespace.as_ref())
            .is_none_or(|(left, right)| may_be_equal(left, right))
    }
}
