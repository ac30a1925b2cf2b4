//! The format of `cases.txt`, for the task that records it and the test that reads it.

use std::collections::BTreeMap;

pub struct Case<'a> {
    pub name: &'a str,
    /// Its own text, without the answer.
    pub text: &'a str,
    /// The files, and `unit`, `answer` and `tf2argo`.
    pub parts: BTreeMap<&'a str, String>,
}

impl Case<'_> {
    pub fn unit(&self) -> &str {
        self.parts.get("unit").map_or("live/app", |unit| unit.trim())
    }
}

/// The text before the first case, and the cases.
pub fn parse(text: &str) -> (&str, Vec<Case<'_>>) {
    let sections: Vec<&str> = text.split("\n=== ").collect();
    let mut cases = Vec::new();
    let mut shared = BTreeMap::new();
    for section in &sections[1..] {
        let mut pieces = section.split("\n--- ");
        let name = pieces.next().unwrap_or_default();
        let mut parts = shared.clone();
        for piece in pieces {
            let (file, content) = piece.split_once('\n').unwrap_or((piece, ""));
            parts.insert(file, format!("{}\n", content.trim_end()));
        }
        if name == "shared" {
            shared = parts;
        } else {
            let text = section.split("\n--- answer").next().unwrap_or_default().trim_end();
            cases.push(Case { name, text, parts });
        }
    }
    let heading = sections[..2].iter().map(|it| it.len()).sum::<usize>() + "\n=== ".len();
    (&text[..heading], cases)
}
