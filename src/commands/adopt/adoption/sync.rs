//! One child's first sync, and the proof that it did no harm.

use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::{Value as Json, json};

use super::{Stopped, watch};
use crate::base::json::text;
use crate::base::parallel;
use crate::commands::cluster::client::Write;
use crate::commands::cluster::discovery::Cluster;
use crate::commands::cluster::forecast::differences;
use crate::commands::cluster::survey::{Child, Finding};
use crate::commands::cluster::{REQUESTS, Site, argocd};
use crate::convert::argocd::{Application, revisions};
use crate::convert::kubernetes::is_secret;

/// For Argo CD to compare again after a sync.
const SETTLING: Duration = Duration::from_secs(20);
/// For an Application whose status Argo CD writes at the same moment.
const ATTEMPTS: usize = 10;

/// Gives whether Argo CD then finds it in sync.
pub fn first_sync(site: &Site, planned: &Application, patience: Duration) -> Result<bool> {
    let name = planned.name();
    let idle = || watch::until(site, planned, patience, "end its sync", Application::is_idle);
    let mut attempts = 0..ATTEMPTS;
    loop {
        // An interrupted run may have left a sync under way.
        let live = idle()?;
        if live.0["spec"] != planned.0["spec"] || attempts.next().is_none() {
            bail!(Stopped(format!("{name} has changed since the plan was made; run this again")));
        }
        let request = json!({
            "metadata": { "resourceVersion": live.0["metadata"]["resourceVersion"] },
            "operation": operation(planned),
            // Argo CD would merge the new operation's state into the last one's.
            "status": { "operationState": null },
        });
        if site.own.client.write(Write::MergePatch, &argocd::path(planned), &request)? {
            break;
        }
    }
    let live = idle()?;
    if live.phase() != "Succeeded" {
        let said = text(&live.0["status"]["operationState"]["message"]);
        let said = site.helm.confidential.scrub(said);
        bail!(Stopped(format!("the sync of {name} failed, and no later one was started: {said}")));
    }
    match watch::until(site, planned, SETTLING.min(patience), "be in sync", Application::is_synced)
    {
        Err(error) if !error.is::<Stopped>() => Err(error),
        result => Ok(result.is_ok()),
    }
}

/// It syncs exactly the revisions that were checked. The `apply` strategy runs no hook.
fn operation(application: &Application) -> Json {
    // An operation does not inherit its Application's options.
    let mut sync =
        json!({ "syncStrategy": { "apply": {} }, "syncOptions": application.sync_options() });
    match &revisions(&application.0["status"]["sync"])[..] {
        [only] if application.0["spec"]["sources"].is_null() => sync["revision"] = json!(only),
        several => sync["revisions"] = json!(several),
    }
    // A CRD is sometimes not yet established when its first custom resource is applied.
    let retry = json!({ "limit": 2, "backoff": { "duration": "2s" } });
    json!({ "initiatedBy": { "username": "tf2argo" }, "sync": sync, "retry": retry })
}

/// Each object that was there has the same UID, pod template and Secret data as before.
pub fn confirm_untouched(cluster: &Cluster, child: &Child) -> Result<()> {
    let harms = parallel::map(&child.findings, REQUESTS, |finding| {
        let Finding { identity, wanted, forecast, .. } = finding;
        let (Some(before), Some(resource)) = (&forecast.live, cluster.resource(wanted)) else {
            return Ok(None);
        };
        let after = cluster.client.get(&resource.path(wanted))?;
        Ok(harm(before, after.as_ref(), is_secret(&identity.kind))
            .map(|it| format!("{identity} {it}")))
    })?;
    let harms: Vec<_> = harms.into_iter().flatten().collect();
    if !harms.is_empty() {
        let name = child.application.name();
        let harms = harms.join("; ");
        bail!(Stopped(format!("after the sync of {name}, {harms}; no later sync was started")));
    }
    Ok(())
}

fn harm(before: &Json, after: Option<&Json>, is_secret: bool) -> Option<&'static str> {
    let Some(after) = after else { return Some("is gone") };
    if before["metadata"]["uid"] != after["metadata"]["uid"] {
        Some("has a new UID")
    } else if is_secret && before["data"] != after["data"] {
        Some("has other data")
    } else {
        let restarts = differences(before, after).iter().any(|change| change.restarts_pods);
        restarts.then_some("has a new pod template")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn harm_is_noticed() {
        let object = |uid, image, data| {
            let template = json!({ "spec": { "containers": [{ "image": image }] } });
            json!({ "metadata": { "uid": uid }, "spec": { "template": template }, "data": data })
        };
        let check = |after: Option<Json>, expected| {
            assert_eq!(harm(&object(1, 1, 1), after.as_ref(), true), expected);
        };
        check(Some(object(1, 1, 1)), None);
        check(None, Some("is gone"));
        check(Some(object(2, 1, 1)), Some("has a new UID"));
        check(Some(object(1, 2, 1)), Some("has a new pod template"));
        check(Some(object(1, 1, 2)), Some("has other data"));
    }
}
