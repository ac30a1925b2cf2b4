//! Shows on a terminal that a long run is alive.

use std::io::{IsTerminal, stderr};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use indicatif::ProgressBar;

const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// Does the work, with a spinner once it has taken a second. The work must not print.
pub fn during<T>(activity: &str, work: impl FnOnce() -> T) -> T {
    in_steps(activity, |_| work())
}

/// [`during`], for work that says what it has come to.
pub fn in_steps<T>(first: &str, work: impl FnOnce(&(dyn Fn(&str) + Sync)) -> T) -> T {
    if !stderr().is_terminal() {
        return work(&|_| {});
    }
    let current = Mutex::new(first.to_owned());
    let activity = || current.lock().unwrap_or_else(PoisonError::into_inner);
    thread::scope(|scope| {
        let (_working, end) = mpsc::channel::<()>();
        scope.spawn(move || {
            let outlasts = |time| end.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if outlasts(PATIENCE) {
                let spinner = ProgressBar::new_spinner();
                while outlasts(TICK) {
                    let seconds = (PATIENCE + spinner.elapsed()).as_secs();
                    spinner.set_message(format!("{} ({seconds} s)", activity()));
                    spinner.tick();
                }
                spinner.finish_and_clear();
            }
        });
        work(&|step| step.clone_into(&mut activity()))
    })
}
