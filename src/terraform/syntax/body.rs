//! Files, blocks and attributes.

use rustc_hash::FxHashSet;

use super::ast::{Attribute, Block, Body, ExprKind, Name};
use super::cursor::{Parsed, Parser, error, leading_name};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::sorted::SortedMap;

/// More errors than this in one file mean that it is not HCL at all.
const MOST_ERRORS: usize = 20;

/// The words at which parsing starts again. Any word would also match lines inside heredocs.
const TOP_LEVEL_BLOCKS: &[&str] =
    &["data", "ephemeral", "locals", "module", "output", "provider", "resource", "variable"];

/// Where each of some blocks ends, by where it starts.
pub type BlockEnds = SortedMap<usize, usize>;

/// A body that is being read.
#[derive(Default)]
struct Items<'a> {
    body: Body,
    names: FxHashSet<&'a str>,
}

impl<'a> Parser<'a> {
    pub fn file(&mut self, skipped: &BlockEnds) -> (Body, Vec<Diagnostic>) {
        let mut items = Items::default();
        let mut errors = Vec::new();
        while self.peek_past_newlines().is_some() && errors.len() < MOST_ERRORS {
            let start = self.at;
            let parsed = match skipped.get(&start) {
                Some(end) => {
                    self.block_without_body(*end).map(|block| items.body.blocks.push(block))
                }
                None => self.item(&mut items),
            };
            if let Err(diagnostic) = parsed {
                errors.push(diagnostic);
                self.skip_to_next_block(start);
            }
        }
        (items.body, errors)
    }

    fn skip_to_next_block(&mut self, failed: usize) {
        // The error may have been noticed in the first line of the next block.
        let from = self.text[failed..self.at].rfind('\n').map_or(self.at, |at| failed + at);
        let mut lines = self.text[from..].match_indices('\n').map(|(at, _)| from + at + 1);
        let next = lines.find(|start| {
            let line = &self.text[*start..];
            let word = leading_name(line);
            TOP_LEVEL_BLOCKS.contains(&word)
                && line[word.len()..].trim_start_matches(' ').starts_with(['"', '{'])
        });
        self.at = next.unwrap_or(self.text.len());
    }

    fn item(&mut self, items: &mut Items<'a>) -> Parsed<()> {
        let start = self.at;
        let name = self.item_name()?;
        if self.eat_equals() {
            if !items.names.insert(name) {
                return Err(set_twice(name, self.span(start, start + name.len())));
            }
            items.body.attributes.push(self.attribute(name, start)?);
        } else {
            items.body.blocks.push(self.block(name, start)?);
        }
        match self.peek() {
            None | Some(b'\n') => Ok(()),
            Some(b',') => Err(self
                .expected("the end of the line")
                .hint("the arguments of a block take no commas: put each on a line of its own")),
            Some(_) => Err(self.expected("the end of the line")),
        }
    }

    fn item_name(&mut self) -> Parsed<&'a str> {
        self.name().ok_or_else(|| {
            let diagnostic = self.expected("an argument or a block");
            match self.byte(0) {
                Some(b'"') => diagnostic.hint(
                    "an argument's name takes no quotes; for a map, write `name = {` with an `=`",
                ),
                Some(b'}') => diagnostic.hint("this `}` closes nothing"),
                _ => diagnostic,
            }
        })
    }

    /// Eats `=`, but not the start of `==` or `=>`.
    pub fn eat_equals(&mut self) -> bool {
        self.peek() == Some(b'=') && !matches!(self.byte(1), Some(b'=' | b'>')) && self.eat("=")
    }

    fn attribute(&mut self, name: &str, start: usize) -> Parsed<Attribute> {
        let value = self.expression()?;
        Ok(Attribute { name: self.shared(name), value, span: self.since(start) })
    }

    fn block(&mut self, kind: &str, start: usize) -> Parsed<Block> {
        let labels = self.labels()?;
        let header = self.since(start);
        let open = self.start();
        if !self.eat("{") {
            let diagnostic = self.expected(if labels.is_empty() { "`=` or `{`" } else { "`{`" });
            return Err(if matches!(self.byte(0), Some(b'\n' | b':')) {
                diagnostic.hint("write `name = value`, or a block with its `{` on the same line")
            } else {
                diagnostic
            });
        }
        let body = self.nested(|parser| match parser.peek() {
            None | Some(b'\n' | b'}') => parser.block_body(open),
            Some(_) => parser.one_line_body(),
        })?;

        Ok(Block { kind: self.shared(kind), labels, body, header, span: self.since(start) })
    }

    fn block_without_body(&mut self, end: usize) -> Parsed<Block> {
        let start = self.at;
        let kind = self.item_name()?;
        let labels = self.labels()?;
        let header = self.since(start);
        self.take(end - self.at);
        let body = Body::default();
        Ok(Block { kind: self.shared(kind), labels, body, header, span: self.since(start) })
    }

    fn labels(&mut self) -> Parsed<Vec<Name>> {
        let mut labels = Vec::new();
        while let Some(label) = self.label()? {
            labels.push(label);
        }
        labels.shrink_to_fit();
        Ok(labels)
    }

    fn label(&mut self) -> Parsed<Option<Name>> {
        if self.peek() != Some(b'"') {
            return Ok(self.name().map(Name::from));
        }
        let label = self.quoted()?;
        match label.kind {
            ExprKind::String(text) => Ok(Some(text)),
            _ => Err(error(label.span, "a block's label cannot hold `${` or `%{`")
                .hint("for several instances, use `for_each`")),
        }
    }

    fn block_body(&mut self, open: usize) -> Parsed<Body> {
        let mut items = Items::default();
        while self.peek_past_newlines().is_some() {
            if self.eat("}") {
                items.body.attributes.shrink_to_fit();
                items.body.blocks.shrink_to_fit();
                return Ok(items.body);
            }
            self.item(&mut items)?;
        }
        Err(self.unclosed(open, '}'))
    }

    fn one_line_body(&mut self) -> Parsed<Body> {
        let start = self.at;
        let name = self.item_name()?;
        if self.eat_equals() {
            let attribute = self.attribute(name, start)?;
            if self.eat("}") {
                return Ok(Body { attributes: vec![attribute], blocks: Vec::new() });
            }
        }
        let message =
            "a block that starts on the line of its `{` holds one argument and ends there";
        Err(error(self.here(), message)
            .hint("start a new line after the `{`, and give each argument a line of its own"))
    }
}

pub fn set_twice(name: &str, second: Span) -> Diagnostic {
    error(second, format!("`{name}` is set twice")).hint("remove one of the two")
}
