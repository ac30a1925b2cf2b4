//! File names that are safe on every system, and distinct even where case is ignored.

use crate::base::sorted::SortedSet;

const LONGEST_STEM: usize = 100;
/// Windows has devices of these names in every folder.
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "com1", "lpt1"];

/// Helm passes over a template whose name starts with `_` or `.`.
pub fn safe_stem(text: &str) -> String {
    let mut safe = String::with_capacity(text.len().min(LONGEST_STEM));
    for c in text.chars().take(LONGEST_STEM) {
        safe.push(if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' });
    }
    match safe.trim_start_matches(['_', '-']) {
        "" => "unnamed".to_owned(),
        stem if DEVICES.iter().any(|device| device.eq_ignore_ascii_case(stem)) => {
            format!("{stem}-")
        }
        stem => stem.to_owned(),
    }
}

#[derive(Default)]
pub struct Names(SortedSet<String>);

impl Names {
    /// The first of the stems that is free, or else the first with a number.
    pub fn claim_first(&mut self, stems: &[String]) -> String {
        let first = stems.first().cloned().unwrap_or_default();
        let numbered = (2..=self.0.len() + 2).map(|number| format!("{first}-{number}"));
        let mut names = stems.iter().cloned().chain(numbered);
        names.find(|name| self.0.insert(name.to_ascii_lowercase())).unwrap_or_default()
    }
}
