//! Environments share one set of charts, and each still gets what its var file alone would give.

use anyhow::{Result, bail};

use super::live_values::lint;
use crate::harness::{Bench, Helm, Project, first_difference, rendered_objects};

const ENVIRONMENTS: [&str; 2] = ["staging", "prod"];

pub fn run(bench: &Bench) -> Result<String> {
    let mut count = 0;
    for case in ["examples/platform/terraform", "tests/cases/environments"] {
        let project = Project::new(bench, case)?;
        let mut alone = Vec::new();
        for name in ENVIRONMENTS {
            project.convert(&[&format!("--var-file=infra/{name}.tfvars"), "--workspace", name])?;
            alone.push(rendered_objects(bench, Helm::Three, &project.folder, "root.yaml")?);
            std::fs::remove_dir_all(project.gitops())?;
        }
        let [staging, prod] = ENVIRONMENTS.map(|name| format!("--env={name}=infra/{name}.tfvars"));
        project.convert(&[&staging, &prod, "--workspace={env}"])?;
        lint(bench, &project)?;
        for (name, expected) in ENVIRONMENTS.iter().zip(&alone) {
            for helm in Helm::BOTH {
                let actual =
                    rendered_objects(bench, helm, &project.folder, &format!("root-{name}.yaml"))?;
                if let Some(difference) = first_difference(expected, &actual) {
                    bail!("{case}, {name}, Helm {helm:?}: {difference}");
                }
            }
            count += expected.len();
        }
    }
    Ok(format!("{count} objects as each environment gives them alone"))
}
