//! No knob lies: other chart values give what the same variables give under OpenTofu.

use anyhow::Result;

use crate::harness::{Bench, Comparison};

pub fn run(bench: &Bench) -> Result<String> {
    let mut comparison = Comparison::of(bench, &["live-values"])?;
    comparison.flags = &["-var-file=other.tfvars.json"];
    for project in &mut comparison.projects {
        project.engine = "tofu";
        for chart in project.charts()? {
            std::fs::copy(project.infra().join("other.tfvars.json"), chart.join("values.yaml"))?;
        }
    }
    comparison.run(bench)
}
