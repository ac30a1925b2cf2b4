//! From the flat pieces of a template to its tree.

use std::borrow::Cow;
use std::rc::Rc;
use std::vec::IntoIter;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::ast::{Expr, ExprKind, ForHead, TemplatePart};
use super::cursor::{Parsed, Parser, error};
use crate::base::diagnostic::Span;

pub(super) enum Piece<'a> {
    /// At most one line. `~` and the indent work on these, not on the text as a whole.
    Text(Cow<'a, str>),
    Sequence {
        directive: Box<Directive>,
        strips_before: bool,
        strips_after: bool,
        span: Span,
    },
}

pub(super) enum Directive {
    Interpolate(Expr),
    If(Expr),
    Else,
    EndIf,
    For(ForHead),
    EndFor,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Indent {
    Kept,
    Removed,
}

/// Parts, and the directive that ended them.
type Section = (Vec<TemplatePart>, Option<(Directive, Span)>);

impl Parser<'_> {
    pub fn assemble(
        &mut self,
        mut pieces: Vec<Piece>,
        start: usize,
        indent: Indent,
    ) -> Parsed<Expr> {
        apply_strip_marks(&mut pieces);
        if indent == Indent::Removed {
            remove_indent(&mut pieces);
        }
        let alone = pieces.len() == 1;
        let (mut parts, end) = self.section(&mut pieces.into_iter())?;
        if let Some((_, span)) = end {
            return Err(error(span, "this directive has no `%{ if }` or `%{ for }` before it"));
        }
        let kind = match parts.pop() {
            None => ExprKind::String("".into()),
            Some(TemplatePart::Text(text)) if parts.is_empty() => ExprKind::String(text),
            Some(TemplatePart::Interpolation(inner)) if alone => {
                ExprKind::Parenthesized(Box::new(inner))
            }
            Some(last) => {
                parts.push(last);
                parts.shrink_to_fit();
                ExprKind::Template(parts)
            }
        };
        Ok(Expr { kind, span: self.since(start) })
    }

    fn section(&mut self, pieces: &mut IntoIter<Piece>) -> Parsed<Section> {
        let mut parts = Vec::new();
        let mut text = String::new();
        loop {
            let next = match pieces.next() {
                Some(Piece::Text(line)) => {
                    text.push_str(&line);
                    continue;
                }
                Some(Piece::Sequence { directive, span, .. }) => Some((*directive, span)),
                None => None,
            };
            if !text.is_empty() {
                parts.push(TemplatePart::Text(normalized(&text)));
                text.clear();
            }
            parts.push(match next {
                Some((Directive::Interpolate(inner), _)) => TemplatePart::Interpolation(inner),
                Some((Directive::If(condition), span)) => {
                    self.nested(|parser| parser.branches(condition, span, pieces))?
                }
                Some((Directive::For(head), span)) => {
                    match self.nested(|parser| parser.section(pieces))? {
                        (body, Some((Directive::EndFor, _))) => {
                            TemplatePart::For { head: Box::new(head), body }
                        }
                        _ => return Err(error(span, "this `for` has no matching `%{ endfor }`")),
                    }
                }
                end => return Ok((parts, end)),
            });
        }
    }

    fn branches(
        &mut self,
        condition: Expr,
        span: Span,
        pieces: &mut IntoIter<Piece>,
    ) -> Parsed<TemplatePart> {
        let (then, end) = self.section(pieces)?;
        let (otherwise, end) = match end {
            Some((Directive::Else, _)) => self.section(pieces)?,
            end => (Vec::new(), end),
        };
        match end {
            Some((Directive::EndIf, _)) => Ok(TemplatePart::If { condition, then, otherwise }),
            _ => Err(error(span, "this `if` has no matching `%{ endif }`")),
        }
    }
}

pub(super) fn normalized(text: &str) -> Rc<str> {
    if text.is_ascii() || is_nfc(text) {
        text.into()
    } else {
        text.nfc().collect::<String>().into()
    }
}

fn apply_strip_marks(pieces: &mut [Piece]) {
    for at in 1..pieces.len() {
        match &mut pieces[at - 1..=at] {
            [Piece::Text(text), Piece::Sequence { strips_before: true, .. }] => {
                narrow(text, str::trim_end);
            }
            [Piece::Sequence { strips_after: true, .. }, Piece::Text(text)] => {
                narrow(text, str::trim_start);
            }
            _ => {}
        }
    }
}

/// Takes the smallest indent off every line that is not blank.
fn remove_indent(pieces: &mut [Piece]) {
    let mut lines = Vec::new();
    let mut starts_line = true;
    for piece in pieces {
        match piece {
            Piece::Sequence { .. } if starts_line => return,
            Piece::Sequence { .. } => {}
            Piece::Text(text) => {
                let ends_line = text.ends_with('\n');
                if starts_line && !(ends_line && text.trim_start().is_empty()) {
                    lines.push(text);
                }
                starts_line = ends_line;
            }
        }
    }
    let indents = lines.iter().map(|line| line.chars().take_while(|c| c.is_whitespace()).count());
    let indent = indents.min().unwrap_or(0);
    for line in lines {
        narrow(line, |line| &line[line.chars().take(indent).map(char::len_utf8).sum()..]);
    }
}

fn narrow(text: &mut Cow<str>, part: impl Fn(&str) -> &str) {
    match text {
        Cow::Borrowed(text) => *text = part(text),
        Cow::Owned(text) => *text = part(text).to_owned(),
    }
}
