//! `tf2argo undo`: gives everything that was handed over back to Terraform.
//!
//! Nothing changes until all is checked. The cluster comes before the files, and the root
//! Application goes last, since it holds the required values that another run would need.

mod applications;
mod code;
mod imports;
mod inspection;
mod objects;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use super::adopt::{Stopped, is_confirmed, unless_stopped};
use super::convert::take_turn;
use super::status::TerraformCommands;
use super::verify::{ClusterFlags, plain, read_values};
use super::{Exit, console, progress, roots};
use crate::base::files::Boundary;
use crate::base::words::counted;
use crate::commands::cluster::Target;
use crate::convert::argocd::Application;
use crate::project::{Invocation, Turn};
use code::Restoration;
use inspection::Inspection;

const EXAMPLES: &str = "\
Examples:
  tf2argo undo -o gitops --dry-run
  tf2argo undo -o gitops --env prod --context prod";

/// Give a handover back to Terraform, with nothing deleted, restarted or run
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Arguments {
    #[command(flatten)]
    cluster: ClusterFlags,
    /// Only show the plan
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long)]
    yes: bool,
    /// Go on though Terraform would then change objects, run hooks, or leave objects unmanaged
    #[arg(long)]
    accept_changes: bool,
    /// Leave the cluster alone, for an environment in which the bootstrap was never applied
    #[arg(long, conflicts_with_all = ["context", "destination"])]
    offline: bool,
    /// A YAML file with required values, where no live root Application has them
    #[arg(long, value_name = "FILE")]
    values: Vec<PathBuf>,
    /// Let `file()` and its kin read outside the git repository
    #[arg(long)]
    allow_outside: bool,
    /// How long to wait for each Application
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    timeout: u64,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let values = read_values(&arguments.values)?;
    let boundary = if arguments.allow_outside { Boundary::Anywhere } else { Boundary::Repository };
    let invocation =
        Invocation { out: arguments.cluster.out.clone(), boundary, ..Invocation::default() };
    let mut turn = if arguments.dry_run { None } else { Some(take_turn(&invocation.out)?) };
    let projects = arguments.cluster.projects(invocation.clone())?;
    let mut exit = Exit::Done;
    // A root goes back before those that it depends on.
    for project in projects.iter().rev() {
        console::out(&roots::heading(project));
        ensure!(
            project.member.as_ref().is_none_or(|member| !member.has_left_terraform),
            "it has left Terraform for good; give `--root` for the others"
        );
        let target = arguments.cluster.target_of(project, values.clone())?;
        let own = Invocation { out: target.output.clone(), ..invocation.clone() };
        exit = unless_stopped(undo(arguments, &own, &target, turn.as_mut()))?;
        if exit != Exit::Done {
            break;
        }
    }
    if let Some(turn) = &mut turn {
        roots::refresh(invocation, turn)?;
    }
    Ok(exit)
}

fn undo(
    arguments: &Arguments,
    invocation: &Invocation,
    target: &Target,
    turn: Option<&mut Turn>,
) -> Result<Exit> {
    let restoration = progress::during("Restoring", || Restoration::of(invocation))?;
    let Some(restoration) = restoration else {
        console::out("Nothing has been handed over, so there is nothing to undo.\n");
        return Ok(Exit::Done);
    };
    if restoration.lacks_modules() {
        return ask_for_modules(&restoration, arguments, turn);
    }
    restoration.ensure_whole()?;

    let inspection = if arguments.offline {
        Inspection::offline(&restoration, target)?
    } else {
        progress::in_steps("Planning", |step| Inspection::of(&restoration, target, step))?
    };
    let waiting = restoration.environments_after(inspection.environment.as_deref());
    console::out(&plain(&plan_text(&restoration, &inspection, &waiting)));
    if !inspection.changes.is_empty() && !arguments.accept_changes {
        bail!(Stopped(format!(
            "nothing was changed, because\n  {}\nMake the Terraform's values and the charts agree, \
             or give --accept-changes",
            inspection.changes.join("\n  ")
        )));
    }
    let Some(turn) = turn else { return Ok(Exit::Done) };
    confirm(arguments, "Give everything back to Terraform?")?;

    let commands = TerraformCommands::of(&restoration.project, &restoration.conversion)?;
    let out = console::shown_as_word(&restoration.project.out);
    let outcome = restoration.outcome(inspection.environment.as_deref(), &inspection.taken_back)?;
    let patience = Duration::from_secs(arguments.timeout);
    let say = |line: &str| console::err(&plain(line));
    if let Some(live) = &inspection.live {
        applications::remove_children(&live.site, patience, &say)?;
        let cleaned = objects::clean(live)?;
        say(&format!("took Argo CD's annotations off {}", counted(cleaned, "object")));
    }
    outcome.transaction.commit(turn)?;
    if let Some(live) = &inspection.live {
        applications::remove_root(&live.site, patience, &say)?;
    }

    let next = match waiting.first() {
        Some(name) => format!(
            "Argo CD has let go here. Do not apply Terraform here until every environment is \
             undone.\nNext, with the cluster of {name} as the current context:\n  tf2argo undo -o \
             {out} --env {name}\n"
        ),
        None => format!(
            "The Terraform is restored.{}\nNext, commit both folders. Then apply in each \
             environment; the plan must destroy only the bootstrap:\n  {}\n",
            outcome.remarks,
            commands.apply_in_each().join("\n  ")
        ),
    };
    console::out(&next);
    Ok(Exit::Done)
}

fn confirm(arguments: &Arguments, question: &str) -> Result<()> {
    if !arguments.yes && !is_confirmed(question).context("cannot read the answer")? {
        bail!(Stopped("nothing was changed; answer `yes`, or pass --yes".to_owned()));
    }
    Ok(())
}

/// The ids to import come from the modules' code, and only Terraform can download that.
fn ask_for_modules(
    restoration: &Restoration,
    arguments: &Arguments,
    turn: Option<&mut Turn>,
) -> Result<Exit> {
    let cause = "a module that was handed over is no longer installed";
    let Some(turn) = turn else {
        bail!(Stopped(format!("{cause}; without --dry-run its call is restored first")));
    };
    confirm(
        arguments,
        "A module must be installed first. Restore the Terraform's blocks for that?",
    )?;
    restoration.blocks_alone()?.commit(turn)?;
    bail!(Stopped(format!(
        "{cause}. Its call is restored, and Terraform refuses to plan until the undo is through; \
         run `terraform -chdir={} get`, and then this again",
        console::shown_as_word(&restoration.project.source)
    )))
}

fn plan_text(restoration: &Restoration, inspection: &Inspection, waiting: &[&str]) -> String {
    let mut lines = Vec::new();
    match &inspection.live {
        Some(live) => {
            lines.push(format!("{}:", live.site));
            let applications = live.children.iter().chain(&live.site.live_root);
            let names: Vec<&str> = applications.map(Application::name).collect();
            if names.is_empty() {
                lines.push("  has none of the Applications".to_owned());
            } else {
                lines.push(format!(
                    "  removes the Applications {}, and runs no hook",
                    names.join(", ")
                ));
            }
            lines.push(format!("  leaves {} in place", counted(live.objects.len(), "object")));
        }
        None => lines.push("No cluster is looked at.".to_owned()),
    }
    if waiting.is_empty() {
        lines.push(format!("{}:", console::shown(&restoration.project.source)));
        lines.extend(restoration.file_lines());
    } else {
        lines.push(format!("The Terraform is restored once {} is undone too:", waiting.join(", ")));
    }
    for (address, id) in &inspection.taken_back.imports {
        lines.push(format!("  imports {address} as {id}"));
    }
    lines.extend(inspection.notes.iter().map(|note| format!("note: {note}")));
    lines.join("\n")
}
