//! The one README of an output with several roots.

use serde_json::json;

use super::folder_of;
use crate::base::markdown::{code, page};
use crate::base::shell;
use crate::convert::Conversion;
use crate::convert::plan::{Settings, Status};

/// How many of a root's resources ended each way.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    pub converted: usize,
    pub kept: usize,
    pub failed: usize,
    pub applications: usize,
}

impl Tally {
    pub fn of(conversion: &Conversion) -> Self {
        let applications = conversion.schedule.applications.len();
        let mut tally = Self { applications, ..Self::default() };
        for block in &conversion.plan.blocks {
            // A block whose instances are not known counts as one.
            let instances = block.addresses.len();
            match block.status {
                Status::Converted => tally.converted += instances,
                Status::Kept(_) => tally.kept += instances.max(1),
                Status::Failed(_) => tally.failed += instances.max(1),
            }
        }
        tally
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Failed,
    NothingMoves,
    Converted,
    HandedOver,
    Retired,
}

impl Progress {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Failed => "has errors",
            Self::NothingMoves => "stays in Terraform",
            Self::Converted => "converted",
            Self::HandedOver => "handed over",
            Self::Retired => "retired",
        }
    }
}

/// One root.
#[derive(Debug)]
pub struct Entry<'a> {
    pub path: &'a str,
    pub name: &'a str,
    pub cluster: Option<&'a str>,
    pub step: usize,
    pub after: Vec<&'a str>,
    pub progress: Progress,
    pub tally: Tally,
    /// The README that it would have if it were converted alone.
    pub readme: &'a str,
}

/// `starters` are the files that start the roots which no bootstrap installs.
pub fn readme(
    entries: &[Entry<'_>],
    starters: &[&str],
    settings: &Settings,
) -> Result<String, minijinja::Error> {
    let root = |entry: &Entry<'_>| {
        let after: Vec<String> = entry.after.iter().map(|path| code(path)).collect();
        let has_folder = !matches!(entry.progress, Progress::NothingMoves | Progress::Failed);
        json!({
            "path": code(entry.path),
            "folder": has_folder.then(|| folder_of(entry.name)),
            "cluster": entry.cluster,
            "step": entry.step,
            "after": after.join(", "),
            "progress": entry.progress.as_str(),
            "converted": entry.tally.converted,
            "kept": entry.tally.kept,
            "section": section(entry.readme, &folder_of(entry.name)),
        })
    };
    let next = entries.iter().find(|entry| entry.progress == Progress::Converted);
    let data = json!({
        "name": settings.name,
        "argocd": settings.argocd_namespace,
        "has_clusters": entries.iter().any(|entry| entry.cluster.is_some()),
        "roots": entries.iter().map(root).collect::<Vec<_>>(),
        "next": next.map(|entry| shell::word(entry.path)),
        "starters": starters,
    });
    page(include_str!("../../../templates/README-roots.md.jinja"), &data)
}

/// A root's own README without its title and its way to start, one level down, and with its links
/// leading into its folder.
fn section(readme: &str, folder: &str) -> String {
    let mut section = String::new();
    for part in readme.split("\n## ").skip(1).filter(|part| !part.starts_with("Start\n")) {
        section.push_str("\n### ");
        section.push_str(&part.replace("`](", &format!("`]({folder}/")));
    }
    section
}
