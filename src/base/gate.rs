//! The one gate that all printed text and all written files pass.
//!
//! The planner takes secrets out of what it converts. This is the check behind it: each conversion
//! tells the gate the secrets that it was given from outside git. The console and the writer take
//! only what is [`Cleared`], so a new command is covered without knowing of it.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{PoisonError, RwLock};

use aho_corasick::{AhoCorasick, BuildError, MatchKind};
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

use crate::base::sorted::{Arrange, SortedSet};

const MASK: &str = "***";

static GATE: RwLock<Gate> = RwLock::new(Gate::OPEN);

/// What has passed the gate. Nothing else can make one.
#[derive(Debug)]
pub struct Cleared<T>(T);

impl<T> Cleared<T> {
    pub fn get(&self) -> &T {
        &self.0
    }
}

/// A text that must not get out.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Watched {
    /// Where it is from, as the user knows it.
    pub name: String,
    pub text: String,
}

/// A file that would come to hold a secret.
#[derive(Debug, PartialEq, Eq)]
pub struct Leak {
    pub file: PathBuf,
    pub name: String,
}

/// Adds to what the gate holds back, for the rest of the run.
pub fn watch(secrets: Vec<Watched>) -> Result<(), BuildError> {
    GATE.write().unwrap_or_else(PoisonError::into_inner).watch(secrets)
}

/// Text with each secret masked.
pub fn text(text: &str) -> Cleared<Cow<'_, str>> {
    Cleared(GATE.read().unwrap_or_else(PoisonError::into_inner).masked(text))
}

/// Clears a change, whose new files `contents` lists, each with its place on disk.
pub fn files<'b, T>(
    change: T,
    contents: impl IntoIterator<Item = (PathBuf, &'b [u8])>,
) -> Result<Cleared<T>, Leak> {
    let gate = GATE.read().unwrap_or_else(PoisonError::into_inner);
    for (file, new) in contents {
        // A file that cannot be read holds nothing that would excuse the new one.
        let old = || std::fs::read(&file).unwrap_or_default();
        if let Some(name) = gate.added(new, old) {
            return Err(Leak { name: name.to_owned(), file });
        }
    }
    Ok(Cleared(change))
}

struct Gate {
    /// Each secret in each of its forms.
    forms: Vec<Watched>,
    searcher: Option<AhoCorasick>,
}

impl Gate {
    const OPEN: Self = Self { forms: Vec::new(), searcher: None };

    fn watch(&mut self, secrets: Vec<Watched>) -> Result<(), BuildError> {
        if secrets.is_empty() {
            return Ok(());
        }
        for Watched { name, text } in secrets {
            let named = |text| Watched { name: name.clone(), text };
            self.forms.extend(forms(&text).into_iter().map(named));
        }
        self.forms.arrange();
        self.forms.dedup();
        let texts = self.forms.iter().map(|form| &form.text);
        let searcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(texts);
        self.searcher = Some(searcher?);
        Ok(())
    }

    fn masked<'t>(&self, text: &'t str) -> Cow<'t, str> {
        match &self.searcher {
            Some(searcher) if searcher.is_match(text) => {
                searcher.replace_all(text, &vec![MASK; self.forms.len()]).into()
            }
            _ => text.into(),
        }
    }

    /// The name of a secret that `new` holds. One that the user had put in that file does not count.
    fn added(&self, new: &[u8], old: impl FnOnce() -> Vec<u8>) -> Option<&str> {
        let searcher = self.searcher.as_ref()?;
        let found_in = |bytes: &[u8]| -> SortedSet<usize> {
            searcher.find_iter(bytes).map(|found| found.pattern().as_usize()).collect()
        };
        let found = found_in(new);
        if found.is_empty() {
            return None;
        }
        let first = *found.difference(&found_in(&old())).next()?;
        Some(&self.forms[first].name)
    }
}

/// A text as it is, as JSON and YAML quote it, and in base64 at each alignment.
fn forms(text: &str) -> Vec<String> {
    /// A shorter piece of base64 turns up by chance.
    const SHORTEST_ENCODED: usize = 8;
    let quoted = serde_json::Value::from(text).to_string();
    let mut forms = vec![text.to_owned(), quoted[1..quoted.len() - 1].to_owned()];
    for skipped in 0..3 {
        let bytes = text.as_bytes().get(skipped..).unwrap_or_default();
        let encoded = BASE64_STANDARD_NO_PAD.encode(&bytes[..bytes.len() / 3 * 3]);
        if encoded.len() >= SHORTEST_ENCODED {
            forms.push(encoded);
        }
    }
    forms.retain(|form| !form.is_empty());
    forms
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECRET: &str = "Zx81\"kq7w9p";

    fn gate() -> Gate {
        let mut gate = Gate::OPEN;
        gate.watch(vec![Watched { name: "var.a".into(), text: SECRET.into() }]).unwrap();
        gate
    }

    #[test]
    fn each_form_is_masked() {
        assert_eq!(gate().masked(r#"a Zx81"kq7w9p "Zx81\"kq7w9p""#), r#"a *** "***""#);
        for start in ["", "a", "ab"] {
            let encoded = BASE64_STANDARD_NO_PAD.encode(format!("{start}{SECRET}z"));
            assert!(gate().masked(&encoded).contains(MASK), "{start}");
        }
        assert_eq!(gate().masked("Zx81"), "Zx81");
    }

    #[test]
    fn a_file_may_keep_a_secret_but_not_gain_one() {
        assert_eq!(gate().added(SECRET.as_bytes(), Vec::new), Some("var.a"));
        assert_eq!(gate().added(SECRET.as_bytes(), || SECRET.into()), None);
        assert_eq!(gate().added(b"plain", Vec::new), None);
    }
}
