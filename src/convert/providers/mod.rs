//! Turns resource instances into Kubernetes objects and Helm releases: one adapter a family.

mod context;
mod family;
pub mod foreign;
mod k8s;
pub mod kubectl;
pub mod local_data;
pub mod manifest;
pub mod patch;
pub mod release;
mod remote_state;
pub mod typed;

pub use context::{Context, Keep, Stop};
pub use family::{Family, Payload, Providers};
pub use remote_state::{RemoteStates, StateAddress, States};
