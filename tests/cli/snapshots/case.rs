//! A case's `case.toml`: how to run it, and what must hold whatever its snapshot says.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::outcome::Outcome;

pub const CASE_FILE: &str = "case.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    #[serde(skip)]
    pub folder: PathBuf,
    pub dir: Option<String>,
    pub flags: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub settings: Option<String>,
    pub then: Vec<Vec<String>>,
    pub expect: Expectations,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expectations {
    status: i32,
    diagnostics: Option<Vec<String>>,
    required: Option<Vec<String>>,
    resources: BTreeMap<String, String>,
    files: BTreeMap<String, Vec<String>>,
    says: Vec<String>,
    never: Vec<String>,
}

impl Case {
    pub fn read(folder: &Path) -> Self {
        let file = folder.join(CASE_FILE);
        let mut case = Self::default();
        if file.exists() {
            let text = fs::read_to_string(&file).unwrap();
            case =
                toml::from_str(&text).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        }
        Self { folder: folder.to_owned(), ..case }
    }
}

impl Expectations {
    pub fn unmet_by(&self, outcome: &Outcome) -> Vec<String> {
        let mut unmet = Vec::new();
        if outcome.status != Some(self.status) {
            unmet.push(format!("the status is not {}:\n{}", self.status, outcome.messages));
        }
        if let Some(complaint) = &outcome.failed_check {
            unmet.push(format!("`check` fails on a fresh output:\n{complaint}"));
        }
        if let Some(parts) = &self.diagnostics
            && !each_holds(&outcome.diagnostics, parts)
        {
            unmet.push(format!("the diagnostics are {:#?}, not {parts:#?}", outcome.diagnostics));
        }
        if let Some(required) = &self.required
            && outcome.required != *required
        {
            unmet.push(format!("it requires {:#?}, not {required:#?}", outcome.required));
        }
        for (address, part) in &self.resources {
            let fate = outcome.resources.iter().find(|(it, _)| it == address);
            if !fate.is_some_and(|(_, fate)| fate.contains(part)) {
                unmet.push(format!("{address} is not `{part}` in {:#?}", outcome.resources));
            }
        }
        for (end, parts) in &self.files {
            unmet.extend(missing_from_file(outcome, end, parts));
        }
        for part in &self.says {
            if !outcome.messages.contains(part) {
                unmet.push(format!("no `{part}` in:\n{}", outcome.messages));
            }
        }
        for part in &self.never {
            unmet.extend(appearances(outcome, part));
        }
        unmet
    }
}

fn each_holds(lines: &[String], parts: &[String]) -> bool {
    lines.len() == parts.len() && lines.iter().zip(parts).all(|(line, part)| line.contains(part))
}

fn missing_from_file(outcome: &Outcome, end: &str, parts: &[String]) -> Vec<String> {
    let found: Vec<_> = outcome.written().filter(|(path, _)| path.ends_with(end)).collect();
    let [(path, text)] = found[..] else {
        return vec![format!("{} written files end in `{end}`", found.len())];
    };
    let missing = parts.iter().filter(|part| !text.contains(*part));
    missing.map(|part| format!("no `{part}` in {path}:\n{text}")).collect()
}

fn appearances(outcome: &Outcome, part: &str) -> Vec<String> {
    let mut appearances = Vec::new();
    for (path, text) in outcome.written() {
        if text.contains(part) {
            appearances.push(format!("`{part}` is in {path}"));
        }
    }
    if outcome.messages.contains(part) || outcome.json.contains(part) {
        appearances.push(format!("`{part}` is in a message"));
    }
    appearances
}
