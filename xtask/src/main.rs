//! Development tasks that need real programs.

#![allow(clippy::print_stdout, reason = "progress is this program's output")]

mod bench;
mod corpus;
mod e2e;
mod expressions;
mod harness;
mod lab;
mod process;
mod provider_schema;
mod schema;
mod terragrunt;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};

const USAGE: &str = "usage: cargo xtask TASK

  bench            time a release build beside `terraform validate`, for docs/performance.md
  corpus DIR       convert the roots of xtask/corpus.tsv, checked out in DIR as OWNER+NAME, and
                   then each whole repository; `roots` or `repositories` after DIR runs one half
  e2e [FILTER]     run the scenarios whose names hold FILTER, against real programs
  expressions      record Terraform's answers in tests/expressions/
  terragrunt [PART] record Terragrunt's answers in tests/terragrunt/
  schema           generate the table of built-in kinds from a real API server
  provider-schema  generate the table of typed resources from the real provider";

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    println!("error: {error:#}");
    ExitCode::FAILURE
}

fn run() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["bench"] => bench::run(),
        ["corpus", checkouts] => corpus::run(Path::new(checkouts)),
        ["corpus", checkouts, "roots"] => corpus::listed_roots(Path::new(checkouts)),
        ["corpus", checkouts, "repositories"] => corpus::whole_repositories(Path::new(checkouts)),
        ["e2e"] => e2e::run(""),
        ["e2e", filter] => e2e::run(filter),
        ["expressions"] => expressions::record(),
        ["terragrunt"] => terragrunt::record(""),
        ["terragrunt", filter] => terragrunt::record(filter),
        ["schema"] => schema::write(),
        ["provider-schema"] => provider_schema::write(),
        _ => bail!(USAGE),
    }
}

/// The root of the repository.
fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}
