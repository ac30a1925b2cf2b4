//! Moves Kubernetes objects out of Terraform into Helm charts and an Argo CD App-of-Apps.
//!
//! The code has five groups. Each uses only those before it: `base`, `terraform`, `convert`,
//! `project`, `commands`.

mod base;
mod commands;
mod convert;
mod project;
mod terraform;

pub use commands::run;
