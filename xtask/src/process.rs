//! Runs programs, and waits for things, always with a time limit.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

const PROGRAM_SECONDS: u64 = 600;

pub struct Outcome {
    /// `None` if a signal ended the program.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub trait Run {
    /// Runs to its end with this on standard input, whatever the exit status.
    fn outcome(&mut self, input: &str) -> Result<Outcome>;

    /// The same, but `None` for a program that had to be stopped.
    fn outcome_within(&mut self, seconds: u64, input: &str) -> Result<Option<Outcome>>;

    /// Standard output. An exit status other than 0 is an error.
    fn feed(&mut self, input: &str) -> Result<String>;

    fn run(&mut self) -> Result<String> {
        self.feed("")
    }
}

impl Run for Command {
    fn outcome(&mut self, input: &str) -> Result<Outcome> {
        let outcome = self.outcome_within(PROGRAM_SECONDS, input)?;
        outcome.with_context(|| format!("{} still ran after {PROGRAM_SECONDS} s", describe(self)))
    }

    fn outcome_within(&mut self, seconds: u64, input: &str) -> Result<Option<Outcome>> {
        let [mut stdin, stdout, stderr] =
            [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        self.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let mut child = Running::spawn(self)?;
        let status = poll(seconds, Duration::from_millis(10), || {
            child.0.try_wait()?.context("it is still running")
        });
        let Ok(status) = status.map(|status| status.code()) else { return Ok(None) };
        Ok(Some(Outcome { status, stdout: read_back(stdout)?, stderr: read_back(stderr)? }))
    }

    fn feed(&mut self, input: &str) -> Result<String> {
        let Outcome { status, stdout, stderr } = self.outcome(input)?;
        ensure!(
            status == Some(0),
            "{} failed:\n{}\n{}",
            describe(self),
            end(&stdout),
            end(&stderr)
        );
        Ok(stdout)
    }
}

/// A program that is stopped when this is dropped.
pub struct Running(Child);

impl Running {
    fn spawn(command: &mut Command) -> Result<Self> {
        command.spawn().map(Self).with_context(|| format!("cannot start {}", describe(command)))
    }

    pub fn logging_to(log: &Path, command: &mut Command) -> Result<Self> {
        let log = File::create(log)?;
        Self::spawn(command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Tries until it works. After `seconds` it gives the last error.
pub fn eventually<T>(seconds: u64, attempt: impl FnMut() -> Result<T>) -> Result<T> {
    poll(seconds, Duration::from_millis(300), attempt)
}

fn poll<T>(seconds: u64, pause: Duration, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let start = Instant::now();
    loop {
        match attempt() {
            Err(_) if start.elapsed().as_secs() < seconds => std::thread::sleep(pause),
            result => return result.with_context(|| format!("gave up after {seconds} s")),
        }
    }
}

fn read_back(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn describe(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    format!("`{}`", words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" "))
}

fn end(output: &str) -> &str {
    &output[output.floor_char_boundary(output.len().saturating_sub(4000))..]
}
