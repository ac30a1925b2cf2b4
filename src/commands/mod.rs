//! The command line: one folder or file a command.

#[cfg(feature = "cluster")]
mod adopt;
mod check;
#[cfg(feature = "cluster")]
mod cluster;
mod completions;
mod console;
mod convert;
mod diff;
mod explain;
mod flags;
mod handover;
mod man;
mod progress;
mod report;
mod roots;
mod status;
#[cfg(feature = "cluster")]
mod undo;
#[cfg(feature = "cluster")]
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::base::diagnostic::{Code, Diagnostic, Located};
use report::{Format, Report};

/// Evaluation recurses as deep as the input nests. Only the part in use takes memory.
const STACK_BYTES: usize = 512 << 20;

const EXAMPLES: &str = "\
Examples:
  tf2argo convert infra -o gitops      Write charts and Applications, and record the settings
  tf2argo status -o gitops             Say where the migration stands, and what comes next
  tf2argo check -o gitops              Fail if they are out of date
  tf2argo diff -o gitops --base main   Show what a branch changes in the cluster
  tf2argo explain missing-namespace    Say what a diagnostic means

Exit status: 0 done; 1 the input has an error or a check found something; 2 wrong usage, or the
tool could not run.";

/// Moves Kubernetes objects out of Terraform into Helm charts and an Argo CD App-of-Apps
#[derive(Debug, Parser)]
#[command(name = "tf2argo", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    Convert(Box<convert::Arguments>),
    Check(check::Arguments),
    Status(status::Arguments),
    Handover(handover::Arguments),
    Diff(diff::Arguments),
    #[cfg(feature = "cluster")]
    Verify(verify::Arguments),
    #[cfg(feature = "cluster")]
    Adopt(adopt::Arguments),
    #[cfg(feature = "cluster")]
    Undo(undo::Arguments),
    Explain(explain::Arguments),
    Completions(completions::Arguments),
    Man(man::Arguments),
}

/// How a command ended. One that returns an error could not run, unless that is a [`Located`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Done = 0,
    /// The input has an error, or a check found something.
    Found = 1,
    CouldNotRun = 2,
}

impl Exit {
    fn found_if(found: bool) -> Self {
        if found { Self::Found } else { Self::Done }
    }
}

/// Runs the command that the process's arguments name, and gives its exit status.
pub fn run() -> ExitCode {
    let thread = std::thread::Builder::new().name("tf2argo".into()).stack_size(STACK_BYTES);
    let exit = match thread.spawn(dispatch) {
        Ok(running) => running
            .join()
            .unwrap_or_else(|_| stopped(&anyhow::anyhow!("tf2argo has a bug; please report it"))),
        Err(error) => stopped(&anyhow::Error::new(error).context("cannot reserve the stack")),
    };
    ExitCode::from(if console::has_failed() { Exit::CouldNotRun } else { exit } as u8)
}

fn dispatch() -> Exit {
    let parsed = Cli::command()
        .try_get_matches()
        .and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches)));
    let (cli, matches) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => return misused(&error),
    };
    let result = match cli.command {
        Command::Convert(arguments) => convert::run(*arguments, &matches),
        Command::Check(arguments) => check::run(arguments, &matches),
        Command::Status(arguments) => status::run(arguments, &matches),
        Command::Handover(arguments) => handover::run(arguments, &matches),
        Command::Diff(arguments) => diff::run(arguments, &matches),
        #[cfg(feature = "cluster")]
        Command::Verify(arguments) => verify::run(&arguments),
        #[cfg(feature = "cluster")]
        Command::Adopt(arguments) => adopt::run(&arguments),
        #[cfg(feature = "cluster")]
        Command::Undo(arguments) => undo::run(&arguments),
        Command::Explain(arguments) => explain::run(arguments),
        Command::Completions(arguments) => Ok(completions::run(&arguments)),
        Command::Man(_) => man::run(),
    };
    result.unwrap_or_else(|error| stopped(&error))
}

fn misused(error: &clap::Error) -> Exit {
    let _ = error.print();
    if !error.use_stderr() {
        return Exit::Done;
    }
    let text = error.to_string();
    let message = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
    Report::of_one(Diagnostic::error(Code::Usage, message).into())
        .print_for_machines(asked_format());
    Exit::CouldNotRun
}

fn stopped(error: &anyhow::Error) -> Exit {
    let (located, exit) = match error.downcast_ref::<Located>() {
        Some(located) => (located.clone(), Exit::Found),
        None => (Diagnostic::error(Code::Usage, format!("{error:#}")).into(), Exit::CouldNotRun),
    };
    Report::of_one(located).print(asked_format());
    exit
}

/// Read from the bare arguments, since a script needs its JSON even if they do not parse.
fn asked_format() -> Format {
    let words: Vec<_> = std::env::args_os().map(|it| it.to_string_lossy().into_owned()).collect();
    let mut words = words.iter().flat_map(|word| word.splitn(2, '='));
    let name = words.find(|word| *word == "--format").and(words.next());
    name.and_then(|name| clap::ValueEnum::from_str(name, false).ok()).unwrap_or_default()
}
