//! What the commands share for an output with several roots.

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::{Format, Gathered, Report};
use crate::base::diagnostic::{Code, Diagnostic, Located};
use crate::commands::{console, progress};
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
            Output::Many(set) => progress::during("Converting", || set.projects()),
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

/// The line that introduces one root's part of a command's result.
pub fn heading(project: &Project) -> String {
    const BOLD: anstyle::Style = anstyle::Style::new().bold();
    let path = project.member.as_ref().map(|member| crate::base::words::printable(&member.path));
    path.map(|path| format!("{BOLD}Root {path}{BOLD:#}\n")).unwrap_or_default()
}
