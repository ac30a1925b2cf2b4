//! `tf2argo man`.

use anyhow::Result;
use clap::{Args, Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::{Cli, Exit, console};

/// Print the manual page
#[derive(Debug, Args)]
#[command(after_help = "Example:\n  tf2argo man > ~/.local/share/man/man1/tf2argo.1")]
pub struct Arguments;

/// One page for all the commands, so that there is one file to install.
pub fn run() -> Result<Exit> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let mut page = Vec::new();
    let whole = Man::new(program.clone());
    whole.render_title(&mut page)?;
    whole.render_name_section(&mut page)?;
    whole.render_synopsis_section(&mut page)?;
    verbatim("DESCRIPTION", &mut program).to_writer(&mut page)?;
    for command in program.get_subcommands_mut() {
        verbatim(&command.get_name().to_uppercase(), command).to_writer(&mut page)?;
    }
    console::out_exactly(&String::from_utf8_lossy(&page));
    Ok(Exit::Done)
}

/// A section that keeps the lines of a command's help.
fn verbatim(heading: &str, command: &mut Command) -> Roff {
    let mut section = Roff::new();
    section.control("SH", [heading]).control("nf", []);
    for line in command.render_long_help().to_string().lines() {
        section.text([roman(line)]);
    }
    section.control("fi", []);
    section
}
