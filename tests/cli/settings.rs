//! `tf2argo.toml`, and the defaults that come from git.

use crate::scratch::{Run, Scratch, URL, config_map};

const SETTINGS: &str = "gitops/tf2argo.toml";
const VALUES: &str = "gitops/charts/platform/values.yaml";

fn with_tag() -> Scratch {
    Scratch::with(&format!(
        "variable \"tag\" {{ default = \"v0\" }}\n{}",
        config_map("a", "var.tag")
    ))
}

#[test]
fn later_commands_need_only_the_folder() {
    let scratch = with_tag();
    scratch.write("vars/prod.tfvars", "tag = \"v7\"");
    scratch.convert(&["--var-file", "vars/prod.tfvars", "--project", "shop", "--prune"]).exits(0);
    let before = scratch.tree("gitops");
    let settings = scratch.read(SETTINGS);
    for line in ["format_version = 2", "source = \"../infra\"", "file = \"../vars/prod.tfvars\""] {
        assert!(settings.contains(line), "{settings}");
    }
    Run::of(scratch.command(&["check", "-o", "."]).current_dir(scratch.path("gitops"))).exits(0);
    scratch.run(&["convert", "-o", "gitops"]).exits(0).says("up to date");
    assert_eq!(scratch.tree("gitops"), before);
    assert!(scratch.read(VALUES).contains("v7"));
}

#[test]
fn a_flag_overrides_the_file_and_the_users_edits_stay() {
    let scratch = with_tag();
    scratch.convert(&["--project", "shop", "--var", "tag=v1"]).exits(0);
    scratch.replace(SETTINGS, "project = \"shop\"", "# Ours.\nproject   = 'shop' # Agreed.");
    scratch.append(SETTINGS, "\n[[allow]] # Known.\ncode = \"missing-version\"\n");
    scratch.convert(&["--project", "mall", "--var", "tag=v2", "--prune"]).exits(0);
    let settings = scratch.read(SETTINGS);
    assert!(settings.contains("# Ours.\nproject   = \"mall\" # Agreed.\n"), "{settings}");
    assert!(settings.contains("[[allow]] # Known.\n") && !settings.contains("v1"), "{settings}");
    assert!(scratch.read("gitops/root.yaml").contains("project: mall"));
    scratch.check().exits(0);
}

#[test]
fn the_later_of_var_and_var_file_wins() {
    for (flags, winner) in [
        (["--var=tag=v1", "--var-file=a.tfvars"], "v2"),
        (["--var-file=a.tfvars", "--var=tag=v1"], "v1"),
    ] {
        let scratch = with_tag();
        scratch.write("a.tfvars", "tag = \"v2\"");
        scratch.convert(&flags).exits(0);
        assert!(scratch.read(VALUES).contains(winner));
        scratch.check().exits(0);
    }
}

#[test]
fn a_fault_in_the_file_is_named_at_its_line() {
    let scratch = Scratch::converted(&config_map("a", "1"));
    let cases = [
        ("namspace = \"a\"", "did you mean `namespace`"),
        ("namespace = \"A\"", "such as `a`"),
        ("allow = [{ code = \"shema\" }]", "did you mean `schema`"),
        ("prune = \"yes\"", "expected a boolean"),
        ("format_version = 3", "upgrade tf2argo"),
    ];
    for (line, expected) in cases {
        scratch.write(SETTINGS, format!("source = \"../infra\"\n{line}\n"));
        scratch.check().exits(1).says(expected).says("gitops/tf2argo.toml:2");
    }
}

#[test]
fn a_warning_can_be_allowed_at_an_address() {
    let loose = |label| config_map(label, "1").replace(", namespace = \"web\"", "");
    let scratch = Scratch::converted(&(loose("a") + &loose("b")));
    let allow = "[[allow]]\ncode = \"missing-namespace\"\naddress = \"kubernetes_manifest.a\"\n";
    scratch.append(SETTINGS, allow);
    scratch.convert(&[]).exits(0).says("kubernetes_manifest.b").never_says("kubernetes_manifest.a");
}

#[test]
fn a_value_from_the_environment_is_recorded() {
    let scratch = with_tag();
    let with = |words: &[&str], tag| Run::of(scratch.command(words).env("TF_VAR_tag", tag));
    with(&["convert", "infra", "-o", "gitops"], "v5").exits(0);
    scratch.check().exits(0);
    with(&["check", "-o", "gitops"], "v6").exits(1).says("+tag: v6");
}

#[test]
fn no_secret_is_recorded() {
    let terraform = r#"
        variable "marked" { sensitive = true }
        variable "db_password" {}
        variable "in_secret" {}
        variable "hashed" {}
        variable "for_cloud" {}
        resource "aws_db_instance" "a" { url = var.for_cloud }
        resource "kubernetes_secret" "a" {
          metadata { name = "a" }
          data = { a = var.in_secret, b = var.marked, c = cidrhost("10.0.0.0/8", length(var.hashed)) }
        }
    "#;
    let names = ["marked", "db_password", "in_secret", "hashed", "for_cloud"];
    for mode in ["keep", "values", "external-secrets"] {
        for by_flag in [true, false] {
            let plain = config_map("plain", "1");
            let scratch =
                Scratch::with(&[terraform, &config_map("b", "var.db_password"), &plain].concat());
            let mut command =
                scratch.command(&["convert", "infra", "-o", "gitops", "--secrets", mode]);
            for name in names {
                let value = format!("hunter2-{name}");
                if by_flag {
                    command.arg(format!("--var={name}={value}"))
                } else {
                    command.env(format!("TF_VAR_{name}"), value)
                };
            }
            Run::of(&mut command).exits(0).never_says("hunter2");
            for (path, text) in scratch.tree("gitops") {
                assert!(!text.contains("hunter2"), "{mode}, {path}:\n{text}");
            }
        }
    }
}

#[test]
fn a_secret_that_is_not_recorded_is_not_needed() {
    let variables = "variable \"db_password\" {}\nvariable \"cidr\" {}\n";
    let blocks = config_map("a", "var.db_password") + &config_map("b", "cidrhost(var.cidr, 1)");
    let scratch = Scratch::with(&(variables.to_owned() + &blocks));
    scratch.convert(&["--var=db_password=hunter2", "--var=cidr=10.0.0.0/8"]).exits(0);
    scratch.check().exits(0);
}

#[test]
fn check_says_when_a_missing_secret_may_be_the_cause() {
    let variable = "variable \"api_token\" { default = \"none\" }\n";
    let scratch = Scratch::with(
        &[variable, &config_map("a", "var.api_token"), &config_map("b", "1")].concat(),
    );
    scratch.convert(&["--var", "api_token=hunter2"]).exits(0);
    scratch.check().exits(1).says("withheld-variable").says("TF_VAR_api_token");
    scratch.run(&["check", "-o", "gitops", "--var", "api_token=other"]).exits(0);

    scratch.replace(SETTINGS, "withheld", "not_secret");
    scratch.convert(&["--var", "api_token=public"]).exits(0);
    assert!(scratch.read(VALUES).contains("public"));
    scratch.check().exits(0);
}

#[test]
fn defaults_come_from_git_without_credentials() {
    let scratch = Scratch::new();
    scratch.write("My_Stack/main.tf", config_map("a", "1"));
    scratch.commit();
    scratch.git(&["remote", "add", "origin", &URL.replace("//", "//ci:hunter2@")]);
    scratch.run(&["convert", "My_Stack", "-o", "deploy/out"]).exits(0).never_says("no-repository");
    let root = scratch.read("deploy/out/root.yaml");
    for expected in [URL, "targetRevision: main", "path: deploy/out/apps", "name: my-stack-root"] {
        assert!(root.contains(expected), "{root}");
    }
    assert!(scratch.tree("deploy").values().all(|text| !text.contains("hunter2")));

    // As in CI, which checks out a bare commit through another URL.
    scratch.git(&["checkout", "--quiet", "--detach"]);
    scratch.git(&["remote", "set-url", "origin", "git@example.com:other.git"]);
    scratch.run(&["check", "-o", "deploy/out"]).exits(0);
    scratch.run(&["convert", "My_Stack", "-o", "detached"]).exits(0);
    assert!(scratch.read("detached/root.yaml").contains("targetRevision: HEAD"));
}

#[test]
fn with_no_remote_the_url_is_a_placeholder() {
    let scratch = Scratch::with(&config_map("a", "1"));
    scratch.run(&["convert", "infra", "-o", "gitops"]).exits(0).says("warning[no-repository]");
    assert!(!scratch.read(SETTINGS).contains("repo_url"));
    scratch.convert(&[]).exits(0).never_says("no-repository");
}

#[test]
fn only_a_flag_allows_reading_outside() {
    let scratch = Scratch::with(&config_map("a", "file(\"../outside.txt\")"));
    scratch.write("outside.txt", "text");
    scratch.convert(&[]).exits(1).says("outside-repository");
    scratch.convert(&["--allow-outside"]).exits(0);
    scratch.check().exits(1).says("--allow-outside");
    scratch.run(&["check", "-o", "gitops", "--allow-outside"]).exits(0);
}
