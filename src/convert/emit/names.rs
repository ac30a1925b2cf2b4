//! File names that are safe on every system, and distinct even where case is ignored.

use std::collections::BTreeSet;

const LONGEST_STEM: usize = 100;
/// Windows has devices of these names in every folder.
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "com1", "lpt1"];

/// Helm passes over a template whose name starts with `_` or `.`.
pub fn safe_stem(text: &str) -> String {
    let safe: String = text
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' })
        .take(LONGEST_STEM)
        .collect();
    match safe.trim_start_matches(['_', '-']) {
        "" => "unnamed".to_owned(),
        stem if DEVICES.iter().any(|device| device.eq_ignore_ascii_case(stem)) => {
            format!("{stem}-")
        }
        stem => stem.to_owned(),
    }
}

#[derive(Default)]
pub struct Names(BTreeSet<String>);

impl Names {
    /// `stem`, or if that is taken, `stem` with a checksum of `identity`, which nothing else changes.
    pub fn claim(&mut self, stem: &str, identity: &str) -> String {
        let mut name = stem.to_owned();
        while !self.0.insert(name.to_ascii_lowercase()) {
            name = format!("{name}-{:06x}", crc32fast::hash(identity.as_bytes()) >> 8);
        }
        name
    }
}
