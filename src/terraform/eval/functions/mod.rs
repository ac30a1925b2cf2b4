//! Terraform's built-in functions. Each family has a table, and [`call`] does what they share.

mod collection;
mod combine;
mod conversion;
mod csv;
mod digest;
mod encoding;
mod file;
mod format;
mod glob;
mod go_regex;
mod network;
mod numeric;
mod pattern;
#[cfg(test)]
mod recorded;
mod search;
mod set;
mod signature;
mod string;
mod tfvars;
mod time;

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use signature::{Call, Function, Needs, Parameter};

use crate::base::diagnostic::{Code, Fault, did_you_mean};
use crate::base::files::Files;
use crate::terraform::value::{Formula, MappingKind, Operation, Type, Value};

const FAMILIES: &[&[Function]] = &[
    collection::FUNCTIONS,
    combine::FUNCTIONS,
    conversion::FUNCTIONS,
    csv::FUNCTIONS,
    digest::FUNCTIONS,
    encoding::FUNCTIONS,
    file::FUNCTIONS,
    format::FUNCTIONS,
    network::FUNCTIONS,
    numeric::FUNCTIONS,
    pattern::FUNCTIONS,
    search::FUNCTIONS,
    set::FUNCTIONS,
    string::FUNCTIONS,
    tfvars::FUNCTIONS,
    time::FUNCTIONS,
];

/// These need the expression or the evaluator, which handles them itself.
const SPECIAL_FORMS: [&str; 5] = ["can", "convert", "templatefile", "templatestring", "try"];

/// Past this many combinations of its arguments' branches, a call is left as a call.
const MOST_BRANCHES: usize = 16;

fn all() -> impl Iterator<Item = &'static Function> {
    FAMILIES.iter().copied().flatten()
}

/// The result is unknown if it hangs on something unknown, or belongs to another provider.
pub fn call(name: &str, arguments: Vec<Value>, files: &dyn Files) -> Result<Value, Fault> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Function>> =
        LazyLock::new(|| all().map(|function| (function.name, function)).collect());
    let name = name.strip_prefix("core::").unwrap_or(name);
    let Some(function) = BY_NAME.get(name) else {
        if name.starts_with("provider::") && !name.starts_with("provider::terraform::") {
            return Ok(Value::call(Operation::named(name), Type::Dynamic, arguments));
        }
        return Err(unknown_function(name));
    };
    let explained = |fault: Fault| Fault::new(fault.code, format!("`{name}`: {}", fault.message));
    function.check_count(arguments.len()).map_err(explained)?;
    through_branches(function, arguments, files).map_err(explained)
}

fn unknown_function(name: &str) -> Fault {
    let hint = match name {
        "list" => "; write `tolist([...])`".to_owned(),
        "map" => "; write `tomap({...})`".to_owned(),
        _ => did_you_mean(name, all().map(|function| function.name).chain(SPECIAL_FORMS)),
    };
    Fault::new(Code::UnknownFunction, format!("there is no function `{name}`{hint}"))
}

fn through_branches(
    function: &Function,
    arguments: Vec<Value>,
    files: &dyn Files,
) -> Result<Value, Fault> {
    let reached = &arguments[..function.branching.min(arguments.len())];
    let combinations = reached.iter().map(branch_count).fold(1, usize::saturating_mul);
    let first = reached.iter().position(|argument| branch_count(argument) > 1);
    let Some(at) = first.filter(|_| combinations <= MOST_BRANCHES) else {
        return apply(function, arguments, files);
    };
    arguments[at].try_branches(&mut |branch| {
        let mut arguments = arguments.clone();
        arguments[at] = branch.clone().sensitive_if(arguments[at].is_sensitive());
        through_branches(function, arguments, files)
    })
}

fn branch_count(value: &Value) -> usize {
    match value.formula() {
        Some(Formula::Conditional(_, then, otherwise)) => {
            branch_count(then) + branch_count(otherwise)
        }
        _ => 1,
    }
}

fn apply(
    function: &Function,
    mut arguments: Vec<Value>,
    files: &dyn Files,
) -> Result<Value, Fault> {
    for (at, argument) in arguments.iter_mut().enumerate() {
        if argument.is_failure() {
            return Ok(argument.clone());
        }
        *argument =
            prepared(argument, function.parameter(at), function.needs).map_err(|fault| {
                Fault::new(fault.code, format!("argument {}: {}", at + 1, fault.message))
            })?;
    }
    let call = Call { function, arguments, files };
    let any = |test: fn(&Value) -> bool| call.arguments.iter().any(test);
    let (is_ready, is_marked) = match function.needs {
        Needs::Everything => (!any(|value| !value.is_wholly_known()), any(Value::holds_secret)),
        Needs::Outline => (!any(|value| value.as_unknown().is_some()), any(Value::is_sensitive)),
        Needs::Nothing => (true, any(Value::is_sensitive)),
        Needs::NoHelp => (true, false),
    };
    if !is_ready {
        return Ok(call.unknown());
    }
    match (function.body)(&call) {
        Ok(result) => Ok(result.sensitive_if(is_marked)),
        Err(fault) if fault.code == Code::WithheldFile => Ok(call.unknown().sensitive_if(true)),
        Err(fault) if is_marked && fault.code != Code::Limit => {
            Err(Fault::new(fault.code, "the call fails; its reason could show a sensitive value"))
        }
        Err(fault) => Err(fault),
    }
}

fn prepared(argument: &Value, parameter: Parameter, needs: Needs) -> Result<Value, Fault> {
    if argument.is_null() && parameter != Parameter::Nullable {
        return Err("must not be null".into());
    }
    match argument.as_mapping().map(|mapping| &mapping.kind) {
        // Only the server knows all of its attributes.
        Some(MappingKind::Open(whole)) if needs != Needs::NoHelp => {
            Value::clone(whole).sensitive_if(argument.holds_secret()).convert(&parameter.ty())
        }
        _ => argument.convert(&parameter.ty()),
    }
}
