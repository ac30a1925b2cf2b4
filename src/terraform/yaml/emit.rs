//! Writes YAML byte for byte as Go's ports of libyaml do. Checksum annotations hash this text.

use std::rc::Rc;

use super::{Dialect, scalar, timestamp};
use crate::terraform::value::{Data, Value};

const WIDTH: usize = 80;
const STEP: usize = 2;
const SIMPLE_KEY_BYTES: usize = 128;

type Entry<'a> = (&'a Rc<str>, &'a Value);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flavour {
    /// `yamlencode`: every string is quoted.
    Terraform,
    /// Kubernetes' YAML library: quotes only where they are needed.
    Go,
}

/// `None` if a part of the value is unknown.
pub(super) fn document(value: &Value, flavour: Flavour) -> Option<String> {
    if !value.is_wholly_known() {
        return None;
    }
    let mut writer = Writer { out: String::new(), column: 0, fresh: true, flavour };
    writer.node(value, None, false);
    writer.start_line(0);
    let is_bare = matches!(value.data(), Data::Null(_) | Data::Bool(_) | Data::Number(_));
    if is_bare && flavour == Flavour::Terraform {
        writer.out.push_str("...\n");
    }
    Some(writer.out)
}

struct Writer {
    out: String,
    column: usize,
    /// Whether the line holds only indentation and the indicators that count as such.
    fresh: bool,
    flavour: Flavour,
}

impl Writer {
    fn put(&mut self, character: char) {
        self.out.push(character);
        self.column = if is_break(character) { 0 } else { self.column + 1 };
        self.fresh = is_break(character);
    }

    /// Writes a token, apart from the one before it.
    fn token(&mut self, token: &str) {
        if self.column > 0 && !self.out.ends_with(' ') {
            self.put(' ');
        }
        for character in token.chars() {
            self.put(character);
        }
    }

    fn start_line(&mut self, indent: usize) {
        if !self.fresh || self.column > indent {
            self.put('\n');
        }
        while self.column < indent {
            self.put(' ');
        }
        self.fresh = true;
    }

    fn indicator(&mut self, indicator: char, indent: usize) {
        self.start_line(indent);
        self.put(indicator);
        self.fresh = true;
    }

    /// `parent` is the indentation of the collection that holds the value.
    fn node(&mut self, value: &Value, parent: Option<usize>, after_key: bool) {
        let inner = parent.map_or(0, |parent| parent + STEP);
        match value.data() {
            Data::Null(_) | Data::Unknown(_) => self.token("null"),
            Data::Bool(truth) => self.token(&truth.to_string()),
            Data::Number(number) if self.flavour == Flavour::Go => {
                self.token(&scalar::go_spelling(number));
            }
            Data::Number(number) => self.token(&number.to_string()),
            Data::String(text) => self.string(text, Some(inner.max(STEP))),
            Data::Sequence(sequence) if sequence.items.is_empty() => self.token("[]"),
            Data::Mapping(mapping) if mapping.entries.is_empty() => self.token("{}"),
            Data::Sequence(sequence) => {
                let indent = parent.filter(|_| after_key).unwrap_or(inner);
                for item in &sequence.items {
                    self.indicator('-', indent);
                    self.node(item, Some(indent), false);
                }
            }
            Data::Mapping(mapping) => {
                let mut entries = mapping.sorted();
                if self.flavour == Flavour::Go {
                    entries = in_go_order(entries);
                }
                for (key, item) in entries {
                    self.entry(key, item, inner);
                }
            }
        }
    }

    fn entry(&mut self, key: &str, value: &Value, indent: usize) {
        let simple = key.len() <= SIMPLE_KEY_BYTES && !key.contains(is_break);
        if simple {
            self.start_line(indent);
            self.string(key, None);
            self.put(':');
        } else {
            self.indicator('?', indent);
            self.string(key, Some(indent + STEP));
            self.indicator(':', indent);
        }
        self.node(value, Some(indent), simple);
    }

    /// `indent` is that of further lines, and `None` where there may be none.
    fn string(&mut self, text: &str, indent: Option<usize>) {
        let beside_break = |first: fn(char) -> bool, second: fn(char) -> bool| {
            text.chars().zip(text.chars().skip(1)).any(|(a, b)| first(a) && second(b))
        };
        let needs_escapes = !text.chars().all(is_printable) || beside_break(|c| c == ' ', is_break);
        if let (true, Some(indent)) = (text.contains('\n'), indent) {
            if !needs_escapes && !text.ends_with(' ') {
                return self.literal(text, indent);
            }
        } else if self.flavour == Flavour::Go && !needs_escapes && !looks_typed(text) {
            if can_be_plain(text) {
                self.token("");
                return self.folded(text, indent);
            } else if !beside_break(is_break, |c| c == ' ') {
                self.token("'");
                self.folded(&text.replace('\'', "''"), indent);
                return self.put('\'');
            }
        }
        self.double_quoted(text, indent);
    }

    fn literal(&mut self, text: &str, indent: usize) {
        self.token("|");
        if text.starts_with(|first| first == ' ' || is_break(first)) {
            self.put('2');
        }
        match text.strip_suffix(is_break) {
            None => self.put('-'),
            Some(rest) if rest.is_empty() || rest.ends_with(is_break) => self.put('+'),
            Some(_) => {}
        }
        self.put('\n');
        for character in text.chars() {
            if self.column == 0 && !is_break(character) {
                self.start_line(indent);
            }
            self.put(character);
        }
    }

    /// The indentation of the new line, if the line is to end at the space at `at`.
    fn fold_at(&self, text: &str, at: usize, indent: Option<usize>) -> Option<usize> {
        let inside = at > 0 && at + 1 < text.len() && !text[..at].ends_with(' ');
        indent.filter(|_| self.column > WIDTH && inside && text[at..].starts_with(' '))
    }

    fn folded(&mut self, text: &str, indent: Option<usize>) {
        for (at, character) in text.char_indices() {
            match self.fold_at(text, at, indent) {
                Some(indent) if !text[at + 1..].starts_with(' ') => self.start_line(indent),
                _ => {
                    if text[..at].ends_with(is_break) && !is_break(character) {
                        self.start_line(indent.unwrap_or(0));
                    }
                    self.put(character);
                }
            }
        }
    }

    fn double_quoted(&mut self, text: &str, indent: Option<usize>) {
        // libyaml looks for a byte order mark at the start of the string, whatever it is writing.
        let escapes_all = text.starts_with('\u{feff}');
        self.token("\"");
        for (at, character) in text.char_indices() {
            let is_special = is_break(character) || matches!(character, '"' | '\\');
            if escapes_all || is_special || !is_printable(character) {
                for character in escape(character).chars() {
                    self.put(character);
                }
            } else if let Some(indent) = self.fold_at(text, at, indent) {
                self.start_line(indent);
                if text[at + 1..].starts_with(' ') {
                    self.put('\\');
                }
            } else {
                self.put(character);
            }
        }
        self.put('"');
    }
}

fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_printable(character: char) -> bool {
    matches!(character, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && character != '\u{feff}'
}

fn escape(character: char) -> String {
    const CHARACTERS: &str = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{a0}\u{2028}\u{2029}";
    const LETTERS: &str = "0abtnvfre\"\\N_LP";
    let letter = CHARACTERS.chars().zip(LETTERS.chars()).find(|(known, _)| *known == character);
    match (letter, u32::from(character)) {
        (Some((_, letter)), _) => format!("\\{letter}"),
        (None, code @ ..=0xff) => format!("\\x{code:02X}"),
        (None, code @ ..=0xffff) => format!("\\u{code:04X}"),
        (None, code) => format!("\\U{code:08X}"),
    }
}

/// Whether some reader would take the text for something other than a string.
fn looks_typed(text: &str) -> bool {
    !matches!(scalar::typed(text, Dialect::Kubectl), Ok(None))
        || timestamp::normalize(text).is_some()
        || is_base_60(text)
}

fn is_base_60(text: &str) -> bool {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let Some((first, rest)) = whole.split_once(':') else { return false };
    first.starts_with(|c: char| c.is_ascii_digit())
        && is_digits(first)
        && is_digits(fraction)
        && rest
            .split(':')
            .all(|part| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']))
}

fn can_be_plain(text: &str) -> bool {
    let bad_start = text.starts_with(|first| " #,[]{}&*!|>'\"%@`".contains(first))
        || ["---", "...", "- ", "? "].iter().any(|start| text.starts_with(start));
    let bad_inside = text.contains(": ") || text.contains(" #") || text.contains(is_break);
    !(bad_start || bad_inside || text.ends_with([' ', ':']) || matches!(text, "-" | "?"))
}

/// Go's order of keys: signs, then numbers by their size, then letters.
fn precedes(first: &str, second: &str) -> bool {
    let mut pairs = first.char_indices().zip(second.chars());
    let Some(((at, a), b)) = pairs.find(|((_, a), b)| a != b) else {
        return first.len() < second.len();
    };
    if a.is_alphabetic() || b.is_alphabetic() {
        return (a.is_alphabetic(), a) < (b.is_alphabetic(), b);
    }
    let mut shared_digits = first[..at].bytes().rev().take_while(u8::is_ascii_digit);
    let carried = u64::from((a == '0' || b == '0') && shared_digits.any(|digit| digit != b'0'));
    let number = |key: &str| {
        key[at..].bytes().take_while(u8::is_ascii_digit).fold(
            (carried, 0),
            |(sum, length), digit| {
                (sum.saturating_mul(10).saturating_add(u64::from(digit - b'0')), length + 1)
            },
        )
    };
    (number(first), a) < (number(second), b)
}

/// [`precedes`] is not a total order, which the standard sorts may panic on.
fn in_go_order<'a>(entries: Vec<Entry<'a>>) -> Vec<Entry<'a>> {
    let mut ordered: Vec<Entry<'a>> = Vec::new();
    for entry in entries {
        ordered.insert(ordered.partition_point(|(key, _)| precedes(key, entry.0)), entry);
    }
    ordered
}
