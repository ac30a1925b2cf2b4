//! `handover --automate`: sets the variable that lets Argo CD sync by itself.

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::rewrite::text::{Edit, edited};
use super::rewrite::{AUTOMATED, Rewrite};
use super::var_files;
use crate::base::files::path;
use crate::commands::{Exit, console};
use crate::convert::Conversion;
use crate::convert::plan::Environment;
use crate::project::{Project, Transaction, Turn};
use crate::terraform::value::Value;

pub fn is_automated(environment: &Environment) -> bool {
    environment.values.get(AUTOMATED).and_then(Value::as_bool) == Some(true)
}

/// With a turn it writes, and otherwise it only says what it would.
pub fn run(
    project: &Project,
    conversion: &Conversion,
    environment: Option<&str>,
    value: &str,
    turn: Option<&mut Turn>,
) -> Result<Exit> {
    let lock = &project.lock;
    ensure!(
        value == "false" || (lock.blocks.is_empty() && !lock.handed_over.is_empty()),
        "Terraform still manages resources that Argo CD would sync; hand them over and adopt them first"
    );
    let rewrite = rewrite(project, conversion, environment, value)?;
    let mut transaction = Transaction::new(project);
    for (name, file) in &rewrite.files {
        transaction.set_terraform(name, file.new.clone(), name)?;
    }
    let files: Vec<_> =
        rewrite.files.keys().map(|it| console::shown(&path::join(&project.source, it))).collect();
    let change = format!("{AUTOMATED} to {value} in {}", files.join(", "));
    match turn {
        _ if transaction.is_empty() => console::out("There is nothing to change.\n"),
        Some(turn) => {
            transaction.commit(turn)?;
            console::out(&format!("Set {change}.\n{}\n", super::next_step(project)));
        }
        None => console::out(&format!("`--write` sets {change}.\n")),
    }
    Ok(Exit::Done)
}

/// An environment's own var file gets the value. With no environments, the default does.
fn rewrite(
    project: &Project,
    conversion: &Conversion,
    environment: Option<&str>,
    value: &str,
) -> Result<Rewrite> {
    let declared = conversion.root.module.variables.get(AUTOMATED);
    let default = declared.and_then(|variable| variable.default.as_ref());
    let default =
        default.context("there is no bootstrap yet; run `tf2argo handover --write` first")?;
    let environments = &project.settings.environments;
    let mut rewrite = Rewrite::default();
    match environments.iter().find(|(name, _)| Some(name.as_str()) == environment) {
        Some((_, file)) => var_files::set(project, file, AUTOMATED, value, &mut rewrite)?,
        None if environments.is_empty() && environment.is_none() => {
            let file = conversion.sources.file(default.span.file);
            let text = edited(
                &file.text,
                0..file.text.len(),
                vec![Edit::new(default.span.range(), value)],
            );
            rewrite
                .set(&project.files(), &file.path, text)
                .map_err(|error| anyhow!(error.message))?;
        }
        None if environments.is_empty() => bail!("the output has no environments; leave out --env"),
        None => {
            let names: Vec<&str> = environments.iter().map(|(name, _)| name.as_str()).collect();
            bail!("give --env one of these: {}", names.join(", "));
        }
    }
    let after = rewrite.rehearse(project);
    let changed = after.plan.environments.iter().find(|it| it.name.as_deref() == environment);
    ensure!(
        changed.is_some_and(|it| is_automated(it).to_string() == value),
        "a var file or TF_VAR_{AUTOMATED} sets {AUTOMATED} too, and wins; change it there"
    );
    Ok(rewrite)
}
