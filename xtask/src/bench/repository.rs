//! A generated root in a git repository of its own, and the commands that are timed on it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::cost::{Cost, measure};
use super::inputs::Root;
use crate::process::Run;

const INPUT: &str = "infra";
const OUTPUT: &str = "gitops";
const TIMED: &str = "timed";

pub struct Repository<'a> {
    program: &'a Path,
    top: TempDir,
    /// Where outputs go once they are timed, so that the next run does not find them. To remove
    /// them would slow the making of files.
    spent: TempDir,
}

impl<'a> Repository<'a> {
    pub fn new(program: &'a Path, root: &Root) -> Result<Self> {
        let repository = Self { program, top: TempDir::new()?, spent: TempDir::new()? };
        let provider = ("provider.tf".to_owned(), "provider \"kubernetes\" {}\n".to_owned());
        for (path, text) in root.iter().chain([&provider]) {
            let path = repository.input().join(path);
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            fs::write(path, text)?;
        }
        repository.git(&["init", "--quiet", "--initial-branch=main"])?;
        repository.git(&["remote", "add", "origin", "https://git.example.com/a.git"])?;
        Ok(repository)
    }

    /// `check`, `diff` and `handover` need one.
    pub fn commit_an_output(&self) -> Result<()> {
        self.run(&["convert", INPUT, "-o", OUTPUT])?;
        self.git(&["add", "--all"])?;
        let author = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"];
        let commit = ["-c", "gc.auto=0", "commit", "--quiet", "--message=Convert"];
        self.git(&[&author[..], &commit].concat())
    }

    pub fn input(&self) -> PathBuf {
        self.top.path().join(INPUT)
    }

    /// Into an empty folder.
    pub fn convert(&self) -> Result<Cost> {
        self.put_aside(self.run(&["convert", INPUT, "-o", TIMED])?)
    }

    /// `command` is run on the committed output.
    pub fn on_output(&self, command: &[&str]) -> Result<Cost> {
        self.run(&[command, &["-o", OUTPUT]].concat())
    }

    /// Packs the output for [`Self::floor`].
    pub fn bundle(&self) -> Result<PathBuf> {
        let output = self.top.path().join(OUTPUT);
        let mut bundle = String::new();
        for entry in WalkDir::new(&output).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                let path = entry.path().strip_prefix(&output)?.to_string_lossy();
                bundle.extend([&*path, "\0", fs::read_to_string(entry.path())?.as_str(), "\0"]);
            }
        }
        let file = self.top.path().join("bundle");
        fs::write(&file, bundle)?;
        Ok(file)
    }

    pub fn floor(&self, floor: &Path, bundle: &Path) -> Result<Cost> {
        let output = self.top.path().join(TIMED);
        self.put_aside(measure(Command::new(floor).arg(self.input()).arg(bundle).arg(output))?)
    }

    fn put_aside(&self, cost: Cost) -> Result<Cost> {
        let place = TempDir::new_in(&self.spent)?.keep().join(TIMED);
        fs::rename(self.top.path().join(TIMED), place)?;
        Ok(cost)
    }

    fn run(&self, words: &[&str]) -> Result<Cost> {
        measure(self.tf2argo().args(words))
    }

    fn tf2argo(&self) -> Command {
        let mut command = Command::new(self.program);
        command.current_dir(&self.top);
        command
    }

    fn git(&self, words: &[&str]) -> Result<()> {
        Command::new("git").current_dir(&self.top).args(words).run()?;
        Ok(())
    }
}
