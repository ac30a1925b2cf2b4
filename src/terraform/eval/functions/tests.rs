//! What Terraform cannot be asked: unknown arguments, limits, and the wording of errors.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::base::diagnostic::{Code, Diagnostic, Exposure, Sources, Span};
use crate::base::files::Memory;
use crate::terraform::eval::{Errors, Evaluated, Machine, Scope, substitute};
use crate::terraform::syntax::ast::Step;
use crate::terraform::syntax::parse_expression;
use crate::terraform::value::{Formula, MappingKind, Type, Value, json};

/// Each unknown: its name, the type it has, and two values that it may turn out to have.
const UNKNOWNS: [(&str, bool, [&str; 2]); 7] = [
    ("c", true, ["true", "false"]),
    ("s", true, [r#""a\nb""#, r#""""#]),
    ("n", true, ["1", "2000000"]),
    ("l", true, [r#"tolist(["p", "q"])"#, r#"slice(tolist(["p"]), 0, 0)"#]),
    ("m", true, [r#"tomap({a = "p"})"#, r#"tomap({z = "q"})"#]),
    ("o", true, [r#"{a = 1, b = "p"}"#, r#"{a = 2, b = ""}"#]),
    ("x", false, [r#""p""#, r#"["p"]"#]),
];

/// Gives each name the value of one of its samples, or else leaves it unknown.
struct Names(Option<usize>);

impl Names {
    fn value(&self, name: &str) -> Value {
        let variable = |ty| Value::unknown(ty, Formula::Variable(name.into()));
        if name == "open" {
            let entries = [("a".into(), 1_i64.into())].into_iter().collect();
            return Value::mapping(MappingKind::open(variable(Type::Dynamic)), entries);
        }
        let (_, is_typed, samples) = UNKNOWNS.iter().find(|(known, ..)| *known == name).unwrap();
        let sample = evaluate(samples[self.0.unwrap_or(0)], self).unwrap();
        match self.0 {
            Some(_) => sample,
            None => variable(if *is_typed { sample.ty() } else { Type::Dynamic }),
        }
    }
}

impl Scope for Names {
    fn resolve(&self, root: &str, _: &[Step], _: Span) -> Evaluated<(Value, usize)> {
        Ok((self.value(root), 0))
    }
}

fn evaluate(text: &str, names: &Names) -> Result<Value, Diagnostic> {
    let (sources, files) = (Sources::default(), Memory::new([("a", "")]));
    let expression = parse_expression(sources.add("case", text.into(), Exposure::Quotable), text)?;
    Machine::new(&files, &sources).evaluate(&expression, names).map_err(Errors::into_first)
}

fn partly(text: &str) -> Value {
    evaluate(text, &Names(None)).unwrap_or_else(|error| panic!("{text}: {}", error.message))
}

#[test]
fn reaches_through_what_is_unknown() {
    let cases = [
        (r#"format("%s:%d", s, n)"#, r#""${s}:${n}""#),
        (r#"formatlist("%s.%s", ["a"], s)"#, r#"tolist(["a.${s}"])"#),
        (r#"join("-", ["a", s])"#, r#""a-${s}""#),
        (r#"indent(1, "a\n${s}")"#, r#""a\n ${indent(1, s)}""#),
        ("jsonencode({b = s, a = 1})", r#""{\"a\":1,\"b\":${jsonencode(s)}}""#),
        ("merge({a = 1}, null, {b = 2}, merge(m, {}))", "merge({a = 1, b = 2}, m)"),
        ("merge(m, {a = s}).a", "s"),
        ("merge({a = 1}, c ? {a = 2} : {}).a", "c ? 2 : 1"),
        ("merge(o, {z = 1}).b", "o.b"),
        (r#"lookup(merge({a = 1}, c ? {b = 2} : {}), "b", 3)"#, "c ? 2 : 3"),
        ("concat([1], [], [2], concat(l, [3]))", "concat([1, 2], l, [3])"),
        ("flatten([[s], l])", "concat([s], l)"),
        ("one(c ? [s] : [])", "c ? s : null"),
        ("length(c ? [s] : [])", "c ? 1 : 0"),
        ("length([x, x])", "2"),
        ("keys(o)", r#"["a", "b"]"#),
        (r#"coalesce("", "a", s)"#, r#""a""#),
        (r#"coalesce(null, s, "a", "b")"#, r#"coalesce(s, "a")"#),
        (r#"compact(["a", c ? "b" : ""])"#, r#"concat(tolist(["a"]), c ? tolist(["b"]) : [])"#),
        ("element(reverse([s, n]), 0)", "n"),
        (r#"zipmap(["a"], [x])"#, "{a = x}"),
        ("tostring(s)", "s"),
        ("tolist(l)", "l"),
        ("false && c", "false"),
        ("c || true", "true"),
        ("s == 1", "false"),
        ("l == []", "false"),
        ("anytrue([c, true])", "true"),
        ("base64decode(base64encode(s))", "s"),
        ("[open.a, lookup(open, \"a\", 2)]", "[1, 1]"),
    ];
    for (expression, simpler) in cases {
        assert_eq!(partly(expression), partly(simpler), "{expression}");
    }
}

#[test]
fn leaves_to_terraform_what_only_it_can_tell() {
    let cases = [
        "timestamp()",
        "uuid()",
        r#"bcrypt("a")"#,
        r#"base64gzip("a")"#,
        r#"file("~/a")"#,
        r#"textencodebase64("a", "GBK")"#,
        r#"provider::aws::arn_parse("a")"#,
        "open.b",
        "keys(open)",
        r#"lookup(open, "b", 1)"#,
        "merge({a = 1}, m).a",
        "toset([s])",
    ];
    for expression in cases {
        assert!(partly(expression).as_unknown().is_some(), "{expression}");
    }
}

#[test]
fn keeps_marks_beside_unknowns() {
    let cases = [
        r#"format("%s%s", s, sensitive("k"))"#,
        r#"format("%s", sensitive(s))"#,
        r#"join(s, ["a", sensitive("k")])"#,
        r#"jsonencode([s, sensitive("k")])"#,
        "jsonencode(sensitive([s]))",
        r#"indent(1, "${s}${sensitive("k")}")"#,
        "merge(m, sensitive({a = 1})).a",
        "merge(sensitive(merge(m, {a = 1})), {b = 1}).a",
        "concat(sensitive([1]), l)",
        "flatten([l, sensitive([1])])",
        "one(sensitive(c ? [1] : []))",
        "tolist(c ? [sensitive(1)] : [])",
        r#"c ? "k" : sensitive("k")"#,
        r#"rsadecrypt("a", "b")"#,
    ];
    for expression in cases {
        assert!(partly(expression).holds_secret(), "{expression}");
    }
}

#[test]
fn keeps_the_order_of_keys() {
    let cases = [
        ("tomap({z = 1, a = true, m = \"\"})", r#"{"z":"1","a":"true","m":""}"#),
        ("merge({z = 1, a = 1}, {m = 1, z = 2})", r#"{"z":2,"a":1,"m":1}"#),
        (r#"true ? {z = 1, a = 1} : {a = "", z = 1}"#, r#"{"z":1,"a":"1"}"#),
        (r#"jsondecode("{\"z\":0.5,\"a\":[null]}")"#, r#"{"z":0.5,"a":[null]}"#),
    ];
    for (expression, expected) in cases {
        let json = partly(expression).to_json().unwrap();
        assert_eq!(json.to_string(), expected);
        assert_eq!(Value::from(&json).to_json(), Some(json));
    }
}

#[test]
fn explains_errors() {
    let cases = [
        ("uper(1)", "there is no function `uper`; did you mean `upper`?"),
        ("upper()", "`upper`: takes 1 argument, not 0"),
        ("upper(l)", "`upper`: argument 1: expected a string, found a list"),
        (
            r#"join("", ["a", []])"#,
            "`join`: argument 2: at `[1]`: expected a string, found a tuple",
        ),
        ("{name = 1}.nmae", "there is no attribute `nmae`; did you mean `name`?"),
        ("o.z", "there is no attribute `z`; did you mean `a`?"),
        ("(c ? {a = 1} : {b = 1}).zebra", "there is no key `zebra`"),
        (r#"{a = 1}[sensitive("k")]"#, "there is no such key or attribute"),
        (
            r#"file(sensitive("k"))"#,
            "`file`: the call fails; its reason could show a sensitive value",
        ),
    ];
    for (expression, message) in cases {
        assert_eq!(evaluate(expression, &Names(None)).unwrap_err().message, message);
    }
}

#[test]
fn refuses_results_past_a_limit() {
    let cases = [
        "1e999999999",
        "1e4000 * 1e4000",
        r#"format("%99999999999s", "a")"#,
        r#"format("%.99999999999f", 1)"#,
        r#"indent(99999999999, "\n")"#,
        "setproduct(range(999), range(999), range(999))",
        r#"replace(format("%99999s", ""), " ", format("%99999s", ""))"#,
        r#"join(format("%999999s", ""), range(999))"#,
        r#"jsondecode(replace(format("%999s", ""), " ", "["))"#,
    ];
    for expression in cases {
        assert_eq!(
            evaluate(expression, &Names(None)).unwrap_err().code,
            Code::Limit,
            "{expression}"
        );
    }
}

/// A call of any function, nested up to twice.
fn any_call(
    functions: Vec<&'static super::Function>,
    leaves: &'static str,
) -> impl Strategy<Value = String> {
    let leaves = any_of(leaves);
    let call = move |arguments: BoxedStrategy<String>| {
        let parts = (
            prop::sample::select(functions.iter().map(|it| it.name).collect::<Vec<_>>()),
            prop::collection::vec(arguments, 1..4),
        );
        parts.prop_map(|(name, arguments)| format!("{name}({})", arguments.join(", ")))
    };
    call(prop_oneof![4 => leaves.clone(), 1 => call(leaves.boxed())].boxed())
}

const AWKWARD: &str = r#"null ; 0 ; -1 ; 2 ; 0.5 ; 1e30 ; 1/0 ; -9223372036854775808 ; true ; "" ; "é" ; "%" ; "%[9]5.é" ; "%v%5q" ; "\\" ; "[" ; "/(é)|/" ; "$${" ; "{é,}" ; "'" ; "\"" ; "::/0" ; "10.0.0.0/32" ; "0000-01-01T00:00:00Z" ; "-2000000h" ; "UTF-16" ; [] ; [null] ; [[], 1] ; ["a", s] ; {} ; {a = null} ; toset([1]) ; sensitive([""]) ; c ; s ; n ; l ; m ; o ; x ; open ; (c ? [x] : []) ; (c ? null : o)"#;

const PARTLY_KNOWN: &str = r#"0 ; 1 ; "a" ; "" ; "%s" ; "%v-%d" ; null ; [] ; {} ; ["a"] ; {a = "k"} ; s ; n ; l ; m ; o ; x ; [s] ; [s, "k"] ; [x, l] ; [n, 1] ; {a = s, b = n} ; "k${s}" ; (c ? "a" : "") ; (c ? [s] : []) ; (c ? {a = s} : {}) ; (c ? null : o) ; [c ? "k" : null] ; [for v in l : upper(v)] ; {for k, v in m : k => 1}"#;

fn any_of(choices: &'static str) -> impl Strategy<Value = String> + Clone {
    prop::sample::select(choices.split(" ; ").collect::<Vec<_>>()).prop_map(str::to_owned)
}

/// Those that do more with an unknown than record the call.
fn partial_functions() -> Vec<&'static super::Function> {
    let is_yaml = |name: &str| name.contains("yaml") || name.contains("manifest");
    super::all().filter(|it| it.needs != super::Needs::Everything && !is_yaml(it.name)).collect()
}

/// Whatever an expression gives once all is known, its partial result must come to as well.
/// That cannot hold where types are unified and one is not known: an input's, or a `for`'s.
fn check_agreement(text: &str) {
    let unifies = ["c ? ", "coalesce("].iter().any(|start| text.starts_with(start));
    if unifies && (text.contains('x') || text.contains("[for")) {
        return;
    }
    for names in [Names(Some(0)), Names(Some(1))] {
        let Ok(whole) = evaluate(text, &names) else { continue };
        let filled = substitute(&partly(text), &|unknown| match unknown.formula() {
            Some(Formula::Variable(name)) => Some(names.value(name)),
            _ => None,
        });
        let filled = filled.and_then(|value| json::encode(&value));
        assert_eq!(filled, json::encode(&whole), "{text} with sample {:?}", names.0);
    }
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn no_call_panics(text in any_call(super::all().collect(), AWKWARD)) {
        if let Err(error) = evaluate(&text, &Names(None)) {
            prop_assert!(error.code != Code::Syntax || text.contains("decode"), "{}", text);
        }
    }

    #[test]
    fn partial_calls_agree_with_whole_ones(text in any_call(partial_functions(), PARTLY_KNOWN)) {
        check_agreement(&text);
    }

    #[test]
    fn partial_operators_agree_with_whole_ones(
        form in prop::sample::select(&["c ? A : B", "A == B", "A[B]", "merge(A, B).a", "concat(A, B)"]),
        first in any_of(PARTLY_KNOWN),
        second in any_of(PARTLY_KNOWN),
    ) {
        check_agreement(&form.replace('A', &first).replace('B', &second));
    }
}
