//! `--secrets external-secrets`.

use super::{Converted, object, release, run_with};
use crate::convert::plan::{SecretMode, SecretStore};

#[track_caller]
fn run(text: &str) -> Converted {
    let store = SecretStore { kind: "ClusterSecretStore".into(), name: "vault".into() };
    run_with(text, |settings| settings.secrets = SecretMode::ExternalSecrets(store)).valid()
}

fn secret(data: &str) -> String {
    format!(
        r#"resource "kubernetes_secret_v1" "db" {{
          metadata {{
            name        = "db"
            namespace   = "web"
            labels      = {{ team = "a" }}
            annotations = {{ note = "{{{{ x }}}}" }}
          }}
          type = "kubernetes.io/basic-auth"
          data = {data}
        }}
        variable "word" {{ default = "hunter2" }}
        "#
    )
}

#[test]
fn a_secret_becomes_an_external_secret_that_makes_it() {
    let converted = run(&secret("{ password = var.word, username = \"root-${var.word}\" }"));
    for part in [
        "name: vault",
        "creationPolicy: Orphan",
        "type: kubernetes.io/basic-auth",
        "team: a",
        "- secretKey: username",
        "key: web--db",
    ] {
        converted.has("externalsecret-db.yaml", part);
    }
    converted
        .says(&[])
        .never_writes("hunter2")
        .has("README.md", "| `web--db` | `password`, `username` |");
    assert_eq!(converted.required(), [""; 0]);
}

#[test]
fn a_workload_comes_after_it_and_it_after_its_store() {
    let pod =
        "spec = { containers = [{ name = \"a\", envFrom = [{ secretRef = { name = \"db\" } }] }] }";
    let text = object("db", "Secret", "stringData = { a = \"hunter2\" }", "")
        + &object("app", "Pod", pod, "")
        + &object("vault", "external-secrets.io/v1/ClusterSecretStore", "", "")
            .replace(", namespace = \"web\"", "");
    let converted = run(&text);
    let [store, secret, app] = ["vault", "db", "app"].map(|label| converted.place(label).1);
    assert!(store < secret && secret < app, "{store} {secret} {app}");
}

#[test]
fn what_cannot_come_from_the_store_stays() {
    run(&(secret("var.all") + "variable \"all\" { type = map(string) }"))
        .keeps("db", "keys of its data");
    run(&release("a", "web", "set_sensitive = [{ name = \"a\", value = \"b\" }]"))
        .keeps("a", "carries a secret");
    let login = "spec = { auth = { tokenSecretRef = { name = \"db\", key = \"a\" } } }";
    run(&(secret("{ a = 1 }") + &object("vault", "external-secrets.io/v1/SecretStore", login, "")))
        .keeps("db", "logs in with it");
}
