//! `helm_release` gives the same cluster as under Terraform.

use anyhow::Result;

use crate::harness::{Bench, Comparison};

pub fn run(bench: &Bench) -> Result<String> {
    Comparison::of(bench, &["helm-values", "operator"])?.run(bench)
}
