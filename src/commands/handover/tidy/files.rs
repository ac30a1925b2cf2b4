//! Deletes the files that only moved resources read, and the modules that nothing calls any more.

use super::draft::Draft;
use super::is_code;
use super::mentions::Mentions;
use super::neighbours::Neighbours;
use super::sparing::{needed_by, unseen_needs};
use super::subject::Subject;
use crate::base::files::path;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::commands::handover::rewrite::{COPIES, is_own};
use crate::commands::handover::stored::is_below;

/// `mentions` has what each of `subjects` will still hold.
pub fn delete_unread(
    subjects: &[Subject<'_>],
    mentions: &[Mentions],
    neighbours: &Neighbours,
    draft: &mut Draft,
) {
    // By a file's place: the roots that have no more use for it.
    let mut spent: SortedMap<String, SortedSet<&String>> = SortedMap::new();
    let mut tidied = SortedMap::new();
    for (subject, mentions) in subjects.iter().zip(mentions) {
        let folder = &subject.project.source;
        for place in unread(subject, mentions).chain(uncalled(subject, draft)) {
            spent.entry(place).or_default().insert(folder);
        }
        tidied.insert(folder, (subject, mentions));
    }
    for (place, roots) in spent {
        let may_need = |folder: &&String| {
            let Some((subject, mentions)) = tidied.get(folder) else { return true };
            let way = subject.stored.seen_as(&place);
            let way = way.unwrap_or_else(|| path::relative(folder, &place));
            !roots.contains(folder) && (is_code(&place) || mentions.may_read(&way))
        };
        let mut users = neighbours.readers(&place).chain(neighbours.runners_above(&place));
        let cause = if let Some(other) = neighbours.opaque_reader(&place) {
            unseen_needs(other)
        } else if let Some(other) = users.find(may_need) {
            needed_by(other)
        } else if !draft.is_committed(&place) {
            "git could not bring it back".to_owned()
        } else {
            draft.delete(&place);
            continue;
        };
        draft.note_left(&path::parent(&place), path::file_name(&place).to_owned(), &cause);
    }
}

/// Those that the moved resources read, and that nothing which stays may read.
fn unread(subject: &Subject<'_>, mentions: &Mentions) -> impl Iterator<Item = String> {
    let Subject { stored, past, .. } = subject;
    let environments = subject.environments();
    let is_unread = move |file: &&String| {
        let place = stored.place(file);
        !is_configuration(file)
            && environments.iter().all(|(_, own)| *own != place)
            && matches!(stored.files().kind(file), Ok(Some(_)))
            && stored.is_editable(file)
            && !stored.hides_another(file)
            && !mentions.may_read(file)
            // The output may lie in the root.
            && !is_below(subject.project.top(), &place)
    };
    past.read.iter().filter(is_unread).map(|file| stored.place(file))
}

/// Whether Terraform or Terragrunt may read a file though nothing names it.
pub fn is_configuration(file: &str) -> bool {
    let name = path::file_name(file);
    is_code(file) || [".tfvars", ".hcl", ".terra"].iter().any(|part| name.contains(part))
}

/// The code of the modules that lose their last call, and all of such a private copy.
fn uncalled(subject: &Subject<'_>, draft: &Draft) -> Vec<String> {
    let Subject { stored, usage, .. } = subject;
    let reached = subject.reached();
    let mut places = Vec::new();
    for (folder, (_, code)) in &usage.modules {
        if reached.contains(folder) || !is_own(folder) {
            continue;
        }
        let editable = code.iter().filter(|file| stored.is_editable(&file.path));
        places.extend(editable.map(|file| stored.place(&file.path)));
        let is_inside = |other: &&str| is_below(folder, other);
        if folder.starts_with(COPIES) && !reached.iter().any(is_inside) {
            places.extend(draft.tracked_below(&stored.place(folder)).cloned());
        }
    }
    places
}
