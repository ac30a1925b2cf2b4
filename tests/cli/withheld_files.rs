//! Files that git encrypts or ignores.

use crate::scratch::{Scratch, config_map};

const LOCKED: &[u8] = b"\0GITCRYPT\0\xff\x01";

/// A repository that encrypts `*.enc` and var files, and ignores `*.local`.
fn repository(terraform: &str) -> Scratch {
    let scratch = Scratch::with(terraform);
    scratch.write(".gitattributes", "*.enc filter=git-crypt-prod\n*.tfvars filter=git-crypt\n");
    scratch.write(".gitignore", "*.local\n");
    scratch.commit();
    scratch
}

fn output(scratch: &Scratch) -> String {
    scratch.tree("gitops").into_values().collect()
}

#[test]
fn an_encrypted_file_is_a_secret_whether_locked_or_not() {
    let data = r#"data "local_file" "a" { filename = "a.enc" }"#;
    for read in [r#"file("a.enc")"#, r#"templatefile("a.enc", {})"#, "data.local_file.a.content"] {
        let scratch = repository(&format!("{data}\n{}", config_map("a", read)));
        scratch.write("infra/a.enc", "hunter2");
        scratch.convert(&["--secrets=values"]).exits(0).says("`a.enc` is encrypted in git");
        assert!(!output(&scratch).contains("hunter2"), "{read}");
        scratch.write("infra/a.enc", LOCKED);
        scratch.check().exits(0);
    }
}

#[test]
fn a_plain_file_beside_encrypted_ones_is_read() {
    let scratch = repository(&config_map("a", r#"file("a.txt")"#));
    scratch.write("infra/a.txt", "plain-text");
    scratch.convert(&[]).exits(0).never_says("withheld-file");
    assert!(output(&scratch).contains("plain-text"));
}

#[test]
fn a_local_chart_with_an_encrypted_file_is_not_copied() {
    let scratch = repository("resource \"helm_release\" \"a\" {\nname = \"a\"\nchart = \"./c\"\n}");
    scratch.write("infra/c/Chart.yaml", "apiVersion: v2\nname: c\nversion: 1.0.0\n");
    scratch.write("infra/c/key.enc", "hunter2");
    scratch.write("infra/c/templates/a.yaml", "# {{ .Files.Get \"key.enc\" }}\n");
    scratch.convert(&[]).exits(0).says("its chart needs `c/key.enc`");
    assert!(!output(&scratch).contains("hunter2"));
}

#[test]
fn only_an_ignored_file_may_be_absent() {
    let other = config_map("b", "\"b\"");
    let scratch = repository(&(config_map("a", r#"file("a.local")"#) + &other));
    scratch.convert(&[]).exits(0).says("is ignored by git").says("Kept in Terraform: 1");
    scratch.replace("infra/main.tf", "a.local", "a.txt");
    scratch.convert(&[]).exits(1).says("`a.txt` does not exist");
}

#[test]
fn the_values_of_an_unlocked_var_file_are_secret() {
    let scratch = repository(&(config_map("a", "var.hook") + "variable \"hook\" {}\n"));
    scratch.write("infra/terraform.tfvars", "hook = \"hunter2\"\n");
    scratch.convert(&["--secrets=values"]).exits(0).says("secret-in-values");
    assert!(!output(&scratch).contains("hunter2"));
}

#[test]
fn a_locked_var_file_may_override_any_default() {
    let variables = "variable \"a\" { default = \"unsure\" }\nvariable \"b\" {}\n";
    let scratch = repository(&(config_map("a", "\"${var.a}${var.b}\"") + variables));
    scratch.write("infra/terraform.tfvars", LOCKED);
    scratch.convert(&["--var=b=certain"]).exits(0).says("Required values: 1");
    let written = output(&scratch);
    assert!(written.contains("b: certain") && !written.contains("unsure"));
    scratch.convert(&["--var-file=infra/terraform.tfvars"]).exits(1).says("git-crypt unlock");
}

#[test]
fn encrypted_code_is_read_with_a_warning() {
    let scratch = repository(&config_map("a", "1"));
    scratch.append(".gitattributes", "main.tf filter=git-crypt\n");
    scratch.convert(&[]).exits(0).says("`main.tf` is encrypted in git, but the charts are not");
}
