//! Building and transforming values that are only partly known.
//!
//! A conditional, a `merge` or a `for` over a live variable still has structure. The `map_*`
//! methods reach through it, so that a caller treats each part as it would a known one.

use std::rc::Rc;

use super::{Comprehension, Data, Entries, Formula, Loop, MappingKind, Operation, Path, PathStep};
use super::{SequenceKind, Type, Value};
use crate::terraform::syntax::ast::{BinaryOperator, UnaryOperator};

type ChangeItem<'a, E> = dyn FnMut(Option<usize>, &Value) -> Result<Value, E> + 'a;
type ChangeEntry<'a, E> = dyn FnMut(Option<&Rc<str>>, &Value) -> Result<Value, E> + 'a;

impl Value {
    /// Joins strings. The result is known if they all are.
    pub fn text(strings: impl IntoIterator<Item = Self>) -> Self {
        let (mut parts, mut pending, mut sensitive) = (Vec::new(), String::new(), false);
        for string in strings {
            for part in string.text_parts() {
                if let Some(text) = part.as_str() {
                    pending.push_str(text);
                    sensitive |= part.sensitive || string.sensitive;
                    continue;
                }
                if !pending.is_empty() {
                    let text = Self::from(std::mem::take(&mut pending));
                    parts.push(text.sensitive_if(std::mem::take(&mut sensitive)));
                }
                parts.push(part.clone().sensitive_if(string.sensitive));
            }
        }
        if !pending.is_empty() || parts.is_empty() {
            parts.push(Self::from(pending).sensitive_if(sensitive));
        }
        match <[Self; 1]>::try_from(parts) {
            Ok([only]) => only,
            Err(parts) => Self::unknown(Type::String, Formula::Text(parts)),
        }
    }

    /// A string as its known pieces and its holes, without the mark on the whole.
    pub fn text_parts(&self) -> &[Self] {
        match self.formula() {
            Some(Formula::Text(parts)) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// `condition ? then : otherwise`, with no conversion of the results.
    pub fn conditional(condition: Self, then: Self, otherwise: Self) -> Self {
        match condition.as_bool() {
            Some(truth) => if truth { then } else { otherwise }.sensitive_if(condition.sensitive),
            None if then == otherwise && !otherwise.holds_secret() => then,
            None => {
                let ty = match (then.ty(), otherwise.ty()) {
                    (_, ty) if then.is_null() || then.is_failure() => ty,
                    (ty, _) if otherwise.is_null() || otherwise.is_failure() => ty,
                    (first, second) if first == second => first,
                    (Type::Set(_), Type::Set(_)) => Type::set(Type::Dynamic),
                    (first, second) if first.is_sequence() && second.is_sequence() => {
                        Type::list(Type::Dynamic)
                    }
                    (first, second) if first.is_mapping() && second.is_mapping() => {
                        Type::map(Type::Dynamic)
                    }
                    _ => Type::Dynamic,
                };
                Self::unknown(ty, Formula::Conditional(condition, then, otherwise))
            }
        }
    }

    /// A conditional between two bools, which may be just the condition.
    pub fn choice(condition: Self, then: Self, otherwise: Self) -> Self {
        match (then.as_bool(), otherwise.as_bool()) {
            (Some(true), Some(false)) => condition,
            (Some(false), Some(true)) => condition.negated(),
            _ => Self::conditional(condition, then, otherwise),
        }
    }

    /// An error that counts only if its branch is taken.
    pub fn failure(message: &str) -> Self {
        Self::unknown(Type::Dynamic, Formula::Fails(message.into()))
    }

    pub fn is_failure(&self) -> bool {
        matches!(self.formula(), Some(Formula::Fails(_)))
    }

    /// `!self`, for a bool.
    pub fn negated(&self) -> Self {
        use BinaryOperator::{Equal, NotEqual};
        let formula = match (self.as_bool(), self.formula()) {
            (Some(truth), _) => return Self::from(!truth).sensitive_if(self.sensitive),
            (_, Some(Formula::Unary(UnaryOperator::Not, inner))) => {
                return inner.clone().sensitive_if(self.sensitive);
            }
            (_, Some(Formula::Binary(operator @ (Equal | NotEqual), left, right))) => {
                let opposite = if *operator == Equal { NotEqual } else { Equal };
                Formula::Binary(opposite, left.clone(), right.clone())
            }
            _ => Formula::Unary(UnaryOperator::Not, self.clone()),
        };
        Self::unknown(Type::Bool, formula).sensitive_if(self.sensitive)
    }

    /// `self == null`, known where the formula tells.
    pub fn null_test(&self) -> Self {
        match self.formula() {
            None => self.is_null().into(),
            Some(Formula::Text(_) | Formula::Unary(..) | Formula::Binary(..) | Formula::For(_)) => {
                false.into()
            }
            Some(Formula::Conditional(condition, then, otherwise)) => {
                Self::choice(condition.clone(), then.null_test(), otherwise.null_test())
            }
            Some(Formula::Fails(_)) => self.clone(),
            Some(_) => {
                let formula = Formula::Binary(BinaryOperator::Equal, self.clone(), Self::NULL);
                Self::unknown(Type::Bool, formula)
            }
        }
    }

    /// The value, or `default` if it is null.
    pub fn or_default(&self, default: Self) -> Self {
        Self::conditional(self.null_test(), default, self.clone())
    }

    /// An attribute or element of an unknown, with the type that the unknown's type gives it.
    pub fn unknown_part(&self, step: &PathStep) -> Self {
        let whole = self.ty();
        let (ty, key) = match (step, &whole) {
            (PathStep::Key(key), Type::Object(types)) => {
                (types.get(key).cloned(), key.clone().into())
            }
            (PathStep::Index(at), Type::Tuple(types)) => (types.get(*at).cloned(), (*at).into()),
            (PathStep::Key(key), _) => (None, key.clone().into()),
            (PathStep::Index(at), _) => (None, (*at).into()),
            (PathStep::Every, _) => return super::Loop::over(self.clone()).element(),
        };
        Self::unknown(ty.unwrap_or_else(|| whole.element()), Formula::Index(self.clone(), key))
    }

    /// `[for ... : item]` or `{for ... : key => item}`, over an unknown collection.
    pub fn comprehension(each: Comprehension) -> Self {
        let item = if each.groups { Type::list(each.item.ty()) } else { each.item.ty() };
        let ty = if each.key.is_some() { Type::map(item) } else { Type::list(item) };
        Self::unknown(ty, Formula::For(each))
    }

    /// Applies `change` to each result that a conditional may give, or else to the value itself.
    pub fn map_branches<E>(
        &self,
        change: &mut dyn FnMut(&Self) -> Result<Self, E>,
    ) -> Result<Self, E> {
        let changed = match self.formula() {
            Some(Formula::Conditional(condition, then, otherwise)) => Self::conditional(
                condition.clone(),
                then.map_branches(change)?,
                otherwise.map_branches(change)?,
            ),
            Some(Formula::Fails(_)) => self.clone(),
            _ => change(self)?,
        };
        Ok(changed.sensitive_if(self.sensitive))
    }

    /// Applies `change` to each item of a sequence, with its index if that is known.
    /// Null, and anything that is not known to be a sequence, is returned as it is.
    pub fn map_items<E>(&self, change: &mut ChangeItem<'_, E>) -> Result<Self, E> {
        self.map_branches(&mut |value| match (&value.data, value.formula()) {
            (Data::Sequence(sequence), _) => {
                let items =
                    sequence.items.iter().enumerate().map(|(at, item)| change(Some(at), item));
                Ok(Self::sequence(SequenceKind::Tuple, items.collect::<Result<_, _>>()?))
            }
            (_, Some(Formula::Call(Operation::Concat, parts))) => {
                let parts =
                    parts.iter().map(|part| part.map_items(&mut |_, item| change(None, item)));
                Ok(Self::call(
                    Operation::Concat,
                    Type::list(Type::Dynamic),
                    parts.collect::<Result<_, _>>()?,
                ))
            }
            (_, Some(Formula::For(each))) if each.key.is_none() => {
                Ok(Self::comprehension(Comprehension {
                    item: change(None, &each.item)?,
                    ..each.clone()
                }))
            }
            (Data::Unknown(unknown), _) if unknown.ty.is_sequence() => {
                value.map_elements(false, |element| change(None, element))
            }
            _ => Ok(value.clone()),
        })
    }

    /// Applies `change` to each value of a map or object, with its key if that is known.
    /// Null, and anything that is not known to be a map or object, is returned as it is.
    pub fn map_values<E>(&self, change: &mut ChangeEntry<'_, E>) -> Result<Self, E> {
        self.map_branches(&mut |value| match (&value.data, value.formula()) {
            (Data::Mapping(mapping), _) => {
                let entries = mapping.entries.iter();
                let entries =
                    entries.map(|(key, item)| Ok((key.clone(), change(Some(key), item)?)));
                Ok(Self::mapping(MappingKind::Object, entries.collect::<Result<_, _>>()?))
            }
            (_, Some(Formula::Call(Operation::Merge, parts))) => {
                let parts = parts.iter().map(|part| part.map_values(change));
                Ok(Self::call(
                    Operation::Merge,
                    Type::map(Type::Dynamic),
                    parts.collect::<Result<_, _>>()?,
                ))
            }
            (_, Some(Formula::For(each))) if each.key.is_some() && !each.groups => {
                Ok(Self::comprehension(Comprehension {
                    item: change(None, &each.item)?,
                    ..each.clone()
                }))
            }
            (Data::Unknown(unknown), _) => match value.spelled_out() {
                Some(object) => {
                    let changed = object.map_values(change)?;
                    let unchanged =
                        changed == object && changed.holds_secret() == object.holds_secret();
                    Ok(if unchanged { value.clone() } else { value.unless_null(changed) })
                }
                None if unknown.ty.is_mapping() => {
                    value.map_elements(true, |element| change(None, element))
                }
                None => Ok(value.clone()),
            },
            _ => Ok(value.clone()),
        })
    }

    /// An unknown of an object type, as an object of unknown attributes.
    pub fn spelled_out(&self) -> Option<Self> {
        let Type::Object(types) = &self.as_unknown()?.ty else { return None };
        Some(Self::object(types.keys().map(|key| (key.clone(), self.unknown_part(&key.into())))))
    }

    /// Null if this value is, else `result`.
    pub fn unless_null(&self, result: Self) -> Self {
        Self::conditional(self.null_test().negated(), result, Self::NULL)
    }

    fn map_elements<E>(
        &self,
        keyed: bool,
        change: impl FnOnce(&Self) -> Result<Self, E>,
    ) -> Result<Self, E> {
        let over = Loop::over(self.clone());
        let element = over.element();
        let item = change(&element)?;
        if item == element && item.holds_secret() == element.holds_secret() {
            return Ok(self.clone());
        }
        let key = keyed.then(|| over.key());
        let each = Comprehension { over, condition: None, key, item, groups: false };
        Ok(self.unless_null(Self::comprehension(each)))
    }

    /// The part at a path, null included, with the marks of all that holds it.
    pub fn part(&self, path: &Path) -> Option<Self> {
        path.0.iter().try_fold(self.clone(), |whole, step| {
            let part = match step {
                PathStep::Key(key) => whole.as_mapping()?.entries.get(key),
                PathStep::Index(index) => whole.as_items()?.get(*index),
                PathStep::Every => None,
            };
            Some(part?.clone().sensitive_if(whole.sensitive))
        })
    }

    /// A copy in which the entry at `keys` is `new`, or is gone for `None`. Missing objects on
    /// the way are made. Gives `None` if something on the way is neither an object nor null.
    pub fn with(&self, keys: &[&str], new: Option<Self>) -> Option<Self> {
        let Some((key, rest)) = keys.split_first() else { return new };
        if rest.is_empty() && new.as_ref().is_some_and(|new| self.already_holds(key, new)) {
            return Some(self.clone());
        }
        let mut entries = match &self.data {
            Data::Mapping(mapping) => mapping.entries.clone(),
            Data::Null(_) => Entries::default(),
            _ => return None,
        };
        match (entries.get(key), new) {
            (None, None) => return Some(self.clone()),
            (Some(_), None) if rest.is_empty() => drop(entries.shift_remove(key)),
            (old, new) => {
                let changed = old.unwrap_or(&Self::NULL).with(rest, new)?;
                entries.insert((*key).into(), changed);
            }
        }
        Some(Self::mapping(MappingKind::Object, entries).sensitive_if(self.sensitive))
    }

    /// Whether this is an object with that very map at the key, so that no copy is needed.
    fn already_holds(&self, key: &str, map: &Self) -> bool {
        let Data::Mapping(own) = &self.data else { return false };
        let Some(old) = own.entries.get(key) else { return false };
        let (Data::Mapping(first), Data::Mapping(second)) = (&old.data, &map.data) else {
            return false;
        };
        matches!(own.kind, MappingKind::Object)
            && Rc::ptr_eq(first, second)
            && old.sensitive == map.sensitive
    }
}
