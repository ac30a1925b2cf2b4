//! `tf2argo check` on an output with several roots.

use anyhow::Result;

use super::{Strictness, differences, out_of_date, show};
use crate::base::sorted::SortedMap;
use crate::commands::convert::strictness;
use crate::commands::handover::left_behind::changed_variables;
use crate::commands::report::{Detached, Format, Report};
use crate::commands::roots;
use crate::commands::{Exit, console, progress};
use crate::convert::Conversion;
use crate::project::{Changes, Project, RootSet, Worked, moves};

struct Verdict {
    report: Detached,
    /// `None` after an error.
    changes: Option<Changes<'static>>,
    moves: usize,
}

pub fn run(mut set: RootSet, strict: Strictness, format: Format) -> Result<Exit> {
    let judge = |project: &Project, conversion: &Conversion| {
        Verdict::of(project, conversion, strict, format)
    };
    let mut settled =
        progress::during("Converting", || set.settle_whole(&|it| Ok(it.convert()), &judge))?;
    let mut report = roots::gathered(&set, &settled);
    let has_problems = strict == Strictness::Strict && !settled.problems.is_empty();
    let mut of_roots = SortedMap::new();
    let mut moves = 0;
    let mut is_whole = !set.is_narrowed();
    for Worked { root, result } in std::mem::take(&mut settled.worked) {
        report.add_root(&set.listed()[root].path, result.report);
        moves += result.moves;
        is_whole &= result.changes.is_some();
        of_roots.extend(result.changes.map(|changes| (root, changes)));
    }
    if !set.is_narrowed() {
        for departure in set.departures() {
            report.add(None, departure.refusal());
            moves += 1;
        }
    }
    // The files on top tell of every root, so they are judged only together with all of them.
    let changes =
        if is_whole { set.changes(&settled, of_roots)? } else { set.changes_below(of_roots) };
    let stale: Vec<_> = changes.files.iter().filter(|change| change.matters()).collect();
    if !stale.is_empty() {
        for conflict in &changes.conflicts {
            report.add(None, conflict.clone());
        }
        let flag = super::flag_for(&changes, moves);
        report.add(None, out_of_date(&set.top, stale.len(), flag));
        show(&differences(&set.top.out, &stale), format);
    } else if report.errors() == 0 {
        let part = if set.is_narrowed() { "That part of " } else { "" };
        show(&format!("{part}{} is up to date.\n", console::shown(&set.top.out)), format);
    }
    let exit = Exit::found_if(report.errors() > 0 || has_problems);
    report.print(format);
    Ok(exit)
}

impl Verdict {
    fn of(project: &Project, conversion: &Conversion, strict: Strictness, format: Format) -> Self {
        let mut report = Report::of(project, conversion);
        let mut changes = None;
        if !report.has_errors() {
            match Changes::find(project, conversion) {
                Ok(found) => changes = Some(found.into_owned()),
                Err(error) => report.diagnostics.push(roots::located(error)),
            }
        }
        let mut moved = 0;
        if changes.as_ref().is_some_and(Changes::any_matters) {
            let moves = moves(&project.lock, conversion);
            moved = moves.len();
            report.extend(moves);
            report.extend(project.missing_secrets());
        }
        report.extend(changed_variables(project, conversion));
        if strict == Strictness::Strict {
            report.extend(strictness(conversion));
        }
        Self { report: report.detached(format), changes, moves: moved }
    }
}
