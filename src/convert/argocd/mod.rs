//! Argo CD's Application, and the annotations and options by which it is steered.

pub mod annotation;
mod application;
mod option;

pub use application::{Application, revisions};
pub use option::SyncOption;

pub const GROUP: &str = "argoproj.io";
pub const API_VERSION: &str = "argoproj.io/v1alpha1";
/// The name under which it writes objects.
pub const FIELD_MANAGER: &str = "argocd-controller";
/// The URL of the cluster that it runs in.
pub const OWN_SERVER: &str = "https://kubernetes.default.svc";
