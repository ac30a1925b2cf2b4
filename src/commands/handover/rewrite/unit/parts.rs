//! A rewrite of a working copy, by where each of its files comes from.

use crate::base::files::Files;
use crate::base::sorted::SortedMap;
use crate::commands::handover::rewrite::{Rewritten, bootstrap};
use crate::terraform::terragrunt::{Layer, WorkingCopy};

pub type Changes = SortedMap<String, Rewritten>;

/// Its paths start where Terraform runs.
#[derive(Default)]
pub struct Parts {
    pub own: Changes,
    pub module: Changes,
    pub generated: Changes,
    /// The module's absolute folder.
    folder: String,
}

impl Parts {
    /// The bootstrap is the unit's. Other new files go with the module if that changes, so that
    /// whoever runs it gets the `removed` blocks too.
    pub fn of(files: Changes, copy: &WorkingCopy<'_>) -> Self {
        let mut parts = Self { folder: copy.root().to_owned(), ..Self::default() };
        let mut new = Changes::new();
        for (name, change) in files {
            let exists = change.old.is_some() && change.origin == name;
            let part = match copy.layer(&name) {
                Layer::Generated => &mut parts.generated,
                Layer::Unit => &mut parts.own,
                _ if exists => &mut parts.module,
                _ if name == bootstrap::FILE => &mut parts.own,
                _ => &mut new,
            };
            part.insert(name, change);
        }
        if parts.module.is_empty() {
            parts.own.extend(new);
        } else {
            parts.module.extend(new);
        }
        parts
    }

    /// Whether both make the same of the same module.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.folder == other.folder && self.results().eq(other.results())
    }

    fn results(&self) -> impl Iterator<Item = (&String, &Option<Vec<u8>>)> {
        self.module.iter().map(|(name, change)| (name, &change.new))
    }
}
