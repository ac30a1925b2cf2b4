//! Compares an output folder with a live cluster. It sends only reads and dry runs.

use std::fmt;

use anyhow::Result;
use serde_json::{Value as Json, json};

use crate::base::parallel;
use crate::commands::cluster::report::{advice, tally};
use crate::commands::cluster::survey::{Child, Gap, Subject, survey};
use crate::commands::cluster::{Progress, REQUESTS, Site};

const UNRENDERED: &str = "Not everything could be compared. Give a missing value in the inputs file \
                          in apps/, or with --values FILE.";

pub struct Verification {
    title: String,
    server: String,
    environment: Option<String>,
    has_argocd: bool,
    has_health_check: Option<bool>,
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
        has_health_check: site.own.has_health_check(site.folder.root.namespace())?,
        children,
    })
}

impl Verification {
    /// Whether nothing would fail or change.
    pub fn is_clean(&self) -> bool {
        self.children.as_ref().is_ok_and(|children| children.iter().all(Child::is_quiet))
    }

    pub fn to_json(&self) -> Json {
        json!({
            "format_version": 1,
            "clean": self.is_clean(),
            "error": self.children.as_ref().err(),
            "server": self.server,
            "environment": self.environment,
            "argocd": { "installed": self.has_argocd, "health_check": self.has_health_check },
            "applications": self.children.iter().flatten().map(Child::to_json).collect::<Vec<_>>(),
        })
    }
}

/// With `{:#}` it lists the unchanged objects too.
impl fmt::Display for Verification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let argocd = match (self.has_argocd, self.has_health_check) {
            (false, _) => "is not installed",
            (true, Some(true)) => "is installed, with the health check",
            (true, Some(false)) => {
                "is installed, but waves do not wait: apply argocd-cm.patch.yaml"
            }
            (true, None) => "is installed; you may not read whether it has the health check",
        };
        writeln!(f, "{}: Argo CD {argocd}.\n", self.title)?;
        let children = match &self.children {
            Ok(children) => children,
            Err(reason) => return writeln!(f, "{reason}\n\n{UNRENDERED}"),
        };
        children.iter().try_for_each(|child| child.fmt(f))?;
        // Other changes may be meant, as in a pull request.
        let generates = |child: &&Child| child.findings.iter().any(|it| !it.generated.is_empty());
        let advice = advice(children.iter().filter(generates));
        if children.iter().any(|child| matches!(child.gap, Some(Gap::Unrendered(_)))) {
            return writeln!(f, "{advice}\n{UNRENDERED}");
        }
        let is_partial = children.iter().any(|child| matches!(child.gap, Some(Gap::Skipped(_))));
        let verdict = match (self.is_clean(), is_partial) {
            (true, false) => "A sync would change nothing",
            (true, true) => "A sync would change nothing in what was compared",
            (false, _) => "A sync would fail or change the cluster",
        };
        writeln!(f, "{advice}\n{verdict}: {}.", tally(children))
    }
}
