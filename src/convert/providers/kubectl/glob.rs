//! Go's `filepath.Glob`: no braces, `**` is `*`, and `*` matches a leading dot.

use globset::GlobBuilder;

use crate::base::diagnostic::Fault;
use crate::base::files::{EntryKind, Files, path};

const SPECIAL: [char; 4] = ['*', '?', '[', '\\'];

/// The paths that match, sorted.
pub(super) fn matches(files: &dyn Files, pattern: &str) -> Result<Vec<String>, Fault> {
    if !pattern.contains(SPECIAL) {
        return Ok(files.kind(pattern)?.map(|_| pattern.to_owned()).into_iter().collect());
    }
    let first_special = pattern.find(SPECIAL).unwrap_or_default();
    let (fixed, rest) =
        pattern.split_at(pattern[..first_special].rfind('/').map_or(0, |at| at + 1));
    let mut found = vec![path::normalize(fixed)];
    for segment in rest.split('/') {
        let plain = segment.replace('{', "\\{").replace('}', "\\}");
        let glob = GlobBuilder::new(&plain).backslash_escape(true).build();
        let glob = glob.map_err(|_| "`pattern` is not a valid glob")?.compile_matcher();
        let mut next = Vec::new();
        for folder in &found {
            if files.kind(folder)? == Some(EntryKind::Folder) {
                let names = files.list(folder)?.into_iter().map(|(name, _)| name);
                next.extend(names.filter(|it| glob.is_match(it)).map(|it| path::join(folder, &it)));
            }
        }
        found = next;
    }
    found.sort();
    Ok(found)
}
