//! Functions on strings.

use unicode_segmentation::UnicodeSegmentation;

use super::signature::Needs::Nothing;
use super::signature::Parameter::{Numeric, Text, Texts};
use super::signature::{Call, Function, Outcome, check_size, function, gives, invalid, weight};
use crate::terraform::value::{Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("chomp", &[Text], gives::TEXT, |call| {
        Ok(call.text(0).trim_end_matches(['\r', '\n']).into())
    }),
    function("endswith", &[Text, Text], gives::BOOL, |call| {
        Ok(call.text(0).ends_with(call.text(1)).into())
    }),
    function("indent", &[Numeric, Text], gives::TEXT, indent).needs(Nothing),
    function("join", &[Text, Texts], gives::TEXT, join).variadic(Texts).needs(Nothing).branching(2),
    function("lower", &[Text], gives::TEXT, |call| Ok(each_character(call, lower))),
    function("split", &[Text, Text], gives::TEXTS, split).needs(Nothing),
    function("startswith", &[Text, Text], gives::BOOL, |call| {
        Ok(call.text(0).starts_with(call.text(1)).into())
    }),
    function("strcontains", &[Text, Text], gives::BOOL, |call| {
        Ok(call.text(0).contains(call.text(1)).into())
    }),
    function("strrev", &[Text], gives::TEXT, |call| {
        Ok(call.text(0).graphemes(true).rev().collect::<String>().into())
    }),
    function("substr", &[Text, Numeric, Numeric], gives::TEXT, substr),
    function("title", &[Text], gives::TEXT, |call| Ok(title(call))),
    function("trim", &[Text, Text], gives::TEXT, |call| {
        let cut: rustc_hash::FxHashSet<char> = call.text(1).chars().collect();
        Ok(call.text(0).trim_matches(|c| cut.contains(&c)).into())
    }),
    function("trimprefix", &[Text, Text], gives::TEXT, |call| {
        Ok(call.text(0).strip_prefix(call.text(1)).unwrap_or(call.text(0)).into())
    }),
    function("trimspace", &[Text], gives::TEXT, |call| Ok(call.text(0).trim().into())),
    function("trimsuffix", &[Text, Text], gives::TEXT, |call| {
        Ok(call.text(0).strip_suffix(call.text(1)).unwrap_or(call.text(0)).into())
    }),
    function("upper", &[Text], gives::TEXT, |call| Ok(each_character(call, upper))),
];

fn each_character(call: &Call<'_>, change: impl FnMut(char) -> char) -> Value {
    call.text(0).chars().map(change).collect::<String>().into()
}

// Go changes the case of one character to one character, whatever stands around it.
fn lower(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

fn upper(character: char) -> char {
    let shifted = |by| char::from_u32(u32::from(character) + by).unwrap_or(character);
    let mut capitals = character.to_uppercase();
    match character {
        'ᾀ'..='ᾇ' | 'ᾐ'..='ᾗ' | 'ᾠ'..='ᾧ' => shifted(8),
        'ᾳ' | 'ῃ' | 'ῳ' => shifted(9),
        _ if capitals.len() == 1 => capitals.next().unwrap_or(character),
        _ => character,
    }
}

fn title(call: &Call<'_>) -> Value {
    let mut before = ' ';
    each_character(call, |character| {
        let before = std::mem::replace(&mut before, character);
        let in_word = before.is_ascii_alphanumeric() || before == '_';
        match character {
            _ if in_word || !(before.is_ascii() || before.is_whitespace()) => character,
            'Ǆ'..='ǆ' => 'ǅ',
            'Ǉ'..='ǉ' => 'ǈ',
            'Ǌ'..='ǌ' => 'ǋ',
            'Ǳ'..='ǳ' => 'ǲ',
            'ა'..='ჿ' => character,
            _ => upper(character),
        }
    })
}

/// Known text is indented now, so that the structure of YAML around a hole can still be read.
fn indent(call: &Call<'_>) -> Outcome {
    if !call[0].is_wholly_known() {
        return Ok(call.unknown());
    }
    let (width, parts) = (call.count(0)?, call[1].text_parts());
    let lines = parts.iter().filter_map(Value::as_str).map(|text| text.matches('\n').count());
    check_size(lines.sum::<usize>().max(1), width)?;
    let newline = format!("\n{}", " ".repeat(width));
    Ok(Value::text(parts.iter().map(|part| match part.as_str() {
        Some(text) => Value::from(text.replace('\n', &newline)).sensitive_if(part.is_sensitive()),
        None => call.unknown_with(vec![call[0].clone(), part.clone()]),
    })))
}

fn join(call: &Call<'_>) -> Outcome {
    let mut pieces = Vec::new();
    for (at, list) in call.arguments.iter().enumerate().skip(1) {
        let Some(items) = list.as_items() else { return Ok(call.unknown()) };
        if items.iter().any(Value::is_null) {
            return Err(invalid(at, "an element is null"));
        }
        pieces.extend(items.iter().flat_map(|item| [&call[0], item]));
    }
    check_size(1, pieces.iter().copied().map(weight).fold(0, usize::saturating_add))?;
    Ok(Value::text(pieces.into_iter().skip(1).cloned()))
}

fn split(call: &Call<'_>) -> Outcome {
    let (Some(separator), Some(text)) = (call[0].as_str(), call[1].as_str()) else {
        let separator = call[0].as_str().filter(|separator| separator.contains("---"));
        let documents =
            separator.and_then(|separator| crate::terraform::yaml::split_at(&call[1], separator));
        return Ok(documents.map_or_else(|| call.unknown(), |all| Value::list(Type::String, all)));
    };
    check_size(text.matches(separator).count(), size_of::<Value>())?;
    let pieces = text.split(separator).filter(|piece| !separator.is_empty() || !piece.is_empty());
    Ok(Value::list(Type::String, pieces.map(Value::from)))
}

fn substr(call: &Call<'_>) -> Outcome {
    let (characters, offset, length) =
        (call.text(0).graphemes(true), call.integer(1)?, call.integer(2)?);
    let distance = usize::try_from(offset.unsigned_abs()).unwrap_or(usize::MAX);
    let start =
        if offset < 0 { characters.clone().count().saturating_sub(distance) } else { distance };
    let length = usize::try_from(length).ok().filter(|length| *length > 0 || offset >= 0);
    Ok(characters.skip(start).take(length.unwrap_or(usize::MAX)).collect::<String>().into())
}
