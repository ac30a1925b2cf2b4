//! What the Terraform needed before its handovers. Only that can have been left dead by one.

use anyhow::{Result, bail};

use super::mentions::Mentions;
use super::recording::Recording;
use super::usage::{Declaration, Usage};
use crate::base::diagnostic::Code;
use crate::base::sorted::SortedSet;
use crate::commands::console;
use crate::commands::handover::moments::{Archive, checkout_of, handovers};
use crate::commands::handover::stored::Stored;
use crate::convert::Conversion;
use crate::project::Project;
use crate::project::git::{Moment, RevisionFiles};

#[derive(Default)]
pub struct Past {
    pub needed: SortedSet<Declaration>,
    /// The files that were read for its Kubernetes resources, as Terraform saw them.
    pub read: SortedSet<String>,
    pub mentions: Mentions,
}

impl Past {
    pub fn of(project: &Project, now: &Conversion, archive: &Archive) -> Result<Self> {
        let checkout = &checkout_of(project)?;
        let earlier = project.taken_back();
        let mut past = Self::default();
        let mut is_found = false;
        for (before, _) in handovers(project, now, checkout)? {
            let Moment::Commit(commit) = before else { continue };
            let revision = archive.open(checkout, &commit)?;
            let files = RevisionFiles { revision: &revision, disk: project.files() };
            let recording = Recording::of(&files);
            let conversion = earlier.convert_from(&recording);
            if conversion.is_aborted {
                // A unit's remote module is now a private copy, which is tidied without its past.
                is_found |= now.root.unit.is_some()
                    && conversion.diagnostics.iter().any(|it| it.code == Code::MissingModule);
                continue;
            }
            let stored = Stored::of(&conversion.root, &files);
            let usage = Usage::of(&conversion.root.module, stored.files(), &conversion.sources)?;
            past.needed.extend(usage.needed(SortedSet::new()));
            past.read.extend(recording.places().iter().filter_map(|it| stored.seen_as(it)));
            for file in usage.modules.values().flat_map(|(_, code)| code) {
                past.mentions.add_code(file);
            }
            is_found = true;
        }
        if !is_found {
            bail!(
                "no commit has `{}` as it was before the handover, so what that left dead is not \
                 known; in a shallow clone, run `git fetch --unshallow`",
                console::shown(&project.source)
            );
        }
        Ok(past)
    }
}
