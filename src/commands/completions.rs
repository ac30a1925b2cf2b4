//! `tf2argo completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Cli, Exit, console};

const EXAMPLES: &str = "\
Examples:
  tf2argo completions bash > ~/.local/share/bash-completion/completions/tf2argo
  tf2argo completions fish > ~/.config/fish/completions/tf2argo.fish";

/// Print a shell's completion script
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    shell: Shell,
}

pub fn run(arguments: &Arguments) -> Exit {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "tf2argo", &mut script);
    console::out_exactly(&String::from_utf8_lossy(&script));
    Exit::Done
}
