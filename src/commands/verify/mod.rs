//! `tf2argo verify`.

mod comparison;
mod fix;
mod template_edit;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::{Value as Json, json};

use super::report::{Format, github};
use super::roots::{self, RootFlags};
use super::{Exit, console, progress};
use crate::base::shell;
use crate::base::words::printable;
use crate::commands::cluster::fix::Protection;
use crate::commands::cluster::{Site, Target};
use crate::project::helm::read_yaml;
use crate::project::{Invocation, Project, SETTINGS_FILE};
use comparison::verify;

const EXAMPLES: &str = "\
Examples:
  tf2argo verify -o gitops
  tf2argo verify -o gitops --env prod --context prod --values secrets.yaml";

/// Show what a sync would do to a live cluster. Writes nothing there
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    cluster: ClusterFlags,
    /// A YAML file with required values, laid out as in apps/inputs.yaml
    #[arg(long, value_name = "FILE")]
    values: Vec<PathBuf>,
    /// List unchanged objects and hooks too
    #[arg(long)]
    all: bool,
    /// Write the settings that it advises to tf2argo.toml, or after a handover to the Application's file
    #[arg(long)]
    fix: bool,
    /// With --fix, also ignore each field whose change would restart pods or overwrite a Secret
    #[arg(long, requires = "fix")]
    keep_live: bool,
    /// How the result is printed
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// What every command that talks to a cluster takes.
#[derive(Debug, Clone, Args)]
pub struct ClusterFlags {
    /// The output folder
    #[arg(short, long = "out", alias = "output", value_name = "OUT")]
    pub out: PathBuf,
    #[command(flatten)]
    roots: RootFlags,
    /// The environment [default: the only one, or the one whose root Application is live]
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    /// The kubeconfig context of the cluster that Argo CD runs in [default: the current one]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// The context of another cluster, by its name or URL in Argo CD
    #[arg(long, value_name = "CLUSTER=CONTEXT")]
    destination: Vec<String>,
}

impl ClusterFlags {
    /// The chosen roots, in the order in which to hand them over.
    pub fn projects(&self, invocation: Invocation) -> Result<Vec<Project>> {
        let projects = self.roots.projects(Invocation { out: self.out.clone(), ..invocation })?;
        let projects = roots::in_environment(projects, self.env.as_deref())?;
        ensure!(
            !roots::span_clusters(&projects),
            "these roots are for several clusters; give `--root` for those of one, with its `--context`"
        );
        Ok(projects)
    }

    pub fn environment(&self) -> Option<&str> {
        self.env.as_deref()
    }

    /// The flags that name the environment and the clusters, as they are typed.
    pub fn words(&self) -> Vec<String> {
        let mut flags: Vec<_> = self.env.iter().map(|name| ("env", name)).collect();
        flags.extend(self.context.iter().map(|name| ("context", name)));
        flags.extend(self.destination.iter().map(|pair| ("destination", pair)));
        flags.into_iter().map(|(flag, value)| format!("--{flag} {}", shell::word(value))).collect()
    }

    pub fn target_of(&self, project: &Project, values: Vec<String>) -> Result<Target> {
        let mut target = self.clone().target(values)?;
        if project.member.is_some() {
            target.output = project.out.clone().into();
            target.environment =
                roots::environment_of(project, self.env.as_deref()).map(str::to_owned);
        }
        Ok(target)
    }
    fn target(self, values: Vec<String>) -> Result<Target> {
        let destinations = super::flags::pairs("--destination CLUSTER=CONTEXT", &self.destination)?;
        Ok(Target {
            output: self.out,
            environment: self.env,
            context: self.context,
            destinations,
            values,
        })
    }
}

/// Text with names and values from a cluster in it, made safe for a terminal.
pub fn plain(text: &str) -> String {
    text.lines().map(|line| printable(line).into_owned() + "\n").collect()
}

/// The texts of files of values.
pub fn read_values(files: &[PathBuf]) -> Result<Vec<String>> {
    let values = files.iter().map(|file| {
        let read = || {
            let text = fs::read_to_string(file)?;
            let values = read_yaml(&text)?;
            ensure!(values.is_object() || values.is_null(), "it must hold a map");
            Ok(text)
        };
        read().with_context(|| format!("cannot read {}", file.display()))
    });
    values.collect()
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let flags = &arguments.cluster;
    let values = read_values(&arguments.values)?;
    // The charts and Applications are enough, also where the settings have been deleted.
    let projects = if flags.out.join(SETTINGS_FILE).exists() {
        flags.projects(Invocation::default())?
    } else {
        Vec::new()
    };
    if projects.iter().all(|project| project.member.is_none()) {
        let (exit, document) = verify_one(arguments, &flags.clone().target(values)?)?;
        print_json(arguments, &document);
        return Ok(exit);
    }
    let mut documents = Vec::new();
    let mut worst = Exit::Done;
    for project in &projects {
        if arguments.format != Format::Json {
            console::out(&roots::heading(project));
        }
        let (exit, mut document) =
            verify_one(arguments, &flags.target_of(project, values.clone())?)?;
        document["root"] = project.member.as_ref().map(|member| member.path.as_str()).into();
        documents.push(document);
        worst = worst.max(exit);
    }
    print_json(
        arguments,
        &json!({ "format_version": 1, "clean": worst == Exit::Done, "roots": documents }),
    );
    Ok(worst)
}

fn print_json(arguments: &Arguments, document: &Json) {
    if arguments.format == Format::Json {
        console::out_exactly(&format!("{document:#}\n"));
    }
}

/// Prints the result, unless that is JSON, which it gives.
fn verify_one(arguments: &Arguments, target: &Target) -> Result<(Exit, Json)> {
    let site = progress::during("Connecting", || Site::open(target))?;
    let result = progress::in_steps("Rendering", |step| verify(&site, step))?;
    let text = plain(&if arguments.all { format!("{result:#}") } else { result.to_string() });
    match arguments.format {
        Format::Text => console::out(&text),
        Format::Github => console::out(&github::inert(&text)),
        Format::Json => {}
    }
    if arguments.fix {
        let protection =
            if arguments.keep_live { Protection::OfAll } else { Protection::OfGenerated };
        console::err(&plain(&fix::write(&site, &result.fixes(protection))?));
    }
    Ok((Exit::found_if(!result.is_clean()), result.to_json()))
}
