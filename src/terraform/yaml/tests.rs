use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::testing::evaluate;
use super::*;
use crate::base::diagnostic::Code;
use crate::terraform::value::json;

/// Each line is a function, its argument, and what Terraform 1.15 answered: nothing for an error.
#[test]
fn gives_the_recorded_answers() {
    let recorded = include_str!("recorded.jsonl");
    assert!(!recorded.is_empty());
    for line in recorded.lines() {
        let case = json::decode(line).unwrap();
        let [function, argument, expected @ ..] = case.as_items().unwrap() else {
            panic!("{line}")
        };
        let result = match function.as_str().unwrap() {
            "yamldecode" => terraform::decode(argument),
            "yamlencode" => Ok(terraform::encode(argument)),
            "manifest_decode" => manifest::decode(argument),
            "manifest_decode_multi" => manifest::decode_multi(argument),
            "manifest_encode" => manifest::encode(argument),
            other => panic!("{other}"),
        };
        let expected = expected.first().map(|value| json::encode(value).unwrap());
        assert_eq!(result.and_then(|value| json::encode(&value)).ok(), expected, "{line}");
    }
}

fn first(text: &str, dialect: Dialect) -> Result<Value, Fault> {
    Ok(read(&text.into(), dialect)?.first)
}

#[test]
fn keeps_the_order_of_keys() {
    assert_eq!(first("b: 1\na: 2\nb: 3", Dialect::Helm).unwrap().to_string(), "{ b = 3, a = 2 }");
}

#[test]
fn only_kubectl_keeps_large_integers() {
    let number = |dialect| first("9007199254740993", dialect).unwrap().to_string();
    assert_eq!(number(Dialect::Kubectl), "9007199254740993");
    assert_eq!(number(Dialect::Helm), "9007199254740992");
}

#[test]
fn tells_of_further_documents() {
    let more = |text: &str| read(&text.into(), Dialect::Kubectl).unwrap().more;
    assert!(more("a: 1\n---\nb: 2") && more("---\n---\nb: 2") && more("a: 1\n---\n]"));
    assert!(!more("---\na: 1\n---\n# nothing\n") && !more(""));
}

#[test]
fn an_error_gives_the_line_and_not_the_text() {
    let message = first("a: 1\nb: [\n1]\nc: hunter2: x", Dialect::Helm).unwrap_err().message;
    assert!(message.contains("line 4") && !message.contains("hunter2"), "{message}");
}

#[test]
fn limits_nesting_and_aliases() {
    let mut laughs = "a0: &a0 [x, x]\n".to_owned();
    let mut chain = laughs.clone();
    for level in 1..300 {
        let before = level - 1;
        writeln!(laughs, "a{level}: &a{level} [*a{before}, *a{before}]").unwrap();
        writeln!(chain, "a{level}: &a{level} [*a{before}]").unwrap();
    }
    for text in [laughs, chain, "- ".repeat(300), "[".repeat(300)] {
        assert_eq!(first(&text, Dialect::Helm).unwrap_err().code, Code::Limit, "{}", &text[..30]);
    }
}

fn check_split(text: &str, expected: &str) {
    let documents =
        split_documents(&evaluate(text)).map(|documents| Value::tuple(documents).to_string());
    assert_eq!(documents.as_deref().unwrap_or("unknown"), expected);
}

#[test]
fn splits_as_the_kubectl_provider_does() {
    check_split(r#""---\na: 1\n--- x\n# c\n---\n\nb: |\n  t\n""#, r#"["---\na: 1", "b: |\n  t"]"#);
    check_split(r#""""#, "[]");
    check_split(r#""a: ${s}!\n---\nb: ${s}\n""#, r#"["a: ${var.s}!", trimspace("b: ${var.s}")]"#);
    check_split(r#""a: 1\n%{ if b }---\nb: 1\n%{ endif }""#, "unknown");
    check_split(r#""a: 1\n---\n%{ if b }b: 1\n%{ endif }""#, "unknown");
    check_split(r#""a: 1\n${s}""#, "unknown");
}

#[test]
fn rewrites_with_sorted_keys() {
    let object = evaluate(r#"{ b = ["1", "x"], a10 = null, a9 = "on" }"#);
    assert_eq!(rewrite(&object).as_str(), Some("a9: \"on\"\na10: null\nb:\n- \"1\"\n- x\n"));
    assert!(rewrite(&evaluate(r#"{ a = sensitive("x") }"#)).is_sensitive());
}

/// Short runs of YAML's own signs.
pub(super) fn soup() -> impl Strategy<Value = String> {
    const TOKENS: &str =
        "a: ,- ,\n,\n  ,[,],{,},\",',#,\\,:,?,é,\t,\r, ,|\n  ,|+\n  ,>,&k ,*k,<<: ,---,1,!!int ";
    let tokens: Vec<_> = TOKENS.split(',').chain([","]).collect();
    prop::collection::vec(prop::sample::select(tokens), 0..8).prop_map(|run| run.concat())
}

pub(super) fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn what_is_read_can_be_written_and_read_again(text in soup()) {
        split_documents(&text.as_str().into()).unwrap();
        for dialect in [Dialect::Terraform, Dialect::Kubectl] {
            let Ok(value) = first(&text, dialect) else { continue };
            let again = |text: Value| read(&text, dialect).unwrap().first;
            let json = |value: &Value| json::encode(value).unwrap();
            prop_assert_eq!(json(&again(terraform::encode(&value))), json(&value));
        }
    }
}
