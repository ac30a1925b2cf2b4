//! What a [`Project`] has in addition when it is one root of several.

use std::fmt;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::Siblings;
use crate::base::files::path;
use crate::convert::Conversion;
use crate::convert::layout;
use crate::convert::library::Libraries;
use crate::convert::plan::Block;
use crate::convert::roots::{Footprint, OtherRoots, ROOTS, folder_of};
use crate::project::changes::{ATTRIBUTES_FILE, read_own};
use crate::project::journal::Journal;
use crate::project::lock::Lock;
use crate::project::{LOCK_FILE, Project, SETTINGS_FILE};

/// A root's part of the lock.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LockedRoot {
    pub name: String,
    pub footprint: Footprint,
    /// The [`Lock`] of its folder, as JSON, since threads share it.
    pub lock: Json,
}

impl LockedRoot {
    pub(super) fn has_files(&self) -> bool {
        self.lock["files"].as_object().is_some_and(|files| !files.is_empty())
    }

    pub(super) fn is_handed_over(&self) -> bool {
        self.lock.get("handed_over").is_some()
    }

    pub(in crate::project) fn parsed(&self, top: &str) -> Result<Lock> {
        Lock::parse(&path::join(top, LOCK_FILE), &self.lock.to_string())
    }
}

#[derive(Clone)]
pub struct Member {
    /// From the folder above all roots.
    pub path: String,
    /// The folder of the whole output.
    pub top: String,
    /// Two roots with different ones are for different clusters.
    pub site: String,
    /// Whether it is retired, or its Terraform is no longer read.
    pub has_left_terraform: bool,
    pub(in crate::project) others: OtherRoots,
    /// Those that its charts may take templates from.
    pub(in crate::project) libraries: Arc<Libraries>,
    pub(in crate::project) siblings: Rc<Siblings>,
    /// Its part of the lock, as the text of a lock of its own.
    pub(in crate::project) stored_lock: Option<String>,
}

impl fmt::Debug for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Member").field("path", &self.path).finish_non_exhaustive()
    }
}

/// The output that holds a root's folder, if the absolute path `out` is one.
pub fn top_of(out: &str) -> Option<String> {
    let roots = path::parent(out);
    let top = path::parent(&roots);
    let has_settings = |folder: &str| Path::new(folder).join(SETTINGS_FILE).exists();
    (path::file_name(&roots) == ROOTS && has_settings(&top) && !has_settings(out)).then_some(top)
}

/// The text of the lock on disk, with the locks of some roots replaced.
pub fn with_sections(top: &str, sections: &[(String, Vec<u8>)]) -> Result<String> {
    let text = read_own(top, LOCK_FILE)?.unwrap_or_default();
    let mut lock = Lock::parse(&path::join(top, LOCK_FILE), &text)?;
    for (root, section) in sections {
        let locked = lock
            .roots
            .get_mut(root)
            .with_context(|| format!("the lock lacks the root `{root}`"))?;
        locked.lock = serde_json::from_slice(section)?;
    }
    lock.text()
}

impl Project {
    pub fn holds_many_roots(&self) -> bool {
        self.wanted.all == Some(true)
    }

    /// The folder with the settings and the lock.
    pub fn top(&self) -> &str {
        self.member.as_ref().map_or(&self.out, |member| &member.top)
    }

    /// What `--root` takes for the root in an absolute folder, if the same output holds it.
    pub fn root_at(&self, folder: &str) -> Option<String> {
        let catalogue = &self.member.as_ref()?.siblings.catalogue;
        let root = path::relative(&catalogue.source, folder);
        catalogue.listed.binary_search_by(|it| it.path.cmp(&root)).is_ok().then_some(root)
    }

    /// Whether a file of the conversion belongs in this folder. A root among several has none if
    /// nothing of it moves, and never those that are written once, on top.
    pub(in crate::project) fn takes_file(&self, conversion: &Conversion) -> impl Fn(&str) -> bool {
        let is_member = self.member.is_some();
        let has_folder =
            conversion.plan.blocks.iter().any(Block::moves) || !self.lock.carried.is_empty();
        move |file| {
            let is_on_top = [layout::README, layout::HEALTH_PATCH, ATTRIBUTES_FILE].contains(&file);
            !is_member || has_folder && !is_on_top
        }
    }

    /// What an unfinished run may have written of this project's own files.
    pub(in crate::project) fn journal(&self) -> Result<Journal> {
        let Journal(mut hashes) = Journal::read(self.top())?;
        if self.member.is_some() {
            let folder = path::relative(self.top(), &self.out);
            let own = |(file, hashes): (String, _)| {
                Some((layout::below(&folder, &file)?.to_owned(), hashes))
            };
            return Ok(Journal(hashes.into_iter().filter_map(own).collect()));
        }
        for root in self.lock.roots.values() {
            let folder = folder_of(&root.name);
            hashes.retain(|file, _| layout::below(&folder, file).is_none());
        }
        Ok(Journal(hashes))
    }
}
