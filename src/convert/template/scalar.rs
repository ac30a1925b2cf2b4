//! Scalars as YAML text that Helm passes on unchanged and every YAML 1.1 or 1.2 reader reads alike.

use std::borrow::Cow;
use std::fmt::Write as _;

/// Helm deletes this wherever it stands in its output.
pub const DELETED_BY_HELM: &str = "<no value>";

/// A string on one line, with quotes only where they are needed.
pub fn inline(text: &str) -> Cow<'_, str> {
    if is_plain(text) {
        return Cow::Borrowed(text);
    }
    let is_literal = is_all_printable(text) && !text.contains(DELETED_BY_HELM);
    if is_literal && text.contains(['"', '\\']) && !text.contains('\'') {
        return Cow::Owned(["'", text, "'"].concat());
    }
    let quoted = double_quoted(text);
    Cow::Owned(if is_literal { quoted } else { quoted.replace(DELETED_BY_HELM, "\\x3cno value>") })
}

/// In a form that YAML and Go both read.
pub fn double_quoted(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    for character in text.chars() {
        match character {
            '"' => quoted.push_str("\\\""),
            '\\' => quoted.push_str("\\\\"),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            _ if is_printable(character) => quoted.push(character),
            _ => drop(write!(quoted, "\\u{:04x}", u32::from(character))),
        }
    }
    quoted.push('"');
    quoted
}

/// Whether a `|` scalar can hold the text.
pub fn suits_block(text: &str) -> bool {
    text.contains('\n')
        && !text.trim_start_matches(['\n', ' ']).starts_with('\t')
        && !text.trim().is_empty()
        && text.chars().all(|c| is_printable(c) || matches!(c, '\n' | '\t'))
        && !text.contains(DELETED_BY_HELM)
}

/// Whether a character may stand for itself. YAML 1.1 has three line breaks beyond ASCII's.
pub fn is_printable(character: char) -> bool {
    !character.is_control()
        && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffd}'..='\u{ffff}')
}

fn is_all_printable(text: &str) -> bool {
    // Most text is ASCII, which is quicker to tell.
    text.bytes().all(|byte| matches!(byte, b' '..=b'~')) || text.chars().all(is_printable)
}

fn is_plain(text: &str) -> bool {
    let mut characters = text.chars();
    let starts_well = match (characters.next(), characters.next()) {
        (Some('-'), Some(second)) => {
            !text.starts_with("---") && (second == '-' || second.is_alphabetic())
        }
        (Some('.'), Some(_)) => !text.starts_with("..."),
        (Some(first), _) => first.is_alphanumeric() || matches!(first, '/' | '_' | '$' | '(' | '^'),
        (None, _) => false,
    };
    starts_well && (is_word(text) || has_no_syntax(text)) && !may_be_retyped(text)
}

/// The common case, which is quick to tell.
fn is_word(text: &str) -> bool {
    text.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.' | b'/'))
}

fn has_no_syntax(text: &str) -> bool {
    is_all_printable(text)
        && !text.ends_with(|last: char| last == ':' || last.is_whitespace())
        && ![": ", " #", "{{", DELETED_BY_HELM].iter().any(|part| text.contains(part))
}

/// Errs towards quoting: readers differ on numbers, dates and times.
fn may_be_retyped(text: &str) -> bool {
    const WORDS: [&str; 11] =
        ["y", "n", "yes", "no", "on", "off", "true", "false", "null", ".inf", ".nan"];
    if text.len() <= 5 && WORDS.iter().any(|word| word.eq_ignore_ascii_case(text)) {
        return true;
    }
    if !text.starts_with(|first: char| first.is_ascii_digit() || matches!(first, '.' | '_')) {
        return false;
    }
    let digits = text.replace('_', "").to_ascii_lowercase();
    let has_base = ["0x", "0o", "0b"].iter().any(|base| digits.starts_with(base));
    let is_numeric = digits.chars().all(|c| c.is_ascii_digit() || " .:+-etz".contains(c));
    let is_dotted =
        digits.matches('.').count() > 1 && digits.chars().all(|c| c.is_ascii_digit() || c == '.');
    has_base || (is_numeric && !is_dotted)
}

pub fn has_action(text: &str) -> bool {
    // Most text has no brace at all, which is quicker to tell.
    text.contains('{') && text.contains("{{")
}

/// Text that a template prints as it stands.
pub fn escape_actions(text: &str) -> Cow<'_, str> {
    /// Actions this near to each other share one escape.
    const WIDEST_ESCAPE: usize = 80;
    if !has_action(text) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len() + 16);
    let mut rest = text;
    while let Some(start) = rest.find("{{") {
        escaped.push_str(&rest[..start]);
        rest = &rest[start..];
        // Another tool's action reads best in one piece.
        let reach = rest.find(['`', '\n', '\r']).unwrap_or(rest.len());
        let near = rest[..rest.floor_char_boundary(reach.min(WIDEST_ESCAPE))].rfind("}}");
        let stop = near.or_else(|| rest[..reach].find("}}"));
        let taken = stop.map_or(2, |at| at + 2);
        let _ = match stop {
            Some(_) => write!(escaped, "{{{{ `{}` }}}}", &rest[..taken]),
            None => write!(escaped, "{{{{ \"{{{{\" }}}}"),
        };
        rest = &rest[taken..];
    }
    escaped.push_str(rest);
    Cow::Owned(escaped)
}

/// Text as comment lines, whatever it holds.
pub fn comment(text: &str) -> String {
    text.trim_end().lines().map(|line| comment_line(line) + "\n").collect()
}

/// Without a line break.
pub fn comment_line(line: &str) -> String {
    // A row of `#` stays one.
    let space = if line.starts_with('#') { "" } else { " " };
    format!("#{space}{}", printable(line)).trim_end().to_owned()
}

/// Lines of a template that print nothing.
pub fn template_comment(line: &str, indent: &str) -> String {
    const WIDEST: usize = 90;
    let text = printable(line).replace("*/", "* /");
    let mut rest = text.trim_end();
    let mut comment = String::new();
    while !rest.is_empty() {
        let longest = rest.floor_char_boundary(WIDEST);
        let space = rest[..longest].rfind(' ').filter(|at| *at > 0 && longest < rest.len());
        let (start, end) = rest.split_at(space.unwrap_or(longest));
        let _ = writeln!(comment, "{indent}{{{{- /* {start} */}}}}");
        rest = end.trim_start();
    }
    comment
}

fn printable(text: &str) -> Cow<'_, str> {
    if is_all_printable(text) {
        return Cow::Borrowed(text);
    }
    text.replace(|c| !is_printable(c), " ").into()
}
