//! A kill or a full disk leaves the old output, the new one, or what the next run repairs.

use std::process::Stdio;

use crate::scratch::{Run, Scratch, config_map};

const OBJECTS: usize = 200;
const WORK: &str = "gitops/.tf2argo-writing";

/// Each version changes every file, and replaces one.
fn terraform(version: usize) -> String {
    let labels = (0..OBJECTS).map(|at| format!("c{at}")).chain([format!("only{version}")]);
    labels.map(|label| config_map(&label, &format!("\"version{version}\""))).collect()
}

/// Kills a run as soon as `sign` exists, and gives whether that left its work unfinished.
fn kill_at(scratch: &Scratch, sign: &dyn Fn() -> bool) -> bool {
    let mut command = scratch.command(&["convert", "-o", "gitops"]);
    let mut run = command.stdout(Stdio::null()).spawn().unwrap();
    while run.try_wait().unwrap().is_none() && !sign() {}
    run.kill().unwrap();
    !run.wait().unwrap().success() && scratch.exists(WORK)
}

#[test]
fn the_next_run_repairs_a_kill() {
    let scratch = Scratch::converted(&terraform(0));
    let versions = || -> std::collections::BTreeSet<String> {
        let templates = scratch.tree("gitops/charts/platform/templates").into_values();
        templates.map(|text| text.rsplit_once("key: ").unwrap().1.to_owned()).collect()
    };
    // A run can outpace its kill, so try until one has left old and new files side by side.
    let mixed = (1..200).find(|version| {
        scratch.write("infra/main.tf", terraform(*version));
        let file = "gitops/charts/platform/templates/configmap-c7.yaml";
        let has_landed = || scratch.read(file).contains(&format!("version{version}\n"));
        kill_at(&scratch, &has_landed) && versions().len() > 1
    });
    assert!(mixed.is_some(), "no kill came in the middle of a write");
    scratch.check().exits(1).never_says("hand-edited");

    // A second kill, with other input, must not make the first one's files look edited.
    scratch.write("infra/main.tf", terraform(500));
    kill_at(&scratch, &|| scratch.exists(&format!("{WORK}/files/README.md")));
    scratch.write("infra/main.tf", terraform(501));
    scratch.convert(&[]).exits(0);
    assert_eq!(scratch.tree("gitops"), Scratch::converted(&terraform(501)).tree("gitops"));
}

#[cfg(unix)]
#[test]
fn a_write_that_finds_no_room_leaves_the_old_output() {
    let scratch = Scratch::converted(&(config_map("a", "1") + &config_map("b", "1")));
    let before = scratch.tree("gitops");
    scratch.write(
        "infra/main.tf",
        config_map("a", "2") + &config_map("b", "format(\"%99999s\", \"x\")"),
    );
    // With the signal ignored, a write past the limit fails as it does on a full disk.
    let script = "trap '' XFSZ; ulimit -f 16; exec \"$0\" convert -o gitops";
    let mut shell = scratch.program("sh");
    Run::of(shell.args(["-c", script, env!("CARGO_BIN_EXE_tf2argo")])).exits(2).says("as it was");
    assert_eq!(scratch.tree("gitops"), before);
    scratch.convert(&[]).exits(0);
}
