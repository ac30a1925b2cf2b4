//! The functions of the built-in provider, which read and write Terraform's own syntax.

use std::fmt::Write;

use super::signature::Parameter::{Any, Nullable};
use super::signature::{Call, Function, Outcome, function, gives, invalid};
use crate::value::{Data, Mapping, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("provider::terraform::encode_expr", &[Nullable], gives::TEXT, |call| {
        Ok(expression(&call[0], "").into())
    }),
    function("provider::terraform::encode_tfvars", &[Any], gives::TEXT, encode),
];

fn encode(call: &Call<'_>) -> Outcome {
    let mapping = call[0].as_mapping().ok_or_else(|| call.expected(0, "an object"))?;
    if !mapping.entries.keys().all(|key| is_name(key)) {
        return Err(invalid(0, "every key must be a valid name for a variable"));
    }
    Ok(assignments(mapping, "").into())
}

fn is_name(key: &str) -> bool {
    key.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && key.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
}

fn expression(value: &Value, indent: &str) -> String {
    match value.data() {
        Data::Null(_) | Data::Unknown(_) => "null".to_owned(),
        Data::Bool(truth) => truth.to_string(),
        Data::Number(number) => number.to_string(),
        Data::String(text) => quoted(text),
        Data::Sequence(sequence) => {
            let items: Vec<_> =
                sequence.items.iter().map(|item| expression(item, indent)).collect();
            format!("[{}]", items.join(", "))
        }
        Data::Mapping(mapping) if mapping.entries.is_empty() => "{}".to_owned(),
        Data::Mapping(mapping) => {
            format!("{{\n{}{indent}}}", assignments(mapping, &format!("{indent}  ")))
        }
    }
}

/// One line a key. The `=` signs of a run of one-line values stand in a column.
fn assignments(mapping: &Mapping, indent: &str) -> String {
    let lines = mapping.sorted().into_iter().map(|(key, item)| {
        (if is_name(key) { key.to_string() } else { quoted(key) }, expression(item, indent))
    });
    let lines: Vec<(String, String)> = lines.collect();
    let mut out = String::new();
    for run in
        lines.chunk_by(|(_, first), (_, second)| !first.contains('\n') && !second.contains('\n'))
    {
        let width = run.iter().map(|(key, _)| key.chars().count()).max().unwrap_or(0);
        for (key, text) in run {
            out.extend([indent, key, &" ".repeat(width - key.chars().count()), " = ", text, "\n"]);
        }
    }
    out
}

fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for character in text.replace("${", "$${").replace("%{", "%%{").chars() {
        let is_invisible = character.is_control()
            || (character.is_whitespace() && character != ' ')
            || matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{feff}');
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => out.extend(character.escape_default()),
            _ if is_invisible => drop(write!(out, "\\u{:04x}", u32::from(character))),
            _ => out.push(character),
        }
    }
    out + "\""
}
