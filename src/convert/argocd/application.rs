//! An Argo CD Application, rendered or live.

use serde_json::Value as Json;

use super::{SyncOption, annotation, is_own_cluster};
use crate::base::json::{items, text};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Application(pub Json);

/// What it asks for.
impl Application {
    pub fn name(&self) -> &str {
        text(&self.0["metadata"]["name"])
    }

    /// Where the Application itself is kept.
    pub fn namespace(&self) -> &str {
        text(&self.0["metadata"]["namespace"])
    }

    pub fn wave(&self) -> i64 {
        annotation::wave(&self.0)
    }

    /// For its objects that name none.
    pub fn target_namespace(&self) -> &str {
        text(&self.0["spec"]["destination"]["namespace"])
    }

    /// The name or URL of its cluster, unless that is the one that Argo CD runs in.
    pub fn other_cluster(&self) -> Option<&str> {
        let given = ["server", "name"].map(|key| text(&self.0["spec"]["destination"][key]));
        given.into_iter().find(|cluster| !cluster.is_empty() && !is_own_cluster(cluster))
    }

    /// The URL of its cluster, unless it goes by name.
    pub fn server(&self) -> Option<&str> {
        self.0["spec"]["destination"]["server"].as_str()
    }

    /// Whether the user has accepted the risk of this name.
    pub fn accepts(&self, risk: &str) -> bool {
        annotation::listed(&self.0, annotation::ACCEPT).contains(&risk)
    }

    /// Whether a sync applies its Namespace, even one that exists, and the user has not accepted that.
    pub fn manages_namespace(&self) -> bool {
        self.has_option(SyncOption::CreateNamespace)
            && self.0["spec"]["syncPolicy"]["managedNamespaceMetadata"].is_object()
            && !self.accepts("namespace-change")
    }

    pub fn release_name(&self) -> &str {
        self.chart_source()["helm"]["releaseName"].as_str().unwrap_or_else(|| self.name())
    }

    /// The values that it holds itself, as YAML.
    pub fn values(&self) -> Option<String> {
        let helm = &self.chart_source()["helm"];
        if helm["valuesObject"].is_object() {
            return Some(helm["valuesObject"].to_string());
        }
        helm["values"].as_str().map(str::to_owned)
    }

    /// Such as `ServerSideApply=true`.
    pub fn sync_options(&self) -> &[Json] {
        items(&self.0["spec"]["syncPolicy"]["syncOptions"])
    }

    pub fn has_option(&self, option: SyncOption) -> bool {
        self.sync_options().iter().any(|given| given == option.as_str())
    }

    /// An object's own annotation counts before its Application's options.
    pub fn has_option_for(&self, option: SyncOption, object: &Json) -> bool {
        let own = annotation::listed(object, annotation::SYNC_OPTIONS);
        if own.contains(&option.as_str()) {
            return true;
        }
        self.has_option(option) && !own.contains(&option.negated().as_str())
    }

    pub fn is_automated(&self) -> bool {
        let automated = &self.0["spec"]["syncPolicy"]["automated"];
        automated.is_object() && automated["enabled"] != false
    }

    pub fn sources(&self) -> &[Json] {
        match items(&self.0["spec"]["sources"]) {
            [] => std::slice::from_ref(&self.0["spec"]["source"]),
            several => several,
        }
    }

    /// The sources that give objects, as opposed to only lending their files.
    pub fn chart_sources(&self) -> impl Iterator<Item = &Json> {
        let sources = self.sources().iter();
        sources.filter(|source| source["chart"].is_string() || source["path"].is_string())
    }

    pub fn chart_source(&self) -> &Json {
        self.chart_sources().next().unwrap_or(&Json::Null)
    }
}

/// What Argo CD says of a live one.
impl Application {
    /// Why Argo CD cannot reach or render it.
    pub fn trouble(&self) -> Option<&str> {
        let fatal = ["ComparisonError", "InvalidSpecError", "UnknownError"];
        let conditions = items(&self.0["status"]["conditions"]);
        let condition = conditions.iter().find(|it| fatal.contains(&text(&it["type"])))?;
        Some(text(&condition["message"]))
    }

    /// Of its last operation.
    pub fn phase(&self) -> &str {
        text(&self.0["status"]["operationState"]["phase"])
    }

    pub fn is_idle(&self) -> bool {
        self.0["operation"].is_null() && !["Running", "Terminating"].contains(&self.phase())
    }

    pub fn is_synced(&self) -> bool {
        self.0["status"]["sync"]["status"] == "Synced"
    }

    /// Whether its status is about what its spec says now.
    pub fn is_compared(&self) -> bool {
        let compared = &self.0["status"]["sync"]["comparedTo"];
        let is_current = ["source", "sources", "ignoreDifferences"]
            .iter()
            .all(|key| without_blanks(&self.0["spec"][key]) == without_blanks(&compared[key]));
        let awaits_refresh = !self.0["metadata"]["annotations"][annotation::REFRESH].is_null();
        !awaits_refresh && (is_current || self.trouble().is_some())
    }
}

/// What Argo CD resolved each source to in a comparison or a sync: a commit, or a chart's version.
pub fn revisions(state: &Json) -> Vec<&str> {
    match items(&state["revisions"]) {
        [] => state["revision"].as_str().into_iter().collect(),
        several => several.iter().map(text).collect(),
    }
}

/// Argo CD leaves out whatever is empty or false when it writes.
fn without_blanks(value: &Json) -> Json {
    let value: Json = match value {
        Json::Array(items) => items.iter().map(without_blanks).collect(),
        Json::Object(entries) => {
            let entries = entries.iter().map(|(key, item)| (key, without_blanks(item)));
            entries.filter(|(_, item)| !item.is_null()).collect()
        }
        _ => value.clone(),
    };
    let is_blank = match &value {
        Json::Bool(is_set) => !is_set,
        Json::String(text) => text.is_empty(),
        Json::Array(items) => items.is_empty(),
        Json::Object(entries) => entries.is_empty(),
        Json::Null | Json::Number(_) => false,
    };
    if is_blank { Json::Null } else { value }
}
