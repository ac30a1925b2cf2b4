//! The patterns of `fileset`: `*`, `**`, `?`, `[a-z]` and `{a,b}`.

use std::rc::Rc;

use super::go_regex::{self, Pattern};
use crate::base::diagnostic::{Code, Fault};
use crate::base::files::{EntryKind, Files, path};
use crate::base::limits;

const MALFORMED: &str = "the pattern has a bracket or an escape that is not closed";
const MOST_ALTERNATIVES: usize = 1024;

enum Segment {
    Name(String),
    Wildcard(Rc<Pattern>),
    AnyFolders,
}

/// The files that match, as paths from `base`.
pub(super) fn find(files: &dyn Files, base: &str, pattern: &str) -> Result<Vec<String>, Fault> {
    let mut search = Search { files, found: Vec::new(), steps: 0 };
    for alternative in alternatives(pattern)? {
        let alternative = path::normalize(alternative.trim_start_matches('/'));
        let mut segments = Vec::new();
        for text in alternative.split('/') {
            // Right after one `**`, another is only a `*`.
            let recurses = text == "**" && !matches!(segments.last(), Some(Segment::AnyFolders));
            segments.push(if recurses { Segment::AnyFolders } else { segment(text)? });
        }
        search.visit(base, files.kind(base)?, &segments, 0)?;
    }
    let absolute = |place: &str| path::join(files.root(), place);
    Ok(search.found.iter().map(|file| path::relative(&absolute(base), &absolute(file))).collect())
}

/// The pattern with each `{a,b}` spelled out.
fn alternatives(pattern: &str) -> Result<Vec<String>, Fault> {
    let (mut pending, mut done, mut tried) = (vec![pattern.to_owned()], Vec::new(), 0);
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
    let (mut cuts, mut characters) = (Vec::new(), pattern.char_indices());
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

fn segment(text: &str) -> Result<Segment, Fault> {
    if !text.contains(['*', '?', '[', '\\']) {
        return Ok(Segment::Name(text.to_owned()));
    }
    let (mut source, mut in_class, mut characters) = ("(?s)^".to_owned(), false, text.chars());
    let literal = |character: char| format!("\\x{{{:x}}}", u32::from(character));
    while let Some(character) = characters.next() {
        source += &match (character, in_class) {
            ('\\', _) => literal(characters.next().ok_or(MALFORMED)?),
            ('*', false) => ".*".to_owned(),
            ('?', false) => ".".to_owned(),
            ('[', false) | (']', true) => {
                in_class = !in_class;
                character.into()
            }
            ('^' | '-', true) => character.into(),
            _ => literal(character),
        };
    }
    Ok(Segment::Wildcard(go_regex::compile(&(source + "$")).map_err(|_| MALFORMED)?))
}

struct Search<'a> {
    files: &'a dyn Files,
    found: Vec<String>,
    steps: usize,
}

impl Search<'_> {
    fn visit(
        &mut self,
        place: &str,
        kind: Option<EntryKind>,
        segments: &[Segment],
        depth: usize,
    ) -> Result<(), Fault> {
        self.steps += 1;
        if self.steps > limits::FILES_SEARCHED || depth > limits::NESTING {
            let (count, depth) = (limits::FILES_SEARCHED, limits::NESTING);
            let message =
                format!("the search is past the limit of {count} files or {depth} levels");
            return Err(Fault::new(Code::Limit, message));
        }
        match (kind, segments) {
            (Some(EntryKind::File), []) => self.found.push(place.to_owned()),
            (Some(EntryKind::Folder), [Segment::Name(name), rest @ ..]) => {
                let inner = path::join(place, name);
                self.visit(&inner, self.files.kind(&inner)?, rest, depth + 1)?;
            }
            (Some(EntryKind::Folder), [first, rest @ ..]) => {
                if matches!(first, Segment::AnyFolders) {
                    self.visit(place, kind, rest, depth + 1)?;
                }
                for (name, kind) in self.files.list(place)? {
                    let remaining = match (first, kind) {
                        (Segment::Wildcard(pattern), _) if pattern.regex.is_match(&name) => rest,
                        (Segment::AnyFolders, EntryKind::Folder) => segments,
                        (Segment::AnyFolders, EntryKind::File) => rest,
                        _ => continue,
                    };
                    self.visit(&path::join(place, &name), Some(kind), remaining, depth + 1)?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}
