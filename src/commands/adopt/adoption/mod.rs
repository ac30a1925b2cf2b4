//! Makes Argo CD take over live objects: each child's first sync, in wave order, without hooks.
//!
//! It keeps no record of its own. What is done is read from the cluster, so it can be run again.

mod cleanup;
mod plan;
mod readiness;
mod sync;
pub mod watch;

use std::time::Duration;

pub use plan::Adoption;

use crate::convert::history::ApplicationNeeds;

#[derive(Debug, Clone, Copy)]
pub struct Options<'a> {
    /// Only reads and dry runs are sent.
    pub is_dry_run: bool,
    pub removes_helm_records: bool,
    /// For each thing that Argo CD is waited for.
    pub patience: Duration,
    /// The names of the Applications to adopt, or none for all.
    pub chosen: &'a [String],
    pub needs: &'a ApplicationNeeds,
}

/// The cluster was reached, but the adoption must not go on.
#[derive(Debug)]
pub struct Stopped(pub String);

impl std::fmt::Display for Stopped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Stopped {}
