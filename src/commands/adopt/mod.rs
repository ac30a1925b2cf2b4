//! `tf2argo adopt`.

mod adoption;

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::Args;

use super::verify::{ClusterFlags, plain};
use super::{Exit, console, progress};
use crate::commands::adopt::adoption::{Adoption, Options, Stopped};
use crate::commands::cluster::Site;
use crate::project::{Invocation, Project};

const EXAMPLES: &str = "\
Examples:
  tf2argo adopt -o gitops --dry-run
  tf2argo adopt -o gitops --env prod --context prod";

/// Make Argo CD take over the live objects, without restarts or hooks
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Arguments {
    #[command(flatten)]
    cluster: ClusterFlags,
    /// Only show the plan. Fails unless Argo CD renders every child and would alter nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long)]
    yes: bool,
    /// Go on without `handover --write`, since `terraform state rm` has removed the resources
    #[arg(long)]
    state_removed: bool,
    /// Afterwards delete the Secrets in which Helm recorded the adopted releases
    #[arg(long)]
    remove_helm_records: bool,
    /// How long to wait for each Application
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    timeout: u64,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    match adopt(arguments) {
        Err(error) if error.is::<Stopped>() => {
            console::err(&plain(&format!("stopped: {error}")));
            Ok(Exit::Found)
        }
        result => result,
    }
}

fn adopt(arguments: Arguments) -> Result<Exit> {
    let options = Options {
        is_dry_run: arguments.dry_run,
        removes_helm_records: arguments.remove_helm_records,
        patience: Duration::from_secs(arguments.timeout),
    };
    let target = arguments.cluster.target(Vec::new())?;
    if !options.is_dry_run && !arguments.state_removed {
        ensure_handed_over(&target.output)?;
    }
    let site = progress::during("Connecting", || Site::open(&target))?;
    let adoption = progress::in_steps("Planning", |step| Adoption::plan(&site, options, step))?;
    console::out(&plain(&adoption.to_string()));
    if !adoption.obstacles.is_empty() {
        bail!(Stopped(format!(
            "nothing was synced, because\n  {}",
            adoption.obstacles.join("\n  ")
        )));
    }
    if options.is_dry_run {
        let verdict = if adoption.alters_nothing() { "nothing" } else { "what is listed above" };
        console::out(&format!("Argo CD renders every Application, and would alter {verdict}.\n"));
        return Ok(Exit::found_if(!adoption.alters_nothing()));
    }
    if !arguments.yes && !is_confirmed()? {
        bail!(Stopped("nothing was synced; answer `yes`, or pass --yes".to_owned()));
    }
    let closing = adoption.carry_out(&|line| console::err(&plain(line)))?;
    console::out(&format!("{closing}\nNext: set `tf2argo_automated = true` and apply.\n"));
    Ok(Exit::Done)
}

/// Terraform would undo Argo CD's annotation, and recreate some custom resources to do so.
fn ensure_handed_over(out: &Path) -> Result<()> {
    let lock = Project::open(Invocation { out: out.to_owned(), ..Invocation::default() })?.lock;
    if let Some(held) = lock.blocks.keys().find(|block| !lock.handed_over.contains_key(*block)) {
        bail!(Stopped(format!(
            "Terraform still manages {held}, and would fight Argo CD over it; run `tf2argo \
             handover --write` and `terraform apply` first, or only look with --dry-run"
        )));
    }
    Ok(())
}

fn is_confirmed() -> Result<bool> {
    console::err("Terraform's state must no longer hold these objects. Adopt them? [yes/no] ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}
