//! Waits for Argo CD.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde_json::json;

use super::Stopped;
use crate::base::json::text;
use crate::commands::cluster::Site;
use crate::commands::cluster::argocd;
use crate::commands::cluster::client::Write;
use crate::convert::argocd::Application;
use crate::convert::argocd::annotation::REFRESH;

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
            Some(live) if live.0["status"].is_null() => "Argo CD has not looked at it".to_owned(),
            Some(live) => match text(&live.0["status"]["operationState"]["message"]) {
                "" => format!("it is {}", text(&live.0["status"]["sync"]["status"])),
                message => format!("Argo CD says: {}", site.helm.confidential.scrub(message)),
            },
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

/// Asks Argo CD to look at git now, and not within its next few minutes.
pub fn refresh(site: &Site, application: &Application) -> Result<()> {
    let request = json!({ "metadata": { "annotations": { REFRESH: "normal" } } });
    site.own.client.write(Write::MergePatch, &argocd::path(application), &request).map(drop)
}
