//! The patterns of `fileset`: `*`, `**`, `?`, `[a-z]` and `{a,b}`.

use crate::base::diagnostic::{Code, Fault};
use crate::base::files::glob::{SPECIAL, Search, Segment};
use crate::base::files::{EntryKind, Files, path};

const MALFORMED: &str = "the pattern has a bracket or an escape that is not closed";
const MOST_ALTERNATIVES: usize = 1024;

/// The files that match, as paths from `base`.
pub(super) fn find(files: &dyn Files, base: &str, pattern: &str) -> Result<Vec<String>, Fault> {
    let mut search = Search::new(files);
    for alternative in alternatives(pattern)? {
        let alternative = path::normalize(alternative.trim_start_matches('/'));
        search.add(base, &segments(&alternative)?)?;
    }
    let absolute = |place: &str| path::join(files.root(), place);
    let found = search.found().into_iter().filter(|(_, kind)| *kind == EntryKind::File);
    Ok(found.map(|(file, _)| path::relative(&absolute(base), &absolute(&file))).collect())
}

fn segments(pattern: &str) -> Result<Vec<Segment>, Fault> {
    let mut segments = Vec::new();
    for text in pattern.split('/') {
        // Right after one `**`, another is only a `*`.
        let segment = if text == "**" && !matches!(segments.last(), Some(Segment::AnyFolders)) {
            Segment::AnyFolders
        } else if text.contains(SPECIAL) {
            Segment::wildcard(text).ok_or(MALFORMED)?
        } else {
            Segment::Name(text.to_owned())
        };
        segments.push(segment);
    }
    Ok(segments)
}

/// The pattern with each `{a,b}` spelled out.
fn alternatives(pattern: &str) -> Result<Vec<String>, Fault> {
    let mut pending = vec![pattern.to_owned()];
    let mut done = Vec::new();
    let mut tried = 0;
    while let Some(pattern) = pending.pop() {
        tried += 1;
        if tried > MOST_ALTERNATIVES {
            let message =
                format!("the pattern is past the limit of {MOST_ALTERNATIVES} alternatives");
            return Err(Fault::new(Code::Limit, message));
        }
        let cuts = first_braces(&pattern)?;
        let (Some(open), Some(close)) = (cuts.first(), cuts.last()) else {
            done.push(pattern);
            continue;
        };
        let choices =
            cuts.windows(2).map(|cut| &pattern[cut[0] + 1..cut[1]]).take(MOST_ALTERNATIVES);
        pending.extend(
            choices.map(|choice| [&pattern[..*open], choice, &pattern[close + 1..]].concat()),
        );
    }
    Ok(done)
}

/// The positions of the first `{`, its commas and its `}`.
fn first_braces(pattern: &str) -> Result<Vec<usize>, Fault> {
    let mut cuts = Vec::new();
    let mut characters = pattern.char_indices();
    while let Some((at, character)) = characters.next() {
        match (character, cuts.is_empty()) {
            ('\\', _) => drop(characters.next()),
            ('{', true) | (',', false) => cuts.push(at),
            ('}', false) => return Ok([cuts, vec![at]].concat()),
            // Terraform refuses the one, and misses files with the other.
            ('/' | '{', false) => return Err("`{...}` cannot hold a `/` or another `{`".into()),
            _ => {}
        }
    }
    if cuts.is_empty() { Ok(cuts) } else { Err(MALFORMED.into()) }
}
