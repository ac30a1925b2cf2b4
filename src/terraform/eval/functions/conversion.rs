//! Functions that change a value's type or its marks.

use super::signature::Needs::NoHelp;
use super::signature::Parameter::Nullable;
use super::signature::{Call, Function, Outcome, function, gives};
use crate::terraform::value::{Operation, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    of_any("ephemeralasnull", |call| Ok(call[0].clone())),
    of_any("issensitive", |call| Ok(is_sensitive(&call[0]))),
    of_any("nonsensitive", |call| Ok(nonsensitive(call))),
    of_any("sensitive", |call| Ok(call[0].clone().sensitive_if(true))),
    of_any("tobool", |call| call[0].convert(&Type::Bool)),
    of_any("tolist", |call| call[0].convert(&Type::list(Type::Dynamic))),
    of_any("tomap", |call| call[0].convert(&Type::map(Type::Dynamic))),
    of_any("tonumber", |call| call[0].convert(&Type::Number)),
    of_any("toset", |call| call[0].convert(&Type::set(Type::Dynamic))),
    of_any("tostring", |call| call[0].convert(&Type::String)),
];

const fn of_any(name: &'static str, body: fn(&Call<'_>) -> Outcome) -> Function {
    function(name, &[Nullable], gives::SAME, body).needs(NoHelp)
}

fn is_sensitive(value: &Value) -> Value {
    if value.is_sensitive() || value.as_unknown().is_none() {
        return value.is_sensitive().into();
    }
    Value::call(Operation::IsSensitive, Type::Bool, vec![value.clone()])
}

fn nonsensitive(call: &Call<'_>) -> Value {
    let is_hidden = call[0].as_unknown().is_some() && call.holds_secret();
    if is_hidden { call.unknown() } else { call[0].clone().unmarked() }
}
