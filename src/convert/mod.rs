//! The whole conversion, in memory.

pub mod argocd;
pub mod emit;
pub mod kubernetes;
pub mod plan;
pub mod providers;
pub mod schedule;
pub mod template;

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::base::diagnostic::{Code, Diagnostic, Sources};
use crate::base::files::{Custody, Files};
use crate::convert::emit::{Rendered, render};
use crate::convert::plan::{Block, Configuration, Plan, Settings};
use crate::convert::schedule::order;
use crate::terraform::config::{self, Given};
use crate::terraform::terragrunt::{self, Unit};

pub struct Request<'a> {
    pub files: &'a dyn Files,
    pub settings: &'a Settings,
    /// Of a var file.
    pub custody: &'a dyn Fn(&str) -> Custody,
}

#[derive(Debug, Default)]
pub struct Conversion {
    pub sources: Sources,
    pub plan: Plan,
    /// Without the resources that failed.
    pub rendered: Rendered,
    /// In the order of their places, without repeats and without the allowed warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether an error kept the configuration from being read, so that nothing must be written.
    pub is_void: bool,
}

pub fn convert(request: &Request<'_>) -> Conversion {
    let (sources, mut diagnostics) = (Sources::default(), Vec::new());
    let planned = read_and_plan(request, &sources, &mut diagnostics);
    let is_void = planned.is_none();
    let (mut plan, mut rendered) = (planned.unwrap_or_default(), Rendered::default());
    if !is_void {
        order(&mut plan, request.settings, &mut diagnostics);
        rendered = render(&plan, request.settings, &mut diagnostics);
        diagnostics.extend(secret_warnings(&plan));
        diagnostics.extend(plan::healing_warnings(&plan));
    }
    let diagnostics = tidied(diagnostics, request.settings, &sources);
    Conversion { sources, plan, rendered, diagnostics, is_void }
}

fn read_and_plan(
    request: &Request<'_>,
    sources: &Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Plan> {
    let unit = Unit::load(request.files, sources)
        .transpose()
        .map_err(|errors| diagnostics.extend(errors))
        .ok()?;
    let (files, (root, found)): (&dyn Files, _) = match &unit {
        Some(unit) => (&unit.files, (Rc::clone(&unit.module), unit.diagnostics.clone())),
        None => (request.files, config::load(request.files, sources)),
    };
    diagnostics.extend(found);
    if diagnostics.iter().any(Diagnostic::is_error) {
        return None;
    }
    if !root.reaches_kubernetes() && request.settings.carried.is_empty() {
        let may_be_hidden = diagnostics.iter().any(|it| it.code == Code::MissingModule);
        diagnostics.push(no_resources(request.files, may_be_hidden));
        return None;
    }
    let assignments = |given: &Given| match &unit {
        Some(unit) => unit.assignments(sources, given),
        None => config::assignments(files, sources, given),
    };
    let Request { settings, custody, .. } = *request;
    let configuration =
        Configuration { root: &root, files, sources, settings, assignments: &assignments, custody };
    let plan = plan::plan(&configuration, diagnostics)?;
    Some(Plan { root, ..plan })
}

/// An error, so that a wrong path cannot empty the output.
fn no_resources(files: &dyn Files, may_be_hidden: bool) -> Diagnostic {
    let error =
        Diagnostic::error(Code::NoResources, "this folder's Terraform has no Kubernetes resource");
    let command = |root: &String| {
        let folder = crate::base::shell::word(root);
        format!("\n  tf2argo convert {folder} -o gitops/{}", plan::dns_label(root))
    };
    let commands: String =
        terragrunt::find_roots(files).iter().filter(|root| *root != ".").map(command).collect();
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
            .hint("limit who may read Applications, or use --secrets external-secrets")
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
    let mut seen = BTreeSet::new();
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
