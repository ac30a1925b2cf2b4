//! What is known of each release's chart, and whether that lets the release move.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::sorted::{Arrange, SortedSet};
use crate::base::words::counted;
use crate::convert::inspection::{End, Facts, Finding, Inspections, Readings, Risk, Subject};
use crate::convert::kubernetes::GroupKind;
use crate::convert::plan::{ApplicationSettings, Block, Cluster, EnvironmentId, Member, Settings};
use crate::convert::providers::Keep;
use crate::convert::providers::release::{Chart, Release};
use crate::terraform::address::Address;

/// One instance of a release.
#[derive(Debug, Clone)]
pub struct ReleaseChart {
    pub environment: EnvironmentId,
    pub address: Address,
    pub subject: Subject,
    pub sight: Sight,
    pub facts: Facts,
    /// Whether others install all that is in its `crds/`, so that its Application must not.
    pub leaves_crds: bool,
    /// The keys of `applications` that can name it, the most particular first.
    pub keys: Vec<String>,
    /// What those tables say together.
    pub settings: ApplicationSettings,
}

/// Where the facts are from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Sight {
    Inspected,
    /// Inspected at this other version.
    Stale(String),
    /// From the text of a local chart.
    Read,
    Unseen,
}

impl ReleaseChart {
    pub(super) fn new(
        environment: EnvironmentId,
        address: Address,
        subject: Subject,
        cluster: &Cluster,
        saved: &Inspections,
        readings: &mut Readings,
        settings: &Settings,
    ) -> Self {
        let release = &subject.release;
        let key = &subject.key;
        let (sight, mut facts) = match (saved.find(&subject.chart, key), &release.chart) {
            (Some(saved), _) if saved.version == subject.version => {
                (Sight::Inspected, saved.facts.clone())
            }
            (Some(saved), _) => (Sight::Stale(saved.version.clone()), saved.facts.clone()),
            (None, Chart::Local(chart)) => (Sight::Read, readings.facts(chart, key)),
            (None, Chart::Remote { .. }) => (Sight::Unseen, Facts::default()),
        };
        // What the text of a changed chart shows counts at once.
        if let (Sight::Stale(_), Chart::Local(chart)) = (&sight, &release.chart) {
            facts.findings.extend(readings.facts(chart, key).findings);
            facts.findings.arrange();
            facts
                .findings
                .dedup_by(|a, b| (a.risk, &a.kind, &a.name) == (b.risk, &b.kind, &b.name));
        }
        if release.skip_crds.as_bool() == Some(true) {
            facts.definitions.retain(|definition| !definition.in_crds_folder);
        }
        if release.skips_hooks {
            facts.findings.extend(facts.if_hooks_are_off.clone());
            facts.findings.arrange();
        }
        let suffix = cluster.suffix();
        let mut keys = vec![address.to_string(), format!("{}-{}{suffix}", key.name, key.namespace)];
        if key.name != settings.name {
            keys.push(format!("{}{suffix}", key.name));
        }
        keys.push(address.block().to_string());
        let settings = ApplicationSettings::of(&keys, settings);
        Self { environment, address, subject, sight, facts, leaves_crds: false, keys, settings }
    }

    /// Why it must stay in Terraform, if it must.
    pub(super) fn keep(&self) -> Option<Keep> {
        let accepted = &self.settings.accept;
        let grave = self.facts.findings.iter().filter(|it| it.risk.end() == End::Kept);
        let open: Vec<&Finding> = grave.filter(|it| !accepted.contains(&it.risk)).collect();
        let first = open.first()?;
        let mut cause = format!("its chart's {first}");
        let mut risks = SortedSet::from([first.risk]);
        for other in &open[1..] {
            if risks.insert(other.risk) {
                cause = format!("{cause}; and {other}");
            }
        }
        if open.len() > risks.len() {
            cause = format!(
                "{cause}; and so with {}",
                counted(open.len() - risks.len(), "more object")
            );
        }
        let all: SortedSet<_> = risks.iter().chain(accepted).collect();
        let all: Vec<String> = all.iter().map(|risk| format!("\"{risk}\"")).collect();
        let way_forward = format!(
            "{}, and convert with --inspect; or put `accept = [{}]` under `[applications.{}]` in tf2argo.toml",
            first.risk.way_forward(),
            all.join(", "),
            toml_edit::Key::new(self.address.block().as_str()),
        );
        Some(Keep::new(cause, way_forward))
    }

    pub(super) fn staleness(&self) -> Option<Diagnostic> {
        let Sight::Stale(version) = &self.sight else { return None };
        let Subject { chart, version: now, .. } = &self.subject;
        let message = match self.subject.release.chart {
            Chart::Local(_) => format!("the chart {chart} has changed since it was inspected"),
            Chart::Remote { .. } => {
                format!("the chart {chart} was inspected at version {version}, and is now at {now}")
            }
        };
        let warning = Diagnostic::warning(
            Code::StaleInspection,
            format!("{message}, so the findings are stale"),
        );
        Some(warning.hint("convert with --inspect"))
    }

    /// For a release that moves.
    pub(super) fn warnings(&self) -> Vec<Diagnostic> {
        let is_accepted = |risk: Risk| self.settings.accept.contains(&risk);
        let mut warnings = Vec::new();
        for finding in
            self.facts.findings.iter().filter(|it| it.risk.is_warning() && !is_accepted(it.risk))
        {
            let warning =
                Diagnostic::warning(Code::ChartBehaviour, format!("its chart's {finding}"));
            warnings.push(warning.hint(finding.risk.way_forward()));
        }
        for finding in self.facts.suspicions.iter().filter(|it| !is_accepted(it.risk)) {
            let message = format!("by the text of its chart, it may be that {finding}");
            let warning = Diagnostic::warning(Code::ChartBehaviour, message);
            warnings.push(
                warning.hint("convert with --inspect, which renders the chart and settles it"),
            );
        }
        warnings
    }
}

impl Block {
    pub fn chart_of(&self, instance: &Member) -> Option<&ReleaseChart> {
        self.charts.iter().find(|chart| {
            chart.environment == instance.environment && chart.address == instance.address
        })
    }
}

/// Gives a release the kinds that its instances are known to define and use. The table of
/// well-known charts still holds for one with no CRD, whose operator may install them.
pub(super) fn inform(release: &mut Release, charts: &[&ReleaseChart]) {
    let is_rendered = |chart: &&ReleaseChart| {
        chart.sight == Sight::Inspected && !chart.facts.definitions.is_empty()
    };
    if !charts.is_empty() && charts.iter().all(is_rendered) {
        release.brings.clear();
    }
    for chart in charts {
        for definition in &chart.facts.definitions {
            let kind = definition.defines();
            if chart.leaves_crds && definition.in_crds_folder {
                release.brings.retain(|brought| *brought != kind);
                release.uses.push(kind);
            } else if chart.sight != Sight::Read {
                release.brings.push(kind);
            }
        }
        for kind in &chart.facts.custom_kinds {
            release.uses.push(GroupKind::parse(kind));
        }
        release.intercepts.extend(chart.facts.webhooks.iter().cloned());
    }
}
