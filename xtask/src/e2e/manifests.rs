//! `kubernetes_manifest` and `kubectl_manifest` give the same cluster as under Terraform.

use anyhow::Result;

use crate::harness::{Bench, Comparison};

pub fn run(bench: &Bench) -> Result<String> {
    let cases =
        ["crds-first", "awkward-text", "modules-and-files", "live-values", "provider-rules"];
    Comparison::of(bench, &cases)?.run(bench)
}
