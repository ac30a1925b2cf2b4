//! Takes Argo CD's traces off live objects, so that Terraform finds them as it left them.

use anyhow::{Result, bail};
use serde_json::{Map, Value as Json, json};

use super::inspection::Live;
use crate::base::json::{entries, items};
use crate::base::parallel;
use crate::base::sorted::SortedSet;
use crate::commands::adopt::Stopped;
use crate::commands::cluster::REQUESTS;
use crate::commands::cluster::client::{Client, Write};
use crate::convert::argocd::{Application, FIELD_MANAGER, annotation};
use crate::convert::kubernetes::Identity;
use crate::convert::kubernetes::change::LAST_APPLIED;

/// For an object that a controller writes at the same moment.
const ATTEMPTS: usize = 10;

/// A live object that goes back to Terraform or Helm.
pub struct Returning {
    pub identity: Identity,
    /// It tells the object's cluster.
    pub application: Application,
    pub path: String,
    /// The annotations that Terraform or the chart sets itself.
    pub own_annotations: SortedSet<String>,
    pub writer: Writer,
    /// The label by which Argo CD tracks it, if any, and its owner's value for that, or null.
    pub tracking_label: Option<(String, Json)>,
}

/// How its owner will write it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Writer {
    /// `kubernetes_manifest` applies server-side, and fails on a field that another manager has.
    ServerSide,
    /// `kubectl_manifest` keeps its own record of the last apply on the object.
    Kubectl,
    Other,
}

/// Gives the number of objects that had annotations of Argo CD's.
pub fn clean(live: &Live) -> Result<usize> {
    let cleaned = parallel::map(&live.objects, REQUESTS, |object| {
        let cluster = live.site.cluster_of(&object.application).map_err(anyhow::Error::msg)?;
        let had_annotations = patch(&cluster.client, object, &without_annotations)?;
        patch(&cluster.client, object, &without_tracking_label)?;
        patch(&cluster.client, object, &without_field_manager)?;
        anyhow::Ok(had_annotations)
    })?;
    Ok(cleaned.into_iter().filter(|cleaned| *cleaned).count())
}

/// `change` gives the patch of the metadata, if one is needed.
fn patch(
    client: &Client,
    object: &Returning,
    change: &dyn Fn(&Returning, &Json) -> Option<Json>,
) -> Result<bool> {
    for _ in 0..ATTEMPTS {
        let Some(live) = client.get(&object.path)? else { return Ok(false) };
        let Some(mut metadata) = change(object, &live["metadata"]) else { return Ok(false) };
        metadata["resourceVersion"] = live["metadata"]["resourceVersion"].clone();
        if client.write(Write::MergePatch, &object.path, &json!({ "metadata": metadata }))? {
            return Ok(true);
        }
    }
    bail!(Stopped(format!("{} keeps changing; run this again", object.identity)))
}

fn without_annotations(object: &Returning, metadata: &Json) -> Option<Json> {
    let mut gone = Map::new();
    for (name, value) in entries(&metadata["annotations"]) {
        let is_last_sync = name == LAST_APPLIED
            && object.writer != Writer::Kubectl
            && value.as_str().is_some_and(|applied| applied.contains(annotation::PREFIX));
        let is_added =
            name.starts_with(annotation::PREFIX) && !object.own_annotations.contains(name);
        if is_added || is_last_sync {
            gone.insert(name.clone(), Json::Null);
        }
    }
    (!gone.is_empty()).then(|| json!({ "annotations": gone }))
}

fn without_tracking_label(object: &Returning, metadata: &Json) -> Option<Json> {
    let (name, own) = object.tracking_label.as_ref()?;
    (metadata["labels"][name] != *own).then(|| json!({ "labels": { name: own } }))
}

/// The adoption may have removed Terraform's entry, and then Argo CD's takes its place.
fn without_field_manager(object: &Returning, metadata: &Json) -> Option<Json> {
    let managers = items(&metadata["managedFields"]);
    let is_argocd = |entry: &Json| entry["manager"] == FIELD_MANAGER;
    if !managers.iter().any(is_argocd) {
        return None;
    }
    let mut others: Vec<Json> =
        managers.iter().filter(|entry| !is_argocd(entry)).cloned().collect();
    let has_terraform = others.iter().any(|entry| entry["manager"] == "Terraform");
    let applied = managers.iter().find(|entry| is_argocd(entry) && entry["operation"] == "Apply");
    if object.writer == Writer::ServerSide
        && !has_terraform
        && let Some(applied) = applied
    {
        let mut inherited = applied.clone();
        inherited["manager"] = "Terraform".into();
        others.push(inherited);
    }
    // The server takes an empty list for no change, and one empty entry for none.
    if others.is_empty() {
        others.push(json!({}));
    }
    Some(json!({ "managedFields": others }))
}
