//! What the commands share for an output with several roots.

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;

use super::report::{Format, Gathered, Report};
use super::{console, progress};
use crate::base::diagnostic::{Code, Diagnostic, Located};
use crate::base::sorted::SortedSet;
use crate::project::{Invocation, Output, Project, RootSet, Settled, Turn};

#[derive(Debug, Clone, Default, Args)]
pub struct RootFlags {
    /// In an output with several roots: only this root, or those in this folder
    #[arg(long = "root", value_name = "PATH")]
    pub roots: Vec<String>,
}

impl RootFlags {
    /// The one root of an output, or its chosen roots in the order in which to hand them over.
    pub fn projects(&self, invocation: Invocation) -> Result<Vec<Project>> {
        match Output::open(invocation, &self.roots)? {
            Output::One(project) => Ok(vec![*project]),
            Output::Many(set) => {
                let projects = progress::during("Converting", || set.projects())?;
                ensure!(
                    !projects.is_empty(),
                    "nothing of these roots moves; the output's README says why"
                );
                Ok(projects)
            }
        }
    }
}

/// A report that holds what is wrong between the roots, and describes each.
pub fn gathered<T>(set: &RootSet, settled: &Settled<T>) -> Gathered {
    let mut gathered = Gathered::default();
    for (root, problem) in &settled.problems {
        gathered.add(root.map(|root| set.listed()[root].path.as_str()), problem.clone());
    }
    for root in settled.in_order().into_iter().filter(|root| set.is_chosen(*root)) {
        let listed = &set.listed()[root];
        gathered.descriptions.push(json!({
            "path": listed.path,
            "name": listed.name,
            "cluster": listed.cluster,
            "step": settled.steps[root],
            "state": settled.progress[root].as_str(),
        }));
    }
    gathered
}

/// An error that would end the command for a single root, as one of that root's diagnostics.
pub fn located(error: anyhow::Error) -> Located {
    match error.downcast::<Located>() {
        Ok(located) => located,
        Err(other) => Diagnostic::error(Code::Output, format!("{other:#}")).into(),
    }
}

/// After some roots have changed, brings the README and the other files on top up to date.
pub fn refresh(invocation: Invocation, turn: &mut Turn) -> Result<()> {
    let Output::Many(set) = Output::open(invocation, &[])? else { return Ok(()) };
    let out = console::shown_as_word(&set.top.out);
    for conflict in set.refresh(turn)? {
        let warning = Diagnostic::warning(conflict.diagnostic.code, conflict.diagnostic.message)
            .hint(format!(
                "so it was not updated; `tf2argo convert -o {out} --force` overwrites it"
            ));
        Report::of_one(Located { diagnostic: warning, ..conflict }).print(Format::Text);
    }
    Ok(())
}

/// Whether the roots are for more than one cluster, of which a command can reach only one.
pub fn span_clusters(projects: &[Project]) -> bool {
    let sites = projects.iter().filter_map(|project| Some(&project.member.as_ref()?.site));
    sites.collect::<SortedSet<_>>().len() > 1
}

/// Whether two roots are taken to be for one cluster.
#[cfg(feature = "cluster")]
pub fn is_same_site(one: &Project, other: &Project) -> bool {
    one.member.as_ref().map(|it| &it.site) == other.member.as_ref().map(|it| &it.site)
}

/// Whether a root is in the environment that a flag names. One of several that has no
/// environments is in every one.
fn is_in_environment(project: &Project, asked: Option<&str>) -> bool {
    let environments = &project.settings.environments;
    let is_one =
        |asked| environments.is_empty() || environments.iter().any(|(name, _)| name == asked);
    project.member.is_none() || asked.is_none_or(is_one)
}

/// What a flag's environment is for one root.
pub fn environment_of<'a>(project: &Project, asked: Option<&'a str>) -> Option<&'a str> {
    if project.member.is_some() && project.settings.environments.is_empty() { None } else { asked }
}

/// Leaves out the roots that are not in an environment.
pub fn in_environment(mut projects: Vec<Project>, asked: Option<&str>) -> Result<Vec<Project>> {
    if let Some(asked) = asked {
        let has_it = |it: &Project| {
            it.member.is_none() || it.settings.environments.iter().any(|(name, _)| name == asked)
        };
        ensure!(projects.iter().any(has_it), "none of these roots has an environment `{asked}`");
    }
    projects.retain(|project| is_in_environment(project, asked));
    Ok(projects)
}

/// The line that introduces one root's part of a command's result.
pub fn heading(project: &Project) -> String {
    const BOLD: anstyle::Style = anstyle::Style::new().bold();
    let path = project.member.as_ref().map(|member| crate::base::words::printable(&member.path));
    path.map(|path| format!("{BOLD}Root {path}{BOLD:#}\n")).unwrap_or_default()
}
