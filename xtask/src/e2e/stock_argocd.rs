//! Without the patch for argocd-cm, an operator and its custom resources still converge.

use anyhow::Result;

use crate::harness::{Bench, Comparison, Ordering};

pub fn run(bench: &Bench) -> Result<String> {
    Comparison { ordering: Ordering::Stock, ..Comparison::of(bench, &["operator"])? }.run(bench)
}
