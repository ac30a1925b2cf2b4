//! Text with one private-use character in place of each hole.

use super::sample::{is_directive, may_break};
use super::{has_secret_text, holds};
use crate::terraform::value::Value;

/// The code point of the first hole's character. Those below it in its plane are markers.
const FIRST: u32 = 0xF_0010;

pub(in crate::terraform::yaml) fn is_hole(character: char) -> bool {
    ('\u{f0000}'..='\u{ffffd}').contains(&character)
}

/// Whether known text has, or could spell with an escape, a character that stands for a hole.
pub(super) fn clashes(text: &str) -> bool {
    text.contains(is_hole) || text.contains("\\U000F") || text.contains("\\U000f")
}

pub(super) fn character_of(index: usize) -> Option<char> {
    char::from_u32(FIRST.checked_add(u32::try_from(index).ok()?)?).filter(|c| is_hole(*c))
}

pub(super) fn index_of(character: char) -> Option<usize> {
    let index = u32::from(character).checked_sub(FIRST).filter(|_| is_hole(character))?;
    usize::try_from(index).ok()
}

/// For cutting a text into documents.
pub(in crate::terraform::yaml) struct Masked<'a> {
    pub text: String,
    holes: Vec<&'a Value>,
    sensitive: bool,
}

impl<'a> Masked<'a> {
    /// `None` if a hole may hold a `---` at the start of a line.
    pub fn new(source: &'a Value) -> Option<Self> {
        let (mut text, mut holes) = (String::new(), Vec::new());
        for part in source.text_parts() {
            if let Some(known) = part.as_str() {
                text.push_str(Some(known).filter(|_| source.is_wholly_known() || !clashes(known))?);
                continue;
            }
            let starts_line = text.is_empty() || text.ends_with('\n');
            let dashes = |known: &Value| known.as_str().is_some_and(|known| known.contains("---"));
            if (starts_line && !is_directive(part)) || (may_break(part) && holds(part, &dashes)) {
                return None;
            }
            text.push(character_of(holes.len())?);
            holes.push(part);
        }
        Some(Self { text, holes, sensitive: has_secret_text(source) })
    }

    /// A piece of the text, with its holes.
    pub fn restore(&self, piece: &str) -> Value {
        let hole = |character| self.holes.get(index_of(character)?).map(|hole| (*hole).clone());
        fill(piece, |_, character| hole(character))
            .unwrap_or_else(|| piece.into())
            .sensitive_if(self.sensitive)
    }
}

/// The text with each placeholder replaced, given its position. `None` if one has no replacement.
pub(super) fn fill(text: &str, hole: impl Fn(usize, char) -> Option<Value>) -> Option<Value> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, character) in text.char_indices().filter(|(_, character)| is_hole(*character)) {
        parts.extend([text[start..at].into(), hole(at, character)?]);
        start = at + character.len_utf8();
    }
    parts.push(text[start..].into());
    Some(Value::text(parts))
}
