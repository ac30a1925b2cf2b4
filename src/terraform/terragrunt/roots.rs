//! The folders to convert, with what is known once Terragrunt's files are evaluated.

use std::collections::BTreeSet;

use super::{Unit, WorkingCopy};
use crate::base::diagnostic::Sources;
use crate::base::files::{Files, path};
use crate::terraform::config::{self, Root};

/// As [`config::find_roots`], without the units that hold no Kubernetes resources or cannot be
/// read, and without the folders that are a unit's `source`.
pub fn find_roots(files: &dyn Files) -> Vec<String> {
    let mut found = Vec::new();
    let mut used = BTreeSet::new();
    for Root { folder, is_terragrunt_unit } in config::find_roots(files) {
        let place = path::join(files.root(), &folder);
        if is_terragrunt_unit {
            let unit_files = WorkingCopy::seen_from(files, &place);
            let Some(Ok(unit)) = Unit::load(&unit_files, &Sources::default()) else { continue };
            let source = path::relative(files.root(), unit.files(&unit_files).root());
            used.extend(Some(source).filter(|source| *source != folder));
            if !unit.module.reaches_kubernetes() {
                continue;
            }
        }
        found.push((folder, is_terragrunt_unit));
    }
    found.retain(|(folder, is_unit)| *is_unit || !used.contains(folder));
    found.into_iter().map(|(folder, _)| folder).collect()
}
