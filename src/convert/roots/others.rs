//! What the other roots of an output ask of the one that is being converted.

use serde_json::Value as Json;

use super::NamespaceMark;
use super::footprint::known;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::ids::IdSlice;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::kubernetes::{GroupKind, Identity, Object};
use crate::convert::plan::{Block, Environment, EnvironmentId, Status};
use crate::convert::providers::Keep;
use crate::terraform::eval::BlockId;
use crate::terraform::value::Value;

/// Empty for a root that is converted alone. Each `String` among the values is a root's path.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct OtherRoots {
    /// Its Namespaces, in which another root keeps a resource.
    pub(super) namespaces: SortedMap<NamespaceMark, String>,
    /// A later root that keeps a resource whose namespace is not known.
    pub(super) any_namespace: Option<String>,
    /// Its custom kinds, of which another root keeps a resource.
    pub(super) kinds: SortedMap<GroupKind, String>,
    /// A later root that installs Argo CD, or what that needs.
    pub(super) starts_cluster: Option<String>,
    /// Its objects that another root makes too.
    pub(super) objects: SortedMap<Identity, String>,
    /// The kinds that it uses and another root defines, each with its CRD if that is known.
    pub definitions: SortedMap<GroupKind, Option<Json>>,
    /// The names that other roots' Applications have, and one of its own would have.
    pub applications: SortedSet<String>,
    /// Whether another root waits for this one.
    pub is_needed: bool,
}

impl OtherRoots {
    pub fn crds(&self) -> impl Iterator<Item = Object> {
        let known = self.definitions.values().flatten();
        known.map(|crd| Object { body: Value::from(crd), ignored: Vec::new() })
    }

    /// Why nothing of this root can move.
    pub fn hold_on_everything(&self) -> Option<Keep> {
        let root = self.starts_cluster.as_ref()?;
        Some(Keep::new(
            format!("the root `{root}` installs Argo CD, or what that needs, after this root"),
            "remove that dependency if it is not real",
        ))
    }

    /// Why a Namespace or a CRD must stay.
    pub fn hold_on(&self, object: &Object) -> Option<Keep> {
        let needed = |what: &str, root: &String| {
            let cause =
                format!("it holds a {what} that a kept resource of the root `{root}` needs");
            Keep::new(cause, "move that resource, and this one moves with it")
        };
        if let Some(kind) = object.defined_kind() {
            return Some(needed("CRD", self.kinds.get(&kind)?));
        }
        if !object.is("", "Namespace") {
            return None;
        }
        let mark = object.name().and_then(NamespaceMark::of);
        if let Some(root) = mark.and_then(|mark| self.namespaces.get(&mark)) {
            return Some(needed("Namespace", root));
        }
        let root = self.any_namespace.as_ref()?;
        Some(Keep::new(
            format!(
                "it holds a Namespace, and the root `{root}` keeps a resource that may need it"
            ),
            "move that resource, or write its namespace as a constant",
        ))
    }

    /// Fails each block that makes an object which another root makes.
    pub fn refuse_duplicates(
        &self,
        blocks: &mut IdSlice<BlockId, Block>,
        environments: &IdSlice<EnvironmentId, Environment>,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        if self.objects.is_empty() {
            return;
        }
        for block in blocks {
            let repeat = block.instances.iter().find_map(|member| {
                let environment = &environments[member.environment];
                let identity = known(&member.identity(&block.cluster, environment))?;
                let root = self.objects.get(&identity)?;
                Some(format!("this makes the {identity}, as the root `{root}` does"))
            });
            let Some(message) = repeat else { continue };
            let hint = "remove one of them; if the roots are for different clusters, give each a \
                        `cluster` under `[roots.\"PATH\"]` in tf2argo.toml";
            let error = Diagnostic::error(Code::DuplicateObject, &message).hint(hint);
            diagnostics.push(error.at(block.header).within(&block.address));
            block.status = Status::Failed(message);
            block.instances.clear();
            block.templates.clear();
        }
    }
}
