//! A bounded number of things at once.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::Result;

/// Requests to one API server.
pub const REQUESTS: usize = 8;
/// Runs of Helm.
pub const RENDERINGS: usize = 4;
/// Enough for the deepest YAML that is read.
const STACK_BYTES: usize = 64 << 20;

/// The results in the order of the items. After an error nothing more is started.
pub fn map<T: Sync, R: Send>(
    items: &[T],
    at_once: usize,
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return done };
            let result = work(item);
            if result.is_err() {
                next.store(items.len(), Ordering::Relaxed);
            }
            done.push((index, result));
        }
    };
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker);
        let workers: Vec<_> = (0..at_once.min(items.len())).map(spawn).collect::<Result<_, _>>()?;
        let joined = workers.into_iter().map(thread::ScopedJoinHandle::join);
        let mut done: Vec<_> =
            joined.flat_map(|it| it.unwrap_or_else(|it| resume_unwind(it))).collect();
        done.sort_by_key(|(index, _)| *index);
        done.into_iter().map(|(_, result)| result).collect()
    })
}
