//! Go's `filepath.Glob`: it has no braces, `**` is `*`, and folders match too.

use crate::base::diagnostic::Fault;
use crate::base::files::glob::{SPECIAL, Search, Segment};
use crate::base::files::{Files, path};
use crate::base::sorted::Arrange;

/// The paths that match, sorted.
pub(super) fn matches(files: &dyn Files, pattern: &str) -> Result<Vec<String>, Fault> {
    let Some(first_special) = pattern.find(SPECIAL) else {
        return Ok(files.kind(pattern)?.map(|_| pattern.to_owned()).into_iter().collect());
    };
    let fixed_length = pattern[..first_special].rfind('/').map_or(0, |slash| slash + 1);
    let (fixed, rest) = pattern.split_at(fixed_length);
    let segments: Option<Vec<_>> = rest.split('/').map(Segment::wildcard).collect();
    let segments = segments.ok_or("`pattern` is not a valid glob")?;
    let mut search = Search::new(files);
    search.add(&path::normalize(fixed), &segments)?;
    let mut found: Vec<_> = search.found().into_iter().map(|(path, _)| path).collect();
    found.arrange();
    Ok(found)
}
