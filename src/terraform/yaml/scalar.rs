//! The type and value that each dialect gives to a scalar.

use std::rc::Rc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use saphyr_parser::ScalarStyle;

use super::{Dialect, timestamp};
use crate::terraform::value::{Data, Number, Type, Value};

pub(super) type Problem = &'static str;

const NULL: &[&str] = &["", "~", "null", "Null", "NULL"];
const TRUE: &[&str] = &["y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"];
const FALSE: &[&str] =
    &["n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"];
const NOT_FINITE: &[&str] = &[
    ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF", ".nan", ".NaN",
    ".NAN",
];
const WRONG_TAG: Problem = "a value does not fit its tag";
pub(super) const UNKNOWN_TAG: Problem = "this tag is not supported here";

/// The words that are not strings when they stand without quotes.
pub(super) fn keywords() -> impl Iterator<Item = &'static str> {
    [NULL, TRUE, FALSE, NOT_FINITE].into_iter().flatten().copied()
}

/// `tag` is `int` for `!!int`, and `!` for any tag that is not one of YAML's own.
pub(super) fn resolve(
    text: &str,
    style: ScalarStyle,
    tag: Option<&str>,
    dialect: Dialect,
) -> Result<Value, Problem> {
    if dialect == Dialect::Terraform {
        return for_terraform(text, style, tag);
    }
    let typed = || Ok::<_, Problem>(typed(text, dialect)?.unwrap_or_else(|| text.into()));
    match (tag, style) {
        (None, ScalarStyle::Plain) => typed(),
        (Some("binary"), _) => Ok(String::from_utf8_lossy(&base64(text)?).as_ref().into()),
        (Some(tag @ ("int" | "float" | "bool" | "null")), _) => {
            let value = typed()?;
            match (tag, value.data()) {
                ("int" | "float", Data::Number(_))
                | ("bool", Data::Bool(_))
                | ("null", Data::Null(_)) => Ok(value),
                _ => Err(WRONG_TAG),
            }
        }
        _ => Ok(text.into()),
    }
}

fn for_terraform(text: &str, style: ScalarStyle, tag: Option<&str>) -> Result<Value, Problem> {
    let quoted = matches!(style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted);
    match tag {
        Some("binary") => return base64(text).map(|_| text.into()),
        None | Some("str" | "int" | "float" | "bool" | "null" | "timestamp") => {}
        Some(_) => return Err(UNKNOWN_TAG),
    }
    if quoted || tag == Some("str") {
        return Ok(text.into());
    }
    let value = match (tag, typed(text, Dialect::Terraform)?) {
        (Some("null"), Some(value)) if value.as_bool().is_some() => value,
        (Some("null"), Some(value)) if value.as_number().is_some() => value,
        (Some("null"), _) => Value::NULL,
        (Some("int" | "float" | "bool"), Some(value)) if value.as_str().is_some() => {
            return Err(WRONG_TAG);
        }
        (_, Some(value)) => value,
        (None, None) => return Ok(text.into()),
        (Some(_), None) => return Err(WRONG_TAG),
    };
    // A block scalar is given a type too, and is then turned back into a string.
    Ok(match style {
        ScalarStyle::Plain => value,
        _ => spelled(&value).map_or(Value::null(Type::String), Value::from),
    })
}

fn base64(text: &str) -> Result<Vec<u8>, Problem> {
    BASE64_STANDARD.decode(text.replace(['\n', '\r'], "")).map_err(|_| WRONG_TAG)
}

/// What a plain scalar means, unless it means its own text.
pub(super) fn typed(text: &str, dialect: Dialect) -> Result<Option<Value>, Problem> {
    if text.len() <= "false".len() {
        if NULL.contains(&text) {
            return Ok(Some(Value::NULL));
        } else if TRUE.contains(&text) || FALSE.contains(&text) {
            return Ok(Some(TRUE.contains(&text).into()));
        } else if NOT_FINITE.contains(&text) {
            if dialect == Dialect::Terraform && text.ends_with(['f', 'F']) {
                return Ok(Some(Number::infinity(text.starts_with('-')).into()));
            }
            return Err("a number that is not finite has no JSON form; put it in quotes");
        }
    }
    if !text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | '.')) {
        return Ok(None);
    }
    if dialect != Dialect::Terraform {
        return Ok(go_number(text).map(|number| rounded(number, dialect).into()));
    }
    let too_large = "a number is too large";
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = text.strip_prefix(prefix).filter(|rest| is_digits(rest, radix)) {
            let number = u64::from_str_radix(digits, radix).map_err(|_| too_large)?;
            return Ok(Number::parse(&number.to_string()).map(Value::from));
        }
    }
    if is_decimal(text) {
        return Ok(Some(Number::parse(text).ok_or(too_large)?.into()));
    }
    Ok(timestamp::normalize(text).map(Value::from))
}

fn is_digits(text: &str, radix: u32) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_digit(radix))
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn is_decimal(text: &str) -> bool {
    let (mantissa, exponent) =
        unsigned(text).split_once(['e', 'E']).unwrap_or((unsigned(text), "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    is_digits(unsigned(exponent), 10)
        && (is_digits(whole, 10) || is_digits(fraction, 10))
        && whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit())
}

fn go_number(text: &str) -> Option<Number> {
    let text = if text.starts_with('.') { text.to_owned() } else { text.replace('_', "") };
    let magnitude = unsigned(&text);
    let (radix, digits) = match magnitude.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &magnitude[2..]),
        [b'0', b'o' | b'O', ..] => (8, &magnitude[2..]),
        [b'0', b'b' | b'B', ..] => (2, &magnitude[2..]),
        [b'0', ..] => (8, magnitude),
        _ => (10, magnitude),
    };
    if let (true, Ok(whole)) = (is_digits(digits, radix), u64::from_str_radix(digits, radix)) {
        let sign = if text.starts_with('-') { -1 } else { 1 };
        match i64::try_from(sign * i128::from(whole)) {
            Ok(whole) => return Some(whole.into()),
            Err(_) if magnitude == text => return Number::parse(&whole.to_string()),
            Err(_) => {}
        }
    }
    let float: f64 = text.parse().ok().filter(|_| is_decimal(&text))?;
    float.is_finite().then(|| Number::from_f64(float))?
}

/// The number that is left once the dialect has held it in its own types.
pub(super) fn rounded(number: Number, dialect: Dialect) -> Number {
    let exact = match (dialect, number.to_i64()) {
        (Dialect::Terraform, _) | (Dialect::Kubectl, Some(_)) => true,
        (_, whole) => whole.is_some_and(|whole| whole.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS),
    };
    if exact { number } else { Number::from_f64(number.to_f64()).unwrap_or(number) }
}

/// A number as Go's YAML writer spells it.
pub(super) fn go_spelling(number: &Number) -> String {
    let digits = number.to_string();
    if number.to_i64().is_some() || digits.parse::<u64>().is_ok() {
        return digits;
    }
    rounded(number.clone(), Dialect::Helm).general(None)
}

fn spelled(value: &Value) -> Option<Rc<str>> {
    match value.data() {
        Data::String(text) => Some(Rc::clone(text)),
        Data::Bool(truth) => Some(truth.to_string().into()),
        Data::Number(number) => Some(number.to_string().into()),
        _ => None,
    }
}

/// The string that a value becomes as a key.
pub(super) fn key(value: &Value, dialect: Dialect) -> Result<Rc<str>, Problem> {
    match value.as_number() {
        Some(number) if dialect != Dialect::Terraform && !number.is_integer() => {
            let single = number.to_string().parse::<f32>().unwrap_or_default();
            Ok(go_spelling(&Number::parse(&single.to_string()).unwrap_or(number.clone())).into())
        }
        _ => spelled(value).ok_or("a key must be a string, a number or a bool"),
    }
}
