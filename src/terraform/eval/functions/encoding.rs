//! Functions that encode and decode.

use std::fmt::Write;
use std::io::Read;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

use super::signature::Needs::{NoHelp, Nothing};
use super::signature::Parameter::{Any, Nullable, Text};
use super::signature::{Call, Function, LEFT_TO_TERRAFORM, Outcome};
use super::signature::{check_size, function, gives, invalid, of_text};
use crate::base::diagnostic::Fault;
use crate::base::limits;
use crate::terraform::value::{Formula, Operation, Value, json};
use crate::terraform::yaml::{manifest, terraform};

pub(super) const FUNCTIONS: &[Function] = &[
    of_text("base64decode", base64decode).needs(Nothing),
    of_text("base64encode", |call| Ok(BASE64.encode(call.text(0)).into())),
    of_text("base64gunzip", base64gunzip),
    // No other compressor gives the bytes that Go's does, and a changed byte can restart a pod.
    of_text("base64gzip", LEFT_TO_TERRAFORM),
    function("jsondecode", &[Text], gives::ANY, |call| json::decode(call.text(0))),
    function("jsonencode", &[Nullable], gives::TEXT, |call| json::encode(&call[0])).needs(NoHelp),
    function("provider::kubernetes::manifest_decode", &[Text], gives::ANY, |call| {
        manifest::decode(&call[0])
    })
    .needs(NoHelp),
    function("provider::kubernetes::manifest_decode_multi", &[Text], gives::ANY, |call| {
        manifest::decode_multi(&call[0])
    })
    .needs(NoHelp),
    function("provider::kubernetes::manifest_encode", &[Any], gives::TEXT, |call| {
        manifest::encode(&call[0])
    })
    .needs(NoHelp),
    function("textdecodebase64", &[Text, Text], gives::TEXT, textdecodebase64),
    function("textencodebase64", &[Text, Text], gives::TEXT, textencodebase64),
    of_text("urldecode", urldecode),
    of_text("urlencode", |call| Ok(urlencode(call.text(0)).into())),
    function("yamldecode", &[Text], gives::ANY, |call| terraform::decode(&call[0])).needs(NoHelp),
    function("yamlencode", &[Nullable], gives::TEXT, |call| Ok(terraform::encode(&call[0])))
        .needs(NoHelp),
];

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

fn decoded(call: &Call<'_>) -> Result<Vec<u8>, Fault> {
    BASE64.decode(call.text(0).replace(['\r', '\n'], "")).map_err(|_| invalid(0, "is not Base64"))
}

fn utf8(bytes: Vec<u8>) -> Outcome {
    Ok(String::from_utf8(bytes).map_err(|_| "the decoded bytes are not UTF-8")?.into())
}

fn base64decode(call: &Call<'_>) -> Outcome {
    match call[0].formula() {
        None => utf8(decoded(call)?),
        Some(Formula::Call(Operation::Base64Encode, encoded)) => Ok(encoded[0].clone()),
        Some(_) => Ok(call.unknown()),
    }
}

fn base64gunzip(call: &Call<'_>) -> Outcome {
    let (packed, mut bytes) = (decoded(call)?, Vec::new());
    let mut reader = flate2::read::MultiGzDecoder::new(&packed[..]).take(limits::VALUE_WEIGHT + 1);
    reader.read_to_end(&mut bytes).map_err(|_| invalid(0, "is not gzip data"))?;
    check_size(1, bytes.len())?;
    utf8(bytes)
}

fn urlencode(text: &str) -> String {
    let mut encoded = String::new();
    for byte in text.bytes() {
        match byte {
            b' ' => encoded.push('+'),
            _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => {
                encoded.push(byte.into())
            }
            _ => drop(write!(encoded, "%{byte:02X}")),
        }
    }
    encoded
}

fn urldecode(call: &Call<'_>) -> Outcome {
    let (mut input, mut bytes) = (call.text(0).bytes(), Vec::new());
    while let Some(byte) = input.next() {
        let mut digit = || u8::try_from(char::from(input.next()?).to_digit(16)?).ok();
        bytes.push(match byte {
            b'+' => b' ',
            b'%' => {
                let escaped = digit().zip(digit()).map(|(high, low)| high << 4 | low);
                escaped.ok_or_else(|| invalid(0, "a `%` lacks its two hexadecimal digits"))?
            }
            _ => byte,
        });
    }
    utf8(bytes)
}

#[derive(Clone, Copy)]
enum Charset {
    Utf8,
    /// Whether the low byte is first. With `None` a byte order mark tells.
    Utf16(Option<bool>),
    /// One byte a character, up to the given one.
    Bytes(u8),
}

/// `None` for the many character sets that are left to Terraform.
fn charset(name: &str) -> Option<Charset> {
    Some(match name.to_ascii_lowercase().trim() {
        "utf-8" => Charset::Utf8,
        "utf-16" => Charset::Utf16(None),
        "utf-16be" => Charset::Utf16(Some(false)),
        "utf-16le" => Charset::Utf16(Some(true)),
        "iso-8859-1" | "latin1" => Charset::Bytes(0xff),
        "us-ascii" => Charset::Bytes(0x7f),
        _ => return None,
    })
}

fn textencodebase64(call: &Call<'_>) -> Outcome {
    let text = call.text(0);
    let bytes = match charset(call.text(1)) {
        None => return Ok(call.unknown()),
        Some(Charset::Utf8) => text.into(),
        Some(Charset::Utf16(order)) => {
            let mark = order.is_none().then_some(0xfeff);
            let bytes = if order == Some(true) { u16::to_le_bytes } else { u16::to_be_bytes };
            mark.into_iter().chain(text.encode_utf16()).flat_map(bytes).collect()
        }
        Some(Charset::Bytes(last)) => {
            let bytes = text.chars().map(|c| u8::try_from(c).ok().filter(|byte| *byte <= last));
            let bytes: Option<Vec<u8>> = bytes.collect();
            bytes.ok_or_else(|| invalid(0, "has a character that the encoding lacks"))?
        }
    };
    Ok(BASE64.encode(bytes).into())
}

fn textdecodebase64(call: &Call<'_>) -> Outcome {
    let bytes = decoded(call)?;
    let text = match charset(call.text(1)) {
        None => return Ok(call.unknown()),
        Some(Charset::Utf8) => String::from_utf8(bytes).ok(),
        Some(Charset::Utf16(order)) => {
            let (is_little, bytes) = match (order, &bytes[..]) {
                (None, [0xff, 0xfe, rest @ ..]) => (true, rest),
                (None, [0xfe, 0xff, rest @ ..]) => (false, rest),
                (order, all) => (order == Some(true), all),
            };
            let unit = if is_little { u16::from_le_bytes } else { u16::from_be_bytes };
            let (pairs, odd) = bytes.as_chunks();
            let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
            String::from_utf16(&units).ok().filter(|_| odd.is_empty())
        }
        Some(Charset::Bytes(last)) => {
            bytes.into_iter().map(|byte| (byte <= last).then_some(char::from(byte))).collect()
        }
    };
    let text = text.filter(|text| !text.contains(char::REPLACEMENT_CHARACTER));
    text.map(Value::from).ok_or_else(|| invalid(0, "is not text in that encoding"))
}
