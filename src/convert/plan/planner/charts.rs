//! Looks into the releases' charts, and settles who owns what two of them hold.

use super::Planner;
use crate::base::diagnostic::Diagnostic;
use crate::base::ids::{IdSlice, IdVec};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::inspection::{
    Facts, Finding, Inspection, Inspections, Readings, ReleaseKey, Risk, STAND_IN, Subject,
};
use crate::convert::kubernetes::{ClusterId, GroupKind, Identity};
use crate::convert::plan::pass::{Lowered, Pass};
use crate::convert::plan::{ReleaseChart, Status, charts};
use crate::convert::providers::Payload;
use crate::convert::providers::release::Release;
use crate::terraform::address::{Address, without_keys};
use crate::terraform::eval::{BlockId, Fate};
use crate::terraform::value::Value;

const CRD: (&str, &str) = ("apiextensions.k8s.io", "CustomResourceDefinition");

/// The titles of the objects that have an owner, by cluster.
type Owned = SortedMap<ClusterId, SortedSet<String>>;

impl Planner<'_, '_> {
    /// Keeps each release that Argo CD would run in a way that loses something.
    pub(super) fn look_into_charts(&mut self, given: &Pass, diagnostics: &mut Vec<Diagnostic>) {
        if !given.blocks.iter().flatten().any(|it| matches!(it.outcome, Ok(Payload::Release(_)))) {
            return;
        }
        let settings = self.input.settings;
        let mut readings = Readings::default();
        let mut owned = self.handed_over_objects();
        let mut charts: IdVec<BlockId, Vec<ReleaseChart>> =
            self.statuses.iter().map(|_| Vec::new()).collect();
        for (id, cluster) in
            self.clusters.iter_enumerated().filter(|(id, _)| !self.unplaced.contains(id))
        {
            for lowered in &given.blocks[id] {
                let place = ClusterId {
                    destination: cluster.destination().map(str::to_owned),
                    environment: self.variables.environments[lowered.environment].name.clone(),
                };
                match (&lowered.outcome, &lowered.address) {
                    (Ok(Payload::Release(release)), Some(address)) => {
                        let subject = Subject::new(address.to_string(), place, release);
                        let saved = &self.inspections;
                        charts[id].push(ReleaseChart::new(
                            lowered.environment,
                            address.clone(),
                            subject,
                            cluster,
                            saved,
                            &mut readings,
                            settings,
                        ));
                    }
                    (Ok(Payload::Object(object)), _) => {
                        if let Some(name) = object.name().and_then(Value::as_str) {
                            let namespace = object.namespace().and_then(Value::as_str);
                            owned.entry(place).or_default().insert(Facts::title(
                                &object.group_kind(),
                                namespace,
                                name,
                            ));
                        }
                    }
                    _ => {}
                }
            }
        }
        let order = self.in_order_of_creation(&charts);
        for id in &order {
            for chart in &mut charts[*id] {
                claim_templates(chart, &mut owned);
            }
        }
        for id in &order {
            for chart in &mut charts[*id] {
                claim_crds_folder(chart, &mut owned);
            }
        }
        for id in order {
            if !self.moves(id) {
                continue;
            }
            let header = self.outline.block(id).resource.header;
            for chart in &charts[id] {
                diagnostics
                    .extend(chart.staleness().map(|it| it.at(header).within(&chart.address)));
            }
            if let Some(keep) = charts[id].iter().find_map(ReleaseChart::keep) {
                self.statuses[id] = Status::Kept(keep);
            }
        }
        self.charts = charts;
    }

    /// Tells a release that moves what is known of its chart.
    pub(super) fn inform(&self, block: BlockId, lowered: &Lowered, release: &mut Release) {
        let is_own = |chart: &&ReleaseChart| {
            chart.environment == lowered.environment
                && lowered.address.as_ref().is_some_and(|it| it.stands_for(&chart.address))
        };
        charts::inform(release, &self.charts[block].iter().filter(is_own).collect::<Vec<_>>());
    }

    /// The findings that are still about something: a release here, or one that was handed over.
    pub(super) fn inspections_to_keep(&self) -> Inspections {
        let handed = self.input.history.carried.instances.iter().map(Address::as_str);
        let handed: SortedSet<&str> = handed.collect();
        // Of a block that has an error, nothing tells what it will install.
        let failed =
            self.outline.blocks().filter(|(id, _)| matches!(self.statuses[*id], Status::Failed(_)));
        let failed: SortedSet<&str> = failed.map(|(_, block)| block.address.as_str()).collect();
        let is_needed = |saved: &&Inspection| {
            let mut subjects = self.charts.iter().flatten().map(|chart| &chart.subject);
            subjects.any(|it| it.chart == saved.chart && it.key == saved.release)
                || handed.contains(saved.address.as_str())
                || failed.contains(without_keys(&saved.address).as_str())
        };
        self.inspections.iter().filter(is_needed).cloned().collect()
    }

    /// What the releases of earlier handovers hold.
    fn handed_over_objects(&self) -> Owned {
        let instances = &self.input.history.carried.instances;
        let handed: SortedSet<String> = instances.iter().map(ToString::to_string).collect();
        let mut owned = Owned::new();
        for saved in self.inspections.iter().filter(|saved| handed.contains(&saved.address)) {
            let titles = owned.entry(cluster_of(&saved.release)).or_default();
            titles.extend(saved.facts.definitions.iter().map(|it| crd_title(&it.name)));
        }
        owned
    }

    /// The releases, each after those that it depends on.
    fn in_order_of_creation(&self, charts: &IdSlice<BlockId, Vec<ReleaseChart>>) -> Vec<BlockId> {
        let mut order: Vec<BlockId> =
            self.statuses.keys().filter(|id| !charts[*id].is_empty()).collect();
        let graph = self
            .dependencies
            .order(&|id| if charts[id].is_empty() { Fate::Stays } else { Fate::Moves });
        let needs: SortedMap<_, _> = graph.needs.into_iter().collect();
        order.sort_by_cached_key(|id| {
            let mut earlier = SortedSet::new();
            // Only for a `crds/` folder does it matter who came first.
            let has_crds = charts[*id].iter().any(|chart| !chart.facts.definitions.is_empty());
            let mut queue = Vec::from_iter(has_crds.then_some(*id));
            while let Some(next) = queue.pop() {
                let direct =
                    needs.get(&next).into_iter().flat_map(|it| it.all_blocks(&graph.junctions));
                queue.extend(direct.filter(|it| earlier.insert(*it)));
            }
            (earlier.len(), self.outline.block(*id).address.clone())
        });
        order
    }
}

fn cluster_of(release: &ReleaseKey) -> ClusterId {
    ClusterId { destination: release.cluster.clone(), environment: release.environment.clone() }
}

fn crd_title(name: &str) -> String {
    Facts::title(&GroupKind::new(CRD.0, CRD.1), None, name)
}

fn shared(title: &str) -> Finding {
    let (kind, name) = title.split_once(' ').unwrap_or((title, ""));
    Finding::new(Risk::SharedObject, &Identity::new(GroupKind::parse(kind), None, name.to_owned()))
}

fn claim_templates(chart: &mut ReleaseChart, owned: &mut Owned) {
    let titles = owned.entry(cluster_of(&chart.subject.key)).or_default();
    let templated = chart.facts.definitions.iter().filter(|it| !it.in_crds_folder);
    let own = templated.map(|it| crd_title(&it.name)).chain(chart.facts.objects.iter().cloned());
    let mut taken = Vec::new();
    for title in own.filter(|title| !title.contains(STAND_IN)) {
        if !titles.insert(title.clone()) {
            taken.push(title);
        }
    }
    // Two instances with opposite conditions are never both there.
    if chart.subject.release.name.is_wholly_known() {
        chart.facts.findings.extend(taken.first().map(|title| shared(title)));
    }
}

/// Helm leaves a CRD that exists as it is. `skipCrds` does the same only if they all exist.
fn claim_crds_folder(chart: &mut ReleaseChart, owned: &mut Owned) {
    let titles = owned.entry(cluster_of(&chart.subject.key)).or_default();
    let in_folder = chart.facts.definitions.iter().filter(|it| it.in_crds_folder);
    let own: SortedSet<String> = in_folder.map(|it| crd_title(&it.name)).collect();
    if chart.settings.skip_crds == Some(true) {
        chart.leaves_crds = true;
        return;
    }
    let Some(taken) = own.iter().find(|title| titles.contains(*title)) else {
        titles.extend(own);
        return;
    };
    if own.is_subset(titles) {
        chart.leaves_crds = true;
    } else {
        chart.facts.findings.push(shared(taken));
        titles.extend(own);
    }
}
