//! `tf2argo explain`.

use anstyle::Style;
use anyhow::{Context, Result};
use clap::Args;

use super::{Exit, console};
use crate::base::diagnostic::{Code, Explanation, did_you_mean};

const BOLD: Style = Style::new().bold();
const WIDTH: usize = 80;

/// Say what a diagnostic means, why it matters and how to fix it
#[derive(Debug, Args)]
#[command(after_help = "Example:\n  tf2argo explain missing-namespace")]
pub struct Arguments {
    /// The word in brackets after `error` or `warning` [default: list them all]
    code: Option<String>,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let names = || Code::ALL.iter().map(|code| code.name());
    let Some(name) = arguments.code else {
        console::out(&(names().collect::<Vec<_>>().join("\n") + "\n"));
        return Ok(Exit::Done);
    };
    let code = Code::named(&name)
        .with_context(|| format!("there is no code `{name}`{}", did_you_mean(&name, names())))?;
    let Explanation { what, why, fix } = code.explanation();
    for (heading, text) in [(code.name(), what), ("\nWhy", why), ("\nFix", fix)] {
        console::out(&format!("{BOLD}{heading}{BOLD:#}\n{}", indented(text)));
    }
    Ok(Exit::Done)
}

fn indented(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(format!("  {word}")),
        }
    }
    lines.join("\n") + "\n"
}
