//! A Mermaid picture of the order of a sync, with what moved in it.

use super::compare::{Action, Change, Place};
use super::fields::shortened;
use super::snapshot::Snapshot;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::base::words::{counted, printable};
use crate::convert::emit::mermaid_text;
use crate::convert::kubernetes::Identity;

/// Past these a picture says nothing more, and Mermaid may refuse it.
const MOST_STAGES: usize = 12;
const MOST_WAVES: usize = 8;
const MOST_NAMES: usize = 3;
const WIDE_LABELS: &str = r#"%%{init: {"flowchart": {"wrappingWidth": 420}}}%%"#;

/// The Applications of each wave, in order.
#[derive(Debug)]
pub struct Order(Vec<Stage>);

#[derive(Debug, Default)]
struct Stage {
    wave: i64,
    /// The names of those in which nothing moved.
    still: Vec<String>,
    stirred: Vec<Stirred>,
}

#[derive(Debug)]
struct Stirred {
    name: String,
    /// What became of the Application itself.
    remark: Option<String>,
    waves: SortedMap<i64, Wave>,
}

#[derive(Debug, Default)]
struct Wave {
    objects: usize,
    arrivals: Vec<String>,
}

impl Order {
    /// `None` unless something moved, or a wave or an Application came or went.
    pub fn if_changed(old: &Snapshot, new: &Snapshot, changes: &[Change]) -> Option<Self> {
        let places = |snapshot: &Snapshot| -> SortedSet<(String, i64)> {
            snapshot.items.values().map(|item| (item.application.clone(), item.wave)).collect()
        };
        let any_moved =
            changes.iter().any(|it| it.action == Action::Changed && it.before != it.after);
        let is_same =
            !any_moved && old.applications == new.applications && places(old) == places(new);
        if is_same || new.applications.is_empty() {
            return None;
        }
        let mut waves: SortedMap<&str, SortedMap<i64, Wave>> = SortedMap::new();
        for item in new.items.values().filter(|item| item.body["kind"] != Identity::RELEASE_KIND) {
            waves.entry(&item.application).or_default().entry(item.wave).or_default().objects += 1;
        }
        for change in
            changes.iter().filter(|it| it.before != it.after && it.kind != Identity::RELEASE_KIND)
        {
            let Some(Place { application, wave }) = &change.after else { continue };
            let origin = match &change.before {
                None => "new".to_owned(),
                Some(was) if was.application == *application => format!("was wave {}", was.wave),
                Some(was) => format!("was in {}", was.application),
            };
            let arrival = format!("{} ({origin})", shortened(&change.title, 48));
            waves.entry(application).or_default().entry(*wave).or_default().arrivals.push(arrival);
        }
        let mut stages: SortedMap<i64, Stage> = SortedMap::new();
        for (name, &wave) in &new.applications {
            let stage = stages.entry(wave).or_insert_with(|| Stage { wave, ..Stage::default() });
            let remark = match old.applications.get(name) {
                None => Some("new".to_owned()),
                Some(was) => (*was != wave).then(|| format!("was wave {was}")),
            };
            let waves = waves.remove(name.as_str()).unwrap_or_default();
            if remark.is_none() && waves.values().all(|wave| wave.arrivals.is_empty()) {
                stage.still.push(name.clone());
            } else {
                stage.stirred.push(Stirred { name: name.clone(), remark, waves });
            }
        }
        Some(Self(stages.into_values().collect()))
    }

    pub fn mermaid(&self) -> String {
        let mut lines = vec![WIDE_LABELS.to_owned(), "flowchart TB".to_owned()];
        let mut earlier: Vec<String> = Vec::new();
        for (at, stage) in essentials(&self.0, MOST_STAGES, |it| !it.stirred.is_empty()).enumerate()
        {
            let mut nodes = Vec::new();
            for stirred in stage.stirred.iter().take(MOST_NAMES) {
                let id = format!("a{at}n{}", nodes.len());
                lines.extend(stirred.mermaid(&id, stage.wave));
                nodes.push(id);
            }
            let rest = stage.stirred.iter().skip(MOST_NAMES).map(|it| &it.name).chain(&stage.still);
            let rest: Vec<_> = rest.cloned().collect();
            if !rest.is_empty() {
                let heading = format!("Application wave {}", stage.wave);
                lines.push(format!("  a{at}[{}]", label(heading, &rest)));
                nodes.push(format!("a{at}"));
            }
            if !earlier.is_empty() {
                lines.push(format!("  {} --> {}", earlier.join(" & "), nodes.join(" & ")));
            }
            earlier = nodes;
        }
        lines.push("  classDef moved fill:#fff3c4,stroke:#9a6700,color:#1f2328".to_owned());
        lines.join("\n")
    }
}

impl Stirred {
    fn mermaid(&self, id: &str, wave: i64) -> Vec<String> {
        let remark = self.remark.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
        let title =
            label(format!("{}{remark}, Application wave {wave}", shortened(&self.name, 48)), &[]);
        if self.waves.is_empty() {
            return vec![format!("  {id}[{title}]:::moved")];
        }
        let mut lines = vec![format!("  subgraph {id}[{title}]"), "    direction LR".to_owned()];
        let waves: Vec<_> = self.waves.iter().collect();
        for (at, (number, wave)) in
            essentials(&waves, MOST_WAVES, |it| !it.1.arrivals.is_empty()).enumerate()
        {
            let heading = format!("wave {number}: {}", counted(wave.objects, "object"));
            let class = if wave.arrivals.is_empty() { "" } else { ":::moved" };
            let arrow = at.checked_sub(1).map(|it| format!("{id}w{it} --> ")).unwrap_or_default();
            lines.push(format!("    {arrow}{id}w{at}[{}]{class}", label(heading, &wave.arrivals)));
        }
        lines.push("  end".to_owned());
        lines
    }
}

/// All the items if they are few, else the first of those that changed.
fn essentials<T>(all: &[T], most: usize, changed: impl Fn(&T) -> bool) -> impl Iterator<Item = &T> {
    let takes_all = all.len() <= most || !all.iter().any(&changed);
    all.iter().filter(move |item| takes_all || changed(item)).take(most)
}

/// A quoted label.
fn label(heading: String, names: &[String]) -> String {
    let more = (names.len() > MOST_NAMES).then(|| format!("and {} more", names.len() - MOST_NAMES));
    let names = names.iter().take(MOST_NAMES).map(|name| shortened(name, 80));
    let escaped = |line: String| mermaid_text(&printable(&line));
    let lines = [heading].into_iter().chain(names).chain(more);
    let lines: Vec<_> = lines.map(escaped).collect();
    format!("\"{}\"", lines.join("<br>"))
}
