//! Text that must reach neither a command line nor a message.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value as Json;

/// Shorter text turns up by chance inside other text, so it counts only where it stands alone.
const SHORTEST_PART: usize = 4;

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
        self.forms.sort_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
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
    fn every_form_is_scrubbed() {
        let mut confidential = Confidential::default();
        confidential.add(&serde_json::json!({ "a": ["pa\"ss", 12345, "x"] }));
        let scrubbed = confidential.scrub(r#"x pa"ss pa\"ss cGEic3M= 12345"#);
        assert_eq!(scrubbed, "x (hidden) (hidden) (hidden) (hidden)");
        assert!(confidential.is_in("x") && !confidential.is_in("xy"));
    }
}
