//! The commands on an output with several roots.

use super::{SETTINGS, charts, repository, statuses};
use crate::scratch::{Scratch, config_map};

fn two_roots() -> Scratch {
    let scratch = repository(&[("a", &config_map("a", "1")), ("team/b", &config_map("b", "1"))]);
    scratch.convert(&["--all"]).exits(0);
    scratch.commit();
    scratch
}

#[test]
fn a_root_that_fails_hides_no_other() {
    let scratch = two_roots();
    let before = scratch.tree("gitops");
    scratch.append("infra/a/main.tf", "resource {");
    scratch.write("infra/team/b/main.tf", config_map("b", "\"new\""));
    let run = scratch.convert(&["--format", "json"]).exits(1);
    assert_eq!(statuses(&run), ["team/b kubernetes_manifest.b: converted"]);
    assert_eq!(run.json()["diagnostics"][0]["root"], "a");
    assert_eq!(scratch.tree("gitops"), before);

    let first = scratch.tree("gitops/roots/a");
    scratch.convert(&["--keep-going"]).exits(1).says("has errors");
    assert!(charts(&scratch, "team-b").contains("new"));
    assert_eq!(scratch.tree("gitops/roots/a"), first);
    scratch.run(&["check", "-o", "gitops", "--root", "team"]).exits(0);
}

#[test]
fn check_and_diff_can_be_narrowed() {
    let scratch = two_roots();
    scratch.write("infra/team/b/main.tf", config_map("b", "\"new\""));
    let run = |words: &[&str]| scratch.run(&[words, &["-o", "gitops"]].concat());
    scratch.check().exits(1).says("gitops/roots/team-b/charts");
    run(&["check", "--root", "a"]).exits(0);
    run(&["check", "--root", "infra/team/b"]).exits(1);
    run(&["check", "--root", "tem/b"]).exits(2).says("did you mean `team/b`");
    scratch.run(&["check", "-o", "gitops/roots/team-b"]).exits(1);
    run(&["diff", "--base", "HEAD"]).exits(0).says("ConfigMap web/b").never_says("web/a");
    run(&["diff", "--base", "HEAD", "--root", "a"]).exits(0).says("No object changes");
}

#[test]
fn diff_sees_an_object_go_from_one_root_to_another() {
    let scratch = two_roots();
    scratch.write("infra/a/main.tf", config_map("other", "1"));
    scratch.append("infra/team/b/main.tf", &config_map("a", "1"));
    let review =
        scratch.run(&["diff", "-o", "gitops", "--base", "HEAD", "--format", "json"]).json();
    assert_eq!(review["dangerous"][0]["risk"], "application-change", "{review:#}");
}

#[test]
fn a_hand_edit_in_a_root_is_not_lost() {
    let scratch = two_roots();
    scratch.append("gitops/roots/a/root.yaml", "# mine\n");
    scratch.convert(&[]).exits(1).says("edited by hand");
    scratch.convert(&["--force"]).exits(0);
    scratch.check().exits(0);
}

#[test]
fn roots_are_handed_over_one_after_another_and_then_retire() {
    let scratch = two_roots();
    scratch.run(&["handover", "-o", "gitops", "--root", "a", "--write"]).exits(0);
    assert!(scratch.read("infra/a/tf2argo.tf").contains("\"a-root\""));
    assert!(!scratch.exists("infra/team/b/tf2argo.tf"));
    assert!(scratch.read("gitops/README.md").contains("| handed over |"));
    scratch.check().exits(0);
    scratch.commit();

    scratch.run(&["handover", "infra", "-o", "gitops", "--write"]).exits(0);
    assert!(scratch.read("infra/team/b/tf2argo.tf").contains("\"team-b-root\""));
    scratch.check().exits(0);

    let files = scratch.tree("gitops/roots/a");
    scratch.append(SETTINGS, "[roots.a]\nretired = true\n");
    scratch.convert(&[]).exits(1).says("its bootstrap still installs");
    std::fs::remove_dir_all(scratch.path("infra/a")).unwrap();
    scratch.convert(&[]).exits(0);
    assert_eq!(scratch.tree("gitops/roots/a"), files);
    let started = scratch.read("gitops/apps/roots.yaml");
    assert!(started.contains("a-root") && !started.contains("team-b-root"), "{started}");

    scratch.replace(SETTINGS, "retired = true", "");
    scratch.convert(&["--force"]).exits(1).says("its bootstrap is no longer found");
    assert_eq!(scratch.tree("gitops/roots/a"), files);
}
