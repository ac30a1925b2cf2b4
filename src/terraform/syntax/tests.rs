//! The expected results agree with `terraform console` 1.15.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{parse_body, parse_expression, parse_json, parse_template};
use crate::base::diagnostic::{Code, Diagnostic, Exposure, FileId, Sources};
use crate::base::files::Memory;
use crate::base::limits;
use crate::terraform::eval::{Machine, NoNames};
use crate::terraform::syntax::ast::{Expr, ExprKind};

fn file() -> FileId {
    Sources::default().add("main.tf", "".into(), Exposure::Quotable)
}

fn shown(expression: &Expr) -> String {
    let (files, sources) = (Memory::new([("", ""); 0]), Sources::default());
    Machine::new(&files, &sources).evaluate(expression, &NoNames).unwrap().to_string()
}

/// Parses each source as the value of an attribute, and compares what it evaluates to.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        let (body, errors) = parse_body(file(), &format!("x = {source}\n"));
        assert_eq!(errors, [], "{source}");
        assert_eq!(shown(&body.attributes[0].value), *expected, "{source}");
    }
}

/// Each file's first error must point at the given text and hold the given words.
#[track_caller]
fn refuse(cases: &[(&str, &str, &str)]) {
    for (source, marked, words) in cases {
        let (_, errors) = parse_body(file(), source);
        let Some(Diagnostic { code, span, message, hint, .. }) = errors.first() else {
            panic!("accepted: {source}")
        };
        let said = format!("{message}; {}", hint.as_deref().unwrap_or_default());
        assert_eq!((*code, &source[span.unwrap().range()]), (Code::Syntax, *marked), "{source}");
        assert!(said.contains(words), "{source}: {said}");
    }
}

#[test]
fn operators() {
    check(&[
        ("1 + 2 * 3 - 4 - 1", "2"),
        ("true || false && false", "true"),
        ("1 < 2 == 2 >= 1", "true"),
        ("- - 1", "1"),
        ("-[1][0]", "-1"),
        ("false ? 1 : true ? 2 : 3", "2"),
        ("1 /* \n */ + 2 # three", "3"),
        ("(!\ntrue)", "false"),
    ]);
}

#[test]
fn numbers() {
    check(&[
        ("1.e3", "1000"),
        ("1E-2", "0.01"),
        ("007", "7"),
        ("{ for v in [1] : v => 1... }", r#"{ "1" = [1] }"#),
    ]);
}

#[test]
fn traversals() {
    check(&[
        ("[{ b = 1 }].0.b", "1"),
        ("[{ a = [1, 2] }].*.a[0]", "[1, 2]"),
        ("[{ a = [1, 2] }][*].a[0]", "[1]"),
        ("[[1]].*.0", "[1]"),
        ("[[{ a = 1 }]][*][*].a", "[[1]]"),
        ("({ a-b = 1 }\n. a-b)", "1"),
    ]);
}

#[test]
fn collections() {
    check(&[
        ("{ null = 1, true : 2, 1 = 3, }", r#"{ null = 1, true = 2, "1" = 3 }"#),
        ("{\n a = 1 # one\n\n a = 2,\n}", "{ a = 2 }"),
        ("{ format = 1, é = 2 }", r#"{ format = 1, "é" = 2 }"#),
        ("{\n for k, v in { a = 1 } :\n k\n => v\n if true\n}", "{ a = 1 }"),
        ("[for k in [\"a\"] : { (k) = 1, k = 2 }]", "[{ a = 1, k = 2 }]"),
    ]);
}

#[test]
fn a_call_keeps_its_namespace() {
    let parsed = parse_expression(file(), "provider::a::b (\n1, [2]...\n)").unwrap();
    let ExprKind::Call(call) = parsed.kind else { panic!("not a call") };
    assert_eq!((&*call.name, call.arguments.len(), call.expands_last), ("provider::a::b", 2, true));
}

#[test]
fn quoted_strings() {
    check(&[
        (r#""${1}""#, "1"),
        (r#"" ${~1}""#, r#""1""#),
        (r#""$${1}%%{$""#, r#""$${1}%%{$""#),
        (r#""$$${1}""#, r#""$$${1}""#),
        (r#""\u0024${1}""#, r#""$1""#),
        (r#""e\u0301\U0001F600""#, r#""é😀""#),
        (r#""a\n  \n${~1~}\n b""#, r#""a1b""#),
        ("\"%{ if\ntrue }\\t%{ else }b%{ endif }\"", r#""\t""#),
        (r#""%{ for k, v in ["a"] }${k}\"${v}%{ endfor }""#, r#""0\"a""#),
    ]);
}

#[test]
fn heredocs() {
    check(&[
        ("<<E\nE", r#""""#),
        ("<<E\n\\n E\n${1}E\n  E ", r#""\\n E\n1E\n""#),
        ("<<E\r\na\r\nE\r", r#""a\r\n""#),
        ("<<-E\n\t a\n   b\n E", r#""a\n b\n""#),
        ("<<-E\n  a\n\n   \n  b\n  E", r#""a\n\n   \nb\n""#),
        ("<<-E\n  a\n${1}\n  E", r#""  a\n1\n""#),
        ("<<-E\n  a ${~ 1 ~} \n  b\n  E", r#""a1  b\n""#),
        ("<<E\n${1~}\n\n a\nE", r#""1\n a\n""#),
        ("<<E\n5% \n${~1}\nE", r#""5% 1\n""#),
        ("[<<E\na\nE\n, 1]", r#"["a\n", 1]"#),
    ]);
}

#[test]
fn template_files() {
    let template = |text| shown(&parse_template(file(), text).unwrap());
    assert_eq!(template("\u{feff}\"\\%{ if true ~}\n a\n%{ endif }"), r#""\"\\ a\n""#);
    assert_eq!(template("${[1]}"), "[1]");
}

#[test]
fn json() {
    let parsed =
        parse_json(file(), "\u{feff} {\"a\": [-1.5e1, null, \"${x}\\ud83d\\ude00\"]}\r\n").unwrap();
    assert_eq!(shown(&parsed), r#"{ a = [-15, null, "$${x}😀"] }"#);
    for broken in ["[1,]", "{a: 1}", "[\"a\nb\"]", "{} {}", "[1", ""] {
        assert_eq!(parse_json(file(), broken).unwrap_err().code, Code::Syntax, "{broken}");
    }
}

#[test]
fn blocks_as_people_save_them() {
    let text = "\u{feff}a b \"c d\" { x = 1 } # note\r\n\r\ne {\r\n\tf {}\r\n}\r\ny = <<E\r\nE";
    let (body, errors) = parse_body(file(), text);
    assert_eq!(errors, []);
    assert_eq!(body.blocks[0].labels, ["b".into(), "c d".into()]);
    assert_eq!(&text[body.blocks[0].header.range()], "a b \"c d\"");
    assert_eq!(&text[body.blocks[1].span.range()], "e {\r\n\tf {}\r\n}");
    assert_eq!(&text[body.attributes[0].span.range()], "y = <<E\r\nE");
}

#[test]
fn errors_in_structure() {
    refuse(&[
        ("a {\n b {\n}\n", "{", "never closed"),
        ("a {\n x = 1,\n}", ",", "no commas"),
        ("a { x = 1\n}", "", "holds one argument"),
        ("a {\n x = 1 }", "}", "the end of the line"),
        ("x = 1\nx = 2", "x", "set twice"),
        ("a \"${b}\" {}", "\"${b}\"", "label"),
        ("a {\n \"x\" = 1\n}", "\"", "no quotes"),
        ("<<<<<<< HEAD\n", "<", "merge conflict"),
        ("/* a", "/", "`*/`"),
        ("x =\u{a0}1", "\u{a0}", "U+00A0"),
    ]);
}

#[test]
fn errors_in_expressions() {
    refuse(&[
        ("x = 1 +\n2", "", "parentheses"),
        ("x = 'a'", "'", "double quotes"),
        ("x = ${a}", "$", "outside a string"),
        ("x = 1.2.3", "1.2.3", "not a valid number"),
        ("x = a.0.1", "0.1", "`[0][1]`"),
        ("x = a.*.b.*.c", "*", "`[*]`"),
        ("x = [1 2]", "2", "`,` or `]`"),
        ("x = { a { } }", "{", "holds no blocks"),
        ("x = { for = 1 }", "=", "after `for`"),
        ("x = f(a..., b)", ",", "after `...`"),
    ]);
}

#[test]
fn errors_in_text() {
    refuse(&[
        ("x = \"a\ny = 1", "\"a", "does not end"),
        (r#"x = "\d""#, "\\", "backslash"),
        (r#"x = "\ud800""#, "\\", "escape"),
        ("x = <<E\na\n EE", "<<E", "never ends"),
        ("x = <<E \nE", "<<E", "no space"),
        ("x = <<E\n${A:-b}\nE", ":", "write `$${`"),
        (r#"x = "%{ if a }""#, "%{ if a }", "endif"),
        (r#"x = "%{ endfor }""#, "%{ endfor }", "before it"),
    ]);
}

#[test]
fn independent_errors_show_in_one_run() {
    let text =
        "locals {\n a = [1\nlocals {\n b = 2\n}\nvariable \"c\" {\n = \n}\noutput \"d\" {}\n";
    let (body, errors) = parse_body(file(), text);
    assert_eq!(errors.len(), 2);
    assert_eq!(
        body.blocks.iter().map(|block| &*block.kind).collect::<Vec<_>>(),
        ["locals", "output"]
    );
}

#[test]
fn a_message_quotes_no_word_of_a_value() {
    let (_, errors) = parse_body(file(), "password = correct horse\n");
    assert_eq!(errors[0].message, "expected the end of the line, found a name");
}

#[test]
fn depth_and_length_are_limited() {
    let many = |text: &str| text.repeat(limits::CHAIN + 1);
    let half = "+ 1".repeat(limits::CHAIN / 2 + 1);
    let mut texts = ["(", "[", "{a=", "!", "f(", "\"${", "1 ? 1 : ", "1 + "]
        .map(|open| format!("x = {}1", many(open)))
        .to_vec();
    texts.extend([".a", "[*]", "[0]"].map(|step| format!("x = a{}", many(step))));
    texts.extend([
        many("a {\n"),
        format!("x = \"{}\"", many("%{ if a }")),
        format!("x = (1 {half}) {half}"),
    ]);
    let run = move || {
        for text in texts {
            assert_eq!(parse_body(file(), &text).1[0].code, Code::Limit, "{}", &text[..20]);
        }
        assert_eq!(parse_json(file(), &"[".repeat(limits::CHAIN)).unwrap_err().code, Code::Limit);
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(run).unwrap().join().unwrap();
}

const FRAGMENTS: &[&str] = &[
    "x = ",
    "a",
    "é",
    "\u{feff}",
    "\u{2003}",
    " ",
    "\n",
    "\r",
    "\"",
    "\\",
    "\\u",
    "${",
    "%{",
    "$",
    "%",
    "~",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    ",",
    ".",
    "...",
    "*",
    "?",
    ":",
    "::",
    "=",
    "=>",
    "-",
    "!",
    "0",
    "1e",
    "<<E\n",
    "<<-E\n",
    "\nE\n",
    "for ",
    " in ",
    "if ",
    "else",
    "endif",
    "endfor",
    "#",
    "/*",
    "*/",
    "\nlocals {",
];

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 3000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_a_tree_or_an_error_within_it(
        parts in prop::collection::vec(prop::sample::select(FRAGMENTS), 0..16),
    ) {
        for start in ["", "x = ", "x = \"", "x = <<-E\n"] {
            let text = format!("{start}{}", parts.concat());
            let mut errors = parse_body(file(), &text).1;
            errors.extend([parse_expression, parse_template, parse_json].iter().filter_map(|parse| parse(file(), &text).err()));
            for error in errors {
                prop_assert!(text.get(error.span.unwrap().range()).is_some(), "{text:?}");
            }
        }
    }
}
