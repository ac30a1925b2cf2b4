//! The settings that would make an Application's syncs harmless.

use std::fmt;

use serde_json::json;

use super::survey::Child;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::argocd::SyncOption;
use crate::convert::inspection::End;
use crate::convert::plan::IgnoreDifferences;

#[derive(Debug, Default)]
pub struct Fix {
    pub application: String,
    pub ignored: Vec<IgnoreDifferences>,
    pub applies_server_side: bool,
    pub skips_crds: bool,
    pub drops_namespace_metadata: bool,
}

/// Which changes to a live object a fix holds back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protection {
    /// Any other change may be meant, as in a pull request.
    OfGenerated,
    /// Also each that restarts pods or overwrites a Secret.
    OfAll,
}

impl Child {
    /// `None` if no setting would help.
    pub fn fix(&self, protection: Protection) -> Option<Fix> {
        let generates = self.findings.iter().any(|object| !object.generated.is_empty());
        let mut pointers: SortedMap<(&str, &str, &str), SortedSet<String>> = SortedMap::new();
        if generates || protection == Protection::OfAll {
            for object in &self.findings {
                let Some(hazard) = object.hazard().filter(|it| !it.pointers.is_empty()) else {
                    continue;
                };
                let identity = &object.identity;
                let key = (&*identity.kind.group, &*identity.kind.kind, &*identity.name);
                pointers.entry(key).or_default().extend(hazard.pointers);
            }
        }
        for finding in self.risks.repairs.iter().filter(|it| it.risk.end() == End::Ignored) {
            let key = (&*finding.group, &*finding.kind, &*finding.name);
            pointers.entry(key).or_default().extend(finding.fields.iter().cloned());
        }
        let application = self.application.name().to_owned();
        let ignored =
            pointers.into_iter().map(|((group, kind, name), pointers)| IgnoreDifferences {
                application: application.clone(),
                group: group.to_owned(),
                kind: kind.to_owned(),
                name: Some(name.to_owned()),
                json_pointers: pointers.into_iter().collect(),
            });
        let fix = Fix {
            ignored: ignored.collect(),
            applies_server_side: self
                .risks
                .repairs
                .iter()
                .any(|it| it.risk.end() == End::ServerSide),
            skips_crds: self.risks.should_skip_crds,
            drops_namespace_metadata: self.application.manages_namespace(),
            application,
        };
        let is_needed = !fix.ignored.is_empty()
            || fix.applies_server_side
            || fix.skips_crds
            || fix.drops_namespace_metadata;
        is_needed.then_some(fix)
    }
}

/// As entries of `tf2argo.toml`.
impl fmt::Display for Fix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for rule in &self.ignored {
            writeln!(f, "\n[[ignore_differences]]")?;
            writeln!(f, "application = {}", json!(rule.application))?;
            writeln!(f, "group = {}", json!(rule.group))?;
            writeln!(f, "kind = {}", json!(rule.kind))?;
            writeln!(f, "name = {}", json!(rule.name))?;
            writeln!(f, "json_pointers = {}", json!(rule.json_pointers))?;
        }
        if self.applies_server_side || self.skips_crds {
            writeln!(f, "\n[applications.{}]", toml_edit::Key::new(&self.application))?;
        }
        if self.applies_server_side {
            writeln!(f, "sync_options = [\"{}\"]", SyncOption::ServerSideApply)?;
        }
        if self.skips_crds {
            writeln!(f, "skip_crds = true")?;
        }
        if self.drops_namespace_metadata {
            writeln!(
                f,
                "\n# {}: remove `managedNamespaceMetadata` from its Application",
                self.application
            )?;
        }
        Ok(())
    }
}
