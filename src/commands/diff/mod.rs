//! `tf2argo diff`.

mod all;
pub mod review;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{ArgMatches, Args, ValueEnum};

use super::flags::ProjectFlags;
use super::handover::left_behind::changed_variables;
use super::report::{self, Report};
use super::roots::RootFlags;
use super::{Exit, console, progress};
use crate::base::diagnostic::{Code, Diagnostic, Fault, Located};
use crate::base::files::{Disk, Files, read_text};
use crate::commands::diff::review::{Review, Snapshot, compared_charts};
use crate::convert::Conversion;
use crate::convert::plan::Status;
use crate::project::git::{Checkout, Revision, RevisionFiles};
use crate::project::{Invocation, LOCK_FILE, Output, Project, SETTINGS_FILE};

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
    #[command(flatten)]
    roots: RootFlags,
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

/// What is compared.
struct Request<'a> {
    invocation: Invocation,
    base: &'a str,
    values: &'a [PathBuf],
    /// Of the errors in today's Terraform.
    format: report::Format,
}

/// The snapshots at the base and now, or `None` once errors have been printed.
type Sides = Option<(Snapshot, Snapshot)>;

pub fn run(arguments: Arguments, matches: &ArgMatches) -> Result<Exit> {
    let Arguments { project, roots, base, fail_on, values, format } = arguments;
    let invocation = project.invocation(matches)?;
    let output = Output::open(invocation.clone(), &roots.roots)?;
    let of_errors =
        if format == Format::Json { report::Format::Json } else { report::Format::Text };
    let request = Request { invocation, base: &base, values: &values, format: of_errors };
    let sides = match output {
        Output::One(project) => sides(&project, request)?,
        Output::Many(set) => all::sides(&set, request)?,
    };
    let Some((old, new)) = sides else { return Ok(Exit::Found) };
    let review = Review::between(&base, &old, &new);
    match format {
        Format::Text => console::out(&review.text()),
        Format::Json => console::out_exactly(&(serde_json::to_string_pretty(&review)? + "\n")),
        Format::Markdown => console::out_exactly(&review.markdown()),
    }
    Ok(Exit::found_if(fail_on.is_some() && !review.dangerous.is_empty()))
}

fn sides(project: &Project, request: Request<'_>) -> Result<Sides> {
    let Request { invocation, base, values, format } = request;
    let has_handed_over = !project.lock.handed_over.is_empty();
    let revision =
        revision_around(if has_handed_over { &project.out } else { &project.source }, base)?;
    let at = |root: &str| RevisionFiles {
        revision: &revision,
        disk: Disk::new(Path::new(root), project.boundary),
    };
    if has_handed_over {
        let (old, mut new) =
            progress::during("Rendering", || compared_charts(&at(&project.out), None, values))?;
        new.notes.extend(left_behind(project));
        return Ok(Some((old, new)));
    }
    let conversion = progress::during("Converting", || project.convert());
    let report = Report::of(project, &conversion);
    if report.has_errors() {
        report.print(format);
        return Ok(None);
    }
    // A change of the settings changes the cluster too.
    let earlier = project_at(&at(&project.out), invocation)?;
    let earlier = earlier.as_ref().unwrap_or(project);
    let files = at(&earlier.source);
    let mut old = Snapshot::default();
    if files.kind(".") != Ok(None) {
        let conversion = progress::during("Converting the base", || earlier.convert_from(&files));
        old = snapshot_at_base(&conversion, base)?;
    }
    Ok(Some((old, snapshot_now(project, &conversion))))
}

/// The changed variables that no longer reach the cluster.
fn left_behind(project: &Project) -> impl Iterator<Item = String> + use<> {
    changed_variables(project, &project.convert()).into_iter().map(|error| error.message)
}

fn revision_around(folder: &str, base: &str) -> Result<Revision> {
    let checkout = Checkout::around(folder)
        .with_context(|| format!("`{}` is in no git repository", console::shown(folder)))?;
    Revision::open(checkout, base)
}

fn snapshot_now(project: &Project, conversion: &Conversion) -> Snapshot {
    Snapshot::of(conversion).ignoring(&project.settings.ignore_differences)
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

fn snapshot_at_base(conversion: &Conversion, base: &str) -> Result<Snapshot> {
    let mut errors = conversion.diagnostics.iter().filter(|it| it.is_error());
    if conversion.is_aborted
        && let Some(error) = errors.find(|it| it.code != Code::NoResources)
    {
        let place = error.span.map(|span| conversion.sources.place(span));
        let place = place.map(|(file, line)| format!("{file}:{line}: ")).unwrap_or_default();
        let message =
            format!("the Terraform at `{base}` does not convert: {place}{}", error.message);
        let error = Diagnostic::error(error.code, message).hint("compare with an earlier revision");
        return Err(Located::from(error).into());
    }
    let mut snapshot = Snapshot::of(conversion);
    let failed = conversion.plan.blocks.iter().filter(|it| matches!(it.status, Status::Failed(_)));
    snapshot.notes.extend(failed.map(|block| {
        format!(
            "{} has an error at the base revision, so its objects count as added",
            block.address
        )
    }));
    Ok(snapshot)
}
