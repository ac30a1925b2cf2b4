//! An Argo CD Application, rendered or live.

use serde_json::Value as Json;

use super::{items, manifest, text};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Application(pub Json);

impl Application {
    pub fn name(&self) -> &str {
        text(&self.0["metadata"]["name"])
    }

    /// Where the Application itself is kept.
    #[cfg(feature = "cluster")]
    pub fn namespace(&self) -> &str {
        text(&self.0["metadata"]["namespace"])
    }

    pub fn wave(&self) -> i64 {
        manifest::wave(&self.0)
    }

    /// For its objects that name none.
    pub fn target_namespace(&self) -> &str {
        text(&self.0["spec"]["destination"]["namespace"])
    }

    /// The name or URL of its cluster, unless that is the one that Argo CD runs in.
    pub fn other_cluster(&self) -> Option<&str> {
        let own = ["", "in-cluster", "https://kubernetes.default.svc"];
        let given = ["server", "name"].map(|key| text(&self.0["spec"]["destination"][key]));
        given.into_iter().find(|cluster| !own.contains(cluster))
    }

    pub fn release_name(&self) -> &str {
        self.chart_source()["helm"]["releaseName"].as_str().unwrap_or_else(|| self.name())
    }

    /// The values that it holds itself, as YAML.
    pub fn values(&self) -> Option<String> {
        let helm = &self.chart_source()["helm"];
        let object = Some(&helm["valuesObject"]).filter(|object| object.is_object());
        object.map(Json::to_string).or_else(|| helm["values"].as_str().map(str::to_owned))
    }

    /// Such as `ServerSideApply=true`.
    #[cfg(feature = "cluster")]
    pub fn sync_options(&self) -> &[Json] {
        items(&self.0["spec"]["syncPolicy"]["syncOptions"])
    }

    #[cfg(feature = "cluster")]
    pub fn has_option(&self, option: &str) -> bool {
        self.sync_options().iter().any(|given| given == option)
    }

    pub fn sources(&self) -> &[Json] {
        match items(&self.0["spec"]["sources"]) {
            [] => std::slice::from_ref(&self.0["spec"]["source"]),
            several => several,
        }
    }

    /// The sources that give objects, as opposed to only lending their files.
    pub(super) fn chart_sources(&self) -> impl Iterator<Item = &Json> {
        let sources = self.sources().iter();
        sources.filter(|source| source["chart"].is_string() || source["path"].is_string())
    }

    pub fn chart_source(&self) -> &Json {
        self.chart_sources().next().unwrap_or(&Json::Null)
    }
}
