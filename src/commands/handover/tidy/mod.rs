//! `handover --tidy`: removes what the handovers left dead. What was unused before them stays.

mod command;
mod guard;
mod mentions;
mod past;
mod usage;

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow};

use super::rewrite::code::CodeFile;
use super::rewrite::removal::{without_arguments, without_blocks, without_items};
use super::rewrite::text::{Edit, edited, literal};
use super::rewrite::{COPIES, Rewrite, is_own};
use super::var_files;
use crate::base::diagnostic::Diagnostic;
use crate::base::files::{Files, is_terraform, path};
use crate::commands::console;
use crate::convert::Conversion;
use crate::project::Project;
use crate::project::git::Checkout;
use crate::terraform::config::Module;
use crate::terraform::eval::Reference;
use crate::terraform::syntax::ast::{Attribute, Block, Expr, ExprKind, Name};
pub use command::run;
use guard::{Guard, NAME_VARIABLE};
use mentions::Mentions;
use past::Past;
use usage::{Declaration, ROOT, Symbol, Usage};

#[derive(Default)]
struct Tidying {
    rewrite: Rewrite,
    /// The root's variables that go.
    variables: BTreeSet<Name>,
    /// For the user. They name no value.
    lines: Vec<String>,
}

fn failed(error: Diagnostic) -> anyhow::Error {
    anyhow!(error.message)
}

/// `earlier` is the same project, taken back.
fn tidy(project: &Project, conversion: &Conversion, earlier: &Project) -> Result<Tidying> {
    let checkout = Checkout::around(&project.source).with_context(|| {
        format!("`{}` is in no git repository", console::shown(&project.source))
    })?;
    let past = Past::of(earlier, &checkout)?;
    let disk = project.files();
    let usage = Usage::of(&conversion.root.module, &disk, &conversion.sources).map_err(failed)?;
    let guard = Guard::find(&usage.modules[ROOT].1);
    let tracked = var_files::tracked(project)?;

    let is_copied = |it: &Declaration| it.folder.starts_with(&format!("{COPIES}/"));
    let mut kept = usage.removable.clone();
    kept.retain(|it| !past.needed.contains(it) && !is_copied(it));
    let in_root = |name| Symbol::Variable(name).of(ROOT);
    kept.extend(guard.iter().flat_map(Guard::foreign_reads).map(in_root));
    let dead_beside = |kept| -> BTreeSet<Declaration> {
        usage.removable.difference(&usage.needed(kept)).cloned().collect()
    };
    let mut dead = dead_beside(kept.clone());
    let telling = guard.as_ref().map(|it| it.telling(&root_variables(&dead))).unwrap_or_default();
    let environments = &project.settings.environments;
    let mut named = Vec::new();
    if environments.iter().all(|(_, file)| tracked.contains(&disk.resolve(file))) {
        if !telling.is_empty() {
            named.extend(environments.iter().map(|(name, _)| name.as_str()));
        }
    } else {
        kept.extend(telling.into_iter().map(in_root));
        dead = dead_beside(kept);
    }

    let mut tidying = Tidying { variables: root_variables(&dead), ..Tidying::default() };
    let reached = still_reached(&conversion.root.module, &dead);
    for (module, code) in
        usage.modules.values().filter(|(it, _)| reached.contains(it.folder.as_str()))
    {
        for file in code {
            let mut edits = without_dead(module, file, &dead);
            if let Some(guard) = guard.as_ref().filter(|guard| guard.file.path == file.path) {
                edits.extend(guard.edits(&tidying.variables, &named));
            }
            tidying.edit(&disk, file, edits)?;
        }
        let symbols =
            dead.iter().filter(|it| it.folder == module.folder).map(|it| it.symbol.to_string());
        let symbols = symbols.collect::<Vec<_>>().join(", ");
        if !symbols.is_empty() {
            tidying
                .lines
                .push(format!("removes from {}: {symbols}", shown(project, &module.folder)));
        }
    }
    tidying.edit_var_files(project, &named)?;

    let mut files = unread_files(project, conversion, &tidying.rewrite, &past, &reached)?;
    for folder in usage.modules.keys().filter(|it| !reached.contains(**it) && is_own(it)) {
        let is_its = |file: &&String| {
            let is_code = path::parent(file) == *folder && is_terraform(path::file_name(file));
            is_code || (folder.starts_with(COPIES) && file.starts_with(&format!("{folder}/")))
        };
        files.extend(tracked.iter().filter(is_its).cloned());
    }
    // Git must be able to bring each back.
    files.retain(|file| {
        tracked.contains(file)
            && (!is_terraform(path::file_name(file))
                || !reached.contains(path::parent(file).as_str()))
    });
    for changed in checkout.uncommitted(std::slice::from_ref(&project.source))? {
        files.remove(&path::relative(&project.source, &changed.file));
    }
    for file in &files {
        tidying.rewrite.delete(&disk, file).map_err(failed)?;
    }
    let deleted = tidying.rewrite.files.iter().filter(|(_, file)| file.new.is_none());
    let deleted: Vec<_> =
        deleted.map(|(name, _)| format!("deletes {}", shown(project, name))).collect();
    tidying.lines.extend(deleted);
    Ok(tidying)
}

impl Tidying {
    fn edit(&mut self, disk: &dyn Files, file: &CodeFile, edits: Vec<Edit>) -> Result<()> {
        if edits.is_empty() {
            return Ok(());
        }
        let text = edited(&file.text, 0..file.text.len(), edits);
        if text.trim_start_matches('\u{feff}').trim().is_empty() {
            return self.rewrite.delete(disk, &file.path).map_err(failed);
        }
        self.rewrite.set(disk, &file.path, text).map_err(failed)
    }

    fn edit_var_files(&mut self, project: &Project, named: &[&str]) -> Result<()> {
        if !self.variables.is_empty() {
            for file in var_files::remove(project, &self.variables, &mut self.rewrite)? {
                let file = shown(project, &file);
                self.lines.push(format!("leaves {file} alone, which is not this root's in git; take those variables out yourself"));
            }
        }
        for (name, file) in
            project.settings.environments.iter().filter(|(it, _)| named.contains(&it.as_str()))
        {
            var_files::set(
                project,
                file,
                NAME_VARIABLE,
                &literal(&name.as_str().into()),
                &mut self.rewrite,
            )?;
            self.lines.push(format!(
                "sets {NAME_VARIABLE} in {}, since nothing else is left to tell it by",
                shown(project, file)
            ));
        }
        Ok(())
    }
}

fn shown(project: &Project, file: &str) -> String {
    console::shown(&path::join(&project.source, file))
}

fn root_variables(dead: &BTreeSet<Declaration>) -> BTreeSet<Name> {
    let of_root = dead.iter().filter(|it| it.folder == ROOT);
    let names = of_root.filter_map(|it| match &it.symbol {
        Symbol::Variable(name) => Some(name.clone()),
        _ => None,
    });
    names.collect()
}

/// The folders of the modules that some call still leads to.
fn still_reached<'a>(root: &'a Module, dead: &BTreeSet<Declaration>) -> BTreeSet<&'a str> {
    let mut reached = BTreeSet::new();
    let mut pending = vec![root];
    while let Some(module) = pending.pop() {
        if reached.insert(module.folder.as_str()) {
            let calls = module.calls.values();
            let calls = calls
                .filter(|call| !dead.contains(&Symbol::Call(call.name.clone()).of(&module.folder)));
            pending.extend(calls.filter_map(|call| call.module.as_deref()));
        }
    }
    reached
}

fn without_dead(module: &Module, file: &CodeFile, dead: &BTreeSet<Declaration>) -> Vec<Edit> {
    let is_dead = |symbol: Symbol| dead.contains(&symbol.of(&module.folder));
    let is_dead_local = |local: &Attribute| is_dead(Symbol::Local(local.name.clone()));
    let is_gone = |block: &Block| match &block.body.attributes[..] {
        locals @ [_, ..] if &*block.kind == "locals" => locals.iter().all(is_dead_local),
        _ => Symbol::declared_by(block).is_some_and(is_dead),
    };
    let is_dead_call = |item: &Expr| {
        let mut found = false;
        item.references(&mut |root, steps, _| {
            if let Some((Reference::Module(name), _)) = Reference::parse(root, steps) {
                found |= is_dead(Symbol::Call(name));
            }
        });
        found
    };
    let mut edits = without_blocks(&file.text, &file.body, &is_gone);
    for block in file.body.blocks.iter().filter(|block| !is_gone(block)) {
        if &*block.kind == "locals" {
            edits.extend(without_arguments(&file.text, &block.body, &is_dead_local));
            continue;
        }
        let mut waits_for_nothing = false;
        if let Some(ExprKind::Tuple(items)) =
            block.body.attribute("depends_on").map(|it| &it.value.kind)
        {
            let gone: Vec<bool> = items.iter().map(is_dead_call).collect();
            waits_for_nothing = !gone.is_empty() && !gone.contains(&false);
            edits.extend(without_items(&file.text, items, &gone));
        }
        let callee = match Symbol::declared_by(block) {
            Some(Symbol::Call(name)) => module.calls.get(&name).and_then(|it| it.module.as_ref()),
            _ => None,
        };
        edits.extend(without_arguments(
            &file.text,
            &block.body,
            &|argument| match &*argument.name {
                "depends_on" => waits_for_nothing,
                _ => callee.is_some_and(|it| {
                    dead.contains(&Symbol::Variable(argument.name.clone()).of(&it.folder))
                }),
            },
        ));
    }
    edits
}

/// Those that the moved resources read, and that nothing which stays may read.
fn unread_files(
    project: &Project,
    conversion: &Conversion,
    rewrite: &Rewrite,
    past: &Past,
    reached: &BTreeSet<&str>,
) -> Result<BTreeSet<String>> {
    let mut mentions = Mentions::default();
    for folder in reached {
        let code = rewrite
            .with_files(project, |files| CodeFile::all_in(files, &conversion.sources, folder));
        for file in code.map_err(failed)? {
            mentions.add_code(&file);
        }
    }
    for crds in &project.settings.crds {
        mentions.add_pattern(&format!("./{}", crds.path));
    }
    let is_input = |file: &str| {
        let name = path::file_name(file);
        is_terraform(name)
            || name.contains(".tfvars")
            || name.starts_with(".terraform")
            || project.settings.environments.iter().any(|(_, own)| own == file)
    };
    let mut files = past.read.clone();
    files.retain(|file| !is_input(file) && !mentions.may_read(file));
    Ok(files)
}
