//! JSON as Terraform's `jsondecode` reads it and `jsonencode` writes it.

use std::fmt::Write;
use std::rc::Rc;

use super::{Data, Entries, MappingKind, Number, Operation, Summary, Type, Value};
use crate::base::diagnostic::{Code, Fault};
use crate::base::limits;

/// Room for a short document, which would otherwise grow several times.
const USUAL_LENGTH: usize = 128;

/// Keeps every digit of a number, and the order of keys.
pub fn decode(text: &str) -> Result<Value, Fault> {
    let mut reader = Reader { text, rest: text, weight: 0 };
    let value = reader.value(0)?;
    reader.skip_space();
    // Terraform overlooks all that follows a surplus closing bracket.
    if reader.rest.is_empty() || reader.rest.starts_with([']', '}']) {
        Ok(value)
    } else {
        Err(reader.expected("the end of the text"))
    }
}

/// A string, with a hole for each part that is unknown, and marked where the value is.
pub fn encode(value: &Value) -> Result<Value, Fault> {
    let mut writer = Writer { pending: String::with_capacity(USUAL_LENGTH), ..Writer::default() };
    writer.value(value)?;
    writer.flush();
    Ok(Value::text(writer.pieces))
}

/// Appends `text` as a JSON string, escaped as Go escapes it.
pub fn write_string(out: &mut String, text: &str) {
    out.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            '\0'..'\u{20}' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                let _ = write!(out, "\\u{:04x}", u32::from(character));
            }
            _ => out.push(character),
        }
    }
    out.push('"');
}

#[derive(Default)]
struct Writer {
    pieces: Vec<Value>,
    pending: String,
    /// Whether what is being written lies in a sensitive value.
    in_secret: bool,
}

impl Writer {
    fn flush(&mut self) {
        let text = Value::from(std::mem::take(&mut self.pending));
        self.pieces.push(text.sensitive_if(self.in_secret));
    }

    fn hole(&mut self, unknown: &Value) {
        self.flush();
        let hole = Value::call(Operation::JsonEncode, Type::String, vec![unknown.clone()]);
        self.pieces.push(hole.sensitive_if(self.in_secret));
    }

    fn value(&mut self, value: &Value) -> Result<(), Fault> {
        if value.sensitive && !self.in_secret {
            self.flush();
            self.in_secret = true;
            self.value(value)?;
            self.flush();
            self.in_secret = false;
            return Ok(());
        }
        match &value.data {
            Data::Null(_) => self.pending.push_str("null"),
            Data::Bool(truth) => self.pending.push_str(if *truth { "true" } else { "false" }),
            Data::Number(number) if number.is_infinite() => {
                return Err("JSON cannot hold infinity".into());
            }
            Data::Number(number) => self.pending.push_str(&number.to_string()),
            Data::String(text) => write_string(&mut self.pending, text),
            Data::Sequence(sequence) => {
                self.members(['[', ']'], sequence.items.iter().map(|item| (None, item)))?;
            }
            Data::Mapping(mapping) => match &mapping.kind {
                MappingKind::Open(whole) => {
                    self.hole(&Value::clone(whole).sensitive_if(value.holds_secret()));
                }
                MappingKind::Object | MappingKind::Map(_) => {
                    let entries = mapping.sorted().into_iter();
                    self.members(['{', '}'], entries.map(|(key, item)| (Some(&**key), item)))?;
                }
            },
            Data::Unknown(_) => self.hole(value),
        }
        Ok(())
    }

    fn members<'a>(
        &mut self,
        [open, close]: [char; 2],
        members: impl Iterator<Item = (Option<&'a str>, &'a Value)>,
    ) -> Result<(), Fault> {
        self.pending.push(open);
        for (position, (key, item)) in members.enumerate() {
            if position > 0 {
                self.pending.push(',');
            }
            if let Some(key) = key {
                write_string(&mut self.pending, key);
                self.pending.push(':');
            }
            self.value(item)?;
        }
        self.pending.push(close);
        Ok(())
    }
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
    /// The least that the values read so far weigh.
    weight: u64,
}

impl Reader<'_> {
    fn expected(&self, what: &str) -> Fault {
        let read = &self.text[..self.text.len() - self.rest.len()];
        let line = read.matches('\n').count() + 1;
        let column = read.chars().rev().take_while(|c| *c != '\n').count() + 1;
        format!("invalid JSON at line {line}, column {column}: expected {what}").into()
    }

    fn skip_space(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\n', '\r']);
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_space();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn value(&mut self, depth: usize) -> Result<Value, Fault> {
        self.weight += Summary::LEAF_WEIGHT;
        if self.weight > limits::VALUE_WEIGHT {
            let message = format!("the JSON is past the limit of {} bytes", limits::VALUE_WEIGHT);
            return Err(Fault::new(Code::Limit, message));
        }
        if depth > limits::NESTING {
            let message = format!("the JSON is nested past the limit of {}", limits::NESTING);
            return Err(Fault::new(Code::Limit, message));
        }
        if self.eat("\"") {
            return Ok(self.string()?.into());
        }
        if self.eat("{") {
            let mut entries = Entries::default();
            self.members("}", |reader| {
                let (key, item) = (reader.key()?, reader.value(depth + 1)?);
                entries.insert(key, item);
                Ok(())
            })?;
            return Ok(Value::mapping(MappingKind::Object, entries));
        }
        if self.eat("[") {
            let mut items = Vec::new();
            self.members("]", |reader| reader.value(depth + 1).map(|item| items.push(item)))?;
            return Ok(Value::tuple(items));
        }
        let words = [("null", Value::NULL), ("true", true.into()), ("false", false.into())];
        match words.into_iter().find(|(word, _)| self.eat(word)) {
            Some((_, value)) => Ok(value),
            None => self.number(),
        }
    }

    fn members(
        &mut self,
        close: &str,
        mut member: impl FnMut(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            member(self)?;
            if self.eat(close) {
                return Ok(());
            }
            if !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
    }

    fn key(&mut self) -> Result<Rc<str>, Fault> {
        if !self.eat("\"") {
            return Err(self.expected("a key in double quotes"));
        }
        let key = super::normalized(self.string()?.into());
        if self.eat(":") { Ok(key) } else { Err(self.expected("`:`")) }
    }

    fn number(&mut self) -> Result<Value, Fault> {
        let is_part = |c: char| c.is_ascii_digit() || matches!(c, '-' | '+' | '.' | 'e' | 'E');
        let rest = self.rest.trim_start_matches(is_part);
        let text = &self.rest[..self.rest.len() - rest.len()];
        if serde_json::from_str::<serde::de::IgnoredAny>(text).is_err() {
            return Err(self.expected("a value"));
        }
        let number = Number::parse(text).ok_or_else(|| self.expected("a smaller number"))?;
        self.rest = rest;
        Ok(number.into())
    }

    /// What follows an opening quote.
    fn string(&mut self) -> Result<String, Fault> {
        let mut string = String::new();
        loop {
            let end = self.rest.find(|c| matches!(c, '"' | '\\' | '\0'..' '));
            let (plain, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
            string.push_str(plain);
            self.rest = rest;
            let escaped = match rest.as_bytes() {
                [b'"', ..] => {
                    self.rest = &rest[1..];
                    return Ok(string);
                }
                [b'\\', b'u', ..] => {
                    string.push_str(&self.utf16_escapes()?);
                    continue;
                }
                [b'\\', same @ (b'"' | b'\\' | b'/'), ..] => char::from(*same),
                [b'\\', b'n', ..] => '\n',
                [b'\\', b'r', ..] => '\r',
                [b'\\', b't', ..] => '\t',
                [b'\\', b'b', ..] => '\u{8}',
                [b'\\', b'f', ..] => '\u{c}',
                [b'\\', ..] => return Err(self.expected("a valid escape")),
                _ => return Err(self.expected("a closing quote")),
            };
            string.push(escaped);
            self.rest = &rest[2..];
        }
    }

    /// Half of a surrogate pair becomes U+FFFD, as in Go.
    fn utf16_escapes(&mut self) -> Result<String, Fault> {
        let mut units = Vec::new();
        while let Some(rest) = self.rest.strip_prefix("\\u") {
            let digits = rest.get(..4).filter(|digits| !digits.starts_with('+'));
            let unit = digits.and_then(|digits| u16::from_str_radix(digits, 16).ok());
            units.push(unit.ok_or_else(|| self.expected("four hexadecimal digits"))?);
            self.rest = &rest[4..];
        }
        Ok(String::from_utf16_lossy(&units))
    }
}

impl Value {
    /// `None` if any part is unknown or infinite. A number past 64 bits becomes the nearest float.
    pub fn to_json(&self) -> Option<serde_json::Value> {
        Some(match &self.data {
            Data::Null(_) => serde_json::Value::Null,
            Data::Bool(truth) => (*truth).into(),
            Data::Number(number) => match number.to_i64() {
                Some(whole) => whole.into(),
                None => serde_json::Value::Number(number.to_string().parse().ok()?),
            },
            Data::String(text) => (&**text).into(),
            Data::Sequence(sequence) => {
                sequence.items.iter().map(Self::to_json).collect::<Option<_>>()?
            }
            Data::Mapping(mapping) => {
                let entries = mapping.entries.iter();
                entries.map(|(key, item)| Some((&**key, item.to_json()?))).collect::<Option<_>>()?
            }
            Data::Unknown(_) => return None,
        })
    }
}

impl From<&serde_json::Value> for Value {
    fn from(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::NULL,
            Json::Bool(truth) => (*truth).into(),
            Json::Number(number) => {
                Number::parse(&number.to_string()).map_or(Self::NULL, Self::from)
            }
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Self::tuple(items.iter().map(Self::from)),
            Json::Object(entries) => {
                Self::object(entries.iter().map(|(key, item)| (key.as_str(), item.into())))
            }
        }
    }
}
