//! The Terraform as it would be without its handovers, from git.

mod merge;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};

use super::moments::{code_folders, handovers};
use super::rewrite::removal::without_blocks;
use super::rewrite::text::edited;
use super::rewrite::{COPIES, LIVE_READ, Rewrite, Rewritten, UNIT_COPY, refusal};
use crate::base::diagnostic::{Code, Diagnostic, Exposure, Located, Sources};
use crate::base::files::{is_terraform, path};
use crate::commands::console;
use crate::convert::Conversion;
use crate::project::Project;
use crate::project::git::{Checkout, Moment};
use crate::terraform::config::TERRAGRUNT_FILE;
use crate::terraform::syntax::ast::Block;
use crate::terraform::syntax::parse_body;
use crate::terraform::terragrunt::{Rooted, Survey};
use merge::{Moved, Versions};

/// The change that takes every handover back. `now` is the project's conversion.
pub fn restore(project: &Project, now: &Conversion) -> Result<Rewrite> {
    let checkout = Checkout::around(&project.source).with_context(|| {
        format!("`{}` is in no git repository", console::shown(&project.source))
    })?;
    if now.root.unit.as_ref().is_some_and(|unit| unit.settled.generator.is_some()) {
        let error = refusal(
            "the handover of a unit that a stack generates cannot be undone by this command",
        );
        bail!(Located::from(error.hint("the migration guide has the steps to take by hand")));
    }
    let mut restorer = Restorer {
        project,
        checkout: &checkout,
        is_unit: now.root.unit.is_some(),
        moved: Moved::of(project.lock.handed_over.keys().map(ToString::to_string)),
        folders: code_folders(project, now)?,
        files: BTreeMap::new(),
    };
    for (before, after) in handovers(project, &checkout, &restorer.folders)? {
        restorer.take_back(&before, &after)?;
    }
    restorer.drop_unread_data_sources();

    let mut rewrite = Rewrite::default();
    for (place, new) in restorer.files {
        let old = checkout.file_at(&Moment::WorkingTree, &place)?;
        if old != new {
            let origin = path::relative(&project.source, &place);
            rewrite.files.insert(origin.clone(), Rewritten { origin, old, new });
        }
    }
    refuse_shared_code(project, &checkout, &rewrite)?;
    Ok(rewrite)
}

/// A module that was edited for several units would come back for all of them.
fn refuse_shared_code(project: &Project, checkout: &Checkout, rewrite: &Rewrite) -> Result<()> {
    let outside = rewrite.files.keys().filter(|name| name.starts_with("../"));
    let folders: BTreeSet<String> =
        outside.map(|name| path::parent(&path::join(&project.source, name))).collect();
    if folders.is_empty() {
        return Ok(());
    }
    let disk = project.files();
    let files = &Rooted::at(&disk, &checkout.top);
    let survey = project.in_surroundings(|surroundings| Survey::of(files, &surroundings));
    for folder in &folders {
        if let Some(other) =
            survey.users_of(files, folder).into_iter().find(|it| *it != project.source)
        {
            let message = format!(
                "`{}` runs the code in `{}` too, and would get its resources back with no imports",
                console::shown(other),
                console::shown(folder)
            );
            bail!(Located::from(
                refusal(message).hint("the migration guide has the steps to take by hand")
            ));
        }
    }
    Ok(())
}

struct Restorer<'a> {
    project: &'a Project,
    checkout: &'a Checkout,
    moved: Moved,
    /// Only a unit's handover edits code outside its folder.
    is_unit: bool,
    /// Other roots may have been handed over in the same commit, so only these are looked at.
    /// They are absolute, as are the keys of `files`.
    folders: BTreeSet<String>,
    /// Each file that has been looked at, as it will be.
    files: BTreeMap<String, Option<Vec<u8>>>,
}

impl Restorer<'_> {
    fn take_back(&mut self, before: &Moment, after: &Moment) -> Result<()> {
        let copies = [COPIES, UNIT_COPY].map(|it| path::join(&self.project.source, it) + "/");
        let folders: Vec<String> = self.folders.iter().cloned().collect();
        for place in self.checkout.differing(before, after, &folders)? {
            let name = path::file_name(&place);
            let is_code = is_terraform(name) || name == TERRAGRUNT_FILE;
            let is_copy = copies.iter().any(|folder| place.starts_with(folder));
            let is_edited = self.is_unit || place.starts_with(&format!("{}/", self.project.source));
            if !(is_copy || (is_code && is_edited && self.folders.contains(&path::parent(&place))))
            {
                continue;
            }
            let old = self.checkout.file_at(before, &place)?;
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
                self.code_taken_back(&place, &[old, written, now])?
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
    ) -> Result<Option<Vec<u8>>> {
        let text = |at: usize| {
            str::from_utf8(bytes[at].as_deref().unwrap_or_default())
                .with_context(|| format!("`{}` is not UTF-8", console::shown(place)))
        };
        let versions = Versions { before: text(0)?, after: text(1)?, now: text(2)? };
        let name = path::file_name(place);
        let new = if name == TERRAGRUNT_FILE {
            merge::lines_taken_back(versions, &|old, new| {
                new.contains("tf2argo")
                    || new.replacen("merge(", "", 1) == old
                    || self.moved.is_named_in(old)
            })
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
        let mut texts = BTreeMap::new();
        for (place, bytes) in &self.files {
            if let Some(text) = bytes.as_deref().and_then(|bytes| str::from_utf8(bytes).ok()) {
                texts.insert(place.clone(), text.to_owned());
            }
        }
        for (place, text) in texts.iter().filter(|(_, text)| text.contains(LIVE_READ)) {
            let id = Sources::default().add("", text.as_str().into(), Exposure::Confidential);
            let is_unread = |block: &Block| {
                let reference = format!("data.{}", block.labels.join("."));
                &*block.kind == "data"
                    && text[block.span.range()].contains(LIVE_READ)
                    && !texts.values().any(|other| other.contains(&reference))
            };
            let edits = without_blocks(text, &parse_body(id, text).0, &is_unread);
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
