//! `ignore_changes`.

use super::named;
use crate::convert::providers::manifest::testing::Lowered;

const WORKLOAD: &str = "spec { template { metadata {} spec {} } }";

fn ignoring(kind: &str, body: &str, paths: &str) -> Lowered {
    named(kind, &format!("{body} lifecycle {{ ignore_changes = {paths} }}"))
}

#[track_caller]
fn check(kind: &str, body: &str, paths: &str, expected: &[&str]) {
    assert_eq!(ignoring(kind, body, paths).ignored(), expected);
}

#[test]
fn names_are_translated_and_only_lists_keep_their_index() {
    check("deployment", WORKLOAD, "[spec[0].replicas]", &["spec/replicas"]);
    let image = "[spec.0.template.0.spec.0.container.1.image]";
    check("deployment", WORKLOAD, image, &["spec/template/spec/containers/[1]/image"]);
    check("daemonset", WORKLOAD, "[spec[0].strategy]", &["spec/updateStrategy"]);
}

#[test]
fn map_keys_stay_as_they_are() {
    let paths = r#"[metadata[0].annotations["a.io/b_c"], data.some_key, data["1"]]"#;
    check("config_map", "", paths, &["data/1", "data/some_key", "metadata/annotations/a.io/b_c"]);
}

#[test]
fn what_names_the_object_or_is_never_sent_is_not_ignored() {
    check("namespace", "", "[metadata]", &["metadata/annotations", "metadata/labels"]);
    check("deployment", WORKLOAD, "[metadata[0].name, wait_for_rollout]", &[]);
    check("deployment", WORKLOAD, "all", &["metadata/annotations", "metadata/labels", "spec"]);
}

#[test]
fn an_upgraded_field_has_its_new_name() {
    let path = "[spec[0].backend[0].service_port]";
    check("ingress", "spec {}", path, &["spec/defaultBackend/service/port"]);
}

#[test]
fn a_secret_whose_data_is_ignored_is_kept() {
    for paths in ["[data]", r#"[binary_data["a"]]"#, "all"] {
        ignoring("secret", "", paths).is_kept("written elsewhere");
    }
    check("secret", "", "[metadata[0].labels]", &["metadata/labels"]);
}

#[test]
fn an_unknown_name_is_an_error() {
    ignoring("deployment", WORKLOAD, "[spec[0].replica]").says(&["did you mean `replicas`?"]);
}
