//! Makes text that can be parsed out of text with holes.
//!
//! A loop or a conditional is written out at several sizes. What the samples have in common does
//! not depend on it.

use super::masked::{character_of, clashes};
use super::placeholders::{self, Hole, LINES, OPAQUE, Placeholders};
use super::{call, holds};
use crate::terraform::value::{Formula, Operation, Value};

/// How often a loop's body is written. A conditional gives its second result, its first, then both.
pub(super) const SIZES: [usize; 3] = [0, 1, 2];
/// Nested loops double a sample at each level.
const PIECES: usize = 200_000;

/// What a hole on a line of its own is taken to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Filler {
    Entry,
    Item,
}

pub(super) struct Sample {
    pub text: String,
    pub placeholders: Placeholders,
    /// Whether another size gives another text.
    pub varies: bool,
}

enum Piece<'a> {
    Known(&'a str),
    Hole(Value),
    /// Text of which nothing is known but that it stays on its line.
    Opaque,
}

struct Pieces<'a> {
    list: Vec<Piece<'a>>,
    size: usize,
    varies: bool,
}

impl Sample {
    /// `None` if a hole could reach anywhere in the text.
    pub fn new(source: &Value, size: usize, filler: Filler, trimmed: bool) -> Option<Self> {
        let mut pieces = Pieces { list: Vec::new(), size, varies: false };
        pieces.add(source, false)?;
        let placeholders = Placeholders::default();
        let mut sample = Self { text: String::new(), placeholders, varies: pieces.varies };
        let mut line_start = 0;
        for (index, piece) in pieces.list.iter().enumerate() {
            let before = sample.text.len();
            match piece {
                Piece::Known(known) => sample.text.push_str(known),
                Piece::Opaque => sample.text.push(OPAQUE),
                Piece::Hole(hole) => {
                    let rest = &pieces.list[index + 1..];
                    let is_blank =
                        |piece: &Piece<'_>| matches!(piece, Piece::Known(k) if k.trim().is_empty());
                    let is_cut = trimmed && rest.iter().all(is_blank);
                    sample.hole(hole, line_start, ends_line(rest), is_cut, filler)?;
                }
            }
            line_start = sample.text[before..].rfind('\n').map_or(line_start, |at| before + at + 1);
        }
        Some(sample)
    }

    /// `is_cut` tells that white space at the hole's end is lost.
    fn hole(
        &mut self,
        value: &Value,
        line_start: usize,
        ends_line: bool,
        is_cut: bool,
        filler: Filler,
    ) -> Option<()> {
        let before = &self.text[line_start..];
        let column = before.len();
        let starts_line = before.bytes().all(|byte| byte == b' ');
        let in_item = before.ends_with("- ") && before.bytes().all(|byte| b"- ".contains(&byte));
        let indented = indented(value);
        let breaks = may_break(value);
        let is_lines = ends_line
            && (starts_line || (in_item && breaks))
            && placeholders::primitive(value).is_none()
            && call(value, &Operation::JsonEncode).is_none();
        let further_lines = match indented {
            Some(width) => Some(width),
            None if call(value, &Operation::Indent).is_some() => return None,
            None if breaks && !(is_lines && column == 0) => return None,
            None => None,
        };
        let is_aligned =
            further_lines.unwrap_or(0) == column && (starts_line || in_item) && !is_cut;
        let character = character_of(self.placeholders.holes.len())?;
        self.placeholders.holes.push(Hole { value: value.clone(), breaks, is_aligned });
        let filler = if in_item { Filler::Entry } else { filler };
        let line = |character| match filler {
            Filler::Entry => format!("{LINES}{character}: {LINES}"),
            Filler::Item => format!("- {LINES}{character}"),
        };
        let text = |character| if is_lines { line(character) } else { String::from(character) };
        self.text.push_str(&text(character));
        if let Some(width) = further_lines.filter(|width| !is_lines || *width < column) {
            self.text.extend(["\n", &" ".repeat(width), &text(OPAQUE)]);
        }
        Some(())
    }
}

impl<'a> Pieces<'a> {
    fn add(&mut self, text: &'a Value, sensitive: bool) -> Option<()> {
        let sensitive = sensitive || text.is_sensitive();
        if self.list.len() > PIECES {
            return None;
        }
        if let Some(known) = text.as_str() {
            self.list.push(Piece::Known(known));
            return (!clashes(known)).then_some(());
        }
        match (text.formula()?, call(text, &Operation::Join)) {
            (Formula::Text(parts), _) => {
                parts.iter().try_for_each(|part| self.add(part, sensitive))?;
            }
            (Formula::Conditional(_, then, otherwise), _) if shapes_text(text) => {
                self.varies = true;
                let branches = [then, otherwise];
                let written = [&branches[1..], &branches[..1], &branches[..]];
                for branch in *written.get(self.size)? {
                    self.add(branch, sensitive)?;
                }
            }
            (_, Some([separator, list])) if self.is_structure(text, separator) => {
                self.varies = true;
                for round in 0..self.size {
                    if round > 0 {
                        self.add(separator, sensitive)?;
                    }
                    match loop_body(list) {
                        Some(body) => self.add(body, sensitive)?,
                        None => self.list.push(Piece::Opaque),
                    }
                }
            }
            _ => self.list.push(Piece::Hole(text.clone().sensitive_if(sensitive))),
        }
        Some(())
    }

    /// Whether a `join` makes lines, or the items of `[...]`.
    fn is_structure(&self, join: &Value, separator: &Value) -> bool {
        let in_brackets = matches!(self.list.last(), Some(Piece::Known(known))
            if known.trim_end_matches([' ', '\n', '"', '\'']).ends_with(['[', '{', ',']));
        may_break(join) || in_brackets || separator.as_str() == Some("") && is_directive(join)
    }
}

/// Whether only spaces stand between here and the next line break, if there is one.
fn ends_line(rest: &[Piece<'_>]) -> bool {
    for piece in rest {
        let Piece::Known(known) = piece else { return false };
        if let Some(next) = known.chars().find(|next| !matches!(next, ' ' | '\r')) {
            return next == '\n';
        }
    }
    true
}

fn loop_body(list: &Value) -> Option<&Value> {
    match list.formula()? {
        Formula::For(each) => Some(&each.item),
        Formula::Convert(inner) => loop_body(inner),
        _ => None,
    }
}

/// Whether the hole is a template's `if` or `for`, whose text can be seen.
pub(super) fn is_directive(hole: &Value) -> bool {
    matches!(hole.formula(), Some(Formula::Conditional(..)))
        || matches!(call(hole, &Operation::Join), Some([_, list]) if loop_body(list).is_some())
}

/// Whether a conditional's own text may be more than a piece of one scalar.
pub(super) fn shapes_text(conditional: &Value) -> bool {
    let Some(Formula::Conditional(_, then, otherwise)) = conditional.formula() else {
        return false;
    };
    let is_syntax = |part: &Value| {
        part.as_str().is_some_and(|known| {
            known.contains(['#', '"', '\'', '[', '{', ','])
                || known.contains(": ")
                || known.contains("- ")
        })
    };
    may_break(conditional) || holds(then, &is_syntax) || holds(otherwise, &is_syntax)
}

/// The number of spaces that each line of a hole after its first is known to start with.
fn indented(hole: &Value) -> Option<usize> {
    match call(hole, &Operation::Chomp).or_else(|| call(hole, &Operation::TrimSpace)) {
        Some(arguments) => indented(arguments.first()?),
        None => u8::try_from(call(hole, &Operation::Indent)?.first()?.as_number()?.to_i64()?)
            .ok()
            .map(usize::from),
    }
}

/// Whether a hole is made to hold line breaks. Any other is read on condition that it holds none.
pub(super) fn may_break(hole: &Value) -> bool {
    const MANY_LINES: &[Operation] = &[
        Operation::Indent,
        Operation::YamlEncode,
        Operation::File,
        Operation::TemplateFile,
        Operation::TemplateString,
        Operation::ManifestEncode,
    ];
    const ONE_LINE: &[Operation] = &[
        Operation::Base64Encode,
        Operation::Base64Gzip,
        Operation::Base64Sha256,
        Operation::JsonEncode,
        Operation::Length,
        Operation::Md5,
        Operation::Sha1,
        Operation::Sha256,
        Operation::Sha512,
        Operation::UrlEncode,
    ];
    match hole.formula() {
        None => {
            hole.as_str().is_some_and(|known| known.contains('\n'))
                || hole.as_items().is_some_and(|items| items.iter().any(may_break))
                || hole.as_mapping().is_some_and(|mapping| mapping.entries.values().any(may_break))
        }
        Some(Formula::Call(name, _)) if MANY_LINES.contains(name) => true,
        Some(Formula::Call(name, _)) if ONE_LINE.contains(name) => false,
        Some(Formula::Unary(..) | Formula::Binary(..)) => false,
        Some(formula) => formula.operands().into_iter().any(may_break),
    }
}
