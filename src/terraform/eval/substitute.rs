//! Puts values in place of some of a formula's unknowns, and computes what then can be.

use std::rc::Rc;

use super::expression::{no_files, object_of};
use super::iteration::{Guard, assemble_list, assemble_map, iterate};
use super::{functions, operators};
use crate::base::diagnostic::Fault;
use crate::terraform::value::{
    Comprehension, Data, External, Formula, Loop, ModuleStep, Operation, Type, Value,
};

/// Gives what an unknown stands for, or `None` to leave it.
pub type Replace<'a> = dyn Fn(&Value) -> Option<Value> + 'a;

pub fn substitute(value: &Value, replace: &Replace<'_>) -> Result<Value, Fault> {
    let again = |part: &Value| substitute(part, replace);
    let result = match value.data() {
        _ if value.is_wholly_known() => return Ok(value.clone()),
        Data::Sequence(sequence) => Value::sequence(
            sequence.kind.clone(),
            sequence.items.iter().map(again).collect::<Result<_, _>>()?,
        ),
        Data::Mapping(mapping) => {
            let entries = mapping.entries.iter().map(|(key, item)| Ok((key.clone(), again(item)?)));
            Value::mapping(mapping.kind.clone(), entries.collect::<Result<_, Fault>>()?)
        }
        Data::Unknown(unknown) => {
            let result =
                replace(value).map_or_else(|| recompute(value, &unknown.formula, replace), Ok)?;
            if let (Some(new), Some(origin)) = (result.as_unknown(), unknown.origin.get()) {
                new.origin.get_or_init(|| *origin);
            }
            result
        }
        _ => value.clone(),
    };
    Ok(result.sensitive_if(value.is_sensitive()))
}

fn recompute(value: &Value, formula: &Formula, replace: &Replace<'_>) -> Result<Value, Fault> {
    let again = |part: &Value| substitute(part, replace);
    let all = |parts: &[Value]| parts.iter().map(again).collect::<Result<Vec<_>, _>>();
    let rebuilt = |formula| Ok(Value::unknown(value.ty(), formula));
    match formula {
        Formula::Variable(_) | Formula::Key(_) | Formula::Element(_) | Formula::Fails(_) => {
            Ok(value.clone())
        }
        Formula::External(external) => {
            let steps = external.module.iter().map(|step| {
                Ok(ModuleStep {
                    call: step.call.clone(),
                    key: step.key.as_ref().map(again).transpose()?,
                })
            });
            let module = steps.collect::<Result<_, Fault>>()?;
            rebuilt(Formula::External(External { module, referent: external.referent.clone() }))
        }
        Formula::Index(whole, key) => index(&again(whole)?, &again(key)?),
        Formula::Text(parts) => {
            let strings =
                all(parts)?.into_iter().map(|part| match part.convert(&Type::String)? {
                    string if string.is_null() => Err(Fault::from("a value in a string is null")),
                    string => Ok(string),
                });
            Ok(Value::text(strings.collect::<Result<Vec<_>, _>>()?))
        }
        Formula::Unary(operator, operand) => operators::unary(*operator, &again(operand)?),
        Formula::Binary(operator, left, right) => {
            operators::binary(*operator, &again(left)?, &or_failure(again(right)))
        }
        Formula::Conditional(condition, then, otherwise) => Ok(Value::conditional(
            again(condition)?,
            or_failure(again(then)),
            or_failure(again(otherwise)),
        )),
        Formula::Convert(operand) => again(operand)?.convert(&value.ty()),
        Formula::Call(name, arguments) => {
            let arguments = all(arguments)?;
            // What needs files or the evaluator itself stays a call.
            if let Some(function) = name.function_name()
                && !name.reads_files()
                && let Ok(computed) = functions::call(function, arguments.clone(), &no_files())
            {
                return Ok(computed);
            }
            rebuilt(Formula::Call(name.clone(), arguments))
        }
        Formula::For(each) => recompute_loop(each, replace),
        Formula::Splat(operand) => rebuilt(Formula::Splat(again(operand)?)),
        Formula::Coerce(coercion, operand) => rebuilt(Formula::Coerce(*coercion, again(operand)?)),
        Formula::InYaml(place, operand) => match again(operand)? {
            text if text.as_str().is_none() => rebuilt(Formula::InYaml(*place, text)),
            text if value.ty() == Type::Dynamic => {
                Ok(functions::call("jsondecode", vec![text.clone()], &no_files()).unwrap_or(text))
            }
            text => Ok(text),
        },
    }
}

fn or_failure(result: Result<Value, Fault>) -> Value {
    result.unwrap_or_else(|fault| Value::failure(&fault.message))
}

fn recompute_loop(each: &Comprehension, replace: &Replace<'_>) -> Result<Value, Fault> {
    let collection = substitute(&each.over.collection, replace)?;
    let items = if each.groups {
        let over = Loop::over(collection);
        let (key, element) = (over.key(), over.element());
        vec![super::iteration::Item { guards: vec![Guard::Range(over)], key, element }]
    } else {
        iterate(&collection)?
    };
    let mut entries = Vec::new();
    for mut item in items {
        let inside = |part: &Value| {
            let bind = |unknown: &Value| {
                loop_part(unknown, &each.over, &item.key, &item.element)
                    .or_else(|| replace(unknown))
            };
            substitute(part, &bind)
        };
        let condition = each.condition.as_ref().map(inside).transpose()?;
        if condition.as_ref().and_then(Value::as_bool) == Some(false) {
            continue;
        }
        let entry = (each.key.as_ref().map_or(Ok(Value::NULL), inside)?, inside(&each.item)?);
        item.guards
            .extend(condition.filter(|condition| condition.as_bool().is_none()).map(Guard::If));
        entries.push((item.guards, entry));
    }
    match &each.key {
        None => {
            assemble_list(entries.into_iter().map(|(guards, (_, item))| (guards, item)).collect())
        }
        Some(_) if entries.is_empty() => object_of(Vec::new()),
        Some(_) => assemble_map(&entries, each.groups),
    }
}

fn loop_part(unknown: &Value, over: &Loop, key: &Value, element: &Value) -> Option<Value> {
    match unknown.formula()? {
        Formula::Key(own) if own.id == over.id => Some(key.clone()),
        Formula::Element(own) if own.id == over.id => Some(element.clone()),
        _ => None,
    }
}

/// A loop's body for one key and element.
pub(super) fn enter_loop(
    body: &Value,
    over: &Loop,
    key: &Value,
    element: &Value,
) -> Result<Value, Fault> {
    substitute(body, &|unknown| loop_part(unknown, over, key, element))
}

/// `whole[key]`. It reaches into a `for` where the key names an item of the same collection, as
/// `resource.name[each.key]` does; that item certainly exists.
pub(super) fn index(whole: &Value, key: &Value) -> Result<Value, Fault> {
    if let Some(Formula::For(each)) = whole.formula()
        && !each.groups
        && let Some(sibling) = loop_over(key, &each.over.collection)
    {
        let there = |part: &Value| enter_loop(part, &each.over, &sibling.key(), &sibling.element());
        let own_key =
            each.key.clone().or_else(|| each.condition.is_none().then(|| each.over.key()));
        if own_key.as_ref().map(there).transpose()?.as_ref() == Some(key) {
            let missing = || Value::failure("there is no element with this key");
            let item = match &each.condition {
                Some(condition) => {
                    Value::conditional(there(condition)?, there(&each.item)?, missing())
                }
                None => there(&each.item)?,
            };
            return Ok(item.sensitive_if(whole.is_sensitive()));
        }
    }
    operators::index(whole, key)
}

/// A loop over `collection` whose key or element the value is computed from.
fn loop_over<'v>(value: &'v Value, collection: &Value) -> Option<&'v Rc<Loop>> {
    match value.formula()? {
        Formula::Key(over) | Formula::Element(over) => {
            (over.collection == *collection).then_some(over)
        }
        formula => {
            formula.operands().into_iter().find_map(|operand| loop_over(operand, collection))
        }
    }
}

/// A call on a list that one condition decides, as a conditional between two results. This is how
/// `element(concat(a[*].id, [""]), 0)` reads a resource whose `count` is a switch.
pub(super) fn by_branch(call: &Value) -> Option<Value> {
    let Formula::Call(name, arguments) = call.formula()? else { return None };
    if matches!(name, Operation::Concat | Operation::Merge | Operation::Flatten) {
        return None;
    }
    let lists = arguments.iter().filter(|argument| argument.ty().is_sequence());
    let condition = lists.flat_map(|list| std::iter::once(list).chain(list.parts())).find_map(
        |part| match part.formula()? {
            Formula::Conditional(condition, ..) if part.ty().is_sequence() => Some(condition),
            _ => None,
        },
    )?;
    let given = |truth: bool| {
        let result =
            substitute(call, &|unknown| (unknown == condition).then(|| truth.into())).ok()?;
        let is_still_open =
            matches!(result.formula(), Some(Formula::Call(same, _)) if same == name);
        (!is_still_open).then_some(result)
    };
    Some(Value::conditional(condition.clone(), given(true)?, given(false)?))
}
