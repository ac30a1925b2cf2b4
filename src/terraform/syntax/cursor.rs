//! The parser's position in the text, and the words and signs that it reads there.
//!
//! There is no token list, since what a character means depends on the construct around it.

use rustc_hash::FxHashSet;
use unicode_normalization::char::is_combining_mark;

use super::ast::Name;
use crate::base::diagnostic::{Code, Diagnostic, FileId, Span};
use crate::base::limits;

pub(super) type Parsed<T> = Result<T, Diagnostic>;

/// Whether a line break ends an item, or is only white space.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Newlines {
    Separate,
    Ignored,
}

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub at: usize,
    /// Where the last word or sign ended, before any white space.
    pub end: usize,
    /// The most operators that lie above one another in what was parsed last.
    pub height: usize,
    /// Where `text` lies in its file.
    whole: Span,
    newlines: Newlines,
    depth: usize,
    expressions: usize,
    /// A file repeats few words many times, and its tree is most of a large conversion's memory.
    words: FxHashSet<Name>,
}

impl<'a> Parser<'a> {
    pub fn of_file(file: FileId, text: &'a str) -> Self {
        let mut parser = Self::within(Span::new(file, 0..text.len()), text);
        parser.eat_here("\u{feff}");
        parser
    }

    pub fn of_string(quoted: Span, text: &'a str) -> Self {
        let range = quoted.range();
        let inside = range.start + 1..range.end.saturating_sub(1).max(range.start + 1);
        Self::within(Span::new(quoted.file, inside), text)
    }

    fn within(whole: Span, text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            end: 0,
            height: 0,
            whole,
            newlines: Newlines::Separate,
            depth: 0,
            expressions: 0,
            words: FxHashSet::default(),
        }
    }

    pub fn span(&self, start: usize, end: usize) -> Span {
        let whole = self.whole.range();
        // Positions in a JSON string that had escapes are not positions in its file.
        if whole.len() != self.text.len() {
            return self.whole;
        }
        Span::new(self.whole.file, whole.start + start..whole.start + end.max(start))
    }

    /// The same allocation for each time that a word is met.
    pub fn shared(&mut self, word: &str) -> Name {
        if let Some(known) = self.words.get(word) {
            return Name::clone(known);
        }
        let name = Name::from(word);
        self.words.insert(Name::clone(&name));
        name
    }

    pub fn since(&self, start: usize) -> Span {
        self.span(start, self.end)
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn byte(&self, ahead: usize) -> Option<u8> {
        self.text.as_bytes().get(self.at + ahead).copied()
    }

    pub fn take(&mut self, length: usize) -> &'a str {
        let taken = &self.text[self.at..self.at + length];
        self.at += length;
        self.end = self.at;
        taken
    }

    /// Moves past white space and comments, and gives the byte there. A line break gives `\n`.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        match self.byte(0)? {
            b' ' | b'\t' | b'\r' | b'\n' | b'#' | b'/' => self.peek_past_blanks(),
            byte => Some(byte),
        }
    }

    // Inlined, it would make `peek` too large to be inlined itself.
    #[inline(never)]
    fn peek_past_blanks(&mut self) -> Option<u8> {
        loop {
            while self.byte(0) == Some(b' ') {
                self.at += 1;
            }
            let byte = self.byte(0)?;
            self.at += match (byte, self.byte(1)) {
                (b'\t', _) | (b'\r', Some(b'\n')) => 1,
                (b'\n', _) if self.newlines == Newlines::Ignored => 1,
                (b'#', _) | (b'/', Some(b'/')) => {
                    // Where lines end in a lone CR, a comment must not swallow the whole file.
                    let rest = self.rest();
                    rest.find('\n').or_else(|| rest.trim_end().find('\r')).unwrap_or(rest.len())
                }
                (b'/', Some(b'*')) => match self.rest()[2..].find("*/") {
                    Some(length) => length + 4,
                    None => return Some(byte),
                },
                _ => return Some(byte),
            };
        }
    }

    pub fn peek_past_newlines(&mut self) -> Option<u8> {
        while self.peek() == Some(b'\n') {
            self.at += 1;
        }
        self.byte(0)
    }

    /// Where the next word or sign starts.
    pub fn start(&mut self) -> usize {
        self.peek();
        self.at
    }

    #[inline]
    pub fn sees(&mut self, sign: &str) -> bool {
        self.peek();
        self.is_at(sign)
    }

    #[inline]
    fn is_at(&self, sign: &str) -> bool {
        let rest = &self.text.as_bytes()[self.at..];
        // Most questions end at the first byte, and that spares a call.
        sign.bytes().next().is_none_or(|first| rest.first() == Some(&first))
            && rest.starts_with(sign.as_bytes())
    }

    #[inline]
    pub fn eat(&mut self, sign: &str) -> bool {
        self.peek();
        self.eat_here(sign)
    }

    /// Like [`Self::eat`], with no white space before the sign.
    #[inline]
    pub fn eat_here(&mut self, sign: &str) -> bool {
        let found = self.is_at(sign);
        if found {
            self.take(sign.len());
        }
        found
    }

    pub fn expect(&mut self, sign: &str, purpose: &str) -> Parsed<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}` {purpose}"))) }
    }

    pub fn name(&mut self) -> Option<&'a str> {
        self.peek();
        let length = leading_name(self.rest()).len();
        (length > 0).then(|| self.take(length))
    }

    pub fn expect_name(&mut self, what: &str) -> Parsed<&'a str> {
        self.name().ok_or_else(|| self.expected(what))
    }

    pub fn keyword(&mut self, word: &str) -> bool {
        self.sees(word) && leading_name(self.rest()) == word && self.eat_here(word)
    }

    /// Parses one level further in.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.enclosed(self.newlines, parse)
    }

    /// Parses one level further in, with that level's rule for line breaks.
    pub fn enclosed<T>(
        &mut self,
        newlines: Newlines,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return Err(too_deep(self.here()));
        }
        let outer = std::mem::replace(&mut self.newlines, newlines);
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        self.newlines = outer;
        parsed
    }

    pub fn count_expression(&mut self) -> Parsed<()> {
        self.expressions += 1;
        if self.expressions <= limits::EXPRESSIONS {
            return Ok(());
        }
        let message =
            format!("this file goes past the limit of {} expressions", limits::EXPRESSIONS);
        Err(Diagnostic::error(Code::Limit, message).at(self.here()))
    }

    pub fn check_chain(&self, length: usize, what: &str) -> Parsed<()> {
        if length <= limits::CHAIN {
            return Ok(());
        }
        let message = format!("more than {} {what} in one chain", limits::CHAIN);
        Err(Diagnostic::error(Code::Limit, message)
            .at(self.here())
            .hint("split the expression into several locals"))
    }

    /// The next word or character; at the end of a line, the place just before it.
    pub fn here(&self) -> Span {
        let rest = self.rest();
        let first = rest.chars().next().filter(|first| !matches!(first, '\n' | '\r'));
        match first {
            Some(first) => {
                self.span(self.at, self.at + leading_name(rest).len().max(first.len_utf8()))
            }
            None => self.span(self.end, self.end),
        }
    }

    /// Says what stands here by its kind alone, since a word may be part of a secret.
    pub fn expected(&self, what: &str) -> Diagnostic {
        let rest = self.rest();
        let (found, hint) = match rest.chars().next() {
            None => ("the end of the text".into(), None),
            Some('\n') => (
                "the end of the line".into(),
                Some("to go on to the next line, put the whole expression in parentheses"),
            ),
            Some('\r') => {
                ("a lone carriage return".into(), Some("save the file with LF or CRLF line ends"))
            }
            Some('\'' | '`' | '“' | '”' | '‘' | '’') => {
                ("another kind of quote".into(), Some("write strings in straight double quotes"))
            }
            Some(';') => ("`;`".into(), Some("put each argument on a line of its own")),
            Some('$') if rest.starts_with("${") => {
                ("`${`".into(), Some("outside a string, write the expression without `${` and `}`"))
            }
            Some('/') if rest.starts_with("/*") => {
                ("a comment that never ends".into(), Some("close it with `*/`"))
            }
            Some('<') if rest.starts_with("<<<<<<<") => {
                ("a merge conflict marker".into(), Some("resolve the conflict"))
            }
            Some('"') => ("a string".into(), None),
            Some('0'..='9') => ("a number".into(), None),
            Some(_) if !leading_name(rest).is_empty() => ("a name".into(), None),
            Some(sign) if sign.is_ascii_graphic() => (format!("`{sign}`"), None),
            Some(other) => (
                format!("the character U+{:04X}", u32::from(other)),
                Some("it may be invisible; delete it, or type it again as plain ASCII"),
            ),
        };
        let diagnostic = error(self.here(), format!("expected {what}, found {found}"));
        Diagnostic { hint: hint.map(String::from), ..diagnostic }
    }

    /// For a bracket at `open` that the text ends without closing.
    pub fn unclosed(&self, open: usize, closer: char) -> Diagnostic {
        let opener = &self.text[open..=open];
        error(self.span(open, open + 1), format!("this `{opener}` is never closed"))
            .hint(format!("a `{closer}` is missing, here or for something inside it"))
    }
}

pub(super) fn error(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::Syntax, message).at(span)
}

fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(Code::Limit, format!("nested more than {} levels deep", limits::NESTING))
        .at(span)
        .hint("move the inner parts into locals")
}

/// The identifier that `text` starts with, or nothing.
pub(super) fn leading_name(text: &str) -> &str {
    if !text.starts_with(|first: char| first.is_alphabetic() || first == '_') {
        return "";
    }
    let continues = |c: char| {
        c.is_alphanumeric() || matches!(c, '_' | '-') || (!c.is_ascii() && is_combining_mark(c))
    };
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let plain = text.bytes().take_while(is_plain).count();
    let more = &text[plain..];
    &text[..plain + more.find(|c| !continues(c)).unwrap_or(more.len())]
}
