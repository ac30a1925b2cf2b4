//! Checksums, identifiers and ciphers.

use base64::prelude::{BASE64_STANDARD, Engine};
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::file::with_bytes;
use super::signature::Needs::Nothing;
use super::signature::Parameter::{Numeric, Text};
use super::signature::{
    Call, Function, LEFT_TO_TERRAFORM, Outcome, function, gives, invalid, of_text,
};
use crate::terraform::value::Value;

pub(super) const FUNCTIONS: &[Function] = &[
    of_text("base64sha256", |call| Ok(in_base64::<Sha256>(call.text(0).as_bytes()))),
    of_text("base64sha512", |call| Ok(in_base64::<Sha512>(call.text(0).as_bytes()))),
    of_text("bcrypt", LEFT_TO_TERRAFORM).optional(Numeric, 1),
    of_text("filebase64sha256", |call| with_bytes(call, in_base64::<Sha256>)),
    of_text("filebase64sha512", |call| with_bytes(call, in_base64::<Sha512>)),
    of_text("filemd5", |call| with_bytes(call, in_hex::<Md5>)),
    of_text("filesha1", |call| with_bytes(call, in_hex::<Sha1>)),
    of_text("filesha256", |call| with_bytes(call, in_hex::<Sha256>)),
    of_text("filesha512", |call| with_bytes(call, in_hex::<Sha512>)),
    of_text("md5", |call| Ok(in_hex::<Md5>(call.text(0).as_bytes()))),
    function("rsadecrypt", &[Text, Text], gives::TEXT, |call| {
        Ok(call.unknown().sensitive_if(true))
    })
    .needs(Nothing),
    of_text("sha1", |call| Ok(in_hex::<Sha1>(call.text(0).as_bytes()))),
    of_text("sha256", |call| Ok(in_hex::<Sha256>(call.text(0).as_bytes()))),
    of_text("sha512", |call| Ok(in_hex::<Sha512>(call.text(0).as_bytes()))),
    function("uuid", &[], gives::TEXT, LEFT_TO_TERRAFORM),
    function("uuidv5", &[Text, Text], gives::TEXT, uuidv5),
];

fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

fn in_hex<Hash: Digest>(bytes: &[u8]) -> Value {
    hex(&Hash::digest(bytes)).into()
}

fn in_base64<Hash: Digest>(bytes: &[u8]) -> Value {
    BASE64_STANDARD.encode(Hash::digest(bytes)).into()
}

fn uuidv5(call: &Call<'_>) -> Outcome {
    let namespace = match call.text(0) {
        "dns" => "6ba7b810-9dad-11d1-80b4-00c04fd430c8",
        "url" => "6ba7b811-9dad-11d1-80b4-00c04fd430c8",
        "oid" => "6ba7b812-9dad-11d1-80b4-00c04fd430c8",
        "x500" => "6ba7b814-9dad-11d1-80b4-00c04fd430c8",
        other => other.trim_start_matches("urn:uuid:").trim_matches(['{', '}']),
    };
    let lengths: Vec<usize> = namespace.split('-').map(str::len).collect();
    let namespace = u128::from_str_radix(&namespace.replace('-', ""), 16)
        .ok()
        .filter(|_| matches!(lengths[..], [32] | [8, 4, 4, 4, 12]))
        .ok_or_else(|| invalid(0, "expected dns, url, oid, x500 or a UUID"))?;
    let mut id =
        Sha1::new().chain_update(namespace.to_be_bytes()).chain_update(call.text(1)).finalize();
    id[6] = id[6] & 0x0f | 0x50;
    id[8] = id[8] & 0x3f | 0x80;
    Ok([0..4, 4..6, 6..8, 8..10, 10..16].map(|part| hex(&id[part])).join("-").into())
}
