use std::rc::Rc;

use crate::terraform::syntax::ast::BinaryOperator::{self, Add, Equal, Multiply, Subtract};
use crate::terraform::syntax::ast::UnaryOperator;
use crate::terraform::value::{
    Coercion, Comprehension, External, Formula, Loop, ModuleStep, Operation, Referent, Type, Value,
    to_terraform,
};

#[track_caller]
fn check(value: &Value, expected: &str) {
    assert_eq!(to_terraform(value, &mut External::to_string), expected);
}

fn unknown(formula: Formula) -> Value {
    Value::unknown(Type::Dynamic, formula)
}

fn var(name: &str, ty: Type) -> Value {
    Value::unknown(ty, Formula::Variable(name.into()))
}

fn x() -> Value {
    var("x", Type::String)
}

fn binary(left: Value, operator: BinaryOperator, right: Value) -> Value {
    unknown(Formula::Binary(operator, left, right))
}

fn each(over: &Rc<Loop>, item: Value) -> Comprehension {
    Comprehension { over: Rc::clone(over), condition: None, key: None, item, groups: false }
}

#[test]
fn literals() {
    let object =
        Value::object([("for", Value::NULL), ("a b", true.into()), ("c", Value::tuple([]))]);
    check(&object, r#"{ "for" = null, "a b" = true, c = [] }"#);
    check(&"a\"\\\n\u{1}${b}%{c}$${d}$".into(), r#""a\"\\\n\u0001$${b}%%{c}$$${d}$""#);
}

#[test]
fn text_with_holes() {
    let port = Value::unknown(Type::String, Formula::Convert(var("port", Type::Number)));
    check(&Value::text([x(), ":".into(), port]), r#""${var.x}:${var.port}""#);
    check(&Value::text(["cost $".into(), x()]), r#""cost ${"$"}${var.x}""#);
}

#[test]
fn parentheses_only_where_needed() {
    let sum = || binary(x(), Add, 1_i64.into());
    check(&binary(sum(), Multiply, (-2_i64).into()), "(var.x + 1) * -2");
    check(&binary(sum(), Subtract, sum()), "var.x + 1 - (var.x + 1)");
    check(&unknown(Formula::Unary(UnaryOperator::Negate, sum())), "-(var.x + 1)");
    check(&unknown(Formula::Index(unknown(Formula::Splat(x())), 0_i64.into())), "(var.x[*])[0]");
}

#[test]
fn types_only_where_they_matter() {
    let list = || Value::list(Type::String, ["a".into()]);
    check(&list(), r#"["a"]"#);
    check(&binary(x(), Equal, list()), r#"var.x == tolist(["a"])"#);
    check(&Value::set(Type::String, ["a".into()]), r#"toset(["a"])"#);
    let ports = Formula::Convert(var("ports", Type::list(Type::Number)));
    check(
        &Value::unknown(Type::set(Type::String), ports),
        "toset([for item in var.ports : tostring(item)])",
    );
}

#[test]
fn nested_loops_have_their_own_names() {
    let outer = Loop::over(var("m", Type::map(Type::Dynamic)));
    let inner = Loop::over(outer.element());
    let items = unknown(Formula::For(each(&inner, Value::tuple([outer.key(), inner.element()]))));
    let grouped = Comprehension { key: Some(x()), groups: true, ..each(&outer, items) };
    check(
        &unknown(Formula::For(grouped)),
        "{ for key, item in var.m : var.x => [for item2 in item : [key, item2]]... }",
    );
}

#[test]
fn spacing_follows_terraform_fmt() {
    let picked = unknown(Formula::Index(Value::object([("a", Value::from("b"))]), x()));
    check(&Value::text(["-".into(), picked]), r#""-${ { a = "b" }[var.x]}""#);
    let over = Loop::over(x());
    let condition = Some(binary(binary(over.element(), Add, x()), Multiply, x()));
    let filtered = Comprehension { condition, ..each(&over, over.element()) };
    check(&unknown(Formula::For(filtered)), "[for item in var.x : item if(item + var.x) * var.x]");
}

#[test]
fn calls_and_coercions() {
    check(
        &Value::call(Operation::Expanded("merge".into()), Type::Dynamic, vec![x()]),
        "merge(var.x...)",
    );
    check(&unknown(Formula::Coerce(Coercion::Octal, x())), "parseint(var.x, 8)");
    check(&unknown(Formula::Coerce(Coercion::OmitZero, x())), r#"var.x == "" ? null : var.x"#);
}

#[test]
fn display_hides_known_secrets() {
    let secret = || Value::from("hunter2").sensitive_if(true);
    assert_eq!(Value::object([("a", secret())]).to_string(), "{ a = (sensitive) }");
    assert_eq!(Value::text([secret(), x()]).to_string(), r#""(sensitive)${var.x}""#);
    assert_eq!(unknown(Formula::Index(x(), secret())).to_string(), "var.x[(sensitive)]");
    let marked = Value::text(["hunter2".into(), x()]).sensitive_if(true);
    assert_eq!(marked.to_string(), r#""(sensitive)${var.x}""#);
    check(&secret(), r#"sensitive("hunter2")"#);
}

#[test]
fn an_external_shows_its_address() {
    let module = [ModuleStep { call: "a".into(), key: Some("k".into()) }].into();
    let role = unknown(Formula::External(External {
        module,
        referent: Referent::Expression("aws_iam_role.b".into()),
    }));
    let arn = unknown(Formula::Index(role, "arn".into())).sensitive_if(true);
    assert_eq!(arn.to_string(), r#"module.a["k"].aws_iam_role.b.arn"#);
}
