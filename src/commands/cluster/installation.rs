//! The Argo CD that a cluster has: its version, and the settings that change what a sync does.

use anyhow::{Context, Result};
use globset::Glob;
use serde::Serialize;
use serde_json::Value as Json;

use super::discovery::{Cluster, escape};
use crate::base::json::{items, text};
use crate::convert::argocd::{
    API_VERSION, HEALTH_CHECK_KEY, INSTANCE_LABEL, Tracking, Version, annotation,
    is_excluded_by_default,
};
use crate::convert::kubernetes::GroupKind;
use crate::project::helm::read_yaml;

/// A field of an Application's `spec` that came with each version, newest first.
const NEW_FIELDS: [(&str, Version); 6] = [
    ("syncPolicy.retry.refresh", Version::new(3, 2)),
    ("syncPolicy.automated.enabled", Version::new(3, 1)),
    ("source.kustomize.ignoreMissingComponents", Version::new(3, 0)),
    ("sourceHydrator", Version::new(2, 14)),
    ("source.helm.kubeVersion", Version::new(2, 13)),
    ("source.helm", Version::OLDEST),
];

#[derive(Default)]
pub struct Installation {
    /// `None` if nothing tells it.
    pub version: Option<Version>,
    /// The label that it writes on each object, unless it tracks by annotation alone.
    pub tracking_label: Option<String>,
    pub health_check: HealthCheck,
    /// `None` if there is no argocd-cm to read.
    kind_filters: Option<KindFilters>,
}

/// Which check argocd-cm has for the health of an Application.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum HealthCheck {
    #[default]
    Missing,
    Ours,
    /// Someone else's, which the patch would replace.
    Other,
    Unreadable,
}

struct KindFilters {
    exclusions: Json,
    inclusions: Json,
}

impl Installation {
    /// `namespace` is Argo CD's.
    pub fn of(cluster: &Cluster, namespace: &str) -> Result<Self> {
        let namespace = escape(namespace);
        let path = format!("/api/v1/namespaces/{namespace}/configmaps/argocd-cm");
        let settings = match cluster.client.try_get(&path)? {
            Ok(accepted) => accepted.body["data"].clone(),
            Err(refusal) if refusal.code == 404 => return Ok(Self::default()),
            Err(_) => {
                let version = version(cluster, &namespace)?;
                return Ok(Self {
                    version,
                    health_check: HealthCheck::Unreadable,
                    ..Self::default()
                });
            }
        };
        let version = version(cluster, &namespace)?;
        let tracking = match text(&settings["application.resourceTrackingMethod"]) {
            "annotation" => Tracking::Annotation,
            "label" | "annotation+label" => Tracking::Label,
            _ => match tracking_in_use(cluster, &namespace)? {
                Some(tracking) => tracking,
                None => version.unwrap_or(Version::DEFAULT).default_tracking(),
            },
        };
        let label = settings["application.instanceLabelKey"].as_str().filter(|key| !key.is_empty());
        let filter = |key: &str| {
            read_yaml(text(&settings[key]))
                .with_context(|| format!("cannot read `{key}` in argocd-cm"))
        };
        Ok(Self {
            version,
            tracking_label: (tracking == Tracking::Label)
                .then(|| label.unwrap_or(INSTANCE_LABEL).to_owned()),
            health_check: health_check(&settings),
            kind_filters: Some(KindFilters {
                exclusions: filter("resource.exclusions")?,
                inclusions: filter("resource.inclusions")?,
            }),
        })
    }

    pub fn tracking(&self) -> Tracking {
        if self.tracking_label.is_some() { Tracking::Label } else { Tracking::Annotation }
    }

    /// `server` is the URL of the cluster that the object goes to, if that is known.
    pub fn excludes(&self, kind: &GroupKind, server: Option<&str>) -> bool {
        let Some(KindFilters { exclusions, inclusions }) = &self.kind_filters else {
            return is_excluded_by_default(kind);
        };
        let is_for_cluster = |rule: &&Json| server.is_none_or(|it| allows(&rule["clusters"], it));
        let names = |rule: &Json| {
            allows(&rule["apiGroups"], &kind.group) && allows(&rule["kinds"], &kind.kind)
        };
        let inclusions: Vec<_> = items(inclusions).iter().filter(is_for_cluster).collect();
        // These two are excluded whatever the settings say.
        kind.kind == "Event" && ["", "events.k8s.io"].contains(&kind.group.as_str())
            || kind.is("coordination.k8s.io", "Lease")
            || items(exclusions).iter().filter(is_for_cluster).any(names)
            || !inclusions.is_empty() && !inclusions.into_iter().any(names)
    }
}

/// An empty list of patterns allows anything.
fn allows(patterns: &Json, name: &str) -> bool {
    let matches = |pattern: &Json| match Glob::new(text(pattern)) {
        Ok(glob) => glob.compile_matcher().is_match(name),
        Err(_) => pattern == name,
    };
    items(patterns).is_empty() || items(patterns).iter().any(matches)
}

fn health_check(settings: &Json) -> HealthCheck {
    let own = text(&settings[HEALTH_CHECK_KEY]);
    if own.contains(annotation::GATE) {
        HealthCheck::Ours
    } else if !own.trim().is_empty()
        || text(&settings["resource.customizations"]).contains("argoproj.io/Application:")
    {
        HealthCheck::Other
    } else {
        HealthCheck::Missing
    }
}

/// Null if the user may not read it, or it is not there: each is only one way to learn something.
fn look_at(cluster: &Cluster, path: &str) -> Result<Json> {
    Ok(cluster.client.try_get(path)?.map(|accepted| accepted.body).unwrap_or_default())
}

/// By the controller's image, or else by the newest field that its CRD has.
fn version(cluster: &Cluster, namespace: &str) -> Result<Option<Version>> {
    let selector = escape("app.kubernetes.io/name=argocd-application-controller");
    let path =
        format!("/apis/apps/v1/namespaces/{namespace}/statefulsets?labelSelector={selector}");
    let controllers = look_at(cluster, &path)?;
    let image =
        text(&controllers["items"][0]["spec"]["template"]["spec"]["containers"][0]["image"]);
    let tag = image.split('@').next().and_then(|name| name.rsplit_once(':'));
    // A vendor's image may count its own versions, which start with 1.
    if let Some(version) = tag.and_then(|(_, tag)| Version::parse(tag)).filter(|it| it.major >= 2) {
        return Ok(Some(version));
    }
    let path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/applications.argoproj.io";
    let definition = look_at(cluster, path)?;
    let spec =
        &definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
    let has = |field: &str| {
        field.split('.').fold(spec, |schema, key| &schema["properties"][key]).is_object()
    };
    Ok(NEW_FIELDS.iter().find(|(field, _)| has(field)).map(|(_, version)| *version))
}

/// Any Application that another one made shows that annotations are in use.
fn tracking_in_use(cluster: &Cluster, namespace: &str) -> Result<Option<Tracking>> {
    let listed = look_at(
        cluster,
        &format!("/apis/{API_VERSION}/namespaces/{namespace}/applications?limit=20"),
    )?;
    let is_annotated =
        |application: &Json| !annotation::read(application, annotation::TRACKING_ID).is_empty();
    Ok(items(&listed["items"]).iter().any(is_annotated).then_some(Tracking::Annotation))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_live_filters_decide_what_is_excluded() {
        let excludes = |exclusions, inclusions, kind| {
            let kind_filters = Some(KindFilters { exclusions, inclusions });
            Installation { kind_filters, ..Installation::default() }
                .excludes(&GroupKind::new("", kind), Some("https://a"))
        };
        assert!(!excludes(Json::Null, Json::Null, "Endpoints"));
        assert!(excludes(
            json!([{ "apiGroups": ["*"], "kinds": ["Secret"] }]),
            Json::Null,
            "Secret"
        ));
        assert!(!excludes(
            json!([{ "kinds": ["Secret"], "clusters": ["https://b"] }]),
            Json::Null,
            "Secret"
        ));
        assert!(excludes(Json::Null, json!([{ "kinds": ["Service"] }]), "Secret"));
    }

    #[test]
    fn a_check_that_is_not_ours_is_told_apart() {
        assert_eq!(health_check(&json!({ HEALTH_CHECK_KEY: "return hs" })), HealthCheck::Other);
        assert_eq!(health_check(&json!({ HEALTH_CHECK_KEY: annotation::GATE })), HealthCheck::Ours);
        assert_eq!(health_check(&Json::Null), HealthCheck::Missing);
    }
}
