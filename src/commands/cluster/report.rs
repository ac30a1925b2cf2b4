//! A survey as text and as JSON.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::{Value as Json, json};

use super::forecast::Outcome;
use super::survey::{Child, Finding, Gap};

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
    let mut counts = BTreeMap::<_, usize>::new();
    for finding in children.into_iter().flat_map(|child| &child.findings) {
        *counts.entry(finding.forecast.outcome).or_default() += 1;
    }
    let parts = counts.iter().map(|(outcome, count)| format!("{count} {}", outcome.after_count()));
    if counts.is_empty() { "no objects".to_owned() } else { parts.collect::<Vec<_>>().join(", ") }
}

/// How to keep a sync from restarting pods or overwriting Secrets. Empty if it would do neither.
pub fn advice<'a>(children: impl IntoIterator<Item = &'a Child>) -> String {
    let settings: String = children.into_iter().map(Child::protective_settings).collect();
    if settings.is_empty() {
        return settings;
    }
    format!(
        "\nA sync would restart or stop pods, or overwrite generated or secret data. Make the chart \
         render what is live,\nor keep the live values: add this to tf2argo.toml, run `tf2argo \
         convert`, commit and push.\nAfter a handover, give the Application in apps/templates/ the same \
         as `ignoreDifferences`,\nwith the sync option `RespectIgnoreDifferences=true`.\n{settings}"
    )
}

impl Child {
    /// Whether a sync is known to leave everything as it is, or it was skipped.
    pub fn is_quiet(&self) -> bool {
        !matches!(self.gap, Some(Gap::Unrendered(_))) && self.findings.iter().all(Finding::is_quiet)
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
