//! `tf2argo undo`: gives everything that was handed over back to Terraform.
//!
//! Nothing changes until all roots are checked. The cluster comes before the files, and the root
//! Application goes last, since it holds the required values that another run would need.

mod applications;
mod code;
mod company;
mod imports;
mod inspection;
mod objects;
mod text;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use super::adopt::{Stopped, is_confirmed, unless_stopped};
use super::convert::take_turn;
use super::handover::moments::Archive;
use super::verify::{ClusterFlags, plain, read_values};
use super::{Exit, console, progress, roots};
use crate::base::files::Boundary;
use crate::base::shell::word;
use crate::base::words::counted;
use crate::project::{Invocation, Project, Transaction, Turn};
use code::Restoration;
use company::Company;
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

impl Arguments {
    /// This command again, for these roots of an output.
    fn for_roots(&self, out: &str, roots: &[String]) -> String {
        let mut words = vec![format!("tf2argo undo -o {}", console::shown_as_word(out))];
        words.extend(roots.iter().map(|root| format!("--root {}", word(root))));
        words.extend(self.cluster.words());
        words.extend(
            self.values.iter().map(|it| format!("--values {}", word(&it.to_string_lossy()))),
        );
        let switches = [
            ("--offline", self.offline),
            ("--allow-outside", self.allow_outside),
            ("--dry-run", self.dry_run),
        ];
        words.extend(switches.into_iter().filter(|(_, is_on)| *is_on).map(|it| it.0.to_owned()));
        words.join(" ")
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let values = read_values(&arguments.values)?;
    let boundary = if arguments.allow_outside { Boundary::Anywhere } else { Boundary::Repository };
    let invocation =
        Invocation { out: arguments.cluster.out.clone(), boundary, ..Invocation::default() };
    let mut turn = if arguments.dry_run { None } else { Some(take_turn(&invocation.out)?) };
    let exit = unless_stopped(undo(arguments, &invocation, &values, turn.as_mut()))?;
    if let Some(turn) = &mut turn {
        roots::refresh(invocation, turn)?;
    }
    Ok(exit)
}

fn undo(
    arguments: &Arguments,
    invocation: &Invocation,
    values: &[String],
    turn: Option<&mut Turn>,
) -> Result<Exit> {
    let archive = Archive::default();
    let mut chosen = Vec::new();
    // A root goes back before those that it depends on.
    for project in arguments.cluster.projects(invocation.clone())?.into_iter().rev() {
        let heading = roots::heading(&project);
        match headed(&heading, restoration_of(project, &archive))? {
            Some(restoration) if restoration.lacks_modules() => {
                console::out(&heading);
                return ask_for_modules(&restoration, arguments, turn);
            }
            Some(restoration) => {
                headed(&heading, restoration.ensure_whole())?;
                chosen.push(restoration);
            }
            None => console::out(&format!(
                "{heading}Nothing has been handed over, so there is nothing to undo.\n"
            )),
        }
    }
    if chosen.is_empty() {
        return Ok(Exit::Done);
    }
    let mut company = Company::of(chosen, arguments, invocation, &archive)?;

    let mut inspections = Vec::new();
    for restoration in &mut company.chosen {
        let inspection = inspect(restoration, arguments, values);
        let inspection = headed(&roots::heading(&restoration.project), inspection)?;
        restoration.let_go(inspection.environment.as_deref(), inspection.taken_back.clone());
        inspections.push(inspection);
    }
    console::out(&text::plan(&company, &inspections));
    let changes: Vec<&str> =
        inspections.iter().flat_map(|it| &it.changes).map(|it| &**it).collect();
    if !changes.is_empty() && !arguments.accept_changes {
        bail!(Stopped(format!(
            "nothing was changed, because\n  {}\nMake the Terraform's values and the charts agree, \
             or give --accept-changes",
            changes.join("\n  ")
        )));
    }
    let Some(turn) = turn else { return Ok(Exit::Done) };
    confirm(arguments, "Give everything back to Terraform?")?;
    give_back(&company, &inspections, Duration::from_secs(arguments.timeout), turn)?;
    Ok(Exit::Done)
}

/// Says of which root an error is.
fn headed<T>(heading: &str, result: Result<T>) -> Result<T> {
    result.inspect_err(|_| console::out(heading))
}

fn restoration_of(project: Project, archive: &Archive) -> Result<Option<Restoration>> {
    ensure!(
        project.member.as_ref().is_none_or(|member| !member.has_left_terraform),
        "it has left Terraform for good; give `--root` for the others"
    );
    progress::during("Restoring", || Restoration::of(project, archive))
}

fn inspect(
    restoration: &Restoration,
    arguments: &Arguments,
    values: &[String],
) -> Result<Inspection> {
    let target = arguments.cluster.target_of(&restoration.project, values.to_vec())?;
    if arguments.offline {
        return Inspection::offline(restoration, &target);
    }
    progress::in_steps("Planning", |step| Inspection::of(restoration, &target, step))
}

fn give_back(
    company: &Company,
    inspections: &[Inspection],
    patience: Duration,
    turn: &mut Turn,
) -> Result<()> {
    let mut transactions = Vec::new();
    let mut restored = Vec::new();
    for restoration in company.all() {
        if company.awaited_by(restoration).is_empty() {
            let outcome = restoration.outcome()?;
            transactions.push(outcome.transaction);
            restored.push((restoration, outcome.remarks));
        } else {
            transactions.push(restoration.progress()?);
        }
    }
    let transaction = Transaction::joined(transactions)?;
    let closing = text::closing(company, &restored)?;

    let say = |line: &str| console::err(&plain(line));
    let clusters = || inspections.iter().filter_map(|inspection| inspection.live.as_ref());
    for live in clusters() {
        applications::remove_children(&live.site, patience, &say)?;
        let cleaned = objects::clean(live)?;
        say(&format!("took Argo CD's annotations off {}", counted(cleaned, "object")));
    }
    if let Some(transaction) = transaction {
        transaction.commit(turn)?;
    }
    for live in clusters() {
        applications::remove_root(&live.site, patience, &say)?;
    }
    console::out(&closing);
    Ok(())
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
         run `{}`, and then this again",
        restoration.download_command
    )))
}
