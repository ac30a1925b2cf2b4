//! `tf2argo adopt`.

mod adoption;

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::Args;

use super::verify::{ClusterFlags, plain};
use super::{Exit, console, progress, roots};
use crate::base::shell::word;
use crate::commands::cluster::migration::has_let_go;
use crate::commands::cluster::{Site, Target};
use crate::project::{Invocation, Project};
use adoption::{Adoption, Options};
pub use adoption::{Stopped, watch};

const EXAMPLES: &str = "\
Examples:
  tf2argo adopt -o gitops --dry-run
  tf2argo adopt -o gitops --env prod --context prod
  tf2argo adopt -o gitops --application cert-manager";

/// Make Argo CD take over the live objects, without restarts or hooks
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Arguments {
    #[command(flatten)]
    cluster: ClusterFlags,
    /// Only this Application; may be repeated [default: all]
    #[arg(long, value_name = "NAME")]
    application: Vec<String>,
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

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let projects = arguments.cluster.projects(Invocation::default())?;
    let is_one = projects.len() == 1;
    for name in &arguments.application {
        let is_known = is_one || projects.iter().any(|project| has_application(project, name));
        ensure!(is_known, "none of these roots has an Application `{name}`");
    }
    let is_handed_over = |project: &Project| !project.lock.handed_over.is_empty();
    let has_begun = !arguments.state_removed && projects.iter().any(is_handed_over);
    let mut worst = Exit::Done;
    for project in &projects {
        let mut chosen = arguments.application.clone();
        chosen.retain(|name| is_one || has_application(project, name));
        if chosen.is_empty() && !arguments.application.is_empty() {
            continue;
        }
        console::out(&roots::heading(project));
        if has_begun && !is_handed_over(project) && !arguments.dry_run && chosen.is_empty() {
            console::out("It has not been handed over yet, and is left as it is.\n");
            continue;
        }
        let target = arguments.cluster.target_of(project, Vec::new())?;
        worst = worst.max(unless_stopped(adopt(arguments, project, &target, &chosen))?);
    }
    Ok(worst)
}

fn has_application(project: &Project, name: &str) -> bool {
    let mut objects = project.lock.blocks.values().flat_map(|block| &block.objects);
    project.lock.carried.applications.contains(name) || objects.any(|it| it.application == name)
}

/// A run that has stopped has found something. Any other error kept it from running.
pub fn unless_stopped(result: Result<Exit>) -> Result<Exit> {
    match result {
        Err(error) if error.is::<Stopped>() => {
            console::err(&plain(&format!("stopped: {error}")));
            Ok(Exit::Found)
        }
        result => result,
    }
}

fn adopt(
    arguments: &Arguments,
    project: &Project,
    target: &Target,
    chosen: &[String],
) -> Result<Exit> {
    let options = Options {
        is_dry_run: arguments.dry_run,
        removes_helm_records: arguments.remove_helm_records,
        patience: Duration::from_secs(arguments.timeout),
        chosen,
        needs: &project.lock.carried.needs,
    };
    let needs_handover = !options.is_dry_run && !arguments.state_removed;
    if needs_handover {
        ensure_handed_over(project)?;
    }
    let site = progress::during("Connecting", || Site::open(target))?;
    let status = status_command(project, target);
    let is_let_go = site.live_root.as_ref().and_then(|it| has_let_go(it, &project.lock.carried));
    if needs_handover && is_let_go == Some(false) {
        bail!(Stopped(format!(
            "Terraform has not applied the handover on {site}, and would fight Argo CD over the \
             objects; `{status}` gives the command that applies it"
        )));
    }
    let adoption = progress::in_steps("Planning", |step| Adoption::plan(&site, options, step))?;
    console::out(&plain(&adoption.to_string()));
    let obstacles = adoption.obstacles().join("\n  ");
    if !obstacles.is_empty() && (options.is_dry_run || !adoption.has_work()) {
        bail!(Stopped(format!("nothing was synced, because\n  {obstacles}")));
    }
    if options.is_dry_run {
        let verdict = if adoption.alters_nothing() { "nothing" } else { "what is listed above" };
        let which = if options.chosen.is_empty() { "every Application" } else { "these" };
        console::out(&format!("Argo CD renders {which}, and would alter {verdict}.\n"));
        return Ok(Exit::found_if(!adoption.alters_nothing()));
    }
    let question = match is_let_go {
        Some(true) => "Terraform has let go of these objects. Adopt them?",
        _ => "Terraform's state must no longer hold these objects. Adopt them?",
    };
    if !arguments.yes && !is_confirmed(question)? {
        bail!(Stopped("nothing was synced; answer `yes`, or pass --yes".to_owned()));
    }
    let closing = adoption.carry_out(&|line| console::err(&plain(line)))?;
    console::out(&format!("{closing}\n"));
    if !obstacles.is_empty() {
        bail!(Stopped(format!("the others were not synced, because\n  {obstacles}")));
    }
    console::out(&format!("Next: {status}\n"));
    Ok(Exit::Done)
}

fn status_command(project: &Project, target: &Target) -> String {
    let mut words = vec![format!("tf2argo status -o {}", console::shown_as_word(&project.out))];
    words.extend(target.environment.as_ref().map(|name| format!("--env {name}")));
    words.extend(target.context.as_ref().map(|name| format!("--context {}", word(name))));
    words.join(" ")
}

/// Terraform would undo Argo CD's annotation, and recreate some custom resources to do so.
fn ensure_handed_over(project: &Project) -> Result<()> {
    let lock = &project.lock;
    let out = console::shown_as_word(&project.out);
    if let Some(held) = lock.blocks.keys().find(|block| !lock.handed_over.contains_key(*block)) {
        bail!(Stopped(format!(
            "Terraform still manages {held}, and would fight Argo CD over it; run `tf2argo \
             handover -o {out} --write` and apply first, or only look with --dry-run"
        )));
    }
    Ok(())
}

pub fn is_confirmed(question: &str) -> Result<bool> {
    console::err(&format!("{question} [yes/no] "));
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}
