//! `handover --tidy` on the examples. The Terragrunt one has a scenario of its own.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use regex::Regex;
use walkdir::WalkDir;

use crate::harness::{Bench, Project};
use crate::lab::Cluster;

pub const STATE: &str = "terraform.tfstate";
const CERT_MANAGER: &str = "https://charts.jetstack.io";
/// All that the platform example needs of cert-manager's chart, which the lab cannot download.
const STAND_IN: [(&str, &str); 2] = [
    ("Chart.yaml", "apiVersion: v2\nname: cert-manager\nversion: v1.18.2\n"),
    (
        "templates/crd.yaml",
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: clusterissuers.cert-manager.io }
spec:
  group: cert-manager.io
  scope: Cluster
  names: { kind: ClusterIssuer, plural: clusterissuers }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
",
    ),
];

pub fn run(bench: &Bench) -> Result<String> {
    let cluster = bench.cluster("live")?.with_argocd()?;

    let quickstart = Project::new(bench, "examples/quickstart/terraform")?;
    let first = ["-target=kubernetes_manifest.backups", "-target=kubernetes_namespace_v1.storage"];
    quickstart.apply(&cluster, &first)?;
    let left = tidy(&quickstart, &cluster, &[], &[])?;
    // Its `main.tf` keeps a comment that belongs to no block.
    let wanted = ["main.tf", "tf2argo.tf", "tf2argo_removed.tf"];
    ensure!(left == wanted, "the quickstart has {left:?}");

    let platform = Project::new(bench, "examples/platform/terraform")?;
    use_stand_in(bench, &platform)?;
    let prod = "-var-file=prod.tfvars";
    platform.apply(&cluster, &[prod, "-target=helm_release.cert_manager"])?;
    let environments = ["--env=staging=staging.tfvars", "--env=prod=prod.tfvars"];
    let left = tidy(&platform, &cluster, &environments, &[prod])?;
    let wanted = ["prod.tfvars", "staging.tfvars", "tf2argo.tf", "tf2argo_removed.tf"];
    ensure!(left == wanted, "the platform has {left:?}");
    Ok("two examples are valid, with empty plans and nothing unused".to_owned())
}

fn use_stand_in(bench: &Bench, project: &Project<'_>) -> Result<()> {
    let chart = bench.scratch.join("cert-manager");
    fs::create_dir_all(chart.join("templates"))?;
    for (name, text) in STAND_IN {
        fs::write(chart.join(name), text)?;
    }
    let file = project.infra().join("certificates.tf");
    let code = fs::read_to_string(&file)?;
    ensure!(code.contains(CERT_MANAGER), "the example takes cert-manager from elsewhere");
    Ok(fs::write(file, code.replace(CERT_MANAGER, &project.serve(&[chart])?))?)
}

/// Applies, hands over and tidies. Gives the files that are left of the Terraform.
fn tidy(
    project: &Project<'_>,
    cluster: &Cluster,
    conversion_flags: &[&str],
    variables: &[&str],
) -> Result<Vec<String>> {
    project.apply(cluster, variables)?;
    let old_state = saved_state(project)?;
    project.convert(conversion_flags)?;
    project.commit()?;
    project.tf2argo(None, &["handover", "-o", "gitops", "--write"], 0)?;
    project.commit()?;
    project.apply(cluster, variables)?;

    project.tf2argo(None, &["handover", "-o", "gitops", "--tidy", "--write"], 0)?;
    project.tf2argo(None, &["check", "-o", "gitops"], 0)?;
    assert_empty_plans(project, cluster, variables, &old_state)?;
    assert_nothing_unused(&[project.infra()])?;
    let mut left = Vec::new();
    for file in users_files(&project.infra())? {
        left.push(file.strip_prefix(project.infra())?.to_string_lossy().into_owned());
    }
    Ok(left)
}

pub fn saved_state(project: &Project<'_>) -> Result<Vec<u8>> {
    Ok(fs::read(project.infra().join(STATE))?)
}

/// `old_state` stands for an environment that has not applied the `removed` blocks yet. It
/// replaces the state.
pub fn assert_empty_plans(
    project: &Project<'_>,
    cluster: &Cluster,
    variables: &[&str],
    old_state: &[u8],
) -> Result<()> {
    ensure!(project.terraform(cluster, &["validate"])?.contains("The configuration is valid"));
    project.terraform(cluster, &["fmt", "-check", "-diff", "-recursive"])?;
    let plan =
        project.terraform(cluster, &[&["plan", "-detailed-exitcode"], variables].concat())?;
    ensure!(!plan.contains("undeclared variable"), "a var file sets what has gone:\n{plan}");
    fs::write(project.infra().join(STATE), old_state)?;
    assert_adds_only_bootstrap(&project.terraform(cluster, &[&["plan"], variables].concat())?)
}

pub fn assert_adds_only_bootstrap(plan: &str) -> Result<()> {
    let is_so = plan.contains("1 to add, 0 to change, 0 to destroy")
        && plan.contains("helm_release.tf2argo will be created")
        && plan.contains("will no longer be managed");
    ensure!(is_so, "before `removed`:\n{plan}");
    Ok(())
}

/// Each variable and local in these folders is read, and not just by the bootstrap's conditions.
pub fn assert_nothing_unused(folders: &[PathBuf]) -> Result<()> {
    let mut code = String::new();
    for folder in folders {
        for file in users_files(folder)? {
            if file.extension().is_some_and(|it| it == "tf") {
                code += &fs::read_to_string(file)?;
            }
        }
    }
    let conditions = Regex::new(r"(?ms)^  tf2argo_environments = \{$.*?^  \}$")?;
    let code = conditions.replace(&code, "");
    let mut references = Vec::new();
    for variable in Regex::new(r#"(?m)^variable "(\w+)""#)?.captures_iter(&code) {
        references.push(format!("var.{}", &variable[1]));
    }
    let argument = Regex::new(r"(?m)^  (\w+) +=")?;
    for block in Regex::new(r"(?ms)^locals \{$.*?^\}$")?.find_iter(&code) {
        references
            .extend(argument.captures_iter(block.as_str()).map(|it| format!("local.{}", &it[1])));
    }
    ensure!(!references.is_empty(), "not even the bootstrap was found in {folders:?}");
    // This one is there for the conditions alone.
    references.retain(|it| it != "var.tf2argo_environment");
    for reference in references {
        let is_read = Regex::new(&format!(r"{}\b", regex::escape(&reference)))?.is_match(&code);
        ensure!(is_read, "nothing in {folders:?} reads {reference}");
    }
    Ok(())
}

/// Not what Terraform or Terragrunt has left there.
fn users_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with(".terra") && !name.contains(".tfstate")
    });
    let mut files = Vec::new();
    for entry in entries {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}
