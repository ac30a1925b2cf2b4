//! Reads and evaluates Terraform and Terragrunt.

pub mod config;
pub mod eval;
pub mod syntax;
pub mod terragrunt;
pub mod value;
pub mod yaml;
