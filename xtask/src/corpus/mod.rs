//! Converts public Terraform roots, and prints how that went.

mod charts;
mod figures;
mod readability;
mod repositories;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value as Json;

use crate::lab::Tools;
use crate::process::Run;
use figures::Figures;

const ROOTS: &str = include_str!("../../corpus.tsv");
/// A conversion that takes longer counts as a hang.
const SECONDS: u64 = 60;

struct Root {
    repository: &'static str,
    commit: &'static str,
    path: &'static str,
    var_file: Option<&'static str>,
    /// By the key of a required value.
    stand_ins: Json,
}

/// `checkouts` holds each repository as `OWNER+NAME`.
pub fn run(checkouts: &Path) -> Result<()> {
    listed_roots(checkouts)?;
    whole_repositories(checkouts)
}

pub fn whole_repositories(checkouts: &Path) -> Result<()> {
    let roots = ROOTS.lines().filter(|line| !line.starts_with('#')).filter_map(Root::parse);
    let names: BTreeSet<&str> = roots.map(|root| root.repository).collect();
    repositories::run(&crate::e2e::binary()?, checkouts, &Vec::from_iter(names))
}

pub fn listed_roots(checkouts: &Path) -> Result<()> {
    let tools = Tools::install()?;
    let tf2argo = crate::e2e::binary()?;
    let mut figures = Figures::default();
    for line in ROOTS.lines().filter(|line| !line.starts_with('#')) {
        let root = Root::parse(line).with_context(|| format!("corpus.tsv has the line {line}"))?;
        let name = format!("{} {}", root.repository, root.path);
        let out = tempfile::tempdir()?;
        let mut convert = root.conversion(&tf2argo, checkouts, out.path())?;
        let Some(outcome) = convert.outcome_within(SECONDS, "")? else {
            figures.add_hang(name);
            continue;
        };
        let report = serde_json::from_str::<Json>(&outcome.stdout).ok();
        let (Some(status @ 0..=2), Some(report)) = (outcome.status, report) else {
            figures.add_crash(name);
            continue;
        };
        figures.add_report(&name, status, &report);
        for chart in charts::find(out.path())? {
            let title = format!("{name}: {}", chart.strip_prefix(out.path())?.display());
            figures.add_chart(&title, charts::check(&tools, &chart, &report, &root.stand_ins));
        }
    }
    figures.print();
    ensure!(figures.is_sound(), "a conversion crashed or hung, or Helm refused a chart");
    Ok(())
}

impl Root {
    fn parse(line: &'static str) -> Option<Self> {
        let mut fields = line.split('\t');
        let repository = fields.next()?;
        let commit = fields.next()?;
        let path = fields.next()?;
        let var_file = fields.next().filter(|file| !file.is_empty());
        let stand_ins = serde_json::from_str(fields.next().unwrap_or("{}")).ok()?;
        Some(Self { repository, commit, path, var_file, stand_ins })
    }

    fn conversion(&self, tf2argo: &Path, checkouts: &Path, out: &Path) -> Result<Command> {
        let Self { repository, commit, .. } = self;
        let checkout = checkouts.join(repository.replace('/', "+"));
        ensure!(
            checkout.join(self.path).is_dir(),
            "check out {commit} of https://github.com/{repository} in {}",
            checkout.display()
        );
        let mut command = Command::new(tf2argo);
        command.arg("convert").arg(checkout.join(self.path)).arg("--out").arg(out);
        command.args(["--secrets=values", "--keep-going", "--format=json"]);
        command.arg("--repo-url=https://git.example.com/corpus.git");
        if let Some(file) = self.var_file {
            command.arg("--var-file").arg(checkout.join(file));
        }
        Ok(command)
    }
}
