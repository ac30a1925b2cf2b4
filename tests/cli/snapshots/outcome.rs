//! Runs a case in a scratch repository, and gathers all that it said and wrote.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;

use serde_json::Value as Json;

use super::EXPECTED;
use super::case::{CASE_FILE, Case};
use crate::scratch::{Run, Scratch, URL};

pub type Tree = BTreeMap<String, String>;

/// A state by this name is taken away before `check`, which must do without it.
const STATE: &str = "infra/state.json";

#[derive(Default)]
pub struct Outcome {
    /// Of the last command.
    pub status: Option<i32>,
    /// Each command, with what it printed.
    pub messages: String,
    /// What `convert --format json` printed. The next three fields come from it.
    pub json: String,
    /// `CODE LINE: MESSAGE`.
    pub diagnostics: Vec<String>,
    /// `KEY = SOURCE`.
    pub required: Vec<String>,
    /// Each address, and what became of it.
    pub resources: Vec<(String, String)>,
    pub failed_check: Option<String>,
    /// The files of `gitops/`.
    pub output: Tree,
    /// The files of `infra/` that were changed or added.
    pub edited: Tree,
    pub deleted: Vec<String>,
}

impl Outcome {
    pub fn of(case: &Case) -> Self {
        let scratch = prepared(case);
        let before = scratch.tree("infra");
        let dir = case.dir.as_ref().map_or("infra".to_owned(), |dir| format!("infra/{dir}"));
        let mut convert = vec!["convert", &dir, "-o", "gitops", "--repo-url", URL];
        if !case.flags.iter().any(|flag| flag == "--name") {
            convert.extend(["--name", "platform"]);
        }
        convert.extend(case.flags.iter().map(String::as_str));
        let run = |words: &[&str]| Run::of(scratch.command(words).envs(&case.env));

        let mut outcome = Self::default();
        outcome.record(&convert, &run(&convert));
        convert.extend(["--format", "json"]);
        outcome.read_json(run(&convert).stdout);
        if outcome.status == Some(0) {
            outcome.failed_check = failed_check(&scratch, case);
        }
        for command in &case.then {
            let words: Vec<&str> = command.iter().map(String::as_str).collect();
            if scratch.exists("gitops") {
                scratch.commit();
            }
            outcome.record(&words, &run(&words));
        }

        outcome.messages = outcome.messages.replace(&scratch.top(), "[SCRATCH]");
        outcome.output = scratch.tree("gitops");
        outcome.edited = scratch.tree("infra");
        outcome.deleted =
            before.keys().filter(|path| !outcome.edited.contains_key(*path)).cloned().collect();
        outcome.edited.retain(|path, text| before.get(path) != Some(text));
        outcome
    }

    pub fn written(&self) -> impl Iterator<Item = (&String, &String)> {
        self.output.iter().chain(&self.edited)
    }

    fn record(&mut self, words: &[&str], run: &Run) {
        self.status = run.status;
        let status = run.status.map_or("a signal".to_owned(), |status| status.to_string());
        let command = words.join(" ");
        let printed = format!("{}{}", run.stderr, run.stdout);
        writeln!(self.messages, "$ tf2argo {command}\n{printed}[exit: {status}]\n").unwrap();
    }

    fn read_json(&mut self, printed: String) {
        let document: Json = serde_json::from_str(&printed).unwrap_or_default();
        self.json = printed;
        let items = |key: &str| document[key].as_array().into_iter().flatten();
        let text = |item: &Json, key: &str| item[key].as_str().unwrap_or_default().to_owned();
        for item in items("diagnostics") {
            let line = item["line"].as_u64().unwrap_or(0);
            let said = format!("{} {line}: {}", text(item, "code"), text(item, "message"));
            self.diagnostics.push(said);
        }
        for item in items("values").filter(|item| item["required"] == true) {
            self.required.push(format!("{} = {}", text(item, "key"), text(item, "source")));
        }
        for item in items("resources") {
            let detail = if item["reason"].is_string() {
                text(item, "reason")
            } else {
                format!("{}, wave {}.", text(item, "application"), item["wave"])
            };
            let fate = format!("{}: {detail}", text(item, "status"));
            self.resources.push((text(item, "address"), fate));
        }
    }
}

fn prepared(case: &Case) -> Scratch {
    let scratch = Scratch::new();
    scratch.copy(&case.folder, "infra");
    for own in [CASE_FILE, EXPECTED] {
        if scratch.exists(&format!("infra/{own}")) {
            fs::remove_file(scratch.path("infra").join(own)).unwrap();
        }
    }
    if let Some(settings) = &case.settings {
        scratch.write("gitops/tf2argo.toml", format!("format_version = 1\n{settings}"));
    }
    scratch.commit();
    scratch
}

fn failed_check(scratch: &Scratch, case: &Case) -> Option<String> {
    let has_state = scratch.exists(STATE);
    if has_state {
        fs::rename(scratch.path(STATE), scratch.path("state")).unwrap();
    }
    let check = Run::of(scratch.command(&["check", "-o", "gitops"]).envs(&case.env));
    if has_state {
        fs::rename(scratch.path("state"), scratch.path(STATE)).unwrap();
    }
    (check.status != Some(0)).then(|| check.stderr + &check.stdout)
}
