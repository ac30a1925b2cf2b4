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
