//! Edits to HCL text that leave every other byte alone.

use std::ops::Range;

use crate::base::sorted::Arrange;
use crate::terraform::address::{Address, InstanceKey};
use crate::terraform::value::{Value, to_terraform};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    pub fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::new(at..at, text)
    }
}

/// `text[within]` after the edits. One that lies inside another is void.
pub fn edited(text: &str, within: Range<usize>, mut edits: Vec<Edit>) -> String {
    edits.arrange_by_key(|Edit { range, .. }| {
        (range.start, !range.is_empty(), std::cmp::Reverse(range.end))
    });
    let has_crlf = text.find('\n').is_some_and(|at| text[..at].ends_with('\r'));
    let mut result = String::new();
    let mut at = within.start;
    for edit in edits {
        if edit.range.start >= at {
            result.push_str(&text[at..edit.range.start]);
            if has_crlf {
                result.push_str(&edit.text.replace("\r\n", "\n").replace('\n', "\r\n"));
            } else {
                result.push_str(&edit.text);
            }
        }
        at = at.max(edit.range.end);
    }
    result + &text[at.min(within.end)..within.end]
}

pub fn line_start(text: &str, at: usize) -> usize {
    let first = text.len() - text.trim_start_matches('\u{feff}').len();
    text[..at].rfind('\n').map_or(first.min(at), |end| end + 1)
}

/// Past the line break.
pub fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |end| at + end + 1)
}

pub fn line_before(text: &str, start: usize) -> &str {
    text[..start].strip_suffix('\n').map_or("", |rest| &text[line_start(text, rest.len())..start])
}

pub fn line_after(text: &str, end: usize) -> &str {
    &text[end..line_end(text, end)]
}

/// The lines that hold a range, if they hold nothing else but a comma and a comment at the end.
pub fn own_lines(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let lines = line_start(text, range.start)..line_end(text, range.end);
    let rest = text[range.end..lines.end].trim().trim_start_matches(',').trim_start();
    let is_alone = text[lines.start..range.start].trim().is_empty()
        && (rest.is_empty() || is_line_comment(rest));
    is_alone.then_some(lines)
}

fn is_line_comment(line: &str) -> bool {
    (line.starts_with('#') || line.starts_with("//")) && !line.contains("*/")
}

/// A top-level block with the comments right above it. `floor` is where the one before it ends.
pub fn with_comments(text: &str, block: Range<usize>, floor: usize) -> Range<usize> {
    let Some(mut lines) = own_lines(text, block.clone()) else { return block };
    let mut start = lines.start;
    let mut is_in_comment = false;
    while start > floor && !line_before(text, start).is_empty() {
        let line = line_before(text, start);
        if start - line.len() < floor {
            break;
        }
        start -= line.len();
        is_in_comment |= line.trim_end().ends_with("*/");
        if is_in_comment && line.contains("/*") {
            if !line.trim_start().starts_with("/*") {
                break;
            }
            is_in_comment = false;
        } else if is_in_comment {
            continue;
        } else if !is_line_comment(line.trim_start()) {
            break;
        }
        lines.start = start;
    }
    lines
}

/// The end of the blank lines that start at `at`.
pub fn past_blank_lines(text: &str, mut at: usize) -> usize {
    while at < text.len() && line_after(text, at).trim().is_empty() {
        at = line_end(text, at);
    }
    at
}

/// Moves every line but the first by some columns, unless a heredoc could be among them.
pub fn reindented(text: &str, from: usize, to: usize) -> String {
    if text.contains("<<") {
        return text.to_owned();
    }
    let lines = text.split_inclusive('\n').enumerate().map(|(at, line)| {
        if at == 0 || line.trim().is_empty() {
            return line.to_owned();
        }
        let indent = line.len() - line.trim_start_matches(' ').len();
        " ".repeat(to) + &line[indent.min(from)..]
    });
    lines.collect()
}

/// The indent of the line that holds a byte.
pub fn indent_at(text: &str, at: usize) -> usize {
    let line = &text[line_start(text, at)..];
    line.len() - line.trim_start_matches(' ').len()
}

/// A value that refers to nothing, as HCL.
pub fn literal(value: &Value) -> String {
    to_terraform(value, &mut ToString::to_string)
}

/// An address as Terraform reads it. A key that is not known is left out, which means all.
pub fn address_text(address: &Address) -> String {
    let key = |key: &InstanceKey| match key {
        InstanceKey::Name(name) => format!("[{}]", literal(&name.clone().into())),
        InstanceKey::Index(index) => format!("[{index}]"),
        InstanceKey::None | InstanceKey::Unknown => String::new(),
    };
    let calls =
        address.module().steps().iter().map(|(call, own)| format!("module.{call}{}", key(own)));
    let resource = format!("{}{}", address.resource(), key(address.key()));
    calls.chain([resource]).collect::<Vec<_>>().join(".")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str, expected: &str) {
        let block = text.find("b {}").unwrap();
        let floor = text.find("a {}").map_or(0, |at| at + 4);
        let range = with_comments(text, block..block + 4, floor);
        assert_eq!(edited(text, 0..text.len(), vec![Edit::new(range, "")]), expected);
    }

    #[test]
    fn a_block_takes_its_own_comments() {
        check("# file\n\n# one\n// two\nb {} # three\nc {}\n", "# file\n\nc {}\n");
        check("/* one\n\n two */\nb {}", "");
        check("\u{feff}# é\r\nb {}\r\n", "\u{feff}");
    }

    #[test]
    fn a_neighbours_comment_stays() {
        check("a {} # mine\nb {}\n", "a {} # mine\n");
        check("a {} /* mine\n# still */\nb {}\n", "a {} /* mine\n# still */\n");
    }
}
