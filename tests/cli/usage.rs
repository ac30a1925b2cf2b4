//! Flags, help and exit statuses.

use crate::scratch::{Scratch, config_map};

#[test]
fn wrong_usage_exits_2_and_writes_nothing() {
    let scratch = Scratch::with(&config_map("a", "1"));
    scratch.convert(&["--name", "My App"]).exits(2).says("`my-app`");
    scratch.convert(&["--env", "dev"]).exits(2).says("NAME=FILE");
    scratch.convert(&["--repo-path", "../up"]).exits(2);
    scratch.convert(&["--secret-store", "Vault/a"]).exits(2).says("ClusterSecretStore");
    scratch.convert(&["--var", "hunter2"]).exits(2).never_says("hunter2");
    scratch.check().exits(2).says("tf2argo convert DIR -o gitops");
    assert!(!scratch.exists("gitops"));
}

#[test]
fn wrong_usage_still_gives_json() {
    let scratch = Scratch::new();
    for flags in [["--format=json", "--nonsense"], ["--format=json", "--name=A"]] {
        let report = scratch.convert(&flags).exits(2).json();
        assert_eq!(report["diagnostics"][0]["code"], "usage");
    }
}
