//! Reads a local chart once, however many releases use it.

use serde_json::Value as Json;

use super::reading::read_chart;
use super::{End, Facts, ReleaseKey, STAND_IN};
use crate::base::sorted::{Arrange, SortedMap, SortedSet};
use crate::convert::providers::release::LocalChart;

const NAME_MARK: &str = "tf2argo-release-name";
/// It starts as the other does, so that one search finds both.
const NAMESPACE_MARK: &str = "tf2argo-release-namespace";

/// By the path of each chart.
#[derive(Default)]
pub struct Readings(SortedMap<String, Reading>);

/// Of a release with marks for its name and its namespace.
struct Reading {
    facts: Facts,
    /// The names and namespaces in its objects that have a mark, and those that have none.
    marked: Vec<String>,
    plain: SortedSet<String>,
}

impl Readings {
    pub fn facts(&mut self, chart: &LocalChart, release: &ReleaseKey) -> Facts {
        let reading = self.0.entry(chart.path.clone()).or_insert_with(|| Reading::of(chart));
        let filled = |text: &str| {
            text.replace(NAMESPACE_MARK, &release.namespace).replace(NAME_MARK, &release.name)
        };
        // Where a chart also spells out this release's name, its objects refer to one another in
        // ways that the marks do not show.
        let mut facts = if reading.marked.iter().any(|name| reading.plain.contains(&filled(name))) {
            read_chart(chart, &release.name, &release.namespace).0
        } else {
            renamed(reading.facts.clone(), &filled)
        };
        // A name with an action in it is not the object's, and the text may hide the rest of a field.
        facts.objects.retain(|title| !title.contains(STAND_IN));
        facts.findings.retain(|it| it.risk.end() != End::Ignored || !it.name.contains(STAND_IN));
        facts
    }
}

impl Reading {
    fn of(chart: &LocalChart) -> Self {
        let (facts, manifests) = read_chart(chart, NAME_MARK, NAMESPACE_MARK);
        let mut names = SortedSet::new();
        for manifest in &manifests {
            gather_names(&manifest.body, &mut names);
        }
        let (marked, plain): (SortedSet<String>, _) =
            names.into_iter().partition(|name| name.contains(NAME_MARK));
        Self { facts, marked: marked.into_iter().collect(), plain }
    }
}

fn gather_names(value: &Json, names: &mut SortedSet<String>) {
    for (key, part) in value.as_object().into_iter().flatten() {
        match part.as_str() {
            Some(name) if key.to_ascii_lowercase().contains("name") => {
                names.insert(name.to_owned());
            }
            _ => gather_names(part, names),
        }
    }
    for item in value.as_array().into_iter().flatten() {
        gather_names(item, names);
    }
}

fn renamed(mut facts: Facts, filled: &dyn Fn(&str) -> String) -> Facts {
    let findings = facts.findings.iter_mut().chain(&mut facts.suspicions);
    for finding in findings.chain(&mut facts.if_hooks_are_off) {
        finding.name = filled(&finding.name);
    }
    for definition in &mut facts.definitions {
        definition.name = filled(&definition.name);
    }
    for names in [&mut facts.objects, &mut facts.selected_namespaces] {
        *names = names.iter().map(|name| filled(name)).collect();
    }
    facts.findings.arrange();
    facts.suspicions.arrange();
    facts
}
