//! What every Argo CD Application has in common.

use std::rc::Rc;

use super::Renderer;
use super::tuning::Tunings;
use crate::base::sorted::SortedMap;
use crate::convert::argocd::{self, SyncOption, annotation};
use crate::convert::layout::{APPS, OWN_KEY};
use crate::convert::plan::Cluster;
use crate::convert::schedule::Child;
use crate::convert::template::{self, LiveVariable, LiveVariables, Supply, plain_yaml};
use crate::terraform::eval::Constraint;
use crate::terraform::value::{Formula, Operation, Type, Value};

const SYNC_POLICY: &str = "tf2argo.syncPolicy";

fn automation(prune: Value) -> Value {
    fields([("prune", prune), ("selfHeal", true.into())])
}

fn own_type() -> Type {
    let fields = [
        ("repoURL", Type::String),
        ("revision", Type::String),
        ("environment", Type::String),
        ("automated", Type::Bool),
    ];
    Type::Object(Rc::new(
        fields.into_iter().map(|(name, ty)| (name.into(), ty)).collect::<SortedMap<_, _>>(),
    ))
}

pub fn with_own_values(mut live_variables: LiveVariables) -> LiveVariables {
    let mut live = LiveVariable::new(Constraint::ANY, Vec::new(), Supply::Written);
    live.ty = own_type();
    live_variables.by_name.insert(OWN_KEY.into(), live);
    live_variables
}

/// One of the charts' own settings.
pub fn own_value(name: &str) -> Value {
    Value::unknown(own_type(), Formula::Variable(OWN_KEY.into())).unknown_part(&name.into())
}

/// An object with no entry for what is null.
pub fn fields<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::object(entries.into_iter().filter(|(_, value)| !value.is_null()))
}

/// A list, or null if it would be empty.
pub fn listed(items: impl IntoIterator<Item = Value>) -> Value {
    let items: Vec<Value> = items.into_iter().filter(|item| !item.is_null()).collect();
    if items.is_empty() { Value::NULL } else { Value::tuple(items) }
}

/// A map, or null if it would be empty.
fn mapped(entries: Vec<(String, Value)>) -> Value {
    if entries.is_empty() { Value::NULL } else { Value::object(entries) }
}

pub fn only_if(condition: &Value, value: Value) -> Value {
    Value::conditional(condition.clone(), value, Value::NULL)
}

/// What differs from one Application to the next.
pub struct Spec<'s> {
    pub name: Value,
    /// `None` for the root.
    pub child: Option<&'s Child>,
    /// At least one.
    pub sources: Vec<Value>,
    pub namespace: Value,
    /// A bool.
    pub create_namespace: Value,
    /// A list, or null.
    pub ignore_differences: Value,
    pub tunings: Tunings,
}

impl Renderer<'_> {
    pub(super) fn application(&self, mut spec: Spec<'_>) -> Value {
        let automated = if spec.child.is_some() { own_value("automated") } else { true.into() };
        let mut annotations = Vec::new();
        if let Some(child) = spec.child {
            annotations.push((annotation::SYNC_WAVE.to_owned(), child.wave.to_string().into()));
            // While automation is held, a gate would keep the later children from being made.
            if child.is_gate {
                annotations.push((annotation::GATE.to_owned(), only_if(&automated, "true".into())));
            }
        }
        annotations.extend(spec.tunings.entries(|it| &it.annotations));
        let labels = spec.tunings.entries(|it| &it.labels);
        let prune =
            spec.tunings.choose(|it| it.settings.prune.unwrap_or(self.settings.prune).into());
        let project = spec
            .tunings
            .choose(|it| it.settings.project.as_deref().unwrap_or(&self.settings.project).into());
        let cluster = match spec.child.map(|child| &child.cluster) {
            Some(Cluster::Other { destination, .. }) => (
                if destination.contains("://") { "server" } else { "name" },
                destination.as_str().into(),
            ),
            _ => ("server", argocd::OWN_SERVER.into()),
        };
        spec.ignore_differences = self.with_ignored_by_settings(&spec);
        let respects = Value::from(!spec.ignore_differences.is_null());
        let options = spec.tunings.sync_options(&[
            (SyncOption::CreateNamespace, spec.create_namespace),
            (SyncOption::RespectIgnoreDifferences, respects),
        ]);
        let policy = if spec.child.is_some() && prune.as_bool() == Some(self.settings.prune) {
            let common = template::named_entries(&self.helper_name(APPS, SYNC_POLICY));
            let own = fields([("syncOptions", options)]);
            Value::call(Operation::Merge, Type::map(Type::Dynamic), vec![common, own])
        } else {
            fields([
                ("automated", only_if(&automated, automation(prune))),
                ("retry", self.retry()),
                ("syncOptions", options),
            ])
        };
        let source = if spec.sources.len() == 1 {
            ("source", spec.sources.swap_remove(0))
        } else {
            ("sources", Value::tuple(spec.sources))
        };
        let namespace = self.settings.argocd_namespace.as_str().into();
        fields([
            ("apiVersion", argocd::API_VERSION.into()),
            ("kind", "Application".into()),
            (
                "metadata",
                fields([
                    ("name", spec.name),
                    ("namespace", namespace),
                    ("labels", mapped(labels)),
                    ("annotations", mapped(annotations)),
                ]),
            ),
            (
                "spec",
                fields([
                    ("project", project),
                    source,
                    ("destination", fields([cluster, ("namespace", spec.namespace)])),
                    ("syncPolicy", policy),
                    ("ignoreDifferences", spec.ignore_differences),
                ]),
            ),
        ])
    }

    fn retry(&self) -> Value {
        let refreshes = self.settings.argocd_version.refreshes_on_retry();
        let backoff = fields([
            ("duration", "5s".into()),
            ("factor", 2_i64.into()),
            ("maxDuration", "30s".into()),
        ]);
        fields([
            ("limit", (-1_i64).into()),
            ("refresh", only_if(&refreshes.into(), true.into())),
            ("backoff", backoff),
        ])
    }

    /// The named template for what the children's `syncPolicy` has in common.
    pub(super) fn sync_policy_definition(&self) -> String {
        let automated =
            plain_yaml(&fields([("automated", automation(self.settings.prune.into()))]));
        let retry = plain_yaml(&fields([("retry", self.retry())]));
        let body =
            format!("{retry}{{{{- if .Values.{OWN_KEY}.automated }}}}\n{automated}{{{{- end }}}}");
        let definition = template::definition(&self.helper_name(APPS, SYNC_POLICY), &body);
        format!("{{{{/* How the Applications sync. */}}}}\n{definition}")
    }

    /// A source in this repository, as a child Application names it.
    pub(super) fn own_source(&self, folder: &str, helm: Value) -> Value {
        let path = self.in_repository(folder).into();
        fields([
            ("repoURL", own_value("repoURL")),
            ("targetRevision", own_value("revision")),
            ("path", path),
            ("helm", helm),
        ])
    }
}
