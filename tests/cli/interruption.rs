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

/// A root with a file for each object, converted.
fn many_files() -> Scratch {
    let scratch = Scratch::with("provider \"helm\" {}\n");
    for at in 0..OBJECTS {
        scratch.write(&format!("infra/c{at}.tf"), config_map(&format!("c{at}"), "1"));
    }
    scratch.convert(&[]).exits(0);
    scratch
}

const HAND_OVER: [&str; 4] = ["handover", "-o", "gitops", "--write"];

/// A handover that was killed with some of the Terraform changed and some not.
fn half_handed_over() -> Scratch {
    for _ in 0..50 {
        let scratch = many_files();
        let mut run = scratch.command(&HAND_OVER).stdout(Stdio::null()).spawn().unwrap();
        while run.try_wait().unwrap().is_none() && scratch.exists("infra/c0.tf") {}
        run.kill().unwrap();
        run.wait().unwrap();
        if scratch.exists("infra/c99.tf") {
            return scratch;
        }
    }
    panic!("no kill came in the middle of a handover");
}

#[test]
fn a_killed_handover_is_finished_by_the_next() {
    let scratch = half_handed_over();
    scratch.check().exits(1).says("cut off");
    scratch.run(&HAND_OVER).exits(0).says("taken back");
    let undisturbed = many_files();
    undisturbed.run(&HAND_OVER).exits(0);
    assert_eq!(scratch.tree("."), undisturbed.tree("."));
}

#[test]
fn a_killed_handover_is_taken_back_unless_that_would_lose_an_edit() {
    let scratch = half_handed_over();
    let original = scratch.read("infra/c99.tf");
    scratch.append("infra/c99.tf", "# Mine.\n");
    scratch.convert(&[]).exits(1).says("c99.tf` has been edited since");
    scratch.write("infra/c99.tf", original);
    scratch.convert(&[]).exits(0).says("taken back");
    assert_eq!(scratch.tree("."), many_files().tree("."));
}

#[cfg(unix)]
#[test]
fn a_handover_that_finds_no_room_changes_nothing() {
    let scratch = many_files();
    let before = scratch.tree(".");
    let script = "trap '' XFSZ; ulimit -f 16; exec \"$0\" handover -o gitops --write";
    let mut shell = scratch.program("sh");
    Run::of(shell.args(["-c", script, env!("CARGO_BIN_EXE_tf2argo")])).exits(2).says("as it was");
    assert_eq!(scratch.tree("."), before);
}

#[cfg(unix)]
#[test]
fn two_runs_at_once_do_not_mix_their_output() {
    let main = format!("variable \"a\" {{ default = \"0\" }}\n{}", config_map("a", "var.a"));
    let scratch = Scratch::converted(&main);
    // Both runs start while the folder is held, so neither may plan against what is there now.
    let held = std::fs::File::open(scratch.path("gitops")).unwrap();
    held.lock().unwrap();
    let start = |flag| {
        let mut command = scratch.command(&["convert", "-o", "gitops", flag]);
        command.stdout(Stdio::null()).spawn().unwrap()
    };
    let runs = [start("--var=a=1"), start("--prune")];
    std::thread::sleep(std::time::Duration::from_secs(1));
    drop(held);
    for mut run in runs {
        assert!(run.wait().unwrap().success());
    }
    scratch.check().exits(0);
    let settings = scratch.read("gitops/tf2argo.toml");
    assert!(settings.contains("prune = true") && settings.contains("\"1\""), "{settings}");
}
