//! The findings that `convert --inspect` saved, in later runs. The e2e run makes them with Helm.

use serde_json::{Value as Json, json};

use crate::scratch::{Scratch, manifest};

const SAVED: &str = "gitops/inspected.json";
const APPLICATION: &str = "gitops/apps/templates/db.yaml";
const RELEASE: &str = r#"
resource "helm_release" "db" {
  name       = "db"
  repository = "https://charts.example.com"
  chart      = "store"
  version    = "1.0.0"
}
"#;

fn inspected(terraform: &str, facts: &Json) -> Scratch {
    let scratch = Scratch::with(terraform);
    scratch.convert(&[]).exits(0).says("Not looked into");
    let release = json!({ "name": "db", "namespace": "default" });
    let chart = json!({ "chart": "store", "version": "1.0.0", "release": release, "address": "helm_release.db", "facts": facts });
    scratch.write(SAVED, json!({ "format_version": 1, "charts": [chart] }).to_string());
    scratch.convert(&["--force"]).exits(0).never_says("Not looked into");
    scratch
}

fn generated_password() -> Json {
    json!({ "risk": "generated", "kind": "Secret", "name": "db", "fields": ["/data/password"] })
}

#[test]
fn findings_repair_the_application_with_no_helm_at_hand() {
    let large = json!({ "risk": "large-object", "kind": "ConfigMap", "name": "big" });
    let scratch = inspected(RELEASE, &json!({ "findings": [large, generated_password()] }));
    let application = scratch.read(APPLICATION);
    for setting in ["ServerSideApply=true", "RespectIgnoreDifferences=true", "- /data/password"] {
        assert!(application.contains(setting), "{application}");
    }
    scratch.check().exits(0);
}

#[test]
fn another_version_makes_them_stale_but_keeps_the_repairs() {
    let scratch = inspected(RELEASE, &json!({ "findings": [generated_password()] }));
    scratch.replace("infra/main.tf", "1.0.0", "2.0.0");
    scratch.convert(&[]).exits(0).says("inspected at version 1.0.0, and is now at 2.0.0");
    assert!(scratch.read(APPLICATION).contains("- /data/password"));
}

#[test]
fn they_go_with_their_release_but_outlive_a_handover() {
    let facts = json!({ "findings": [generated_password()] });
    let scratch = inspected(RELEASE, &facts);
    scratch.replace("infra/main.tf", "\"store\"", "\"other\"");
    scratch.convert(&[]).exits(0);
    assert!(!scratch.exists(SAVED));

    let scratch = inspected(RELEASE, &facts);
    scratch.commit();
    scratch.run(&["handover", "-o", "gitops", "--write"]).exits(0);
    scratch.check().exits(0);
    assert!(scratch.exists(SAVED));
}

#[test]
fn a_webhook_comes_before_what_it_checks() {
    let terraform =
        format!("{RELEASE}{}", manifest("web", "networking.k8s.io/v1", "Ingress", "spec = {}"));
    let scratch = inspected(&terraform, &json!({ "webhooks": ["ingresses.networking.k8s.io"] }));
    assert!(scratch.read(APPLICATION).contains("tf2argo/gate"));
    let scratch = inspected(&terraform, &json!({ "webhooks": ["services"] }));
    assert!(!scratch.read(APPLICATION).contains("tf2argo/gate"));
}

#[test]
fn a_file_of_another_format_is_refused_and_a_saved_one_may_have_a_bom() {
    let scratch = inspected(RELEASE, &json!({}));
    let text = scratch.read(SAVED);
    scratch.write(SAVED, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    scratch.convert(&["--force"]).exits(0).never_says("Not looked into");
    scratch.write(SAVED, text.replace("\"format_version\": 1", "\"format_version\": 9"));
    scratch.convert(&[]).exits(1).says("its format is version 9");
}

#[test]
fn settings_for_argo_cd_are_checked() {
    let scratch = Scratch::converted(RELEASE);
    scratch.convert(&["--argocd-version", "2.9"]).exits(2).says("needs Argo CD 2.12 or later");
    scratch
        .append("gitops/tf2argo.toml", "[applications.db]\nsync_options = [\"ServerSideApply\"]\n");
    scratch.convert(&[]).exits(1).says("`ServerSideApply` is no sync option");
}

#[test]
fn the_owner_of_a_handed_over_application_is_told_of_namespace_metadata() {
    let scratch = Scratch::converted(RELEASE);
    scratch.commit();
    scratch.run(&["handover", "-o", "gitops", "--write"]).exits(0);
    scratch.check().exits(0).never_says("namespace-metadata");
    scratch.replace(
        APPLICATION,
        "  syncPolicy:\n",
        "  syncPolicy:\n    managedNamespaceMetadata:\n      labels: {}\n",
    );
    scratch.check().exits(0).says("namespace-metadata");
}
