//! Waits for Argo CD.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde_json::{Value as Json, json};

use super::Stopped;
use crate::commands::cluster::Site;
use crate::commands::cluster::argocd;
use crate::commands::cluster::client::Write;
use crate::project::helm::{Application, items, text};

const PAUSE: Duration = Duration::from_millis(400);
const REFRESH: &str = "argocd.argoproj.io/refresh";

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
            let (seconds, name) = (patience.as_secs(), application.name());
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

/// Whether its status is about what its spec says now.
pub fn is_compared(live: &Application) -> bool {
    let compared = &live.0["status"]["sync"]["comparedTo"];
    let is_current = ["source", "sources", "ignoreDifferences"]
        .iter()
        .all(|key| without_blanks(&live.0["spec"][key]) == without_blanks(&compared[key]));
    live.0["metadata"]["annotations"][REFRESH].is_null() && (is_current || trouble(live).is_some())
}

/// Why Argo CD cannot reach or render it.
pub fn trouble(live: &Application) -> Option<&str> {
    let fatal = ["ComparisonError", "InvalidSpecError", "UnknownError"];
    let mut conditions = items(&live.0["status"]["conditions"]).iter();
    conditions.find(|it| fatal.contains(&text(&it["type"]))).map(|it| text(&it["message"]))
}

pub fn is_idle(live: &Application) -> bool {
    live.0["operation"].is_null() && !["Running", "Terminating"].contains(&phase(live))
}

pub fn is_synced(live: &Application) -> bool {
    live.0["status"]["sync"]["status"] == "Synced"
}

/// Of its last operation.
pub fn phase(live: &Application) -> &str {
    text(&live.0["status"]["operationState"]["phase"])
}

/// Argo CD leaves out whatever is empty or false when it writes.
fn without_blanks(value: &Json) -> Json {
    let value = match value {
        Json::Array(items) => items.iter().map(without_blanks).collect(),
        Json::Object(entries) => {
            let entries = entries.iter().map(|(key, item)| (key, without_blanks(item)));
            entries.filter(|(_, item)| !item.is_null()).collect()
        }
        _ => value.clone(),
    };
    if [json!(false), json!(""), json!([]), json!({})].contains(&value) {
        Json::Null
    } else {
        value
    }
}
