//! `format` and `formatlist`.

use num_bigint::Sign;
use unicode_segmentation::UnicodeSegmentation;

use super::signature::Needs::Nothing;
use super::signature::Parameter::{Nullable, Text};
use super::signature::{Call, Function, Outcome, check_size, function, gives, invalid, weight};
use crate::base::diagnostic::Fault;
use crate::terraform::value::{Data, Number, Operation, Type, Value, json};

pub(super) const FUNCTIONS: &[Function] = &[
    function("format", &[Text], gives::TEXT, format).variadic(Nullable).needs(Nothing),
    function("formatlist", &[Text], gives::TEXTS, formatlist).variadic(Nullable).needs(Nothing),
];

enum Piece<'a> {
    Literal(&'a str),
    Verb(Verb<'a>),
}

struct Verb<'a> {
    /// The flags, width and precision as written.
    options: &'a str,
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    /// Which of the values it writes, from 0.
    position: usize,
    letter: char,
}

fn format(call: &Call<'_>) -> Outcome {
    let Some(text) = call[0].as_str() else { return Ok(call.unknown()) };
    let values = &call.arguments[1..];
    render(&parse(text, values.len())?, values)
}

fn formatlist(call: &Call<'_>) -> Outcome {
    let values = &call.arguments[1..];
    let may_be_list = |value: &Value| {
        value.as_unknown().is_some_and(|it| it.ty == Type::Dynamic || it.ty.is_sequence())
    };
    if !call[0].is_wholly_known() || values.iter().any(may_be_list) {
        return Ok(call.unknown());
    }
    let mut lengths = values.iter().filter_map(|value| Some(value.as_items()?.len()));
    let length = lengths.next().unwrap_or(1);
    if lengths.any(|other| other != length) {
        return Err("all lists must have the same length".into());
    }
    let pieces = if length == 0 { Vec::new() } else { parse(call.text(0), values.len())? };
    let (mut rows, mut size) = (Vec::new(), 0);
    for at in 0..length {
        let row = values.iter().map(|value| value.as_items().map_or(value, |items| &items[at]));
        let text = render(&pieces, &row.cloned().collect::<Vec<_>>())?;
        size += weight(&text);
        check_size(1, size)?;
        rows.push(text);
    }
    Ok(Value::list(Type::String, rows))
}

fn parse(mut rest: &str, count: usize) -> Result<Vec<Piece<'_>>, Fault> {
    let (mut pieces, mut next, mut used) = (Vec::new(), 0, 0);
    while let Some((literal, after)) = rest.split_once('%') {
        pieces.push(Piece::Literal(literal));
        if let Some(after) = after.strip_prefix('%') {
            pieces.push(Piece::Literal("%"));
            rest = after;
            continue;
        }
        let (verb, after) = parse_verb(after, next)
            .ok_or_else(|| invalid(0, "a `%` starts no valid verb; write `%%` for the sign"))?;
        (rest, next) = (after, verb.position + 1);
        used = used.max(next);
        pieces.push(Piece::Verb(verb));
    }
    pieces.push(Piece::Literal(rest));
    if used != count {
        return Err(format!("the format uses {used} of its values, but is given {count}").into());
    }
    Ok(pieces)
}

/// The verb after a `%`, and the text after that.
fn parse_verb(text: &str, next: usize) -> Option<(Verb<'_>, &str)> {
    fn leading_number(text: &str) -> (usize, &str) {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &text[..text.len() - rest.len()];
        (if digits.is_empty() { 0 } else { digits.parse().unwrap_or(usize::MAX) }, rest)
    }
    let rest = text.trim_start_matches(['0', '#', '-', '+', ' ']);
    let flags = &text[..text.len() - rest.len()];
    let (width, rest) = leading_number(rest);
    let (precision, rest) = match rest.strip_prefix('.').map(leading_number) {
        Some((precision, rest)) => (Some(precision), rest),
        None => (None, rest),
    };
    let options = &text[..text.len() - rest.len()];
    let (position, rest) = match rest.strip_prefix('[').map(leading_number) {
        Some((number, rest)) => (number.checked_sub(1)?, rest.strip_prefix(']')?),
        None => (next, rest),
    };
    let letter = rest.chars().next().filter(|letter| "vtbdoxXeEfgGsq".contains(*letter))?;
    Some((Verb { options, flags, width, precision, position, letter }, &rest[1..]))
}

fn render(pieces: &[Piece<'_>], values: &[Value]) -> Outcome {
    let (mut parts, mut size) = (Vec::new(), 0);
    for piece in pieces {
        let part = match piece {
            Piece::Literal(text) => Value::from(*text),
            Piece::Verb(verb) => verb.apply(&values[verb.position]).map_err(|fault| {
                let Verb { letter, position, .. } = verb;
                let message =
                    format!("argument {} for `%{letter}`: {}", position + 2, fault.message);
                Fault::new(fault.code, message)
            })?,
        };
        size += weight(&part);
        check_size(1, size)?;
        parts.push(part);
    }
    Ok(Value::text(parts)
        .sensitive_if(values.iter().any(|it| it.is_wholly_known() && it.holds_secret())))
}

impl Verb<'_> {
    fn apply(&self, value: &Value) -> Outcome {
        check_size(1, self.width.max(self.precision.unwrap_or(0)))?;
        if value.is_null() && self.letter != 'v' {
            return Err("must not be null".into());
        }
        let value = value.convert(&match self.letter {
            'v' => Type::Dynamic,
            't' => Type::Bool,
            's' | 'q' => Type::String,
            _ => Type::Number,
        })?;
        let is_plain = self.letter == 'v' && !self.flags.contains('#');
        Ok(match value.data() {
            _ if !value.is_wholly_known() => return self.hole(value),
            Data::Bool(truth) if self.letter == 't' => truth.to_string(),
            Data::String(text) if is_plain => self.padded(text),
            Data::Number(number) if is_plain => self.padded(&number.general(None)),
            Data::String(text) if self.letter != 'v' => self.string(text),
            Data::Number(number) if "bdoxX".contains(self.letter) => self.integer(number)?,
            Data::Number(number) if self.letter != 'v' => self.float(number),
            _ => match json::encode(&value)?.as_str() {
                Some(text) => self.padded(text),
                None => return self.hole(value),
            },
        }
        .into())
    }

    /// `%v` writes a large number with an exponent, which a conversion to a string does not.
    fn hole(&self, value: Value) -> Outcome {
        match (self.options, self.letter, value.ty()) {
            ("", 's' | 'd' | 't', _) | ("", 'v', Type::String | Type::Bool) => {
                value.convert(&Type::String)
            }
            ("", 'q', _) => json::encode(&value),
            (options, letter, _) => {
                let verb = format!("%{options}{letter}").into();
                Ok(Value::call(Operation::Format, Type::String, vec![verb, value]))
            }
        }
    }

    fn padded(&self, text: &str) -> String {
        let length = if self.width == 0 { 0 } else { text.graphemes(true).count() };
        let filler = if self.flags.contains('0') { "0" } else { " " };
        let padding = filler.repeat(self.width.saturating_sub(length));
        if self.flags.contains('-') { [text, &padding] } else { [&padding, text] }.concat()
    }

    fn string(&self, text: &str) -> String {
        let end = self.precision.filter(|count| *count > 0);
        let end = end.and_then(|count| text.grapheme_indices(true).nth(count));
        let text = end.map_or(text, |(at, _)| &text[..at]);
        if self.letter == 's' {
            return self.padded(text);
        }
        let mut quoted = String::new();
        json::write_string(&mut quoted, text);
        self.padded(&quoted)
    }

    fn integer(&self, number: &Number) -> Result<String, Fault> {
        let whole = number.to_integer().ok_or("must be a whole number")?;
        let (radix, prefix) = match self.letter {
            'b' => (2, "0b"),
            'o' => (8, "0"),
            'd' => (10, ""),
            _ => (16, "0x"),
        };
        if self.precision == Some(0) && number.is_zero() {
            return Ok(String::new());
        }
        let digits = whole.magnitude().to_str_radix(radix);
        let zeros = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len()));
        let prefix = if self.flags.contains('#') { prefix } else { "" };
        let lead = [self.sign(whole.sign() == Sign::Minus), prefix].concat();
        Ok(self.aligned(
            &lead,
            &(zeros + &digits),
            self.precision.is_none() && !self.flags.contains('-'),
        ))
    }

    fn float(&self, number: &Number) -> String {
        let text = match self.letter {
            'e' | 'E' => number.scientific(self.precision.unwrap_or(6)),
            'f' => number.fixed(self.precision.unwrap_or(6)),
            _ => number.general(self.precision),
        };
        let sign = match self.sign(number.has_minus()) {
            "" if number.is_infinite() => "+",
            sign => sign,
        };
        self.aligned(sign, text.trim_start_matches(['-', '+']), !number.is_infinite())
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        let asked = ["+", " "].into_iter().find(|sign| self.flags.contains(sign));
        if is_negative { "-" } else { asked.unwrap_or("") }
    }

    fn aligned(&self, lead: &str, digits: &str, takes_zeros: bool) -> String {
        let padding =
            |filler: &str| filler.repeat(self.width.saturating_sub(lead.len() + digits.len()));
        let text = if self.flags.contains('0') && takes_zeros {
            [lead, &padding("0"), digits].concat()
        } else if self.flags.contains('-') {
            [lead, digits, &padding(" ")].concat()
        } else {
            [&padding(" "), lead, digits].concat()
        };
        let is_capital = self.letter.is_ascii_uppercase() && digits != "Inf";
        if is_capital { text.to_ascii_uppercase() } else { text }
    }
}
