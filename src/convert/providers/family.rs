//! Hands each resource to the adapter of its family.

use super::release::Release;
use super::{Context, Keep, Stop, k8s, kubectl, local_data, manifest, patch, release, typed};
use crate::base::diagnostic::Fault;
use crate::convert::kubernetes::{
    Catalog, Object, list_frozen_by_ignoring, narrow_ignored_metadata,
};
use crate::convert::secrets::{self, Concealer};
use crate::terraform::config::{Mode, ResourceName, State};
use crate::terraform::eval::{Instance, Provider, Query};
use crate::terraform::value::{External, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Manifest,
    Kubectl,
    Release,
    Typed,
}

#[derive(Debug, Clone)]
pub enum Payload {
    Object(Object),
    Release(Box<Release>),
}

impl Family {
    /// `None` for a block that puts nothing in a cluster.
    pub fn of(name: &ResourceName) -> Option<Self> {
        Self::of_kind(&name.kind).filter(|_| name.mode == Mode::Managed && !name.is_bootstrap())
    }

    /// By the type of a managed resource.
    pub fn of_kind(kind: &str) -> Option<Self> {
        match kind {
            "kubernetes_manifest" => Some(Self::Manifest),
            "kubectl_manifest" | k8s::KIND => Some(Self::Kubectl),
            "helm_release" => Some(Self::Release),
            kind => kind.starts_with("kubernetes_").then_some(Self::Typed),
        }
    }

    /// The first step, which needs no CRD. No secret's value is left in the result.
    pub fn read(
        self,
        context: &mut Context<'_>,
        concealer: &mut Concealer<'_>,
    ) -> Result<Payload, Stop> {
        if matches!(self, Self::Release | Self::Typed) {
            context.arguments =
                concealer.arguments(&context.resource.name.kind, &context.arguments);
        }
        let kind = &*context.resource.name.kind;
        Ok(Payload::Object(match self {
            Self::Manifest => concealer.object(manifest::read(context)?, self)?,
            Self::Kubectl if kind == k8s::KIND => k8s::read(context)?,
            Self::Kubectl => concealer.object(kubectl::read(context)?, self)?,
            Self::Typed if patch::is_patch(kind) => patch::read(context)?,
            Self::Typed => typed::lower(context)?,
            Self::Release => return Ok(Payload::Release(Box::new(release::lower(context)?))),
        }))
    }

    pub fn finish(
        self,
        context: &mut Context<'_>,
        payload: Payload,
        catalog: &Catalog,
    ) -> Result<Payload, Stop> {
        let Payload::Object(object) = payload else { return Ok(payload) };
        let mut object = match self {
            Self::Manifest => manifest::finish(context, object, catalog)?,
            Self::Kubectl => kubectl::finish(context, object, catalog)?,
            Self::Typed | Self::Release => object,
        };
        narrow_ignored_metadata(&mut object);
        if let Some(list) = list_frozen_by_ignoring(&object) {
            return Err(Stop::Kept(Keep::new(
                format!(
                    "it ignores a part of the list `{list}`, and Argo CD would then apply no change to any of that list"
                ),
                "ignore the whole list, or no part of it",
            )));
        }
        Ok(Payload::Object(object))
    }
}

impl Payload {
    pub fn as_object(&self) -> Option<&Object> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    pub fn as_release(&self) -> Option<&Release> {
        if let Self::Release(release) = self { Some(release) } else { None }
    }

    pub fn namespace(&self) -> Option<&Value> {
        match self {
            Self::Object(object) => object.namespace(),
            Self::Release(release) => Some(&release.namespace),
        }
    }

    /// All of it that reaches a generated file, as one value.
    pub fn content(&self) -> Value {
        let release = match self {
            Self::Object(object) => return object.body.clone(),
            Self::Release(release) => release,
        };
        let source = match &release.chart {
            release::Chart::Remote { repository, name, version } => vec![repository, name, version],
            release::Chart::Local(_) => Vec::new(),
        };
        let values = &release.values;
        let parts = [
            &release.name,
            &release.namespace,
            &release.create_namespace,
            &release.skip_crds,
            &values.inline,
        ]
        .into_iter()
        .chain(source)
        .chain(values.layers.iter().map(|layer| &layer.values))
        .chain(values.parameters.iter().map(|parameter| &parameter.value));
        Value::tuple(parts.cloned())
    }
}

/// The providers whose attributes follow from the configuration.
#[derive(Debug, Default)]
pub struct Providers {
    /// For a release that names no namespace.
    pub helm_namespace: String,
}

impl Provider for Providers {
    fn resolves(&self, name: &ResourceName) -> bool {
        match Family::of(name) {
            Some(Family::Typed) => typed::supports(&name.kind),
            Some(_) => &*name.kind != k8s::KIND,
            None => {
                name.mode == Mode::Data
                    && (kubectl::resolves(&name.kind) || local_data::resolves(&name.kind))
            }
        }
    }

    fn attributes(&self, query: &Query<'_>) -> Result<Value, Fault> {
        match Family::of(query.name) {
            Some(Family::Manifest) => manifest::attributes(query),
            Some(Family::Kubectl) => Ok(kubectl::attributes(query)),
            Some(Family::Typed) => typed::attributes(query),
            Some(Family::Release) => {
                let arguments =
                    release::with_default_namespace(query.arguments, &self.helm_namespace);
                let arguments = &secrets::marked(&query.name.kind, &arguments);
                release::attributes(&Query { arguments, ..*query })
            }
            None if kubectl::resolves(&query.name.kind) => kubectl::data(query),
            None => local_data::data(query),
        }
    }

    fn completed(&self, instance: &Instance, state: &State) -> Option<Value> {
        let kind = &instance.address.resource().kind;
        // The family is quicker to tell than the table is to search.
        let is_typed = Family::of_kind(kind) == Some(Family::Typed) && typed::supports(kind);
        is_typed.then(|| typed::with_generated_name(instance, state))?
    }

    fn is_secret_store(&self, name: &ResourceName) -> bool {
        secrets::is_store(name)
    }

    fn is_secret(&self, external: &External, attribute: &str) -> bool {
        secrets::is_secret_attribute(&external.referent, attribute)
    }

    fn hides_secret(&self, value: &Value) -> bool {
        secrets::hides_secret(value)
    }
}
