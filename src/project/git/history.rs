//! What the commits and the working tree say of some paths. Every path is absolute.

use anyhow::{Context, Result, ensure};

use super::Checkout;
use crate::base::files::path;
use crate::project::real_path;

/// The files at one moment.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Moment {
    /// Before the first commit that this clone has.
    Beginning,
    Commit(String),
    WorkingTree,
}

/// A file that is not as in the last commit.
#[derive(Debug)]
pub struct Uncommitted {
    pub file: String,
    pub state: FileState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileState {
    Untracked,
    Edited,
    /// All of its change would be in the next commit.
    Staged,
}

impl Checkout {
    /// The commit that a name stands for, if it exists.
    pub fn commit(&self, name: &str) -> Result<Option<String>> {
        let wanted = format!("{name}^{{commit}}");
        let words = ["rev-parse", "--quiet", "--verify", "--end-of-options", &wanted];
        let answer = self.git(&words).output().context("cannot run git")?;
        if answer.status.code() == Some(1) {
            return Ok(None);
        }
        let said = String::from_utf8_lossy(&answer.stderr);
        ensure!(answer.status.success(), "git: {}", said.lines().next().unwrap_or("it failed"));
        Ok(Some(String::from_utf8_lossy(&answer.stdout).trim_end().to_owned()))
    }

    /// The moments before and after each change to these paths, the latest first. A merge is one
    /// change, and what is not committed is always the first.
    pub fn changes_to(&self, paths: &[String]) -> Result<Vec<(Moment, Moment)>> {
        let Some(head) = self.commit("HEAD")? else {
            return Ok(vec![(Moment::Beginning, Moment::WorkingTree)]);
        };
        let mut changes = vec![(Moment::Commit(head), Moment::WorkingTree)];
        let log = self.ask_about(&["rev-list", "--first-parent", "HEAD"], paths)?;
        for commit in log.lines() {
            let parent = self.commit(&format!("{commit}^"))?;
            let before = parent.map_or(Moment::Beginning, Moment::Commit);
            changes.push((before, Moment::Commit(commit.to_owned())));
        }
        Ok(changes)
    }

    /// The last commit that changed a file. `None` too in a shallow clone, which cannot tell.
    pub fn last_change_to(&self, place: &str) -> Result<Option<Moment>> {
        if self.ask(&["rev-parse", "--is-shallow-repository"])? != "false"
            || self.commit("HEAD")?.is_none()
        {
            return Ok(None);
        }
        let commit = self.ask_about(&["rev-list", "--max-count=1", "HEAD"], &[place.to_owned()])?;
        Ok((!commit.is_empty()).then_some(Moment::Commit(commit)))
    }

    /// The files at or below these paths that differ between a commit and a later moment.
    pub fn differing(&self, old: &Moment, new: &Moment, paths: &[String]) -> Result<Vec<String>> {
        let compare = ["diff", "--name-only", "--no-renames", "-z"];
        let mut listed = match (old, new) {
            (Moment::Commit(old), Moment::Commit(new)) => {
                self.ask_about(&[&compare[..], &[old, new]].concat(), paths)?
            }
            (Moment::Commit(old), _) => self.ask_about(&[&compare[..], &[old]].concat(), paths)?,
            (_, Moment::Commit(new)) => {
                self.ask_about(&["ls-tree", "-r", "--name-only", "-z", new], paths)?
            }
            _ => self.ask_about(&["ls-files", "-z"], paths)?,
        };
        if *new == Moment::WorkingTree {
            listed +=
                &self.ask_about(&["ls-files", "-z", "--others", "--exclude-standard"], paths)?;
        }
        Ok(self.places(&listed))
    }

    /// As a checkout would write it. `None` if it did not exist.
    pub fn file_at(&self, moment: &Moment, place: &str) -> Result<Option<Vec<u8>>> {
        match moment {
            Moment::Beginning => Ok(None),
            Moment::WorkingTree => match std::fs::read(place) {
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
                bytes => Ok(Some(bytes.with_context(|| format!("cannot read `{place}`"))?)),
            },
            Moment::Commit(commit) => {
                if self.ask_about(&["ls-tree", commit], &[place.to_owned()])?.is_empty() {
                    return Ok(None);
                }
                let name = format!("{commit}:{}", path::relative(&self.top, place));
                let bytes =
                    self.cat_file(&name).with_context(|| format!("cannot read `{name}`"))?;
                Ok(Some(bytes))
            }
        }
    }

    /// The files at or below these paths that git has, or has been told to add.
    pub fn tracked(&self, paths: &[String]) -> Result<Vec<String>> {
        Ok(self.places(&self.ask_about(&["ls-files", "-z"], paths)?))
    }

    /// Ignored files are left out.
    pub fn uncommitted(&self, paths: &[String]) -> Result<Vec<Uncommitted>> {
        let words = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"];
        let mut files = Vec::new();
        for entry in self.ask_about(&words, paths)?.split_terminator('\0') {
            let (state, inner) = entry.split_at_checked(3).context("cannot read `git status`")?;
            let state = match state {
                "?? " => FileState::Untracked,
                _ if state.ends_with("  ") => FileState::Staged,
                _ => FileState::Edited,
            };
            files.push(Uncommitted { file: path::join(&self.top, inner), state });
        }
        Ok(files)
    }

    /// Whether a commit is part of another's history.
    pub fn is_ancestor(&self, commit: &str, of: &str) -> Result<bool> {
        Ok(self.ask(&["rev-list", "--max-count=1", commit, "--not", of])?.is_empty())
    }

    /// Whether a URL names this very clone.
    pub fn is_at(&self, url: &str) -> bool {
        url.strip_prefix("file://").is_some_and(|place| real_path(place) == self.top)
    }

    /// The name of the remote that is the repository at a URL.
    pub fn remote_at(&self, url: &str) -> Option<String> {
        // Git fails where there is no remote.
        let listed = self.ask(&["config", "--get-regexp", r"^remote\..*\.url$"]).ok()?;
        let mut remotes = listed.lines().filter_map(|line| line.split_once(' '));
        let (key, _) = remotes.find(|(_, own)| host_and_path(own) == host_and_path(url))?;
        Some(key.strip_prefix("remote.")?.strip_suffix(".url")?.to_owned())
    }

    /// Paths outside the checkout are left out. With none left, so is the question.
    fn ask_about(&self, words: &[&str], paths: &[String]) -> Result<String> {
        let inner: Vec<String> = paths.iter().filter_map(|place| self.inner(place)).collect();
        if inner.is_empty() {
            return Ok(String::new());
        }
        let mut all = vec!["--literal-pathspecs"];
        all.extend(words);
        all.push("--");
        all.extend(inner.iter().map(String::as_str));
        self.ask(&all)
    }

    fn places(&self, listed: &str) -> Vec<String> {
        listed.split_terminator('\0').map(|inner| path::join(&self.top, inner)).collect()
    }
}

/// What one repository's HTTPS and SSH addresses have in common.
fn host_and_path(url: &str) -> String {
    let url = url.to_lowercase();
    let place = url.split_once("://").map_or(url.as_str(), |(_, rest)| rest);
    let place = place.rsplit_once('@').map_or(place, |(_, rest)| rest).replace(':', "/");
    place.trim_end_matches('/').trim_end_matches(".git").to_owned()
}
