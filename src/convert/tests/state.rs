//! `--state`.

use serde_json::{Value as Json, json};

use super::{Converted, holding, object, release, run_with};
use crate::convert::plan::SAVED_STATE_FILE;
use crate::terraform::config::{StateFiles, VariableArgument};

fn with_files(text: &str, state: Option<&str>) -> Converted {
    let (state, saved) = (state.map(str::to_owned), "saved.json".to_owned());
    let files = StateFiles { must_exist: state.is_some(), state, saved };
    run_with(text, |settings| settings.variables.arguments.push(VariableArgument::State(files)))
}

/// Also checks that what is saved gives the same files without the state.
#[track_caller]
fn with_document(text: &str, state: &Json) -> Converted {
    let first = with_files(&format!("{text}//- state.json\n{state}"), Some("state.json")).valid();
    let saved = first.0.plan.saved_state().unwrap_or("{}".into());
    let again = with_files(&format!("{text}//- saved.json\n{saved}"), None);
    for (path, file) in &first.0.rendered.files {
        assert!(path == "apps/inputs.yaml" || again.0.rendered.files[path] == *file, "{path}");
    }
    first
}

#[track_caller]
fn with_state(text: &str, resources: &[Json]) -> Converted {
    with_document(text, &json!({ "version": 4, "resources": resources }))
}

fn stored(address: &str, instances: &Json) -> Json {
    let (mode, rest) =
        address.strip_prefix("data.").map_or(("managed", address), |it| ("data", it));
    let (kind, name) = rest.split_once('.').unwrap();
    json!({ "mode": mode, "type": kind, "name": name, "instances": instances })
}

fn single(address: &str, attributes: &Json) -> Json {
    stored(address, &json!([{ "attributes": attributes }]))
}

fn each(collection: &str, value: &str) -> String {
    let fields = format!("data = {{ key = {value} }}");
    object("it", "ConfigMap", &fields, &format!("for_each = {collection}"))
        .replace("name = \"it\"", "name = each.key")
}

fn addresses(converted: &Converted) -> String {
    converted.moves("it").block("it").addresses.join(" ").replace("kubernetes_manifest.it", "")
}

const FETCHED: &str = r#"data "http" "a" { url = "https://example.com" }
    data "kubectl_file_documents" "a" { content = data.http.a.response_body }
    resource "kubectl_manifest" "it" {
      for_each  = data.kubectl_file_documents.a.manifests
      yaml_body = each.value
    }
"#;
const ROLE: &str = "resource \"aws_iam_role\" \"a\" {}\ndata \"aws_zones\" \"a\" {}\n";

#[test]
fn a_fetched_document_is_converted() {
    let body = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: fetched\n";
    with_state(FETCHED, &[single("data.http.a", &json!({ "response_body": body }))])
        .has("namespace-it.yaml", "name: fetched");
}

#[test]
fn a_fetched_document_with_a_secret_is_not_copied() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata: {a: aHVudGVyMg==}\n";
    let body = format!("apiVersion: v1\nkind: Namespace\nmetadata: {{name: a}}\n---\n{secret}");
    with_state(FETCHED, &[single("data.http.a", &json!({ "response_body": body }))])
        .keeps("it", "waits on")
        .never_writes("aHVudGVyMg");
}

#[test]
fn a_set_comes_from_the_state_and_attributes_stay_inputs() {
    let collection = "merge({ for zone in data.aws_zones.a.ids : zone => aws_iam_role.a.arn })";
    let converted = with_state(
        &(each(collection, "each.value") + ROLE),
        &[
            single("data.aws_zones.a", &json!({ "ids": ["x", "y"] })),
            single("aws_iam_role.a", &json!({ "arn": "arn:1" })),
        ],
    );
    assert_eq!(addresses(&converted), r#"["x"] ["y"]"#);
    assert_eq!(converted.required(), ["inputs.aws_iam_role_a_arn = tostring(aws_iam_role.a.arn)"]);
    converted.has("apps/inputs.yaml", "\ninputs:\n  aws_iam_role_a_arn: ");
    assert!(!converted.file(SAVED_STATE_FILE).contains("arn:1"));
}

#[test]
fn a_blocks_own_keys_serve_where_no_attribute_does() {
    let text =
        each("toset(module.far.names)", "each.value") + "module \"far\" { source = \"a/b/c\" }\n";
    let instances = json!([{ "index_key": "x", "attributes": {} }]);
    let converted = with_state(&text, &[stored("kubernetes_manifest.it", &instances)]);
    assert_eq!(addresses(&converted), r#"["x"]"#);
}

#[test]
fn the_keys_of_a_module_call_serve_too() {
    let text = format!(
        "{ROLE}module \"m\" {{\n source = \"./m\"\n count = length(data.aws_zones.a.ids)\n}}\n//- m/main.tf\n{}",
        holding("1")
    );
    let mut inner = single("kubernetes_manifest.it", &json!({}));
    inner["module"] = "module.m[0]".into();
    let converted = with_state(&text, &[inner]);
    assert_eq!(converted.says(&[]).block("it").addresses, ["module.m[0].kubernetes_manifest.it"]);
}

#[test]
fn what_the_state_marks_is_never_copied() {
    let text = each("toset(data.aws_zones.a.ids)", "1")
        + &object("b", "ConfigMap", "data = { a = aws_iam_role.a.arn }", "")
        + ROLE;
    let marked = |name: &str, value: Json| json!([{ "attributes": { name: value }, "sensitive_attributes": [[{ "type": "get_attr", "value": name }]] }]);
    let resources = [
        stored("data.aws_zones.a", &marked("ids", json!(["hunter2"]))),
        stored("aws_iam_role.a", &marked("arn", json!("hunter2"))),
    ];
    with_state(&text, &resources).keeps("it", "waits on").never_writes("hunter2");
    let shown = json!({ "format_version": "1.0", "values": { "root_module": { "resources": [
        { "mode": "data", "type": "aws_zones", "name": "a",
          "values": { "ids": ["a", "hunter2"] }, "sensitive_values": { "ids": [false, true] } },
    ] } } });
    with_document(&text, &shown).keeps("it", "waits on").never_writes("hunter2");
}

#[test]
fn a_plan_gives_its_prior_state() {
    let plan = json!({ "format_version": "1.2", "prior_state": { "values": { "root_module": { "resources": [
        { "mode": "data", "type": "aws_zones", "name": "a", "values": { "ids": ["x"] } },
    ] } } } });
    assert_eq!(
        addresses(&with_document(&(each("data.aws_zones.a.ids", "1") + ROLE), &plan)),
        r#"["x"]"#
    );
}

#[test]
fn a_manifests_object_is_not_read() {
    let text =
        holding("kubernetes_manifest.b.object.metadata.uid") + &object("b", "ConfigMap", "", "");
    let attributes = json!({ "object": { "metadata": { "uid": "stale-uid" } } });
    with_state(&text, &[single("kubernetes_manifest.b", &attributes)]).never_writes("stale-uid");
}

#[test]
fn a_release_gets_its_deployed_version_unless_it_names_one() {
    let check = |version: &str, expected: &str| {
        let text = release("a", "web", "").replace("\"1.0.0\"", version)
            + "variable \"v\" {\n type = string\n default = \"~> 2\"\n}\n";
        with_state(&text, &[single("helm_release.a", &json!({ "version": "2.3.4" }))])
            .says(&[])
            .has("apps/templates/a.yaml", &format!("targetRevision: {expected}"));
    };
    for open in ["null", "\"2.x\"", "var.v"] {
        check(open, "2.3.4");
    }
    check("\"1.0.0\"", "1.0.0");
}

#[test]
fn resources_that_only_one_side_has_are_named() {
    with_state(
        &holding("1"),
        &[single("helm_release.gone", &json!({})), single("aws_vpc.a", &json!({}))],
    )
    .says(&["does not give: helm_release.gone", "does not have: kubernetes_manifest.it"]);
}

#[test]
fn what_is_no_state_is_refused_without_being_quoted() {
    for (content, expected) in [
        ("{\n hunter2", "`s` is not valid JSON at line 2;"),
        ("[]", "is not a state"),
        ("{\"version\": 3, \"backend\": {}}", "only says where"),
        ("{\"encrypted_data\": \"\"}", "is encrypted"),
    ] {
        with_files(&format!("{}//- s\n{content}", holding("1")), Some("s")).says(&[expected]);
    }
    with_files(&holding("1"), Some("s")).says(&["`s` does not exist"]);
}

#[test]
fn only_an_untouched_inputs_file_is_filled_in() {
    let text = holding("aws_iam_role.a.arn") + ROLE;
    let blank = with_files(&text, None).file("apps/inputs.yaml");
    let filled = with_state(&text, &[single("aws_iam_role.a", &json!({ "arn": "arn:1" }))]);
    let file = &filled.0.rendered.files["apps/inputs.yaml"];
    assert!(file.fills_in(&blank));
    for edit in ["# mine\n", "inputs: {}\n"] {
        assert!(!file.fills_in(&(blank.clone() + edit)));
    }
}
