//! `tf2argo handover`.

pub mod automate;
mod batch;
pub mod foresight;
pub mod left_behind;
pub mod moments;
mod preview;
#[cfg(feature = "cluster")]
pub mod restore;
pub mod rewrite;
pub mod stored;
mod tidy;
pub mod var_files;

use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgMatches, Args};

use super::convert::take_turn;
use super::flags::ProjectFlags;
use super::report::{Format, Report};
use super::roots::{self, RootFlags};
use super::{Exit, console, progress};
use crate::base::diagnostic::{Code, Diagnostic, Severity};
use crate::base::shell;
use crate::base::sorted::SortedSet;

use crate::commands::handover::rewrite::Options;
use crate::commands::handover::rewrite::text::address_text;
use crate::convert::Conversion;
use crate::convert::plan::{Block, Status};
use crate::project::{Changes, Invocation, Project, Turn};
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
    /// The Terraform root, or the folder above several [default: the recorded one]
    dir: Option<PathBuf>,
    #[command(flatten)]
    project: ProjectFlags,
    #[command(flatten)]
    roots: RootFlags,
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
        roots,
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
    let mut projects = roots::in_environment(roots.projects(invocation.clone())?, env.as_deref())?;
    projects.retain(|it| it.member.as_ref().is_none_or(|member| !member.has_left_terraform));
    // These are for after a handover, so a root that has had none is passed over.
    let is_handed_over = |project: &Project| !project.lock.handed_over.is_empty();
    if (tidy || automate.is_some()) && projects.iter().any(is_handed_over) {
        projects.retain(is_handed_over);
    }
    let task = match automate {
        Some(value) => Task::Automate { value, environment: env.as_deref() },
        None if tidy => {
            let exit = tidy::run(projects, turn.as_mut())?;
            return refreshed(exit, invocation, turn);
        }
        None if state_rm => Task::StateRm,
        None => {
            let options = Options { bootstrap_only, health_check };
            let exit = batch::run(projects, options, turn.as_mut())?;
            return refreshed(exit, invocation, turn);
        }
    };
    let mut worst = Exit::Done;
    for project in &projects {
        worst = worst.max(task.run(project, turn.as_mut())?);
    }
    refreshed(worst, invocation, turn)
}

fn refreshed(exit: Exit, invocation: Invocation, turn: Option<Turn>) -> Result<Exit> {
    if let Some(mut turn) = turn {
        roots::refresh(invocation, &mut turn)?;
    }
    Ok(exit)
}

/// What is done for one root after another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Task<'a> {
    Automate { value: bool, environment: Option<&'a str> },
    StateRm,
}

impl Task<'_> {
    fn run(self, project: &Project, turn: Option<&mut Turn>) -> Result<Exit> {
        if self != Self::StateRm {
            console::out(&roots::heading(project));
        }
        let before = progress::during("Converting", || project.convert());
        if has_errors(project, &before, errors_of(&before)) {
            return Ok(Exit::Found);
        }
        if let Self::Automate { value, environment } = self {
            let environment = roots::environment_of(project, environment);
            return automate::run(project, &before, environment, &value.to_string(), turn);
        }
        if has_errors(project, &before, unreadiness(project, &before)?.as_slice()) {
            return Ok(Exit::Found);
        }
        let commands = state_rm_commands(project, &before);
        console::out_exactly(&match project.member {
            Some(_) => {
                format!("(cd {} || exit\n{commands})\n", console::shown_as_word(&project.source))
            }
            None => commands,
        });
        Ok(Exit::Done)
    }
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
        .hint(format!("{}/README.md says why", console::shown(project.top())))
    } else {
        return Ok(None);
    };
    Ok(Some(error))
}

fn state_rm_commands(project: &Project, conversion: &Conversion) -> String {
    let instances = moved(conversion).flat_map(|block| &block.addresses);
    let all: SortedSet<&Address> = instances.chain(&project.lock.carried.instances).collect();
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

fn next_step(project: &Project) -> String {
    format!("Next: tf2argo status -o {}", console::shown_as_word(&project.out))
}
