//! What a cluster says of a project.

use serde::Serialize;

/// One environment's cluster.
#[derive(Debug, Serialize)]
pub struct Live {
    pub server: String,
    #[serde(skip)]
    pub environment: Option<String>,
    pub has_argocd: bool,
    /// `None` if argocd-cm may not be read, or has someone else's check.
    pub has_health_check: Option<bool>,
    /// The root Application, which the bootstrap installs.
    pub root: Option<ApplicationState>,
    /// `None` before a handover, and after one that left no mark.
    pub terraform_has_let_go: Option<bool>,
    pub automated: bool,
    pub applications: Vec<ApplicationState>,
}

#[derive(Debug, Serialize)]
pub struct ApplicationState {
    pub name: String,
    pub wave: i64,
    /// Whether a sync of it has ever succeeded.
    pub adopted: bool,
    pub sync: String,
    pub health: String,
    /// Why Argo CD cannot render it.
    pub trouble: Option<String>,
}

impl ApplicationState {
    pub fn is_well(&self) -> bool {
        self.trouble.is_none() && self.sync == "Synced" && self.health == "Healthy"
    }
}

#[cfg(feature = "cluster")]
mod reading {
    use std::path::Path;

    use anyhow::{Result, ensure};

    use super::{ApplicationState, Live};
    use crate::base::json::{items, text};
    use crate::commands::cluster::discovery::Cluster;
    use crate::commands::cluster::installation::{HealthCheck, Installation};
    use crate::commands::cluster::migration::{explained, has_let_go};
    use crate::convert::argocd::Application;
    use crate::convert::layout::{EnvironmentFile, OWN_KEY};
    use crate::project::Project;
    use crate::project::helm::{Confidential, Folder, read_yaml};

    impl Live {
        /// The environment is that of the live root, or else `asked`.
        pub fn read(project: &Project, context: Option<&str>, asked: Option<&str>) -> Result<Self> {
            let folders = Folder::open_all(Path::new(&project.out))?;
            let planned = &folders[0].root;
            let cluster = Cluster::connect(context)?;
            let server = cluster.client.server.clone();
            let root = cluster.application(planned)?;

            let mut environment = asked.map(str::to_owned);
            let mut values = serde_json::Value::Null;
            if let Some(root) = &root {
                let source = root.chart_source();
                let mut files = items(&source["helm"]["valueFiles"]).iter();
                let own = files.find_map(|file| EnvironmentFile::Values.environment_of(text(file)));
                ensure!(
                    source["path"] == planned.chart_source()["path"]
                        && (asked.is_none() || asked == own),
                    "{} on {server} is of another environment or output folder; check --env and --context",
                    root.name()
                );
                environment = own.map(str::to_owned);
                values = read_yaml(&root.values().unwrap_or_default())?;
            }
            let automated = values[OWN_KEY]["automated"] == true;
            // Argo CD's messages can quote a value, and any that Terraform passes may be a secret.
            let mut confidential = Confidential::default();
            if let Some(passed) = values.as_object_mut() {
                passed.shift_remove(OWN_KEY);
            }
            confidential.add(&values);
            let state = |application: &Application| state_of(application, &confidential);
            Ok(Self {
                environment,
                has_argocd: cluster.has_argocd(),
                has_health_check: match Installation::of(&cluster, planned.namespace())?
                    .health_check
                {
                    HealthCheck::Ours => Some(true),
                    HealthCheck::Missing => Some(false),
                    HealthCheck::Other | HealthCheck::Unreadable => None,
                },
                terraform_has_let_go: root
                    .as_ref()
                    .and_then(|it| has_let_go(it, &project.lock.carried)),
                root: root.as_ref().map(state),
                automated,
                applications: cluster.children_of(planned)?.iter().map(state).collect(),
                server,
            })
        }
    }

    fn state_of(application: &Application, confidential: &Confidential) -> ApplicationState {
        let status = &application.0["status"];
        let word = |key: &str| status[key]["status"].as_str().unwrap_or("Unknown").to_owned();
        ApplicationState {
            name: application.name().to_owned(),
            wave: application.wave(),
            adopted: application.phase() == "Succeeded" || !items(&status["history"]).is_empty(),
            sync: word("sync"),
            health: word("health"),
            trouble: application
                .trouble()
                .map(|it| explained(application.name(), &confidential.scrub(it))),
        }
    }
}

#[cfg(not(feature = "cluster"))]
impl Live {
    pub fn read(
        _: &crate::project::Project,
        _: Option<&str>,
        _: Option<&str>,
    ) -> anyhow::Result<Self> {
        anyhow::bail!("this tf2argo was built without the feature `cluster`")
    }
}
