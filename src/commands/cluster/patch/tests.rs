use serde_json::{Value as Json, json};

use super::*;

/// Each argument is a `spec`. Any kind but `Custom` is built in.
fn check(kind: &str, [last, wanted, live]: [Json; 3], expected: &Json) {
    let annotations = json!({ LAST_APPLIED: json!({ "spec": last }).to_string() });
    let live = json!({ "kind": kind, "metadata": { "annotations": annotations }, "spec": live });
    let patch = three_way(&json!({ "kind": kind, "spec": wanted }), &live, kind != "Custom");
    assert_eq!(&patch["spec"], expected);
}

#[test]
fn only_what_was_applied_is_removed() {
    let sides = [json!({ "a": 1 }), json!({ "c": 2 }), json!({ "a": 1, "b": 1, "c": 1 })];
    check("Custom", sides, &json!({ "a": null, "c": 2 }));
}

#[test]
fn a_custom_list_is_replaced() {
    let wanted = json!({ "env": [{ "name": "a" }] });
    let live = json!({ "env": [{ "name": "b" }] });
    check("Custom", [Json::Null, wanted.clone(), live], &wanted);
}

#[test]
fn a_built_in_list_is_merged_by_its_key() {
    let env = |items: Json| json!({ "env": items });
    let last = env(json!([{ "name": "old" }]));
    let wanted = env(json!([{ "name": "a", "value": "2" }]));
    let live = env(json!([{ "name": "old" }, { "name": "a", "value": "1" }, { "name": "theirs" }]));
    let expected = json!({
        "$setElementOrder/env": [{ "name": "a" }],
        "env": [{ "name": "a", "value": "2" }, { "$patch": "delete", "name": "old" }],
    });
    check("Pod", [last, wanted, live], &expected);
}

#[test]
fn a_port_that_comes_twice_is_left_alone() {
    let wanted = json!({ "ports": [{ "port": 53 }, { "port": 53, "protocol": "UDP" }] });
    let mut live = wanted.clone();
    live["ports"][0]["protocol"] = "TCP".into();
    check("Service", [Json::Null, wanted.clone(), live.clone()], &Json::Null);
    check("Service", [wanted.clone(), wanted, live], &Json::Null);
}

#[test]
fn a_strategy_keeps_only_its_own_keys() {
    let wanted = json!({ "strategy": { "type": "Recreate" } });
    let live = json!({ "strategy": { "type": "RollingUpdate", "rollingUpdate": {} } });
    let expected = json!({ "strategy": { "type": "Recreate", "$retainKeys": ["type"] } });
    check("Deployment", [Json::Null, wanted, live], &expected);
}
