//! Functions on sets.

use indexmap::IndexSet;
use std::rc::Rc;

use super::collection::has_say;
use super::signature::Needs::Outline;
use super::signature::Parameter::{Any, Set};
use super::signature::{Call, Function, Outcome, check_size, function, gives, is_set, weight};
use crate::base::diagnostic::Fault;
use crate::terraform::value::{Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("setintersection", &[Set], set_type, |call| filtered(call, true)).variadic(Set),
    function("setproduct", &[Any, Any], product_type, product).variadic(Any).needs(Outline),
    function("setsubtract", &[Set, Set], set_type, |call| filtered(call, false)),
    function("setunion", &[Set], set_type, union).variadic(Set),
];

fn set_type(sets: &[Value]) -> Type {
    Type::set(gives::SHARED_ELEMENT(sets))
}

/// The type of element that suits all the sets, and each set's elements as that type.
fn unified(call: &Call<'_>) -> Result<(Type, Vec<Vec<Value>>), Fault> {
    let types: Vec<_> =
        call.arguments.iter().filter(|set| has_say(set)).map(|set| set.ty().element()).collect();
    let element = Type::unify(&types).or(types.is_empty().then_some(Type::Dynamic));
    let element = element.filter(|ty| *ty != Type::Dynamic || types.iter().all(|it| it == ty));
    let element = element.ok_or("the elements of all sets must have the same type")?;
    let ty = Type::set(element.clone());
    let items = |set: &Value| Ok(set.convert(&ty)?.as_items().unwrap_or_default().to_vec());
    Ok((element, call.arguments.iter().map(items).collect::<Result<_, Fault>>()?))
}

fn union(call: &Call<'_>) -> Outcome {
    let (element, sets) = unified(call)?;
    Ok(Value::set(element, sets.concat()))
}

/// The elements of the first set that each other set has, or that none has.
fn filtered(call: &Call<'_>, is_shared: bool) -> Outcome {
    let (element, mut sets) = unified(call)?;
    let mut items = sets.remove(0);
    for other in &sets {
        let other: IndexSet<&Value> = other.iter().collect();
        items.retain(|item| other.contains(&item) == is_shared);
    }
    Ok(Value::set(element, items))
}

fn product_type(factors: &[Value]) -> Type {
    let row = Type::Tuple(Rc::new(factors.iter().map(|factor| factor.ty().element()).collect()));
    let has = |test: fn(&Type) -> bool| factors.iter().any(|factor| test(&factor.ty()));
    if has(|ty| matches!(ty, Type::Set(_))) {
        Type::set(row)
    } else if has(|ty| *ty == Type::Dynamic) {
        Type::Dynamic
    } else {
        Type::list(row)
    }
}

fn product(call: &Call<'_>) -> Outcome {
    let lists = call.arguments.iter().map(|factor| factor.convert(&Type::list(Type::Dynamic)));
    let lists = lists.collect::<Result<Vec<_>, _>>()?;
    let factors: Vec<&[Value]> = lists.iter().filter_map(Value::as_items).collect();
    let count = factors.iter().map(|items| items.len()).fold(1, usize::saturating_mul);
    let mean_weight = |(list, items): (_, &&[Value])| weight(list) / items.len().max(1);
    let row_weight: usize = lists.iter().zip(&factors).map(mean_weight).sum();
    check_size(count, row_weight + size_of::<crate::terraform::value::Sequence>())?;
    let rows = (0..count).map(|mut number| {
        let mut row = Vec::with_capacity(factors.len());
        for items in factors.iter().rev() {
            row.push(items[number % items.len()].clone());
            number /= items.len();
        }
        Value::tuple(row.into_iter().rev())
    });
    let row = product_type(&lists).element();
    Ok(if call.arguments.iter().any(is_set) {
        Value::set(row, rows)
    } else {
        Value::list(row, rows)
    })
}
