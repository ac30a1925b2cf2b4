//! Real configurations with a few words changed must give a result or an error, never a panic.

use std::path::Path;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use regex::Regex;

use crate::base::files::{Custody, Memory};
use crate::convert::history::History;
use crate::convert::plan::{SecretMode, Settings};
use crate::convert::{Request, convert};
use crate::terraform::terragrunt::Surroundings;

const CASES: [&str; 5] =
    ["crds-first", "helm-values", "live-values", "modules-and-files", "operator"];
const AWKWARD: [&str; 16] = [
    "null",
    "[]",
    "{}",
    "\"\"",
    "-1",
    "0.5",
    "true",
    "[null]",
    "{ a = null }",
    "\"é{{\\n\"",
    "timestamp()",
    "jsondecode(uuid())",
    "sensitive(\"a\")",
    "sensitive({})",
    "(uuid() == \"\" ? null : [])",
    "toset([uuid()])",
];
/// A string, a number or a reference.
static TERM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:= |\(|\[)("[^"\n]*"|[0-9]+|(?:var|local|each)\.[\w.]+)"#).unwrap()
});

fn files_of(case: &str) -> Vec<(String, String)> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(case);
    let entries = walkdir::WalkDir::new(&top).sort_by_file_name().into_iter().flatten();
    let read = |path: &Path| {
        let name = path.strip_prefix(&top).ok()?.to_string_lossy().replace('\\', "/");
        Some((name, std::fs::read_to_string(path).ok()?))
    };
    entries.filter_map(|entry| read(entry.path())).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: proptest::test_runner::RngSeed::Fixed(9),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_change_gives_a_result_or_an_error(
        case in proptest::sample::select(&CASES[..]),
        changes in proptest::collection::vec(any::<(Index, Index, bool)>(), 1..4),
    ) {
        let mut files = files_of(case);
        let (_, text) = files.iter_mut().find(|(path, _)| path == "main.tf").unwrap();
        for (place, new, is_awkward) in changes {
            let terms: Vec<_> = TERM.captures_iter(text).filter_map(|it| it.get(1)).collect();
            let new = if is_awkward { *new.get(&AWKWARD) } else { new.get(&terms).as_str() };
let range = place.get(&terms).range();
let new = new.to_owned();
            text.replace_range(range, &new);
        }
        let files = Memory::new(files.iter().map(|(path, text)| (path.as_str(), text.as_str())));
        let settings = Settings { secrets: SecretMode::Values, ..Settings::default() };
        let history = &History::default();
        let result = convert(&Request { files: &files, settings: &settings, history, surroundings: Surroundings::default(), states: None, custody: &|_| Custody::InGit });
        let has_error = result.diagnostics.iter().any(crate::base::diagnostic::Diagnostic::is_error);
        prop_assert!(has_error || !result.rendered.files.is_empty());
    }
}
