//! `.tf.json` files.

use serde_json::{Value as Json, json};

use super::{hand_over, holds, refused};
use crate::scratch::{Scratch, config_map};

fn namespace(name: &str) -> Json {
    json!({ "metadata": { "name": name } })
}

fn with_json(scratch: &Scratch, document: &Json) {
    scratch.write("infra/more.tf.json", format!("{document:#}\n"));
    scratch.commit();
    scratch.convert(&[]).exits(0);
}

#[test]
fn blocks_go_and_references_are_mended() {
    let scratch = Scratch::with(&config_map("a", "1"));
    let cloud = |name: &str| json!({ "name": name, "size": 1 });
    let mut waiting = cloud("in-${kubernetes_namespace_v1.n.id}");
    waiting["depends_on"] = json!(["kubernetes_manifest.a"]);
    with_json(
        &scratch,
        &json!({
            "resource": { "kubernetes_namespace_v1": { "n": namespace("web") }, "a_b": { "c": waiting } },
            "import": [{ "to": "kubernetes_namespace_v1.n", "id": "web" }],
            "output": { "o": { "value": "${kubernetes_manifest.a.manifest.kind}" } },
        }),
    );
    hand_over(&scratch);
    let expected = json!({ "resource": { "a_b": { "c": cloud("in-web") } }, "output": { "o": { "value": "ConfigMap" } } });
    assert_eq!(scratch.read("infra/more.tf.json"), format!("{expected:#}\n"));
}

#[test]
fn a_file_that_is_left_empty_goes() {
    let scratch = Scratch::with("provider \"helm\" {}\n");
    with_json(
        &scratch,
        &json!({ "resource": [{ "kubernetes_namespace_v1": { "n": namespace("web") } }] }),
    );
    hand_over(&scratch);
    assert!(!scratch.exists("infra/more.tf.json"));
}

#[test]
fn a_call_is_pointed_at_its_copy() {
    let scratch = Scratch::with("provider \"helm\" {}\n");
    scratch.write("shared/main.tf", config_map("a", "1"));
    with_json(&scratch, &json!({ "module": { "m": { "source": "../shared" } } }));
    hand_over(&scratch);
    holds(&scratch, "infra/more.tf.json", "\"source\": \"./tf2argo-modules/m\"");
}

#[test]
fn what_cannot_be_mended_is_refused_at_its_line() {
    let scratch = Scratch::with(&config_map("a", "1"));
    with_json(
        &scratch,
        &json!({ "output": { "o": { "value": "${kubernetes_manifest.a.object.metadata.uid}" } } }),
    );
    refused(&scratch).says("more.tf.json:4");
}
