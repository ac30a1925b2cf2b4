//! The only place that prints. Styles are dropped for a pipe, and under `NO_COLOR`.

use std::io::{ErrorKind, Write};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::base::files::path;
use crate::base::shell;
use crate::project::real_path;

static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// Results, which may be styled. A closed pipe is no error: its reader has seen enough.
pub fn out(text: &str) {
    write_result(anstream::stdout().lock(), text);
}

/// Results for a program to read, byte for byte.
pub fn out_exactly(text: &str) {
    write_result(std::io::stdout().lock(), text);
}

/// Diagnostics and progress. If they cannot be written, there is nowhere left to say so.
pub fn err(text: &str) {
    let _ = anstream::stderr().lock().write_all(text.as_bytes());
}

fn write_result(mut stream: impl Write, text: &str) {
    let written = stream.write_all(text.as_bytes()).and_then(|()| stream.flush());
    if let Some(error) = written.err().filter(|error| error.kind() != ErrorKind::BrokenPipe) {
        err(&format!("error: cannot write the result: {error}\n"));
        HAS_FAILED.store(true, Ordering::Relaxed);
    }
}

/// Whether a result was lost on its way out.
pub fn has_failed() -> bool {
    HAS_FAILED.load(Ordering::Relaxed)
}

/// An absolute path as seen from the working directory.
pub fn shown(place: &str) -> String {
    static HERE: LazyLock<String> = LazyLock::new(|| real_path("."));
    let way = path::relative(&HERE, place);
    if way.starts_with("../") && way.len() > place.len() { place.to_owned() } else { way }
}

/// [`shown`], as one word of a command that the user can paste.
pub fn shown_as_word(place: &str) -> String {
    shell::word(&shown(place))
}
