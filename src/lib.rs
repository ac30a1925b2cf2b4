//! Moves Kubernetes objects out of Terraform into Helm charts and an Argo CD App-of-Apps.

pub mod chart;
mod cli;
#[cfg(feature = "cluster")]
pub mod cluster;
pub mod config;
pub mod convert;
pub mod diagnostic;
pub mod eval;
pub mod files;
pub mod git;
pub mod handover;
pub mod helm;
pub mod kubernetes;
pub mod limits;
pub mod lower;
pub mod order;
pub mod output;
pub mod plan;
pub mod render;
pub mod review;
pub mod syntax;
pub mod terragrunt;
pub mod value;
pub mod yaml;

pub use cli::run;
