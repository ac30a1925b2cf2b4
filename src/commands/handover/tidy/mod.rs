//! `handover --tidy`: removes what the handovers left dead. What was unused before them stays.
//!
//! Roots share modules, var files and Terragrunt's files, so all are tidied in one change.

mod command;
mod draft;
mod edits;
mod files;
mod guard;
mod mentions;
mod neighbours;
mod past;
mod recording;
mod sparing;
mod subject;
mod terragrunt;
mod usage;
mod values;

use anyhow::{Context, Result, anyhow};

use super::rewrite::code::CodeFile;
use super::rewrite::text::edited;
use super::rewrite::{EMPTY_MODULE, HIDING_FILE, Rewrite};
use super::stored::{Stored, is_below};
use crate::base::files::{is_terraform, path};
use crate::base::sorted::SortedSet;
use crate::project::git::Checkout;
use crate::terraform::syntax::ast::Name;
use crate::terraform::terragrunt::Rooted;
pub use command::run;
use draft::Draft;
use mentions::Mentions;
use neighbours::Neighbours;
use sparing::Sparing;
use subject::Subject;
use terragrunt::Documents;
use values::Losses;

/// One root's part of the change.
struct Tidying {
    /// All the changed files that it reads, so a shared one is in several.
    rewrite: Rewrite,
    /// The root's variables that go.
    variables: SortedSet<Name>,
    /// Whether something goes that an undo would need.
    is_final: bool,
}

/// Gives the whole change, and a part for each of `subjects`, which are in one repository.
fn tidy(subjects: &mut [Subject<'_>], checkout: &Checkout) -> Result<(Draft, Vec<Tidying>)> {
    let project = subjects.first().context("there is no root to tidy")?.project;
    let disk = project.files();
    let files = &Rooted::at(&disk, &checkout.top);
    let neighbours = &Neighbours::of(files, project, subjects);
    let mut documents = Documents::of(checkout, neighbours)?;
    let mut draft = Draft::new(checkout)?;
    Sparing { files, neighbours, documents: &documents, draft: &mut draft }.spare(subjects)?;

    let subjects = &*subjects;
    let losses = Losses::of(subjects, neighbours);
    values::edit_var_files(subjects, &losses, &mut draft)?;
    for subject in subjects {
        values::name_environments(subject, &mut draft)?;
        edit_code(subject, &mut draft);
    }
    let mut mentions = Vec::new();
    for subject in subjects {
        mentions.push(mentions_in_code(subject, neighbours, &draft)?);
    }
    documents.tidy(subjects, &mentions, neighbours, &losses, &mut draft);
    for (subject, mentions) in subjects.iter().zip(&mut mentions) {
        for document in documents.read_by(&neighbours.all[&subject.project.source]) {
            mentions.add_terragrunt(&document.text, &document.body);
        }
    }
    files::delete_unread(subjects, &mentions, neighbours, &mut draft);

    let mut parts = Vec::new();
    for subject in subjects {
        let rewrite = rewrite_of(subject, neighbours, &draft)?;
        let is_final = !subject.dead.is_empty()
            || subject.past.read.iter().any(|file| draft.deletes(&subject.stored.place(file)));
        parts.push(Tidying { rewrite, variables: subject.dead_variables(), is_final });
    }
    Ok((draft, parts))
}

fn is_code(place: &str) -> bool {
    is_terraform(path::file_name(place))
}

fn edit_code(subject: &Subject<'_>, draft: &mut Draft) {
    let Subject { stored, usage, dead, .. } = subject;
    let guard = subject.guard();
    let mut named = Vec::new();
    if !subject.telling_variables().is_empty() {
        named.extend(subject.environments().into_iter().map(|(name, _)| name));
    }
    for folder in subject.reached() {
        let (module, code) = &usage.modules[folder];
        for file in code.iter().filter(|file| stored.is_editable(&file.path)) {
            let mut edits = edits::without_dead(module, file, dead);
            if let Some(guard) = guard.as_ref().filter(|guard| guard.file.path == file.path) {
                edits.extend(guard.edits(&subject.dead_variables(), &named));
            }
            if !edits.is_empty() {
                let text = edited(&file.text, 0..file.text.len(), edits);
                write_code(stored, &file.path, text, code, draft);
            }
        }
        for declaration in dead.iter().filter(|it| it.folder == folder) {
            for file in &usage.declared[declaration] {
                draft.note_removed(
                    &path::parent(&stored.place(file)),
                    declaration.symbol.to_string(),
                );
            }
        }
    }
}

/// An emptied file goes, unless it hides another or is the last of its folder. `all` is its module.
fn write_code(stored: &Stored<'_>, file: &str, text: String, all: &[CodeFile], draft: &mut Draft) {
    let place = stored.place(file);
    let keeps_folder = |other: &CodeFile| {
        let other = stored.place(&other.path);
        other != place && path::parent(&other) == path::parent(&place) && !draft.deletes(&other)
    };
    if !text.trim_start_matches('\u{feff}').trim().is_empty() {
        draft.set(&place, text);
    } else if stored.hides_another(file) {
        draft.set(&place, HIDING_FILE.to_owned());
    } else if all.iter().any(keeps_folder) {
        draft.delete(&place);
    } else {
        draft.set(&place, EMPTY_MODULE.to_owned());
    }
}

/// What the code that stays may read.
fn mentions_in_code(
    subject: &Subject<'_>,
    neighbours: &Neighbours,
    draft: &Draft,
) -> Result<Mentions> {
    let Subject { project, conversion, .. } = subject;
    let mut mentions = Mentions::default();
    rewrite_of(subject, neighbours, draft)?.with_files(project, |files| {
        let stored = Stored::of(&conversion.root, files);
        for folder in subject.reached() {
            let code = CodeFile::all_in(stored.files(), &conversion.sources, folder);
            for file in code.map_err(|error| anyhow!(error.message))? {
                mentions.add_code(&file);
            }
        }
        anyhow::Ok(())
    })?;
    for crds in &project.settings.crds {
        mentions.add_pattern(&format!("./{}", crds.path));
    }
    Ok(mentions)
}

/// The changes to what a root reads, and to the other files in its own and its module's folders.
fn rewrite_of(subject: &Subject<'_>, neighbours: &Neighbours, draft: &Draft) -> Result<Rewrite> {
    let Subject { project, stored, .. } = subject;
    let read = &neighbours.all[&project.source].read;
    let folders = [stored.home(), stored.module_folder()];
    let disk = project.files();
    let mut rewrite = Rewrite::default();
    for (place, new) in &draft.files {
        if !read.contains(place) && !folders.iter().any(|folder| is_below(folder, place)) {
            continue;
        }
        let way = path::relative(&project.source, place);
        let done = match new {
            Some(text) => rewrite.set(&disk, &way, text.clone()),
            None => rewrite.delete(&disk, &way),
        };
        done.map_err(|error| anyhow!(error.message))?;
    }
    Ok(rewrite)
}
