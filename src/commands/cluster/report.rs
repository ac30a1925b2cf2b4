//! A survey as text and as JSON.

use std::fmt;

use serde_json::{Value as Json, json};

use super::fix::{Fix, Protection};
use super::forecast::Outcome;
use super::survey::{Child, Finding, Gap};
use crate::base::sorted::SortedMap;
use crate::convert::argocd::annotation;
use crate::convert::inspection::Risk;

impl Outcome {
    fn word(self) -> &'static str {
        match self {
            Self::Unchanged => "unchanged",
            Self::Create => "create",
            Self::Change => "change",
            Self::Pending => "pending",
            Self::Failed => "failed",
        }
    }

    fn after_count(self) -> &'static str {
        match self {
            Self::Create => "to create",
            Self::Change => "to change",
            _ => self.word(),
        }
    }
}

/// Such as "3 unchanged, 1 to change".
pub fn tally<'a>(children: impl IntoIterator<Item = &'a Child>) -> String {
    let mut counts = SortedMap::<_, usize>::new();
    for finding in children.into_iter().flat_map(|child| &child.findings) {
        *counts.entry(finding.forecast.outcome).or_default() += 1;
    }
    let parts = counts.iter().map(|(outcome, count)| format!("{count} {}", outcome.after_count()));
    if counts.is_empty() { "no objects".to_owned() } else { parts.collect::<Vec<_>>().join(", ") }
}

/// What `verify --fix` would write. Empty if there is nothing.
pub fn advice(fixes: &[Fix], protection: Protection) -> String {
    if fixes.is_empty() {
        return String::new();
    }
    let settings: String = fixes.iter().map(Fix::to_string).collect();
    let flags = match protection {
        Protection::OfGenerated => "--fix",
        Protection::OfAll => "--fix --keep-live",
    };
    format!(
        "\nThese settings keep a sync from failing, or from overwriting what is live.\n`tf2argo verify \
         {flags}` writes them to tf2argo.toml, or after a handover to the Application's file.\n{settings}"
    )
}

/// How to go on in spite of a danger.
pub fn acceptance(risk: Risk, application: &str) -> String {
    format!(
        "{}; or put `accept = [\"{risk}\"]` under `[applications.{}]` in tf2argo.toml, or after a \
         handover give the Application the annotation `{}: {risk}`",
        risk.way_forward(),
        toml_edit::Key::new(application),
        annotation::ACCEPT
    )
}

pub const MANAGED_NAMESPACE: &str = "`managedNamespaceMetadata` makes Argo CD apply the Namespace, which can strip its other labels";

impl Child {
    /// Whether a sync is known to leave everything as it is, or it was skipped.
    pub fn is_quiet(&self) -> bool {
        !matches!(self.gap, Some(Gap::Unrendered(_))) && self.findings.iter().all(Finding::is_quiet)
    }

    fn write_risks(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for finding in &self.risks.dangers {
            writeln!(f, "  {:<9} {finding}", "danger")?;
            writeln!(f, "              {}", acceptance(finding.risk, self.application.name()))?;
        }
        if self.application.manages_namespace() {
            writeln!(f, "  {:<9} {MANAGED_NAMESPACE}", "danger")?;
        }
        for finding in self.unreported_repairs() {
            writeln!(f, "  {:<9} {finding}", "fix")?;
        }
        for finding in &self.risks.warnings {
            writeln!(f, "  {:<9} {finding}", "warning")?;
        }
        Ok(())
    }

    pub fn to_json(&self) -> Json {
        let (status, reason) = match &self.gap {
            None => ("compared", None),
            Some(Gap::Skipped(reason)) => ("skipped", Some(reason)),
            Some(Gap::Unrendered(reason)) => ("failed", Some(reason)),
        };
        json!({
            "name": self.application.name(),
            "wave": self.application.wave(),
            "status": status,
            "reason": reason,
            "hooks": self.hooks.iter().map(ToString::to_string).collect::<Vec<_>>(),
            "objects": self.findings.iter().map(Finding::to_json).collect::<Vec<_>>(),
            "dangers": self.risks.dangers,
            "repairs": self.risks.repairs,
            "warnings": self.risks.warnings,
            "manages_namespace": self.application.manages_namespace(),
        })
    }
}

/// With `{:#}` it lists the unchanged objects too.
impl fmt::Display for Child {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (wave {}): ", self.application.name(), self.application.wave())?;
        match &self.gap {
            Some(Gap::Skipped(reason)) => writeln!(f, "skipped: {reason}")?,
            Some(Gap::Unrendered(reason)) => writeln!(f, "does not render: {reason}")?,
            None => writeln!(f, "{}", tally([self]))?,
        }
        let lists_all = f.alternate();
        for finding in &self.findings {
            if lists_all || !finding.is_quiet() || !finding.forecast.warnings.is_empty() {
                write!(f, "{finding}")?;
            }
        }
        self.write_risks(f)?;
        if lists_all {
            for hook in &self.hooks {
                writeln!(f, "  {:<9} {hook}", "hook")?;
            }
        }
        Ok(())
    }
}

impl Finding {
    fn to_json(&self) -> Json {
        let identity = &self.identity;
        let mut described = json!({
            "api_version": self.wanted["apiVersion"],
            "kind": identity.kind.kind,
            "namespace": identity.namespace,
            "name": identity.name,
            "wave": self.wave,
            "generated": self.generated.iter().map(|field| &field.path).collect::<Vec<_>>(),
        });
        if let (Json::Object(all), Json::Object(more)) = (&mut described, json!(self.forecast)) {
            all.extend(more);
        }
        described
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let forecast = &self.forecast;
        writeln!(f, "  {:<9} {}", forecast.outcome.word(), self.identity)?;
        let generated = self.generated.iter().map(|field| {
            format!("{}: the chart generates it anew each time it is rendered", field.path)
        });
        (forecast.reason.iter().cloned())
            .chain(forecast.changes.iter().map(ToString::to_string))
            .chain(generated)
            .chain(forecast.warnings.iter().map(|warning| format!("warning: {warning}")))
            .try_for_each(|line| writeln!(f, "              {line}"))
    }
}
