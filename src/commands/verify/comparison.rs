//! Compares an output folder with a live cluster. It sends only reads and dry runs.

use std::fmt;

use anyhow::Result;
use serde_json::{Value as Json, json};

use crate::base::parallel;
use crate::commands::cluster::fix::{Fix, Protection};
use crate::commands::cluster::installation::HealthCheck;
use crate::commands::cluster::report::{advice, tally};
use crate::commands::cluster::survey::{Child, Gap, Subject, survey};
use crate::commands::cluster::{Progress, REQUESTS, Site};
use crate::convert::argocd::{Tracking, Version};

const UNRENDERED: &str = "Not everything could be compared. Give a missing value in the inputs file \
                          in apps/, or with --values FILE.";

pub struct Verification {
    title: String,
    server: String,
    environment: Option<String>,
    has_argocd: bool,
    health_check: HealthCheck,
    version: Option<Version>,
    tracking: Tracking,
    /// Why this Argo CD cannot run the output, if it cannot.
    mismatch: Option<String>,
    /// `Err` says why the root does not render.
    children: Result<Vec<Child>, String>,
}

pub fn verify(site: &Site, progress: Progress<'_>) -> Result<Verification> {
    let children = match site.children() {
        Ok(children) => {
            let subjects = parallel::map(&children, REQUESTS, |child| {
                Ok(Subject { application: child.clone(), live: site.own.application(child)? })
            })?;
            Ok(survey(site, &subjects, progress)?)
        }
        Err(error) => Err(format!("{} does not render: {error:#}", site.folder.root.name())),
    };
    Ok(Verification {
        title: site.to_string(),
        server: site.own.client.server.clone(),
        environment: site.folder.environment.clone(),
        has_argocd: site.own.has_argocd(),
        health_check: site.argocd.health_check,
        version: site.argocd.version,
        tracking: site.argocd.tracking(),
        mismatch: mismatch(site),
        children,
    })
}

fn mismatch(site: &Site) -> Option<String> {
    let version = site.argocd.version.filter(|version| !version.refreshes_on_retry())?;
    let refreshes = site.folder.root.0["spec"]["syncPolicy"]["retry"]["refresh"] == true;
    refreshes.then(|| {
        format!(
            "The output is for Argo CD {}, and its root would never sync on {version}: convert with \
             --argocd-version {version}.",
            Version::DEFAULT
        )
    })
}

impl Verification {
    pub fn fixes(&self, protection: Protection) -> Vec<Fix> {
        self.children.iter().flatten().filter_map(|child| child.fix(protection)).collect()
    }

    fn argocd(&self) -> String {
        if !self.has_argocd {
            return "Argo CD is not installed".to_owned();
        }
        let version = self.version.map(|version| format!(" {version}")).unwrap_or_default();
        let health = match self.health_check {
            HealthCheck::Ours => ", with the health check",
            HealthCheck::Missing => ", but waves do not wait: apply argocd-cm.patch.yaml",
            HealthCheck::Other => {
                ", with a health check of its own for Applications: do not apply argocd-cm.patch.yaml, \
                 which would replace it"
            }
            HealthCheck::Unreadable => {
                "; you may not read whether it has the health check or how it tracks objects"
            }
        };
        let tracking =
            if self.tracking == Tracking::Label { ". It tracks objects by label" } else { "" };
        format!("Argo CD{version} is installed{health}{tracking}")
    }

    /// Whether nothing would fail or change.
    pub fn is_clean(&self) -> bool {
        let is_clean = |child: &Child| child.is_quiet() && child.is_safe();
        self.mismatch.is_none() && self.children.as_ref().is_ok_and(|all| all.iter().all(is_clean))
    }

    pub fn to_json(&self) -> Json {
        let is_known = self.health_check != HealthCheck::Unreadable;
        json!({
            "format_version": 1,
            "clean": self.is_clean(),
            "error": self.children.as_ref().err(),
            "server": self.server,
            "environment": self.environment,
            "argocd": {
                "installed": self.has_argocd,
                "health_check": is_known.then_some(self.health_check == HealthCheck::Ours),
                "other_health_check": is_known.then_some(self.health_check == HealthCheck::Other),
                "version": self.version.map(|version| version.to_string()),
                "tracking": (is_known && self.has_argocd).then_some(self.tracking),
                "mismatch": self.mismatch,
            },
            "applications": self.children.iter().flatten().map(Child::to_json).collect::<Vec<_>>(),
        })
    }
}

/// With `{:#}` it lists the unchanged objects too.
impl fmt::Display for Verification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}.", self.title, self.argocd())?;
        if let Some(mismatch) = &self.mismatch {
            writeln!(f, "{mismatch}")?;
        }
        writeln!(f)?;
        let children = match &self.children {
            Ok(children) => children,
            Err(reason) => return writeln!(f, "{reason}\n\n{UNRENDERED}"),
        };
        children.iter().try_for_each(|child| child.fmt(f))?;
        let advice = advice(&self.fixes(Protection::OfGenerated), Protection::OfGenerated);
        if children.iter().any(|child| matches!(child.gap, Some(Gap::Unrendered(_)))) {
            return writeln!(f, "{advice}\n{UNRENDERED}");
        }
        let is_partial = children.iter().any(|child| matches!(child.gap, Some(Gap::Skipped(_))));
        let verdict = match (self.is_clean(), is_partial) {
            (true, false) => "A sync would change nothing",
            (true, true) => "A sync would change nothing in what was compared",
            (false, _) if self.mismatch.is_none() && children.iter().all(Child::is_quiet) => {
                "The objects match, but a sync would not act as Helm did"
            }
            (false, _) => "A sync would fail or change the cluster",
        };
        writeln!(f, "{advice}\n{verdict}: {}.", tally(children))
    }
}
