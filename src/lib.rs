//! Moves Kubernetes objects out of Terraform into Helm charts and an Argo CD App-of-Apps.

mod chart;
mod cli;
#[cfg(feature = "cluster")]
mod cluster;
mod config;
mod convert;
mod diagnostic;
mod eval;
mod files;
mod git;
mod handover;
mod helm;
mod kubernetes;
mod limits;
mod lower;
mod order;
mod output;
mod plan;
mod render;
mod review;
mod syntax;
mod terragrunt;
mod value;
mod yaml;

pub use cli::run;
