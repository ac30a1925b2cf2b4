//! What tells one object from every other, in any cluster.

use std::fmt;

use serde_json::Value as Json;

use super::GroupKind;
use super::change::group_kind;

/// One of the clusters that an output deploys to. The default is the one that Argo CD runs in.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClusterId {
    /// Its name or URL in Argo CD, unless Argo CD runs in it.
    pub destination: Option<String>,
    /// Each environment has an Argo CD of its own.
    pub environment: Option<String>,
}

/// `Name` is text for a rendered or live object. It is a Terraform `Value` for a planned object,
/// whose name may not be known yet.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity<Name = String> {
    pub kind: GroupKind,
    pub namespace: Option<Name>,
    pub name: Name,
    pub cluster: ClusterId,
}

impl<Name> Identity<Name> {
    /// In the cluster that Argo CD runs in.
    pub fn new(kind: GroupKind, namespace: Option<Name>, name: Name) -> Self {
        Self { kind, namespace, name, cluster: ClusterId::default() }
    }

    /// A Helm release, which is named like an object.
    pub fn of_release(namespace: Name, name: Name) -> Self {
        Self::new(GroupKind::new("", Identity::RELEASE_KIND), Some(namespace), name)
    }

    pub fn is_release(&self) -> bool {
        self.kind.is("", Identity::RELEASE_KIND)
    }

    pub fn in_cluster(self, cluster: ClusterId) -> Self {
        Self { cluster, ..self }
    }

    pub fn without_namespace(self) -> Self {
        Self { namespace: None, ..self }
    }

    /// The same object, with its name and namespace in another form.
    pub fn map<Other>(&self, convert: impl Fn(&Name) -> Other) -> Identity<Other> {
        Identity {
            kind: self.kind.clone(),
            namespace: self.namespace.as_ref().map(&convert),
            name: convert(&self.name),
            cluster: self.cluster.clone(),
        }
    }
}

impl Identity {
    /// The kind that a Helm release goes by among objects.
    pub const RELEASE_KIND: &'static str = "helm_release";

    /// Of a rendered or live object.
    pub fn of(object: &Json) -> Self {
        let metadata = &object["metadata"];
        let namespace = metadata["namespace"].as_str().filter(|namespace| !namespace.is_empty());
        let name = metadata["name"].as_str().unwrap_or_default();
        Self::new(group_kind(object), namespace.map(str::to_owned), name.to_owned())
    }

    /// Empty if it has none, which is how the API and Argo CD write it.
    pub fn namespace_or_empty(&self) -> &str {
        self.namespace.as_deref().unwrap_or_default()
    }
}

/// Prints as `Deployment shop/web`, without the cluster.
impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.kind.kind, self.name),
            None => write!(f, "{} {}", self.kind.kind, self.name),
        }
    }
}
