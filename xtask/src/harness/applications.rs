//! Waits for Argo CD, and checks the order that it was given.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::objects::{Objects, key, text};
use crate::lab::Cluster;
use crate::process::eventually;

/// An Application can read as done for a moment between two steps.
const CALM: Duration = Duration::from_secs(3);

/// All Applications, once a root and its children have stayed Synced, Healthy and Succeeded.
pub fn settled_applications(cluster: &Cluster) -> Result<Vec<Value>> {
    let mut last_unsettled = Instant::now();
    eventually(240, || {
        let applications = cluster.api().list("/apis/argoproj.io/v1alpha1/applications")?;
        let mut troubles: Vec<_> = applications.iter().filter_map(trouble).collect();
        if applications.len() < 2 {
            troubles.push("no root has created a child".to_owned());
        }
        if !troubles.is_empty() {
            last_unsettled = Instant::now();
        }
        ensure!(
            last_unsettled.elapsed() > CALM,
            "Argo CD has not settled:\n{}",
            troubles.join("\n")
        );
        Ok(applications)
    })
}

fn trouble(application: &Value) -> Option<String> {
    let status = &application["status"];
    let sync = &status["sync"]["status"];
    let health = &status["health"]["status"];
    let operation = &status["operationState"];
    let is_done = application["operation"].is_null() && operation["phase"] == "Succeeded";
    if is_done && sync == "Synced" && health == "Healthy" {
        return None;
    }
    let unwell = resources(application).filter(|resource| {
        let health = &resource["health"]["status"];
        resource["status"] != "Synced" || !(health.is_null() || health == "Healthy")
    });
    let name = text(&application["metadata"]["name"]);
    let message = &operation["message"];
    let conditions = &status["conditions"];
    let lines = std::iter::once(format!("{name}: {sync} {health} {message} {conditions}"));
    Some(lines.chain(unwell.map(|resource| format!("  {resource}"))).collect::<Vec<_>>().join("\n"))
}

fn resources(application: &Value) -> impl Iterator<Item = &Value> {
    application["status"]["resources"].as_array().into_iter().flatten()
}

#[derive(Debug)]
struct Rank<'a> {
    application: &'a str,
    application_wave: i64,
    wave: i64,
    /// The order inside somebody else's chart is not ours to set.
    is_upstream: bool,
}

impl Rank<'_> {
    fn precedes(&self, later: &Self) -> bool {
        if self.application == later.application {
            self.wave < later.wave || self.is_upstream
        } else {
            self.application_wave < later.application_wave
        }
    }
}

/// Each CRD ranks before its custom resources, and each Namespace before what it holds.
pub fn assert_waves(applications: &[Value], objects: &Objects) -> Result<()> {
    let mut ranks = BTreeMap::new();
    for application in applications {
        let wave = &application["metadata"]["annotations"]["argocd.argoproj.io/sync-wave"];
        for resource in resources(application) {
            let rank = Rank {
                application: text(&application["metadata"]["name"]),
                application_wave: wave.as_str().map_or(Ok(0), str::parse)?,
                wave: resource["syncWave"].as_i64().unwrap_or(0),
                is_upstream: application["spec"].to_string().contains("\"chart\":"),
            };
            ranks.insert(key(text(&resource["kind"]), resource), rank);
        }
    }
    let crds: BTreeMap<_, _> = (objects.iter())
        .filter(|(_, object)| object["kind"] == "CustomResourceDefinition")
        .map(|(key, crd)| ((text(&crd["spec"]["group"]), text(&crd["spec"]["names"]["kind"])), key))
        .collect();
    for (key, object) in objects {
        let group = text(&object["apiVersion"]).split('/').next().unwrap_or_default();
        let namespace = format!("Namespace//{}", text(&object["metadata"]["namespace"]));
        let crd = crds.get(&(group, text(&object["kind"]))).copied();
        for needed in crd.into_iter().chain([&namespace]) {
            if let (Some(first), Some(then)) = (ranks.get(needed), ranks.get(key)) {
                ensure!(first.precedes(then), "{needed} {first:?} is not before {key} {then:?}");
            }
        }
    }
    Ok(())
}
