//! The labels of the charts of objects. The lock remembers each, so that none changes with what its
//! chart holds.

use super::labels::{LONGEST_STEM, Taken};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::history::{GivenNames, Naming};
use crate::convert::plan::Cluster;

pub struct ChartLabels {
    taken: Taken,
    naming: Naming,
    /// By what each chart is for.
    pub given: SortedMap<String, String>,
}

/// Whether a release must leave this name to the main chart.
pub fn is_main_chart(names: &GivenNames, name: &str) -> bool {
    names.is_original() || names.applications.get(&objects_of(name)).is_some_and(|it| it == name)
}

fn objects_of(name: &str) -> String {
    format!("objects of {name}")
}

fn needs_of(release: &str) -> String {
    format!("needs of {release}")
}

fn namespaces_of(release: &str) -> String {
    format!("namespaces of {release}")
}

impl ChartLabels {
    pub fn new(taken: Taken, names: &GivenNames) -> Self {
        Self { taken, naming: names.naming, given: names.applications.clone() }
    }

    /// Whether a release's Namespaces are in the chart that all releases share, if that is settled.
    pub fn shares_namespaces(&self, release: &str, cluster: &Cluster) -> Option<bool> {
        if self.given.contains_key(&namespaces_of(release)) {
            return Some(true);
        }
        let has_own = self.given.contains_key(&(needs_of(release) + &cluster.suffix()));
        (has_own || self.naming == Naming::Original).then_some(false)
    }

    /// The chart of the Namespaces that these releases need.
    pub fn namespaces(&mut self, name: &str, releases: &[&str], cluster: &Cluster) -> String {
        let stem = with_word(name, "namespaces", cluster);
        let label = self.label(&format!("namespaces in {name}"), &stem, cluster);
        for release in releases {
            self.given.insert(namespaces_of(release), label.clone());
        }
        label
    }

    /// The chart of what a release needs, which is of these kinds.
    pub fn before(&mut self, release: &str, kinds: &SortedSet<&str>, cluster: &Cluster) -> String {
        if self.naming == Naming::Original {
            return self.taken.unique(&format!("before-{release}"), cluster);
        }
        let word = match kinds.first() {
            Some(only) if kinds.len() == 1 => plural(only),
            _ => "prerequisites".to_owned(),
        };
        let stem = release.strip_suffix(&cluster.suffix()).unwrap_or(release);
        self.label(&needs_of(release), &with_word(stem, &word, cluster), cluster)
    }

    /// The main chart, or that of a module call.
    pub fn objects(&mut self, name: &str, cluster: &Cluster) -> String {
        if self.naming == Naming::Original {
            return self.taken.unique(name, cluster);
        }
        let is_free = self.taken.is_free(&format!("{name}{}", cluster.suffix()));
        // A later round of handover numbers its chart.
        let is_later = self.given.contains_key(&(objects_of(name) + &cluster.suffix()));
        let stem =
            if is_free || is_later { name.to_owned() } else { with_word(name, "objects", cluster) };
        self.label(&objects_of(name), &stem, cluster)
    }

    fn label(&mut self, purpose: &str, stem: &str, cluster: &Cluster) -> String {
        let purpose = format!("{purpose}{}", cluster.suffix());
        let label = match self.given.get(&purpose) {
            Some(label) if self.taken.claim(label) => label.clone(),
            _ => self.taken.unique(stem, cluster),
        };
        self.given.insert(purpose, label.clone());
        label
    }
}

/// A name that is too long loses its own end, and not the word that says what the chart holds.
fn with_word(name: &str, word: &str, cluster: &Cluster) -> String {
    /// However long the word is.
    const SHORTEST: usize = 20;
    let room = LONGEST_STEM.saturating_sub(cluster.suffix().len() + word.len() + 1).max(SHORTEST);
    format!("{}-{word}", name[..name.floor_char_boundary(room)].trim_end_matches(['-', '.']))
}

fn plural(kind: &str) -> String {
    let word = crate::base::label::dns_label(kind);
    match word.strip_suffix('y') {
        _ if kind == "CustomResourceDefinition" => "crds".to_owned(),
        Some(stem) if !stem.ends_with('a') => format!("{stem}ies"),
        _ if word.ends_with('s') => format!("{word}es"),
        _ => format!("{word}s"),
    }
}
