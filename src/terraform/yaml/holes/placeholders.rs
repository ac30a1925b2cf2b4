//! Puts holes back into the scalars that their placeholders were parsed into.

use saphyr_parser::ScalarStyle;

use super::masked::{fill, index_of, is_hole};
use super::{call, encoded, unreadable};
use crate::terraform::value::{Formula, Operation, Type, Value, YamlPlace};
use crate::terraform::yaml::{Dialect, scalar};

/// Text that makes its scalar unreadable.
pub(super) const OPAQUE: char = '\u{f0000}';
/// Marks the entry or item that was written for a hole on a line of its own.
pub(super) const LINES: char = '\u{f0001}';

pub(super) struct Hole {
    pub value: Value,
    /// Whether it is made to hold several lines.
    pub breaks: bool,
    /// Whether all its lines start in the same column.
    pub is_aligned: bool,
}

#[derive(Default)]
pub(in crate::terraform::yaml) struct Placeholders {
    pub(super) holes: Vec<Hole>,
}

impl Placeholders {
    fn get(&self, character: char) -> Option<&Hole> {
        self.holes.get(index_of(character)?)
    }

    fn only(&self, text: &str) -> Option<&Hole> {
        self.get(text.parse().ok()?)
    }

    pub fn is_lines(scalar: &str) -> bool {
        scalar.starts_with(LINES)
    }

    /// The value of the lines that a key stands for, if they are all of an encoded value.
    pub fn lines(&self, key: &str, dialect: Dialect) -> Option<Value> {
        let hole = self.only(key.strip_prefix(LINES)?).filter(|hole| hole.is_aligned)?;
        let text = unindented(&hole.value);
        // After a lone number, bool or null comes `...`, which ends a document only in column 0.
        encoded::encoded(text).filter(|value| !matches!(value.ty(), Type::Number | Type::Bool))?;
        Some(encoded::decoded(text, dialect)?.sensitive_if(hole.value.is_sensitive()))
    }

    /// `None` if the scalar has no hole.
    pub fn scalar(&self, text: &str, style: ScalarStyle, dialect: Dialect) -> Option<Value> {
        text.contains(is_hole)
            .then(|| self.restore(text, style, dialect).unwrap_or_else(unreadable))
    }

    fn restore(&self, text: &str, style: ScalarStyle, dialect: Dialect) -> Option<Value> {
        if style == ScalarStyle::Plain {
            if text.contains(LINES) {
                return None;
            } else if let Some(typed) = self.only(text).and_then(|hole| whole(&hole.value, dialect))
            {
                return Some(typed);
            }
        }
        // Within a longer scalar, a line of its own is only text.
        let text = [format!(": {LINES}"), format!("- {LINES}"), LINES.to_string()]
            .iter()
            .fold(text.to_owned(), |text, filler| text.replace(filler, ""));
        let is_typed = match style {
            ScalarStyle::Plain => true,
            ScalarStyle::Literal | ScalarStyle::Folded => dialect == Dialect::Terraform,
            ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted => false,
        } && !is_surely_string(&text, dialect);
        fill(&text, |at, character| {
            let hole = self.get(character)?;
            if hole.breaks {
                let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
                return (style == ScalarStyle::Literal && !is_typed)
                    .then(|| block_lines(hole, before, after))?;
            }
            let place = match style {
                _ if is_typed => YamlPlace::WholePlain,
                _ if primitive(&hole.value).is_some() => return Some(hole.value.clone()),
                ScalarStyle::Plain if at == 0 => YamlPlace::PlainStart,
                ScalarStyle::Plain => YamlPlace::InPlain,
                ScalarStyle::SingleQuoted => YamlPlace::SingleQuoted,
                ScalarStyle::DoubleQuoted => YamlPlace::DoubleQuoted,
                ScalarStyle::Literal | ScalarStyle::Folded => YamlPlace::Block,
            };
            Some(Value::unknown(Type::String, Formula::InYaml(place, hole.value.clone())))
        })
    }
}

/// The number or bool that a hole is the text of.
pub fn primitive(hole: &Value) -> Option<Value> {
    let inner = match hole.formula()? {
        Formula::Convert(inner) => inner,
        _ => call(hole, &Operation::ToString)?.first()?,
    };
    matches!(inner.ty(), Type::Number | Type::Bool)
        .then(|| inner.clone().sensitive_if(hole.is_sensitive()))
}

/// The value of a hole that is all of a plain scalar, unless it is declared to be a string.
fn whole(hole: &Value, dialect: Dialect) -> Option<Value> {
    let is_untyped =
        matches!(hole.formula(), Some(Formula::Convert(inner)) if inner.ty() == Type::Dynamic);
    let untyped =
        || Value::unknown(Type::Dynamic, Formula::InYaml(YamlPlace::WholePlain, hole.clone()));
    primitive(hole)
        .or_else(|| {
            call(hole, &Operation::JsonEncode).and_then(|_| encoded::decoded(hole, dialect))
        })
        .or_else(|| is_untyped.then(untyped))
}

fn unindented(hole: &Value) -> &Value {
    call(hole, &Operation::Indent).and_then(<[Value]>::last).unwrap_or(hole)
}

/// What `indent(n, x)` leaves in a `|` scalar. On the first line `x` could set the scalar's own
/// indentation, and on the last its line breaks could be chomped, so those are not read.
fn block_lines(hole: &Hole, before: &str, after: &str) -> Option<Value> {
    let has_text = |text: &str| text.contains(|c: char| !c.is_whitespace() && !is_hole(c));
    let is_exact = hole.is_aligned && before.ends_with('\n') && has_text(before) && has_text(after);
    let lines = call(&hole.value, &Operation::Indent)?.last().filter(|_| is_exact)?;
    Some(lines.clone().sensitive_if(hole.value.is_sensitive()))
}

/// Whether a plain scalar is a string whatever its holes hold.
fn is_surely_string(text: &str, dialect: Dialect) -> bool {
    let pieces: Vec<&str> = text.split(is_hole).collect();
    let signs = if dialect == Dialect::Terraform { "+-._xXoO:TtZ, " } else { "+-._xXoO" };
    let may_be_number = pieces.concat().chars().all(|c| c.is_ascii_hexdigit() || signs.contains(c))
        && !text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.matches('.').count() <= 1
        && !text
            .split('-')
            .skip(1)
            .any(|after| after.starts_with(|c: char| c.is_ascii_alphabetic()));
    !may_be_number && !scalar::keywords().any(|word| can_spell(&pieces, word))
}

/// Whether some text between the pieces makes them the word.
fn can_spell(pieces: &[&str], word: &str) -> bool {
    let [first, middle @ .., last] = pieces else { return false };
    let inner = word.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner.is_some_and(|inner| {
        middle.iter().try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
    })
}
