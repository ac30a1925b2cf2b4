//! Text that must reach neither a command line nor a message.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use serde_json::Value as Json;

use crate::base::sorted::{Arrange, SortedSet};
use crate::convert::kubernetes::change::Side;

/// Shorter text turns up by chance inside other text, so it counts only where it stands alone.
const SHORTEST_PART: usize = 4;

/// A piece of this length is no coincidence, as the `postgres` of an address and of an image is.
const TELLING_PIECE: usize = 10;

#[derive(Default, Clone)]
pub struct Confidential {
    /// The longest first, so that none is left half hidden.
    forms: Vec<String>,
}

impl Confidential {
    /// Takes in every string and number of a value: plain, line by line, quoted and in base64.
    pub fn add(&mut self, value: &Json) {
        self.collect(value);
        self.tidy();
    }

    pub fn absorb(&mut self, other: Self) {
        self.forms.extend(other.forms);
        self.tidy();
    }

    fn tidy(&mut self) {
        self.forms.retain(|form| !form.is_empty());
        self.forms.arrange_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
        self.forms.dedup();
    }

    fn collect(&mut self, value: &Json) {
        match value {
            Json::Null | Json::Bool(_) => {}
            Json::Number(number) => self.forms.push(number.to_string()),
            Json::String(text) => {
                let quoted = value.to_string();
                self.forms.push(quoted[1..quoted.len() - 1].to_owned());
                self.forms.extend([text.clone(), STANDARD.encode(text)]);
                self.forms.extend(text.lines().map(|line| line.trim().to_owned()));
            }
            Json::Array(items) => {
                for item in items {
                    self.collect(item);
                }
            }
            Json::Object(entries) => {
                for item in entries.values() {
                    self.collect(item);
                }
            }
        }
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.forms.iter().any(|form| form == text) || self.parts().any(|form| text.contains(form))
    }

    /// Whether a field would show some of it, which a template may have cut, put in another case,
    /// or encoded together with other text.
    pub fn shows_in(&self, side: &Side) -> bool {
        let text = match side {
            Side::Shown(Json::String(text)) => text.clone(),
            Side::Shown(value) => value.to_string(),
            Side::Absent | Side::Hidden => return false,
        };
        self.is_in(&text) || self.has_trace_in(&text)
    }

    fn has_trace_in(&self, text: &str) -> bool {
        if self.forms.is_empty() {
            return false;
        }
        let folded = text.to_lowercase();
        let pieces: SortedSet<&[u8]> = folded.as_bytes().windows(TELLING_PIECE).collect();
        let is_there = |form: &String| {
            let form = form.to_lowercase();
            folded.contains(&form)
                || form.as_bytes().windows(TELLING_PIECE).any(|it| pieces.contains(it))
        };
        // What is decoded is shorter than the text, so this comes to an end.
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"+/".contains(c));
        let mut decoded =
            words.filter_map(|word| String::from_utf8(STANDARD_NO_PAD.decode(word).ok()?).ok());
        self.parts().any(is_there)
            || decoded.any(|inner| !inner.is_empty() && self.has_trace_in(&inner))
    }

    pub fn scrub(&self, text: &str) -> String {
        self.parts().fold(text.to_owned(), |text, form| text.replace(form, "(hidden)"))
    }

    fn parts(&self) -> impl Iterator<Item = &String> {
        self.forms.iter().filter(|form| form.len() >= SHORTEST_PART)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_template_makes_of_a_secret_shows_it() {
        let mut confidential = Confidential::default();
        confidential.add(&"postgres://app:zq7marker9xk@db".into());
        let shows = |text: &str| confidential.shows_in(&Side::Shown(text.into()));
        let encoded = STANDARD.encode("a-ZQ7MARKER9XK");
        for text in [
            "ZQ7MARKER9XK",
            "app:zq7marker",
            &format!("key: {encoded}"),
            &STANDARD.encode(&encoded),
        ] {
            assert!(shows(text), "{text}");
        }
        assert!(!shows("postgres:16") && !shows(""));
    }

    #[test]
    fn every_form_is_scrubbed() {
        let mut confidential = Confidential::default();
        confidential.add(&serde_json::json!({ "a": ["pa\"ss", 12345, "x"] }));
        let scrubbed = confidential.scrub(r#"x pa"ss pa\"ss cGEic3M= 12345"#);
        assert_eq!(scrubbed, "x (hidden) (hidden) (hidden) (hidden)");
        assert!(confidential.is_in("x") && !confidential.is_in("xy"));
    }
}
