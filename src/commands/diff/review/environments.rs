//! Tells once what happens alike in several environments.

use std::hash::Hash;

use indexmap::IndexMap;

use super::compare::{Action, Change, Review, Risk};
use super::fields;
use crate::base::sorted::SortedMap;

impl Review {
    pub(super) fn shared_dangers(&self) -> Vec<(String, (Risk, &str))> {
        self.shared(self.dangerous.iter().map(|it| (&*it.subject, (it.risk, &*it.detail))))
    }

    pub(super) fn shared_restarts(&self) -> Vec<String> {
        let shared = self.shared(self.restarts.iter().map(|title| (&**title, ())));
        shared.into_iter().map(|(title, ())| title).collect()
    }

    /// Each with the lines of its diff.
    pub(super) fn shared_changes(&self, action: Action) -> Vec<(String, Vec<String>)> {
        self.shared(self.with_action(action).map(|it| (&*it.title, fields::lines(it))))
    }

    /// Joins the entries that say the same of one object, under a title such as
    /// `Deployment web/api [dev, prod]`.
    fn shared<'a, T: Hash + Eq>(
        &'a self,
        entries: impl Iterator<Item = (&'a str, T)>,
    ) -> Vec<(String, T)> {
        let changes: SortedMap<&str, &Change> =
            self.changes.iter().map(|change| (&*change.title, change)).collect();
        let mut alike: IndexMap<([&str; 2], T), Vec<&str>> = IndexMap::new();
        for (title, said) in entries {
            let environment = changes.get(title).and_then(|change| change.environment.as_deref());
            let around = environment.and_then(|name| title.split_once(&format!(" [{name}]")));
            let around = around.map_or([title, ""], <[&str; 2]>::from);
            alike.entry((around, said)).or_default().extend(environment);
        }
        let titled = alike.into_iter().map(|(([start, end], said), environments)| {
            if environments.is_empty() {
                (start.to_owned(), said)
            } else {
                (format!("{start} [{}]{end}", environments.join(", ")), said)
            }
        });
        titled.collect()
    }
}
