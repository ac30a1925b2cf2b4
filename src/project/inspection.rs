//! What `convert` learns on its way and saves in the output: how Argo CD is installed, and with
//! `--inspect` what each release's chart holds.

use anyhow::Result;

use super::Project;
use super::helm::{Helm, RENDERINGS};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::parallel;
use crate::convert::Conversion;
use crate::convert::argocd::Version;
use crate::convert::inspection::{Facts, Inspected, Inspection, Inspections};
use crate::convert::plan::Plan;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// It uses the findings that were saved.
    Offline,
    /// It renders each release's chart with Helm.
    IntoCharts,
}

impl Project {
    /// Converts, and converts again if that taught it something.
    pub fn convert_and_learn(&mut self, depth: Depth) -> Result<Conversion> {
        let mut conversion = self.convert();
        if conversion.is_aborted {
            return Ok(conversion);
        }
        let mut has_learnt = self.follow_own_argocd(&conversion.plan);
        let mut warnings = Vec::new();
        if depth == Depth::IntoCharts {
            self.settings.inspected = Inspected::Fresh(inspect(&conversion.plan, &mut warnings)?);
            has_learnt = true;
        }
        if has_learnt {
            conversion = self.convert();
        }
        conversion
            .diagnostics
            .extend(warnings.into_iter().filter_map(|it| self.unless_allowed(it)));
        Ok(conversion)
    }

    /// Only a new folder takes its settings from Argo CD's release: an older one may be live.
    /// Says whether any changed.
    fn follow_own_argocd(&mut self, plan: &Plan) -> bool {
        if !self.lock.files.is_empty() {
            return false;
        }
        let mut has_changed = false;
        let mut namespaces = plan.own_argocd().map(|(_, release)| &release.namespace);
        if let Some(Some(namespace)) = namespaces.next()
            && namespaces.all(|other| other.as_ref() == Some(namespace))
            && self.wanted.argocd_namespace.is_none()
            && *namespace != self.settings.argocd_namespace
        {
            self.wanted.argocd_namespace = Some(namespace.clone());
            self.settings.argocd_namespace.clone_from(namespace);
            has_changed = true;
        }
        if let Some(version) = plan.own_argocd().filter_map(|(_, release)| release.version()).min()
            && self.wanted.argocd_version.is_none()
            && version < Version::DEFAULT
        {
            self.wanted.argocd_version = Some(version.to_string());
            self.settings.argocd_version = version;
            has_changed = true;
        }
        has_changed
    }
}

/// Of a release that cannot be seen into, or that was handed over, the earlier findings stay.
fn inspect(plan: &Plan, warnings: &mut Vec<Diagnostic>) -> Result<Inspections> {
    let charts: Vec<_> = plan
        .blocks
        .iter()
        .flat_map(|block| block.charts.iter().map(move |chart| (block, chart)))
        .collect();
    if charts.is_empty() {
        return Ok(plan.inspections.clone());
    }
    let helm = Helm::find()?;
    let trials: Vec<_> = charts.iter().map(|(_, chart)| chart.subject.trial()).collect();
    let results = parallel::map(&trials, RENDERINGS, |trial| {
        let Some(trial) = trial else {
            return Ok(Err("its repository, name or version is not known".to_owned()));
        };
        let facts = helm.try_out(trial).map(|renderings| Facts::of(&renderings, &trial.namespace));
        Ok(facts.map_err(|error| format!("{error:#}")))
    })?;
    let mut fresh = Vec::new();
    for ((block, chart), result) in charts.into_iter().zip(results) {
        let subject = &chart.subject;
        match result {
            Ok(facts) => fresh.push(Inspection {
                chart: subject.chart.clone(),
                version: subject.version.clone(),
                release: subject.key.clone(),
                address: subject.address.clone(),
                facts,
            }),
            Err(reason) => {
                let warning = Diagnostic::warning(
                    Code::NotInspected,
                    format!("cannot look into its chart: {reason}"),
                );
                let hint = "log Helm in to the repository if it is private; `tf2argo verify` looks \
                            into the chart too, with the live values";
                warnings.push(warning.at(block.header).within(&chart.address).hint(hint));
            }
        }
    }
    Ok(fresh.into_iter().chain(plan.inspections.iter().cloned()).collect())
}
