//! What a whole process costs.

use std::fmt;
use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

pub struct Cost {
    pub seconds: f64,
    cpu_seconds: f64,
    pub mebibytes: u64,
}

pub type Rival<'a> = &'a dyn Fn() -> Result<Cost>;

/// The median run of each. They take turns, so that a busy moment slows them all.
pub fn in_turn<const N: usize>(runs: usize, rivals: [Rival<'_>; N]) -> Result<[Cost; N]> {
    let mut costs = [const { Vec::new() }; N];
    for _ in 0..runs {
        for (rival, costs) in rivals.iter().zip(&mut costs) {
            costs.push(rival()?);
        }
    }
    Ok(costs.map(|mut costs| {
        costs.sort_by(|left: &Cost, right| left.seconds.total_cmp(&right.seconds));
        costs.swap_remove(runs / 2)
    }))
}

pub fn measure(command: &mut Command) -> Result<Cost> {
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
impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3} s | {:.3} s | {} MiB", self.seconds, self.cpu_seconds, self.mebibytes)
    }
}
