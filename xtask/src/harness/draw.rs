//! Seeded random values.

use regex::Regex;
use serde_json::{Map, Value, json};

/// Text that YAML, Helm or a shell is apt to change.
pub const AWKWARD: &[&str] = &[
    "",
    " ",
    "a",
    "plain",
    "web-1",
    "v2.0",
    "1.2.3",
    "1.10",
    "0",
    "7",
    "007",
    "0644",
    "0x1F",
    "1e3",
    "1_000",
    "12:30:45",
    "2024-01-02",
    "true",
    "False",
    "yes",
    "n",
    "on",
    "null",
    "~",
    "=",
    "-",
    "- a",
    "a: b",
    "a #b",
    "[a]",
    "{a}",
    "{{ .Values }}",
    "}}{{`{{`}}{",
    "${x}",
    "%s %d",
    "\"quoted\"",
    "it's",
    "back\\slash",
    "a,b",
    "one\ntwo",
    "one\ntwo\n",
    "kept\n\n",
    "\nlate",
    "  indented\nnext",
    "end ",
    "tab\t",
    "cr\r\nlf",
    "a\n---\nb",
    "*star",
    "&anchor",
    "!tag",
    "|",
    ">",
    "@",
    "Zürich 東京 👍🏽",
    "a<b&c>d",
    "prod",
    "large",
];
const KEYS: &[&str] = &["a", "b", "app", "team", "on", "1", "example.com/key", "Key two", "no"];
const WHOLE: &[i64] =
    &[0, 1, 2, 3, -1, 7, 1_000_000, 21_600_000, 2_147_483_647, 9_007_199_254_740_000];
const FRACTIONS: &[f64] = &[0.5, -1.25, 0.001, 1234.5];

/// SplitMix64.
pub struct Draw(pub u64);

impl Draw {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        usize::try_from((mixed ^ (mixed >> 31)) % bound as u64).unwrap_or_default()
    }

    pub fn one<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn number(&mut self) -> Value {
        if self.below(3) == 0 { self.one(FRACTIONS).into() } else { self.one(WHOLE).into() }
    }

    /// A value that a chart's JSON Schema admits. `largest` bounds whole numbers further.
    pub fn fitting(&mut self, schema: &Value, largest: i64) -> Value {
        let types: Vec<&str> = schema["type"].as_array().map_or_else(
            || schema["type"].as_str().into_iter().collect(),
            |all| all.iter().filter_map(Value::as_str).collect(),
        );
        if types.contains(&"null") && self.below(3) == 0 {
            return Value::Null;
        }
        let largest = schema["maximum"].as_i64().unwrap_or(largest).min(largest);
        match types.first().copied() {
            Some("boolean") => (self.below(2) == 0).into(),
            Some("number") if largest > i64::from(i32::MAX) => self.number(),
            Some("integer" | "number") => self
                .one(
                    &WHOLE
                        .iter()
                        .copied()
                        .filter(|whole| *whole <= largest && (largest > 9 || *whole >= 0))
                        .collect::<Vec<_>>(),
                )
                .into(),
            Some("array") => {
                (0..self.below(4)).map(|_| self.fitting(&schema["items"], largest)).collect()
            }
            Some("object") => self.object(schema, largest).into(),
            _ => self.text(schema, AWKWARD).into(),
        }
    }

    fn object(&mut self, schema: &Value, largest: i64) -> Map<String, Value> {
        let required: Vec<&str> =
            schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        let mut object = Map::new();
        if let Some(properties) = schema["properties"].as_object() {
            for (name, inner) in properties {
                if required.contains(&name.as_str()) || self.below(2) == 0 {
                    object.insert(name.clone(), self.fitting(inner, largest));
                }
            }
            return object;
        }
        let drawn: Vec<String> =
            (0..self.below(4)).map(|_| self.text(&schema["propertyNames"], KEYS)).collect();
        for key in drawn.into_iter().chain(required.into_iter().map(str::to_owned)) {
            object.insert(key, self.fitting(&schema["additionalProperties"], largest));
        }
        object
    }

    fn text(&mut self, schema: &Value, choices: &[&str]) -> String {
        let listed = schema["allOf"]
            .as_array()
            .into_iter()
            .flatten()
            .chain([schema])
            .find_map(|rule| rule["enum"].as_array());
        let all =
            listed.cloned().unwrap_or_else(|| choices.iter().map(|text| json!(text)).collect());
        let admitted: Vec<&str> =
            all.iter().filter_map(Value::as_str).filter(|text| admits(schema, text)).collect();
        self.one(&admitted).to_owned()
    }
}

fn admits(schema: &Value, text: &str) -> bool {
    schema["pattern"]
        .as_str()
        .is_none_or(|pattern| Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(text)))
        && schema["allOf"].as_array().into_iter().flatten().all(|rule| admits(rule, text))
        && !schema
            .get("not")
            .is_some_and(|rule| rule.get("pattern").is_some() && admits(rule, text))
}
