//! `count` and `for_each`: which instances a block has, and what a reference to it gives.

use super::error::Evaluated;
use super::expression::{At, invalid};
use super::iteration::{Guard, Item, assemble_list, assemble_map, guarded_by, iterate_unordered};
use super::scope::{Frame, past_limit};
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::base::secret_names::is_secret_document;
use crate::terraform::config::Repetition;
use crate::terraform::value::{Formula, Loop, Operation, Type, Value};

impl Frame<'_> {
    /// Runs with `count` or `each` in scope.
    pub fn for_instance<T>(
        self,
        repetition: &Repetition,
        item: &Item,
        run: impl FnOnce(Frame<'_>) -> T,
    ) -> T {
        match repetition {
            Repetition::Single => run(self),
            Repetition::Count(_) => {
                self.with("count", &Value::object([("index", item.key.clone())]), run)
            }
            Repetition::ForEach(_) => {
                let each =
                    Value::object([("key", item.key.clone()), ("value", item.element.clone())]);
                self.with("each", &each, run)
            }
        }
    }
}

/// `value` is that of `count` or of `for_each`.
pub(super) fn items_from(
    repetition: &Repetition,
    value: &Value,
    span: Span,
) -> Evaluated<Vec<Item>> {
    match repetition {
        Repetition::ForEach(_) => keyed(value, span),
        _ => counted(value, span),
    }
}

fn counted(count: &Value, span: Span) -> Evaluated<Vec<Item>> {
    match count.formula() {
        Some(Formula::Conditional(condition, then, otherwise)) => {
            let condition = condition.clone().sensitive_if(count.is_sensitive());
            let branch =
                |count| counted(count, span).or_else(|errors| counted(&errors.deferred()?, span));
            let mut items = guarded_by(&condition, branch(then)?);
            items.extend(guarded_by(&condition.negated(), branch(otherwise)?));
            Ok(items)
        }
        Some(_) => {
            let indexes =
                Value::call(Operation::Range, Type::list(Type::Number), vec![count.clone()]);
            let over = Loop::over(indexes);
            Ok(vec![Item {
                key: over.key(),
                element: Value::NULL,
                guards: vec![Guard::Range(over)],
            }])
        }
        None => {
            let whole = count.as_number().and_then(crate::terraform::value::Number::to_i64);
            match whole.and_then(|count| usize::try_from(count).ok()) {
                None => Err(invalid("`count` must be a whole number, 0 or more", span)),
                Some(count) if count > limits::INSTANCES => {
                    Err(past_limit("instances", limits::INSTANCES, span).into())
                }
                Some(count) => {
                    Ok((0..count).map(|index| Item::plain(index.into(), Value::NULL)).collect())
                }
            }
        }
    }
}

fn keyed(collection: &Value, span: Span) -> Evaluated<Vec<Item>> {
    let usable = match collection.ty() {
        _ if collection.is_null() => false,
        Type::Map(_) | Type::Object(_) | Type::Dynamic => true,
        Type::Set(element) => match collection.as_items() {
            Some(items) => items.iter().all(|item| item.as_str().is_some()),
            None => matches!(*element, Type::String | Type::Dynamic),
        },
        _ => false,
    };
    if !usable {
        let message =
            format!("`for_each` needs a map or a set of strings, not {}", collection.describe());
        return Err(invalid(message + "; `toset()` makes a set of a list of strings", span));
    }
    if collection.is_sensitive() && collection.as_unknown().is_none() {
        return Err(invalid("`for_each` is sensitive, and its keys would show in addresses", span));
    }
    let mut items = iterate_unordered(collection).at(span)?;
    for item in &mut items {
        item.key = item.key.clone().sensitive_if(item.key.as_str().is_some_and(is_secret_document));
    }
    Ok(items)
}

/// The instances' values as a reference sees them: one value, a tuple or an object.
pub(super) fn referenced(
    repetition: &Repetition,
    mut instances: Vec<(&Item, Value)>,
    span: Span,
) -> Evaluated {
    match repetition {
        Repetition::Single => Ok(instances.pop().map_or(Value::NULL, |(_, value)| value)),
        Repetition::Count(_) => assemble_list(
            instances.into_iter().map(|(item, value)| (item.guards.clone(), value)).collect(),
        )
        .at(span),
        Repetition::ForEach(_) => {
            let entry =
                |(item, value): (&Item, Value)| (item.guards.clone(), (item.key.clone(), value));
            assemble_map(&instances.into_iter().map(entry).collect::<Vec<_>>(), false).at(span)
        }
    }
}
