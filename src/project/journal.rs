//! What an unfinished run may have put in place, so that the next does not take it for a hand edit.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::changes::read_own;
use super::lock::is_inner;
use crate::base::sorted::SortedMap;

/// It exists only while a run writes, or after one was killed.
pub const WORK_FOLDER: &str = ".tf2argo-writing";
pub const JOURNAL_FILE: &str = ".tf2argo-writing/journal.json";

/// The hashes that each path may have.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Journal(pub SortedMap<String, Vec<String>>);

impl Journal {
    pub fn read(out: &str) -> Result<Self> {
        // A power cut can leave it empty.
        let Some(text) = read_own(out, JOURNAL_FILE)?.filter(|text| !text.is_empty()) else {
            return Ok(Self::default());
        };
        let mut journal: Self = serde_json::from_str(&text)
            .with_context(|| format!("`{out}/{JOURNAL_FILE}` is damaged; delete it"))?;
        journal.0.retain(|path, _| is_inner(path));
        Ok(journal)
    }

    pub fn note(&mut self, path: &str, hash: String) {
        let hashes = self.0.entry(path.to_owned()).or_default();
        if !hashes.contains(&hash) {
            hashes.reserve_exact(1);
            hashes.push(hash);
        }
    }
}
