//! Finds a project's handovers in git.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow};

use super::rewrite::{BOOTSTRAP_FILE, REMOVED_FILE};
use crate::base::files::{is_terraform, path};
use crate::convert::Conversion;
use crate::project::Project;
use crate::project::git::{Checkout, Moment};

/// The absolute folders in which a project's code is stored.
pub fn code_folders(project: &Project, conversion: &Conversion) -> Result<BTreeSet<String>> {
    let mut folders = BTreeSet::from([project.source.clone()]);
    conversion.root.with_files(&project.files(), |files| {
        for module in
            conversion.root.module.reached().into_iter().filter(|it| !it.folder.is_empty())
        {
            let entries = files.list(&module.folder).map_err(|fault| anyhow!(fault.message))?;
            for (name, _) in entries.iter().filter(|(name, _)| is_terraform(name)) {
                let stored = files.stored_at(&path::join(&module.folder, name));
                folders.insert(path::parent(&path::join(&project.source, &stored)));
            }
        }
        Ok(folders)
    })
}

/// The moments before and after each, the latest first. Adding the bootstrap counts as one.
/// A unit's `removed` blocks may be in any of `folders`.
pub fn handovers(
    project: &Project,
    checkout: &Checkout,
    folders: &BTreeSet<String>,
) -> Result<Vec<(Moment, Moment)>> {
    let mut telling = vec![path::join(&project.source, BOOTSTRAP_FILE)];
    telling.extend(folders.iter().map(|folder| path::join(folder, REMOVED_FILE)));
    let mut found = Vec::new();
    for (before, after) in checkout.changes_to(&telling)? {
        let earlier = handed_over_at(checkout, &telling, &before)?;
        if !handed_over_at(checkout, &telling, &after)?.is_subset(&earlier) {
            found.push((before, after));
            // Whatever is older was undone.
            if earlier.is_empty() {
                break;
            }
        }
    }
    Ok(found)
}

/// One entry for each of these files that exists, and one for each block that has a `removed`.
fn handed_over_at(
    checkout: &Checkout,
    telling: &[String],
    moment: &Moment,
) -> Result<BTreeSet<String>> {
    let mut entries = BTreeSet::new();
    for place in telling.iter().filter(|place| checkout.inner(place).is_some()) {
        let Some(bytes) = checkout.file_at(moment, place)? else { continue };
        entries.insert(place.clone());
        for line in String::from_utf8_lossy(&bytes).lines() {
            entries.extend(line.trim().strip_prefix("from = ").map(str::to_owned));
        }
    }
    Ok(entries)
}
