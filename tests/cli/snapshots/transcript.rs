//! An outcome as the text of a snapshot.

use std::fmt::Write;

use similar::{ChangeTag, TextDiff};

use super::outcome::{Outcome, Tree};

/// It holds a hash of every other file, so it would repeat each change as noise.
const LOCK: &str = "tf2argo.lock";
const LONGEST_LINE: usize = 2000;

pub fn of(outcome: &Outcome, baseline: Option<&Tree>) -> String {
    let mut text = outcome.messages.clone();
    for (address, fate) in &outcome.resources {
        writeln!(text, "{address}  {fate}").unwrap();
    }
    for (path, content) in &outcome.output {
        match baseline.and_then(|baseline| baseline.get(path)) {
            Some(usual) if usual == content || path == LOCK => {}
            Some(usual) => {
                writeln!(text, "\n=== gitops/{path}, against the baseline").unwrap();
                text += &changed_lines(usual, content);
            }
            None => write!(text, "\n=== gitops/{path}\n{content}").unwrap(),
        }
    }
    if outcome.output.contains_key(LOCK) {
        for path in baseline.into_iter().flat_map(Tree::keys) {
            if !outcome.output.contains_key(path) && !path.contains("/templates/") {
                writeln!(text, "\n=== no gitops/{path}").unwrap();
            }
        }
    }
    for (path, content) in &outcome.edited {
        write!(text, "\n=== infra/{path}\n{content}").unwrap();
    }
    for path in &outcome.deleted {
        writeln!(text, "\n=== no infra/{path}").unwrap();
    }
    // Snapshots are compared with their line ends made alike.
    text.replace('\r', "␍").split_inclusive('\n').map(shortened).collect()
}

fn shortened(line: &str) -> String {
    if line.len() <= LONGEST_LINE {
        return line.to_owned();
    }
    let start: String = line.chars().take(60).collect();
    format!("{start}… [{} bytes, CRC {:08x}]\n", line.len(), crc32fast::hash(line.as_bytes()))
}

fn changed_lines(usual: &str, content: &str) -> String {
    let mut lines = String::new();
    for change in TextDiff::from_lines(usual, content).iter_all_changes() {
        if change.tag() != ChangeTag::Equal {
            write!(lines, "{}{change}", change.tag()).unwrap();
        }
    }
    lines
}
