//! Whole conversions: each folder of `tests/snapshots`, whose README describes a case.

mod case;
mod outcome;
mod transcript;

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use snapbox::assert::DEFAULT_ACTION_ENV;
use snapbox::{Assert, Data};

use case::Case;
use outcome::Outcome;

/// The other cases show what they share with this one only where it differs.
const BASELINE: &str = "baseline";
const EXPECTED: &str = "expected.snap";

fn folders(top: &Path, wanted: &str) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for entry in fs::read_dir(top).unwrap() {
        let entry = entry.unwrap();
        if entry.path().is_dir() && entry.file_name().to_string_lossy().contains(wanted) {
            folders.push(entry.path());
        }
    }
    folders.sort();
    folders
}

fn complaints(folder: &Path, baseline: &Outcome) -> Vec<String> {
    let case = Case::read(folder);
    let outcome = Outcome::of(&case);
    let mut complaints = case.expect.unmet_by(&outcome);

    let shared = if folder.ends_with(BASELINE) { None } else { Some(&baseline.output) };
    let actual = transcript::of(&outcome, shared);
    let expected = Data::read_from(&folder.join(EXPECTED), None).raw();
    let assert = Assert::new().action_env(DEFAULT_ACTION_ENV);
    if let Err(difference) = assert.try_eq(None, actual.into(), expected) {
        complaints.push(difference.to_string());
    }

    let name = folder.file_name().unwrap().display();
    complaints.iter().map(|complaint| format!("{name}: {complaint}")).collect()
}

#[test]
fn every_case_gives_its_expected_output() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/snapshots");
    let wanted = std::env::var("CASE").unwrap_or_default();
    let folders = folders(&top, &wanted);
    assert!(!folders.is_empty(), "no case has `{wanted}` in its name");

    let baseline = Outcome::of(&Case::read(&top.join(BASELINE)));
    let complaints: Vec<String> =
        folders.par_iter().flat_map(|folder| complaints(folder, &baseline)).collect();
    assert!(complaints.is_empty(), "\n{}", complaints.join("\n"));
}
