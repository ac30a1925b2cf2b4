//! The Terraform as it would be without its handovers, from git.

mod merge;
mod originals;
mod unit_file;

use anyhow::{Context, Result, bail};

use super::moments::{Archive, checkout_of, code_folders, handovers};
use super::rewrite::removal::without_blocks;
use super::rewrite::text::edited;
use super::rewrite::{LIVE_READ, Rewrite, Rewritten};
use super::stored::{Stored, is_below};
use crate::base::diagnostic::{Code, Diagnostic, Located};
use crate::base::files::{is_terraform, path};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::commands::console;
use crate::convert::Conversion;
use crate::project::Project;
use crate::project::git::{Checkout, Moment};
use crate::terraform::config::TERRAGRUNT_FILE;
use crate::terraform::syntax::ast::Block;
use crate::terraform::syntax::parse_lone_body;
use merge::{Moved, Versions};
use originals::Originals;

/// The change that takes every handover of one root back.
pub struct Restored {
    pub rewrite: Rewrite,
    /// The folder of a unit's module, if that is restored in place. Others may run it too.
    pub module: Option<String>,
    /// What the unit keeps of the handover, and until when. Each is a sentence.
    pub remarks: Vec<String>,
}

/// `now` is the project's conversion.
pub fn restore(project: &Project, now: &Conversion, archive: &Archive) -> Result<Restored> {
    let checkout = checkout_of(project)?;
    let disk = project.files();
    let stored = &Stored::of(&now.root, &disk);
    let mut restorer = Restorer {
        checkout: &checkout,
        stored,
        is_unit: now.root.unit.is_some(),
        moved: Moved::of(project.lock.handed_over.keys().map(ToString::to_string)),
        folders: code_folders(project, now)?,
        files: SortedMap::new(),
    };
    let mut remarks = Vec::new();
    for (before, after) in handovers(project, now, &checkout)? {
        let originals = Originals::of(project, stored, archive, &before)?;
        restorer.take_back(&before, &after, &originals)?;
        remarks.extend(originals.remarks);
    }
    restorer.drop_unread_data_sources();

    let mut restored = Restored { rewrite: Rewrite::default(), module: None, remarks };
    for (place, new) in restorer.files {
        let old = checkout.file_at(&Moment::WorkingTree, &place)?;
        if old == new {
            continue;
        }
        if is_of_shared_module(stored, &place) {
            restored.module = Some(stored.module_folder());
        }
        if path::file_name(&place) == TERRAGRUNT_FILE {
            restored.remarks.extend(new.as_deref().and_then(|it| unit_file::remark(&place, it)));
        }
        let origin = path::relative(&project.source, &place);
        restored.rewrite.files.insert(origin.clone(), Rewritten { origin, old, new });
    }
    Ok(restored)
}

fn is_of_shared_module(stored: &Stored<'_>, place: &str) -> bool {
    let home = stored.home();
    let module = stored.module_folder();
    let is_units_own = is_below(&home, place) && !is_below(&home, &module);
    is_below(&module, place) && !is_units_own && stored.package_copy().is_none()
}

struct Restorer<'a> {
    checkout: &'a Checkout,
    stored: &'a Stored<'a>,
    moved: Moved,
    /// Only a unit's handover edits code outside its folder.
    is_unit: bool,
    /// Other roots may have been handed over in the same commit, so only these are looked at.
    /// They are absolute, as are the keys of `files`.
    folders: SortedSet<String>,
    /// Each file that has been looked at, as it will be.
    files: SortedMap<String, Option<Vec<u8>>>,
}

impl Restorer<'_> {
    fn take_back(&mut self, before: &Moment, after: &Moment, originals: &Originals) -> Result<()> {
        let home = self.stored.home();
        let mut copies = self.stored.copies();
        copies.retain(|folder| Some(folder) != originals.kept_copy.as_ref());
        let folders: Vec<String> = self.folders.iter().cloned().collect();
        let mut places = SortedSet::from_iter(self.checkout.differing(before, after, &folders)?);
        places.extend(originals.files.keys().cloned());
        for place in places {
            let name = path::file_name(&place);
            let is_unit_file = self.is_unit && place == path::join(&home, TERRAGRUNT_FILE);
            let is_copy = copies.iter().any(|folder| is_below(folder, &place));
            let is_edited = (self.is_unit || is_below(&home, &place))
                && (self.folders.contains(&path::parent(&place))
                    || originals.files.contains_key(&place));
            let is_code = is_terraform(name) || is_unit_file;
            if !(is_copy || is_code && is_edited) {
                continue;
            }
            let old = match originals.files.get(&place) {
                Some(original) => Some(original.clone()),
                None => self.checkout.file_at(before, &place)?,
            };
            let written = self.checkout.file_at(after, &place)?;
            let now = match self.files.get(&place) {
                Some(now) => now.clone(),
                None => self.checkout.file_at(&Moment::WorkingTree, &place)?,
            };
            let new = if is_copy && old.is_none() {
                if now.is_some() && now != written {
                    bail!(edited_since(&place, "make that change in the module's own folder"));
                }
                None
            } else if is_code {
                self.code_taken_back(&place, &[old, written, now], originals)?
            } else {
                now
            };
            self.files.insert(place, new);
        }
        Ok(())
    }

    /// From the file before the handover, after it, and now.
    fn code_taken_back(
        &self,
        place: &str,
        bytes: &[Option<Vec<u8>>; 3],
        originals: &Originals,
    ) -> Result<Option<Vec<u8>>> {
        let text = |at: usize| {
            str::from_utf8(bytes[at].as_deref().unwrap_or_default())
                .with_context(|| format!("`{}` is not UTF-8", console::shown(place)))
        };
        let versions = Versions { before: text(0)?, after: text(1)?, now: text(2)? };
        let name = path::file_name(place);
        let new = if name == TERRAGRUNT_FILE {
            let new = unit_file::taken_back(versions, &self.moved);
            match originals.kept_copy {
                Some(_) => unit_file::with_source_of(versions.now, &new),
                None => new,
            }
        } else if name.strip_suffix(".json").is_some() {
            self.json_taken_back(place, versions)?.to_owned()
        } else {
            merge::taken_back(versions, &self.moved).with_context(|| {
                format!("`{}` does not parse, now or in git", console::shown(place))
            })?
        };
        let is_comment = |line: &str| line.trim().is_empty() || line.starts_with('#');
        let was_ours =
            bytes[0].is_none() && name.starts_with("tf2argo") && new.lines().all(is_comment);
        let stays_absent = bytes[2].is_none() && new.trim().is_empty();
        Ok((!was_ours && !stays_absent).then(|| new.into_bytes()))
    }

    fn json_taken_back<'v>(&self, place: &str, versions: Versions<'v>) -> Result<&'v str> {
        let is_concerned = self.moved.is_named_in(versions.before)
            || self.moved.may_be_declared_in(versions.before);
        if !is_concerned || versions.now == versions.before {
            return Ok(versions.now);
        }
        if versions.now != versions.after {
            bail!(edited_since(place, "make that change again afterwards"));
        }
        Ok(versions.before)
    }

    /// Those that a handover added stay while something that was edited since still reads them.
    fn drop_unread_data_sources(&mut self) {
        let mut texts = SortedMap::new();
        for (place, bytes) in &self.files {
            if let Some(text) = bytes.as_deref().and_then(|bytes| str::from_utf8(bytes).ok()) {
                texts.insert(place.clone(), text.to_owned());
            }
        }
        for (place, text) in texts.iter().filter(|(_, text)| text.contains(LIVE_READ)) {
            let is_unread = |block: &Block| {
                let reference = format!("data.{}", block.labels.join("."));
                &*block.kind == "data"
                    && text[block.span.range()].contains(LIVE_READ)
                    && !texts.values().any(|other| other.contains(&reference))
            };
            let edits = without_blocks(text, &parse_lone_body(text).0, &is_unread);
            self.files.insert(place.clone(), Some(edited(text, 0..text.len(), edits).into_bytes()));
        }
    }
}

fn edited_since(place: &str, afterwards: &str) -> Located {
    let message =
        "this file has been edited since the handover, and taking that back would lose it";
    let hint = format!("restore it from the handover's commit, and {afterwards}");
    Diagnostic::error(Code::Handover, message).hint(hint).in_file(place, None)
}
