//! Typed resources give the same cluster as under Terraform.

use anyhow::Result;

use crate::harness::{Bench, Comparison};

pub fn run(bench: &Bench) -> Result<String> {
    Comparison::of(bench, &["typed-wide", "patches"])?.run(bench)
}
