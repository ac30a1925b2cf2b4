//! What a row of a family's table says, and what the function's body is given.

use num_bigint::BigInt;

use crate::base::diagnostic::{Code, Fault};
use crate::base::files::Files;
use crate::base::limits;
use crate::terraform::value::{Number, Operation, Type, Value};

pub(super) type Outcome = Result<Value, Fault>;

/// The type of the result, for when it is unknown.
type Typing = fn(&[Value]) -> Type;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Parameter {
    Any,
    /// The only one that takes null.
    Nullable,
    Numeric,
    Text,
    Bools,
    Texts,
    TextsByKey,
    List,
    Set,
}

impl Parameter {
    pub fn ty(self) -> Type {
        match self {
            Self::Any | Self::Nullable => Type::Dynamic,
            Self::Numeric => Type::Number,
            Self::Text => Type::String,
            Self::Bools => Type::list(Type::Bool),
            Self::Texts => Type::list(Type::String),
            Self::TextsByKey => Type::map(Type::list(Type::String)),
            Self::List => Type::list(Type::Dynamic),
            Self::Set => Type::set(Type::Dynamic),
        }
    }
}

/// How much of the arguments must be known for the body to run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Needs {
    /// A mark anywhere in an argument marks the result.
    Everything,
    /// Parts of an argument may be unknown. The body looks after the marks of parts.
    Outline,
    /// As `Outline`, but a whole argument may be unknown too.
    Nothing,
    /// As `Nothing`, and the body looks after all marks and open objects.
    NoHelp,
}

pub(super) struct Function {
    pub name: &'static str,
    parameters: &'static [Parameter],
    /// The type of further arguments, and how many there may be.
    rest: (Parameter, usize),
    result: Typing,
    pub needs: Needs,
    /// How many of the first arguments are reached through if they are conditionals.
    pub branching: usize,
    pub body: fn(&Call<'_>) -> Outcome,
}

pub(super) const fn function(
    name: &'static str,
    parameters: &'static [Parameter],
    result: Typing,
    body: fn(&Call<'_>) -> Outcome,
) -> Function {
    let rest = (Parameter::Any, 0);
    Function { name, parameters, rest, result, needs: Needs::Everything, branching: 0, body }
}

/// A function from one string to another.
pub(super) const fn of_text(name: &'static str, body: fn(&Call<'_>) -> Outcome) -> Function {
    function(name, &[Parameter::Text], gives::TEXT, body)
}

/// The body of a function whose result only Terraform itself can give.
pub(super) const LEFT_TO_TERRAFORM: fn(&Call<'_>) -> Outcome = |call| Ok(call.unknown());

impl Function {
    pub const fn variadic(self, parameter: Parameter) -> Self {
        self.optional(parameter, usize::MAX)
    }

    pub const fn optional(self, parameter: Parameter, most: usize) -> Self {
        Self { rest: (parameter, most), ..self }
    }

    pub const fn needs(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }

    pub const fn branching(self, branching: usize) -> Self {
        Self { branching, ..self }
    }

    pub fn parameter(&self, at: usize) -> Parameter {
        self.parameters.get(at).copied().unwrap_or(self.rest.0)
    }

    pub fn check_count(&self, given: usize) -> Result<(), Fault> {
        let least = self.parameters.len();
        let most = least.saturating_add(self.rest.1);
        let (bound, count) = match given {
            _ if (least..=most).contains(&given) => return Ok(()),
            _ if least == most => ("", least),
            _ if given < least => ("at least ", least),
            _ => ("at most ", most),
        };
        let plural = if count == 1 { "" } else { "s" };
        Err(format!("takes {bound}{count} argument{plural}, not {given}").into())
    }
}

/// Arguments that suit the function's parameters.
pub(super) struct Call<'a> {
    pub function: &'a Function,
    pub arguments: Vec<Value>,
    pub files: &'a dyn Files,
}

impl std::ops::Index<usize> for Call<'_> {
    type Output = Value;

    fn index(&self, at: usize) -> &Value {
        &self.arguments[at]
    }
}

impl Call<'_> {
    /// The call itself, as the result.
    pub fn unknown(&self) -> Value {
        self.unknown_with(self.arguments.clone())
    }

    pub fn unknown_with(&self, arguments: Vec<Value>) -> Value {
        let ty = (self.function.result)(&arguments);
        Value::call(Operation::named(self.function.name), ty, arguments)
    }

    pub fn holds_secret(&self) -> bool {
        self.arguments.iter().any(Value::holds_secret)
    }

    /// The argument of a `Text` parameter, which the caller knows to be known.
    pub fn text(&self, at: usize) -> &str {
        self[at].as_str().unwrap_or_default()
    }

    pub fn number(&self, at: usize) -> Result<&Number, Fault> {
        self[at].as_number().ok_or_else(|| self.expected(at, "a number"))
    }

    pub fn integer(&self, at: usize) -> Result<i64, Fault> {
        self.number(at)?.to_i64().ok_or_else(|| invalid(at, "must be a whole number of 64 bits"))
    }

    pub fn big_integer(&self, at: usize) -> Result<BigInt, Fault> {
        self.number(at)?.to_integer().ok_or_else(|| invalid(at, "must be a whole number"))
    }

    pub fn count(&self, at: usize) -> Result<usize, Fault> {
        usize::try_from(self.integer(at)?).map_err(|_| invalid(at, "must not be negative"))
    }

    pub fn items(&self, at: usize) -> Result<&[Value], Fault> {
        self[at].as_items().ok_or_else(|| self.expected(at, "a list, set or tuple"))
    }

    /// The items of a list or tuple.
    pub fn ordered_items(&self, at: usize) -> Result<&[Value], Fault> {
        let items = self[at].as_items().filter(|_| !is_set(&self[at]));
        items.ok_or_else(|| self.expected(at, "a list or tuple"))
    }

    pub fn expected(&self, at: usize, what: &str) -> Fault {
        invalid(at, &format!("expected {what}, found {}", self[at].describe()))
    }
}

pub(super) fn invalid(at: usize, problem: &str) -> Fault {
    format!("argument {}: {problem}", at + 1).into()
}

/// The type of a value's elements if it is a list or a set. Quick also for a large tuple.
pub(super) fn element_type(value: &Value) -> Option<&Type> {
    use crate::terraform::value::{Data, SequenceKind};
    match value.data() {
        Data::Sequence(sequence) => match &sequence.kind {
            SequenceKind::List(element) | SequenceKind::Set(element) => Some(element),
            SequenceKind::Tuple => None,
        },
        _ => None,
    }
}

pub(super) fn is_set(value: &Value) -> bool {
    element_type(value).is_some() && matches!(value.ty(), Type::Set(_))
}

/// Refuses a result of `count` pieces of `bytes` each, if that is too large to build.
pub(super) fn check_size(count: usize, bytes: usize) -> Result<(), Fault> {
    if count.saturating_mul(bytes) as u64 <= limits::VALUE_WEIGHT {
        return Ok(());
    }
    let message = format!("the result is past the limit of {} bytes", limits::VALUE_WEIGHT);
    Err(Fault::new(Code::Limit, message))
}

pub(super) fn weight(value: &Value) -> usize {
    usize::try_from(value.summary().weight).unwrap_or(usize::MAX)
}

/// The types of results.
pub(super) mod gives {
    use super::{Type, Typing, Value};

    pub const ANY: Typing = |_| Type::Dynamic;
    pub const BOOL: Typing = |_| Type::Bool;
    pub const NUMBER: Typing = |_| Type::Number;
    pub const TEXT: Typing = |_| Type::String;
    pub const TEXTS: Typing = |_| Type::list(Type::String);
    pub const LIST: Typing = |_| Type::list(Type::Dynamic);
    /// The type that the arguments share.
    pub const SAME: Typing = |arguments| shared(arguments.iter().map(Value::ty));
    /// The type of the first argument's elements.
    pub const ELEMENT: Typing = |arguments| arguments[0].ty().element();
    pub const ELEMENTS: Typing = |arguments| Type::list(ELEMENT(arguments));
    /// The type that the elements of all arguments share.
    pub const SHARED_ELEMENT: Typing =
        |arguments| shared(arguments.iter().map(|argument| argument.ty().element()));

    fn shared(types: impl Iterator<Item = Type>) -> Type {
        Type::Tuple(std::rc::Rc::new(types.collect())).element()
    }
}
