//! Adds up what the conversions reported.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use regex::Regex;
use serde_json::Value as Json;

type Tally = BTreeMap<String, usize>;

#[derive(Default)]
pub struct Figures {
    crashes: Vec<String>,
    hangs: Vec<String>,
    exits: Tally,
    /// Each root that did not exit 0, with its first error.
    refused: Vec<String>,
    /// Resource blocks by status.
    blocks: Tally,
    causes: Tally,
    warnings: Tally,
    charts: usize,
    bad_charts: Vec<String>,
}

impl Figures {
    pub fn add_crash(&mut self, root: String) {
        self.crashes.push(root);
    }

    pub fn add_hang(&mut self, root: String) {
        self.hangs.push(root);
    }

    pub fn add_report(&mut self, root: &str, status: i32, report: &Json) {
        count(&mut self.exits, &format!("exit {status}"));
        let (errors, warnings): (Vec<_>, Vec<_>) =
            items(report, "diagnostics").partition(|it| it["severity"] == "error");
        self.refused.extend(errors.first().map(|it| format!("{root}: {}", text(it, "message"))));
        for warning in warnings {
            count(&mut self.warnings, text(warning, "code"));
        }
        let keys = Regex::new(r#"\[("(\\.|[^"\\])*"|[^\]]*)\]"#).ok();
        let mut seen = BTreeSet::new();
        for resource in items(report, "resources") {
            let address = text(resource, "address");
            if !seen.insert(keys.as_ref().map(|keys| keys.replace_all(address, ""))) {
                continue;
            }
            count(&mut self.blocks, text(resource, "status"));
            if resource["status"] == "kept" {
                count(&mut self.causes, &kind_of_cause(text(resource, "reason")));
            }
        }
    }

    pub fn add_chart(&mut self, title: &str, checked: Result<()>) {
        self.charts += 1;
        self.bad_charts.extend(checked.err().map(|error| format!("{title}: {error:#}")));
    }

    pub fn is_sound(&self) -> bool {
        self.crashes.is_empty() && self.hangs.is_empty() && self.bad_charts.is_empty()
    }

    pub fn print(&self) {
        print_list("Panics and other crashes", &self.crashes);
        print_list("Hangs", &self.hangs);
        print_tally("Roots", &self.exits);
        print_list("Roots with an error", &self.refused);
        print_tally("Kubernetes resource blocks (not instances) in roots that load", &self.blocks);
        print_tally("Kept blocks", &self.causes);
        print_tally("Warnings", &self.warnings);
        println!(
            "Charts given to `helm template` 3 and 4 and `helm lint --strict`: {}",
            self.charts
        );
        print_list("Charts that Helm refused", &self.bad_charts);
    }
}

pub fn items<'j>(report: &'j Json, key: &str) -> impl Iterator<Item = &'j Json> + use<'j> {
    report[key].as_array().into_iter().flatten()
}

pub fn text<'j>(object: &'j Json, key: &str) -> &'j str {
    object[key].as_str().unwrap_or_default()
}

/// Without the way forward, and without the names that one root has.
fn kind_of_cause(reason: &str) -> String {
    let cause = reason.split(';').next().unwrap_or_default();
    let Some((what, awaited)) = cause.split_once(" waits on ") else { return cause.to_owned() };
    let kind = match awaited.split('.').next() {
        Some("var") => "a variable with no value",
        Some("terraform") => "the workspace",
        _ => "a data source, a cloud resource or a module that is not installed",
    };
    format!("{what} waits on {kind}")
}

fn count(tally: &mut Tally, key: &str) {
    *tally.entry(key.to_owned()).or_default() += 1;
}

fn print_list(title: &str, lines: &[String]) {
    println!("{title}: {}", lines.len());
    for line in lines {
        println!("  {line}");
    }
}

fn print_tally(title: &str, tally: &Tally) {
    let total: usize = tally.values().sum();
    println!("{title}: {total}");
    let mut rows: Vec<_> = tally.iter().collect();
    rows.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    for (key, count) in rows {
        let tenths = count * 1000 / total;
        println!("{count:6} {:4}.{}%  {key}", tenths / 10, tenths % 10);
    }
}
