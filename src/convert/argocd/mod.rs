//! Argo CD's Application, and the annotations and options by which it is steered.

pub mod annotation;
mod application;
mod excluded;
mod ignored;
mod manifest;
mod option;
mod version;
mod workload;

pub use application::{Application, revisions};
pub use excluded::is_excluded_by_default;
pub use ignored::Ignored;
pub use manifest::Manifest;
pub use option::SyncOption;
pub use version::{INSTANCE_LABEL, Tracking, Version};
pub use workload::{LAST_WAVE, is_paused, is_replaced_on_change};

pub const GROUP: &str = "argoproj.io";
pub const API_VERSION: &str = "argoproj.io/v1alpha1";
/// The name under which it writes objects.
pub const FIELD_MANAGER: &str = "argocd-controller";
/// Where `argocd-cm` holds the check of an Application's health.
pub const HEALTH_CHECK_KEY: &str = "resource.customizations.health.argoproj.io_Application";
/// The URL of the cluster that it runs in.
pub const OWN_SERVER: &str = "https://kubernetes.default.svc";
/// The patch of `argocd-cm` that makes waves between Applications wait.
pub const HEALTH_PATCH: &str = include_str!("../../../templates/argocd-cm.patch.yaml");

/// Whether a name or URL is that of the cluster that Argo CD runs in.
pub fn is_own_cluster(destination: &str) -> bool {
    ["in-cluster", OWN_SERVER].contains(&destination)
}

/// Of the root Application of the output or root that is called `name`.
pub fn root_name(name: &str) -> String {
    format!("{name}-root")
}
