//! Several roots in one repository.

mod apart;
mod graph;
mod libraries;
mod lifecycle;
mod settings;

use crate::scratch::{Run, Scratch};

const SETTINGS: &str = "gitops/tf2argo.toml";

const NAMESPACE: &str = r#"
resource "kubernetes_namespace_v1" "web" {
  metadata { name = "web" }
}
"#;

const SECRET: &str = r#"
resource "kubernetes_secret_v1" "login" {
  metadata {
    name      = "login"
    namespace = "web"
  }
  data = { password = "hunter2" }
}
"#;

const CRD: &str = r#"
resource "kubernetes_manifest" "crd" {
  manifest = {
    apiVersion = "apiextensions.k8s.io/v1"
    kind       = "CustomResourceDefinition"
    metadata   = { name = "routes.edge.example.com" }
    spec = {
      group = "edge.example.com"
      scope = "Namespaced"
      names = { kind = "Route", plural = "routes" }
      versions = [{
        name = "v1", served = true, storage = true
        schema = { openAPIV3Schema = { type = "object", properties = {
          spec = { type = "object", properties = { port = { type = "string" } } }
        } } }
      }]
    }
  }
}
"#;

const ROUTE: &str = r#"
resource "kubernetes_manifest" "route" {
  manifest = {
    apiVersion = "edge.example.com/v1"
    kind       = "Route"
    metadata   = { name = "shop", namespace = "web" }
    spec       = { port = 80 }
  }
}
"#;

/// A committed repository with each text as the `main.tf` of a folder in `infra/`.
fn repository(roots: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    for (folder, terraform) in roots {
        scratch.write(&format!("infra/{folder}/main.tf"), terraform);
    }
    scratch.commit();
    scratch
}

/// Each resource as `ROOT ADDRESS: STATUS`, from a run with `--format json`.
fn statuses(run: &Run) -> Vec<String> {
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let line = |it: &serde_json::Value| {
        format!("{} {}: {}", text(&it["root"]), text(&it["address"]), text(&it["status"]))
    };
    run.json()["resources"].as_array().unwrap().iter().map(line).collect()
}

/// All that is in a root's charts.
fn charts(scratch: &Scratch, name: &str) -> String {
    scratch.tree(&format!("gitops/roots/{name}/charts")).into_values().collect()
}

fn release(name: &str, namespace: &str) -> String {
    format!(
        "resource \"helm_release\" \"it\" {{\n  name = \"{name}\"\n  namespace = \"{namespace}\"\n  \
         repository = \"https://charts.example.com\"\n  chart = \"{name}\"\n  version = \"1.0.0\"\n}}\n"
    )
}
