//! Removes Applications so that their objects stay and no hook runs.

use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::json;

use crate::commands::adopt::{Stopped, watch};
use crate::commands::cluster::client::Write;
use crate::commands::cluster::{Progress, Site, argocd};
use crate::convert::argocd::{Application, annotation};

/// For an Application that Argo CD writes at the same moment.
const ATTEMPTS: usize = 30;

/// The root is stopped first, or it would make them again.
pub fn remove_children(site: &Site, patience: Duration, progress: Progress<'_>) -> Result<()> {
    if let Some(root) = &site.live_root {
        stop(site, root, patience)?;
    }
    for child in site.own.children_of(&site.folder.root)?.iter().rev() {
        stop(site, child, patience)?;
        delete(site, child)?;
        progress(&format!("removed the Application {}", child.name()));
    }
    Ok(())
}

pub fn remove_root(site: &Site, patience: Duration, progress: Progress<'_>) -> Result<()> {
    if let Some(root) = &site.live_root {
        stop(site, root, patience)?;
        delete(site, root)?;
        progress(&format!("removed the Application {}", root.name()));
    }
    Ok(())
}

/// Ends its automation, and any sync under way, which could retry for ever.
fn stop(site: &Site, application: &Application, patience: Duration) -> Result<()> {
    let client = &site.own.client;
    let path = argocd::path(application);
    client.write(
        Write::MergePatch,
        &path,
        &json!({ "spec": { "syncPolicy": { "automated": null } } }),
    )?;
    for _ in 0..ATTEMPTS {
        let Some(live) = site.own.application(application)? else { return Ok(()) };
        if live.is_idle() {
            return Ok(());
        }
        let mut request =
            json!({ "metadata": { "resourceVersion": live.0["metadata"]["resourceVersion"] } });
        match live.phase() {
            "Running" | "Terminating" => {
                request["status"] = json!({ "operationState": { "phase": "Terminating" } });
            }
            _ => request["operation"] = json!(null),
        }
        if client.write(Write::MergePatch, &path, &request)? {
            break;
        }
    }
    watch::until(site, application, patience, "end its sync", Application::is_idle).map(drop)
}

/// For a chart with delete hooks Argo CD adds finalizers, and adds them again when they are taken
/// off. So it is told to leave the Application alone, and the deletion holds only for a version of
/// it that was seen to have none.
fn delete(site: &Site, application: &Application) -> Result<()> {
    let client = &site.own.client;
    let path = argocd::path(application);
    let disarm = json!({
        "metadata": { "finalizers": null, "annotations": { annotation::SKIP_RECONCILE: "true" } },
    });
    for _ in 0..ATTEMPTS {
        client.write(Write::MergePatch, &path, &disarm)?;
        let Some(live) = site.own.application(application)? else { return Ok(()) };
        let metadata = &live.0["metadata"];
        if metadata["finalizers"].is_null() {
            let version =
                json!({ "uid": metadata["uid"], "resourceVersion": metadata["resourceVersion"] });
            if client.write(Write::Delete, &path, &json!({ "preconditions": version }))? {
                return Ok(());
            }
        }
    }
    bail!(Stopped(format!("something keeps changing {}; run this again", application.name())))
}
