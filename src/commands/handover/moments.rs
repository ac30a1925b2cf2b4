//! Finds a project's handovers in git.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::{Context, Result, anyhow};

use super::rewrite::{BOOTSTRAP_FILE, REMOVED_FILE};
use super::stored::{Stored, home};
use crate::base::files::{is_terraform, path};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::commands::console;
use crate::convert::Conversion;
use crate::project::Project;
use crate::project::git::{Checkout, Moment, Revision};

/// The commits that have been opened. Many roots are handed over in one.
#[derive(Default)]
pub struct Archive(RefCell<SortedMap<String, Rc<Revision>>>);

impl Archive {
    pub fn open(&self, checkout: &Checkout, commit: &str) -> Result<Rc<Revision>> {
        if let Some(revision) = self.0.borrow().get(commit) {
            return Ok(Rc::clone(revision));
        }
        let revision = Rc::new(Revision::open(checkout.clone(), commit)?);
        self.0.borrow_mut().insert(commit.to_owned(), Rc::clone(&revision));
        Ok(revision)
    }
}

/// The checkout that holds a project's Terraform.
pub fn checkout_of(project: &Project) -> Result<Checkout> {
    Checkout::around(&project.source)
        .with_context(|| format!("`{}` is in no git repository", console::shown(&project.source)))
}

/// The absolute folders in which a project's code is stored.
pub fn code_folders(project: &Project, conversion: &Conversion) -> Result<SortedSet<String>> {
    let mut folders = SortedSet::from([home(&project.source, &conversion.root)]);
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
pub fn handovers(
    project: &Project,
    conversion: &Conversion,
    checkout: &Checkout,
) -> Result<Vec<(Moment, Moment)>> {
    let home = home(&project.source, &conversion.root);
    let mut telling = vec![path::join(&home, BOOTSTRAP_FILE), path::join(&home, REMOVED_FILE)];
    let disk = project.files();
    let module = Stored::of(&conversion.root, &disk).module_folder();
    if module != home {
        telling.push(path::join(&module, REMOVED_FILE));
    }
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
) -> Result<SortedSet<String>> {
    let mut entries = SortedSet::new();
    for place in telling.iter().filter(|place| checkout.inner(place).is_some()) {
        let Some(bytes) = checkout.file_at(moment, place)? else { continue };
        entries.insert(place.clone());
        for line in String::from_utf8_lossy(&bytes).lines() {
            entries.extend(line.trim().strip_prefix("from = ").map(str::to_owned));
        }
    }
    Ok(entries)
}
