//! `tf2argo diff`.

pub mod review;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{ArgMatches, Args, ValueEnum};

use super::flags::ProjectFlags;
use super::report::{self, Report};
use super::{Exit, console, progress};
use crate::base::diagnostic::{Code, Diagnostic, Fault, Located};
use crate::base::files::{Disk, Files, read_text};
use crate::commands::diff::review::{Review, Snapshot, compared_charts};
use crate::convert::plan::Status;
use crate::project::git::{Checkout, Revision, RevisionFiles};
use crate::project::{Invocation, LOCK_FILE, Project, SETTINGS_FILE};

const EXAMPLES: &str = "\
Examples:
  tf2argo diff -o gitops --base HEAD
  tf2argo diff -o gitops --base origin/main --format markdown --fail-on dangerous";

/// Show what changes in the cluster between a git revision and the working tree
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    project: ProjectFlags,
    /// The branch, tag or commit to compare with
    #[arg(long, value_name = "REF")]
    base: String,
    /// Exit with 1 on such changes
    #[arg(long, value_name = "WHAT")]
    fail_on: Option<FailOn>,
    /// After a handover: a file of values for the root chart
    #[arg(long, value_name = "FILE")]
    values: Vec<PathBuf>,
    /// How the result is printed
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum FailOn {
    /// A deletion of data, an immutable field, a change of Application, wider RBAC, a new required value
    Dangerous,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    /// For people
    #[default]
    Text,
    /// One document on stdout, on failure too
    Json,
    /// A pull-request comment
    Markdown,
}

pub fn run(arguments: Arguments, matches: &ArgMatches) -> Result<Exit> {
    let Arguments { project, base, fail_on, values, format } = arguments;
    let invocation = project.invocation(matches)?;
    let project = Project::open(invocation.clone())?;
    let has_handed_over = !project.lock.handed_over.is_empty();
    let compared = if has_handed_over { &project.out } else { &project.source };
    let checkout = Checkout::around(compared)
        .with_context(|| format!("`{}` is in no git repository", console::shown(compared)))?;
    let revision = Revision::open(checkout, &base)?;
    let at = |root: &str| RevisionFiles {
        revision: &revision,
        disk: Disk::new(Path::new(root), project.boundary),
    };

    let (old, new) = if has_handed_over {
        progress::during("Rendering", || compared_charts(&at(&project.out), &values))?
    } else {
        let conversion = progress::during("Converting", || project.convert());
        let report = Report::of(&project, &conversion);
        if report.has_errors() {
            report.print(if format == Format::Json {
                report::Format::Json
            } else {
                report::Format::Text
            });
            return Ok(Exit::Found);
        }
        // A change of the settings changes the cluster too.
        let earlier = project_at(&at(&project.out), invocation)?;
        let earlier = earlier.as_ref().unwrap_or(&project);
        let old = progress::during("Converting the base", || {
            snapshot(earlier, &at(&earlier.source), &base)
        })?;
        (old, Snapshot::of(&conversion).ignoring(&project.settings.ignore_differences))
    };
    let review = Review::between(&base, &old, &new);
    match format {
        Format::Text => console::out(&review.text()),
        Format::Json => console::out_exactly(&(serde_json::to_string_pretty(&review)? + "\n")),
        Format::Markdown => console::out_exactly(&review.markdown()),
    }
    Ok(Exit::found_if(fail_on.is_some() && !review.dangerous.is_empty()))
}

/// `None` if the output folder did not exist yet.
fn project_at(out: &dyn Files, invocation: Invocation) -> Result<Option<Project>> {
    let Some(settings) = text_at_base(out, SETTINGS_FILE)? else { return Ok(None) };
    let lock = text_at_base(out, LOCK_FILE)?;
    let project = Project::of_texts(out.root().to_owned(), Some(settings), lock, invocation);
    // As plain text, since the fault's line is not that of today's file.
    project.map(Some).map_err(|error| anyhow::anyhow!("at the base revision, {error:#}"))
}

fn text_at_base(out: &dyn Files, name: &str) -> Result<Option<String>> {
    let unreadable = |fault: Fault| anyhow::anyhow!("at the base revision, {}", fault.message);
    if out.kind(name).map_err(unreadable)?.is_none() {
        return Ok(None);
    }
    Ok(Some(read_text(out, name).map_err(unreadable)?.to_string()))
}

fn snapshot(project: &Project, files: &dyn Files, base: &str) -> Result<Snapshot> {
    if files.kind(".").is_ok_and(|kind| kind.is_none()) {
        return Ok(Snapshot::default());
    }
    let conversion = project.convert_from(files);
    let mut errors = conversion.diagnostics.iter().filter(|it| it.is_error());
    if let Some(error) =
        errors.find(|it| it.code != Code::NoResources).filter(|_| conversion.is_aborted)
    {
        let place = error.span.map(|span| conversion.sources.place(span));
        let place = place.map(|(file, line)| format!("{file}:{line}: ")).unwrap_or_default();
        let message =
            format!("the Terraform at `{base}` does not convert: {place}{}", error.message);
        let error = Diagnostic::error(error.code, message).hint("compare with an earlier revision");
        return Err(Located::from(error).into());
    }
    let mut snapshot = Snapshot::of(&conversion);
    let failed = conversion.plan.blocks.iter().filter(|it| matches!(it.status, Status::Failed(_)));
    snapshot.notes.extend(failed.map(|block| {
        format!(
            "{} has an error at the base revision, so its objects count as added",
            block.address
        )
    }));
    Ok(snapshot)
}
