//! Moves Kubernetes objects out of Terraform into Helm charts and an Argo CD App-of-Apps.
//!
//! The code has five groups. Each uses only those before it: `base`, `terraform`, `convert`,
//! `project`, `commands`.

// The earlier groups hold parts that only the cluster's commands use. The full build finds dead code.
#![cfg_attr(not(feature = "cluster"), allow(dead_code, unused_imports))]

mod base;
mod commands;
mod convert;
mod project;
mod terraform;

pub use commands::run;
