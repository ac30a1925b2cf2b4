//! `tf2argo status`: where a migration stands, and the one next command. It keeps no record of its
//! own, and reads the folders, git and the cluster.

mod live;
mod repository;
mod stage;
mod terraform;

use std::fmt::{self, Write as _};

use anyhow::{Result, bail};
use clap::{ArgMatches, Args, ValueEnum};
use serde::Serialize;
use serde_json::json;

#[cfg(feature = "cluster")]
pub use terraform::TerraformCommands;

use super::flags::ProjectFlags;
use super::handover::left_behind::changed_variables;
use super::handover::rewrite::IMPORTS_FILE;
use super::handover::stored::home;
use super::roots::{self, RootFlags};
use super::{Exit, console, progress};
use crate::base::diagnostic::Code;
use crate::base::files::path;
use crate::base::shell::word;
use crate::base::words::printable;
use crate::convert::Conversion;
use crate::project::{Changes, Project, moves};
use live::Live;
use repository::Delivery;
use stage::{Facts, Stage, Standing};

const EXAMPLES: &str = "\
Examples:
  tf2argo status -o gitops
  tf2argo status -o gitops --env prod --context prod
  tf2argo status -o gitops --offline --format json";

/// Say where the migration stands, and the one next command. Writes nothing
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    project: ProjectFlags,
    #[command(flatten)]
    roots: RootFlags,
    #[command(flatten)]
    view: View,
    /// How the result is printed
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// What is looked at.
#[derive(Debug, Clone, Args)]
#[command(next_help_heading = None::<&str>)]
pub struct View {
    /// Only this environment, whose cluster the context is
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    /// The kubeconfig context of the cluster that Argo CD runs in [default: the current one, if any]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// Read only the folders and git
    #[arg(long, conflicts_with = "context")]
    offline: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    /// For people
    #[default]
    Text,
    /// One document on stdout, on failure too
    Json,
}

pub fn run(arguments: Arguments, matches: &ArgMatches) -> Result<Exit> {
    let mut view = arguments.view;
    let projects = arguments.roots.projects(arguments.project.invocation(matches)?)?;
    let mut projects = roots::in_environment(projects, view.env.as_deref())?;
    projects.retain(|project| {
        let left = project.member.as_ref().filter(|member| member.has_left_terraform);
        if let Some(member) = left {
            console::err(&format!(
                "note: the root {} has left Terraform\n",
                printable(&member.path)
            ));
        }
        left.is_none()
    });
    if roots::span_clusters(&projects) && !view.offline {
        console::err(
            "note: these roots are for several clusters, so none is asked; give `--root`\n",
        );
        view.offline = true;
    }
    let status = |project: &Project| {
        let env = roots::environment_of(project, view.env.as_deref()).map(str::to_owned);
        Status::of(project, &View { env, ..view.clone() })
    };
    let roots: Vec<Status> = projects.iter().map(status).collect::<Result<_>>()?;
    match arguments.format {
        Format::Text => {
            console::out(&roots.iter().map(Status::to_string).collect::<Vec<_>>().join("\n"))
        }
        Format::Json => {
            console::out_exactly(&format!(
                "{:#}\n",
                json!({ "format_version": 1, "roots": roots })
            ));
        }
    }
    Ok(Exit::Done)
}

/// Of one root.
#[derive(Debug, Serialize)]
pub struct Status {
    source: String,
    out: String,
    up_to_date: bool,
    committed: bool,
    /// `None` if no remote of this clone is the repository that Argo CD reads.
    pushed: Option<bool>,
    environments: Vec<EnvironmentStatus>,
    notes: Vec<String>,
}

#[derive(Debug, Serialize)]
struct EnvironmentStatus {
    name: Option<String>,
    #[serde(flatten)]
    standing: Standing,
    cluster: Option<Live>,
}

impl Status {
    pub fn of(project: &Project, view: &View) -> Result<Self> {
        let conversion = &progress::during("Converting", || project.convert());
        let mut notes = Vec::new();
        let mut live = look_at_cluster(project, view, &mut notes)?;
        let facts = Facts {
            project,
            conversion,
            terraform: terraform::TerraformCommands::of(project, conversion)?,
            obstacle: obstacle(project, conversion)?,
            commit: repository::commit_command(project, conversion)?,
            delivery: repository::delivery(project)?,
            has_imports: std::fs::exists(path::join(
                &home(&project.source, &conversion.root),
                IMPORTS_FILE,
            ))?,
            context: view
                .context
                .as_ref()
                .map(|it| format!(" --context {}", word(it)))
                .unwrap_or_default(),
        };
        let mut environments = Vec::new();
        for environment in &conversion.plan.environments {
            if view.env.is_none() || view.env == environment.name {
                let cluster = live.take_if(|live| live.environment == environment.name);
                let standing = facts.standing(environment, cluster.as_ref());
                environments.push(EnvironmentStatus {
                    name: environment.name.clone(),
                    standing,
                    cluster,
                });
            }
        }
        if let Some(live) = live
            && !conversion.is_aborted
        {
            notes.push(format!(
                "{} has no root Application, so give --env to say whose cluster it is",
                live.server
            ));
        }
        notes.extend(further_notes(&facts, &environments));
        let pushed = match facts.delivery {
            Delivery::Unknown => None,
            Delivery::Arrived => Some(facts.commit.is_none()),
            _ => Some(false),
        };
        let up_to_date = facts.obstacle.is_none();
        if environments.is_empty() {
            let Some(standing) = facts.obstacle else {
                bail!("there is no environment `{}`", view.env.as_deref().unwrap_or_default());
            };
            environments.push(EnvironmentStatus { name: None, standing, cluster: None });
        }
        Ok(Self {
            source: console::shown(&project.source),
            out: console::shown(&project.out),
            up_to_date,
            committed: facts.commit.is_none(),
            pushed,
            environments,
            notes,
        })
    }
}

/// A cluster that was not asked for may be out of reach.
fn look_at_cluster(
    project: &Project,
    view: &View,
    notes: &mut Vec<String>,
) -> Result<Option<Live>> {
    if view.offline {
        return Ok(None);
    }
    let read = || Live::read(project, view.context.as_deref(), view.env.as_deref());
    match progress::during("Asking the cluster", read) {
        Err(error) if view.context.is_none() => {
            notes.push(format!("no cluster was looked at: {error:#}"));
            Ok(None)
        }
        result => result.map(Some),
    }
}

/// What must be mended in the folders before anything else.
fn obstacle(project: &Project, conversion: &Conversion) -> Result<Option<Standing>> {
    let out = console::shown_as_word(&project.out);
    let found = |stage, summary: String, next| Ok(Some(Standing { stage, summary, next }));
    let left_behind = changed_variables(project, conversion);
    let mut all = conversion.diagnostics.iter().chain(&left_behind);
    if let Some(error) = all.find(|diagnostic| diagnostic.is_error()) {
        let summary = format!("the Terraform has an error: {}", error.message);
        return found(Stage::Errors, summary, Some(format!("tf2argo check -o {out}")));
    }
    if conversion.diagnostics.iter().any(|it| it.code == Code::NoRepository) {
        let summary = format!(
            "the Applications hold a placeholder URL; run `tf2argo convert -o {out}` with `--repo-url`"
        );
        return found(Stage::Stale, summary, None);
    }
    if conversion.diagnostics.iter().any(|it| it.code == Code::MovedOutput)
        && let Some(actual) = project.moved_to()
    {
        let summary = "the output folder has moved, and the Applications name its old place";
        let next = if project.lock.handed_over.is_empty() {
            format!("tf2argo convert -o {out} --repo-path {}", word(&actual))
        } else {
            let way_back = path::relative(&actual, &project.settings.repository.path);
            format!("mv {out} {}", console::shown_as_word(&path::join(&project.out, &way_back)))
        };
        return found(Stage::Stale, summary.to_owned(), Some(next));
    }
    let changes = Changes::find(project, conversion)?;
    if !changes.any_matters() {
        return Ok(None);
    }
    if changes.conflicts.is_empty() && moves(&project.lock, conversion).is_empty() {
        return found(
            Stage::Stale,
            "the output is out of date".to_owned(),
            Some(format!("tf2argo convert -o {out}")),
        );
    }
    let summary = "the output is out of date, and converting would lose an edit or move an object";
    found(Stage::Stale, summary.to_owned(), Some(format!("tf2argo check -o {out}")))
}

fn further_notes(facts: &Facts<'_>, environments: &[EnvironmentStatus]) -> Vec<String> {
    let project = facts.project;
    let mut notes = Vec::new();
    if matches!(facts.delivery, Delivery::Unknown) {
        let url = &project.settings.repository.url;
        notes
            .push(format!("no remote here is {url}, so whether the output is pushed is not known"));
    }
    let withheld = &project.recorded().withheld;
    if !withheld.is_empty() {
        notes.push(format!("give Terraform var.{} as you always do", withheld.join(", var.")));
    }
    for environment in environments {
        let Some(live) = &environment.cluster else { continue };
        if live.root.is_some() && live.has_health_check == Some(false) {
            notes.push(format!(
                "waves between Applications do not wait until you run: {}",
                facts.health_patch()
            ));
        }
        let is_done =
            environment.standing.stage == Stage::Automated && environment.standing.next.is_none();
        if is_done && !project.lock.carried.tidied {
            let out = console::shown_as_word(&project.out);
            notes.push(format!(
                "`tf2argo undo -o {out}` goes back. Once you will not, in any environment, run: \
                 tf2argo handover -o {out} --tidy --write"
            ));
        }
    }
    notes
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = format!("{} -> {}\n", self.source, self.out);
        for EnvironmentStatus { name, standing, cluster } in &self.environments {
            let name = name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
            writeln!(text, "\n{name}{}", standing.summary)?;
            if let Some(live) = cluster {
                write_cluster(&mut text, live)?;
            }
            if let Some(next) = &standing.next {
                writeln!(text, "  Next: {next}")?;
            }
        }
        if !self.notes.is_empty() {
            text.push('\n');
        }
        for note in &self.notes {
            writeln!(text, "note: {note}")?;
        }
        for line in text.lines() {
            writeln!(f, "{}", printable(line))?;
        }
        Ok(())
    }
}

fn write_cluster(text: &mut String, live: &Live) -> fmt::Result {
    writeln!(text, "  on {}", live.server)?;
    let all = || live.root.iter().chain(&live.applications);
    let width = all().map(|application| application.name.len()).max().unwrap_or_default();
    for application in all() {
        let remark = match &application.trouble {
            Some(trouble) => format!("; {trouble}"),
            None if application.adopted => String::new(),
            None => ", not adopted".to_owned(),
        };
        writeln!(
            text,
            "    {:width$}  {}, {}{remark}",
            application.name, application.sync, application.health
        )?;
    }
    Ok(())
}
