//! The search for the files that a pattern matches, one folder at a time.

use regex::Regex;

use super::{EntryKind, Files, path};
use crate::base::diagnostic::{Code, Fault};
use crate::base::limits;

/// The characters that make a pattern of a name.
pub const SPECIAL: [char; 4] = ['*', '?', '[', '\\'];

/// The part of a pattern between two slashes.
pub enum Segment {
    Name(String),
    Wildcard(Regex),
    AnyFolders,
}

impl Segment {
    /// By the rules of Go's `path.Match`, under which `*` matches a leading dot. `None` if a
    /// bracket or an escape is not closed.
    pub fn wildcard(text: &str) -> Option<Self> {
        let literal = |character: char| format!("\\x{{{:x}}}", u32::from(character));
        let mut source = "(?s)^".to_owned();
        let mut in_class = false;
        let mut characters = text.chars();
        while let Some(character) = characters.next() {
            source += &match (character, in_class) {
                ('\\', _) => literal(characters.next()?),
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
        Regex::new(&(source + "$")).ok().map(Self::Wildcard)
    }
}

/// One search, which may try several patterns within one limit.
pub struct Search<'a> {
    files: &'a dyn Files,
    found: Vec<(String, EntryKind)>,
    steps: usize,
}

impl<'a> Search<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, found: Vec::new(), steps: 0 }
    }

    /// Adds what `segments` match, starting in the folder `base`.
    pub fn add(&mut self, base: &str, segments: &[Segment]) -> Result<(), Fault> {
        match self.files.kind(base)? {
            Some(kind) => self.visit(base, kind, segments, 0),
            None => Ok(()),
        }
    }

    /// The files and folders that matched.
    pub fn found(self) -> Vec<(String, EntryKind)> {
        self.found
    }

    fn visit(
        &mut self,
        place: &str,
        kind: EntryKind,
        segments: &[Segment],
        depth: usize,
    ) -> Result<(), Fault> {
        self.steps += 1;
        if self.steps > limits::FILES_SEARCHED || depth > limits::NESTING {
            let message = format!(
                "the search is past the limit of {} files or {} levels",
                limits::FILES_SEARCHED,
                limits::NESTING
            );
            return Err(Fault::new(Code::Limit, message));
        }
        match (kind, segments) {
            (_, []) => self.found.push((place.to_owned(), kind)),
            (EntryKind::File, _) => {}
            (EntryKind::Folder, [Segment::Name(name), rest @ ..]) => {
                let inner = path::join(place, name);
                if let Some(kind) = self.files.kind(&inner)? {
                    self.visit(&inner, kind, rest, depth + 1)?;
                }
            }
            (EntryKind::Folder, [first, rest @ ..]) => {
                if matches!(first, Segment::AnyFolders) {
                    self.visit(place, kind, rest, depth + 1)?;
                }
                for (name, kind) in self.files.list(place)? {
                    let remaining = match (first, kind) {
                        (Segment::Wildcard(pattern), _) if pattern.is_match(&name) => rest,
                        (Segment::AnyFolders, EntryKind::Folder) => segments,
                        (Segment::AnyFolders, EntryKind::File) => rest,
                        _ => continue,
                    };
                    self.visit(&path::join(place, &name), kind, remaining, depth + 1)?;
                }
            }
        }
        Ok(())
    }
}
