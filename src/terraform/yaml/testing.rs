//! Values with holes for tests, written as Terraform.

use crate::base::diagnostic::{Exposure, Sources, Span};
use crate::base::files::Memory;
use crate::terraform::eval::{Evaluated, Machine, Scope};
use crate::terraform::syntax::ast::{Expr, Step};
use crate::terraform::syntax::parse_expression;
use crate::terraform::value::{Formula, Type, Value};

/// A name stands for an unknown variable. Its first letter gives its type.
struct Unknowns;

impl Scope for Unknowns {
    fn resolve(&self, name: &str, _: &[Step], _: Span) -> Evaluated<(Value, usize)> {
        let ty = match &name[..1] {
            "b" => Type::Bool,
            "l" => Type::list(Type::String),
            "m" => Type::map(Type::String),
            "n" => Type::Number,
            "s" => Type::String,
            _ => Type::Dynamic,
        };
        Ok((Value::unknown(ty, Formula::Variable(name.into())).sensitive_if(name == "secret"), 0))
    }
}

pub fn evaluate_expression(expression: &Expr, sources: &Sources) -> Value {
    let files = Memory::new([("f/prod.yaml", "# why\na: 1\n")]);
    Machine::new(&files, sources).evaluate(expression, &Unknowns).unwrap()
}

pub fn evaluate(source: &str) -> Value {
    let sources = Sources::default();
    let file = sources.add("test", source.into(), Exposure::Quotable);
    evaluate_expression(&parse_expression(file, source).unwrap(), &sources)
}

/// The value once each variable has the value of that name in the object `given`.
pub fn given(value: &Value, given: &Value) -> Value {
    let replace = |unknown: &Value| match unknown.formula()? {
        Formula::Variable(name) => given.get(name).cloned(),
        Formula::InYaml(_, hole) => Some(self::given(hole, given)),
        _ => None,
    };
    crate::terraform::eval::substitute(value, &replace).unwrap()
}
