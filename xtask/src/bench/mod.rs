//! Times whole processes, and prints the tables of docs/performance.md.

mod cost;
mod inputs;
mod repository;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::lab::Tools;
use crate::process::Run;
use cost::{in_turn, measure};
use inputs::Root;
use repository::Repository;

const RUNS: usize = 9;
/// For the large inputs.
const FEW_RUNS: usize = 3;

const CHECK: &[&str] = &["check"];
const DIFF: &[&str] = &["diff", "--base=HEAD"];
const HANDOVER: &[&str] = &["handover"];

type Generator = fn(usize) -> Root;

/// Each is also run at a tenth of its size.
const SHAPES: [(&str, usize, Generator); 9] = [
    ("objects", 2000, inputs::objects),
    ("MB of CRDs in one file", 10, inputs::megabytes_of_crds),
    ("instances of one `for_each`", 10_000, inputs::for_each),
    ("module calls of 4 objects", 500, inputs::module_calls),
    ("live variables, with 4 objects each", 500, inputs::live_variables),
    ("lines in one block", 40_000, inputs::lines_in_one_block),
    ("modules in a chain of `depends_on`", 600, inputs::chain_of_modules),
    ("objects in two modules, with one `depends_on`", 2000, inputs::two_modules),
    ("releases of one local chart of 3 MB", 500, inputs::releases_of_one_chart),
];

pub fn run() -> Result<()> {
    let program = release_build()?;
    beside_terraform(&program)?;
    shapes(&program)?;
    largest(&program)
}

fn beside_terraform(program: &Path) -> Result<()> {
    let tools = Tools::install()?;
    let scratch = TempDir::new()?;
    let floor = floor_build(scratch.path())?;
    let root = inputs::objects(1000);
    let fresh = Repository::new(program, &root)?;
    let ours = Repository::new(program, &root)?;
    ours.commit_an_output()?;
    let bundle = ours.bundle()?;
    // Apart, so that the floor does not read what `init` downloads.
    let theirs = Repository::new(program, &root)?;
    let terraform = |command: &str| {
        let mut terraform = tools.command("terraform");
        terraform.current_dir(theirs.input()).arg(command);
        terraform
    };
    terraform("init").run()?;
    let [convert, floor, check, diff, handover, validate] = in_turn(
        RUNS,
        [
            &|| fresh.convert(),
            &|| fresh.floor(&floor, &bundle),
            &|| ours.on_output(CHECK),
            &|| ours.on_output(DIFF),
            &|| ours.on_output(HANDOVER),
            &|| measure(&mut terraform("validate")),
        ],
    )?;
    println!("| 1,000 objects | Time | CPU time | Peak memory |\n|---|--:|--:|--:|");
    println!("| `tf2argo convert` | {convert} |\n| The floor | {floor} |");
    println!("| `tf2argo check` | {check} |\n| `tf2argo diff` | {diff} |");
    println!("| `tf2argo handover` | {handover} |\n| `terraform validate` | {validate} |");
    println!(
        "\n`convert` is {:.1} times as fast as `terraform validate`, and takes {:.1} times as long as the floor.\n",
        validate.seconds / convert.seconds,
        convert.seconds / floor.seconds
    );
    Ok(())
}

fn largest(program: &Path) -> Result<()> {
    let small = Repository::new(program, &inputs::objects(10_000))?;
    let large = Repository::new(program, &inputs::objects(100_000))?;
    let [small] = in_turn(FEW_RUNS, [&|| small.convert()])?;
    // Once, since it can take a minute to remove so many files.
    let large = large.convert()?;
    println!("| `convert` | Time | CPU time | Peak memory |\n|---|--:|--:|--:|");
    println!("| 10,000 objects | {small} |\n| 100,000 objects | {large} |");
    println!("\nTen times the objects take {:.1} times as long.\n", large.seconds / small.seconds);
    Ok(())
}

fn shapes(program: &Path) -> Result<()> {
    println!("| Input | `convert` | `check` | `diff` | `handover` | Peak memory |");
    println!("|---|--:|--:|--:|--:|--:|");
    for (what, size, generate) in SHAPES {
        let small = Repository::new(program, &generate(size / 10))?;
        let large = Repository::new(program, &generate(size))?;
        let mut pairs = vec![in_turn(FEW_RUNS, [&|| small.convert(), &|| large.convert()])?];
        small.commit_an_output()?;
        large.commit_an_output()?;
        for command in [CHECK, DIFF, HANDOVER] {
            let on_small = || small.on_output(command);
            pairs.push(in_turn(FEW_RUNS, [&on_small, &|| large.on_output(command)])?);
        }
        print!("| {} {what} |", with_commas(size));
        for [small, large] in &pairs {
            print!(" {:.2} s ({:.1}) |", large.seconds, large.seconds / small.seconds);
        }
        let peak = pairs.iter().map(|[_, large]| large.mebibytes).max();
        println!(" {} MiB |", peak.unwrap_or_default());
    }
    Ok(())
}

fn with_commas(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", with_commas(thousands), number % 1000),
    }
}

/// `$TF2ARGO`, or else a new one.
fn release_build() -> Result<PathBuf> {
    if let Some(program) = std::env::var_os("TF2ARGO") {
        return Ok(std::path::absolute(program)?);
    }
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(crate::root()).args(["build", "--release", "--target-dir=target"]);
    ensure!(cargo.status()?.success(), "the release build failed");
    Ok(crate::root().join("target/release/tf2argo"))
}

fn floor_build(folder: &Path) -> Result<PathBuf> {
    let source = crate::root().join("xtask/examples/floor.rs");
    Command::new("rustc")
        .args(["-O", "--edition=2024", "--out-dir"])
        .arg(folder)
        .arg(source)
        .run()?;
    Ok(folder.join("floor"))
}
