//! Whether Terragrunt runs a unit at all, and what else it runs around it.

use super::document::Document;
use super::reader::{switch, texts};
use crate::base::diagnostic::{Code, Diagnostic, Fault};
use crate::base::files::path;
use crate::base::sorted::SortedSet;
use crate::terraform::eval::Evaluated;
use crate::terraform::syntax::ast::Block;
use crate::terraform::value::Value;

/// Programs that change neither the code nor a cluster.
const HARMLESS: [&str; 6] = ["checkov", "echo", "tflint", "tfsec", "trivy", "true"];
/// The commands around which a hook runs before Terraform has read the code.
const EARLY: [&str; 4] = ["init", "init-from-module", "read-config", "terragrunt-read-config"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exclusion {
    None,
    /// `run --all` leaves it out, and so does tf2argo's `--all`.
    FromAll,
    /// The same, with the units that it depends on.
    WithDependencies,
}

/// An error if Terragrunt never applies the unit.
pub(super) fn exclusion(unit: &Document<'_>) -> Evaluated<Exclusion> {
    let never = |section| {
        let message = "Terragrunt does not apply this unit, so its objects are not to be built";
        let error = Diagnostic::error(Code::Excluded, message).at(unit.place_of(section));
        error.hint(format!("to convert it, take out `{section}`")).into()
    };
    let skip = Value::object([("skip", unit.section("skip")?)]);
    if switch(&skip, "skip").map_err(|fault| fault.at(unit.place_of("skip")))? == Some(true) {
        return Err(never("skip"));
    }
    let block = unit.section("exclude")?;
    let at_block = |fault: Fault| fault.at(unit.place_of("exclude"));
    let actions = texts(&block, "actions").map_err(at_block)?;
    let is_on = |name| switch(&block, name).map(|it| it == Some(true)).map_err(at_block);
    let covers_apply =
        actions.iter().any(|it| matches!(*it, "apply" | "all" | "all_except_output"));
    if !covers_apply || !is_on("if")? {
        return Ok(Exclusion::None);
    }
    if is_on("no_run")? {
        return Err(never("exclude"));
    }
    let message = "`terragrunt run --all` leaves this unit out, so its objects may not be wanted";
    unit.reader.warn(Diagnostic::warning(Code::Excluded, message).at(unit.place_of("exclude")));
    Ok(if is_on("exclude_dependencies")? {
        Exclusion::WithDependencies
    } else {
        Exclusion::FromAll
    })
}

/// Warns of each hook that may change the code or the cluster.
pub(super) fn warn_of_hooks(unit: &Document<'_>) {
    let mut seen = SortedSet::new();
    for document in unit.merged() {
        for hook in document.body.blocks_of("terraform").flat_map(|block| &block.body.blocks) {
            let is_overridden = !seen.insert((&hook.kind, &hook.labels));
            if !is_overridden && may_matter(document, hook) {
                let message = format!(
                    "the hook `{}` is not run, so what it does to the code or the cluster is not \
                     in the charts",
                    hook.labels.concat()
                );
                let warning = Diagnostic::warning(Code::Terragrunt, message).at(hook.header);
                unit.reader.warn(warning.hint("`tf2argo verify` shows whether the objects differ"));
            }
        }
    }
}

/// In doubt it does.
fn may_matter(document: &Document<'_>, hook: &Block) -> bool {
    if !matches!(&*hook.kind, "before_hook" | "after_hook") {
        return false;
    }
    let Ok(arguments) = document.object_of(&hook.body) else { return true };
    let is_off = matches!(switch(&arguments, "if"), Ok(Some(false)));
    let runs = texts(&arguments, "commands").map_or(true, |commands| {
        commands.iter().any(|command| *command == "apply" || EARLY.contains(command))
    });
    let program = arguments.get("execute").and_then(Value::as_items).and_then(<[_]>::first);
    let program = program.and_then(Value::as_str).map(path::file_name);
    runs && !is_off && !program.is_some_and(|program| HARMLESS.contains(&program))
}
