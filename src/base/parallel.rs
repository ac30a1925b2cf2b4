//! A bounded number of things at once.

use std::panic::resume_unwind;
use std::{io, thread};

use anyhow::{Context, Result};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

/// Enough for the deepest YAML that is read.
const STACK_BYTES: usize = 64 << 20;

/// The results in the order of the items. After an error nothing more is started.
pub fn map<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let threads = threads.min(items.len()).max(1);
    let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
    // One item to a task, since each may wait for long.
    pool.context("cannot start a thread")?
        .install(|| items.par_iter().with_max_len(1).map(&work).collect())
}

/// Does the second piece of work on another thread, while this one does the first.
pub fn both<A, B: Send>(
    first: impl FnOnce() -> A,
    second: impl FnOnce() -> B + Send,
) -> io::Result<(A, B)> {
    thread::scope(|scope| {
        let other = thread::Builder::new().spawn_scoped(scope, second)?;
        Ok((first(), other.join().unwrap_or_else(|panic| resume_unwind(panic))))
    })
}
