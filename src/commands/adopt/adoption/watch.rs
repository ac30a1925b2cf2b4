//! Waits for Argo CD.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde_json::json;

use super::Stopped;
use crate::base::json::text;
use crate::commands::cluster::Site;
use crate::commands::cluster::argocd;
use crate::commands::cluster::client::Write;
use crate::commands::cluster::migration::explained;
use crate::convert::argocd::Application;
use crate::convert::argocd::annotation::{self, REFRESH};

const PAUSE: Duration = Duration::from_millis(400);

/// The live Application, once it is as wanted. `goal` completes "waited for NAME to ...".
pub fn until(
    site: &Site,
    application: &Application,
    patience: Duration,
    goal: &str,
    is_reached: impl Fn(&Application) -> bool,
) -> Result<Application> {
    let start = Instant::now();
    loop {
        let state = match site.own.application(application)? {
            Some(live) if is_reached(&live) => return Ok(live),
            Some(live) => site.helm.confidential.scrub(&standstill(&live)),
            None => "it does not exist".to_owned(),
        };
        if start.elapsed() > patience {
            let seconds = patience.as_secs();
            let name = application.name();
            bail!(Stopped(format!(
                "waited {seconds} s for {name} to {goal}, but {state}; run this again, with a \
                 longer --timeout if need be"
            )));
        }
        std::thread::sleep(PAUSE);
    }
}

/// What keeps an Application from going on.
fn standstill(live: &Application) -> String {
    const ASK: &str = "(is its application controller running?)";
    let status = &live.0["status"];
    let message = text(&status["operationState"]["message"]);
    let is_running = ["Running", "Terminating"].contains(&live.phase());
    if status.is_null() || !annotation::read(&live.0, REFRESH).is_empty() {
        format!("Argo CD has not looked at it {ASK}")
    } else if is_running && message.is_empty() {
        "its sync is still under way".to_owned()
    } else if is_running {
        format!("its sync is still under way: {message}")
    } else if !live.is_idle() {
        format!("Argo CD has not started the sync {ASK}")
    } else if let Some(trouble) = live.trouble() {
        explained(live.name(), trouble)
    } else if !live.is_compared() {
        format!("Argo CD has not seen its new settings {ASK}")
    } else if ["Failed", "Error"].contains(&live.phase()) {
        format!("its last sync failed: {message}")
    } else {
        "it differs from git".to_owned()
    }
}

/// Asks Argo CD to look at git now, and not within its next few minutes.
pub fn refresh(site: &Site, application: &Application) -> Result<()> {
    let request = json!({ "metadata": { "annotations": { REFRESH: "normal" } } });
    site.own.client.write(Write::MergePatch, &argocd::path(application), &request).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sync_that_nobody_has_started_is_not_called_synced() {
        let status = json!({ "sync": { "status": "Synced" } });
        let waiting = Application(json!({ "operation": {}, "status": status }));
        assert!(standstill(&waiting).starts_with("Argo CD has not started the sync"));
    }
}
