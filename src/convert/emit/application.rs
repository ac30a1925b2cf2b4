//! What every Argo CD Application has in common.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Renderer;
use crate::convert::argocd::{self, SyncOption, annotation};
use crate::convert::layout::OWN_KEY;
use crate::convert::plan::Cluster;
use crate::convert::schedule::Child;
use crate::convert::template::{LiveVariable, LiveVariables, Supply};
use crate::terraform::eval::Constraint;
use crate::terraform::value::{Formula, Type, Value};

fn own_type() -> Type {
    let fields = [
        ("repoURL", Type::String),
        ("revision", Type::String),
        ("environment", Type::String),
        ("automated", Type::Bool),
    ];
    Type::Object(Rc::new(
        fields.into_iter().map(|(name, ty)| (name.into(), ty)).collect::<BTreeMap<_, _>>(),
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
}

impl Renderer<'_> {
    pub(super) fn application(&self, mut spec: Spec<'_>) -> Value {
        let automated = if spec.child.is_some() { own_value("automated") } else { true.into() };
        let annotations = spec.child.map_or(Value::NULL, |child| {
            // While automation is held, a gate would keep the later children from being made.
            let gate = if child.is_gate { only_if(&automated, "true".into()) } else { Value::NULL };
            fields([
                (annotation::SYNC_WAVE, child.wave.to_string().into()),
                (annotation::GATE, gate),
            ])
        });
        let cluster = match spec.child.map(|child| &child.cluster) {
            Some(Cluster::Other { destination, .. }) => (
                if destination.contains("://") { "server" } else { "name" },
                destination.as_str().into(),
            ),
            _ => ("server", argocd::OWN_SERVER.into()),
        };
        spec.ignore_differences = self.with_ignored_by_settings(&spec);
        let respects = Value::from(!spec.ignore_differences.is_null());
        let options = [
            only_if(&spec.create_namespace, SyncOption::CreateNamespace.as_str().into()),
            only_if(&respects, SyncOption::RespectIgnoreDifferences.as_str().into()),
        ];
        // Helm gives a namespace that it creates this label.
        let namespace_metadata = fields([("labels", fields([("name", spec.namespace.clone())]))]);
        let backoff = fields([
            ("duration", "5s".into()),
            ("factor", 2_i64.into()),
            ("maxDuration", "30s".into()),
        ]);
        let policy = fields([
            (
                "automated",
                only_if(
                    &automated,
                    fields([("prune", self.settings.prune.into()), ("selfHeal", true.into())]),
                ),
            ),
            (
                "retry",
                fields([
                    ("limit", (-1_i64).into()),
                    ("refresh", true.into()),
                    ("backoff", backoff),
                ]),
            ),
            ("syncOptions", listed(options)),
            ("managedNamespaceMetadata", only_if(&spec.create_namespace, namespace_metadata)),
        ]);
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
                    ("annotations", annotations),
                ]),
            ),
            (
                "spec",
                fields([
                    ("project", self.settings.project.as_str().into()),
                    source,
                    ("destination", fields([cluster, ("namespace", spec.namespace)])),
                    ("syncPolicy", policy),
                    ("ignoreDifferences", spec.ignore_differences),
                ]),
            ),
        ])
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
