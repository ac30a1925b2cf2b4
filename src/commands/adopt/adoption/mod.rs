//! Makes Argo CD take over live objects: each child's first sync, in wave order, without hooks.
//!
//! It keeps no record of its own. What is done is read from the cluster, so it can be run again.

mod cleanup;
mod plan;
mod readiness;
mod sync;
mod watch;

use std::time::Duration;

pub use plan::Adoption;

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// Only reads and dry runs are sent.
    pub is_dry_run: bool,
    pub removes_helm_records: bool,
    /// For each thing that Argo CD is waited for.
    pub patience: Duration,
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
