//! Compares with the answers that `cargo xtask expressions` recorded from Terraform.

use std::path::Path;

use serde::Deserialize;

use crate::base::diagnostic::{Exposure, Sources};
use crate::base::files::Memory;
use crate::terraform::eval::{Machine, NoNames};
use crate::terraform::syntax::parse_expression;
use crate::terraform::value::{Type, Value, json};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/expressions");

/// A case that is listed here must differ, and no other may.
const DIFFERENCES: &str = include_str!("../../../../tests/expressions/differences.txt");

#[derive(Deserialize)]
struct Case {
    expression: String,
    #[serde(flatten)]
    answer: Answer,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Answer {
    error: bool,
    json: Option<String>,
    /// Only where the JSON does not tell it.
    #[serde(rename = "type")]
    ty: Option<String>,
    sensitive: bool,
}

/// As the console's `type` prints it, without white space.
fn printed(ty: &Type) -> String {
    let parts: Vec<String> = ty.parts().into_iter().map(printed).collect();
    match ty {
        Type::Dynamic => "dynamic".into(),
        Type::Bool => "bool".into(),
        Type::Number => "number".into(),
        Type::String => "string".into(),
        Type::List(_) => format!("list({})", parts[0]),
        Type::Set(_) => format!("set({})", parts[0]),
        Type::Map(_) => format!("map({})", parts[0]),
        Type::Tuple(_) => format!("tuple([{}])", parts.join(",")),
        Type::Object(types) => {
            let parts: Vec<_> =
                types.keys().zip(parts).map(|(key, ty)| format!("{}:{ty}", key.trim())).collect();
            format!("object({{{}}})", parts.join(","))
        }
    }
}

fn answer(expression: &str, files: &Memory) -> Option<Answer> {
    let (sources, text) = (Sources::default(), format!("{expression}\n"));
    let file = sources.add("case", text.as_str().into(), Exposure::Confidential);
    let expression = parse_expression(file, &text).ok()?;
    let value: Value = Machine::new(files, &sources).evaluate(&expression, &NoNames).ok()?;
    let (encoded, ty) = (json::encode(&value).ok()?, printed(&value.ty()));
    let is_told =
        !value.is_null() && !["list(", "set(", "map("].iter().any(|kind| ty.contains(kind));
    let json = encoded.as_str().map(str::to_owned);
    Some(Answer {
        error: false,
        json,
        ty: (!is_told).then_some(ty),
        sensitive: encoded.holds_secret(),
    })
}

fn check(family: &str) {
    let entries = walkdir::WalkDir::new(Path::new(FOLDER).join("files")).into_iter();
    let files = entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    let files = Memory::new(files.map(|entry| {
        let name = entry.path().strip_prefix(FOLDER).unwrap().to_str().unwrap().to_owned();
        (name, std::fs::read(entry.path()).unwrap())
    }));
    let cases = std::fs::read_to_string(format!("{FOLDER}/{family}.jsonl")).unwrap();
    let differences = cases.lines().filter_map(|line| {
        let Case { expression, answer: theirs } = serde_json::from_str(line).unwrap();
        let ours =
            answer(&expression, &files).unwrap_or(Answer { error: true, ..Answer::default() });
        ((ours == theirs) == DIFFERENCES.lines().any(|listed| listed == expression))
            .then(|| format!("{expression}\n  Terraform {theirs:?}\n  ours      {ours:?}"))
    });
    let differences: Vec<String> = differences.collect();
    assert!(!cases.is_empty() && differences.is_empty(), "\n{}", differences.join("\n"));
}

macro_rules! families {
    ($($family:ident)*) => {$(
        #[test]
        fn $family() {
            check(stringify!($family));
        }
    )*};
}

families! {
    collection conversion encoding file format language network numeric opentofu operators pattern
    sensitive string time
}
