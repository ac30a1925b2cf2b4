//! The bootstrap's guard holds no value that the output does not.

use super::{MARKER, line_with, repository, secret, shows_no_marker};
use crate::scratch::{Run, Scratch, URL, config_map};

const PROVIDER: &str = "provider \"kubernetes\" {}\n";

fn with_environments(terraform: &str, [staging, prod]: [&str; 2]) -> Scratch {
    let scratch = repository(&format!("{PROVIDER}{terraform}"));
    scratch.write("infra/staging.tfvars", format!("{staging}\ndb_url = \"{MARKER}-staging\"\n"));
    scratch.write("infra/prod.tfvars", format!("{prod}\ndb_url = \"{MARKER}-prod\"\n"));
    scratch.convert(&["--env=staging=staging.tfvars", "--env=prod=prod.tfvars"]).exits(0);
    scratch
}

#[track_caller]
fn guard(scratch: &Scratch) -> String {
    shows_no_marker(scratch.run(&["handover", "-o", "gitops"])).exits(0);
    shows_no_marker(scratch.run(&["handover", "-o", "gitops", "--write"])).exits(0);
    let text = scratch.read("infra/tf2argo.tf");
    assert_eq!(line_with(MARKER, &text), None);
    text
}

#[test]
fn a_withheld_value_does_not_tell_environments_apart() {
    let variables = "variable \"stage\" {}\nvariable \"db_url\" {}\n";
    let terraform = [variables, &secret("s", "{ a = var.db_url }"), &config_map("a", "var.stage")];
    let scratch = with_environments(&terraform.concat(), ["stage = \"s\"", "stage = \"p\""]);
    assert!(guard(&scratch).contains("var.stage == \"p\""));
}

#[test]
fn environments_that_only_such_values_tell_apart_need_a_name() {
    let cloud = "variable \"db_url\" {}\nresource \"acme_db\" \"a\" { url = var.db_url }\n";
    let scratch = with_environments(&(config_map("a", "1") + cloud), ["", ""]);
    shows_no_marker(scratch.run(&["handover", "-o", "gitops", "--write"]))
        .exits(1)
        .says("declare `variable \"environment\" {}`");
    scratch.append("infra/main.tf", "variable \"environment\" {}\n");
    for name in ["staging", "prod"] {
        scratch.append(&format!("infra/{name}.tfvars"), &format!("environment = \"{name}\"\n"));
    }
    assert!(guard(&scratch).contains("var.environment == \"prod\""));
}

#[test]
fn a_variable_that_a_secret_fixes_is_not_pinned() {
    let data = "{ auth = base64encode(\"u:${var.registry}\") }";
    let scratch =
        repository(&[PROVIDER, "variable \"registry\" {}\n", &secret("s", data)].concat());
    let convert = ["convert", "infra", "--secrets=values", "--repo-url", URL];
    for words in [&convert[..], &["handover"], &["handover", "--write"]] {
        let mut command = scratch.command(words);
        shows_no_marker(Run::of(command.args(["-o", "gitops"]).env("TF_VAR_registry", MARKER)))
            .exits(0);
    }
    assert_eq!(line_with(MARKER, &scratch.tree(".").into_values().collect::<String>()), None);
    assert!(!scratch.read("infra/tf2argo.tf").contains("var.registry"));
}

#[test]
fn a_fixed_value_that_the_output_does_not_spell_out_is_pinned_by_its_digest() {
    let variable = "variable \"net\" { default = \"10.7.0.0/16\" }\n";
    let scratch =
        repository(&[PROVIDER, variable, &config_map("a", "cidrhost(var.net, 9)")].concat());
    scratch.convert(&[]).exits(0);
    // As Terraform gives it.
    let digest = "b6e82b4cd9ec40dd281c7ccdb9b93ac09ac7da67ca7fab610a1e82058c166cf9";
    assert!(guard(&scratch).contains(&format!("sha256(jsonencode(var.net)) == \"{digest}\"")));
}
