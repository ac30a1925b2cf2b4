//! Takes each repository as a new user would: all its roots, with no flags, up to `handover`.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use regex::Regex;
use serde_json::Value as Json;

use super::SECONDS;
use super::figures::{items, text};
use super::readability::Readability;
use crate::harness::entries;
use crate::process::{Outcome, Run};

/// A whole repository may have a hundred roots.
const SECONDS_FOR_ALL: u64 = 10 * SECONDS;

/// The roots or repositories that ended in each way.
type Endings = BTreeMap<String, Vec<String>>;

struct Survey<'a> {
    tf2argo: &'a Path,
    /// Names in backticks, and addresses.
    particulars: Regex,
    whole: Endings,
    conversions: Endings,
    handovers: Endings,
    broken: Vec<String>,
    readability: Readability,
}

/// `checkouts` holds each repository as `OWNER+NAME`. Nothing is written to them.
pub fn run(tf2argo: &Path, checkouts: &Path, repositories: &[&str]) -> Result<()> {
    let mut survey = Survey {
        tf2argo,
        particulars: Regex::new(r"`[^`]*`|\b[\w-]+(\.[\w-]+)+")?,
        whole: Endings::new(),
        conversions: Endings::new(),
        handovers: Endings::new(),
        broken: Vec::new(),
        readability: Readability::default(),
    };
    for repository in repositories {
        let checkout = checkouts.join(repository.replace('/', "+"));
        ensure!(checkout.is_dir(), "check out {repository} in {}", checkout.display());
        for root in survey.whole_repository(repository, &checkout)? {
            survey.one_root(&format!("{repository} {root}"), &checkout.join(&root))?;
        }
    }
    print("Repositories, with `convert --all --keep-going`", &survey.whole);
    print("Their roots, each with `convert` and no flag", &survey.conversions);
    print("Those in which something moves, with `handover`", &survey.handovers);
    survey.readability.print();
    ensure!(survey.readability.is_sound(), "too many lines or names are long");
    ensure!(survey.broken.is_empty(), "these crashed or hung: {}", survey.broken.join(", "));
    Ok(())
}

impl Survey<'_> {
    /// Gives its roots.
    fn whole_repository(&mut self, name: &str, checkout: &Path) -> Result<Vec<String>> {
        let out = tempfile::tempdir()?;
        let mut command = self.convert(checkout, out.path());
        command.args(["--all", "--keep-going"]);
        let Some(outcome) = self.outcome(name, &mut command, SECONDS_FOR_ALL)? else {
            return Ok(Vec::new());
        };
        let report: Json = serde_json::from_str(&outcome.stdout).unwrap_or_default();
        let ending = if outcome.status == Some(0) {
            "every root converts".to_owned()
        } else if out.path().join("README.md").exists() {
            "written without the roots or resources that fail".to_owned()
        } else {
            let between_roots = errors(&report).find(|error| error["root"].is_null());
            let error = between_roots.or_else(|| errors(&report).next());
            format!("nothing written: {}", error.map_or("no report", |it| text(it, "code")))
        };
        self.whole.entry(ending).or_default().push(name.to_owned());
        Ok(items(&report, "roots").map(|root| text(root, "path").to_owned()).collect())
    }

    fn one_root(&mut self, name: &str, root: &Path) -> Result<()> {
        let out = tempfile::tempdir()?;
        let mut command = self.convert(root, out.path());
        let Some(outcome) = self.outcome(name, &mut command, SECONDS)? else { return Ok(()) };
        let report: Json = serde_json::from_str(&outcome.stdout).context(name.to_owned())?;
        let moves = items(&report, "resources").any(|it| it["status"] == "converted");
        let failure = errors(&report).next().map(|it| format!("error[{}]", text(it, "code")));
        let can_go_on = moves && failure.is_none();
        let ending = if moves { "converts" } else { "converts, and keeps every resource" };
        let ending = failure.unwrap_or_else(|| ending.to_owned());
        self.conversions.entry(ending).or_default().push(name.to_owned());
        if !can_go_on {
            return Ok(());
        }
        self.readability.add_report(&report);
        let libraries = entries(&out.path().join("libraries"))?;
        for chart in super::charts::find(out.path())?.into_iter().chain(libraries) {
            self.readability.add_chart(&chart)?;
        }

        let mut command = Command::new(self.tf2argo);
        command.arg("handover").arg("--out").arg(out.path());
        let Some(outcome) = self.outcome(name, &mut command, SECONDS)? else { return Ok(()) };
        let ending = match outcome.stderr.lines().find(|line| line.starts_with("error")) {
            _ if outcome.status == Some(0) => "accepted".to_owned(),
            error => self.particulars.replace_all(error.unwrap_or("refused"), "…").into_owned(),
        };
        self.handovers.entry(ending).or_default().push(name.to_owned());
        Ok(())
    }

    fn convert(&self, source: &Path, out: &Path) -> Command {
        let mut command = Command::new(self.tf2argo);
        command.arg("convert").arg(source).arg("--out").arg(out);
        command.args(["--format=json", "--repo-url=https://git.example.com/corpus.git"]);
        command
    }

    /// `None` after a crash or a hang.
    fn outcome(
        &mut self,
        name: &str,
        command: &mut Command,
        seconds: u64,
    ) -> Result<Option<Outcome>> {
        let outcome = command.outcome_within(seconds, "")?;
        let outcome = outcome.filter(|it| matches!(it.status, Some(0..=2)));
        if outcome.is_none() {
            self.broken.push(name.to_owned());
        }
        Ok(outcome)
    }
}

fn errors(report: &Json) -> impl Iterator<Item = &Json> {
    items(report, "diagnostics").filter(|it| it["severity"] == "error")
}

/// Names the members of every ending but the commonest.
fn print(title: &str, endings: &Endings) {
    let total: usize = endings.values().map(Vec::len).sum();
    println!("{title}: {total}");
    let mut rows: Vec<_> = endings.iter().collect();
    rows.sort_by_key(|(_, names)| std::cmp::Reverse(names.len()));
    for (rank, (ending, names)) in rows.into_iter().enumerate() {
        let tenths = names.len() * 1000 / total;
        println!("{:6} {:4}.{}%  {ending}", names.len(), tenths / 10, tenths % 10);
        for name in names.iter().take(if rank == 0 { 0 } else { usize::MAX }) {
            println!("{:17}{name}", "");
        }
    }
}
