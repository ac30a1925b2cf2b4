//! Addresses as users write them, in settings and in Terraform.

use std::fmt;

/// Names resources, and the modules and blocks that hold them. `*` matches any text.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct AddressPattern(String);

impl AddressPattern {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// The pattern that names the whole block of each instance that this one names.
    pub fn of_blocks(&self) -> Self {
        Self(without_keys(&self.0))
    }

    /// Takes text, since a diagnostic's address may be that of a variable or a local.
    pub fn names(&self, address: &str) -> bool {
        let Some((first, rest)) = self.0.split_once('*') else {
            return starts_with_steps(address, &self.0);
        };
        let Some(mut address) = address.strip_prefix(first) else { return false };
        let mut pieces: Vec<&str> = rest.split('*').collect();
        let last = pieces.pop().unwrap_or_default();
        for piece in pieces {
            let Some(at) = address.find(piece) else { return false };
            address = &address[at + piece.len()..];
        }
        last.is_empty()
            || address.match_indices(last).any(|(at, _)| starts_with_steps(&address[at..], last))
    }
}

impl fmt::Display for AddressPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn starts_with_steps(address: &str, start: &str) -> bool {
    address.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// A reference without what is in its brackets, which may be any expression:
/// `module.a[each.key].b.c[0]` as `module.a.b.c`.
pub fn without_keys(reference: &str) -> String {
    let mut plain = String::new();
    let mut depth = 0_usize;
    let mut is_quoted = false;
    let mut characters = reference.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' if is_quoted => _ = characters.next(),
            '"' if depth > 0 => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '[' => depth += 1,
            ']' => depth = depth.saturating_sub(1),
            _ if depth == 0 => plain.push(character),
            _ => {}
        }
    }
    plain
}
