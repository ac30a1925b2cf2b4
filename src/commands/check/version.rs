//! Tells a folder that an upgrade of the tool has made stale from one that an edit has.

use crate::base::files::path;
use crate::convert::Conversion;
use crate::project::git::{Checkout, Moment};
use crate::project::{Change, LOCK_FILE, Project, is_of_earlier_version};

/// What to add to the message about a stale folder.
pub fn cause(project: &Project, conversion: &Conversion, stale: &[&Change]) -> &'static str {
    let lock = stale.iter().find(|it| it.path == LOCK_FILE).and_then(|it| it.old.as_deref());
    if !lock.is_some_and(is_of_earlier_version) {
        return "";
    }
    match is_edited(project, conversion) {
        Some(true) => "",
        Some(false) => {
            ", only because an earlier version of tf2argo wrote it; the Terraform is as it was \
             when the lock was committed"
        }
        None => {
            "; an earlier version of tf2argo wrote it, so it would change even with the same Terraform"
        }
    }
}

/// Whether the output or what it is made from has changed since its lock. `None` if git cannot tell.
fn is_edited(project: &Project, conversion: &Conversion) -> Option<bool> {
    let checkout = Checkout::around(&project.out)?;
    let written = checkout.last_change_to(&path::join(&project.out, LOCK_FILE)).ok()??;
    let sources = conversion.sources.all();
    let files = conversion.plan.authored.files.values().flatten().map(|file| &file.path);
    let read = sources.iter().map(|file| &file.path).chain(files);
    let mut paths = vec![project.source.clone(), project.out.clone()];
    paths.extend(
        read.filter(|file| file.contains("../")).map(|file| path::join(&project.source, file)),
    );
    Some(!checkout.differing(&written, &Moment::WorkingTree, &paths).ok()?.is_empty())
}
