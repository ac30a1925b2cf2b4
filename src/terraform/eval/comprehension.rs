//! `for` expressions.

use indexmap::IndexMap;

use super::error::{Errors, Evaluated};
use super::expression::{At, invalid, object_of};
use super::iteration::{
    Guard, Guarded, Item, assemble_list, assemble_map, iterate, iterate_unordered,
};
use super::scope::{Frame, past_limit};
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::terraform::syntax::ast::{For, ForHead};
use crate::terraform::value::{Comprehension, Loop, Type, Value};

impl Frame<'_> {
    pub fn comprehension(self, each: &For, span: Span) -> Evaluated {
        let collection = self.evaluate(&each.head.collection)?;
        let is_map = each.key.is_some();
        let items = if is_map && !each.groups {
            iterate_unordered(&collection)
        } else {
            iterate(&collection)
        };
        let items = items.at(each.head.collection.span)?;
        let mut results = self.results(each, items, span)?;
        let is_plain =
            |(guards, (key, _)): &Guarded| guards.is_empty() && key.as_unknown().is_none();
        let result = if !is_map {
            assemble_list(results.into_iter().map(|(guards, (_, item))| (guards, item)).collect())
                .at(span)?
        } else if results.iter().all(is_plain) {
            known_object(results, each.groups, span)?
        } else {
            if each.groups {
                // Groups span all items, so they must come from one loop.
                let over = Loop::over(collection.clone());
                let (key, element) = (over.key(), over.element());
                results = self.results(
                    each,
                    vec![Item { guards: vec![Guard::Range(over)], key, element }],
                    span,
                )?;
            }
            assemble_map(&results, each.groups).at(span)?
        };
        Ok(identity_removed(result).sensitive_if(collection.is_sensitive()))
    }

    pub fn within<T>(self, head: &ForHead, item: &Item, run: impl FnOnce(Frame<'_>) -> T) -> T {
        self.with(&head.value, &item.element, |frame| match &head.key {
            Some(name) => frame.with(name, &item.key, run),
            None => run(frame),
        })
    }

    fn results(self, each: &For, items: Vec<Item>, span: Span) -> Evaluated<Vec<Guarded>> {
        let (mut results, mut weight) = (Vec::with_capacity(items.len()), Weight::default());
        for item in items {
            let result =
                self.within(&each.head, &item.clone(), |frame| frame.result(each, item))?;
            if let Some(result) = result {
                weight.add(&result.1.1, span)?;
                results.push(result);
            }
        }
        Ok(results)
    }

    fn result(self, each: &For, mut item: Item) -> Evaluated<Option<Guarded>> {
        let mut secret = false;
        if let Some(condition) = &each.condition {
            let condition =
                item.unless_deferred(self.evaluate_as(condition, &Type::Bool, "the `if` clause"))?;
            match condition.as_bool() {
                Some(false) => return Ok(None),
                Some(true) => secret = condition.is_sensitive(),
                None => item.guards.push(Guard::If(condition)),
            }
        }
        let key = each.key.as_ref().map(|key| self.evaluate_as(key, &Type::String, "the key"));
        let key = item.unless_deferred(key.unwrap_or(Ok(Value::NULL)))?;
        let value = item.unless_deferred(self.evaluate(&each.value))?;
        Ok(Some((item.guards, (key, value.sensitive_if(secret)))))
    }
}

/// Stops a loop as soon as its results are too large, before they fill the memory.
#[derive(Default)]
pub(super) struct Weight(u64);

impl Weight {
    pub fn add(&mut self, value: &Value, span: Span) -> Evaluated<()> {
        self.0 = self.0.saturating_add(value.summary().weight);
        if self.0 > limits::VALUE_WEIGHT {
            return Err(past_limit("bytes in one value", limits::VALUE_WEIGHT, span).into());
        }
        Ok(())
    }
}

fn known_object(results: Vec<Guarded>, groups: bool, span: Span) -> Result<Value, Errors> {
    let mut gathered: IndexMap<Value, Vec<Value>> = IndexMap::new();
    for (_, (key, value)) in results {
        let group = gathered.entry(key.clone()).or_default();
        if !groups && !group.is_empty() {
            let key = key.as_str().filter(|_| !key.is_sensitive()).unwrap_or("(sensitive)");
            let message =
                format!("two items give the key `{key}`; add `...` after the value to group them");
            return Err(invalid(message, span));
        }
        group.push(value);
    }
    let entries = gathered.into_iter().map(|(key, mut group)| {
        (key, if groups { Value::tuple(group) } else { group.swap_remove(0) })
    });
    object_of(entries.collect()).at(span)
}

/// `[for x in list : x]` is the list, and likewise for a map.
fn identity_removed(result: Value) -> Value {
    let Some(crate::terraform::value::Formula::For(Comprehension {
        over,
        condition: None,
        key,
        item,
        groups: false,
    })) = result.formula()
    else {
        return result;
    };
    let same_keys = match over.collection.ty() {
        Type::List(_) => key.is_none(),
        Type::Map(_) => *key == Some(over.key()),
        _ => false,
    };
    if same_keys && *item == over.element() {
        return over.collection.clone().sensitive_if(result.holds_secret());
    }
    result
}
