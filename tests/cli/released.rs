//! Repositories as a released version left them, in `tests/released`. They are never regenerated.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use regex::Regex;
use serde_json::Value as Json;

use crate::scratch::Scratch;

/// The Applications that the output defines, each as `FILE: NAME`. Live clusters know them by name.
fn applications(scratch: &Scratch) -> BTreeSet<String> {
    let name = Regex::new(r"kind: Application\nmetadata:\n  name: (.+)").unwrap();
    let mut found = BTreeSet::new();
    for (path, text) in scratch.tree("gitops") {
        for captures in name.captures_iter(&text) {
            found.insert(format!("{path}: {}", &captures[1]));
        }
    }
    found
}

fn handed_over_files(scratch: &Scratch) -> Vec<String> {
    let lock: Json = serde_json::from_str(&scratch.read("gitops/tf2argo.lock")).unwrap();
    let mut files = Vec::new();
    for (_, block) in lock["handed_over"].as_object().into_iter().flatten() {
        for file in block["files"].as_array().unwrap() {
            files.push(format!("gitops/{}", file.as_str().unwrap()));
        }
    }
    files
}

fn still_works(stage: &str) {
    let release = r#"resource "helm_release" "tf2argo" \{\n +name += "tf2argo"\n"#;
    let release = Regex::new(release).unwrap();
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released");
    let versions = fs::read_dir(top).unwrap().map(|entry| entry.unwrap().path());
    let versions: Vec<_> = versions.filter(|path| path.is_dir()).collect();
    assert!(!versions.is_empty());
    for version in versions {
        let scratch = Scratch::new();
        scratch.copy(&version.join(stage), ".");
        scratch.commit();
        let names = applications(&scratch);
        assert!(names.len() > 1, "{names:?}");
        let terraform = scratch.tree("infra");
        let handed_over = handed_over_files(&scratch);
        assert_eq!(!handed_over.is_empty(), scratch.exists("infra/tf2argo_removed.tf"));
        let texts = || handed_over.iter().map(|file| scratch.read(file)).collect::<Vec<_>>();
        let before = texts();

        scratch.run(&["convert", "-o", "gitops"]).exits(0);
        scratch.check().exits(0);
        assert_eq!(applications(&scratch), names);
        assert_eq!(texts(), before);
        assert_eq!(scratch.tree("infra"), terraform);

        // Under another name, Helm would uninstall the release that holds the root Application.
        scratch.commit();
        scratch.run(&["handover", "-o", "gitops", "--write"]).exits(0);
        let bootstrap = scratch.read("infra/tf2argo.tf");
        assert!(release.is_match(&bootstrap), "{bootstrap}");
        assert_eq!(applications(&scratch), names);
        assert_eq!(texts(), before);
        scratch.check().exits(0);
    }
}

#[test]
fn a_converted_root_still_works() {
    still_works("converted");
}

#[test]
fn a_root_converted_with_a_state_still_works_without_it() {
    still_works("from-state");
}

#[test]
fn a_bootstrapped_root_still_works() {
    still_works("bootstrapped");
}

#[test]
fn a_root_that_is_partly_handed_over_still_works() {
    still_works("first-round");
}

#[test]
fn a_root_that_is_handed_over_still_works() {
    still_works("handed-over");
}
