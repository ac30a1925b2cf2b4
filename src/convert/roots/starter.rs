//! One Application over the roots' own, whose waves put the roots in order.

use serde_json::json;

use crate::base::diagnostic::Fault;
use crate::base::files::path;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::argocd::{self, annotation};
use crate::convert::layout::{self, EnvironmentFile};
use crate::convert::plan::Settings;
use crate::convert::template::plain_yaml;
use crate::terraform::value::Value;
use crate::terraform::yaml;

/// A root whose root Application no bootstrap installs.
#[derive(Debug)]
pub struct Started<'a> {
    pub cluster: Option<&'a str>,
    pub step: usize,
    /// The text of its `root.yaml`, for each of its environments.
    pub applications: &'a SortedMap<Option<String>, String>,
}

/// For each cluster and environment: `root-SITE.yaml`, and `apps/SITE/roots.yaml`, which it syncs.
pub fn starter_files(
    roots: &[Started<'_>],
    settings: &Settings,
) -> Result<SortedMap<String, String>, Fault> {
    let mut by_cluster: SortedMap<Option<&str>, Vec<&Started<'_>>> = SortedMap::new();
    for root in roots {
        by_cluster.entry(root.cluster).or_default().push(root);
    }
    let mut files = SortedMap::new();
    for (cluster, roots) in by_cluster {
        let all = roots.iter().flat_map(|root| root.applications.keys());
        let mut environments: SortedSet<Option<&String>> = all.map(Option::as_ref).collect();
        if environments.len() > 1 {
            environments.remove(&None);
        }
        for environment in environments {
            let words: Vec<&str> =
                cluster.into_iter().chain(environment.map(String::as_str)).collect();
            let site = (!words.is_empty()).then(|| words.join("-"));
            let folder = path::join(layout::APPS, site.as_deref().unwrap_or("."));
            files.insert(layout::within(&folder, "roots.yaml"), children(&roots, environment)?);
            files.insert(EnvironmentFile::Root.name(site.as_deref()), parent(&folder, settings));
        }
    }
    Ok(files)
}

/// A root with no environments is in each of them.
fn children(roots: &[&Started<'_>], environment: Option<&String>) -> Result<String, Fault> {
    let last = roots.iter().map(|root| root.step).max();
    let mut documents = Vec::new();
    for root in roots {
        let own = root.applications.get(&environment.cloned());
        let Some(text) = own.or_else(|| root.applications.get(&None)) else { continue };
        let mut annotations = vec![(annotation::SYNC_WAVE, root.step.to_string().into())];
        if Some(root.step) != last {
            annotations.push((annotation::GATE, "true".into()));
        }
        let application = yaml::manifest::decode(&text.as_str().into())?
            .with(&["metadata", "annotations"], Some(Value::object(annotations)))
            .ok_or("a root.yaml holds no Application")?;
        documents.push(plain_yaml(&application));
    }
    Ok(format!("# The root Application of each root.\n{}", documents.join("---\n")))
}

/// It never prunes: a root leaves its list when a bootstrap takes over.
fn parent(folder: &str, settings: &Settings) -> String {
    let repository = &settings.repository;
    let namespace = &settings.argocd_namespace;
    let backoff = json!({ "duration": "5s", "factor": 2, "maxDuration": "30s" });
    let application = json!({
        "apiVersion": argocd::API_VERSION,
        "kind": "Application",
        "metadata": { "name": format!("{}-roots", settings.name), "namespace": namespace },
        "spec": {
            "project": settings.project,
            "source": {
                "repoURL": repository.url,
                "targetRevision": repository.revision,
                "path": path::join(&repository.path, folder),
            },
            "destination": { "server": argocd::OWN_SERVER, "namespace": namespace },
            "syncPolicy": {
                "automated": { "prune": false, "selfHeal": true },
                "retry": { "limit": -1, "backoff": backoff },
            },
        },
    });
    let text = plain_yaml(&Value::from(&application));
    format!("# `kubectl apply -f` this file to start the roots in {folder}/roots.yaml.\n{text}")
}
