//! Plants a marker in every kind of secret, and looks for it in every file, format and message.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::scratch::{Run, Scratch, URL, config_map};

const CASES: &str = include_str!("secrets.txt");
const MARKER: &str = "zq7marker9xk";
const BASE: &str = r#"
variable "live" { default = "a" }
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
    let (mut files, mut number) = (BTreeMap::from([("main.tf", BASE.to_owned())]), 0);
    for text in texts {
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
            let line = line.replace("MARKER64", &BASE64_STANDARD.encode(secret));
            *files.entry(path).or_default() += &(line.replace("MARKER", secret) + "\n");
        }
    }
    files
}

/// The line that holds the marker: as it is, in capitals, or in base64 at any alignment.
fn leak_in(text: &str) -> Option<&str> {
    let encoded = |padding| BASE64_STANDARD.encode(format!("{padding}{MARKER}"))[4..16].to_owned();
    let forms =
        [MARKER.to_owned(), MARKER.to_uppercase(), encoded(""), encoded("a"), encoded("ab")];
    text.lines().find(|line| forms.iter().any(|form| line.contains(form)))
}

/// Converts and commits, changes the secret and an object, and then checks and compares.
fn check(name: &str, texts: &[&str], mode: &str, formats: &[&str]) {
    let (scratch, mut before) = (Scratch::new(), files(texts, MARKER));
    let [flags, environment] = ["flags", "env"].map(|it| before.remove(it).unwrap_or_default());
    for (path, text) in &before {
        scratch.write(&format!("infra/{path}"), text);
    }
    scratch.commit();
    let run = |words: &[&str]| {
        let mut command = scratch.command(words);
        command.envs(environment.lines().filter_map(|line| line.split_once('=')));
        let run = Run::of(command.args(["-o", "gitops"])).never_says("panicked");
        for text in [&run.stdout, &run.stderr] {
            assert_eq!(leak_in(text), None, "{name}, --secrets {mode}: {words:?}");
        }
        run
    };
    let mut convert = vec!["convert", "infra", "--keep-going", "--secrets", mode];
    convert.extend(flags.lines());
    convert.extend(["--repo-url", URL].iter().filter(|_| !flags.contains("--repo-url")));
    let status = run(&convert).status;
    let may_fail = ["error", "fail", "missing", "List", "names"].iter().any(|it| name.contains(it));
    assert!(status == Some(0) || (may_fail && status == Some(1)), "{name}: {status:?}");
    for (path, text) in scratch.tree("gitops") {
        assert_eq!(leak_in(&format!("{path}\n{text}")), None, "{name}, --secrets {mode}: {path}");
    }
    if formats.is_empty() {
        return;
    }
    scratch.commit();
    let after = files(texts, &format!("{MARKER}b"));
    for path in before.keys() {
        scratch.write(&format!("infra/{path}"), &after[path]);
    }
    scratch.replace("infra/main.tf", "name = \"base\"", "name = \"other\"");
    let variables: Vec<&str> = flags.lines().filter(|flag| flag.starts_with("--var=")).collect();
    for format in formats {
        if *format != "github" {
            run(&[&["diff", "--base", "HEAD", "--format", format], &variables[..]].concat());
        }
        if *format != "markdown" {
            run(&[&["check", "--format", format], &variables[..]].concat());
        }
    }
}

const MODES: [&str; 3] = ["keep", "values", "external-secrets"];
const FORMATS: [&str; 4] = ["text", "json", "github", "markdown"];

#[test]
fn the_search_finds_each_form() {
    for text in ["", "a", "ab"].map(|start| format!("{start}{MARKER}z")) {
        assert!(leak_in(&text).and(leak_in(&BASE64_STANDARD.encode(&text))).is_some());
    }
}

#[test]
fn no_source_of_a_secret_shows() {
    for (name, source) in entries("sources") {
        let uses = "VALUE local.s\nRELEASE values = [\"a: ${local.s}\"]";
        for mode in MODES {
            check(name, &[source, uses], mode, &["json"]);
        }
    }
}

/// A secret variable is an unknown to the evaluator, and `sensitive()` gives a known value.
#[test]
fn no_use_of_a_secret_shows() {
    let mut sources = entries("sources");
    sources.retain(|(name, _)| ["sensitive()", "a sensitive default"].contains(name));
    assert_eq!(sources.len(), 2);
    for (name, usage) in entries("uses") {
        for (_, source) in &sources {
            check(name, &[source, usage], "keep", &[]);
            check(name, &[source, usage], "external-secrets", &[]);
            check(name, &[source, usage], "values", &FORMATS);
        }
    }
}

#[test]
fn no_secret_shows_in_a_whole_configuration() {
    for (name, text) in entries("whole") {
        check(name, &[text], "keep", &["text"]);
        check(name, &[text], "external-secrets", &["markdown"]);
        check(name, &[text], "values", &FORMATS);
    }
}
