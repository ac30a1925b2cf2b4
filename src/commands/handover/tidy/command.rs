//! What `handover --tidy` checks first, prints and writes.

use std::collections::BTreeMap;

use anyhow::Result;

use super::tidy;
use crate::base::words::printable;
use crate::commands::handover::left_behind::changed_variables;
use crate::commands::handover::rewrite::refusal;
use crate::commands::handover::{errors_of, has_errors};
use crate::commands::{Exit, console};
use crate::convert::Conversion;
use crate::project::{Project, SETTINGS_FILE, Turn};

/// `twin` is the same project, opened once more. With a turn it writes.
pub fn run(
    mut project: Project,
    mut twin: Project,
    conversion: &Conversion,
    turn: Option<&mut Turn>,
) -> Result<Exit> {
    let out = console::shown_as_word(&project.out);
    let mut errors = changed_variables(&project, conversion);
    if project.lock.handed_over.is_empty() || !project.lock.blocks.is_empty() {
        let error = refusal("`--tidy` comes last, and there are resources still to hand over");
        errors.push(error.hint(format!("`tf2argo status -o {out}` gives the next step")));
    }
    if conversion.root.unit.is_some() {
        let error =
            refusal("a Terragrunt unit cannot be tidied, since units share their code and inputs");
        errors.push(error.hint("remove the inputs and variables that nothing reads yourself"));
    }
    if has_errors(&project, conversion, &errors) {
        return Ok(Exit::Found);
    }
    twin.take_back();
    let tidying = tidy(&project, conversion, &twin)?;
    if tidying.rewrite.files.is_empty() {
        console::out("There is nothing to change.\n");
        return Ok(Exit::Done);
    }
    let mut output = BTreeMap::new();
    if let Some(settings) = project.forget_variables(&tidying.variables)? {
        output.insert(SETTINGS_FILE.to_owned(), Some(settings.into_bytes()));
    }
    project.lock.carried.tidied = true;
    let after = tidying.rewrite.rehearse(&project);
    if has_errors(&project, &after, errors_of(&after)) {
        console::err("Those errors would be in the tidied Terraform, so nothing was changed.\n");
        return Ok(Exit::Found);
    }
    let transaction = tidying.rewrite.transaction(&project, &after, output)?;
    let mut lines = vec!["Tidying:".to_owned()];
    lines.extend(tidying.lines.iter().map(|line| format!("  {}", printable(line))));
    match turn {
        Some(turn) => {
            transaction.commit(turn)?;
            lines.push("\nNext, stop giving those variables with `-var`, and commit both folders. The plan must be empty.".to_owned());
        }
        None => lines.push(
            "\nNothing was written. `--write` does this, and after that `undo` no longer works."
                .to_owned(),
        ),
    }
    console::out(&(lines.join("\n") + "\n"));
    Ok(Exit::Done)
}
