//! What a sync would do to one object, as the API server's dry run of it tells.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value as Json;

use super::client::{Accepted, Unanswered, Write};
use super::discovery::{Cluster, Resource};
use super::patch;
use super::refusal::Refusal;
use crate::base::json::text;
use crate::base::sorted::SortedSet;
use crate::convert::argocd::Ignored;
use crate::convert::argocd::{Application, SyncOption, annotation};
use crate::convert::kubernetes::change::{FieldChange, LAST_APPLIED, Side, compare};
use crate::convert::kubernetes::{Identity, Schema, is_secret};

/// For an object that someone else writes between the read and the dry run.
const ATTEMPTS: usize = 4;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    #[default]
    Unchanged,
    Create,
    Change,
    /// It cannot be tried until an earlier part of the sync has run.
    Pending,
    Failed,
}

#[derive(Default, Serialize)]
pub struct Forecast {
    pub outcome: Outcome,
    pub served: bool,
    /// By the dry run. `None` if it could not be tried.
    pub accepted: Option<bool>,
    pub reason: Option<String>,
    pub changes: Vec<FieldChange>,
    pub warnings: Vec<String>,
    /// Whether the sync would delete the object and make it anew.
    #[serde(skip)]
    pub is_replaced: bool,
    #[serde(skip)]
    pub live: Option<Json>,
}

pub struct Question<'a> {
    pub cluster: &'a Cluster,
    pub resource: &'a Resource,
    pub application: &'a Application,
    /// In the namespace that it would go to.
    pub wanted: &'a Json,
    pub ignored: &'a Ignored,
    /// The label that Argo CD writes the Application's name in, if it tracks by one.
    pub tracking_label: Option<&'a str>,
    /// The names of all that the sync brings to this cluster.
    pub planned: &'a SortedSet<&'a str>,
}

impl Question<'_> {
    pub fn ask(&self) -> Result<Forecast> {
        let client = &self.cluster.client;
        let path = self.resource.path(self.wanted);
        let mut attempt = 0;
        loop {
            attempt += 1;
            let is_named = self.wanted["metadata"]["name"].is_string();
            let live = if is_named { client.get(&path)? } else { None };
            let Some(live) = live else { return self.creation() };
            let mut wanted = self.wanted.clone();
            self.ignored.keep(&mut wanted, &live);
            self.overwrite_tracking_label(&mut wanted, &live);
            let (how, body) = self.update(&wanted, &live);
            let version = |object: &Json| object["metadata"]["resourceVersion"].clone();
            let answer = client.dry_run(how, &path, &body)?;
            let was_raced = match &answer {
                Ok(accepted) => version(&accepted.body) != version(&live),
                Err(refusal) => [404, 409].contains(&refusal.code),
            };
            if was_raced && attempt < ATTEMPTS {
                continue;
            }
            let forecast = match answer {
                Ok(accepted) => {
                    let changes = differences(&live, &accepted.body);
                    let outcome =
                        if changes.is_empty() { Outcome::Unchanged } else { Outcome::Change };
                    Forecast { changes, ..accepted_as(outcome, accepted) }
                }
                Err(refusal) => {
                    let mut changes = compare(&live, &overlay(&live, &wanted));
                    changes.retain(|change| change.immutable);
                    if refusal.code == 422 && !changes.is_empty() && self.has(SyncOption::Force) {
                        let reason =
                            Some("it cannot be updated, so it is deleted and made anew".to_owned());
                        Forecast {
                            outcome: Outcome::Change,
                            served: true,
                            reason,
                            changes,
                            is_replaced: true,
                            ..Forecast::default()
                        }
                    } else {
                        Forecast { changes, ..self.failed(&refusal) }
                    }
                }
            };
            let is_replaced = forecast.is_replaced
                || self.has(SyncOption::Force) && self.has(SyncOption::Replace);
            return Ok(Forecast { live: Some(live), is_replaced, ..forecast });
        }
    }

    /// Only where it takes another value's place is the label more than Argo CD's bookkeeping.
    fn overwrite_tracking_label(&self, wanted: &mut Json, live: &Json) {
        let Some(label) = self.tracking_label else { return };
        if live["metadata"]["labels"][label].is_string() && !Identity::of(wanted).kind.is_crd() {
            if !wanted["metadata"]["labels"].is_object() {
                wanted["metadata"]["labels"] = Json::Null;
            }
            wanted["metadata"]["labels"][label] = self.application.name().into();
        }
    }

    fn has(&self, option: SyncOption) -> bool {
        self.application.has_option_for(option, self.wanted)
    }

    fn update(&self, wanted: &Json, live: &Json) -> (Write, Json) {
        if self.has(SyncOption::Replace) {
            let mut whole = wanted.clone();
            whole["metadata"]["resourceVersion"] = live["metadata"]["resourceVersion"].clone();
            return (Write::Replace, whole);
        }
        if self.has(SyncOption::ServerSideApply) {
            return (Write::Apply, wanted.clone());
        }
        let [api_version, kind] = ["apiVersion", "kind"].map(|key| text(&wanted[key]));
        let is_strategic = Schema::built_in(api_version, kind).is_some();
        let patch = patch::three_way(&patch::with_last_applied(wanted), live, is_strategic);
        (if is_strategic { Write::StrategicPatch } else { Write::MergePatch }, patch)
    }

    fn creation(&self) -> Result<Forecast> {
        let namespace = text(&self.wanted["metadata"]["namespace"]);
        let keeps_copy = !self.has(SyncOption::ServerSideApply) && !self.has(SyncOption::Replace);
        let mut body =
            if keeps_copy { patch::with_last_applied(self.wanted) } else { self.wanted.clone() };
        let create = |namespace: &str, body: &Json| {
            self.cluster.client.dry_run(Write::Create, &self.resource.collection(namespace), body)
        };
        let refusal = match create(namespace, &body)? {
            Ok(accepted) => return Ok(accepted_as(Outcome::Create, accepted)),
            Err(refusal) => refusal,
        };
        let Some(missing) = refusal.missing().filter(|name| self.planned.contains(name)) else {
            return Ok(self.failed(&refusal));
        };
        if refusal.code == 404 && missing == namespace {
            // Its form can be tried in any namespace. Rights and policies there say nothing.
            body["metadata"]["namespace"] = "default".into();
            match create("default", &body) {
                Ok(Ok(accepted)) => return Ok(accepted_as(Outcome::Create, accepted)),
                Ok(Err(refusal)) if refusal.is_about_form() => return Ok(self.failed(&refusal)),
                Err(error) if error.is::<Unanswered>() => return Err(error),
                _ => {}
            }
        }
        let reason = Some(format!("it cannot be tried until the sync has created `{missing}`"));
        Ok(Forecast { outcome: Outcome::Create, served: true, reason, ..Forecast::default() })
    }

    fn failed(&self, refusal: &Refusal) -> Forecast {
        Forecast {
            outcome: Outcome::Failed,
            served: true,
            accepted: Some(false),
            reason: Some(refusal.describe(is_secret(&Identity::of(self.wanted).kind))),
            ..Forecast::default()
        }
    }
}

fn accepted_as(outcome: Outcome, Accepted { mut warnings, .. }: Accepted) -> Forecast {
    // The server drops such a field, and Argo CD then never finds the object in sync.
    warnings.retain(|warning| warning.starts_with("unknown field"));
    Forecast { outcome, served: true, accepted: Some(true), warnings, ..Forecast::default() }
}

/// Without what the server, Argo CD and Helm write for their own bookkeeping.
fn essence(object: &Json) -> Json {
    let mut object = object.clone();
    let mut retain = |place, keep: &dyn Fn(&str) -> bool| {
        if let Some(Json::Object(map)) = object.pointer_mut(place) {
            map.retain(|key, _| keep(key));
        }
    };
    retain("", &|key| key != "status");
    retain("/metadata", &|key| !["generation", "managedFields", "resourceVersion"].contains(&key));
    retain("/metadata/annotations", &|key| {
        let marks = [annotation::PREFIX, LAST_APPLIED, "meta.helm.sh/", "deprecated.daemonset."];
        !marks.iter().any(|mark| key.starts_with(mark))
    });
    object
}

pub fn differences(before: &Json, after: &Json) -> Vec<FieldChange> {
    let mut changes = compare(&essence(before), &essence(after));
    // Helm writes this label over whatever a chart gives it.
    let helm = Side::Shown("Helm".into());
    changes.retain(|change| {
        change.pointer != "/metadata/labels/app.kubernetes.io~1managed-by" || change.before != helm
    });
    changes
}

/// Roughly what an apply would give, for when the server refuses to say.
fn overlay(live: &Json, wanted: &Json) -> Json {
    match (live, wanted) {
        (Json::Object(old), Json::Object(new)) => {
            let mut merged = old.clone();
            merged.extend(new.iter().map(|(key, item)| (key.clone(), overlay(&live[key], item))));
            merged.into()
        }
        (Json::Array(_), Json::Array(new)) => {
            new.iter().enumerate().map(|(at, item)| overlay(&live[at], item)).collect()
        }
        _ => wanted.clone(),
    }
}
