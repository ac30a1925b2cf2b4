//! Quoted strings, heredocs and template files, cut into a flat list of pieces.

use std::borrow::Cow;

use super::ast::{Expr, ExprKind};
use super::cursor::{Newlines, Parsed, Parser, error, leading_name};
use super::template::{Directive, Indent, Piece, normalized};

impl<'a> Parser<'a> {
    pub fn quoted(&mut self) -> Parsed<Expr> {
        let start = self.at;
        self.take(1);
        let mut pieces = Vec::new();
        loop {
            let text = self.quoted_text()?;
            if pieces.is_empty() && self.eat_here("\"") {
                let text = if text.is_ascii() { self.shared(&text) } else { normalized(&text) };
                return Ok(Expr { kind: ExprKind::String(text), span: self.since(start) });
            }
            if !text.is_empty() {
                pieces.push(Piece::Text(text));
            }
            match self.byte(0) {
                Some(b'"') => {
                    self.take(1);
                    return self.assemble(pieces, start, Indent::Kept);
                }
                Some(b'$' | b'%') => pieces.push(self.sequence()?),
                _ => {
                    let message = "this string does not end on its line";
                    return Err(error(self.span(start, self.at), message)
                        .hint("close it with `\"`; for several lines, use a heredoc (`<<EOT`)"));
                }
            }
        }
    }

    pub fn heredoc(&mut self) -> Parsed<Expr> {
        let start = self.at;
        self.take(2);
        let indent = if self.eat_here("-") { Indent::Removed } else { Indent::Kept };
        let marker = self.take(leading_name(self.rest()).len());
        let opener = self.since(start);
        if marker.is_empty() || !(self.eat_here("\n") || self.eat_here("\r\n")) {
            return Err(error(opener, "a heredoc starts with a marker and then a new line").hint(
                "write `<<EOT` or `<<-EOT`, with no quotes, and no space or comment after it",
            ));
        }
        let mut pieces = Vec::new();
        while !self.eat_marker(marker) {
            if self.byte(0).is_none() {
                return Err(error(opener, "this heredoc never ends")
                    .hint("end it with a line that holds nothing but its marker"));
            }
            self.line(&mut pieces)?;
        }
        self.assemble(pieces, start, indent)
    }

    pub fn bare_template(&mut self) -> Parsed<Expr> {
        let mut pieces = Vec::new();
        while self.byte(0).is_some() {
            self.line(&mut pieces)?;
        }
        self.assemble(pieces, 0, Indent::Kept)
    }

    /// Eats a heredoc's last line, but not its line break, which ends the attribute.
    fn eat_marker(&mut self, marker: &str) -> bool {
        let line = self.rest().split('\n').next().unwrap_or_default();
        let found = line.trim() == marker;
        if found {
            self.take(line.trim_end().len());
            self.at += line.len() - line.trim_end().len();
        }
        found
    }

    /// Reads up to and with a line break that is not inside `${ }` or `%{ }`.
    fn line(&mut self, pieces: &mut Vec<Piece<'a>>) -> Parsed<()> {
        loop {
            let mut text = self.literal(|byte| byte == b'\n');
            let ended = self.byte(0).is_none_or(|byte| byte == b'\n');
            if self.eat_here("\n") {
                match &mut text {
                    Cow::Borrowed(line) => *line = &self.text[self.at - line.len() - 1..self.at],
                    Cow::Owned(line) => line.push('\n'),
                }
            }
            if !text.is_empty() {
                pieces.push(Piece::Text(text));
            }
            if ended {
                detach_line_break(pieces);
                return Ok(());
            }
            pieces.push(self.sequence()?);
        }
    }

    /// Text up to `${`, `%{` or a byte that `stops`, with `$${` and `%%{` unescaped.
    fn literal(&mut self, stops: impl Fn(u8) -> bool) -> Cow<'a, str> {
        let mut unescaped = String::new();
        let mut length = 0;
        loop {
            match self.text.as_bytes()[self.at + length..] {
                [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => {
                    unescaped.push_str(self.take(length));
                    unescaped.push_str(&self.take(3)[1..]);
                    length = 0;
                }
                [b'$' | b'%', b'{', ..] | [] => break,
                [byte, ..] if stops(byte) => break,
                _ => length += 1,
            }
        }
        let last = self.take(length);
        if unescaped.is_empty() { Cow::Borrowed(last) } else { Cow::Owned(unescaped + last) }
    }

    fn quoted_text(&mut self) -> Parsed<Cow<'a, str>> {
        let stops = |byte| matches!(byte, b'"' | b'\\' | b'\n' | b'\r');
        let mut text = self.literal(stops);
        while self.byte(0) == Some(b'\\') {
            text.to_mut().push(self.escape()?);
            text.to_mut().push_str(&self.literal(stops));
        }
        Ok(text)
    }

    fn escape(&mut self) -> Parsed<char> {
        let code_point = |digits: usize| {
            let hex = self.rest().get(2..2 + digits).filter(|hex| !hex.starts_with('+'))?;
            Some((char::from_u32(u32::from_str_radix(hex, 16).ok()?)?, 2 + digits))
        };
        let escape = match self.byte(1) {
            Some(b'n') => Some(('\n', 2)),
            Some(b'r') => Some(('\r', 2)),
            Some(b't') => Some(('\t', 2)),
            Some(same @ (b'"' | b'\\')) => Some((char::from(same), 2)),
            Some(b'u') => code_point(4),
            Some(b'U') => code_point(8),
            _ => None,
        };
        let (character, length) = escape.ok_or_else(|| {
            error(self.here(), "this is not a valid escape").hint(
                r#"write `\\` for a backslash; the others are \n, \r, \t, \", \uNNNN and \UNNNNNNNN"#,
            )
        })?;
        self.take(length);
        Ok(character)
    }

    /// Reads `${ }` or `%{ }`.
    fn sequence(&mut self) -> Parsed<Piece<'a>> {
        let start = self.at;
        let opener = self.take(2);
        let strips_before = self.eat_here("~");
        let piece = self.enclosed(Newlines::Ignored, |parser| {
            let directive = match opener {
                "${" => Directive::Interpolate(parser.expression()?),
                _ => parser.directive()?,
            };
            let strips_after = parser.eat("~}");
            if !strips_after {
                parser.expect("}", &format!("to close `{opener}`"))?;
            }
            let span = parser.since(start);
            Ok(Piece::Sequence {
                directive: Box::new(directive),
                strips_before,
                strips_after,
                span,
            })
        });
        piece.map_err(|mut diagnostic| {
            let escaped = format!("{}{opener}", &opener[..1]);
            diagnostic.hint.get_or_insert(format!("for a literal `{opener}`, write `{escaped}`"));
            diagnostic
        })
    }

    fn directive(&mut self) -> Parsed<Directive> {
        Ok(if self.keyword("if") {
            Directive::If(self.expression()?)
        } else if self.keyword("for") {
            Directive::For(self.for_head()?)
        } else if self.keyword("else") {
            Directive::Else
        } else if self.keyword("endif") {
            Directive::EndIf
        } else if self.keyword("endfor") {
            Directive::EndFor
        } else {
            return Err(self.expected("`if`, `else`, `endif`, `for` or `endfor`"));
        })
    }
}

/// Where a line ends in `$` or `%` and one blank, Terraform makes the line break a piece of its
/// own. So a `~` on the next line leaves that blank, which in a CRLF file may be the `\r`.
fn detach_line_break(pieces: &mut Vec<Piece>) {
    let Some(Piece::Text(line)) = pieces.last_mut() else { return };
    let line_break = match line.as_bytes() {
        [.., b'$' | b'%', b'$' | b'%', b'\r', b'\n'] => return,
        [.., b'$' | b'%', b' ' | b'\t', b'\r', b'\n'] => "\r\n",
        [.., b'$' | b'%', b' ' | b'\t' | b'\r', b'\n'] => "\n",
        _ => return,
    };
    let kept = line.len() - line_break.len();
    line.to_mut().truncate(kept);
    pieces.push(Piece::Text(line_break.into()));
}
