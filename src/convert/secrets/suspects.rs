//! The question about the field: what lands where a secret is expected, though nothing marks it?

use std::borrow::Cow;
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::content::{HOLE, is_inert, is_name_like, secrets_in};
use super::fields::{Field, documents, each_field};
use super::flow::{Flow, Part};
use crate::base::secret_names::{Meaning, meaning};
use crate::base::sorted::SortedSet;
use crate::convert::providers::Payload;
use crate::terraform::value::{Data, Path, Value};

#[derive(Debug, Default)]
pub struct Suspects {
    /// Known text, with a field that holds it.
    pub texts: Vec<(String, Path)>,
    /// Parts of variables, each with what the name of its field says.
    pub parts: Vec<(Part, Meaning)>,
    /// Attributes of what stays in Terraform.
    pub attributes: SortedSet<String>,
}

impl Suspects {
    pub fn add(&mut self, payload: &Payload) {
        for document in documents(payload) {
            each_field(&document, &mut |field| self.add_field(field));
        }
    }

    /// [`Self::add`], for a caller that does not read `texts`, which is all that a known document gives.
    pub fn add_unknowns(&mut self, payload: &Payload) {
        for document in documents(payload).iter().filter(|it| !it.is_wholly_known()) {
            each_field(document, &mut |field| self.add_field(field));
        }
    }

    fn add_field(&mut self, field: &Field<'_>) {
        let (text, holes) = with_holes(field.value);
        let meaning = meaning(field.name);
        let mut ranges = secrets_in(&text);
        if meaning == Meaning::SecretOrReference && !holes.is_empty() {
            if holes.len() == 1 && text.chars().eq([HOLE]) {
                let parts = Flow::to(field.value).parts;
                self.parts.extend(parts.into_iter().map(|part| (part, meaning)));
            }
        } else if is_secret_under(meaning, &text) {
            ranges.push(0..text.len());
        }
        for range in ranges {
            self.add_range(&text, &holes, range, field.path);
        }
    }

    fn add_range(&mut self, text: &str, holes: &[&Value], range: Range<usize>, path: &Path) {
        let first = text[..range.start].matches(HOLE).count();
        let secret = &text[range];
        let count = secret.matches(HOLE).count();
        for hole in holes.iter().skip(first).take(count).filter(|hole| !hole.holds_secret()) {
            let Flow { parts, attributes, .. } = Flow::to(hole);
            self.parts.extend(parts.into_iter().map(|part| (part, Meaning::Secret)));
            self.attributes.extend(attributes.into_iter().filter(|name| !only_points(name)));
        }
        let known = secret.split(HOLE).filter(|piece| !piece.is_empty());
        self.texts.extend(known.map(|piece| (piece.to_owned(), path.clone())));
    }

    /// A field that holds this text where a secret is expected.
    pub fn field_with(&self, text: &str) -> Option<&Path> {
        /// Shorter text turns up inside other text by chance.
        const SHORTEST_PART: usize = 6;
        if self.texts.is_empty() || is_inert(text) {
            return None;
        }
        let text = text.trim();
        let encoded = BASE64_STANDARD.encode(text);
        let is_part = |part: &str, whole: &str| part.len() >= SHORTEST_PART && whole.contains(part);
        let found = self.texts.iter().find(|(own, _)| {
            own == text || *own == encoded || is_part(text, own) || is_part(own, text)
        });
        found.map(|(_, path)| path)
    }
}

/// Whether a text from outside git is a secret, in a field whose name has this meaning.
pub fn is_secret_under(meaning: Meaning, text: &str) -> bool {
    let is_key_name = |c: char| c.is_ascii_uppercase() || c == '_';
    match meaning {
        Meaning::Other => false,
        _ if is_inert(text) => false,
        Meaning::Secret => true,
        Meaning::SecretOrReference => {
            let names_a_key = text.contains('_') && text.chars().all(is_key_name);
            !is_name_like(text) && !names_a_key
        }
    }
}

/// An attribute that says where a secret is, and is not the secret.
fn only_points(attribute: &str) -> bool {
    let last = attribute.rsplit(['.', '_']).next().unwrap_or_default();
    matches!(last, "arn" | "id" | "name" | "path" | "uri") && !attribute.contains("random_")
}

/// A field's text with [`HOLE`] for each part that is not known, and those parts.
fn with_holes(value: &Value) -> (Cow<'_, str>, Vec<&Value>) {
    if let Some(known) = value.as_str().filter(|text| text.is_ascii()) {
        return (known.into(), Vec::new());
    }
    let mut text = String::new();
    let mut holes = Vec::new();
    for part in value.text_parts() {
        match part.data() {
            Data::String(known) => text.extend(known.split(HOLE)),
            Data::Number(number) => text.push_str(&number.to_string()),
            _ => {
                text.push(HOLE);
                holes.push(part);
            }
        }
    }
    (text.into(), holes)
}
