//! A scratch folder with Terraform in `infra/`, whose output goes to `gitops/`.

// Not every build has the tests that use each helper.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

pub const URL: &str = "https://git.example.com/platform.git";

pub struct Scratch(TempDir);

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With this text as `infra/main.tf`.
    pub fn with(terraform: &str) -> Self {
        let scratch = Self::new();
        scratch.write("infra/main.tf", terraform);
        scratch
    }

    /// [`Self::with`], converted once.
    pub fn converted(terraform: &str) -> Self {
        let scratch = Self::with(terraform);
        scratch.convert(&[]).exits(0);
        scratch
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    /// As the program sees it, with links resolved.
    pub fn top(&self) -> String {
        self.0.path().canonicalize().unwrap().to_string_lossy().into_owned()
    }

    /// Copies a folder of the project into this one.
    pub fn copy(&self, from: &Path, to: &str) {
        for entry in walkdir::WalkDir::new(from) {
            let entry = entry.unwrap();
            if entry.file_type().is_file() {
                let path = entry.path().strip_prefix(from).unwrap().display();
                self.write(&format!("{to}/{path}"), fs::read(entry.path()).unwrap());
            }
        }
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        let text = fs::read_to_string(self.path(path));
        assert!(text.is_ok(), "no {path} among {:#?}", self.tree(".").keys());
        text.unwrap()
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "no `{old}` in {path}:\n{text}");
        self.write(path, text.replace(old, new));
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }

    pub fn exists(&self, path: &str) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    /// The text of every file below a folder, by its path from there.
    pub fn tree(&self, folder: &str) -> BTreeMap<String, String> {
        let top = self.path(folder);
        let entries = walkdir::WalkDir::new(&top).into_iter().flatten();
        let read = |file: &Path| {
            let path = file.strip_prefix(&top).unwrap().to_string_lossy().replace('\\', "/");
            (path, String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned())
        };
        entries.filter(|it| it.file_type().is_file()).map(|it| read(it.path())).collect()
    }

    /// A program in this folder, with nothing of the developer's settings.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            let prefixes = ["TF_", "GIT_", "KUBE", "CLICOLOR", "NO_COLOR"];
            if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command.current_dir(self.0.path()).env("HOME", self.path("home"));
        command.env_remove("XDG_CONFIG_HOME").env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_tf2argo"));
        command.args(words);
        command
    }

    pub fn run(&self, words: &[&str]) -> Run {
        Run::of(&mut self.command(words))
    }

    /// `convert infra -o gitops`, with a repository's URL and these flags.
    pub fn convert(&self, flags: &[&str]) -> Run {
        self.run(&[&["convert", "infra", "-o", "gitops", "--repo-url", URL], flags].concat())
    }

    pub fn check(&self) -> Run {
        self.run(&["check", "-o", "gitops"])
    }

    #[track_caller]
    pub fn git(&self, words: &[&str]) -> Run {
        let author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
        Run::of(self.program("git").args(author).args(words)).exits(0)
    }

    /// Commits everything, on the branch `main` of a new repository if there is none.
    pub fn commit(&self) {
        if !self.exists(".git") {
            self.git(&["init", "--quiet", "--initial-branch=main"]);
        }
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=Change"]);
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: status.code(), stdout: text(stdout), stderr: text(stderr) }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}", self.all());
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.all().contains(text), "no `{text}` in:\n{}", self.all());
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.all().contains(text), "`{text}` in:\n{}", self.all());
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        let parsed = serde_json::from_str(&self.stdout);
        assert!(parsed.is_ok(), "no JSON in:\n{}", self.all());
        parsed.unwrap()
    }

    fn all(&self) -> String {
        format!("{}{}", self.stderr, self.stdout)
    }
}

/// A `kubernetes_manifest` whose object is named after it. `rest` holds further fields, as HCL.
pub fn manifest(label: &str, api_version: &str, kind: &str, rest: &str) -> String {
    let is_global =
        kind.starts_with("Cluster") || ["Namespace", "CustomResourceDefinition"].contains(&kind);
    let namespace = if is_global { "" } else { ", namespace = \"web\"" };
    format!(
        "resource \"kubernetes_manifest\" \"{label}\" {{\n  manifest = {{\n    apiVersion = \
         \"{api_version}\"\n    kind = \"{kind}\"\n    metadata = {{ name = \"{label}\"{namespace} \
         }}\n    {rest}\n  }}\n}}\n"
    )
}

/// One with the single entry `key`, whose value is an expression.
pub fn config_map(label: &str, value: &str) -> String {
    manifest(label, "v1", "ConfigMap", &format!("data = {{ key = {value} }}"))
}
