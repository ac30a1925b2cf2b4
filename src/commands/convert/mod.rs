//! `tf2argo convert`.

mod all;
mod kept;
mod state;
mod summary;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{ArgMatches, Args};

use super::flags::{ProjectFlags, SettingFlags};
use super::handover::foresight;
use super::report::{Format, Report};
use super::{Exit, console, progress};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::words::counted;
use crate::convert::Conversion;
use crate::convert::plan::Status;
use crate::project::{
    Changes, Depth, Invocation, Output, Project, Recovered, Turn, abandoned, moves,
};

const EXAMPLES: &str = "\
Examples:
  tf2argo convert infra -o gitops
  tf2argo convert infra -o gitops --all
  tf2argo convert infra -o gitops --inspect
  tf2argo convert infra -o gitops --var-file prod.tfvars --secrets external-secrets
  tf2argo convert infra -o gitops --env dev=dev.tfvars --env prod=prod.tfvars
  tf2argo convert -o gitops            Again, with the settings in gitops/tf2argo.toml";

/// Write the Helm charts and Argo CD Applications for a Terraform root, or for many
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Arguments {
    /// The Terraform root or Terragrunt unit [default: the recorded one, or .]
    dir: Option<PathBuf>,
    #[command(flatten)]
    project: ProjectFlags,
    /// Render each release's chart with Helm, and save where Argo CD would run it otherwise
    #[arg(long)]
    inspect: bool,
    /// Fail, and write nothing, on a warning or a resource that stays in Terraform
    #[arg(long)]
    strict: bool,
    /// After an error, still write what converted
    #[arg(long)]
    keep_going: bool,
    /// Accept that objects change Application or go back to Terraform
    #[arg(long)]
    accept_moves: bool,
    /// Overwrite files that were edited by hand, and accept moves
    #[arg(long)]
    force: bool,
    /// How the result is printed
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    settings: SettingFlags,
}

/// What the flags let `convert` do.
#[derive(Debug, Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
struct Policy {
    depth: Depth,
    strict: bool,
    keep_going: bool,
    accept_moves: bool,
    force: bool,
}

impl Policy {
    fn accepts_moves(self) -> bool {
        self.accept_moves || self.force
    }

    /// The errors that `--keep-going` does not go past.
    fn refusals(self, project: &Project, conversion: &Conversion) -> Vec<Diagnostic> {
        let mut refusals = Vec::new();
        if !self.accepts_moves() && !conversion.is_aborted {
            refusals.extend(moves(&project.lock, conversion));
            refusals.extend(abandoned(project, conversion));
        }
        if self.strict {
            refusals.extend(strictness(conversion));
        }
        refusals
    }
}

pub fn run(arguments: Arguments, matches: &ArgMatches) -> Result<Exit> {
    let Arguments {
        dir,
        project,
        inspect,
        strict,
        keep_going,
        accept_moves,
        force,
        format,
        settings,
    } = arguments;
    let invocation =
        settings.added_to(Invocation { source: dir, ..project.invocation(matches)? })?;
    let mut turn = take_turn(&invocation.out)?;
    let depth = if inspect { Depth::IntoCharts } else { Depth::Offline };
    let policy = Policy { depth, strict, keep_going, accept_moves, force };
    match Output::open_or_start(invocation)? {
        Output::One(project) => convert_one(*project, policy, format, &mut turn),
        Output::Many(set) => all::run(*set, policy, format, &mut turn),
    }
}

fn convert_one(
    mut project: Project,
    policy: Policy,
    format: Format,
    turn: &mut Turn,
) -> Result<Exit> {
    let Policy { depth, keep_going, force, .. } = policy;
    let mut conversion = progress::during("Converting", || project.convert_and_learn(depth))?;
    let namesakes = project.namesakes(&project.new_names(&conversion));
    conversion.diagnostics.extend(namesakes);
    let mut report = Report::of(&project, &conversion);
    let refusals = policy.refusals(&project, &conversion);
    let may_write =
        refusals.is_empty() && !conversion.is_aborted && (keep_going || !report.has_errors());
    report.extend(refusals);
    report.extend(foresight::obstacles(&project, &conversion));

    let mut written = None;
    if may_write {
        let mut changes = Changes::find(&project, &conversion)?;
        state::fill_in(&project, &conversion, &mut changes)?;
        if force || changes.conflicts.is_empty() {
            progress::during("Writing", || changes.write(turn))?;
            if changes.any_matters() {
                report.extend(project.missing_secrets());
            }
            written = Some(changes);
        } else {
            report.diagnostics.extend(changes.conflicts);
        }
    }
    report.print(format);
    match &written {
        _ if format == Format::Json => {}
        Some(changes) => console::out(&summary::summary(&project, &conversion, changes)),
        None => console::err(&summary::nothing_written(&conversion, &report, keep_going)),
    }
    let exit = Exit::found_if(written.is_none() || report.has_errors());
    // Freeing a large plan piece by piece would only delay the exit.
    drop((report, written));
    std::mem::forget(conversion);
    Ok(exit)
}

/// Waits for the right to write an output folder, and says what became of a run that was cut off.
pub fn take_turn(out: &Path) -> Result<Turn> {
    let turn = Turn::take(out)?;
    match turn.recovered {
        Some(Recovered::Finished) => {
            console::err("An earlier run was cut off after it had made its whole change.\n");
        }
        Some(Recovered::TakenBack) => {
            console::err("An earlier run was cut off. What it had changed is taken back.\n");
        }
        None => {}
    }
    Ok(turn)
}

/// The error that `--strict` makes of warnings and kept resources.
pub fn strictness(conversion: &Conversion) -> Option<Diagnostic> {
    let warnings = conversion.diagnostics.iter().filter(|it| !it.is_error()).count();
    let blocks = conversion.plan.blocks.iter();
    let kept: Vec<_> = blocks.filter(|it| matches!(it.status, Status::Kept(_))).collect();
    let mut found = Vec::from_iter((warnings > 0).then(|| counted(warnings, "warning")));
    if let Some(first) = kept.first() {
        let kept = counted(kept.len(), "resource");
        found.push(format!("{kept} left in Terraform, such as {}", first.address));
    }
    let message = format!("`--strict` does not allow {}", found.join(" and "));
    let hint = "mend each cause, or accept a warning with `[[allow]]` in tf2argo.toml";
    (!found.is_empty()).then(|| Diagnostic::error(Code::Strict, message).hint(hint))
}
