//! Argo CD's own objects in a cluster.

use anyhow::Result;
use serde_json::json;

use super::discovery::{Cluster, escape};
use crate::convert::argocd::{API_VERSION, Application};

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
}

pub fn path(application: &Application) -> String {
    let namespace = escape(application.namespace());
    let name = escape(application.name());
    format!("/apis/{API_VERSION}/namespaces/{namespace}/applications/{name}")
}
