//! What the configuration says of Argo CD itself, and where the output would not suit it.

use super::{Block, Cluster, Plan, Settings};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::sorted::SortedSet;
use crate::convert::argocd::{
    self, HEALTH_CHECK_KEY, INSTANCE_LABEL, Tracking, Version, annotation,
};
use crate::convert::history::History;
use crate::convert::inspection::{Risk, selected_namespaces};
use crate::convert::kubernetes::Object;
use crate::convert::layout::{self, APPS};
use crate::convert::providers::{Keep, release};
use crate::convert::schedule::Schedule;
use crate::terraform::value::Value;

/// An instance of the release that installs Argo CD.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OwnRelease {
    pub namespace: Option<String>,
    /// Of the chart.
    pub chart_version: Option<Version>,
    /// Whether its values give Applications a health check of their own.
    pub has_health_check: bool,
}

impl OwnRelease {
    pub(super) fn of(arguments: &Value) -> Option<Self> {
        if !release::is_argocd(arguments) {
            return None;
        }
        let namespace = arguments.get("namespace").map_or(Some("default"), public_text);
        let chart_version = arguments.get("version").and_then(public_text).and_then(Version::parse);
        Some(Self {
            namespace: namespace.map(str::to_owned),
            chart_version,
            has_health_check: has_other_check(arguments),
        })
    }

    /// One that is too old counts as the oldest that is supported.
    pub fn version(&self) -> Option<Version> {
        Some(Version::installed_by(self.chart_version?).unwrap_or(Version::OLDEST))
    }
}

fn public_text(value: &Value) -> Option<&str> {
    if value.is_sensitive() { None } else { value.as_str() }
}

fn has_other_check(value: &Value) -> bool {
    let Some(text) = value.as_str() else { return value.parts().into_iter().any(has_other_check) };
    // In `set` the dots are escaped, and `Application` also starts `ApplicationSet`.
    let text = text.replace('\\', "").replace("ApplicationSet", "");
    (text.contains(HEALTH_CHECK_KEY) || text.contains("argoproj.io/Application:"))
        && !text.contains(annotation::GATE)
}

impl Plan {
    /// The instances of Argo CD's own release, each with its block.
    pub fn own_argocd(&self) -> impl Iterator<Item = (&Block, &OwnRelease)> {
        let own = self.blocks.iter().filter(|block| block.cluster == Cluster::Own);
        own.flat_map(|block| block.argocd.iter().map(move |release| (block, release)))
    }
}

/// An Application cannot sync before its project exists.
pub(super) fn keep_project(object: &Object, settings: &Settings) -> Option<Keep> {
    if !object.is(argocd::GROUP, "AppProject") {
        return None;
    }
    let name = object.name()?.as_str()?;
    let mut projects = settings.applications.values().filter_map(|it| it.project.as_deref());
    (name == settings.project || projects.any(|project| project == name)).then(|| {
        Keep::new(
            "it is the AppProject of the generated Applications, which cannot sync without it",
            "leave it there, so that a new cluster can start",
        )
    })
}

pub fn argocd_warnings(
    plan: &Plan,
    schedule: &Schedule,
    settings: &Settings,
    history: &History,
) -> Vec<Diagnostic> {
    let mut warnings = own_release_warnings(plan, settings);
    warnings.extend(namespace_label_warnings(plan));
    warnings.extend(namespace_metadata_warnings(history));
    // Argo CD's chart makes it track by a label of its own.
    if settings.tracking() == Tracking::Label && plan.own_argocd().next().is_none() {
        warnings.extend(instance_label_warnings(plan, schedule));
    }
    warnings
}

fn own_release_warnings(plan: &Plan, settings: &Settings) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (block, release) in plan.own_argocd() {
        let mut warn = |message: String, hint: String| {
            let warning = Diagnostic::warning(Code::ArgocdMismatch, message).hint(hint);
            warnings.push(warning.at(block.header).within(&block.address));
        };
        if let Some(namespace) =
            release.namespace.as_ref().filter(|it| **it != settings.argocd_namespace)
        {
            warn(
                format!(
                    "this installs Argo CD in `{namespace}`, but the Applications are in `{}`",
                    settings.argocd_namespace
                ),
                format!("convert with --argocd-namespace {namespace}"),
            );
        }
        if release.chart_version.is_some_and(|chart| Version::installed_by(chart).is_none()) {
            warn(
                format!(
                    "this installs an Argo CD before {}, which the output is not tested on",
                    Version::OLDEST
                ),
                "upgrade Argo CD before the handover".to_owned(),
            );
        } else if let Some(version) =
            release.version().filter(|it| *it < settings.argocd_version.min(Version::DEFAULT))
        {
            warn(
                format!(
                    "this installs Argo CD {version}, but the output is for {}",
                    settings.argocd_version
                ),
                format!("convert with --argocd-version {version}"),
            );
        }
        if release.has_health_check {
            warn(
                format!(
                    "its values give Applications a health check, which {} would replace",
                    layout::HEALTH_PATCH
                ),
                "do not apply the patch; your check then decides whether waves wait".to_owned(),
            );
        }
    }
    warnings
}

/// Helm labels a namespace that it creates with `name`. Argo CD cannot, short of owning it.
fn namespace_label_warnings(plan: &Plan) -> Vec<Diagnostic> {
    let mut created = Vec::new();
    for (block, member) in plan.instances() {
        if let Some(release) =
            member.payload.as_release().filter(|it| it.create_namespace.as_bool() != Some(false))
        {
            created.extend(release.namespace.as_str().map(|name| (block, member, name)));
        }
    }
    if created.is_empty() {
        return Vec::new();
    }
    let mut selected = SortedSet::new();
    let mut declared = SortedSet::new();
    for (_, member) in plan.instances() {
        selected.extend(selected_in(&member.payload.content()));
        if let Some(object) = member.payload.as_object().filter(|it| it.is("", "Namespace")) {
            declared.extend(object.name().and_then(Value::as_str));
        }
    }
    for chart in plan.blocks.iter().flat_map(|block| &block.charts) {
        selected.extend(chart.facts.selected_namespaces.iter().cloned());
    }
    created.retain(|(_, _, name)| selected.contains(*name) && !declared.contains(name));
    let warning = |(block, member, name): (&Block, &super::Member, &str)| {
        let message = format!(
            "a selector relies on the label `name: {name}`, which Helm gave this namespace and Argo \
             CD will not on a new cluster"
        );
        let hint = format!(
            "select it by `kubernetes.io/metadata.name: {name}`, or make the Namespace a resource"
        );
        Diagnostic::warning(Code::NoCounterpart, message)
            .at(block.header)
            .within(&member.address)
            .hint(hint)
    };
    created.into_iter().map(warning).collect()
}

fn selected_in(value: &Value) -> SortedSet<String> {
    let mut names = SortedSet::new();
    for (key, inner) in value.as_mapping().iter().flat_map(|mapping| &mapping.entries) {
        if key.ends_with("amespaceSelector") {
            let selector = serde_json::json!({ &**key: inner.to_json() });
            names.extend(selected_namespaces(&selector));
        }
    }
    names.extend(value.parts().into_iter().flat_map(selected_in));
    names
}

fn namespace_metadata_warnings(history: &History) -> Vec<Diagnostic> {
    let has_it = |bytes: &[u8]| {
        let text = String::from_utf8_lossy(bytes);
        text.lines().any(|line| line.trim_start().starts_with("managedNamespaceMetadata:"))
            && !text.contains(&Risk::NamespaceChange.to_string())
    };
    let files = history
        .files
        .iter()
        .filter(|(path, bytes)| layout::below(APPS, path).is_some() && has_it(bytes));
    let warning = |(path, _): (&String, _)| {
        let message = format!(
            "`{path}` sets `managedNamespaceMetadata`, with which Argo CD applies the Namespace and \
             can strip its other labels"
        );
        Diagnostic::warning(Code::NamespaceMetadata, message).hint(
            "remove it, or run `tf2argo verify --fix`; then check the live Namespace's labels",
        )
    };
    files.map(warning).collect()
}

fn instance_label_warnings(plan: &Plan, schedule: &Schedule) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (block, member) in plan.instances() {
        let label = match member.payload.as_release() {
            Some(release) => Some(&release.name),
            None => member
                .payload
                .as_object()
                .and_then(|it| it.body.at(&["metadata", "labels", INSTANCE_LABEL])),
        };
        if label.is_some_and(|label| *label != schedule.application_name(member)) {
            let message = format!(
                "Argo CD tracks by the label {INSTANCE_LABEL}, and would overwrite it with `{}`",
                schedule.application_title(member)
            );
            let hint = "set `application.resourceTrackingMethod: annotation` in argocd-cm, and \
                        `argocd_tracking = \"annotation\"` in tf2argo.toml";
            let warning = Diagnostic::warning(Code::ArgocdMismatch, message).hint(hint);
            warnings.push(warning.at(block.header).within(&member.address));
        }
    }
    warnings
}
