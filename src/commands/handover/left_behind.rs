//! Notices a changed variable that has stopped reaching the cluster.
//!
//! The bootstrap's conditions hold each value as it was handed over, so they say what has changed.

use super::rewrite::CONDITIONS;
use super::rewrite::probe::{Bindings, Probe, Variables};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::files::path;
use crate::commands::console;
use crate::convert::Conversion;
use crate::convert::history::UNNAMED_ENVIRONMENT;
use crate::convert::layout;
use crate::project::Project;

/// An error for each, in each environment.
pub fn changed_variables(project: &Project, conversion: &Conversion) -> Vec<Diagnostic> {
    let Conversion { sources, root, plan, .. } = conversion;
    if project.lock.handed_over.is_empty() || !root.module.locals.contains_key(CONDITIONS) {
        return Vec::new();
    }
    let bindings = Bindings::of(plan);
    let disk = project.files();
    let samples = root.with_files(&project.withholding(&disk), |files| {
        let probe = Probe::new(files, sources, &root.module, plan, &bindings);
        probe.samples(&[], &format!("local.{CONDITIONS}"), Variables::Given)
    });
    let mut errors = Vec::new();
    // Where the conditions do not evaluate, Terraform says so itself.
    for sample in samples.unwrap_or_default() {
        let environment = plan.environments[sample.environment].name.as_deref();
        let conditions = sample.value.get(environment.unwrap_or(UNNAMED_ENVIRONMENT));
        for (name, holds) in
            conditions.and_then(|it| it.as_mapping()).into_iter().flat_map(|it| &it.entries)
        {
            let Some(variable) = root.module.variables.get(name) else { continue };
            let is_handed_over =
                project.lock.carried.has_variable(name) || project.lock.blocks.is_empty();
            if holds.as_bool() != Some(false) || !is_handed_over {
                continue;
            }
            let place = environment.map(|name| format!(" in {name}")).unwrap_or_default();
            let message = format!(
                "var.{name} has changed{place} since the handover, but no longer reaches the \
                 cluster; {}",
                home(project, name, environment)
            );
            let hint = format!(
                "make the change there, and take it back here; if Terraform needs it too, change \
                 `local.{CONDITIONS}` as well"
            );
            errors.push(
                Diagnostic::error(Code::VariableLeftBehind, message).at(variable.header).hint(hint),
            );
        }
    }
    errors
}

fn home(project: &Project, name: &str, environment: Option<&str>) -> String {
    let shown = |file: &str| console::shown(&path::join(&project.out, file));
    let history = project.history();
    let files = history.files_that_set(name, environment);
    if files.is_empty() {
        return format!("its value is written into the charts in {}", shown(layout::CHARTS));
    }
    let files: Vec<String> = files.iter().map(|file| shown(file)).collect();
    format!("its value is now in {}", files.join(" and "))
}
