//! What `convert` says when it is done.

use anstyle::Style;

use super::kept::{self, instances};
use crate::base::words::{counted, printable};
use crate::commands::console::{shown, shown_as_word};
use crate::commands::report::Report;
use crate::convert::Conversion;
use crate::convert::plan::{Block, Sight, Status};
use crate::project::{Changes, Project};

const BOLD: Style = Style::new().bold();
/// The README has the whole of each list.
const LISTED: usize = 8;

pub fn summary(project: &Project, conversion: &Conversion, changes: &Changes) -> String {
    let Conversion { plan, schedule, rendered, .. } = conversion;
    let count = |has: fn(&Status) -> bool| -> usize {
        plan.blocks.iter().filter(|block| has(&block.status)).map(instances).sum()
    };
    let converted = counted(count(|it| *it == Status::Converted), "resource");
    let applications = counted(schedule.applications.len(), "Application");
    let mut lines = vec![format!("{BOLD}Converted {converted}{BOLD:#} into {applications}.")];

    let failed = count(|it| matches!(it, Status::Failed(_)));
    if failed > 0 {
        let failed = counted(failed, "resource");
        lines.push(format!("{BOLD}{failed} failed.{BOLD:#} What they gave before is unchanged."));
    }
    let kept = count(|it| matches!(it, Status::Kept(_)));
    if kept > 0 {
        lines.push(format!("\n{BOLD}Kept in Terraform: {}{BOLD:#}", counted(kept, "resource")));
        lines.extend(shortened(kept::by_cause(&plan.blocks.raw), "cause"));
    }
    lines.extend(unseen(&plan.blocks.raw));
    let required = rendered.values.iter().filter(|value| value.required);
    let required: Vec<_> = required
        .map(|value| {
            format!("  {}", printable(&format!("{}  ({})", value.key, value.source.describe())))
        })
        .collect();
    if !required.is_empty() {
        lines.push(format!("\n{BOLD}Required values: {}{BOLD:#}", required.len()));
        lines.extend(shortened(required, "value"));
    }

    let out = shown(&project.out);
    lines.push(format!("\n{}", written(project, changes)));
    if project.lock.files.is_empty() {
        let repository = &project.settings.repository;
        lines.push(format!("Argo CD will read {} at {}.", repository.url, repository.revision));
        lines.push(format!(
            "Next: read {out}/README.md and commit the folder. `tf2argo verify -o {}` compares it \
             with a cluster.",
            shown_as_word(&project.out)
        ));
    } else if !changes.files.is_empty() {
        let out = shown_as_word(&project.out);
        lines.push(format!("Next: review with `tf2argo diff -o {out} --base HEAD`, and commit."));
    }
    lines.join("\n") + "\n"
}

pub fn written(project: &Project, changes: &Changes) -> String {
    let out = shown(&project.out);
    let removed = changes.files.iter().filter(|change| change.new.is_none()).count();
    match (changes.files.len() - removed, removed) {
        (0, 0) => format!("{out} is up to date."),
        (written, 0) => format!("Wrote {} in {out}.", counted(written, "file")),
        (written, _) => {
            format!("Wrote {} in {out}, and removed {removed}.", counted(written, "file"))
        }
    }
}

pub fn nothing_written(conversion: &Conversion, report: &Report, keep_going: bool) -> String {
    let errors = report.diagnostics.iter().filter(|it| it.diagnostic.is_error()).count();
    let has =
        |status: fn(&Status) -> bool| conversion.plan.blocks.iter().any(|it| status(&it.status));
    let would_help = !keep_going
        && !conversion.is_aborted
        && has(|it| *it == Status::Converted)
        && has(|it| matches!(it, Status::Failed(_)));
    let advice =
        if would_help { " `--keep-going` writes the resources that converted." } else { "" };
    format!("Nothing was written, because of {}.{advice}\n", counted(errors, "error"))
}

/// The releases that move though nobody has rendered their charts.
pub fn unseen(blocks: &[Block]) -> Vec<String> {
    let is_unseen = |block: &&Block| {
        block.moves()
            && block.charts.iter().any(|it| matches!(it.sight, Sight::Read | Sight::Unseen))
    };
    let mut named: Vec<_> = blocks
        .iter()
        .filter(is_unseen)
        .map(|it| format!("  {}", printable(it.address.as_str())))
        .collect();
    if named.is_empty() {
        return named;
    }
    let heading = format!(
        "\n{BOLD}Not looked into: the charts of {}{BOLD:#}",
        counted(named.len(), "release")
    );
    if named.len() > LISTED + 1 {
        let rest = format!("  and {} more", named.len() - LISTED);
        named.truncate(LISTED);
        named.push(rest);
    }
    let advice =
        "  Convert with --inspect: a hook or a generated password may act otherwise under Argo CD.";
    [heading].into_iter().chain(named).chain([advice.to_owned()]).collect()
}

pub fn shortened(mut lines: Vec<String>, noun: &str) -> Vec<String> {
    if lines.len() > LISTED + 1 {
        let rest = counted(lines.len() - LISTED, &format!("more {noun}"));
        lines.truncate(LISTED);
        lines.push(format!("  and {rest}, in the README"));
    }
    lines
}
