//! Builds the value of a text's first document from the parser's events.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle, Span, StrInput, Tag};

use super::holes::{Placeholders, unreadable};
use super::scalar::{self, Problem};
use super::{Dialect, repair};
use crate::base::diagnostic::{Code, Fault};
use crate::base::limits;
use crate::terraform::value::{Entries, MappingKind, SequenceKind, Value};

const BOM: char = '\u{feff}';
/// Carries a byte order mark, which Go takes for text, past the parser. It is no character.
const INNER_BOM: char = '\u{10fffe}';

pub(super) struct Parsed {
    /// `None` if the text has no document at all.
    pub first: Option<Value>,
    /// Whether another document starts, be it empty.
    pub continues: bool,
    /// Whether a later document holds anything.
    pub more: bool,
}

pub(super) fn parse(
    text: &str,
    dialect: Dialect,
    placeholders: Option<&Placeholders>,
) -> Result<Parsed, Fault> {
    let text = prepared(text)?;
    let attempt = |text: &str| Builder::new(text, dialect, placeholders).stream();
    attempt(&text).or_else(|fault| match repair::respell(&text) {
        Some(respelled) if respelled != text => attempt(&respelled),
        _ => Err(fault),
    })
}

fn invalid(line: usize, problem: &str) -> Fault {
    format!("invalid YAML on line {line} of the text: {problem}").into()
}

/// Checks the characters, and leaves only the line breaks that the parser knows.
fn prepared(text: &str) -> Result<Cow<'_, str>, Fault> {
    let text = text.strip_prefix(BOM).unwrap_or(text);
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t')) {
        return Ok(text.into());
    }
    let text = text.replace("\r\n", "\n").replace(['\r', '\u{85}'], "\n");
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let problem = match character {
            '\n' | '\t' => continue,
            '\u{2028}' | '\u{2029}' if before.ends_with(' ') || after.starts_with(' ') => {
                "a Unicode line separator beside a space is not supported; write it as an escape"
            }
            _ if character.is_control() || character == INNER_BOM => {
                "control characters are not allowed"
            }
            _ => continue,
        };
        return Err(invalid(before.matches('\n').count() + 1, problem));
    }
    Ok(text.replace(BOM, INNER_BOM.encode_utf8(&mut [0; 4])).into())
}

struct Builder<'a> {
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    dialect: Dialect,
    placeholders: Option<&'a Placeholders>,
    anchors: FxHashMap<usize, Value>,
    /// The weight of all that aliases have repeated.
    repeated: u64,
    /// The number of the last line, if no line break ends it.
    open_line: Option<usize>,
    span: Span,
}

impl<'a> Builder<'a> {
    fn new(text: &'a str, dialect: Dialect, placeholders: Option<&'a Placeholders>) -> Self {
        Self {
            text,
            parser: Parser::new_from_str(text),
            dialect,
            placeholders,
            anchors: FxHashMap::default(),
            repeated: 0,
            open_line: (!text.ends_with('\n')).then(|| text.matches('\n').count() + 1),
            span: Span::default(),
        }
    }

    fn invalid(&self, problem: Problem) -> Fault {
        invalid(self.span.start.line(), problem)
    }

    fn too_large(&self, limit: &str) -> Fault {
        let line = self.span.start.line();
        Fault::new(
            Code::Limit,
            format!("on line {line} of the text, YAML passes the limit of {limit}"),
        )
    }

    fn next(&mut self) -> Result<Event<'a>, Fault> {
        let Some(next) = self.parser.next_event() else { return Ok(Event::StreamEnd) };
        let (event, span) = next.map_err(|error| match error.info() {
            "recursion limit exceeded" => self.too_large("255 brackets within brackets"),
            problem => invalid(error.marker().line(), problem),
        })?;
        self.span = span;
        Ok(event)
    }

    fn stream(mut self) -> Result<Parsed, Fault> {
        self.next()?;
        if self.next()? == Event::StreamEnd {
            return Ok(Parsed { first: None, continues: false, more: false });
        }
        let root = self.next()?;
        let first = Some(self.node(root, 0)?);
        self.next()?;
        let mut continues = false;
        let more = loop {
            match self.next() {
                Ok(Event::StreamEnd) => break false,
                Ok(Event::DocumentStart(_) | Event::DocumentEnd) => continues = true,
                Ok(Event::Scalar(text, ScalarStyle::Plain, ..)) if text.is_empty() => {}
                _ => break true,
            }
        };
        Ok(Parsed { first, continues: continues || more, more })
    }

    fn node(&mut self, event: Event<'a>, depth: usize) -> Result<Value, Fault> {
        let too_deep = |this: &Self| this.too_large(&format!("{} levels", limits::NESTING));
        if depth > limits::NESTING {
            return Err(too_deep(self));
        }
        let (value, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                (self.scalar(&text, style, tag_name(tag.as_deref()))?, anchor)
            }
            Event::SequenceStart(anchor, tag) => {
                self.check_tag(tag.as_deref(), "seq")?;
                (self.sequence(depth + 1)?, anchor)
            }
            Event::MappingStart(anchor, tag) => {
                self.check_tag(tag.as_deref(), "map")?;
                (self.mapping(depth + 1)?, anchor)
            }
            Event::Alias(anchor) => {
                let value = self.anchors.get(&anchor).cloned();
                let value = value.ok_or_else(|| self.invalid("an anchor holds its own alias"))?;
                self.repeated = self.repeated.saturating_add(value.summary().weight);
                if self.repeated > limits::VALUE_WEIGHT {
                    let mebibytes = limits::VALUE_WEIGHT >> 20;
                    return Err(self.too_large(&format!("{mebibytes} MiB repeated by aliases")));
                } else if depth + usize::from(value.summary().depth) > limits::NESTING {
                    return Err(too_deep(self));
                }
                return Ok(value);
            }
            _ => return Err(self.invalid("a value is missing")),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    fn check_tag(&self, tag: Option<&Tag>, expected: &str) -> Result<(), Fault> {
        let refused =
            self.dialect == Dialect::Terraform && tag_name(tag).is_some_and(|tag| tag != expected);
        if refused { Err(self.invalid(scalar::UNKNOWN_TAG)) } else { Ok(()) }
    }

    fn scalar(&self, text: &str, style: ScalarStyle, tag: Option<&str>) -> Result<Value, Fault> {
        let is_block = matches!(style, ScalarStyle::Literal | ScalarStyle::Folded);
        let text = if is_block { self.without_implied_break(text) } else { text };
        let restored = text.contains(INNER_BOM).then(|| text.replace(INNER_BOM, "\u{feff}"));
        let text = restored.as_deref().unwrap_or(text);
        match self.placeholders.and_then(|holes| holes.scalar(text, style, self.dialect)) {
            Some(_) if tag.is_some() => Ok(unreadable()),
            Some(value) => Ok(value),
            None => scalar::resolve(text, style, tag, self.dialect).map_err(|p| self.invalid(p)),
        }
    }

    /// The parser ends a block scalar with a line break even where the text has none. Go does not.
    fn without_implied_break<'t>(&self, block: &'t str) -> &'t str {
        let Some(shorter) = block.strip_suffix('\n') else { return block };
        if self.open_line != Some(self.span.end.line()) {
            return block;
        }
        let line = self.text.rsplit('\n').next().unwrap_or_default();
        let indent = line.len() - line.trim_start_matches(' ').len();
        let is_implied = if indent < line.len() {
            self.span.end.col() > indent
        } else {
            let breaks = |text: &str| text[text.trim_end().len()..].matches('\n').count();
            let header = usize::from(block.trim_end().is_empty());
            breaks(block) + header > breaks(self.text)
        };
        if is_implied { shorter } else { block }
    }

    fn sequence(&mut self, depth: usize) -> Result<Value, Fault> {
        let (mut items, mut readable) = (Vec::new(), true);
        loop {
            match self.next()? {
                Event::SequenceEnd if readable => {
                    return Ok(Value::sequence(SequenceKind::Tuple, items));
                }
                Event::SequenceEnd => return Ok(unreadable()),
                event => {
                    readable &= !self.is_lines(&event);
                    items.push(self.node(event, depth)?);
                }
            }
        }
    }

    /// Whether a key or an item stands for a hole that may hold any number of them.
    fn is_lines(&self, event: &Event<'_>) -> bool {
        matches!(event, Event::Scalar(text, ScalarStyle::Plain, ..)
            if self.placeholders.is_some() && Placeholders::is_lines(text))
    }

    fn mapping(&mut self, depth: usize) -> Result<Value, Fault> {
        let mut entries = Entries::default();
        // For each key with a hole, all that the mapping is if that key is its only one.
        let mut holes = Vec::new();
        loop {
            let event = self.next()?;
            let (merges, whole) = match &event {
                Event::MappingEnd => break,
                Event::Scalar(text, style, ..) => (
                    text == "<<"
                        && (*style == ScalarStyle::Plain || self.dialect == Dialect::Terraform),
                    self.placeholders.and_then(|holes| holes.lines(text, self.dialect)),
                ),
                _ => (false, None),
            };
            let key = self.node(event, depth)?;
            let key = key.is_wholly_known().then(|| scalar::key(&key, self.dialect));
            let key = key.transpose().map_err(|problem| self.invalid(problem))?;
            let event = self.next()?;
            let value = self.node(event, depth)?;
            match key {
                None => holes.push(whole),
                Some(_) if merges && !self.merge(&mut entries, &value)? => holes.push(None),
                Some(_) if merges => {}
                Some(key) => drop(entries.insert(key, value)),
            }
        }
        Ok(match holes.as_slice() {
            [] => Value::mapping(MappingKind::Object, entries),
            [Some(whole)] if entries.is_empty() => whole.clone(),
            _ => unreadable(),
        })
    }

    /// Applies `<<`, which overrides the keys before it. False if a hole hides what it merges.
    fn merge(&self, entries: &mut Entries, merged: &Value) -> Result<bool, Fault> {
        let sources = match merged.as_items() {
            Some(items) if self.dialect != Dialect::Terraform => items,
            _ => std::slice::from_ref(merged),
        };
        for source in sources.iter().rev() {
            match source.as_mapping() {
                Some(source) => entries.extend(source.entries.clone()),
                None if source.as_unknown().is_some() => return Ok(false),
                None => return Err(self.invalid("`<<` must be given a mapping")),
            }
        }
        Ok(true)
    }
}

fn tag_name(tag: Option<&Tag>) -> Option<&str> {
    tag.map(|tag| if tag.is_yaml_core_schema() { tag.suffix.as_str() } else { "!" })
}
