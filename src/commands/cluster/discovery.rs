//! A cluster, and the kinds that it serves.

use std::fmt::Write;

use anyhow::{Context, Result};
use serde_json::Value as Json;

use super::REQUESTS;
use super::client::{Client, Unanswered};
use crate::base::json::{items, text};
use crate::base::parallel;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::project::helm::Helm;

pub struct Cluster {
    pub client: Client,
    version: String,
    /// By apiVersion and kind.
    resources: SortedMap<(String, String), Resource>,
}

pub struct Resource {
    /// Such as `/apis/apps/v1`.
    base: String,
    plural: String,
    pub is_namespaced: bool,
}

impl Cluster {
    pub fn connect(context: Option<&str>) -> Result<Self> {
        let client = Client::new(context)?;
        let get = |path| {
            client.get(path)?.with_context(|| format!("{} is no Kubernetes API", client.server))
        };
        let version = text(&get("/version")?["gitVersion"]).to_owned();
        let groups = get("/apis")?;
        let versions = items(&groups["groups"]).iter().flat_map(|group| items(&group["versions"]));
        let bases = versions.map(|version| format!("/apis/{}", text(&version["groupVersion"])));
        let bases: Vec<_> = bases.chain(["/api/v1".to_owned()]).collect();
        // An aggregated API that is down serves nothing, which matters only if it is used.
        let lists = parallel::map(&bases, REQUESTS, |base| match client.try_get(base) {
            Err(error) if error.is::<Unanswered>() && is_aggregated(base) => Ok(Json::Null),
            answer => Ok(answer?.map(|list| list.body).unwrap_or_default()),
        })?;
        let mut resources = SortedMap::new();
        for (base, list) in bases.iter().zip(&lists) {
            for listed in items(&list["resources"]) {
                let plural = text(&listed["name"]);
                if !plural.contains('/') {
                    let key = (text(&list["groupVersion"]).into(), text(&listed["kind"]).into());
                    let resource = Resource {
                        base: base.clone(),
                        plural: plural.to_owned(),
                        is_namespaced: listed["namespaced"] == true,
                    };
                    resources.insert(key, resource);
                }
            }
        }
        Ok(Self { client, version, resources })
    }

    /// `None` if its kind is not served at its version.
    pub fn resource(&self, object: &Json) -> Option<&Resource> {
        self.resources.get(&(text(&object["apiVersion"]).into(), text(&object["kind"]).into()))
    }

    /// Helm, with the capabilities that Argo CD would give it here.
    pub fn inform(&self, helm: &Helm) -> Helm {
        let served =
            self.resources.keys().flat_map(|(at, kind)| [at.clone(), format!("{at}/{kind}")]);
        let release = self.version.trim_start_matches('v').split(['-', '+']).next();
        Helm {
            kube_version: release.filter(|release| !release.is_empty()).map(str::to_owned),
            api_versions: served.collect::<SortedSet<_>>().into_iter().collect(),
            confidential: helm.confidential.clone(),
        }
    }
}

impl Resource {
    pub fn collection(&self, namespace: &str) -> String {
        let Self { base, plural, .. } = self;
        if self.is_namespaced {
            format!("{base}/namespaces/{}/{plural}", escape(namespace))
        } else {
            format!("{base}/{plural}")
        }
    }

    pub fn path(&self, object: &Json) -> String {
        let [namespace, name] = ["namespace", "name"].map(|key| text(&object["metadata"][key]));
        format!("{}/{}", self.collection(namespace), escape(name))
    }
}

/// Whether another server than Kubernetes' own may stand behind a path such as `/apis/apps/v1`.
fn is_aggregated(base: &str) -> bool {
    let group = base.split('/').nth(2).unwrap_or_default();
    group.contains('.') && (!group.ends_with(".k8s.io") || group.ends_with("metrics.k8s.io"))
}

/// A name in a URL. With a bare `#` or `?` it would cut off the query that asks for a dry run.
pub fn escape(name: &str) -> String {
    name.bytes().fold(String::new(), |mut escaped, byte| {
        if byte.is_ascii_alphanumeric() || b"-._".contains(&byte) {
            escaped.push(byte.into());
        } else {
            // Writing to a string cannot fail.
            let _ = write!(escaped, "%{byte:02X}");
        }
        escaped
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_reach_into_the_query() {
        let roles = Resource { base: "/b".into(), plural: "roles".into(), is_namespaced: true };
        let role = serde_json::json!({ "metadata": { "namespace": "n?", "name": "a:b#/" } });
        assert_eq!(roles.path(&role), "/b/namespaces/n%3F/roles/a%3Ab%23%2F");
    }
}
