//! Rewrites the Terraform so that it forgets what moved and starts the root Application.

mod additions;
mod arguments;
mod bootstrap;
pub mod code;
mod environments;
mod health;
mod inputs;
mod json;
mod mend;
mod modules;
pub mod probe;
mod projection;
mod provider;
mod rehearsal;
pub mod removal;
mod repoint;
mod spent;
mod strip;
pub mod table;
pub mod text;
pub mod unit;

use std::fmt::Write as _;

pub use bootstrap::{AUTOMATED, CONDITIONS, FILE as BOOTSTRAP_FILE};
pub use health::FILE as HEALTH_FILE;
#[cfg(feature = "cluster")]
pub use mend::LIVE_READ;
pub use modules::{COPIES, EMPTY_MODULE, is_own};
pub use unit::{Moving, UNIT_COPY, UNIT_TEMPLATES, place_units};

use crate::base::diagnostic::{Code, Diagnostic, Sources};
use crate::base::files::{Custody, Files, decode};
use crate::base::shell;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::commands::console;
use crate::convert::Conversion;
use crate::convert::plan::{Block, Plan, Status};
use crate::project::Project;
use crate::terraform::config::ResourceName;
use crate::terraform::eval::{Outline, SiteId};
use crate::terraform::root::Root;

pub const REMOVED_FILE: &str = "tf2argo_removed.tf";
/// What `undo` writes.
pub const IMPORTS_FILE: &str = "tf2argo_imports.tf";

/// In place of a unit's emptied file that hides one of its module.
pub const HIDING_FILE: &str = "# Takes the place of the module's file of this name.\n";

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// Add the bootstrap, and leave every resource with Terraform.
    pub bootstrap_only: bool,
    /// Give Argo CD's own release the health check of `argocd-cm.patch.yaml`.
    pub health_check: bool,
}

/// The change to the Terraform. Its paths start at the root.
#[derive(Debug, Default)]
pub struct Rewrite {
    pub files: SortedMap<String, Rewritten>,
    /// From the folder of each private copy to the module's own.
    pub copies: SortedMap<String, String>,
    /// After an error the rest must not be used.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug, Clone)]
pub struct Rewritten {
    /// The file that it is made from, which for a private copy is another.
    pub origin: String,
    /// What that file holds, if it exists.
    pub old: Option<Vec<u8>>,
    pub new: Option<Vec<u8>>,
}

/// What every step of the rewrite reads.
struct Context<'a> {
    files: &'a dyn Files,
    sources: &'a Sources,
    root: &'a Root,
    plan: &'a Plan,
    outline: &'a Outline<'a>,
    probe: probe::Probe<'a>,
    options: Options,
    /// The absolute folder of the root or the unit.
    folder: &'a str,
    /// The way from the Terraform root to the output folder.
    out: String,
    /// The start of the command that leaves one more block in Terraform.
    keep_command: String,
    /// Of a file, by its path in `files`.
    custody: &'a dyn Fn(&str) -> Custody,
}

impl Context<'_> {
    /// The block at a site, if it is converted.
    fn moved(&self, site: SiteId, name: &ResourceName) -> Option<&Block> {
        let block = &self.plan.blocks[self.outline.find(site, name)?];
        (block.status == Status::Converted).then_some(block)
    }

    fn keep_hint(&self, address: &str) -> String {
        format!("change that, or leave it in Terraform: {} --keep {address}", self.keep_command)
    }

    /// The blocks that this run takes out of Terraform.
    fn leaving(&self) -> impl Iterator<Item = &Block> {
        let leaves =
            |block: &&Block| !self.options.bootstrap_only && block.status == Status::Converted;
        self.plan.blocks.iter().filter(leaves)
    }
}

pub fn refusal(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::Handover, message)
}

/// `--keep` replaces the recorded list, so that is repeated.
fn keep_command(project: &Project) -> String {
    let mut words =
        vec![format!("tf2argo convert -o {} --accept-moves", console::shown_as_word(&project.out))];
    words
        .extend(project.recorded().keep.iter().map(|kept| format!("--keep {}", shell::word(kept))));
    words.join(" ")
}

/// `conversion` is the project's, and has no error. A unit's result must go through [`place_units`].
pub fn rewrite(project: &Project, conversion: &Conversion, options: Options) -> Rewrite {
    let mut rewrite = Rewrite::default();
    if let Err(error) = fill(&mut rewrite, project, conversion, options) {
        rewrite.diagnostics.push(error);
    }
    rewrite.files.retain(|path, file| file.old != file.new || *path != file.origin);
    // A module that is called twice shows its faults twice.
    let mut seen = SortedSet::new();
    rewrite.diagnostics.retain(|it| seen.insert((it.span, it.message.clone())));
    rewrite
}

fn fill(
    rewrite: &mut Rewrite,
    project: &Project,
    conversion: &Conversion,
    options: Options,
) -> Result<(), Diagnostic> {
    let Conversion { root, plan, sources, rendered, .. } = conversion;
    let disk = project.files();
    let stored = &project.withholding(&disk).without_noting_code();
    let working_copy = root.unit.as_ref().map(|unit| unit.files(stored));
    let files = working_copy.as_ref().map_or(stored as &dyn Files, |copy| copy);
    let handed = &project.lock.carried;
    let names = plan.environments.iter().filter_map(|environment| environment.name.as_ref());
    if !handed.is_empty() && !names.eq(&handed.environments) {
        return Err(refusal("the environments are not those of the earlier handover").hint(
            "restore them in tf2argo.toml; the handed-over charts have no values for others",
        ));
    }
    let outline = &plan.outline(&root.module)?;
    let bindings = probe::Bindings::of(plan);
    let probe = probe::Probe::new(files, sources, &root.module, plan, &bindings);
    let out = crate::base::files::path::relative(&project.source, &project.out);
    let folder = &project.source;
    let keep_command = keep_command(project);
    let custody = &|file: &str| stored.custody(&files.stored_at(file));
    let context = Context {
        files,
        sources,
        root,
        plan,
        outline,
        probe,
        options,
        folder,
        out,
        keep_command,
        custody,
    };

    let mut additions = additions::Additions::default();
    let values = unit::Passing::of(conversion)?.values;
    let inputs = inputs::expressions(&context, &values, &mut additions)?;
    let provider = provider::choose(&context, &mut additions)?;
    if options.health_check {
        health::add(&context, &mut additions)?;
        rewrite.set(files, health::FILE, health::values())?;
    }
    modules::rewrite(&context, &additions, rewrite)?;
    let namespace = &project.settings.argocd_namespace;
    let name = &project.settings.bootstrap;
    let release = bootstrap::Release { rendered, inputs, provider, name, namespace };
    release.write(&context, rewrite)?;
    let mut removed = String::new();
    for Block { address, .. } in context.leaving() {
        let _ = write!(
            removed,
            "\nremoved {{\n  from = {address}\n\n  lifecycle {{\n    destroy = false\n  }}\n}}\n"
        );
    }
    if !removed.is_empty() {
        let heading = "# Argo CD runs these now. Keep each block until every environment has applied it:\n\
                       # without it Terraform destroys the live object.\n";
        let text = rewrite.text(files, REMOVED_FILE)?;
        rewrite.set(files, REMOVED_FILE, text.unwrap_or_else(|| heading.into()) + &removed)?;
    }
    Ok(())
}

impl Rewrite {
    /// A file's text as it will be.
    pub fn text(&self, files: &dyn Files, path: &str) -> Result<Option<String>, Diagnostic> {
        let bytes = match self.files.get(path) {
            Some(file) => file.new.clone(),
            None => read_if_present(files, path)?,
        };
        let Some(bytes) = bytes else { return Ok(None) };
        Ok(Some(decode(path, &bytes).map_err(unreadable)?.to_owned()))
    }

    pub fn delete(&mut self, files: &dyn Files, path: &str) -> Result<(), Diagnostic> {
        let old = read_if_present(files, path)?;
        self.files.insert(path.into(), Rewritten { origin: path.into(), old, new: None });
        Ok(())
    }

    pub fn set(&mut self, files: &dyn Files, path: &str, text: String) -> Result<(), Diagnostic> {
        let old = read_if_present(files, path)?;
        let file = Rewritten { origin: path.into(), old, new: Some(text.into()) };
        self.files.insert(path.into(), file);
        Ok(())
    }
}

fn read_if_present(files: &dyn Files, path: &str) -> Result<Option<Vec<u8>>, Diagnostic> {
    if files.kind(path).map_err(unreadable)?.is_none() {
        return Ok(None);
    }
    Ok(Some(files.read(path).map_err(unreadable)?.to_vec()))
}

fn unreadable(fault: crate::base::diagnostic::Fault) -> Diagnostic {
    Diagnostic::error(fault.code, fault.message)
}
