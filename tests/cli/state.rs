//! `--state`, over several runs. Single runs are in `tests/snapshots`.

use crate::scratch::{Scratch, config_map};

const INPUTS: &str = "gitops/apps/inputs.yaml";

fn converted_before_there_was_a_state() -> Scratch {
    let role = "resource \"aws_iam_role\" \"a\" {}\n";
    let scratch = Scratch::converted(&(config_map("it", "aws_iam_role.a.arn") + role));
    let state = r#"{"version": 4, "resources": [{"mode": "managed", "type": "aws_iam_role",
        "name": "a", "instances": [{"attributes": {"arn": "arn:1"}}]}]}"#;
    scratch.write("state.json", state);
    scratch
}

#[test]
fn an_untouched_inputs_file_is_filled_in_and_the_value_saved_nowhere_else() {
    let scratch = converted_before_there_was_a_state();
    scratch.convert(&["--state", "state.json"]).exits(0);
    let mut holders = scratch.tree("gitops");
    holders.retain(|_, text| text.contains("arn:1"));
    assert_eq!(holders.keys().collect::<Vec<_>>(), ["apps/inputs.yaml"]);
}

#[test]
fn an_edited_inputs_file_is_left_alone() {
    for edit in ["# mine\n", "inputs: {}\n"] {
        let scratch = converted_before_there_was_a_state();
        scratch.append(INPUTS, edit);
        let before = scratch.read(INPUTS);
        scratch.convert(&["--state", "state.json"]).exits(0);
        assert_eq!(scratch.read(INPUTS), before);
    }
}

const RELEASE: &str = "provider \"helm\" {}\nvariable \"stage\" { default = \"dev\" }\nresource \"helm_release\" \"web\" {\n  name = \"web\"\n  \
                       repository = \"https://charts.example.com\"\n  chart = \"web\"\n}\n";
const DEPLOYED: &str = r#"{"version": 4, "resources": [{"mode": "managed", "type": "helm_release",
    "name": "web", "instances": [{"attributes": {"version": "1.2.3"}}]}]}"#;

#[test]
fn a_state_makes_nothing_stale_and_its_path_is_not_recorded() {
    let scratch = Scratch::with(RELEASE);
    scratch.write("state.json", DEPLOYED);
    scratch.convert(&["--state", "state.json"]).exits(0);
    assert!(!scratch.read("gitops/tf2argo.toml").contains("state.json"));
    scratch.run(&["handover", "-o", "gitops", "--state", "state.json"]).exits(0);
    scratch.run(&["handover", "-o", "gitops", "--write"]).exits(0);
    scratch.check().exits(0).never_says("state-mismatch");
    assert!(scratch.read("gitops/apps/templates/web.yaml").contains("1.2.3"));
}

#[test]
fn one_environments_state_is_enough() {
    let scratch = Scratch::with(RELEASE);
    for name in ["dev", "prod"] {
        scratch.write(&format!("infra/{name}.tfvars"), format!("stage = \"{name}\"\n"));
    }
    let flags = ["--env=dev=dev.tfvars", "--env=prod=prod.tfvars", "--state={env}.json"];
    scratch.convert(&flags).exits(1).says("dev.json");
    scratch.write("dev.json", DEPLOYED);
    scratch.convert(&flags).exits(0).says("missing-version");
    assert!(scratch.read("gitops/from-state.json").contains("1.2.3"));
}
