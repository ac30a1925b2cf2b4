//! `tf2argo convert --all`.

use std::cmp::Reverse;

use anstyle::Style;
use anyhow::Result;

use super::{Policy, state};
use crate::base::ids::IdVec;
use crate::base::shell;
use crate::base::sorted::{Arrange, SortedMap, SortedSet};
use crate::base::words::{counted, printable};
use crate::commands::handover::foresight;
use crate::commands::report::{Detached, Format, Report};
use crate::commands::roots;
use crate::commands::{Exit, console, progress};
use crate::convert::Conversion;
use crate::convert::plan::Status;
use crate::convert::roots::{Progress, RootId, Tally};
use crate::project::{Changes, Project, RootSet, Settled, Turn, Worked};

const BOLD: Style = Style::new().bold();
/// The README has the whole of each list.
const LISTED: usize = 30;

/// What one root's conversion leads to.
struct Verdict {
    report: Detached,
    /// `None` if nothing of it may be written.
    changes: Option<Changes<'static>>,
    /// Whether `--keep-going` cannot go past it.
    is_refused: bool,
    /// How many blocks stay for each cause.
    causes: SortedMap<String, usize>,
    new_names: SortedSet<String>,
    /// Whether it moves a release whose chart was not looked into.
    has_unseen: bool,
}

pub fn run(mut set: RootSet, policy: Policy, format: Format, turn: &mut Turn) -> Result<Exit> {
    let convert = |project: &mut Project| project.convert_and_learn(policy.depth);
    let judge = |project: &Project, conversion: &Conversion| {
        Verdict::of(project, conversion, policy, format)
    };
    let mut settled = progress::during("Converting", || set.settle_whole(&convert, &judge))?;
    let mut report = roots::gathered(&set, &settled);
    let mut is_refused = report.errors() > 0 || policy.strict && !settled.problems.is_empty();
    if !policy.accepts_moves() {
        for departure in set.departures() {
            report.add(None, departure.refusal());
            is_refused = true;
        }
    }
    let mut of_roots = SortedMap::new();
    let mut causes: SortedMap<String, usize> = SortedMap::new();
    let mut new_names = SortedSet::new();
    let mut unseen = 0;
    for Worked { root, result } in std::mem::take(&mut settled.worked) {
        report.add_root(&set.listed()[root].path, result.report);
        of_roots.extend(result.changes.map(|changes| (root, changes)));
        is_refused |= result.is_refused;
        new_names.extend(result.new_names);
        unseen += usize::from(result.has_unseen);
        for (cause, blocks) in result.causes {
            *causes.entry(cause).or_default() += blocks;
        }
    }

    for warning in set.top.namesakes(&new_names) {
        report.add(None, warning);
        is_refused |= policy.strict;
    }

    let mut written = None;
    if !is_refused && (policy.keep_going || report.errors() == 0) {
        let is_new = set.top.lock.files.is_empty();
        let mut changes = set.changes(&settled, of_roots)?;
        if policy.force || changes.conflicts.is_empty() {
            progress::during("Writing", || changes.write(turn))?;
            written = Some(closing(&set, &settled, &changes, is_new));
        } else {
            for conflict in changes.conflicts.drain(..) {
                report.add(None, conflict);
            }
        }
    }
    let errors = report.errors();
    report.print(format);
    if format != Format::Json {
        console::out(&picture(&set, &settled, causes));
        if unseen > 0 {
            let roots = counted(unseen, "root");
            console::out(&format!(
                "The charts of releases in {roots} were not looked into; `--inspect` does.\n\n"
            ));
        }
        match &written {
            Some(closing) => console::out(closing),
            None if is_refused || policy.keep_going => console::err("Nothing was written.\n"),
            None => console::err(&format!(
                "Nothing was written, because of {}. `--keep-going` writes what converted.\n",
                counted(errors, "error")
            )),
        }
    }
    Ok(Exit::found_if(written.is_none() || errors > 0))
}

impl Verdict {
    fn of(project: &Project, conversion: &Conversion, policy: Policy, format: Format) -> Self {
        let mut report = Report::of(project, conversion);
        let refusals = policy.refusals(project, conversion);
        let is_refused = !refusals.is_empty();
        report.extend(refusals);
        report.extend(foresight::obstacles(project, conversion));
        let mut changes = None;
        if !conversion.is_aborted {
            match changes_of(project, conversion) {
                Ok(found) => changes = Some(found),
                Err(error) => report.diagnostics.push(roots::located(error)),
            }
        }
        if changes.as_ref().is_some_and(Changes::any_matters) {
            report.extend(project.missing_secrets());
        }
        let mut causes = SortedMap::new();
        for block in &conversion.plan.blocks {
            if let Status::Kept(keep) = &block.status {
                *causes.entry(keep.cause.clone()).or_default() += block.addresses.len().max(1);
            }
        }
        Self {
            report: report.detached(format),
            changes,
            is_refused,
            causes,
            new_names: project.new_names(conversion),
            has_unseen: !super::summary::unseen(&conversion.plan.blocks.raw).is_empty(),
        }
    }
}

fn changes_of(project: &Project, conversion: &Conversion) -> Result<Changes<'static>> {
    let mut changes = Changes::find(project, conversion)?;
    state::fill_in(project, conversion, &mut changes)?;
    Ok(changes.into_owned())
}

/// The roots in the order in which to hand them over, and why resources stay.
fn picture<T>(set: &RootSet, settled: &Settled<T>, causes: SortedMap<String, usize>) -> String {
    let sum = |part: fn(&Tally) -> usize| {
        settled.progress.keys().map(|root| part(&settled.tally(root))).sum::<usize>()
    };
    let mut lines = vec![format!(
        "{BOLD}Converted {} of {}{BOLD:#} into {}.\n",
        counted(sum(|it| it.converted), "resource"),
        counted(set.listed().len(), "root"),
        counted(sum(|it| it.applications), "Application"),
    )];
    lines.extend(table(set, settled));
    let mut causes = Vec::from_iter(causes);
    causes.arrange_by_key(|(_, blocks)| Reverse(*blocks));
    if !causes.is_empty() {
        lines.push(format!(
            "\n{BOLD}Kept in Terraform: {}{BOLD:#}",
            counted(sum(|it| it.kept), "resource")
        ));
        let described =
            causes.iter().map(|(cause, count)| format!("  {count} because {}", printable(cause)));
        lines.extend(super::summary::shortened(described.collect(), "cause"));
    }
    if !set.passed_over().is_empty() {
        lines.push(format!("\n{BOLD}Not taken for roots{BOLD:#} (`exclude = false` takes one in)"));
        let described =
            set.passed_over().iter().map(|(path, cause)| format!("  {}: {cause}", printable(path)));
        lines.extend(described.take(LISTED));
        if set.passed_over().len() > LISTED {
            lines.push(format!("  and {} more", set.passed_over().len() - LISTED));
        }
    }
    lines.join("\n") + "\n\n"
}

/// A root that has errors is always listed.
fn table<T>(set: &RootSet, settled: &Settled<T>) -> Vec<String> {
    let paths: IdVec<RootId, _> = set.listed().iter().map(|it| printable(&it.path)).collect();
    let width = paths.iter().map(|path| path.chars().count()).max().unwrap_or(0).max("Root".len());
    let mut rows = vec![format!("  Step  {:width$}  Converted  Kept", "Root")];
    let mut hidden = 0;
    for root in settled.in_order() {
        let progress = settled.progress[root];
        if rows.len() > LISTED && progress != Progress::Failed {
            hidden += 1;
            continue;
        }
        let Tally { converted, kept, .. } = settled.tally(root);
        let remark = if progress == Progress::Converted { "" } else { progress.as_str() };
        let row = format!(
            "  {:4}  {:width$}  {converted:9}  {kept:4}  {remark}",
            settled.steps[root], paths[root]
        );
        rows.push(row.trim_end().to_owned());
    }
    if hidden > 0 {
        rows.push(format!("  and {}, in the README", counted(hidden, "more root")));
    }
    rows
}

fn closing<T>(set: &RootSet, settled: &Settled<T>, changes: &Changes<'_>, is_new: bool) -> String {
    let mut lines = vec![super::summary::written(&set.top, changes)];
    let out = console::shown_as_word(&set.top.out);
    let mut in_order = settled.in_order().into_iter();
    let first = in_order.find(|root| settled.progress[*root] == Progress::Converted);
    match first {
        Some(root) if is_new => lines.push(format!(
            "Next: read {}/README.md and commit the folder. `tf2argo verify -o {out} --root {}` \
             compares the first root with a cluster.",
            console::shown(&set.top.out),
            shell::word(&set.listed()[root].path)
        )),
        _ if changes.files.is_empty() => {}
        _ => lines
            .push(format!("Next: review with `tf2argo diff -o {out} --base HEAD`, and commit.")),
    }
    lines.join("\n") + "\n"
}
