//! `verify` and `adopt`: what Argo CD would do to a live cluster, and its first sync there.
//!
//! Both work from the output folder, the cluster and Helm. After a handover the Terraform no
//! longer describes the objects.

pub mod argocd;
pub mod client;
pub mod discovery;
pub mod fix;
pub mod forecast;
mod hazard;
pub mod installation;
pub mod migration;
mod patch;
mod refusal;
pub mod report;
mod risks;
mod site;
pub mod survey;

pub use site::{Site, Target};

/// How many requests are sent to one API server at once.
pub const REQUESTS: usize = 8;

/// Told what is being worked on, from any thread.
pub type Progress<'a> = &'a (dyn Fn(&str) + Sync);
