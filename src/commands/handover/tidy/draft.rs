//! The change that a tidy makes to the repository, and what it says of it. Files are known by their
//! places, since roots share them.

use std::fs;

use anyhow::{Context, Result};

use crate::base::sorted::{SortedMap, SortedSet};
use crate::commands::console;
use crate::project::git::Checkout;

pub struct Draft {
    /// `None` deletes the file.
    pub files: SortedMap<String, Option<String>>,
    tracked: SortedSet<String>,
    uncommitted: SortedSet<String>,
    /// By a file or folder: the names of what goes from it.
    removed: SortedMap<String, SortedSet<String>>,
    /// By a file or folder and a cause: the names of what stays there though it is dead.
    left: SortedMap<(String, String), SortedSet<String>>,
    remarks: Vec<String>,
}

impl Draft {
    pub fn new(checkout: &Checkout) -> Result<Self> {
        let top = std::slice::from_ref(&checkout.top);
        Ok(Self {
            files: SortedMap::new(),
            tracked: checkout.tracked(top)?.into_iter().collect(),
            uncommitted: checkout.uncommitted(top)?.into_iter().map(|it| it.file).collect(),
            removed: SortedMap::new(),
            left: SortedMap::new(),
            remarks: Vec::new(),
        })
    }

    pub fn is_tracked(&self, place: &str) -> bool {
        self.tracked.contains(place)
    }

    /// Whether git could bring the file back as it is.
    pub fn is_committed(&self, place: &str) -> bool {
        self.is_tracked(place) && !self.uncommitted.contains(place)
    }

    pub fn tracked_below(&self, folder: &str) -> impl Iterator<Item = &String> {
        let start = format!("{folder}/");
        self.tracked.starting_at(&start).take_while(move |place| place.starts_with(&start))
    }

    /// A file's text as it will be. One that is deleted is empty.
    pub fn text(&self, place: &str) -> Result<String> {
        match self.files.get(place) {
            Some(new) => Ok(new.clone().unwrap_or_default()),
            None => fs::read_to_string(place)
                .with_context(|| format!("cannot read `{}`", console::shown(place))),
        }
    }

    pub fn set(&mut self, place: &str, text: String) {
        self.files.insert(place.to_owned(), Some(text));
    }

    pub fn delete(&mut self, place: &str) {
        self.files.insert(place.to_owned(), None);
    }

    pub fn deletes(&self, place: &str) -> bool {
        self.files.get(place) == Some(&None)
    }

    pub fn note_removed(&mut self, place: &str, name: String) {
        self.removed.entry(place.to_owned()).or_default().insert(name);
    }

    pub fn note_left(&mut self, place: &str, name: String, cause: &str) {
        self.left.entry((place.to_owned(), cause.to_owned())).or_default().insert(name);
    }

    /// Whether a cause has been given for leaving this name in any file.
    pub fn explains(&self, name: &str) -> bool {
        self.left.values().any(|names| names.contains(name))
    }

    pub fn remark(&mut self, line: String) {
        self.remarks.push(line);
    }

    /// What changes. They name no value.
    pub fn done_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (place, names) in &self.removed {
            lines.push(format!("removes from {}: {}", console::shown(place), listed(names)));
        }
        lines.extend_from_slice(&self.remarks);
        for (place, _) in self.files.iter().filter(|(_, new)| new.is_none()) {
            lines.push(format!("deletes {}", console::shown(place)));
        }
        lines
    }

    pub fn left_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for ((place, cause), names) in &self.left {
            lines.push(format!("{} in {}: {cause}", listed(names), console::shown(place)));
        }
        lines
    }
}

fn listed(names: &SortedSet<String>) -> String {
    names.iter().map(String::as_str).collect::<Vec<_>>().join(", ")
}
