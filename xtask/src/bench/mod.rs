//! Times whole processes, and prints the tables of docs/performance.md.

mod inputs;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use wait4::Wait4;

use crate::lab::Tools;
use crate::process::Run;
use inputs::Root;

const RUNS: usize = 15;

type Generator = fn(usize) -> Root;

/// Each is also run at a tenth of its size.
const SCALING: [(&str, usize, Generator); 5] = [
    ("objects", 10_000, inputs::objects),
    ("MB of CRDs in one file", 10, inputs::megabytes_of_crds),
    ("instances of one `for_each`", 10_000, inputs::for_each),
    ("module calls of 4 objects", 500, inputs::module_calls),
    ("live variables, with 4 objects each", 500, inputs::live_variables),
];

struct Cost {
    seconds: f64,
    cpu_seconds: f64,
    mebibytes: u64,
}

pub fn run() -> Result<()> {
    let (tools, program, scratch) = (Tools::install()?, release_build()?, TempDir::new()?);
    let convert = |root: &Path| {
        let mut command = Command::new(&program);
        command.current_dir(root).args(["convert", "-o"]).arg(TempDir::new_in(&scratch)?.keep());
        command.args(["--repo-url=https://git.example.com/a.git", "--repo-path=a", "--revision=a"]);
        measure(&mut command)
    };

    let root = written(&inputs::objects(1000), scratch.path())?;
    tools.command("terraform").current_dir(&root).arg("init").run()?;
    let validate = || measure(tools.command("terraform").current_dir(&root).arg("validate"));
    let [ours, theirs] = in_turn([&|| convert(&root), &validate])?;
    println!("| 1,000 objects | Time | CPU time | Peak memory |\n|---|--:|--:|--:|");
    println!("| `tf2argo convert` | {ours} |\n| `terraform validate` | {theirs} |");
    println!("\n`convert` is {:.1} times as fast.\n", theirs.seconds / ours.seconds);

    println!("| Input | Time | CPU time | Peak memory | Time at a tenth of the size | Ratio |");
    println!("|---|--:|--:|--:|--:|--:|");
    for (what, size, generate) in SCALING {
        let small = written(&generate(size / 10), scratch.path())?;
        let large = written(&generate(size), scratch.path())?;
        let [small, large] = in_turn([&|| convert(&small), &|| convert(&large)])?;
        let ratio = large.seconds / small.seconds;
        println!("| {size} {what} | {large} | {:.3} s | {ratio:.1} |", small.seconds);
    }
    Ok(())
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

fn written(root: &Root, within: &Path) -> Result<PathBuf> {
    let top = TempDir::new_in(within)?.keep();
    for (path, text) in root {
        let path = top.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&top))?;
        fs::write(path, text)?;
    }
    Ok(top)
}

/// The median run of each. They take turns, so that a busy moment slows both.
fn in_turn(rivals: [&dyn Fn() -> Result<Cost>; 2]) -> Result<[Cost; 2]> {
    let mut costs = [Vec::new(), Vec::new()];
    for _ in 0..RUNS {
        for (rival, costs) in rivals.iter().zip(&mut costs) {
            costs.push(rival()?);
        }
    }
    Ok(costs.map(|mut costs| {
        costs.sort_by(|left, right| left.seconds.total_cmp(&right.seconds));
        costs.swap_remove(RUNS / 2)
    }))
}

fn measure(command: &mut Command) -> Result<Cost> {
    let log = tempfile::NamedTempFile::new()?;
    let output = File::create(&log)?;
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
    let start = Instant::now();
    let ended = command.spawn().with_context(|| format!("cannot start {command:?}"))?.wait4()?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(ended.status.success(), "{command:?} failed:\n{}", fs::read_to_string(&log)?);
    let cpu_seconds = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
    Ok(Cost { seconds, cpu_seconds, mebibytes: ended.rusage.maxrss >> 20 })
}

/// Three cells of a table.
impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.3} s | {:.3} s | {} MiB", self.seconds, self.cpu_seconds, self.mebibytes)
    }
}
