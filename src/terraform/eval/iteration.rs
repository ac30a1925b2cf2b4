//! Going through a collection that may be unknown, and putting the results together again.

use std::rc::Rc;

use super::error::Evaluated;
use super::expression::{join_parts, object_of};
use super::substitute::enter_loop;
use crate::base::diagnostic::Fault;
use crate::base::sorted::{Arrange, SortedSet};
use crate::terraform::syntax::ast::BinaryOperator;
use crate::terraform::value::{
    Comprehension, Data, Formula, Loop, Operation, SequenceKind, Type, Value,
};

/// What an item or an instance exists under.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Guard {
    If(Value),
    /// Once for each element.
    Range(Rc<Loop>),
}

impl Guard {
    /// The unknown that decides.
    pub fn subject(&self) -> &Value {
        match self {
            Self::If(condition) => condition,
            Self::Range(over) => &over.collection,
        }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Item {
    /// From the outside in, with one `Range` at most.
    pub guards: Vec<Guard>,
    pub key: Value,
    pub element: Value,
}

impl Item {
    pub fn plain(key: Value, element: Value) -> Self {
        Self { guards: Vec::new(), key, element }
    }

    /// An item that may not exist cannot make the whole an error.
    pub fn unless_deferred(&self, result: Evaluated) -> Evaluated {
        if self.guards.is_empty() { result } else { result.or_else(super::Errors::deferred) }
    }
}

/// The items of a collection in Terraform's order.
pub(super) fn iterate(collection: &Value) -> Result<Vec<Item>, Fault> {
    items_of(collection, true)
}

/// The items in any order, which lets more of them stay readable.
pub(super) fn iterate_unordered(collection: &Value) -> Result<Vec<Item>, Fault> {
    items_of(collection, false)
}

fn items_of(collection: &Value, ordered: bool) -> Result<Vec<Item>, Fault> {
    let mut items = match collection.data() {
        Data::Sequence(sequence) => {
            let is_set = matches!(sequence.kind, SequenceKind::Set(_));
            let key = |at: usize, item: &Value| if is_set { item.clone() } else { at.into() };
            let items = sequence.items.iter().enumerate();
            items.map(|(at, item)| Item::plain(key(at, item), item.clone())).collect()
        }
        Data::Mapping(mapping) => {
            let entries = mapping.sorted().into_iter();
            entries.map(|(key, item)| Item::plain(key.clone().into(), item.clone())).collect()
        }
        Data::Unknown(unknown) if !unknown.ty.is_primitive() => match collection.spelled_out() {
            Some(object) if !matches!(unknown.formula, Formula::Conditional(..)) => {
                items_of(&object, ordered)?
            }
            _ => unknown_items(collection, &unknown.formula, ordered)?,
        },
        _ => {
            return Err(format!(
                "cannot go through {}: it is no collection",
                collection.describe()
            )
            .into());
        }
    };
    for item in items.iter_mut().filter(|_| collection.is_sensitive()) {
        item.key = item.key.clone().sensitive_if(true);
        item.element = item.element.clone().sensitive_if(true);
    }
    Ok(items)
}

fn unknown_items(collection: &Value, formula: &Formula, ordered: bool) -> Result<Vec<Item>, Fault> {
    match formula {
        Formula::Conditional(condition, then, otherwise) => {
            let branch = |condition: Value, branch: &Value| {
                let items = items_of(branch, ordered)
                    .or_else(|fault| items_of(&Value::failure(&fault.message), ordered));
                Ok::<_, Fault>(guarded_by(&condition, items?))
            };
            let mut items = branch(condition.clone(), then)?;
            items.extend(branch(condition.negated(), otherwise)?);
            return Ok(items);
        }
        Formula::For(each) if !each.groups => {
            if let Some(item) = fused(each, collection, ordered)? {
                return Ok(vec![item]);
            }
        }
        Formula::Call(Operation::Merge, parts) => {
            if let Some(items) = disjoint_entries(parts) {
                return Ok(items);
            }
        }
        _ => {}
    }
    let over = Loop::over(collection.clone());
    Ok(vec![Item { key: over.key(), element: over.element(), guards: vec![Guard::Range(over)] }])
}

pub(super) fn guarded_by(condition: &Value, mut items: Vec<Item>) -> Vec<Item> {
    for item in &mut items {
        item.guards.insert(0, Guard::If(condition.clone()));
    }
    items
}

/// Goes through what a `for` expression goes through, rather than through its result.
fn fused(each: &Comprehension, result: &Value, ordered: bool) -> Result<Option<Item>, Fault> {
    let by_name = each.over.key().ty() == Type::String;
    if ordered && each.key.as_ref().is_some_and(|key| !by_name || *key != each.over.key()) {
        return Ok(None);
    }
    let over = Loop::over(each.over.collection.clone());
    let fresh = |value: &Value| enter_loop(value, &each.over, &over.key(), &over.element());
    let element = fresh(&each.item)?;
    let key = match &each.key {
        Some(key) => fresh(key)?,
        None if each.condition.is_none() && matches!(over.collection.ty(), Type::List(_)) => {
            over.key()
        }
        // No formula counts the items so far; one that uses this is left to Terraform.
        None => Loop::over(result.clone()).key(),
    };
    let condition = each.condition.as_ref().map(fresh).transpose()?;
    let guards = [Guard::Range(over)].into_iter().chain(condition.map(Guard::If)).collect();
    Ok(Some(Item { guards, key, element }))
}

/// The entries of a `merge`, if each key is known and occurs once.
fn disjoint_entries(parts: &[Value]) -> Option<Vec<Item>> {
    let mut items = Vec::new();
    for part in parts {
        items.extend(iterate(part).ok()?);
    }
    let keys: SortedSet<&str> = items.iter().filter_map(|item| item.key.as_str()).collect();
    (keys.len() == items.len()).then_some(())?;
    items.arrange_by(|left, right| left.key.as_str().cmp(&right.key.as_str()));
    Some(items)
}

/// The sequence of those results whose guards hold.
pub(super) fn assemble_list(results: Vec<(Vec<Guard>, Value)>) -> Result<Value, Fault> {
    if results.iter().all(|(guards, _)| guards.is_empty()) {
        return Ok(Value::tuple(results.into_iter().map(|(_, item)| item)));
    }
    let results: Vec<_> =
        results.into_iter().map(|(guards, item)| (guards, (Value::NULL, item))).collect();
    assemble(&results, 0, Shape::List)
}

/// The object of those entries whose guards hold.
pub(super) fn assemble_map(entries: &[Guarded], groups: bool) -> Result<Value, Fault> {
    assemble(entries, 0, if groups { Shape::Groups } else { Shape::Map })
}

/// A key and a value, under guards.
pub(super) type Guarded = (Vec<Guard>, (Value, Value));

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    List,
    Map,
    Groups,
}

fn assemble(entries: &[Guarded], depth: usize, shape: Shape) -> Result<Value, Fault> {
    let plain = |entries: &[Guarded]| match shape {
        Shape::List => Ok(Value::tuple(entries.iter().map(|(_, (_, item))| item.clone()))),
        Shape::Map | Shape::Groups => {
            object_of(entries.iter().map(|(_, entry)| entry.clone()).collect())
        }
    };
    let mut runs =
        entries.chunk_by(|left, right| left.0.get(depth) == right.0.get(depth)).peekable();
    let mut parts = Vec::new();
    while let Some(run) = runs.next() {
        let (guards, (key, item)) = &run[0];
        parts.push(match guards.get(depth) {
            None => plain(run)?,
            Some(Guard::If(condition)) => {
                let opposite = Guard::If(condition.negated());
                let otherwise = runs.next_if(|next| next[0].0.get(depth) == Some(&opposite));
                let otherwise = assemble(otherwise.unwrap_or_default(), depth + 1, shape)?;
                Value::conditional(condition.clone(), assemble(run, depth + 1, shape)?, otherwise)
            }
            Some(Guard::Range(over)) => Value::comprehension(Comprehension {
                over: Rc::clone(over),
                condition: guards[depth + 1..]
                    .iter()
                    .map(|guard| guard.subject().clone())
                    .reduce(both),
                key: (shape != Shape::List).then(|| key.clone()),
                item: item.clone(),
                groups: shape == Shape::Groups,
            }),
        });
    }
    if parts.is_empty() {
        return plain(&[]);
    }
    join_parts(if shape == Shape::List { "concat" } else { "merge" }, parts)
}

fn both(left: Value, right: Value) -> Value {
    Value::unknown(Type::Bool, Formula::Binary(BinaryOperator::And, left, right))
}
