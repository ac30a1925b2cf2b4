//! The files after an undo: the restored Terraform with its imports, and its output.

use std::fmt::Write as _;

use anyhow::{Result, anyhow, bail};

use super::imports;
use crate::base::diagnostic::Code;
use crate::base::files::{is_automatic_var_file, path};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::commands::adopt::Stopped;
use crate::commands::console;
use crate::commands::handover::moments::{Archive, checkout_of};
use crate::commands::handover::restore::{Restored, restore};
use crate::commands::handover::rewrite::text::literal;
use crate::commands::handover::rewrite::{
    AUTOMATED, BOOTSTRAP_FILE, CONDITIONS, IMPORTS_FILE, REMOVED_FILE, Rewrite, Rewritten, is_own,
};
use crate::commands::handover::stored::{Stored, home};
use crate::commands::handover::var_files::{self, VarFile};
use crate::commands::report::{Format, Report};
use crate::commands::status::TerraformCommands;
use crate::convert::Conversion;
use crate::convert::history::{TakenBack, UNNAMED_ENVIRONMENT};
use crate::convert::plan::{Block, Status};
use crate::project::git::Checkout;
use crate::project::{Changes, LOCK_FILE, Project, Transaction};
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
    /// The folder of a unit's module, if that is restored in place.
    pub module: Option<String>,
    /// What installs the modules.
    pub download_command: String,
    /// What each environment that Argo CD has let go of imports, this run's included.
    taken_back: SortedMap<String, TakenBack>,
    /// The text of the bootstrap's conditions.
    conditions: Option<String>,
    remarks: Vec<String>,
}

/// What the last step of an undo writes.
pub struct Outcome {
    pub transaction: Transaction,
    /// Lines for the user.
    pub remarks: Vec<String>,
}

impl Restoration {
    /// `None` if there is nothing to undo.
    pub fn of(stored: Project, archive: &Archive) -> Result<Option<Self>> {
        let now = stored.convert();
        if now.is_aborted {
            Report::of(&stored, &now).print(Format::Text);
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
        let Restored { mut rewrite, module, remarks } = restore(&stored, &now, archive)?;
        unset_automation(&stored, &now, &mut rewrite)?;
        let download_command = TerraformCommands::of(&stored, &now)?.download();
        let project = stored.taken_back();
        let conversion = rewrite.rehearse(&project);
        let taken_back = lock.taken_back.clone();
        Ok(Some(Self {
            project,
            stored,
            rewrite,
            conversion,
            module,
            download_command,
            taken_back,
            conditions,
            remarks,
        }))
    }

    /// The blocks that come back.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let blocks = self.conversion.plan.blocks.iter();
        blocks.filter(|block| self.stored.lock.handed_over.contains_key(&block.address))
    }

    fn missing_block(&self) -> Option<&Address> {
        let restored: SortedSet<&Address> = self.blocks().map(|block| &block.address).collect();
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
        // A template's heading names its block's file, which may now be a private copy.
        let headings: SortedSet<String> =
            self.blocks().map(|it| format!("# {}", it.address)).collect();
        let content = |bytes: Option<&[u8]>| {
            let text = String::from_utf8_lossy(bytes?).into_owned();
            let is_heading =
                |line: &str| line.split_once(" in ").is_some_and(|it| headings.contains(it.0));
            Some(text.lines().filter(|it| !is_heading(it)).map(str::to_owned).collect::<Vec<_>>())
        };
        let shared = self.project.stored_form_when_shared(&self.conversion).files;
        let edited = changes.files.into_iter().filter(|change| {
            let old = content(change.old.as_deref());
            change.matters()
                && self.stored.lock.carried.files.contains(&change.path)
                && old != content(change.new.as_deref())
                && shared.get(&change.path).is_none_or(|bytes| old != content(bytes.as_deref()))
        });
        Ok(edited.map(|change| change.path).collect())
    }

    /// Whether a block's module can get an override that no other root sees. A unit's files are
    /// laid over its module's.
    pub fn is_own(&self, block: &Block) -> bool {
        match self.conversion.root.unit {
            Some(_) => {
                imports::module_of(&self.conversion, block).is_some_and(|it| is_own(&it.folder))
            }
            None => self.rewrite.files.contains_key(&block.file),
        }
    }

    /// Notes that Argo CD lets go of one environment.
    pub fn let_go(&mut self, environment: Option<&str>, taken_back: TakenBack) {
        self.taken_back.insert(environment.unwrap_or(UNNAMED_ENVIRONMENT).to_owned(), taken_back);
    }

    /// The environments that still have Argo CD. They share the Terraform.
    pub fn environments_left(&self) -> Vec<Option<&str>> {
        let names = self.conversion.plan.environments.iter().map(|it| it.name.as_deref());
        names
            .filter(|it| !self.taken_back.contains_key(it.unwrap_or(UNNAMED_ENVIRONMENT)))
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
            if file.new.is_some()
                && ![BOOTSTRAP_FILE, REMOVED_FILE].contains(&path::file_name(name))
            {
                transaction.set_terraform(name, file.new.clone(), name)?;
            }
        }
        Ok(transaction)
    }

    /// Until the Terraform can be restored, only the lock changes.
    pub fn progress(&self) -> Result<Transaction> {
        let mut lock = self.stored.lock.clone();
        lock.taken_back.clone_from(&self.taken_back);
        let mut transaction = Transaction::new(&self.project);
        transaction.set_output(LOCK_FILE, Some(lock.text()?.into_bytes()))?;
        Ok(transaction)
    }

    pub fn outcome(&self) -> Result<Outcome> {
        let mut rewrite = Rewrite { files: self.rewrite.files.clone(), ..Rewrite::default() };
        let mut added = self.holding_hooks_off();
        let mut remarks = self.remarks.clone();
        if !added.is_empty() {
            remarks.push(format!(
                "Terraform upgrades each release that it imports, so {OVERRIDE_FILE} holds their \
                 hooks off.\nDelete it with the next change to those releases."
            ));
        }
        if let Some(text) = imports::file(&self.taken_back, self.conditions.as_deref()) {
            added.insert(IMPORTS_FILE.to_owned(), text);
            remarks.push(format!("Delete {IMPORTS_FILE} once every environment has applied it."));
        }
        let source = &self.project.source;
        let home = path::relative(source, &home(source, &self.conversion.root));
        for (name, text) in added {
            let set = rewrite.set(&self.project.files(), &path::join(&home, &name), text);
            set.map_err(|error| anyhow!(error.message))?;
        }
        let conversion = rewrite.rehearse(&self.project);
        let transaction = rewrite.transaction(&self.project, &conversion, SortedMap::new())?;
        Ok(Outcome { transaction, remarks })
    }

    /// The files for that, by the paths at which Terraform sees them.
    fn holding_hooks_off(&self) -> SortedMap<String, String> {
        let mut labels: SortedMap<String, SortedSet<&str>> = SortedMap::new();
        for block in self.blocks() {
            if self.taken_back.values().any(|it| it.with_upgrade_hooks.contains(&block.address))
                && let Some(module) = imports::module_of(&self.conversion, block)
            {
                let file = path::join(&module.folder, OVERRIDE_FILE);
                labels.entry(file).or_default().insert(&block.name().label);
            }
        }
        let mut files = SortedMap::new();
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

/// Takes the bootstrap's variable out of the root's own var files.
fn unset_automation(project: &Project, now: &Conversion, rewrite: &mut Rewrite) -> Result<()> {
    let disk = project.files();
    let stored = Stored::of(&now.root, &disk);
    let named = var_files::named(project, &now.root);
    let mut places = named.clone();
    places.extend(var_files::beside_code(&stored)?.iter().map(|name| stored.place(name)));
    for place in checkout_of(project)?.tracked(&[stored.home()])? {
        if !places.contains(&place) {
            continue;
        }
        let way = path::relative(&project.source, &place);
        // An encrypted file cannot be edited, and Terraform only warns of a value with no variable.
        let file = VarFile::read(project, &way, rewrite).ok();
        let Some(file) = file.filter(|file| file.sets(AUTOMATED)) else { continue };
        let new = file.without(&SortedSet::from([AUTOMATED.into()]))?;
        let name = path::file_name(&place);
        let is_spent = var_files::is_blank(&new)
            && is_automatic_var_file(name)
            && !named.contains(&place)
            && !stored.hides_another(name);
        let done =
            if is_spent { rewrite.delete(&disk, &way) } else { rewrite.set(&disk, &way, new) };
        done.map_err(|error| anyhow!(error.message))?;
    }
    Ok(())
}
