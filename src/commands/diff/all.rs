//! `tf2argo diff` on an output with several roots: one review of them all, so that an object
//! which goes from one root to another is seen to change its Application.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::review::{Snapshot, compared_charts};
use super::{
    Request, Sides, left_behind, project_at, revision_around, snapshot_at_base, snapshot_now,
};
use crate::base::files::{Disk, path};
use crate::base::sorted::SortedMap;
use crate::commands::progress;
use crate::commands::report::Report;
use crate::commands::roots;
use crate::convert::Conversion;
use crate::convert::roots::folder_of;
use crate::project::git::RevisionFiles;
use crate::project::{Listed, Project, RootSet, Worked};

pub(super) fn sides(set: &RootSet, request: Request<'_>) -> Result<Sides> {
    let Request { invocation, base, values, format } = request;
    let top = &set.top;
    let revision = Arc::new(revision_around(&top.source, base)?);
    let at = |root: &str| RevisionFiles {
        revision: &revision,
        disk: Disk::new(Path::new(root), top.boundary),
    };

    let take = |project: &Project, conversion: &Conversion| {
        Report::of(project, conversion).detached(format)
    };
    let mut settled = progress::during("Converting", || set.settle(&|it| Ok(it.convert()), &take))?;
    let mut report = roots::gathered(set, &settled);
    for Worked { root, result } in std::mem::take(&mut settled.worked) {
        report.add_root(&set.listed()[root].path, result);
    }
    if report.errors() > 0 {
        report.print(format);
        return Ok(None);
    }

    let mut old = Snapshot::default();
    let mut new = Snapshot::default();
    // By path: whether the root's side at the base is a conversion.
    let mut is_converted = SortedMap::new();
    let open = set.opener(&settled);
    for (root, listed) in set.listed().iter_enumerated() {
        is_converted.insert(&listed.path, set.is_chosen(root) && !listed.is_handed_over());
        if !set.is_chosen(root) {
            continue;
        }
        if listed.is_handed_over() {
            let folder = at(&path::join(&top.out, &folder_of(&listed.name)));
            let (before, mut after) = progress::during("Rendering", || {
                compared_charts(&folder, Some(&at(&top.out)), values)
            })?;
            after.notes.extend(left_behind(&open(root)?));
            old.add_root(listed, before);
            new.add_root(listed, after);
        } else {
            let project = open(root)?;
            new.add_root(listed, snapshot_now(&project, &project.convert()));
        }
    }

    let earlier = match project_at(&at(&top.out), invocation.clone())? {
        Some(earlier) => earlier,
        // The output is new, so today's settings stand in.
        None => project_at(&Disk::new(Path::new(&top.out), top.boundary), invocation)?
            .context("the settings are gone")?,
    };
    let earlier = RootSet::of(earlier, Some(Arc::clone(&revision)))
        .map_err(|error| anyhow::anyhow!("at the base revision, {error:#}"))?;
    let settled = progress::during("Converting the base", || {
        earlier.settle(&|it| Ok(it.convert()), &|_, _| ())
    })?;
    let open = earlier.opener(&settled);
    for (root, listed) in earlier.listed().iter_enumerated() {
        if !listed.is_frozen
            && is_converted.get(&listed.path).copied().unwrap_or(!set.is_narrowed())
        {
            old.add_root(listed, snapshot_at_base(&open(root)?.convert(), base)?);
        }
    }
    Ok(Some((old, new)))
}

impl Snapshot {
    /// A root's cluster shows as an environment does.
    fn add_root(&mut self, root: &Listed, part: Self) {
        let in_root = |text: &str| format!("{}: {text}", root.path);
        for (mut identity, mut item) in part.items {
            let words: Vec<_> =
                root.cluster.iter().cloned().chain(identity.cluster.environment).collect();
            identity.cluster.environment = (!words.is_empty()).then(|| words.join("/"));
            item.block = item.block.as_deref().map(in_root);
            // Roots of different clusters that the settings do not tell apart.
            if self.items.contains_key(&identity) {
                identity.name.extend([" (", &root.path, ")"]);
            }
            self.items.insert(identity, item);
        }
        self.applications.extend(part.applications);
        self.required
            .extend(part.required.into_iter().map(|(key, source)| (in_root(&key), source)));
        self.kept.extend(part.kept.iter().map(|address| in_root(address)));
        self.notes.extend(part.notes.iter().map(|note| in_root(note)));
        self.findings.extend(part.findings);
        self.confidential.absorb(part.confidential);
    }
}
