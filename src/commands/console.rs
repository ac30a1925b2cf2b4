//! The only place that prints. It masks the secrets that the gate knows.
//!
//! Styles are dropped for a pipe, and under `NO_COLOR`.

use std::borrow::Cow;
use std::io::{ErrorKind, Write};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::base::files::path;
use crate::base::gate::{self, Cleared};
use crate::base::shell;
use crate::project::real_path;

static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// Results, which may be styled. A closed pipe is no error: its reader has seen enough.
pub fn out(text: &str) {
    write_result(anstream::stdout().lock(), &gate::text(text));
}

/// Results for a program to read, byte for byte.
pub fn out_exactly(text: &str) {
    write_result(std::io::stdout().lock(), &gate::text(text));
}

/// Diagnostics and progress. If they cannot be written, there is nowhere left to say so.
pub fn err(text: &str) {
    let _ = write(anstream::stderr().lock(), &gate::text(text));
}

fn write(mut stream: impl Write, text: &Cleared<Cow<'_, str>>) -> std::io::Result<()> {
    stream.write_all(text.get().as_bytes())?;
    stream.flush()
}

fn write_result(stream: impl Write, text: &Cleared<Cow<'_, str>>) {
    let written = write(stream, text);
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
