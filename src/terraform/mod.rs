//! Reads and evaluates Terraform and Terragrunt.

pub mod address;
pub mod config;
pub mod data_source;
pub mod eval;
pub mod root;
pub mod syntax;
pub mod terragrunt;
pub mod value;
pub mod yaml;
