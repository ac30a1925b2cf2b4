//! `handover`, and what `convert` does after it.

mod bootstrap;
mod json;
mod live_reads;
mod mending;
mod modules;
mod rounds;
mod status;
mod tidy;
mod tidy_units;
#[cfg(feature = "cluster")]
mod undo;
#[cfg(feature = "cluster")]
mod undo_units;
mod units;

use crate::scratch::{Run, Scratch, config_map};

const SECRET: &str = "hunter2";

fn handover(scratch: &Scratch, flags: &[&str]) -> Run {
    scratch.run(&[&["handover", "-o", "gitops"], flags].concat())
}

/// Hands over, after which nothing is left to change or to convert.
#[track_caller]
fn hand_over(scratch: &Scratch) {
    handover(scratch, &["--write"]).exits(0).never_says(SECRET);
    let after = scratch.tree(".");
    scratch.check().exits(0);
    scratch.run(&["convert", "-o", "gitops"]).exits(0);
    handover(scratch, &["--write"]).exits(0).says("nothing to change");
    assert_eq!(scratch.tree("."), after);
}

/// Runs the first tf2argo command with `--root` that a run printed, with further flags.
#[track_caller]
fn run_as_printed(scratch: &Scratch, run: &Run, flags: &[&str]) -> Run {
    let said = format!("{}{}", run.stderr, run.stdout);
    let mut pieces = said.split(['`', '\n']).map(str::trim);
    let command = pieces.find(|it| it.starts_with("tf2argo ") && it.contains("--root"));
    assert!(command.is_some(), "no command in:\n{said}");
    let words: Vec<&str> = command.unwrap().split(' ').skip(1).collect();
    scratch.run(&[&words, flags].concat())
}

#[track_caller]
fn refused(scratch: &Scratch) -> Run {
    let before = scratch.tree(".");
    let run = handover(scratch, &["--write"]).exits(1);
    assert_eq!(scratch.tree("."), before);
    run
}

#[track_caller]
fn holds(scratch: &Scratch, path: &str, wanted: &str) {
    let text = scratch.read(path);
    assert!(text.contains(wanted), "no `{wanted}` in {path}:\n{text}");
}

#[test]
fn takes_out_the_block_and_its_comment_alone() {
    let before = "# About the file.\n\nlocals {   a=1 }\n\n";
    let after = "locals { b = 2 }\n";
    let main = format!("{before}# About it.\n{}\n{after}", config_map("a", "1"));
    for ending in ["\n", "\r\n"] {
        let scratch = Scratch::converted(&main.replace('\n', ending));
        hand_over(&scratch);
        assert_eq!(scratch.read("infra/main.tf"), [before, after].concat().replace('\n', ending));
        let removed =
            "removed {\n  from = kubernetes_manifest.a\n\n  lifecycle {\n    destroy = false\n";
        holds(&scratch, "infra/tf2argo_removed.tf", removed);
    }
}

#[test]
fn shows_the_change_without_making_it() {
    let scratch = Scratch::converted(&config_map("a", "1"));
    let before = scratch.tree(".");
    handover(&scratch, &[])
        .exits(0)
        .says("-resource \"kubernetes_manifest\" \"a\" {")
        .says("+removed {");
    handover(&scratch, &["--state-rm"])
        .exits(0)
        .says("terraform state rm 'kubernetes_manifest.a'\n");
    assert_eq!(scratch.tree("."), before);
}

#[test]
fn refuses_a_stale_output() {
    let scratch = Scratch::converted(&config_map("a", "1"));
    scratch.write("infra/main.tf", config_map("a", "2"));
    refused(&scratch).says("out of date");
}

#[cfg(unix)]
#[test]
fn a_failed_write_leaves_everything_as_it_was() {
    let scratch = Scratch::with("module \"m\" {\n  source = \"../m\"\n}\nprovider \"helm\" {}\n");
    scratch.write("m/main.tf", config_map("a", "1") + "resource \"a_b\" \"stays\" {}\n");
    scratch.commit();
    scratch.convert(&[]).exits(0);
    std::os::unix::fs::symlink("nowhere", scratch.path("infra/tf2argo-modules")).unwrap();
    let before = scratch.tree(".");
    handover(&scratch, &["--write"]).exits(1).says("symbolic link");
    assert_eq!(scratch.tree("."), before);
}

#[test]
fn the_bootstrap_can_come_first() {
    let main = format!("variable \"v\" {{ default = \"x\" }}\n{}", config_map("a", "var.v"));
    let [first, direct] = [(); 2].map(|()| Scratch::converted(&main));
    let output = first.tree("gitops");
    handover(&first, &["--bootstrap-only", "--write"]).exits(0).says("tf2argo status");
    assert_eq!((first.read("infra/main.tf"), first.tree("gitops")), (main, output));
    assert!(!first.exists("infra/tf2argo_removed.tf"));
    hand_over(&first);
    hand_over(&direct);
    assert_eq!(first.tree("."), direct.tree("."));
}

#[test]
fn overrides_and_imports_go_but_moves_stay() {
    let moved = "moved {\n  from = kubernetes_manifest.old\n  to   = kubernetes_manifest.a\n}\n";
    let import = "import {\n  to = kubernetes_manifest.a\n  id = \"x\"\n}\n";
    let scratch = Scratch::with(&format!("{}\n{moved}\n{import}", config_map("a", "1")));
    scratch.write("infra/override.tf", config_map("a", "2"));
    scratch.convert(&[]).exits(0);
    hand_over(&scratch);
    assert_eq!(scratch.read("infra/main.tf"), moved);
    assert!(!scratch.exists("infra/override.tf"));
}

#[test]
fn state_rm_writes_a_key_as_terraform_reads_it() {
    let keyed = config_map("a", "1")
        .replace("  manifest =", "  for_each = toset([\"a$${b}%%{c}\"])\n  manifest =");
    let run = handover(&Scratch::converted(&keyed), &["--state-rm"]).exits(0);
    assert_eq!(run.stdout, "terraform state rm 'kubernetes_manifest.a[\"a$${b}%%{c}\"]'\n");
}
