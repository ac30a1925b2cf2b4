//! What templates and value files say. The e2e run checks what Helm makes of them.

use proptest::prelude::*;

use super::{holding, object, release, run, run_with};
use crate::convert::template::plain_yaml;
use crate::terraform::value::Value;
use crate::terraform::yaml::{self, Dialect};

const CLOUD: &str = "resource \"aws_iam_role\" \"a\" {}\n";

#[test]
fn a_template_reads_as_a_person_would_write_it() {
    let text = r#"resource "kubernetes_manifest" "it" {
      manifest = {
        data       = { z = "yes", script = "a\n  b\n", a = "{{ x }}" }
        metadata   = { labels = { a = "b" }, namespace = "web", name = "it" }
        kind       = "ConfigMap"
        apiVersion = "v1"
      }
      lifecycle { prevent_destroy = true }
    }"#;
    let expected = "# kubernetes_manifest.it in main.tf\n---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: it\n  namespace: web\n  \
        labels:\n    a: b\n  annotations:\n    argocd.argoproj.io/sync-wave: \"0\"\n    argocd.argoproj.io/sync-options: Prune=false,Delete=false\n\
        data:\n  z: \"yes\"\n  script: |\n    a\n      b\n  a: \"{{ `{{ x }}` }}\"\n";
    assert_eq!(run(text).file("configmap-it.yaml"), expected);
}

#[test]
fn a_cloud_attribute_is_an_input_wherever_it_stands() {
    let in_yaml = "<<-E\n apiVersion: v1\n kind: ConfigMap\n metadata: {name: it, namespace: web}\n data:\n   key: is ${aws_iam_role.a.arn}/x\nE\n";
    let texts = [
        holding("\"is ${aws_iam_role.a.arn}/x\""),
        format!("resource \"kubectl_manifest\" \"it\" {{\n yaml_body = {in_yaml}}}\n"),
        format!(
            "resource \"kubernetes_manifest\" \"it\" {{\n manifest = yamldecode({in_yaml})\n}}\n"
        ),
    ];
    for text in texts {
        let converted = run(&(text + CLOUD));
        converted.has(
            "configmap-it.yaml",
            "printf \"is %s/x\" (required \"inputs.aws_iam_role_a_arn is required\"",
        );
        assert_eq!(
            converted.required(),
            ["inputs.aws_iam_role_a_arn = tostring(aws_iam_role.a.arn)"]
        );
    }
}

#[test]
fn what_helm_cannot_compute_is_the_input_as_a_whole() {
    let converted = run(&(holding("try(md5(aws_iam_role.a.arn), \"none\")") + CLOUD));
    assert_eq!(
        converted.required(),
        ["inputs.it_key = try(md5(tostring(aws_iam_role.a.arn)), \"none\")"]
    );
}

#[test]
fn a_variable_with_no_value_is_required_even_as_a_loop() {
    let looped = object("it", "ConfigMap", "", "for_each = var.teams")
        .replace("name = \"it\"", "name = each.key");
    let converted = run(&(looped + "variable \"teams\" { type = set(string) }"));
    converted.has("configmap-it.yaml", "{{- range $team := .Values.teams | uniq | sortAlpha }}");
    assert_eq!(converted.required(), ["teams = var.teams"]);
}

#[test]
fn one_inexact_use_fixes_a_variable_everywhere() {
    let other = object("other", "ConfigMap", "data = { a = var.a, b = var.b }", "");
    let converted = run(&(holding("md5(var.a)")
        + &other
        + "variable \"a\" { default = \"x\" }\nvariable \"b\" { default = \"z\" }"));
    assert_eq!(converted.fixed(), ["a"]);
    converted.has("configmap-other.yaml", "a: x\n  b: {{ .Values.b | quote }}");
    converted
        .has("README.md", "| `a` | `kubernetes_manifest.it` | Helm has no exact form of `md5` |");
}

#[test]
fn a_use_that_stays_in_terraform_fixes_nothing() {
    let rest =
        "variable \"a\" { default = \"x\" }\nresource \"aws_vpc\" \"a\" { name = md5(var.a) }";
    let converted = run(&(holding("var.a") + rest));
    assert!(converted.fixed().is_empty() && converted.0.rendered.values[0].enters_at_root);
}

#[test]
fn a_block_that_stays_fixes_nothing() {
    let looped = object(
        "kept",
        "ConfigMap",
        "data = { a = md5(var.a), b = md5(each.key) }",
        "for_each = var.b",
    );
    let converted = run(&(holding("var.a")
        + &looped
        + "variable \"a\" { default = \"x\" }\nvariable \"b\" { type = set(string) }"));
    assert!(converted.fixed().is_empty());
}

#[test]
fn only_what_decides_a_releases_settings_is_fixed() {
    let settings = "set = concat([{ name = \"n\", value = var.count_ }], [for k, v in var.more : { name = k, value = v }])";
    let variables =
        "variable \"count_\" { default = 2 }\nvariable \"more\" { default = { a = \"b\" } }";
    assert_eq!(run(&(release("r", "r", settings) + variables)).fixed(), ["more"]);
}

#[test]
fn a_cloud_map_in_a_merge_is_one_input() {
    let text =
        object("it", "ConfigMap", "data = merge({ a = \"b\" }, aws_iam_role.a.tags)", "") + CLOUD;
    assert_eq!(run(&text).required().len(), 1);
}

#[test]
fn only_an_input_that_is_meant_to_be_null_is_tested_for_it() {
    let secret = "resource \"kubernetes_secret\" \"s\" {\n metadata { name = \"s\" }\n data = { a = aws_iam_role.a.id }\n}\n";
    let converted = run_with(&(secret.to_owned() + CLOUD), |settings| {
        settings.secrets = crate::convert::plan::SecretMode::Values
    });
    assert_eq!(converted.required().len(), 1);
    let optional = run(&(holding("try(aws_iam_role.a.arn, null)") + CLOUD));
    assert!(
        optional
            .has("configmap-it.yaml", "{{- if required")
            .required()
            .iter()
            .any(|input| input.ends_with("!= null"))
    );
}

#[test]
fn the_old_idioms_for_an_optional_resource_keep_its_switch_live() {
    let optional = "resource \"kubernetes_namespace\" \"n\" {\n count = var.on ? 1 : 0\n metadata { name = var.name }\n}\n\
        variable \"on\" { default = true }\nvariable \"name\" { default = \"a\" }";
    for idiom in [
        "join(\"\", kubernetes_namespace.n[*].id)",
        "element(concat(kubernetes_namespace.n.*.id, [\"\"]), 0)",
    ] {
        assert_eq!(run(&(holding(idiom) + optional)).fixed(), [""; 0], "{idiom}");
    }
}

#[test]
fn a_value_that_helm_would_alter_is_fixed() {
    for value in ["9007199254740993", "\"a <no value>\"", "[null]"] {
        assert_eq!(
            run(&format!("{}variable \"a\" {{ default = {value} }}", holding("jsonencode(var.a)")))
                .fixed(),
            ["a"]
        );
    }
}

#[test]
fn through_yaml_text_a_variable_is_live_only_if_the_schema_can_guard_it() {
    let with = |value: &str| {
        run(&format!(
            "{}variable \"a\" {{ default = \"{value}\" }}",
            holding("yamldecode(\"k: ${var.a}\").k")
        ))
    };
    with("word")
        .has("charts/platform/values.schema.json", "\"pattern\"")
        .has("configmap-it.yaml", "key: {{ .Values.a | quote }}");
    with("1.10").has("configmap-it.yaml", "key: \"1.1\"");
}

#[test]
fn a_block_that_is_switched_off_is_in_the_chart_with_its_wave() {
    let text = object("it", "ConfigMap", "", "count = var.on ? 1 : 0")
        + &object("web", "Namespace", "", "")
        + "variable \"on\" { default = false }";
    run(&text)
        .has("configmap-it.yaml", "{{- if .Values.on }}")
        .has("configmap-it.yaml", "sync-wave: \"1\"");
}

#[test]
fn a_variable_of_several_applications_is_set_once() {
    let text = holding("var.a")
        + &release("r", "r", "values = [yamlencode({ a = var.a })]")
        + "variable \"a\" { default = \"x\" }";
    run(&text)
        .has("apps/values.yaml", "\na: x\n")
        .has("charts/platform/values.yaml", "# A copy")
        .has("apps/templates/platform.yaml", "a: {{ .Values.a | toJson }}");
}

#[test]
fn an_environment_writes_null_for_each_default_key_that_it_lacks() {
    let text = object("it", "ConfigMap", "data = var.a", "")
        + "variable \"a\" { default = { x = \"1\", z = \"2\" } }\n//- one.tfvars\n//- two.tfvars\na = { z = \"3\" }";
    let converted = run_with(&text, |settings| {
        settings.environments =
            ["one", "two"].map(|name| (name.into(), format!("{name}.tfvars"))).into()
    });
    converted
        .has("platform/values-two.yaml", "a:\n  z: \"3\"\n  x: null\n")
        .has("root-two.yaml", "- values-two.yaml");
}

#[test]
fn names_that_differ_only_by_case_get_distinct_files() {
    let converted = run(&(object("web", "ConfigMap", "", "")
        + &object("Web", "ConfigMap", "", "").replace("name = \"Web\"", "name = \"other\"")));
    let paths = converted
        .0
        .rendered
        .files
        .keys()
        .filter(|path| path.contains("configmap-"))
        .map(|path| path.to_lowercase());
    assert_eq!(paths.collect::<std::collections::BTreeSet<_>>().len(), 2);
}

#[test]
fn ignored_changes_are_respected_by_the_application() {
    let text = object(
        "it",
        "ConfigMap",
        "data = { a = \"b\" }",
        "lifecycle { ignore_changes = [manifest.data.a] }",
    );
    run(&text)
        .has("apps/templates/platform.yaml", "- /data/a")
        .has("apps/templates/platform.yaml", "RespectIgnoreDifferences=true");
}

#[test]
fn to_ignore_all_annotations_is_to_ignore_the_objects_own() {
    let text = object(
        "it",
        "ConfigMap",
        "",
        "lifecycle { ignore_changes = [manifest.metadata.annotations] }",
    );
    run(&text).never_writes("ignoreDifferences");
    let annotated =
        text.replace("name = \"it\"", "name = \"it\", annotations = { \"a/b\" = \"c\" }");
    run(&annotated).has("apps/templates/platform.yaml", "- /metadata/annotations/a~1b\n");
}

#[test]
fn a_large_object_is_applied_server_side() {
    run(&holding("format(\"%60000s\", \"a\")")).never_writes("ServerSideApply");
    run(&holding("replace(format(\"%60000s\", \"a\"), \" \", \"<\")"))
        .has("configmap-it.yaml", "ServerSideApply=true");
    run(&holding("format(\"%300000s\", \"a\")")).has("configmap-it.yaml", "ServerSideApply=true");
}

fn json_like() -> impl Strategy<Value = Value> {
    let words = [
        "yes",
        "No",
        "~",
        "null",
        "0644",
        "1e3",
        "0x1F",
        "1_0",
        "12:30",
        "2001-01-01",
        ".inf",
        "<<",
        "- ",
        ": ",
        " #",
        "---",
        "\n",
        " ",
    ];
    let piece = prop_oneof![
        prop::sample::select(words.to_vec()).prop_map(str::to_owned),
        "[ -~]{0,3}",
        "(?s).{0,2}"
    ];
    let text = prop::collection::vec(piece, 0..4).prop_map(|pieces| Value::from(pieces.concat()));
    let fraction = any::<i32>().prop_map(|number| {
        crate::terraform::value::Number::parse(&format!("{number}.25")).unwrap().into()
    });
    let scalar = prop_oneof![
        Just(Value::NULL),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        fraction,
        text.clone(),
        text.clone()
    ];
    scalar.prop_recursive(4, 40, 5, move |inner| {
        let entry = (text.clone().prop_map(|key| key.as_str().unwrap().to_owned()), inner.clone());
        prop_oneof![
            prop::collection::vec(inner, 0..5).prop_map(Value::tuple),
            prop::collection::vec(entry, 0..5).prop_map(Value::object)
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_object_comes_back_from_a_yaml_1_1_reader(value in json_like()) {
        let object = Value::object([("a", value)]);
        let text = plain_yaml(&object);
        let read = yaml::read(&text.as_str().into(), Dialect::Kubectl).map(|documents| documents.first);
        prop_assert_eq!(read, Ok(object), "{}", text);
    }
}

#[test]
fn an_untyped_input_in_a_plain_scalar_has_the_type_that_its_text_spells() {
    let local = "resource \"x_y\" \"z\" {}\nlocals { p = yamldecode(\"p: ${x_y.z.p}\").p }\n";
    let required = |spec: &str| {
        run(&(object("it", "example.com/v1/Thing", &format!("spec = {spec}"), "") + local))
            .required()
    };
    assert_eq!(required("local.p"), ["inputs.x_y_z_p = try(jsondecode(x_y.z.p), x_y.z.p)"]);
    assert_eq!(required("\"a-${local.p}\""), ["inputs.x_y_z_p = tostring(x_y.z.p)"]);
    assert!(required("local.p == 5")[0].ends_with(" == 5"));
}

#[test]
fn an_input_that_may_be_empty_is_not_given_to_required() {
    let check = |expression: &str, part: &str| {
        run(&(holding(expression) + "resource \"x_y\" \"z\" {}\n")).has("configmap-it.yaml", part);
    };
    check("x_y.z.arn", "required \"inputs.x_y_z_arn is required\"");
    check("x_y.z.note", "(list .Values \"inputs.x_y_z_note\")) .Values.inputs.x_y_z_note | quote");
    check("coalesce(x_y.z.note, \"a\")", ".Values.inputs.it_key | quote");
    check("length(x_y.z.list) > 0", ".Values.inputs.it_key | int64");
}

#[test]
fn a_separator_is_read_from_inside_its_loop() {
    let variables = "variable \"by\" { default = \"-\" }\nvariable \"all\" {\n type = list(string)\n default = []\n}\n";
    run(&(holding("\"${join(var.by, [for x in var.all : upper(x)])}\\n\"") + variables))
        .has("configmap-it.yaml", "{{ if not $first }}{{ $.Values.by }}");
}

#[test]
fn terraform_makes_strings_of_an_untyped_inputs_items() {
    let required =
        run(&(holding("join(\",\", x_y.z.ports)") + "resource \"x_y\" \"z\" {}\n")).required();
    assert_eq!(
        required,
        ["inputs.x_y_z_ports = tolist([for item in x_y.z.ports : tostring(item)])"]
    );
}
