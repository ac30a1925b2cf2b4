//! The whole conversion, in memory.

pub mod argocd;
pub mod emit;
pub mod history;
pub mod inspection;
pub mod kubernetes;
pub mod layout;
pub mod library;
pub mod plan;
pub mod providers;
pub mod roots;
pub mod schedule;
pub mod secrets;
pub mod template;

use crate::base::diagnostic::{Code, Diagnostic, Sources};
use crate::base::files::{Custody, Files};
use crate::base::label::dns_label;
use crate::base::sorted::SortedSet;
use crate::convert::emit::Rendered;
use crate::convert::history::History;
use crate::convert::plan::{Block, Configuration, Neighbours, Plan, Settings};
use crate::convert::providers::foreign::Foreign;
use crate::convert::providers::{RemoteStates, States};
use crate::convert::schedule::Schedule;
use crate::terraform::config::Given;
use crate::terraform::root::Root;
use crate::terraform::terragrunt::{self, Surroundings};

pub struct Request<'a> {
    pub files: &'a dyn Files,
    pub settings: &'a Settings,
    pub history: &'a History,
    pub surroundings: Surroundings<'a>,
    /// If it is one root of several.
    pub states: Option<&'a dyn States>,
    /// Of a var file.
    pub custody: &'a dyn Fn(&str) -> Custody,
}

#[derive(Debug, Default)]
pub struct Conversion {
    pub sources: Sources,
    pub root: Root,
    pub plan: Plan,
    pub schedule: Schedule,
    /// Without the resources that failed.
    pub rendered: Rendered,
    /// In the order of their places, without repeats and without the allowed warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether an error ended it before there was a plan, so that nothing must be written.
    pub is_aborted: bool,
}

impl Conversion {
    /// Whether the Terraform has the release that installs the root Application.
    pub fn has_bootstrap(&self) -> bool {
        self.root.module.has_bootstrap()
    }
}

pub fn convert(request: &Request<'_>) -> Conversion {
    let Request { settings, history, .. } = *request;
    let sources = Sources::default();
    let mut diagnostics = Vec::new();
    let neighbours =
        Neighbours::new(request.files, settings, request.surroundings, request.custody);
    let outputs = &|folder: &str| neighbours.outputs(folder);
    let surroundings = Surroundings { outputs, ..request.surroundings };
    let root = Root::load(request.files, &sources, &surroundings, &mut diagnostics);
    let plan = root.as_ref().and_then(|root| plan_of(root, request, &sources, &mut diagnostics));
    let root = root.unwrap_or_default();
    let Some(plan) = plan else {
        let diagnostics = tidied(diagnostics, settings, &sources);
        return Conversion {
            sources,
            root,
            diagnostics,
            is_aborted: true,
            ..Conversion::default()
        };
    };
    let schedule = schedule::schedule(&plan, settings, history, &mut diagnostics);
    let rendered = emit::emit(&plan, &schedule, settings, history, &mut diagnostics);
    diagnostics.extend(secret_warnings(&plan));
    diagnostics.extend(plan::healing_warnings(&plan));
    diagnostics.extend(plan::argocd_warnings(&plan, &schedule, settings, history));
    diagnostics.extend(history.repeats(&plan, &schedule));
    // What was handed over is no longer there to be matched.
    if history.is_empty() {
        diagnostics.extend(plan::unmatched_settings(settings, &[&plan], &diagnostics));
    }
    let diagnostics = tidied(diagnostics, settings, &sources);
    Conversion { sources, root, plan, schedule, rendered, diagnostics, is_aborted: false }
}

fn plan_of(
    root: &Root,
    request: &Request<'_>,
    sources: &Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Plan> {
    let Request { files: stored, settings, history, surroundings, states, custody } = *request;
    let remote_states = &RemoteStates::new(states);
    if let Some(error) =
        root.unit.as_ref().and_then(|it| it.settled.check_workspace(&settings.workspace))
    {
        diagnostics.push(error);
        return None;
    }
    let is_plainly_wanted = root.module.reaches_kubernetes() || !history.is_empty();
    let may_be_hidden = diagnostics.iter().any(|it| it.code == Code::MissingModule);
    if !is_plainly_wanted && !Foreign::is_possible_in(&root.module) {
        diagnostics.push(no_resources(stored, &surroundings, may_be_hidden));
        return None;
    }
    let assignments = &|given: &Given| root.assignments(stored, sources, given);
    let plan = root.with_files(stored, |files| {
        let root = &root.module;
        let configuration = Configuration {
            root,
            files,
            sources,
            settings,
            history,
            assignments,
            remote_states,
            custody,
        };
        plan::plan(&configuration, diagnostics)
    })?;
    if !is_plainly_wanted && plan.blocks.is_empty() {
        diagnostics.push(no_resources(stored, &surroundings, may_be_hidden));
        return None;
    }
    Some(plan)
}

/// An error, so that a wrong path cannot empty the output.
fn no_resources(
    files: &dyn Files,
    surroundings: &Surroundings<'_>,
    may_be_hidden: bool,
) -> Diagnostic {
    let error =
        Diagnostic::error(Code::NoResources, "this folder's Terraform has no Kubernetes resource");
    let command = |root: &String| {
        let folder = crate::base::shell::word(root);
        format!("\n  tf2argo convert {folder} -o gitops/{}", dns_label(root))
    };
    let commands: String = terragrunt::find_roots(files, surroundings)
        .iter()
        .filter(|root| *root != ".")
        .map(command)
        .collect();
    if may_be_hidden {
        error.hint("they may be in a module that is not installed: run `terraform get` first")
    } else if commands.is_empty() {
        error.hint("name the folder in which you run `terraform apply`")
    } else {
        error.hint(format!("there are roots below it; from there, run one of these:{commands}"))
    }
}

fn secret_warnings(plan: &Plan) -> impl Iterator<Item = Diagnostic> {
    let carries_secret = |block: &&Block| {
        block.templates.iter().any(|member| member.payload.content().holds_secret())
    };
    plan.blocks.iter().filter(carries_secret).map(|block| {
        let warning = Diagnostic::warning(
            Code::SecretInValues,
            "its secrets become required values, and will show in the Argo CD Application",
        );
        warning
            .at(block.header)
            .within(&block.address)
            .hint(format!("limit who may read Applications, or leave it in Terraform with `--secrets {}=keep --accept-moves`", block.address))
    })
}

fn tidied(
    mut diagnostics: Vec<Diagnostic>,
    settings: &Settings,
    sources: &Sources,
) -> Vec<Diagnostic> {
    diagnostics
        .retain(|diagnostic| !settings.allowed.iter().any(|allowed| allowed.covers(diagnostic)));
    diagnostics.sort_by_cached_key(|diagnostic| {
        diagnostic.span.map(|span| (sources.file(span.file).path.clone(), span.range().start))
    });
    // One fault in a block, or in a file that is parsed more than once, is told once.
    let mut seen = SortedSet::new();
    diagnostics.retain(|diagnostic| {
        seen.insert((
            diagnostic.span.map(|span| sources.place(span)),
            diagnostic.code,
            diagnostic.message.clone(),
        ))
    });
    diagnostics
}

#[cfg(test)]
mod tests;
