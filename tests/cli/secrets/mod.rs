//! Secrets: that none gets out, and that the user can move what only touches one.

mod deciding;
mod guard;
mod outside_git;
mod planted;
mod routed;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::scratch::{Run, Scratch};

const MARKER: &str = "zq7marker9xk";

/// The line that holds a marker: as it is, in capitals, or in base64 at any alignment.
fn line_with<'t>(marker: &str, text: &'t str) -> Option<&'t str> {
    let encoded = |skipped: usize| {
        let bytes = &marker.as_bytes()[skipped..];
        BASE64_STANDARD.encode(&bytes[..bytes.len() / 3 * 3])
    };
    let forms = [marker.to_owned(), marker.to_uppercase(), encoded(0), encoded(1), encoded(2)];
    text.lines().find(|line| forms.iter().any(|form| line.contains(form)))
}

/// A repository that ignores var files, `secrets/` and `.env`.
fn repository(terraform: &str) -> Scratch {
    let scratch = Scratch::with(terraform);
    scratch.write(".gitignore", "*.tfvars\nsecrets/\n.env\n");
    scratch.git(&["init", "--quiet", "--initial-branch=main"]);
    scratch
}

/// A release of a remote chart, with further arguments.
fn release(name: &str, arguments: &str) -> String {
    format!(
        "resource \"helm_release\" \"{name}\" {{\nname = \"{name}\"\nchart = \"c\"\nversion = \
         \"1.0.0\"\nrepository = \"https://charts.example.com\"\n{arguments}\n}}\n"
    )
}

fn secret(name: &str, data: &str) -> String {
    format!(
        "resource \"kubernetes_secret_v1\" \"{name}\" {{\nmetadata {{ name = \"{name}\" }}\ndata = \
         {data}\n}}\n"
    )
}

fn output(scratch: &Scratch) -> String {
    scratch.tree("gitops").into_values().collect()
}

#[track_caller]
fn shows_no_marker(run: Run) -> Run {
    for text in [&run.stdout, &run.stderr] {
        assert_eq!(line_with(MARKER, text), None);
    }
    run.never_says("secret-leak")
}

#[track_caller]
fn holds_no_marker(scratch: &Scratch) {
    assert_eq!(line_with(MARKER, &output(scratch)), None);
}

#[test]
fn the_search_finds_each_form() {
    for text in ["", "a", "ab"].map(|start| format!("{start}{MARKER}z")) {
        let encoded = BASE64_STANDARD.encode(&text);
        assert!(line_with(MARKER, &text).and(line_with(MARKER, &encoded)).is_some());
    }
}
