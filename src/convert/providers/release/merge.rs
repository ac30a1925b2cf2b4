//! Helm's merge of value documents, kept apart as known layers and one inline document on top.
//!
//! An error is the unknown that keeps a merge from being exact.

use std::rc::Rc;

use crate::terraform::value::{Entries, Formula, MappingKind, Operation, Type, Value};

type Merged<T> = Result<T, Value>;

fn object(entries: Entries) -> Value {
    Value::mapping(MappingKind::Object, entries)
}

pub(super) fn is_empty(value: &Value) -> bool {
    value.as_mapping().is_some_and(|mapping| mapping.entries.is_empty())
}

/// Maps merge at every depth. Anything else replaces, and so does a map that is not known.
pub fn overlay(under: &Value, over: &Value) -> Value {
    let (Some(first), Some(second)) = (under.as_mapping(), over.as_mapping()) else {
        return over.clone();
    };
    let mut entries = first.entries.clone();
    for (key, new) in &second.entries {
        let merged = entries.get(key).map_or(new.clone(), |old| overlay(old, new));
        entries.insert(key.clone(), merged);
    }
    object(entries).sensitive_if(under.is_sensitive() || over.is_sensitive())
}

/// A map as its fixed entries, and the unknown maps beside them. No key is in both.
struct Parts {
    entries: Entries,
    extras: Vec<Value>,
}

impl Parts {
    fn of(value: &Value) -> Option<Self> {
        match value.formula() {
            None => Some(Self { entries: value.as_mapping()?.entries.clone(), extras: Vec::new() }),
            Some(Formula::Conditional(..)) => keys(value)
                .map(|_| Self { entries: Entries::default(), extras: vec![value.clone()] }),
            Some(Formula::Call(Operation::Merge, arguments)) => {
                let (fixed, extras) =
                    arguments.split_first().filter(|(fixed, _)| !fixed.is_sensitive())?;
                let entries = fixed.as_mapping()?.entries.clone();
                let is_apart = |extra| {
                    keys(extra)
                        .is_some_and(|keys| keys.iter().all(|key| !entries.contains_key(key)))
                };
                extras.iter().all(is_apart).then(|| Self { entries, extras: extras.to_vec() })
            }
            Some(_) => None,
        }
    }

    fn into_value(self) -> Value {
        let fixed =
            (!self.entries.is_empty() || self.extras.len() != 1).then(|| object(self.entries));
        match <[Value; 1]>::try_from(fixed.into_iter().chain(self.extras).collect::<Vec<_>>()) {
            Ok([only]) => only,
            Err(parts) => Value::call(Operation::Merge, Type::map(Type::Dynamic), parts),
        }
    }

    fn extra_keys(&self) -> Vec<Rc<str>> {
        self.extras.iter().filter_map(keys).flatten().collect()
    }
}

/// Every key that a value may have, if it is sure to be a map.
fn keys(value: &Value) -> Option<Vec<Rc<str>>> {
    let all = |parts: &[&Value]| {
        Some(parts.iter().map(|part| keys(part)).collect::<Option<Vec<_>>>()?.concat())
    };
    match value.formula() {
        None => Some(value.as_mapping()?.entries.keys().cloned().collect()),
        Some(Formula::Conditional(_, then, otherwise)) => all(&[then, otherwise]),
        Some(formula @ Formula::Call(Operation::Merge, _)) => all(&formula.operands()),
        Some(_) => None,
    }
}

fn may_be_map(value: &Value) -> bool {
    match value.formula() {
        Some(Formula::Conditional(_, then, otherwise)) => may_be_map(then) || may_be_map(otherwise),
        Some(_) => value.ty() == Type::Dynamic || value.ty().is_mapping(),
        None => value.as_mapping().is_some(),
    }
}

/// A document as the part that may go into a file, and the rest.
pub(super) fn split(value: &Value) -> (Option<Value>, Option<Value>) {
    if value.is_wholly_known() && !value.holds_secret() {
        return (Some(value.clone()), None);
    }
    let Some(parts) = Parts::of(value).filter(|_| !value.is_sensitive()) else {
        return (None, Some(value.clone()));
    };
    let (mut known, mut entries) = <(Entries, Entries)>::default();
    for (key, item) in parts.entries {
        let (first, second) = split(&item);
        known.extend(first.map(|item| (key.clone(), item)));
        entries.extend(second.map(|item| (key, item)));
    }
    let rest = Parts { entries, extras: parts.extras }.into_value();
    ((!known.is_empty()).then(|| object(known)), Some(rest))
}

/// What is left of the inline document once a later, known one has had its say.
pub(super) fn without(inline: &Value, later: &Value) -> Merged<Value> {
    inline.map_branches(&mut |inline| {
        let (Some(mut parts), Some(later_map)) = (Parts::of(inline), later.as_mapping()) else {
            return Err(inline.clone());
        };
        let mut entries = Entries::default();
        for (key, old) in parts.entries {
            let left = match later_map.entries.get(&key) {
                None => Some(old),
                Some(new) if new.as_mapping().is_none() => None,
                Some(new) => Some(without(&old, new)?).filter(|left| !is_empty(left)),
            };
            entries.extend(left.map(|left| (key, left)));
        }
        parts.entries = entries;
        parts.extras =
            parts.extras.iter().map(|extra| without(extra, later)).collect::<Merged<_>>()?;
        parts.extras.retain(|extra| !is_empty(extra));
        Ok(parts.into_value())
    })
}

/// One inline document that does what two do in turn.
pub(super) fn combine(earlier: &Value, later: &Value) -> Merged<Value> {
    if is_empty(earlier) && Parts::of(later).is_some() || !may_be_map(later) {
        return Ok(later.clone());
    }
    let both = || Value::tuple([earlier.clone(), later.clone()]);
    let (mut old, new) = Parts::of(earlier).zip(Parts::of(later)).ok_or_else(both)?;
    let old_keys = old.extra_keys();
    let new_keys = new.extra_keys();
    if old_keys.iter().any(|key| new.entries.contains_key(key) || new_keys.contains(key)) {
        return earlier.map_branches(&mut |branch| match branch.as_mapping() {
            Some(_) => combine(branch, later),
            None => Err(both()),
        });
    } else if new_keys.iter().any(|key| old.entries.contains_key(key)) {
        return later.map_branches(&mut |branch| match branch.as_mapping() {
            Some(_) => combine(earlier, branch),
            None => Err(both()),
        });
    }
    for (key, item) in new.entries {
        let merged = old.entries.get(&key).map_or(Ok(item.clone()), |old| combine(old, &item))?;
        old.entries.insert(key, merged);
    }
    old.extras.extend(new.extras);
    Ok(old.into_value().sensitive_if(earlier.is_sensitive() || later.is_sensitive()))
}
