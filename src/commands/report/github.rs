//! Diagnostics as workflow commands, which GitHub shows on the lines of a pull request.

use crate::base::diagnostic::Located;
use crate::base::sorted::SortedSet;
use crate::commands::console::shown;
use crate::project::git::Checkout;

pub fn annotations(diagnostics: &[Located]) -> String {
    let mut seen = SortedSet::new();
    let is_new =
        |it: &&Located| seen.insert((it.file.clone(), it.line, it.diagnostic.message.clone()));
    diagnostics.iter().filter(is_new).map(annotation).collect()
}

fn annotation(Located { diagnostic, file, line }: &Located) -> String {
    // GitHub wants the path from the top of the repository.
    let file = file.as_ref().map(|file| {
        Checkout::around(file).and_then(|it| it.inner(file)).unwrap_or_else(|| shown(file))
    });
    let properties = [
        file.map(|file| format!("file={}", property(&file))),
        line.map(|line| format!("line={line}")),
        Some(format!("title={}", diagnostic.code)),
    ];
    let text = [
        Some(diagnostic.message.clone()),
        diagnostic.address.as_ref().map(|address| format!("in {address}")),
        diagnostic.hint.as_ref().map(|hint| format!("help: {hint}")),
    ];
    let joined = |parts: [Option<String>; 3], with| {
        parts.into_iter().flatten().collect::<Vec<_>>().join(with)
    };
    let level = if diagnostic.is_error() { "error" } else { "warning" };
    format!("::{level} {}::{}\n", joined(properties, ","), data(&joined(text, "\n")))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// Text for the log in which the runner finds no command, whatever the user's files hold.
pub fn inert(text: &str) -> String {
    let line = |line: &str| {
        let line = line.replace("##[", "##\u{200b}[");
        if line.trim_start().starts_with("::") {
            line.replacen("::", ":\u{200b}:", 1)
        } else {
            line
        }
    };
    anstream::adapter::strip_str(text).to_string().split_inclusive('\n').map(line).collect()
}
