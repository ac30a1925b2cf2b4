//! `tf2argo check`.

mod all;
mod version;

use anyhow::Result;
use clap::{ArgMatches, Args};

use super::flags::ProjectFlags;
use super::handover::left_behind::changed_variables;
use super::report::{Format, Report};
use super::roots::RootFlags;
use super::{Exit, console, convert, progress};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::files::path;
use crate::base::line_diff;
use crate::base::words::counted;
use crate::commands::diff::review::coloured;
use crate::project::{Change, Changes, LOCK_FILE, Output, Project, moves};

const EXAMPLES: &str = "\
Examples:
  tf2argo check -o gitops
  tf2argo check -o gitops --format github";

/// Fail, and show the difference, if the output folder is out of date. Writes nothing
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    project: ProjectFlags,
    #[command(flatten)]
    roots: RootFlags,
    /// Fail on a warning or a resource that stays in Terraform, too
    #[arg(long)]
    strict: bool,
    /// How the result is printed
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Strictness {
    Lenient,
    Strict,
}

pub fn run(arguments: Arguments, matches: &ArgMatches) -> Result<Exit> {
    let Arguments { project, roots, strict, format } = arguments;
    let strict = if strict { Strictness::Strict } else { Strictness::Lenient };
    let project = match Output::open(project.invocation(matches)?, &roots.roots)? {
        Output::One(project) => *project,
        Output::Many(set) => return all::run(*set, strict, format),
    };
    let conversion = progress::during("Converting", || project.convert());
    let mut report = Report::of(&project, &conversion);
    let mut result = String::new();
    if !report.has_errors() {
        let changes = Changes::find(&project, &conversion)?;
        let stale: Vec<_> = changes.files.iter().filter(|change| change.matters()).collect();
        if stale.is_empty() {
            result = format!("{} is up to date.\n", console::shown(&project.out));
        } else {
            result = differences(&project.out, &stale);
            let moves = moves(&project.lock, &conversion);
            let flag = flag_for(&changes, moves.len());
            report.diagnostics.extend(changes.conflicts.iter().cloned());
            report.extend(moves);
            report.extend(project.missing_secrets());
            let mut error = out_of_date(&project, stale.len(), flag);
            error.message.push_str(version::cause(&project, &conversion, &stale));
            report.add(error);
        }
    }
    report.extend(changed_variables(&project, &conversion));
    if strict == Strictness::Strict {
        report.extend(convert::strictness(&conversion));
    }
    show(&result, format);
    report.print(format);
    Ok(Exit::found_if(report.has_errors()))
}

fn show(result: &str, format: Format) {
    match format {
        Format::Json => {}
        Format::Text => console::out(result),
        Format::Github => console::out(&super::report::github::inert(result)),
    }
}

fn differences(out: &str, stale: &[&Change]) -> String {
    // The lock's hashes would only repeat what the other files show.
    let is_only_lock = stale.iter().all(|it| it.path == LOCK_FILE);
    let telling = stale.iter().filter(|it| it.path != LOCK_FILE || is_only_lock);
    telling.map(|change| unified_diff(out, change)).collect()
}

/// What `convert` needs in order to make these changes.
fn flag_for(changes: &Changes, moves: usize) -> &'static str {
    if !changes.conflicts.is_empty() {
        " --force"
    } else if moves > 0 {
        " --accept-moves"
    } else {
        ""
    }
}

fn out_of_date(project: &Project, files: usize, flag: &str) -> Diagnostic {
    let out = console::shown_as_word(&project.out);
    let files = counted(files, "file");
    Diagnostic::error(Code::Stale, format!("{out} is out of date: {files} would change"))
        .hint(format!("run `tf2argo convert -o {out}{flag}` and commit the result"))
}

fn unified_diff(out: &str, change: &Change) -> String {
    let shown = console::shown(&path::join(out, &change.path));
    let side = |prefix: &str, bytes: Option<&[u8]>| match bytes {
        Some(bytes) => {
            (format!("{prefix}/{shown}"), String::from_utf8_lossy(bytes).replace("\r\n", "\n"))
        }
        None => ("/dev/null".to_owned(), String::new()),
    };
    let (old_name, old) = side("a", change.old.as_deref());
    let (new_name, new) = side("b", change.new.as_deref());
    if old.contains('\0') || new.contains('\0') {
        return format!("Binary files {old_name} and {new_name} differ\n");
    }
    let hunks = line_diff::unified(&old, &new);
    if hunks.is_empty() {
        return String::new();
    }
    let text = format!("--- {old_name}\n+++ {new_name}\n{hunks}");
    text.lines().map(|line| coloured(line) + "\n").collect()
}
