//! Plants a marker in every kind of secret, and looks for it in every file, format and message.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{MARKER, line_with};
use crate::scratch::{Run, Scratch, URL, config_map};

const CASES: &str = include_str!("planted.txt");
const BASE: &str = r#"
resource "acme_cloud" "c" {}
resource "kubernetes_namespace_v1" "base" {
  metadata { name = "base" }
}
"#;

/// The name and text of each entry of one kind.
fn entries(kind: &str) -> Vec<(&'static str, &'static str)> {
    let all = CASES.split("\n== ").skip(1).filter_map(|entry| entry.split_once('\n'));
    all.filter_map(|(head, text)| Some((head.strip_prefix(kind)?.strip_prefix(": ")?, text)))
        .collect()
}

fn release(number: usize, argument: &str) -> String {
    let repository = if argument.starts_with("repository =") {
        ""
    } else {
        "repository = \"https://charts.example.com\""
    };
    let argument = argument.replace("\\n ", "\n ").replace("\\n}", "\n}");
    format!(
        "resource \"helm_release\" \"r{number}\" {{\nname = \"r{number}\"\nchart = \"c\"\n{repository}\n{argument}\n}}"
    )
}

fn files<'t>(texts: &[&'t str], secret: &str) -> BTreeMap<&'t str, String> {
    let mut files = BTreeMap::from([("main.tf", BASE.to_owned())]);
    let mut number = 0;
    for (entry, text) in texts.iter().enumerate() {
        // One of its own, so that no entry's variable is fixed by another entry.
        let live = format!("variable \"live{entry}\" {{ default = \"a\" }}\n");
        *files.entry("main.tf").or_default() += &live;
        let mut path = "main.tf";
        for line in text.lines() {
            number += 1;
            let line = match line.split_once(' ') {
                Some(("--", next)) => {
                    path = next;
                    continue;
                }
                Some(("VALUE", value)) => config_map(&format!("v{number}"), value),
                Some(("RELEASE", argument)) => release(number, argument),
                _ => line.to_owned(),
            };
            let line = line.replace("var.live", &format!("var.live{entry}"));
            let line = line.replace("MARKER64", &BASE64_STANDARD.encode(secret));
            *files.entry(path).or_default() += &(line.replace("MARKER", secret) + "\n");
        }
    }
    files
}

fn may_fail(name: &str) -> bool {
    ["error", "fail", "missing", "List", "names"].iter().any(|word| name.contains(word))
}

/// Converts in each mode, then changes the secret and an object, and runs the `later` commands.
/// Those run with `values`, in which a secret gets furthest.
fn check(name: &str, texts: &[&str], later: &[&[&str]]) {
    let scratch = Scratch::new();
    let mut before = files(texts, MARKER);
    let [flags, environment] = ["flags", "env"].map(|it| before.remove(it).unwrap_or_default());
    for (path, text) in &before {
        scratch.write(&format!("infra/{path}"), text);
    }
    scratch.git(&["init", "--quiet", "--initial-branch=main"]);
    let run = |out: &str, words: &[&str]| {
        let mut command = scratch.command(words);
        command.envs(environment.lines().filter_map(|line| line.split_once('=')));
        let run = Run::of(command.args(["-o", out]));
        for text in [&run.stdout, &run.stderr] {
            assert_eq!(line_with(MARKER, text), None, "{name}: {words:?}");
        }
        run.never_says("panicked").never_says("secret-leak")
    };
    for mode in ["keep", "external-secrets", "values"] {
        let mut convert = vec!["convert", "infra", "--keep-going", "--secrets", mode];
        convert.extend(flags.lines());
        if !flags.contains("--repo-url") {
            convert.extend(["--repo-url", URL]);
        }
        let status = run(mode, &convert).status;
        assert!(status == Some(0) || (may_fail(name) && status == Some(1)), "{name}: {status:?}");
        for (path, text) in scratch.tree(mode) {
            assert_eq!(
                line_with(MARKER, &format!("{path}\n{text}")),
                None,
                "{name}: {mode}/{path}"
            );
        }
        // An error that ends the conversion comes before any mode counts.
        if !scratch.exists(&format!("{mode}/tf2argo.toml")) {
            run(mode, &[&convert[..], &["--format=json"]].concat());
            return;
        }
    }
    scratch.commit();
    let after = files(texts, &format!("{MARKER}b"));
    for path in before.keys() {
        scratch.write(&format!("infra/{path}"), &after[path]);
    }
    scratch.replace("infra/main.tf", "name = \"base\"", "name = \"other\"");
    let variables: Vec<&str> = flags.lines().filter(|flag| flag.starts_with("--var=")).collect();
    for words in later {
        run("values", &[words, &variables[..]].concat());
    }
}

/// The JSON of a review has all that its other formats show.
const DIFF: &[&str] = &["diff", "--base=HEAD", "--format=json"];
/// This prints the text as well as the annotations.
const CHECK: &[&str] = &["check", "--format=github"];
const EVERY_FORMAT: &[&[&str]] = &[
    DIFF,
    CHECK,
    &["check", "--format=json"],
    &["diff", "--base=HEAD"],
    &["diff", "--base=HEAD", "--format=markdown"],
];

#[test]
fn no_source_of_a_secret_shows() {
    for (name, source) in entries("sources") {
        let uses = "VALUE local.s\nRELEASE values = [\"a: ${local.s}\"]";
        check(name, &[source, uses], &[DIFF]);
    }
}

/// A secret variable is an unknown to the evaluator, and `sensitive()` gives a known value.
#[test]
fn no_use_of_a_secret_shows() {
    let mut sources = entries("sources");
    sources.retain(|(name, _)| ["sensitive()", "a sensitive default"].contains(name));
    assert_eq!(sources.len(), 2);
    let (failing, sound): (Vec<_>, Vec<_>) =
        entries("uses").into_iter().partition(|(name, _)| may_fail(name));
    for (name, source) in sources {
        let together = [source].into_iter().chain(sound.iter().map(|(_, text)| *text));
        check(name, &together.collect::<Vec<_>>(), EVERY_FORMAT);
        for (name, usage) in &failing {
            check(name, &[source, usage], &[DIFF, CHECK]);
        }
    }
}

#[test]
fn no_secret_shows_in_a_whole_configuration() {
    for (name, text) in entries("whole") {
        check(name, &[text], &[DIFF, CHECK]);
    }
}
