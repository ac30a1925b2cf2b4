use proptest::prelude::*;

use super::*;
use crate::terraform::value::{YamlPlace, json};
use crate::terraform::yaml::testing::{evaluate, given};
use crate::terraform::yaml::tests::{seeded, soup};
use crate::terraform::yaml::{self, manifest, split_documents};

const VARIABLES: [&str; 2] = [
    r#"{ s = "web", s2 = "a\n  b\nc", n = 3, b = true, b2 = false, l = ["p", "q"], m = { k = "v", j = "w" } }"#,
    r#"{ s = "db", s2 = "x", n = 10, b = false, b2 = true, l = [], m = {} }"#,
];

fn text(template: &str) -> Value {
    evaluate(&format!("\"{}\"", template.replace('\n', "\\n").replace('`', "\\\"")))
}

/// Checks the reading, with `?` for `yamldecode(text)`, and that it holds for real values.
fn check(template: &str, expected: &str) {
    let text = text(template);
    let value = yaml::read(&text, Dialect::Helm).unwrap().first;
    let shown = value.to_string().replace(&format!("yamldecode({text})"), "?").replace("var.", "");
    assert_eq!(shown, expected, "{template}");
    for variables in VARIABLES.map(evaluate) {
        let direct = yaml::read(&given(&text, &variables), Dialect::Helm).unwrap().first;
        assert_eq!(json::encode(&given(&value, &variables)), json::encode(&direct), "{template}");
    }
}

#[test]
fn reads_holes_in_scalars() {
    check("a: ${s}\nb: x-${s}\n# ${s}\n", r#"{ a = s, b = "x-${s}" }"#);
    check("a: ${n}\nb: ${b}\nc: '${n}'", "{ a = n, b = b, c = tostring(n) }");
    check("a: |\n  x\n  ${s}\nb: [${s}]", r#"{ a = "x\n${s}\n", b = [s] }"#);
    check("a: &x {k: ${s}}\nb: {<<: *x}", "{ a = { k = s }, b = { k = s } }");
}

fn check_place(template: &str, expected: YamlPlace) {
    let value = yaml::read(&text(template), Dialect::Helm).unwrap().first;
    let hole = value.get("a").unwrap().text_parts().iter().find_map(Value::formula);
    assert!(matches!(hole, Some(Formula::InYaml(place, _)) if *place == expected), "{template}");
}

#[test]
fn tells_where_a_hole_stood() {
    for scalar in ["${s}", "1.${s}", "${s}e5", "tr${s}", "${s}-${s}", "0x${s}", "${x}", "${n}${n}"]
    {
        check_place(&format!("a: {scalar}"), YamlPlace::WholePlain);
    }
    for scalar in ["${s}-db", "${s}Mi", "${s}.a.b", "${s}:${s}"] {
        check_place(&format!("a: {scalar}"), YamlPlace::PlainStart);
    }
    check_place("a: v${s}", YamlPlace::InPlain);
    check_place("a: '${s}'", YamlPlace::SingleQuoted);
    check_place("a: `${s}`", YamlPlace::DoubleQuoted);
    check_place("a: >\n  ${s}\n", YamlPlace::Block);
}

#[test]
fn sees_through_encoding() {
    check("${yamlencode({ a = s, b = null, c = toset([1]) })}", "{ a = s, b = null, c = [1] }");
    check("${jsonencode({ a = l })}", "{ a = l }");
    check("a: ${jsonencode(l)}\nb:\n  ${jsonencode(m)}", "{ a = l, b = m }");
    check("a:\n  ${indent(2, yamlencode(m))}\nb: 1", "{ a = m, b = 1 }");
    check("a:\n- ${indent(2, yamlencode(m))}\n- 1", "{ a = [m, 1] }");
    check("a: |\n  x\n  ${indent(2, s2)}\n  y\n", r#"{ a = "x\n${s2}\ny\n" }"#);
}

#[test]
fn reads_conditions_outcome_by_outcome() {
    check("a: %{ if b }true%{ else }x%{ endif }", r#"{ a = b ? true : "x" }"#);
    check("a:\n- 1\n%{ if b }- 2\n%{ endif }c: 3", "{ a = b ? [1, 2] : [1], c = 3 }");
    check(
        "a: 1\n%{ if b }c: 2\n%{ endif }%{ if b2 }d: 3\n%{ endif }",
        "merge({ a = 1 }, b ? { c = 2 } : {}, b2 ? { d = 3 } : {})",
    );
    let value =
        yaml::read(&text("a: 1\n%{ if b }c: 2\n%{ endif }"), Dialect::Kubectl).unwrap().first;
    assert_eq!(value.to_string(), "{ a = 1, c = var.b ? 2 : null }");
}

#[test]
fn leaves_the_smallest_node_to_terraform() {
    check("a:\n  ${s}: 1\nb: 2", "{ a = ?.a, b = 2 }");
    check("a:\n%{ for e in l }- ${e}\n%{ endfor }b: 2", "{ a = ?.a, b = 2 }");
    check(
        "a:\n- c: 1\n  d:\n%{ for k, v in m }    ${k}: ${v}\n%{ endfor }",
        "{ a = [{ c = 1, d = ?.a[0].d }] }",
    );
    check("a: [${join(\",\", l)}]\nb: 2", "{ a = ?.a, b = 2 }");
    check("a:\n  ${s}\nb: 2", "{ a = ?.a, b = 2 }");
    check("a: |\n  ${indent(2, s2)}\nb: 2", "{ a = ?.a, b = 2 }");
    check("a:\n  c: 1\n  ${indent(2, yamlencode({ d = s }))}\nb: 2", "{ a = ?.a, b = 2 }");
    check("a:\n  - 1\n  ${indent(2, yamlencode([s]))}\nb: 2", "{ a = ?.a, b = 2 }");
}

#[test]
fn gives_up_where_a_hole_could_reach_anywhere() {
    check("${s}", "?");
    check("a:\n  ${yamlencode({ c = s, d = s })}", "?");
    check("a:\n  ${indent(0, yamlencode({ c = s, d = s }))}", "?");
    check("a: 1\n%{ for e in l }${e}: 1\n%{ endfor }", "?");
    check("a: \u{f0010}${s}", "?");
}

#[test]
fn a_trimmed_document_loses_its_last_line_break() {
    let documents = split_documents(&text("a: |\n  ${s}\n---\nb: 1")).unwrap();
    let value = yaml::read(&documents[0], Dialect::Kubectl).unwrap().first;
    assert_eq!(value.to_string(), "{ a = var.s }");
}

#[test]
fn marks_survive() {
    let read = |template| yaml::read(&text(template), Dialect::Helm).unwrap().first;
    let value = read("a: x${secret}\nb: ${s}");
    assert!(value.get("a").unwrap().holds_secret() && !value.get("b").unwrap().holds_secret());
    assert!(read("a: ${sensitive(1)}").is_sensitive());
    assert!(read("a: ${sensitive(1)}\nb: ${s}").is_sensitive());
    assert!(read("a: 1\n%{ if b }c: ${sensitive(1)}%{ endif }").is_sensitive());
    assert!(read("a: ${sensitive(n)}").holds_secret());
    assert!(read("a: ${jsonencode([sensitive(1), s])}").holds_secret());
    assert!(split_documents(&text("a: ${sensitive(1)}")).unwrap()[0].is_sensitive());
}

#[test]
fn notices_scalars_that_terraform_reads_otherwise() {
    let differs = |template| {
        let text = text(template);
        is_only_for_terraform(&text, &yaml::read(&text, Dialect::Helm).unwrap().first)
    };
    assert!(differs("${s}: 0644") && !differs("${s}: 644") && !differs("a: [${s}, 0644]"));
}

#[test]
fn decodes_manifests_around_holes() {
    let one = "apiVersion: v1\nkind: K\nmetadata:\n  name: ${s}\n";
    let all = manifest::decode_multi(&text(&format!("{one}---\n{one}"))).unwrap();
    assert_eq!(all.as_items().unwrap(), vec![manifest::decode(&text(one)).unwrap(); 2]);
    assert!(manifest::decode(&text("kind: ${s}")).is_err());
    assert!(manifest::decode_multi(&text("${s}")).unwrap().as_unknown().is_some());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_reading_agrees_with_the_filled_text(before in soup(), after in soup(), hole in 0..5_usize) {
        let holes = ["${s}", "${n}", "%{ if b }c: 1\n%{ endif }", "%{ for e in l }- ${e}\n%{ endfor }", "${indent(2, yamlencode({ c = s, d = s }))}"];
        let text = Value::text(["a:\n  ".into(), before.into(), text(&format!("{}${{\"\"}}", holes[hole])), after.into()]);
        let Ok(value) = yaml::read(&text, Dialect::Terraform) else { return Ok(()) };
        for variables in VARIABLES.map(evaluate) {
            let Ok(direct) = yaml::read(&given(&text, &variables), Dialect::Terraform) else { continue };
            // A number that shares a plain scalar breaks the condition on which it was read.
            if !(hole == 1 && holds(&value.first, &|part| matches!(part.formula(), Some(Formula::InYaml(..))))) {
                prop_assert_eq!(json::encode(&given(&value.first, &variables)), json::encode(&direct.first));
            }
        }
    }
}
