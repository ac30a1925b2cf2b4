//! Takes the variables that go out of var files, as far as each file's other readers allow.

use anyhow::Result;

use super::draft::Draft;
use super::guard::NAME_VARIABLE;
use super::neighbours::Neighbours;
use super::sparing::{needed_by, unseen_needs};
use super::subject::Subject;
use crate::base::files::{is_automatic_var_file, path};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::commands::console;
use crate::commands::handover::rewrite::text::literal;
use crate::commands::handover::var_files::{self, VarFile};
use crate::terraform::syntax::ast::Name;

/// Which variables the roots lose, and which of those others still have.
pub struct Losses<'a> {
    neighbours: &'a Neighbours,
    /// By the folders of the tidied roots.
    by_root: SortedMap<&'a str, SortedSet<Name>>,
}

impl<'a> Losses<'a> {
    pub fn of(subjects: &[Subject<'a>], neighbours: &'a Neighbours) -> Self {
        let losses = subjects.iter().map(|it| (it.project.source.as_str(), it.dead_variables()));
        Self { neighbours, by_root: losses.collect() }
    }

    /// The variables that the readers of a file lose.
    pub fn of_readers(&self, place: &str) -> SortedSet<Name> {
        let readers = self.neighbours.readers(place);
        readers.filter_map(|folder| self.by_root.get(folder.as_str())).flatten().cloned().collect()
    }

    /// Why a file must go on setting a variable.
    pub fn cause_to_keep(&self, place: &str, name: &Name) -> Option<String> {
        if let Some(other) = self.neighbours.opaque_reader(place) {
            return Some(unseen_needs(other));
        }
        let still_has_it = |folder: &&String| {
            let root = self.neighbours.all[*folder].root.as_ref();
            root.is_some_and(|root| root.module.variables.contains_key(name))
                && self.by_root.get(folder.as_str()).is_none_or(|lost| !lost.contains(name))
        };
        self.neighbours.readers(place).find(still_has_it).map(|folder| needed_by(folder))
    }
}

/// What the tidied roots have to do with one var file.
#[derive(Default)]
struct Use {
    lost: SortedSet<Name>,
    /// Whether a command or a unit names it, or it hides another, so that it must stay when empty.
    must_exist: bool,
    /// Whether all its readers are known. Those of a file that only commands name are not.
    is_own: bool,
}

pub fn edit_var_files(
    subjects: &[Subject<'_>],
    losses: &Losses<'_>,
    draft: &mut Draft,
) -> Result<()> {
    for (place, uses) in uses_of_var_files(subjects)? {
        // An encrypted file cannot even be looked at.
        let Ok(file) = draft.text(&place).and_then(|text| VarFile::parse(&place, text)) else {
            for name in &uses.lost {
                let cause = "the file is generated or cannot be read; if it is set, take it out";
                draft.note_left(&place, name.to_string(), cause);
            }
            continue;
        };
        let mut gone = SortedSet::new();
        for name in uses.lost.iter().filter(|name| file.sets(name)) {
            let cause = if uses.is_own && draft.is_tracked(&place) {
                losses.cause_to_keep(&place, name)
            } else {
                Some("the file is not this root's in git; take it out yourself".to_owned())
            };
            match cause {
                Some(cause) => draft.note_left(&place, name.to_string(), &cause),
                None => drop(gone.insert(name.clone())),
            }
        }
        if gone.is_empty() {
            continue;
        }
        let new = file.without(&gone)?;
        let is_named = losses.neighbours.readers(&place).count() > 1 || uses.must_exist;
        if !is_named && var_files::is_blank(&new) {
            draft.delete(&place);
            continue;
        }
        draft.set(&place, new);
        for name in gone {
            draft.note_removed(&place, name.to_string());
        }
    }
    Ok(())
}

fn uses_of_var_files(subjects: &[Subject<'_>]) -> Result<SortedMap<String, Use>> {
    let mut all: SortedMap<String, Use> = SortedMap::new();
    for subject in subjects {
        let Subject { project, conversion, stored, .. } = subject;
        let lost = subject.dead_variables();
        if lost.is_empty() {
            continue;
        }
        for name in var_files::beside_code(stored)? {
            let uses = all.entry(stored.place(&name)).or_default();
            uses.lost.extend(lost.iter().cloned());
            uses.must_exist |= !is_automatic_var_file(&name) || stored.hides_another(&name);
            uses.is_own |= stored.is_editable(&name)
                && (is_automatic_var_file(&name) || subject.is_at_home(&stored.place(&name)));
        }
        let of_unit = var_files::of_unit(project, &conversion.root);
        for place in var_files::named(project, &conversion.root) {
            let is_own = subject.is_at_home(&place) || of_unit.contains(&place);
            let uses = all.entry(place).or_default();
            uses.lost.extend(lost.iter().cloned());
            uses.must_exist = true;
            uses.is_own |= is_own;
        }
    }
    Ok(all)
}

/// Where only dead variables told the environments apart, each var file gets its name.
pub fn name_environments(subject: &Subject<'_>, draft: &mut Draft) -> Result<()> {
    if subject.telling_variables().is_empty() {
        return Ok(());
    }
    for (name, place) in subject.environments() {
        let file = VarFile::parse(path::file_name(&place), draft.text(&place)?)?;
        draft.set(&place, file.with(NAME_VARIABLE, &literal(&name.into())));
        draft.remark(format!(
            "sets {NAME_VARIABLE} in {}, since nothing else is left to tell it by",
            console::shown(&place)
        ));
    }
    Ok(())
}
