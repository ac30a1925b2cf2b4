//! Maps and lists whose very entries depend on chart values: `for`, `merge` and `concat`.

use std::rc::Rc;

use super::control::Pieces;
use super::live_variable::Place;
use super::node::{Layout, Node, Piece, action};
use super::pipeline::Pipeline;
use super::writer::{Nulls, Translated, Writer, blocked};
use crate::terraform::eval::{Guard, operators};
use crate::terraform::syntax::ast::BinaryOperator;
use crate::terraform::value::{Data, Formula, Loop, Operation, Type, Value};

/// A `merge` that fits in this many characters is written as one action.
const WIDEST_MERGE: usize = 90;

impl Writer<'_> {
    pub(super) fn collection(&mut self, value: &Value) -> Translated<Node> {
        let value = &self.with_inputs_merged(value);
        if value.as_unknown().is_some() && self.prints_whole(value) {
            let named = self.definitions.count();
            let whole = self.attempt(|writer| match (writer.translate(value)?, value.formula()) {
                (merge, Some(Formula::Call(Operation::Merge, _)))
                    if merge.width() > WIDEST_MERGE || writer.definitions.count() > named =>
                {
                    blocked("")
                }
                (expression, _) => Ok(expression),
            });
            if let Ok(expression) = whole {
                return Ok(Node::Lines(expression.pipe("toYaml")));
            }
        }
        Ok(
            if value.as_mapping().is_some()
                || (value.as_items().is_none() && value.ty().is_mapping())
            {
                Node::Collection(Layout::Map, self.entries(value, &[])?)
            } else {
                Node::Collection(Layout::List, self.items(value, false)?)
            },
        )
    }

    /// A `merge` with an input in place of each map that only Terraform knows. Merged with nothing
    /// there, such a map is never null.
    fn with_inputs_merged(&mut self, value: &Value) -> Value {
        let Some(Formula::Call(name, parts)) = value.formula() else {
            return value.clone();
        };
        if !value.ty().is_mapping() {
            return value.clone();
        }
        let mut input = |part: &Value| {
            let reach = part.reach();
            let is_terraforms =
                !reach.externals.is_empty() && reach.variables.is_empty() && !reach.has_free_loop;
            if *name != Operation::Merge || part.as_unknown().is_none() || !is_terraforms {
                return part.clone();
            }
            let ty = Type::map(part.ty().element());
            let whole = Value::call(
                Operation::Merge,
                ty.clone(),
                vec![Value::object::<&str>([]), part.clone()],
            );
            // It may be used inside a `range` that is not open yet.
            let expression =
                format!(" {}", self.input(&whole, None)).replace(" .Values", " $.Values");
            action(&Pipeline::atom(expression.trim_start()), ty)
        };
        let replaced: Vec<Value> = parts.iter().map(&mut input).collect();
        if replaced == *parts {
            value.clone()
        } else {
            Value::call(name.clone(), value.ty(), replaced).sensitive_if(value.is_sensitive())
        }
    }

    /// Whether `toYaml` of the value's expression is the value, and the plainest way to write it.
    fn prints_whole(&mut self, value: &Value) -> bool {
        match value.formula() {
            Some(
                Formula::For(_)
                | Formula::Conditional(..)
                | Formula::Call(Operation::Concat | Operation::Flatten | Operation::ZipMap, _),
            ) => false,
            Some(Formula::Call(Operation::Merge, parts)) => {
                parts.iter().all(|part| self.is_simple_map(part))
            }
            _ => {
                self.is_verbatim(value)
                    && (self.nulls == Nulls::Written
                        || Place::of(value).is_some()
                        || !self.may_hold_null(value)
                        || value.reach().variables.is_empty())
            }
        }
    }

    fn is_simple_map(&mut self, map: &Value) -> bool {
        match map.as_mapping() {
            Some(mapping) => mapping
                .entries
                .values()
                .all(|item| !self.may_be_null(item) && item.reach().externals.is_empty()),
            None => Place::of(map).is_some(),
        }
    }

    /// The items of a sequence. With `flatten`, an item that is a sequence gives its items instead.
    pub(super) fn items(&mut self, list: &Value, flatten: bool) -> Pieces {
        let list = &self.settled(list);
        let item = |writer: &mut Self, item: &Value| match (flatten && !item.is_null())
            .then(|| item.ty())
        {
            Some(ty) if ty.is_sequence() => writer.items(item, true),
            Some(Type::Dynamic) => blocked("`flatten` of a value that has no declared type"),
            _ => writer.entry_pieces(None, item),
        };
        self.marked_by(list, |writer| match (list.as_items(), list.formula()) {
            (Some(items), _) => joined(items.iter().map(|one| item(writer, one))),
            (_, Some(Formula::Conditional(condition, then, otherwise))) => writer
                .branching(condition, &mut |writer, taken| {
                    writer.items(if taken { then } else { otherwise }, flatten)
                }),
            (_, Some(Formula::Call(name @ (Operation::Concat | Operation::Flatten), parts))) => {
                let flatten = flatten || *name == Operation::Flatten;
                joined(parts.iter().map(|part| writer.items(part, flatten)))
            }
            (_, Some(Formula::For(each))) => {
                writer.each_of(each, &mut |writer| item(writer, &each.item))
            }
            (_, Some(Formula::Fails(_)) | None) => {
                writer.translate(&Value::failure("it is no list")).map(|_| Vec::new())
            }
            _ if !flatten && (writer.prints_whole(list) || list.ty() == Type::Dynamic) => {
                Ok(vec![Piece::Spread(writer.present(list)?)])
            }
            _ => {
                let over = Loop::over(list.clone());
                let element = over.element();
                writer.guarded(&[Guard::Range(over)], &mut |writer| item(writer, &element))
            }
        })
    }

    /// The entries of a map, less those whose keys are in a `later` part of the same `merge`.
    pub(super) fn entries(&mut self, map: &Value, later: &[Value]) -> Pieces {
        self.spend(later.len() / 8)?;
        let map = &self.settled(map);
        self.marked_by(map, |writer| match (map.data(), map.formula()) {
            (Data::Null(_), _) => Ok(Vec::new()),
            (Data::Mapping(mapping), _) => {
                let entries = mapping
                    .entries
                    .iter()
                    .map(|(key, item)| writer.keyed_entry(&key.clone().into(), item, later));
                joined(entries)
            }
            (_, Some(Formula::Conditional(condition, then, otherwise))) => writer
                .branching(condition, &mut |writer, taken| {
                    writer.entries(if taken { then } else { otherwise }, later)
                }),
            (_, Some(Formula::Call(Operation::Merge, parts))) => {
                let pieces = (0..parts.len())
                    .map(|at| writer.entries(&parts[at], &[&parts[at + 1..], later].concat()));
                joined(pieces)
            }
            (_, Some(Formula::Call(Operation::NamedEntries, picked)))
                if !picked[0].is_wholly_known() =>
            {
                Ok(vec![Piece::Spread(writer.expression(&picked[0])?)])
            }
            (_, Some(Formula::Call(Operation::NamedEntries, name))) => {
                let arguments = [writer.expression(&name[0])?, writer.context()];
                Ok(vec![Piece::Included(Pipeline::call("include", arguments))])
            }
            (_, Some(Formula::Call(Operation::ZipMap, lists))) if single_entry(lists).is_some() => {
                single_entry(lists)
                    .map_or(Ok(Vec::new()), |(key, item)| writer.keyed_entry(key, item, later))
            }
            (_, Some(Formula::For(each))) => match &each.key {
                Some(key) if !each.groups => {
                    writer.each_of(each, &mut |writer| writer.keyed_entry(key, &each.item, later))
                }
                _ => blocked("a `for` expression that groups"),
            },
            (Data::Unknown(_), _) => {
                let is_there = if writer.may_be_null(map) {
                    writer.is_null(map).negated()
                } else {
                    true.into()
                };
                writer.guarded(&[Guard::If(is_there)], &mut |writer| {
                    writer.unknown_entries(map, later)
                })
            }
            _ => blocked("a `merge` of something that is no map"),
        })
    }

    fn unknown_entries(&mut self, map: &Value, later: &[Value]) -> Pieces {
        if let Some(object) = map.spelled_out() {
            return self.entries(&object, later);
        }
        let later_keys: Option<Vec<&Rc<str>>> =
            later.iter().try_fold(Vec::new(), |mut keys, part| {
                keys.extend(part.as_mapping()?.entries.keys());
                Some(keys)
            });
        if let Some(keys) = later_keys
            && self.prints_whole(map)
        {
            let whole = self.present(map)?;
            let keys = keys.into_iter().map(|key| Pipeline::string(key));
            let rest = if keys.len() == 0 {
                whole
            } else {
                Pipeline::call("omit", [whole].into_iter().chain(keys))
            };
            return Ok(vec![Piece::Spread(rest)]);
        }
        let over = Loop::over(map.clone());
        let key = over.key();
        let element = over.element();
        self.guarded(&[Guard::Range(over)], &mut |writer| writer.keyed_entry(&key, &element, later))
    }

    fn keyed_entry(&mut self, key: &Value, item: &Value, later: &[Value]) -> Pieces {
        self.spend(later.iter().map(|part| 1 + part.summary().operations as usize).sum())?;
        let guards = later.iter().map(|part| Ok(Guard::If(has_key(part, key)?.negated())));
        self.guarded(&guards.collect::<Translated<Vec<_>>>()?, &mut |writer| match key.data() {
            Data::String(name) => writer.known_entry(name, item),
            _ => {
                let key = writer.present(key)?.pipe("quote").action();
                writer.entry_pieces(Some(&key), item)
            }
        })
    }
}

fn joined(parts: impl Iterator<Item = Pieces>) -> Pieces {
    let mut all = Vec::with_capacity(parts.size_hint().0);
    for pieces in parts {
        all.extend(pieces?);
    }
    Ok(all)
}

fn single_entry(lists: &[Value]) -> Option<(&Value, &Value)> {
    match (lists.first()?.as_items()?, lists.get(1)?.as_items()?) {
        ([key], [item]) => Some((key, item)),
        _ => None,
    }
}

/// Whether a part of a `merge` has a key, as a formula.
fn has_key(map: &Value, key: &Value) -> Translated<Value> {
    let either = |left: Value, right: Value| {
        operators::binary(BinaryOperator::Or, &left, &right).or_else(|_| blocked("this `merge`"))
    };
    let equal = |other: &Value| {
        operators::binary(BinaryOperator::Equal, key, other).or_else(|_| blocked("this `merge`"))
    };
    let contains = |map: &Value| {
        let keys = Value::call(Operation::Keys, Type::list(Type::String), vec![map.clone()]);
        Value::call(Operation::Contains, Type::Bool, vec![keys, key.clone()])
    };
    let spelled_out = match map.formula() {
        Some(Formula::Conditional(..)) => None,
        _ => map.spelled_out(),
    };
    let found = match (spelled_out.as_ref().unwrap_or(map).as_mapping(), map.formula()) {
        _ if map.is_null() => return Ok(false.into()),
        (Some(mapping), _) => mapping
            .entries
            .keys()
            .try_fold(false.into(), |found, name| either(found, equal(&name.clone().into())?))?,
        (_, Some(Formula::Conditional(condition, then, otherwise))) => {
            return Ok(match (has_key(then, key)?, has_key(otherwise, key)?) {
                (then, otherwise) if otherwise.as_bool() == Some(false) => {
                    either(condition.negated(), then.negated())?.negated()
                }
                (then, otherwise) => Value::conditional(condition.clone(), then, otherwise),
            });
        }
        (_, Some(Formula::Call(Operation::Merge, parts))) => {
            return parts
                .iter()
                .try_fold(false.into(), |found, part| either(found, has_key(part, key)?));
        }
        (_, Some(Formula::Call(Operation::ZipMap, lists))) => {
            return single_entry(lists)
                .map_or_else(|| blocked("`zipmap`"), |(only, _)| equal(only));
        }
        (_, Some(Formula::For(each)))
            if each.condition.is_none()
                && each.key == Some(each.over.key())
                && each.over.collection.ty().is_mapping() =>
        {
            return has_key(&each.over.collection, key);
        }
        _ => contains(map),
    };
    operators::binary(BinaryOperator::And, &map.null_test().negated(), &found)
        .or_else(|_| blocked("this `merge`"))
}
