//! The files after an undo: the restored Terraform with its imports, and its output.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;

use anyhow::{Result, bail};

use super::imports;
use crate::base::diagnostic::Code;
use crate::base::files::path;
use crate::commands::adopt::Stopped;
use crate::commands::console;
use crate::commands::handover::restore::restore;
use crate::commands::handover::rewrite::text::literal;
use crate::commands::handover::rewrite::{
    AUTOMATED, BOOTSTRAP_FILE, CONDITIONS, IMPORTS_FILE, REMOVED_FILE, Rewrite, Rewritten,
};
use crate::commands::handover::var_files;
use crate::commands::report::{Format, Report};
use crate::convert::Conversion;
use crate::convert::emit::Ownership;
use crate::convert::history::{TakenBack, UNNAMED_ENVIRONMENT};
use crate::convert::plan::{Block, Status};
use crate::project::git::Checkout;
use crate::project::{Changes, Invocation, LOCK_FILE, Project, Transaction};
use crate::terraform::address::Address;

/// In the folder of each release whose upgrade hooks are held off.
const OVERRIDE_FILE: &str = "tf2argo_undo_override.tf";
/// In the root: a `check` that reminds of those.
const REMINDER_FILE: &str = "tf2argo_undo.tf";

pub struct Restoration {
    /// As if nothing had been handed over.
    pub project: Project,
    /// As it is on disk.
    pub stored: Project,
    pub rewrite: Rewrite,
    /// Of the restored Terraform.
    pub conversion: Conversion,
    /// The text of the bootstrap's conditions.
    conditions: Option<String>,
}

/// What an environment's undo writes.
pub struct Outcome {
    pub transaction: Transaction,
    /// Lines for the user, each with a line break before it.
    pub remarks: String,
}

impl Restoration {
    /// `None` if there is nothing to undo.
    pub fn of(invocation: &Invocation) -> Result<Option<Self>> {
        let stored = Project::open(invocation.clone())?;
        let mut project = Project::open(invocation.clone())?;
        let now = project.convert();
        if now.is_aborted {
            Report::of(&project, &now).print(Format::Text);
            bail!(Stopped("mend those errors in the Terraform first".to_owned()));
        }
        let lock = &stored.lock;
        if lock.handed_over.is_empty() && !now.has_bootstrap() {
            return Ok(None);
        }
        if lock.carried.tidied {
            bail!(Stopped(
                "`handover --tidy` has removed what the resources need; revert its commit first"
                    .to_owned()
            ));
        }
        let conditions = now.root.module.locals.get(CONDITIONS).map(|it| now.sources.text(it.span));
        let mut rewrite = restore(&project, &now)?;
        var_files::remove(&project, &BTreeSet::from([AUTOMATED.into()]), &mut rewrite)?;
        project.take_back();
        let conversion = rewrite.rehearse(&project);
        Ok(Some(Self { project, stored, rewrite, conversion, conditions }))
    }

    /// The blocks that come back.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let blocks = self.conversion.plan.blocks.iter();
        blocks.filter(|block| self.stored.lock.handed_over.contains_key(&block.address))
    }

    fn missing_block(&self) -> Option<&Address> {
        let restored: BTreeSet<&Address> = self.blocks().map(|block| &block.address).collect();
        self.stored.lock.handed_over.keys().find(|address| !restored.contains(address))
    }

    pub fn lacks_modules(&self) -> bool {
        self.missing_block().is_some()
            && self.conversion.diagnostics.iter().any(|it| it.code == Code::MissingModule)
            && self.blocks_alone().is_ok_and(|transaction| !transaction.is_empty())
    }

    /// Stops unless every block is back, and no edit to the output would be lost.
    pub fn ensure_whole(&self) -> Result<()> {
        let mut report = Report::of(&self.project, &self.conversion);
        report.diagnostics.retain(|located| {
            located.diagnostic.is_error() || located.diagnostic.code == Code::MissingModule
        });
        report.print(Format::Text);
        if let Some(address) = self.missing_block() {
            bail!(Stopped(format!(
                "no commit from before the handover has {address}; in a shallow clone, run `git \
                 fetch --unshallow`"
            )));
        }
        if report.has_errors() {
            bail!(Stopped(
                "the restored Terraform would have those errors, so nothing was changed".to_owned()
            ));
        }
        if self.conversion.has_bootstrap() {
            bail!(Stopped(format!(
                "the bootstrap is not where `handover` wrote it; move it back to {BOOTSTRAP_FILE}"
            )));
        }
        for block in self.blocks() {
            if let Status::Kept(keep) = &block.status {
                bail!(Stopped(format!(
                    "the ids of {} are not known, since it would not be converted today: {}",
                    block.address, keep.cause
                )));
            }
        }
        self.ensure_edits_are_committed()
    }

    fn ensure_edits_are_committed(&self) -> Result<()> {
        let Some(checkout) = Checkout::around(&self.project.out) else { return Ok(()) };
        let uncommitted = checkout.uncommitted(std::slice::from_ref(&self.project.out))?;
        for name in self.edited_files()? {
            let place = path::join(&self.project.out, &name);
            if uncommitted.iter().any(|it| it.file == place) {
                bail!(Stopped(format!(
                    "{} has changed since the handover, and would be lost; commit it or restore it",
                    console::shown(&place)
                )));
            }
        }
        Ok(())
    }

    /// The files that were handed over and are not what the restored Terraform gives.
    pub fn edited_files(&self) -> Result<Vec<String>> {
        let changes = Changes::find(&self.project, &self.conversion)?;
        let edited = changes.files.into_iter().filter(|change| {
            change.matters()
                && change.ownership != Ownership::User
                && self.stored.lock.carried.files.contains(&change.path)
        });
        Ok(edited.map(|change| change.path).collect())
    }

    /// Whether a block is in a file that is restored, as opposed to a module that others share.
    pub fn is_own(&self, block: &Block) -> bool {
        self.rewrite.files.contains_key(&block.file)
    }

    /// The environments that still have Argo CD once this one is undone. They share the Terraform.
    pub fn environments_after(&self, this: Option<&str>) -> Vec<&str> {
        let names = self.conversion.plan.environments.iter().filter_map(|it| it.name.as_deref());
        names
            .filter(|name| Some(*name) != this && !self.stored.lock.taken_back.contains_key(*name))
            .collect()
    }

    pub fn file_lines(&self) -> Vec<String> {
        let line = |(name, file): (&String, &Rewritten)| {
            format!("  {} {name}", if file.new.is_some() { "restores" } else { "removes" })
        };
        self.rewrite.files.iter().map(line).collect()
    }

    /// The restored blocks beside their `removed` blocks, on which Terraform refuses to plan.
    pub fn blocks_alone(&self) -> Result<Transaction> {
        let mut transaction = Transaction::new(&self.project);
        for (name, file) in &self.rewrite.files {
            if file.new.is_some() && ![BOOTSTRAP_FILE, REMOVED_FILE].contains(&name.as_str()) {
                transaction.set_terraform(name, file.new.clone(), name)?;
            }
        }
        Ok(transaction)
    }

    /// Until the last environment, only the lock changes.
    pub fn outcome(&self, environment: Option<&str>, taken_back: &TakenBack) -> Result<Outcome> {
        let mut lock = self.stored.lock.clone();
        lock.taken_back
            .insert(environment.unwrap_or(UNNAMED_ENVIRONMENT).to_owned(), taken_back.clone());
        if !self.environments_after(environment).is_empty() {
            let mut transaction = Transaction::new(&self.project);
            transaction.set_output(LOCK_FILE, Some(lock.text()?.into_bytes()))?;
            return Ok(Outcome { transaction, remarks: String::new() });
        }
        let mut rewrite = Rewrite { files: self.rewrite.files.clone(), ..Rewrite::default() };
        let mut added = self.holding_hooks_off(&lock.taken_back);
        let mut remarks = String::new();
        if !added.is_empty() {
            let _ = write!(
                remarks,
                "\nTerraform upgrades each release that it imports, so {OVERRIDE_FILE} holds their \
                 hooks off.\nDelete it with the next change to those releases."
            );
        }
        if let Some(text) = imports::file(&lock.taken_back, self.conditions.as_deref()) {
            added.insert(IMPORTS_FILE.to_owned(), text);
            let _ =
                write!(remarks, "\nDelete {IMPORTS_FILE} once every environment has applied it.");
        }
        for (name, text) in added {
            let set = rewrite.set(&self.project.files(), &name, text);
            set.map_err(|error| anyhow::anyhow!(error.message))?;
        }
        let conversion = rewrite.rehearse(&self.project);
        let transaction = rewrite.transaction(&self.project, &conversion, BTreeMap::new())?;
        Ok(Outcome { transaction, remarks })
    }

    /// The files for that, by path.
    fn holding_hooks_off(
        &self,
        environments: &BTreeMap<String, TakenBack>,
    ) -> BTreeMap<String, String> {
        let mut labels: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
        for block in self.blocks() {
            if environments.values().any(|it| it.with_upgrade_hooks.contains(&block.address)) {
                let file = path::join(&path::parent(&block.file), OVERRIDE_FILE);
                labels.entry(file).or_default().insert(&block.name().label);
            }
        }
        let mut files = BTreeMap::new();
        let mut assertions = String::new();
        for (file, labels) in labels {
            let mut text = "# Terraform upgrades a release when it imports it, and this keeps the chart's hooks from running\n\
                            # then. Delete this file with the next change to the release, which may need them.\n"
                .to_owned();
            for label in labels {
                let _ = write!(
                    text,
                    "\nresource \"helm_release\" \"{label}\" {{\n  disable_webhooks = true\n}}\n"
                );
            }
            let place = literal(&format!("/{file}").into()).replacen('"', "\"${path.root}", 1);
            let message = format!(
                "{file} holds Helm's hooks off. Delete it with the next change to its releases."
            );
            let _ = write!(
                assertions,
                "  assert {{\n    condition     = !fileexists({place})\n    error_message = {}\n  }}\n",
                literal(&message.into())
            );
            files.insert(file, text);
        }
        if !files.is_empty() {
            let text = format!(
                "# Delete this file once it no longer warns.\n\ncheck \"tf2argo_hooks\" {{\n{assertions}}}\n"
            );
            files.insert(REMINDER_FILE.to_owned(), text);
        }
        files
    }
}
