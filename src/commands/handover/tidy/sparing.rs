//! Spares the dead declarations that were unused before, that cannot be taken out, or that another
//! root needs of a shared file.

use anyhow::Result;

use super::draft::Draft;
use super::neighbours::Neighbours;
use super::subject::Subject;
use super::terragrunt::Documents;
use super::usage::{Declaration, ROOT, Symbol, Usage};
use crate::base::diagnostic::Sources;
use crate::base::files::{Files, path};
use crate::base::shell::word;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::commands::console;
use crate::commands::handover::rewrite::AUTOMATED;
use crate::commands::handover::stored::{Stored, is_below};
use crate::terraform::root::Root;
use crate::terraform::terragrunt::Rooted;

/// A symbol with the place of a file that declares it, which is the same for every root.
type Shared = (String, Symbol);

pub struct Sparing<'s> {
    /// They start at the top of the repository.
    pub files: &'s dyn Files,
    pub neighbours: &'s Neighbours,
    pub documents: &'s Documents,
    pub draft: &'s mut Draft,
}

impl Sparing<'_> {
    pub fn spare(&mut self, subjects: &mut [Subject<'_>]) -> Result<()> {
        spare_what_was_unused(subjects);
        let bystanders = self.needs_of_bystanders(subjects)?;
        for subject in subjects.iter_mut() {
            let mut causes = Vec::new();
            for declaration in &subject.dead {
                let cause = self.own_cause(subject, declaration).or_else(|| {
                    let mut all = shared(&subject.usage, &subject.stored, declaration);
                    all.find_map(|it| bystanders.get(&it).cloned())
                });
                causes.extend(cause.map(|cause| (declaration.clone(), cause)));
            }
            self.keep(subject, causes);
        }
        // What one root keeps, another that shares the file must keep, with all that it needs.
        let count =
            |subjects: &[Subject<'_>]| subjects.iter().map(|it| it.dead.len()).sum::<usize>();
        loop {
            let before = count(subjects);
            for subject in subjects.iter_mut() {
                self.spare_what_tells_environments(subject);
            }
            self.spare_what_others_keep(subjects);
            if count(subjects) == before {
                return Ok(());
            }
        }
    }

    fn keep(&mut self, subject: &mut Subject<'_>, causes: Vec<(Declaration, String)>) {
        for (declaration, cause) in &causes {
            for (place, symbol) in shared(&subject.usage, &subject.stored, declaration) {
                self.draft.note_left(&path::parent(&place), symbol.to_string(), cause);
            }
        }
        subject.keep(causes.into_iter().map(|(declaration, _)| declaration).collect());
    }

    fn own_cause(&self, subject: &Subject<'_>, declaration: &Declaration) -> Option<String> {
        for file in &subject.usage.declared[declaration] {
            if subject.stored.is_generated(file) {
                return Some(format!("a `generate` block writes {file}; remove it there"));
            }
            if !subject.stored.is_editable(file) {
                return Some(format!("{file} is a link, a download or another repository's"));
            }
            if let Some(other) = self.neighbours.opaque_reader(&subject.stored.place(file)) {
                return Some(unseen_needs(other));
            }
        }
        let is_passed = self.is_passed_by_argument(&subject.project.source, declaration);
        is_passed.then(|| "Terragrunt sets it outside `inputs`; remove it there first".to_owned())
    }

    /// Terraform fails on a `-var` for a variable that it does not have.
    fn is_passed_by_argument(&self, folder: &str, declaration: &Declaration) -> bool {
        let Symbol::Variable(name) = &declaration.symbol else { return false };
        declaration.folder == ROOT && self.documents.passes(&self.neighbours.all[folder], name)
    }

    /// What the roots that are not tidied need of the files with dead declarations, and why.
    fn needs_of_bystanders(&self, subjects: &[Subject<'_>]) -> Result<SortedMap<Shared, String>> {
        let tidied: SortedSet<&String> = subjects.iter().map(|it| &it.project.source).collect();
        let mut dead = SortedSet::new();
        for Subject { usage, stored, dead: own, .. } in subjects {
            dead.extend(own.iter().flat_map(|it| shared(usage, stored, it)));
        }
        let places: SortedSet<&String> = dead.iter().map(|(place, _)| place).collect();
        let mut bystanders = SortedSet::new();
        for place in &places {
            bystanders.extend(self.neighbours.readers(place).filter(|it| !tidied.contains(it)));
        }
        let mut needs = SortedMap::new();
        for folder in bystanders {
            let neighbour = &self.neighbours.all[folder];
            let Some(root) = &neighbour.root else { continue };
            let (unneeded, cause) = if root.module.variables.contains_key(AUTOMATED) {
                (SortedSet::new(), self.untidied(folder, subjects))
            } else {
                (self.unneeded_by(folder, root, &dead)?, needed_by(folder))
            };
            for it in dead.iter().filter(|(place, _)| neighbour.read.contains(place)) {
                if !unneeded.contains(it) {
                    needs.entry(it.clone()).or_insert_with(|| cause.clone());
                }
            }
        }
        Ok(needs)
    }

    /// Those of `dead` that a root can do without, though none of its own files changes.
    fn unneeded_by(
        &self,
        folder: &str,
        root: &Root,
        dead: &SortedSet<Shared>,
    ) -> Result<SortedSet<Shared>> {
        let disk = Rooted::at(self.files, folder);
        let stored = Stored::of(root, &disk);
        let usage = Usage::of(&root.module, stored.files(), &Sources::default())?;
        let mut kept = SortedSet::new();
        for declaration in usage.declared.keys() {
            let is_argument =
                declaration.folder != ROOT && matches!(declaration.symbol, Symbol::Variable(_));
            if is_argument
                || self.is_passed_by_argument(folder, declaration)
                || shared(&usage, &stored, declaration).any(|it| !dead.contains(&it))
            {
                kept.insert(declaration.clone());
            }
        }
        let needed = usage.needed(kept);
        let unneeded = usage.declared.keys().filter(|it| !needed.contains(it));
        Ok(unneeded.flat_map(|it| shared(&usage, &stored, it)).collect())
    }

    /// A root that is handed over and not tidied can still be undone, and then needs it all.
    fn untidied(&self, folder: &str, subjects: &[Subject<'_>]) -> String {
        let mut sharing = SortedSet::new();
        let read = &self.neighbours.all[folder].read;
        for place in read.iter().filter(|it| super::is_code(it)) {
            sharing.extend(self.neighbours.readers(place));
        }
        sharing.retain(|it| {
            let root = self.neighbours.all[*it].root.as_ref();
            root.is_some_and(|root| root.module.variables.contains_key(AUTOMATED))
        });
        let command = subjects.first().and_then(|Subject { project, .. }| {
            let mut command =
                format!("tf2argo handover -o {}", console::shown_as_word(project.top()));
            for root in sharing {
                command = format!("{command} --root {}", word(&project.root_at(root)?));
            }
            Some(command + " --tidy --write")
        });
        match command {
            Some(command) => format!("other roots share it; `{command}` tidies them together"),
            None => format!("{} shares it, and has another output", console::shown(folder)),
        }
    }

    /// They stay unless each environment's var file can be given its name.
    fn spare_what_tells_environments(&mut self, subject: &mut Subject<'_>) {
        let can_be_named = subject.environments().iter().all(|(_, place)| {
            self.draft.is_tracked(place)
                && subject.is_at_home(place)
                && self.neighbours.readers(place).count() == 1
        });
        if can_be_named {
            return;
        }
        let cause =
            "it tells the environments apart, and their var files are not this root's in git";
        let telling = subject.telling_variables().into_iter();
        let causes = telling.map(|name| (Symbol::Variable(name).of(ROOT), cause.to_owned()));
        self.keep(subject, causes.collect());
    }

    fn spare_what_others_keep(&mut self, subjects: &mut [Subject<'_>]) {
        let mut keepers: SortedMap<Shared, &str> = SortedMap::new();
        for Subject { project, usage, stored, dead, .. } in &*subjects {
            for declaration in usage.declared.keys().filter(|it| !dead.contains(it)) {
                for it in shared(usage, stored, declaration) {
                    keepers.entry(it).or_insert(&project.source);
                }
            }
        }
        for subject in subjects {
            let mut causes = Vec::new();
            for declaration in &subject.dead {
                let mut all = shared(&subject.usage, &subject.stored, declaration);
                if let Some(keeper) = all.find_map(|it| keepers.get(&it)) {
                    causes.push((declaration.clone(), needed_by(keeper)));
                }
            }
            self.keep(subject, causes);
        }
    }
}

/// What no tidied root needed before its handover, and what the user's own conditions read.
fn spare_what_was_unused(subjects: &mut [Subject<'_>]) {
    let mut was_needed = SortedSet::new();
    for Subject { usage, stored, past, .. } in &*subjects {
        // A private copy has no past of its own.
        let copies = stored.copies();
        for declaration in usage.declared.keys() {
            was_needed.extend(shared(usage, stored, declaration).filter(|(place, _)| {
                past.needed.contains(declaration) || copies.iter().any(|it| is_below(it, place))
            }));
        }
    }
    for subject in subjects {
        let mut kept: Vec<Declaration> = subject.dead.iter().cloned().collect();
        kept.retain(|declaration| {
            shared(&subject.usage, &subject.stored, declaration).all(|it| !was_needed.contains(&it))
        });
        let foreign = subject.guard().map(|guard| guard.foreign_reads()).unwrap_or_default();
        kept.extend(foreign.into_iter().map(|name| Symbol::Variable(name).of(ROOT)));
        subject.keep(kept);
    }
}

fn shared(
    usage: &Usage<'_>,
    stored: &Stored<'_>,
    declaration: &Declaration,
) -> impl Iterator<Item = Shared> {
    let files = usage.declared[declaration].iter();
    files.map(|file| (stored.place(file), declaration.symbol.clone()))
}

pub fn needed_by(folder: &str) -> String {
    format!("{} still needs it", console::shown(folder))
}

pub fn unseen_needs(folder: &str) -> String {
    format!("{} may need it, and cannot be read as it will run", console::shown(folder))
}
