//! `verify` and `adopt`: what Argo CD would do to a live cluster, and its first sync there.
//!
//! Both work from the output folder, the cluster and Helm. After a handover the Terraform no
//! longer describes the objects.

pub mod adopt;
mod argocd;
mod client;
mod discovery;
mod forecast;
mod hazard;
mod ignored;
mod parallel;
mod patch;
mod refusal;
mod report;
mod site;
mod survey;
mod verify;

pub use site::{Site, Target};
pub use verify::verify;

/// Told what is being worked on, from any thread.
pub type Progress<'a> = &'a (dyn Fn(&str) + Sync);
