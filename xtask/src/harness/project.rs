//! A user's repository: Terraform in `infra/`, and tf2argo's output in `gitops/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::{Bench, charts, copy_tree, entries};
use crate::lab::Cluster;
use crate::process::{Outcome, Run};

/// Text that starts with `SECRET-MARKER` must reach no output: here it is plain, and in base64
/// at each of the three alignments.
const LEAKS: [&str; 4] = ["SECRET-MARKER", "UkVULU1BUktF", "Q1JFVC1NQVJL", "RUNSRVQtTUFS"];

pub struct Project<'a> {
    bench: &'a Bench,
    name: String,
    /// The root of the git repository.
    pub folder: PathBuf,
    /// `terraform` or `tofu`.
    pub engine: &'static str,
}

impl<'a> Project<'a> {
    /// Copies a case, such as `tests/cases/operator`, into a new repository. The charts in its
    /// `repository/` are served as `var.chart_repository`.
    pub fn new(bench: &'a Bench, case: &str) -> Result<Self> {
        // An example is named by the folder above its Terraform.
        let name =
            case.trim_end_matches("/terraform").rsplit('/').next().unwrap_or(case).to_owned();
        let folder = bench.scratch.join(&name);
        let project = Self { bench, name, folder, engine: "terraform" };
        let infra = project.infra();
        copy_tree(&crate::root().join(case), &infra, |from, to| fs::copy(from, to).map(drop))?;
        project.git(&["init", "--initial-branch=main"])?;
        fs::write(project.folder.join(".gitignore"), ".terraform*\n*.tfstate*\n")?;
        let charts = entries(&infra.join("repository"))?;
        if !charts.is_empty() {
            let variable = format!("chart_repository = \"{}\"\n", project.serve(&charts)?);
            fs::write(infra.join("lab.auto.tfvars"), variable)?;
        }
        Ok(project)
    }

    /// Gives the URL of a chart repository with the charts in these folders.
    pub fn serve(&self, charts: &[PathBuf]) -> Result<String> {
        let served = self.bench.scratch.join(format!("{}-charts", self.name));
        Ok(format!("http://{}", charts::serve(&self.bench.tools, charts, served)?))
    }

    pub fn infra(&self) -> PathBuf {
        self.folder.join("infra")
    }

    pub fn gitops(&self) -> PathBuf {
        self.folder.join("gitops")
    }

    /// The folders of the generated charts.
    pub fn charts(&self) -> Result<Vec<PathBuf>> {
        entries(&self.gitops().join("charts"))
    }

    /// Runs the binary under test in the repository, and checks that it leaked no secret.
    /// Any exit status but `status` is an error.
    pub fn tf2argo(&self, on: Option<&Cluster>, words: &[&str], status: i32) -> Result<Outcome> {
        let program = &self.bench.tf2argo;
        let mut command = on.map_or_else(|| self.command(program), |on| on.command(program));
        let outcome = command.current_dir(&self.folder).args(words).outcome("")?;
        let said = format!("{}{}", outcome.stdout, outcome.stderr);
        ensure!(outcome.status == Some(status), "{words:?} gave {:?}:\n{said}", outcome.status);
        assert_no_leak("a message", &said)?;
        for entry in WalkDir::new(self.gitops()).into_iter().flatten() {
            if entry.file_type().is_file() {
                let text = String::from_utf8_lossy(&fs::read(entry.path())?).into_owned();
                assert_no_leak(&entry.path().to_string_lossy(), &text)?;
            }
        }
        Ok(outcome)
    }

    /// Converts `infra/` to `gitops/` under the case's name, with any further flags.
    pub fn convert(&self, flags: &[&str]) -> Result<Outcome> {
        let url = format!("--repo-url=file://{}", self.folder.display());
        let words = ["convert", "infra", "-o", "gitops", "--revision=main", &url, "--name"];
        self.tf2argo(None, &[&words[..], &[&self.name], flags].concat(), 0)
    }

    pub fn commit(&self) -> Result<()> {
        self.git(&["add", "--all"])?;
        self.git(&["commit", "--allow-empty", "--message=Change"])
    }

    pub fn revert_last_commit(&self) -> Result<()> {
        self.git(&["revert", "--no-edit", "HEAD"])
    }

    /// Runs a Terraform command, such as `["plan", "-detailed-exitcode"]`, after `init`.
    pub fn terraform(&self, cluster: &Cluster, words: &[&str]) -> Result<String> {
        let run = |words: &[&str]| {
            let mut command = cluster.command(self.engine);
            command.env("TF_INPUT", "0").current_dir(self.infra());
            command.args(words).arg("-no-color").run()
        };
        run(&["init"])?;
        run(words)
    }

    /// Applies the original configuration. A case's `first-pass` file lists what Terraform must
    /// apply before it can plan the rest.
    pub fn apply(&self, cluster: &Cluster, flags: &[&str]) -> Result<()> {
        let apply = [&["apply", "-auto-approve"], flags].concat();
        if let Ok(first) = fs::read_to_string(self.infra().join("first-pass")) {
            let targets = first.split_whitespace().flat_map(|address| ["-target", address]);
            self.terraform(cluster, &apply.iter().copied().chain(targets).collect::<Vec<_>>())?;
        }
        self.terraform(cluster, &apply).map(drop).with_context(|| self.name.clone())
    }

    /// Makes waves between Applications wait, as the generated README says to.
    pub fn patch_argocd(&self, cluster: &Cluster) -> Result<()> {
        let mut kubectl = cluster.command("kubectl");
        kubectl.args(["patch", "-n", "argocd", "configmap/argocd-cm", "--type=merge"]);
        kubectl.arg("--patch-file").arg(self.gitops().join("argocd-cm.patch.yaml")).run().map(drop)
    }

    pub fn apply_root(&self, cluster: &Cluster) -> Result<()> {
        let root = self.gitops().join("root.yaml");
        cluster.command("kubectl").args(["apply", "-f"]).arg(root).run().map(drop)
    }

    fn git(&self, words: &[&str]) -> Result<()> {
        let identity = ["-c", "user.name=lab", "-c", "user.email=lab@lab.invalid"];
        self.command(Path::new("git")).args(identity).args(words).run().map(drop)
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = self.bench.tools.command(program);
        command.current_dir(&self.folder);
        command
    }
}

fn assert_no_leak(place: &str, text: &str) -> Result<()> {
    ensure!(!LEAKS.iter().any(|leak| text.contains(leak)), "a secret reached {place}");
    Ok(())
}
