//! `tf2argo handover`.

pub mod automate;
pub mod foresight;
pub mod left_behind;
pub mod moments;
mod preview;
#[cfg(feature = "cluster")]
pub mod restore;
pub mod rewrite;
mod tidy;
pub mod var_files;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgMatches, Args};

use super::convert::take_turn;
use super::flags::ProjectFlags;
use super::report::{Format, Report};
use super::{Exit, console, progress};
use crate::base::diagnostic::{Code, Diagnostic, Severity};
use crate::base::shell;
use crate::base::words::counted;
use crate::commands::handover::rewrite::text::address_text;
use crate::commands::handover::rewrite::{Moving, Options, place_units};
use crate::convert::Conversion;
use crate::convert::plan::{Block, Status};
use crate::project::{Changes, Invocation, Project};
use crate::terraform::address::Address;

const EXAMPLES: &str = "\
Examples:
  tf2argo handover -o gitops                            Show the change to the Terraform
  tf2argo handover -o gitops --bootstrap-only --write   Add only the held root Application
  tf2argo handover -o gitops --write
  tf2argo handover -o gitops --automate --write         After `adopt`, let Argo CD sync by itself
  tf2argo handover -o gitops --tidy --write             At the end, remove what is left dead";

/// Rewrite the Terraform so that it forgets what moved and starts the root Application
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Arguments {
    /// The Terraform root [default: the recorded one]
    dir: Option<PathBuf>,
    #[command(flatten)]
    project: ProjectFlags,
    /// Make the change, all or nothing, instead of showing it
    #[arg(long)]
    write: bool,
    /// Add only the bootstrap, and leave every resource with Terraform
    #[arg(long)]
    bootstrap_only: bool,
    /// Give Argo CD's own release the health check that makes waves wait. Argo CD may restart
    #[arg(long)]
    health_check: bool,
    /// Only print the `terraform state rm` commands that do the work of the `removed` blocks
    #[arg(long, conflicts_with_all = ["write", "bootstrap_only", "health_check"])]
    state_rm: bool,
    /// Only set `tf2argo_automated`, which lets Argo CD sync by itself
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", hide_possible_values = true)]
    #[arg(conflicts_with_all = ["state_rm", "bootstrap_only", "health_check"])]
    automate: Option<bool>,
    /// The environment for --automate
    #[arg(long, value_name = "NAME", requires = "automate")]
    env: Option<String>,
    /// Remove the variables, modules and files that the handover left dead. `undo` then refuses
    #[arg(long, conflicts_with_all = ["state_rm", "bootstrap_only", "health_check", "automate"])]
    tidy: bool,
}

pub fn run(arguments: Arguments, matches: &ArgMatches) -> Result<Exit> {
    let Arguments {
        dir,
        project,
        write,
        bootstrap_only,
        health_check,
        state_rm,
        automate,
        env,
        tidy,
    } = arguments;
    let invocation = Invocation { source: dir, ..project.invocation(matches)? };
    let mut turn = write.then(|| take_turn(&invocation.out)).transpose()?;
    let mut project = Project::open(invocation.clone())?;
    let before = progress::during("Converting", || project.convert());
    if has_errors(&project, &before, errors_of(&before)) {
        return Ok(Exit::Found);
    }
    if let Some(value) = automate {
        return automate::run(&project, &before, env.as_deref(), &value.to_string(), turn.as_mut());
    }
    if has_errors(&project, &before, unreadiness(&project, &before)?.as_slice()) {
        return Ok(Exit::Found);
    }
    if tidy {
        return tidy::run(project, Project::open(invocation)?, &before, turn.as_mut());
    }
    if state_rm {
        console::out_exactly(&state_rm_commands(&project, &before));
        return Ok(Exit::Done);
    }
    let mut rewrite = rewrite::rewrite(&project, &before, Options { bootstrap_only, health_check });
    place_units(&mut [Moving { project: &project, conversion: &before, rewrite: &mut rewrite }]);
    if has_errors(&project, &before, &rewrite.diagnostics) {
        return Ok(Exit::Found);
    }
    let leaving = if bootstrap_only { 0 } else { moved(&before).count() };
    let mut settled = BTreeMap::new();
    if leaving > 0 {
        project.hand_over(&before)?;
        let files = before.rendered.settled_files().into_iter();
        settled.extend(files.map(|(path, new)| (path, Some(new))));
    }
    let after = rewrite.rehearse(&project);
    if has_errors(&project, &after, errors_of(&after)) {
        console::err("Those errors would be in the rewritten Terraform, so nothing was changed.\n");
        return Ok(Exit::Found);
    }
    let transaction = rewrite.transaction(&project, &after, settled)?;
    if transaction.is_empty() {
        console::out("There is nothing to change.\n");
    } else if let Some(turn) = &mut turn {
        transaction.commit(turn)?;
        console::out(&summary(&project, &before, &rewrite, leaving, health_check));
    } else {
        console::out(&preview::of(&project, &before, &rewrite));
        console::err(
            "Nothing was written; `--write` makes this change. *** hides what may be a secret.\n",
        );
    }
    Ok(Exit::Done)
}

fn moved(conversion: &Conversion) -> impl Iterator<Item = &Block> {
    conversion.plan.blocks.iter().filter(|block| block.status == Status::Converted)
}

fn errors_of(conversion: &Conversion) -> impl Iterator<Item = &Diagnostic> {
    conversion.diagnostics.iter().filter(|diagnostic| diagnostic.is_error())
}

/// Prints the diagnostics.
fn has_errors<'d>(
    project: &Project,
    conversion: &Conversion,
    found: impl IntoIterator<Item = &'d Diagnostic>,
) -> bool {
    let mut report = Report::of(project, conversion);
    report.diagnostics.clear();
    report.extend(found.into_iter().cloned());
    report.print(Format::Text);
    report.has_errors()
}

/// Why Argo CD could not take over from the output folder as it is.
fn unreadiness(project: &Project, conversion: &Conversion) -> Result<Option<Diagnostic>> {
    let out = console::shown_as_word(&project.out);
    let moved_output = conversion.diagnostics.iter().find(|it| it.code == Code::MovedOutput);
    let error = if let Some(warning) = moved_output {
        Diagnostic { severity: Severity::Error, ..warning.clone() }
    } else if !project.lock.taken_back.is_empty() {
        Diagnostic::error(Code::Handover, "an undo is through in only some environments")
            .hint(format!("`tf2argo status -o {out}` says how to finish it"))
    } else if Changes::find(project, conversion)?.any_matters() {
        Diagnostic::error(
            Code::Stale,
            format!("{out} is out of date, so Argo CD would build something else"),
        )
        .hint(format!("run `tf2argo convert -o {out}`, and review and commit the result"))
    } else if conversion.diagnostics.iter().any(|it| it.code == Code::NoRepository) {
        Diagnostic::error(Code::NoRepository, "the Applications hold a placeholder URL")
            .hint(format!("run `tf2argo convert -o {out} --repo-url URL`"))
    } else if moved(conversion).next().is_none() && project.lock.handed_over.is_empty() {
        Diagnostic::error(
            Code::Handover,
            "every resource is kept, so there is nothing to hand over",
        )
        .hint(format!("{out}/README.md says why"))
    } else {
        return Ok(None);
    };
    Ok(Some(error))
}

fn state_rm_commands(project: &Project, conversion: &Conversion) -> String {
    let instances = moved(conversion).flat_map(|block| &block.addresses);
    let all: BTreeSet<&Address> = instances.chain(&project.lock.carried.instances).collect();
    let mut commands = String::new();
    for address in all {
        commands.extend([
            conversion.root.program(),
            " state rm ",
            &shell::quoted(&address_text(address)),
            "\n",
        ]);
    }
    commands
}

fn summary(
    project: &Project,
    before: &Conversion,
    rewrite: &rewrite::Rewrite,
    leaving: usize,
    has_health_check: bool,
) -> String {
    let (files, source) = (counted(rewrite.files.len(), "file"), console::shown(&project.source));
    let out = console::shown_as_word(&project.out);
    let mut lines = vec![format!("Changed {files} in {source}.")];
    lines.extend(
        rewrite.copies.iter().map(|(to, from)| format!("{to} is a private copy of {from}.")),
    );
    if leaving > 0 {
        let blocks = counted(leaving, "resource block");
        lines.push(format!(
            "Terraform will forget {blocks}. Their files in {out} are now yours to edit."
        ));
    }
    if !has_health_check && before.plan.blocks.iter().any(|block| block.installs_argocd) {
        lines.push(
            "\n`--health-check` gives Argo CD's release the check that makes waves wait."
                .to_owned(),
        );
    }
    lines.push(format!("\n{}", next_step(project)));
    lines.join("\n") + "\n"
}

fn next_step(project: &Project) -> String {
    format!("Next: tf2argo status -o {}", console::shown_as_word(&project.out))
}
