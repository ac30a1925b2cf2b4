//! Argo CD's own objects in a cluster.

use anyhow::Result;
use serde_json::json;

use super::discovery::{Cluster, escape};
use crate::base::json::text;
use crate::convert::argocd::{API_VERSION, Application, annotation};

impl Cluster {
    pub fn has_argocd(&self) -> bool {
        self.resource(&json!({ "apiVersion": API_VERSION, "kind": "Application" })).is_some()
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
                Some(text(&settings.body["data"][key]).contains(annotation::GATE))
            }
            Err(refusal) => (refusal.code == 404).then_some(false),
        })
    }
}

pub fn path(application: &Application) -> String {
    let (namespace, name) = (escape(application.namespace()), escape(application.name()));
    format!("/apis/{API_VERSION}/namespaces/{namespace}/applications/{name}")
}
