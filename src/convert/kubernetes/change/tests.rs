use serde_json::{Value as Json, json};

use super::compare;

fn check(kind: &str, mut before: Json, mut after: Json, expected: &[&str]) {
    let (api_version, kind) = kind.split_once(' ').unwrap();
    for side in [&mut before, &mut after] {
        side["apiVersion"] = api_version.into();
        side["kind"] = kind.into();
    }
    let found: Vec<_> = compare(&before, &after).iter().map(ToString::to_string).collect();
    assert_eq!(found, expected);
}

fn pods(containers: &Json) -> Json {
    json!({ "spec": { "template": { "spec": { "containers": containers } } } })
}

#[test]
fn items_are_matched_by_name() {
    check(
        "apps/v1 Deployment",
        pods(&json!([{ "name": "a" }, { "name": "b", "image": "1" }])),
        pods(&json!([{ "name": "b", "image": "2" }])),
        &[
            r#"spec.template.spec.containers[b].image: "1" -> "2" [restarts pods]"#,
            r#"spec.template.spec.containers[a].name: "a" -> (none) [restarts pods]"#,
        ],
    );
}

#[test]
fn a_new_order_is_a_change() {
    check(
        "batch/v1 Job",
        pods(&json!([{ "name": "a" }, { "name": "b" }])),
        pods(&json!([{ "name": "b" }, { "name": "a" }])),
        &[r#"spec.template.spec.containers: ["a","b"] -> ["b","a"] [immutable]"#],
    );
}

#[test]
fn nothing_is_the_same_as_null_but_not_as_an_empty_selector() {
    check(
        "x/v1 Y",
        json!({ "a": null, "b": [], "labels": {}, "n": 1 }),
        json!({ "n": 1.0, "selector": {} }),
        &["selector: (none) -> {}"],
    );
}

#[test]
fn secret_data_is_hidden() {
    check(
        "v1 Secret",
        json!({ "immutable": true, "data": { "a.b": "MQ==" } }),
        json!({ "immutable": true, "data": { "a.b": "Mg==" }, "stringData": { "c": "3" } }),
        &[
            r#"data["a.b"]: (hidden) -> (hidden) [immutable]"#,
            "stringData.c: (none) -> (hidden) [immutable]",
        ],
    );
}

#[test]
fn values_with_secret_names_are_hidden() {
    check(
        "x/v1 Y",
        json!({ "env": [{ "name": "DB_PASSWORD", "value": "1" }], "auth": "none" }),
        json!({ "env": [{ "name": "DB_PASSWORD", "value": "2" }], "auth": { "token": "3" } }),
        &["env[DB_PASSWORD].value: (hidden) -> (hidden)", "auth: (hidden) -> (hidden)"],
    );
}

#[test]
fn a_claim_may_only_grow() {
    check(
        "v1 PersistentVolumeClaim",
        json!({ "spec": { "storageClassName": "a", "resources": { "x": 1 } } }),
        json!({ "spec": { "storageClassName": "b", "resources": { "x": 2 } } }),
        &[r#"spec.storageClassName: "a" -> "b" [immutable]"#, "spec.resources.x: 1 -> 2"],
    );
}

#[test]
fn a_pointer_is_escaped_and_counts_items() {
    let side = |value| json!({ "l": [{ "name": "a" }, { "name": "b", "x/y~": value }] });
    assert_eq!(compare(&side(1), &side(2))[0].pointer, "/l/1/x~1y~0");
}
