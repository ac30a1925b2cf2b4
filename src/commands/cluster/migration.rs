//! What a cluster shows of a migration: the root's children, the handover's mark, Helm's records.

use anyhow::Result;
use serde_json::Value as Json;

use super::discovery::{Cluster, escape};
use crate::base::json::{items, text};
use crate::base::sorted::Arrange;
use crate::convert::argocd::{API_VERSION, Application, annotation};
use crate::convert::history::Carried;

impl Cluster {
    /// The live Applications that a root has made, in the order of their waves. The root itself
    /// may be gone.
    pub fn children_of(&self, root: &Application) -> Result<Vec<Application>> {
        if !self.has_argocd() {
            return Ok(Vec::new());
        }
        let path =
            format!("/apis/{API_VERSION}/namespaces/{}/applications", escape(root.namespace()));
        let listed = self.client.get(&path)?.unwrap_or_default();
        let is_child = |live: &&Json| match tracking_application(live) {
            Some(parent) => parent == root.name(),
            None => live["metadata"]["labels"]["app.kubernetes.io/instance"] == root.name(),
        };
        let children = items(&listed["items"]).iter().filter(is_child);
        let mut children: Vec<Application> = children.cloned().map(Application).collect();
        children.arrange_by_key(Application::wave);
        Ok(children)
    }

    /// The paths of the Secrets in which Helm keeps the history of a release.
    pub fn helm_records(&self, namespace: &str, release: &str) -> Result<Vec<String>> {
        let secrets = format!("/api/v1/namespaces/{}/secrets", escape(namespace));
        let labels = escape(&format!("owner=helm,name={release}"));
        let listed = self.client.get(&format!("{secrets}?labelSelector={labels}"))?;
        let listed = listed.unwrap_or_default();
        let records =
            items(&listed["items"]).iter().filter(|it| it["type"] == "helm.sh/release.v1");
        Ok(records
            .map(|it| format!("{secrets}/{}", escape(text(&it["metadata"]["name"]))))
            .collect())
    }
}

/// The name of the Application that has synced a live object.
pub fn tracking_application(object: &Json) -> Option<&str> {
    let (instance, _) = annotation::read(object, annotation::TRACKING_ID).split_once(':')?;
    // Outside Argo CD's own namespace, that namespace comes first.
    instance.rsplit('_').next()
}

/// Whether Terraform has applied the last handover. `None` for one that left no mark.
pub fn has_let_go(live_root: &Application, carried: &Carried) -> Option<bool> {
    let mark = carried.mark.as_deref()?;
    Some(annotation::read(&live_root.0, annotation::HANDOVER) == mark)
}

/// Why Argo CD cannot render an Application, with what its user can do about it.
pub fn explained(name: &str, trouble: &str) -> String {
    let trouble = trouble.replace('\n', " ");
    let says = |signs: &[&str]| signs.iter().any(|sign| trouble.contains(sign));
    if says(&["app path does not exist"]) {
        return format!("Argo CD does not find the folder of {name} in git; did you push?");
    }
    let advice = if says(&["unable to resolve '", "Unable to resolve '"]) {
        "does not find the branch or tag; did you push?"
    } else if says(&[
        "authentication required",
        "Permission denied",
        "could not read Username",
        "401",
    ]) {
        "has no access to a repository; give it the credentials."
    } else if says(&["is not permitted in project"]) {
        "must be allowed this source and destination in its AppProject."
    } else {
        return format!("Argo CD cannot render {name}: {trouble}");
    };
    format!("Argo CD cannot render {name}, and {advice} It says: {trouble}")
}
