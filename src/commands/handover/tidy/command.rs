//! What `handover --tidy` checks first, prints and writes.

use anyhow::{Result, ensure};

use super::subject::Subject;
use super::{Tidying, tidy};
use crate::base::files::Disk;
use crate::base::sorted::SortedMap;
use crate::base::words::printable;
use crate::commands::handover::left_behind::changed_variables;
use crate::commands::handover::moments::{Archive, checkout_of};
use crate::commands::handover::rewrite::refusal;
use crate::commands::handover::{errors_of, has_errors, unreadiness};
use crate::commands::{Exit, console, progress, roots};
use crate::convert::Conversion;
use crate::project::git::Checkout;
use crate::project::{Project, SETTINGS_FILE, Transaction, Turn};

/// A root that may be tidied.
struct Ready {
    project: Project,
    conversion: Conversion,
    disk: Disk,
}

/// With a turn it writes. A root that is not ready is reported, and the others are tidied.
pub fn run(projects: Vec<Project>, mut turn: Option<&mut Turn>) -> Result<Exit> {
    let mut exit = Exit::Done;
    let mut by_repository: SortedMap<String, Vec<Ready>> = SortedMap::new();
    for project in projects {
        let conversion = progress::during("Converting", || project.convert());
        if !is_ready(&project, &conversion)? {
            exit = Exit::Found;
            continue;
        }
        let checkout = checkout_of(&project)?;
        let disk = project.files();
        by_repository.entry(checkout.top).or_default().push(Ready { project, conversion, disk });
    }
    for (top, all) in by_repository {
        exit = exit.max(run_in(&Checkout { top }, &all, turn.as_deref_mut())?);
    }
    Ok(exit)
}

/// Prints why not.
fn is_ready(project: &Project, conversion: &Conversion) -> Result<bool> {
    let mut errors: Vec<_> = errors_of(conversion).cloned().collect();
    if errors.is_empty() {
        errors.extend(unreadiness(project, conversion)?);
    }
    if errors.is_empty() {
        errors = changed_variables(project, conversion);
        if project.lock.handed_over.is_empty() || !project.lock.blocks.is_empty() {
            let out = console::shown_as_word(&project.out);
            let error = refusal("`--tidy` comes last, and there are resources still to hand over");
            errors.push(error.hint(format!("`tf2argo status -o {out}` gives the next step")));
        }
    }
    if !errors.is_empty() {
        console::out(&roots::heading(project));
    }
    Ok(!has_errors(project, conversion, &errors))
}

fn run_in(checkout: &Checkout, all: &[Ready], turn: Option<&mut Turn>) -> Result<Exit> {
    let archive = Archive::default();
    let mut subjects = Vec::new();
    let (mut draft, parts) = progress::during("Tidying", || {
        for Ready { project, conversion, disk } in all {
            subjects.push(Subject::of(project, conversion, disk, &archive)?);
        }
        tidy(&mut subjects, checkout)
    })?;
    let mut transactions = Vec::new();
    let mut stray_inputs = Vec::new();
    for (subject, part) in subjects.iter().zip(&parts) {
        if part.rewrite.files.is_empty() {
            continue;
        }
        let Some((own, inputs)) = rehearsed(subject, part)? else { return Ok(Exit::Found) };
        transactions.push(own);
        let unexplained = inputs.into_iter().filter(|input| !draft.explains(input));
        stray_inputs.extend(unexplained.map(|input| (subject.stored.home(), input)));
    }
    for (folder, input) in stray_inputs {
        let cause = "it is not written out in a committed `inputs`, and now does nothing";
        draft.note_left(&folder, input, cause);
    }
    let closing = match (Transaction::joined(transactions)?, turn) {
        (None, _) => "There is nothing to change.",
        (Some(whole), Some(turn)) => {
            whole.commit(turn)?;
            "Next, stop giving those variables with `-var`, and commit both folders. The plan must \
             be empty."
        }
        (Some(_), None) => {
            "Nothing was written. `--write` does this, and after that `undo` no longer works."
        }
    };
    let done = section("Tidying:", &draft.done_lines());
    let left = section("Left, though the tidied roots do not need it:", &draft.left_lines());
    console::out(&format!("{done}{left}{closing}\n"));
    Ok(Exit::Done)
}

/// One root's change to both folders, and the inputs that it would still have for variables that
/// go. `None` once errors have been printed.
fn rehearsed(subject: &Subject<'_>, part: &Tidying) -> Result<Option<(Transaction, Vec<String>)>> {
    let mut project = subject.project.clone();
    let mut output = SortedMap::new();
    if let Some(settings) = project.forget_variables(&part.variables)? {
        output.insert(SETTINGS_FILE.to_owned(), Some(settings.into_bytes()));
    }
    project.lock.carried.tidied |= part.is_final;
    let after = part.rewrite.rehearse(&project);
    if has_errors(&project, &after, errors_of(&after)) {
        console::err("Those errors would be in the tidied Terraform, so nothing was changed.\n");
        return Ok(None);
    }
    ensure_same_values(subject, &after)?;
    let mut inputs = Vec::new();
    if let Some(unit) = &after.root.unit {
        let set = part.variables.iter().filter(|name| unit.settled.has_input(name));
        inputs.extend(set.map(|name| format!("inputs.{name}")));
    }
    Ok(Some((part.rewrite.transaction(&project, &after, output)?, inputs)))
}

/// The last check that the plan stays empty.
fn ensure_same_values(subject: &Subject<'_>, after: &Conversion) -> Result<()> {
    for (old, new) in subject.conversion.plan.environments.iter().zip(&after.plan.environments) {
        for (name, value) in old.values.iter().filter(|(_, value)| value.is_wholly_known()) {
            ensure!(
                !after.root.module.variables.contains_key(name)
                    || new.values.get(name) == Some(value),
                "tidying would change var.{name} of `{}`, so nothing was changed; remove what is \
                 dead there by hand",
                console::shown(&subject.project.source)
            );
        }
    }
    Ok(())
}

fn section(heading: &str, lines: &[String]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let lines: Vec<_> = lines.iter().map(|line| printable(line)).collect();
    format!("{heading}\n  {}\n\n", lines.join("\n  "))
}
