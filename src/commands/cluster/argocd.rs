//! Argo CD's own objects in a cluster.

use anyhow::Result;
use serde_json::{Value as Json, json};

use super::discovery::{Cluster, escape};
use crate::project::helm::{Application, items, text};

pub const FIELD_MANAGER: &str = "argocd-controller";
/// What starts the names of its annotations.
pub const PREFIX: &str = "argocd.argoproj.io/";

impl Cluster {
    pub fn has_argocd(&self) -> bool {
        self.resource(&json!({ "apiVersion": "argoproj.io/v1alpha1", "kind": "Application" }))
            .is_some()
    }

    /// The live Application of the same name.
    pub fn application(&self, like: &Application) -> Result<Option<Application>> {
        if !self.has_argocd() {
            return Ok(None);
        }
        Ok(self.client.get(&path(like))?.map(Application))
    }

    /// Whether waves between Applications wait. `None` if argocd-cm may not be read.
    pub fn has_health_check(&self, namespace: &str) -> Result<Option<bool>> {
        let path = format!("/api/v1/namespaces/{}/configmaps/argocd-cm", escape(namespace));
        Ok(match self.client.try_get(&path)? {
            Ok(settings) => {
                let key = "resource.customizations.health.argoproj.io_Application";
                Some(text(&settings.body["data"][key]).contains("tf2argo/gate"))
            }
            Err(refusal) => (refusal.code == 404).then_some(false),
        })
    }
}

pub fn path(application: &Application) -> String {
    let (namespace, name) = (escape(application.namespace()), escape(application.name()));
    format!("/apis/argoproj.io/v1alpha1/namespaces/{namespace}/applications/{name}")
}

/// An object's own sync option, such as `Replace`, or else its Application's.
pub fn is_set(option: &str, object: &Json, application: &Application) -> bool {
    let own = text(&object["metadata"]["annotations"][format!("{PREFIX}sync-options")]);
    let says = |value| own.split(',').any(|given| given.trim() == format!("{option}={value}"));
    says(true) || !says(false) && application.has_option(&format!("{option}=true"))
}

/// What Argo CD last resolved each source to: a commit, or a chart's version.
pub fn revisions(state: &Json) -> Vec<&str> {
    match items(&state["revisions"]) {
        [] => state["revision"].as_str().into_iter().collect(),
        several => several.iter().map(text).collect(),
    }
}
