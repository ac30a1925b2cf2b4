//! The functions of the built-in provider, which read and write Terraform's own syntax.

use std::cell::Cell;
use std::fmt::Write;

use super::signature::Parameter::{Any, Text};
use super::signature::{Call, Function, Outcome, function, gives, invalid};
use crate::base::diagnostic::{Diagnostic, Exposure, Fault, Sources, Span};
use crate::terraform::eval::{Errors, Evaluated, Machine, NoNames, Scope};
use crate::terraform::syntax::ast::Step;
use crate::terraform::syntax::parse_body;
use crate::terraform::value::{Data, Mapping, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("provider::terraform::decode_tfvars", &[Text], gives::ANY, decode),
    function("provider::terraform::encode_expr", &[Any], gives::TEXT, |call| {
        Ok(expression(&call[0], "").into())
    }),
    function("provider::terraform::encode_tfvars", &[Any], gives::TEXT, encode),
];

const NO_FUNCTIONS: &str = "a file of variables cannot call functions";

/// A file of variables has no names and no functions.
struct Literals;

impl Scope for Literals {
    fn resolve(&self, root: &str, steps: &[Step], span: Span) -> Evaluated<(Value, usize)> {
        NoNames.resolve(root, steps, span)
    }

    fn call(&self, _name: &str, _arguments: &[Value]) -> Option<Outcome> {
        Some(Err(NO_FUNCTIONS.into()))
    }
}

/// A template in the text could call this again, past the evaluator's own count of depth.
fn decode(call: &Call<'_>) -> Outcome {
    thread_local!(static IS_DECODING: Cell<bool> = const { Cell::new(false) });
    if IS_DECODING.replace(true) {
        return Err(NO_FUNCTIONS.into());
    }
    let variables = variables(call);
    IS_DECODING.set(false);
    variables
}

fn variables(call: &Call<'_>) -> Outcome {
    let sources = Sources::default();
    let file = sources.add("", call.text(0).into(), Exposure::Confidential);
    let explained = |problem: Diagnostic| {
        let line = problem.span.map_or(1, |span| sources.place(span).1);
        Fault::new(problem.code, format!("line {line} of the text: {}", problem.message))
    };
    let (body, problems) = parse_body(file, call.text(0));
    if let Some(problem) = problems.into_iter().find(Diagnostic::is_error) {
        return Err(explained(problem));
    }
    if !body.blocks.is_empty() {
        return Err(invalid(0, "a file of variables cannot hold blocks"));
    }
    let machine = Machine::new(call.files, &sources);
    let entries = body.attributes.iter().map(|attribute| {
        Ok((attribute.name.clone(), machine.evaluate(&attribute.value, &Literals)?))
    });
    let entries: Evaluated<Vec<_>> = entries.collect();
    Ok(Value::object(entries.map_err(Errors::into_first).map_err(explained)?))
}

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
            let mut items: Vec<_> =
                sequence.items.iter().map(|item| expression(item, indent)).collect();
            // A line that closes one object and opens the next stays indented.
            for item in items.iter_mut().filter(|item| item.contains('\n')).rev().skip(1) {
                item.insert_str(item.rfind('\n').map_or(0, |at| at + 1), "  ");
            }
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
