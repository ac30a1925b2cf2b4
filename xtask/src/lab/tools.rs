//! Installs the pinned programs.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::Run;

const PACKAGES: &[&str] = &[
    "argocd-cli=3.4.3",
    "etcd=3.4.16",
    "kubernetes-client=1.34.3",
    "kubernetes-helm=3.19.0",
    "kubernetes-server=1.34.3",
    "openssl=3",
    "opentofu=1.11.5",
    "redis-server=8.8.0",
    "terraform=1.15.5",
    "terraform-provider-helm=3.1.2",
    "terraform-provider-kubectl=2.1.3",
    "terraform-provider-kubernetes=3.1.0",
    "terraform-provider-random=3.9.0",
];
const TERRAGRUNT: &[&str] = &["terragrunt=1.0.6"];
const HELM_4: &[&str] = &["kubernetes-helm=4.2.0"];
pub(super) const OLDEST_ARGOCD: &str = "2.12.3";
const PACKAGING: &[&str] =
    &["actionlint=1.7.12", "curl=8", "jq=1.8.2", "pre-commit=4.7.0", "shellcheck=0.11.0"];

#[derive(Clone)]
pub struct Tools {
    cache: PathBuf,
}

impl Tools {
    /// Into `$TF2ARGO_LAB`, or else `~/.cache/tf2argo-lab`. Does nothing if they are there.
    pub fn install() -> Result<Self> {
        let default = || Some(env::home_dir()?.join(".cache/tf2argo-lab"));
        let cache = env::var_os("TF2ARGO_LAB").map(PathBuf::from).or_else(default);
        let cache = std::path::absolute(cache.context("set TF2ARGO_LAB to a cache folder")?)?;
        fs::create_dir_all(&cache)?;
        let lock = File::create(cache.join("lock"))?;
        lock.lock()?;
        Command::new("git").arg("--version").run().context("the lab needs git on PATH")?;
        install(&cache.join("main"), PACKAGES, mirror_providers)?;
        install(&cache.join("helm4"), HELM_4, |_| Ok(()))?;
        install(&cache.join("terragrunt"), TERRAGRUNT, |_| Ok(()))?;
        Ok(Self { cache })
    }

    /// A program that finds the pinned ones first on its PATH, and uses no proxy.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        let mut path = self.cache.join("main/bin:").into_os_string();
        path.push(self.cache.join("terragrunt/bin:"));
        path.push(env::var_os("PATH").unwrap_or_default());
        for (name, _) in env::vars_os() {
            let lower = name.to_string_lossy().to_lowercase();
            let foreign = ["tf_", "tg_", "terragrunt_", "kube", "helm_", "argocd_", "git_"];
            if lower.contains("proxy") || foreign.iter().any(|start| lower.starts_with(start)) {
                command.env_remove(name);
            }
        }
        // No program may fall back on the user's own cluster or settings.
        command.env("PATH", path).env("KUBECONFIG", "/dev/null");
        command.env("TF_CLI_CONFIG_FILE", self.cache.join("main/terraformrc"));
        command.env("TG_TF_PATH", "terraform");
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("CHECKPOINT_DISABLE", "1");
        command
    }

    /// Installs the programs that only [`Self::packaging_command`] finds.
    pub fn install_for_packaging(&self) -> Result<()> {
        let lock = File::create(self.cache.join("lock"))?;
        lock.lock()?;
        install(&self.cache.join("packaging"), PACKAGING, |_| Ok(()))
    }

    /// Like [`Self::command`], with linters and pre-commit in place of the cluster's programs.
    pub fn packaging_command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.command(program);
        let mut path = self.cache.join("packaging/bin:").into_os_string();
        path.push(env::var_os("PATH").unwrap_or_default());
        command.env("PATH", path);
        command
    }

    /// Installs it if it is missing, and gives its program.
    pub(super) fn oldest_argocd(&self) -> Result<PathBuf> {
        let lock = File::create(self.cache.join("lock"))?;
        lock.lock()?;
        let prefix = self.cache.join("oldest-argocd");
        install(&prefix, &[&format!("argocd-cli={OLDEST_ARGOCD}")], |_| Ok(()))?;
        Ok(prefix.join("bin/argocd"))
    }

    pub fn helm4(&self) -> Command {
        self.command(self.cache.join("helm4/bin/helm"))
    }
}

fn install(prefix: &Path, packages: &[&str], finish: fn(&Path) -> Result<()>) -> Result<()> {
    let receipt = prefix.join("installed.txt");
    let wanted = packages.join("\n");
    if fs::read_to_string(&receipt).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    let found = Command::new("micromamba").arg("--version").run();
    found.context("the lab installs its programs with micromamba, which must be on PATH")?;
    println!("installing into {}", prefix.display());
    if prefix.exists() {
        fs::remove_dir_all(prefix)?;
    }
    let mut create = Command::new("micromamba");
    create.args(["create", "--quiet", "--yes", "--override-channels", "--channel=conda-forge"]);
    create.arg("--prefix").arg(prefix).args(packages).run()?;
    finish(prefix)?;
    Ok(fs::write(receipt, wanted)?)
}

/// Makes the installed providers the only ones. Configurations name the kubectl provider by two
/// other namespaces, and OpenTofu has a registry of its own: they all get the one build.
fn mirror_providers(prefix: &Path) -> Result<()> {
    let plugins = prefix.join("plugins");
    let mirror = format!("filesystem_mirror {{\n    path = {}\n  }}", serde_json::json!(plugins));
    fs::write(prefix.join("terraformrc"), format!("provider_installation {{\n  {mirror}\n}}\n"))?;
    let link = |from: &str, to: &str| {
        crate::harness::copy_tree(&plugins.join(from), &plugins.join(to), |from, to| {
            fs::hard_link(from, to)
        })
    };
    for namespace in ["alekc", "gavinbunney"] {
        let alias = format!("registry.terraform.io/{namespace}/kubectl");
        link("registry.terraform.io/hashicorp/kubectl", &alias)?;
    }
    link("registry.terraform.io", "registry.opentofu.org")
}
