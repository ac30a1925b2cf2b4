use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value as Json, json};

use super::{Facts, Renderings};
use crate::convert::argocd::Manifest;

fn object(kind: &str, name: &str, more: &Json) -> Manifest {
    let api_version = match kind {
        "Job" => "batch/v1",
        "Deployment" => "apps/v1",
        "Widget" => "example.com/v1",
        _ => "v1",
    };
    let mut body = json!({ "apiVersion": api_version, "kind": kind, "metadata": { "name": name } });
    for (key, value) in more.as_object().unwrap() {
        body[key] = value.clone();
    }
    Manifest::new(body, &format!("chart/templates/{}.yaml", kind.to_lowercase()))
}

fn hook(kind: &str, name: &str, events: &str, more: &Json) -> Manifest {
    let Manifest { mut body, file, .. } = object(kind, name, more);
    body["metadata"]["annotations"] = json!({ "helm.sh/hook": events });
    Manifest::new(body, &file)
}

fn pods(spec: &Json) -> Json {
    json!({ "spec": { "template": { "spec": spec } } })
}

fn steady(manifests: &[Manifest]) -> Renderings {
    let all = manifests.to_vec();
    Renderings { install: all.clone(), again: all.clone(), upgrade: Some(all), lookup: None }
}

/// A chart that gives `first` once and `later` from then on.
fn by_chance(first: Manifest, later: Manifest) -> Renderings {
    Renderings { install: vec![first], ..steady(&[later]) }
}

#[track_caller]
fn check(renderings: &Renderings, expected: &[&str]) {
    let findings = Facts::of(renderings, "ns").findings;
    let line = |it: &super::Finding| format!("{} {} {}", it.risk, it.name, it.fields.join(" "));
    let lines: Vec<String> = findings.iter().map(|it| line(it).trim_end().to_owned()).collect();
    assert_eq!(lines, expected);
}

#[test]
fn a_hook_of_both_install_and_upgrade_is_no_finding() {
    check(&steady(&[hook("Job", "migrate", "pre-install,pre-upgrade", &json!({}))]), &[]);
    check(&steady(&[hook("Pod", "try", "test", &json!({}))]), &[]);
}

#[test]
fn what_helm_makes_once_must_not_be_made_again() {
    let once = |kind, name| steady(&[hook(kind, name, "pre-install", &json!({}))]);
    check(&once("PersistentVolumeClaim", "data"), &["install-hook data"]);
    check(&once("Job", "seed"), &["install-job seed"]);
    check(&once("Job", "web-startupapicheck"), &["repeated-hook web-startupapicheck"]);
    check(&once("Role", "reader"), &["repeated-hook reader"]);
}

#[test]
fn a_chart_that_is_written_for_argo_cd_may_repeat_a_job_but_no_claim() {
    let for_argocd = |kind, name| {
        let mut manifest = hook(kind, name, "pre-install", &json!({}));
        manifest.body["metadata"]["annotations"]["argocd.argoproj.io/hook"] = "PreSync".into();
        steady(&[manifest])
    };
    check(&for_argocd("Job", "seed"), &[]);
    check(&for_argocd("PersistentVolumeClaim", "data"), &["install-hook data"]);
}

#[test]
fn an_account_that_pods_use_holds_their_tokens() {
    let web = object("Deployment", "web", &pods(&json!({ "serviceAccountName": "a" })));
    check(
        &steady(&[hook("ServiceAccount", "a", "pre-install", &json!({})), web]),
        &["install-hook a"],
    );
}

#[test]
fn an_upgrade_hook_must_not_wait_for_its_own_chart() {
    let calling = pods(&json!({ "containers": [{ "args": ["--url=postgres://db.ns:5432"] }] }));
    let migrate = hook("Job", "migrate", "post-install,pre-upgrade", &calling);
    check(
        &steady(&[migrate.clone(), object("Service", "db", &json!({}))]),
        &["upgrade-hook migrate"],
    );
    check(&steady(&[migrate]), &["early-hook migrate"]);
}

#[test]
fn a_hook_that_only_an_upgrade_renders_would_never_run() {
    let upgrade = Some(vec![hook("Job", "migrate", "pre-upgrade", &json!({}))]);
    check(&Renderings { upgrade, ..Renderings::default() }, &["skipped-hook templates/job.yaml"]);
}

#[test]
fn a_hook_may_have_the_revision_or_chance_in_its_name() {
    let named = |name| hook("Job", name, "pre-install,pre-upgrade", &json!({}));
    check(&Renderings { upgrade: Some(vec![named("m-2")]), ..steady(&[named("m-1")]) }, &[]);
    check(&by_chance(named("m-abc"), named("m-xyz")), &[]);
}

#[test]
fn only_a_mark_may_follow_the_revision() {
    let revised =
        |first: Manifest, second| Renderings { upgrade: Some(vec![second]), ..steady(&[first]) };
    let job = |name| object("Job", name, &json!({}));
    check(&revised(job("m-1"), job("m-2")), &["revision m-1"]);
    let marked = |revision| {
        let template = json!({ "metadata": { "annotations": { "r": revision } } });
        object("Deployment", "web", &json!({ "spec": { "template": template } }))
    };
    check(
        &revised(marked("1"), marked("2")),
        &["frozen web /spec/template/metadata/annotations/r"],
    );
    let state = |state| object("ConfigMap", "c", &json!({ "data": { "state": state } }));
    check(&revised(state("new"), state("existing")), &["revision c /data/state"]);
}

#[test]
fn a_generated_value_is_ignored_only_where_it_stands_alone() {
    let secret =
        |text: &str| object("Secret", "s", &json!({ "data": { "k": STANDARD.encode(text) } }));
    let mut password = by_chance(secret("aaaa"), secret("bbbb"));
    check(&password, &["frozen s /data/k"]);
    password.lookup = Some("chart/templates/secret.yaml".into());
    check(&password, &["generated s /data/k"]);
    let url = |password| secret(&format!("postgres://app:{password}@db:5432/app"));
    check(&by_chance(url("aaaa"), url("bbbb")), &["unstable s /data/k"]);
    let pem = |body| secret(&format!("-----BEGIN RSA KEY-----\n{body}\n-----END RSA KEY-----\n"));
    check(&by_chance(pem("aaaa"), pem("bbbb")), &["frozen s /data/k"]);
}

#[test]
fn a_generated_value_must_not_freeze_a_list() {
    let widget = |key| object("Widget", "w", &json!({ "spec": { "users": [{ "key": key }] } }));
    check(&by_chance(widget("a"), widget("b")), &["unstable w /spec/users/0/key"]);
}

#[test]
fn a_name_that_is_made_by_chance_is_never_saved() {
    let named = |name| object("ConfigMap", name, &json!({}));
    let renderings = by_chance(named("c-abc"), named("c-xyz"));
    check(&renderings, &["unstable templates/configmap.yaml"]);
    assert!(!json!(Facts::of(&renderings, "ns")).to_string().contains("abc"));
}

#[test]
fn single_objects() {
    let expiring = json!({ "spec": { "ttlSecondsAfterFinished": 0 } });
    check(&steady(&[object("Job", "j", &expiring)]), &["expiring-job j"]);
    check(&steady(&[object("Endpoints", "e", &json!({}))]), &["excluded-kind e"]);
    let large = json!({ "data": { "a": "x".repeat(270_000) } });
    check(&steady(&[object("ConfigMap", "c", &large)]), &["large-object c"]);
    check(&steady(&[hook("Job", "j", "pre-delete", &json!({}))]), &["delete-hook j"]);
}
