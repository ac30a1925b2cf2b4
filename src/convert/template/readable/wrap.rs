//! Breaks long lines inside their actions, where white space means nothing.

use super::WIDEST_LINE;
use super::syntax::{Action, Pipe, Segment, Term, command_text, function_of, parse_line};

/// However deep a line is indented, its pieces may be this wide.
const NARROWEST: usize = 40;
/// Kept free at a line's end, for what closes the expression.
const CLOSING: usize = 6;
/// Plain text reads best as it stands, so it is parted only in a line that is longer than this.
const WIDEST_TEXT: usize = 400;

pub fn wrapped(template: &str) -> String {
    if !template.contains("{{") {
        return template.to_owned();
    }
    let mut text = String::with_capacity(template.len());
    for line in template.split_inclusive('\n') {
        let content = line.strip_suffix('\n').unwrap_or(line);
        // A definition's name must be one literal.
        let is_long = content.len() > WIDEST_LINE
            && content.contains("{{")
            && !content.starts_with("{{- define ");
        match is_long.then(|| parse_line(content)).flatten() {
            Some(segments) => {
                text.push_str(&wrapped_line(content, segments));
                text.push_str(&line[content.len()..]);
            }
            None => text.push_str(line),
        }
    }
    text
}

fn wrapped_line(line: &str, mut segments: Vec<Segment>) -> String {
    let indent = line.len() - line.trim_start_matches([' ', '-']).len();
    let has_trimming = line.contains("{{-") || line.contains("-}}");
    let text_width = segments.iter().map(|segment| match segment {
        Segment::Text(text) => text.len(),
        Segment::Action(_) => 0,
    });
    if text_width.sum::<usize>() > WIDEST_TEXT && !has_trimming {
        segments = segments.into_iter().map(as_action).collect();
    }
    let mut page = Page::default();
    for (position, segment) in segments.iter().enumerate() {
        let Segment::Action(action) = segment else {
            page.push(&segment.to_string());
            continue;
        };
        let following = match segments.get(position + 1) {
            Some(Segment::Text(text)) => text.len().min(NARROWEST),
            _ => 0,
        };
        let flat = segment.to_string();
        let fits = |page: &Page| page.column + flat.len() + following <= WIDEST_LINE;
        let mut action = action.clone();
        if !fits(&page) && position > 0 && matches!(segments[position - 1], Segment::Action(_)) {
            // The line break between two actions is trimmed away again.
            page.break_line(indent);
            action.open = "{{-";
        }
        if fits(&page) {
            page.push(&Segment::Action(action).to_string());
        } else {
            page.action(&action, indent + 2);
        }
    }
    page.text
}

/// Text as an action that prints it, which can be broken anywhere.
fn as_action(segment: Segment) -> Segment {
    let Segment::Text(text) = segment else { return segment };
    let literal = Term::Word(crate::convert::template::scalar::double_quoted(&text));
    let pipe = Pipe(vec![vec![literal]]);
    Segment::Action(Action { open: "{{", lead: String::new(), pipe, close: "}}" })
}

#[derive(Default)]
struct Page {
    text: String,
    column: usize,
}

impl Page {
    fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.column += text.len();
    }

    fn break_line(&mut self, indent: usize) {
        self.text.push('\n');
        self.column = 0;
        self.push(&" ".repeat(indent));
    }

    fn has_room(&self, width: usize) -> bool {
        self.column + 1 + width + CLOSING <= WIDEST_LINE
    }

    /// Makes way for something of this width: with a space if it fits, or else with a new line.
    fn make_way(&mut self, width: usize, indent: usize) {
        if self.text.ends_with('(') {
            return;
        }
        if self.has_room(width) { self.push(" ") } else { self.break_line(indent) }
    }

    fn action(&mut self, action: &Action, indent: usize) {
        self.push(action.open);
        if !action.lead.is_empty() {
            self.push(&format!(" {}", action.lead));
        }
        self.pipe(&action.pipe, indent);
        self.push(&format!(" {}", action.close));
    }

    fn pipe(&mut self, pipe: &Pipe, indent: usize) {
        for (position, command) in pipe.0.iter().enumerate() {
            if position > 0 {
                self.make_way(command_text(command).len() + 2, indent);
                self.push("|");
            }
            self.command(command, indent);
        }
    }

    fn command(&mut self, command: &[Term], indent: usize) {
        let is_table =
            function_of(command) == "dict" && !self.has_room(command_text(command).len());
        for (position, term) in command.iter().enumerate() {
            let flat = term.to_string();
            let is_key = is_table && position % 2 == 1;
            let is_value = is_table && position > 0 && !is_key;
            let is_too_wide = flat.len() > room_at(indent);
            let parts = if is_too_wide { string_parts(&flat, room_at(indent)) } else { None };
            if let Some(parts) = parts {
                // Between two strings `print` puts no space.
                let is_alone = command.len() == 1;
                self.make_way("(print".len(), indent);
                self.push(if is_alone { "print" } else { "(print" });
                for part in parts {
                    self.break_line(indent);
                    self.push(&part);
                }
                self.push(if is_alone { "" } else { ")" });
                continue;
            }
            if is_key {
                self.break_line(indent);
            } else if is_value && is_too_wide {
                self.push(" ");
            } else {
                self.make_way(flat.len(), indent);
            }
            match term {
                Term::Group(inner, fields) if is_too_wide => {
                    self.push("(");
                    self.pipe(inner, (indent + 2).min(WIDEST_LINE));
                    self.push(&format!("){fields}"));
                }
                _ => self.push(&flat),
            }
        }
    }
}

fn room_at(indent: usize) -> usize {
    WIDEST_LINE.saturating_sub(indent + CLOSING).max(NARROWEST)
}

/// A string literal as several that are no wider than `room`. `None` for anything else.
fn string_parts(literal: &str, room: usize) -> Option<Vec<String>> {
    let quote = literal.chars().next().filter(|first| matches!(first, '"' | '`'))?;
    let mut rest = literal.get(1..literal.len() - 1)?;
    let mut parts = Vec::new();
    while !rest.is_empty() {
        let (part, after) = rest.split_at(cut(rest, quote, room - 2));
        parts.push(format!("{quote}{part}{quote}"));
        rest = after;
    }
    Some(parts)
}

/// Where to part a literal's text: after a space or a comma if there is one, and never in an escape.
fn cut(text: &str, quote: char, room: usize) -> usize {
    if text.len() <= room {
        return text.len();
    }
    let mut end = 0;
    let mut after_word = 0;
    for (at, character) in text.char_indices() {
        if at < end {
            continue;
        }
        let width = match character {
            '\\' if quote == '"' && text[at..].starts_with("\\u") => "\\u0000".len(),
            '\\' if quote == '"' => 2,
            _ => character.len_utf8(),
        };
        if at + width > room {
            break;
        }
        end = at + width;
        if matches!(character, ' ' | ',') || text[at..end] == *"\\n" {
            after_word = end;
        }
    }
    if after_word > room / 2 { after_word } else { end }
}
