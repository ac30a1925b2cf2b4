//! What git knows: the repository around a folder, its remote, and its older revisions.

mod history;
mod pinned;
mod revision;
mod withholding;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
pub use history::{FileState, Moment};
pub use pinned::Commits;
pub use revision::{Revision, RevisionFiles};
pub use withholding::Withholding;

use crate::base::files::path;

#[derive(Debug, Clone)]
pub struct Checkout {
    /// An absolute path.
    pub top: String,
}

impl Checkout {
    /// The checkout that holds an absolute path, which need not exist. This does not run git.
    pub fn around(place: &str) -> Option<Self> {
        let top = Path::new(place).ancestors().find(|folder| folder.join(".git").exists())?;
        Some(Self { top: path::normalize(&top.to_string_lossy()) })
    }

    /// The way from the top to an absolute path, if that lies within.
    pub fn inner(&self, place: &str) -> Option<String> {
        path::within(&self.top, place)
    }

    /// The URL of `origin`, or else of the first remote.
    pub fn remote_url(&self) -> Option<String> {
        let listed = self.ask(&["config", "--get-regexp", r"^remote\..*\.url$"]).ok()?;
        let remotes: Vec<_> = listed.lines().filter_map(|line| line.split_once(' ')).collect();
        let origin = remotes.iter().find(|(key, _)| *key == "remote.origin.url");
        origin.or(remotes.first()).map(|(_, url)| (*url).to_owned())
    }

    /// The files of this name that git has or would add, from the top.
    pub fn files_named(&self, name: &str) -> Result<Vec<String>> {
        let pattern = format!(":(glob)**/{name}");
        let listed = self.ask(&[
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--exclude-standard",
            "--",
            &pattern,
        ])?;
        Ok(listed.split_terminator('\0').map(str::to_owned).collect())
    }

    /// `None` on a detached head.
    pub fn branch(&self) -> Option<String> {
        let head = self.ask(&["symbolic-ref", "--quiet", "HEAD"]).ok()?;
        head.strip_prefix("refs/heads/").map(str::to_owned)
    }

    /// Whether a file's content stays out of git. In doubt it does.
    pub fn leaves_out(&self, place: &str) -> bool {
        self.ignores(place) != Some(false)
    }

    /// `None` if git cannot tell.
    fn ignores(&self, place: &str) -> Option<bool> {
        let answer = self.git(&["check-ignore", "--quiet", "--", &self.inner(place)?]).output();
        answer.ok()?.status.code().filter(|code| *code < 2).map(|code| code == 0)
    }

    /// Whether a filter such as git-crypt or transcrypt encrypts a file. In doubt it does.
    fn encrypts(&self, place: &str) -> bool {
        let Some(inner) = self.inner(place) else { return false };
        // Few repositories have such a filter, and asking git costs a process for each file.
        let names_one = |folder: &Path| {
            let rules = Path::new(&self.top).join(folder).join(".gitattributes");
            fs::symlink_metadata(&rules).is_ok_and(|found| found.is_file())
                && fs::read(rules).map_or(true, |it| String::from_utf8_lossy(&it).contains("crypt"))
        };
        Path::new(&inner).ancestors().skip(1).any(names_one)
            && self.ask(&["check-attr", "filter", "--", &inner]).ok().is_none_or(|answer| {
                answer.rsplit(": ").next().is_some_and(|filter| filter.contains("crypt"))
            })
    }

    /// The files at or below these paths that are not as in a commit. `None` if it is unknown.
    #[cfg(feature = "cluster")]
    pub fn changed_since(&self, commit: &str, paths: &[String]) -> Option<Vec<String>> {
        let list = |words: &[&str]| {
            let paths = paths.iter().map(String::as_str);
            let start = ["--literal-pathspecs"].iter().chain(words).chain(&["--"]).copied();
            self.ask(&start.chain(paths).collect::<Vec<_>>())
        };
        if paths.is_empty() {
            return Some(Vec::new());
        }
        let edited = list(&["diff", "--name-only", "--end-of-options", commit]).ok()?;
        let untracked = list(&["ls-files", "--others"]).ok()?;
        Some(edited.lines().chain(untracked.lines()).map(str::to_owned).collect())
    }

    fn git(&self, words: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.args(["--no-optional-locks", "-C"]).arg(&self.top).args(words).stdin(Stdio::null());
        // A git hook sets these, with paths that hold only in its own folder.
        command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        command
    }

    fn ask(&self, words: &[&str]) -> Result<String> {
        let answer = self.git(words).output().context("cannot run git")?;
        let said = String::from_utf8_lossy(&answer.stderr);
        ensure!(answer.status.success(), "git: {}", said.lines().next().unwrap_or("it failed"));
        Ok(String::from_utf8_lossy(&answer.stdout).trim_end().to_owned())
    }
}
