//! What a plan knows of secrets and of values from outside git, for those who write and print.

use super::content::{is_inert, is_name_like, looks_random, secrets_in};
use super::fields::{each_field, texts};
use super::provenance::Provenance;
use crate::base::secret_names::looks_secret;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::Value;

#[derive(Debug, Default)]
pub struct Findings {
    /// Where the values of each root variable come from, unless that is git.
    pub outside: SortedMap<Name, SortedSet<Provenance>>,
    /// The variables that are secret in themselves, and that `nonsensitive` does not release.
    pub secret: SortedSet<Name>,
    /// The variables with a part that goes into a secret, and that no object shows as it is.
    pub feeding: SortedSet<Name>,
    /// The variables that the blocks which move may depend on.
    pub used: SortedSet<Name>,
    /// The withheld files that something reads other than a Secret which needs no value.
    pub needed_files: SortedSet<String>,
    /// Whether such a reader has a secret whose file, if it has one, cannot be told.
    pub needs_unnamed_file: bool,
}

/// The pieces of a secret value by which it can be known wherever it turns up.
pub fn telling_texts(value: &Value) -> Vec<String> {
    let mut found = Vec::new();
    let value = value.clone().unmarked();
    each_field(&value, &mut |field| {
        // One secret makes a whole object secret, but its other parts may be anywhere.
        let is_the_secret = field.path.0.is_empty() || looks_secret(field.name);
        for text in texts(field.value) {
            let text = text.trim();
            let is_one_piece = is_the_secret && !text.contains('\n') && !text.contains("://");
            found.extend((is_one_piece && is_telling(text)).then(|| text.to_owned()));
            let words = text.split(|c: char| c.is_whitespace() || "\"',;=".contains(c));
            let pieces = secrets_in(text).into_iter().flat_map(|range| text[range].lines());
            let pieces = pieces.map(str::trim).chain(words.filter(|word| looks_random(word)));
            found.extend(pieces.filter(|piece| is_telling(piece)).map(str::to_owned));
        }
    });
    found
}

/// A short text or a plain word would be found in places that have nothing to do with it.
fn is_telling(text: &str) -> bool {
    const SHORTEST: usize = 6;
    let is_word = text.chars().skip(1).all(|c| c.is_ascii_lowercase());
    text.len() >= SHORTEST && !is_word && !is_name_like(text) && !is_inert(text)
}
