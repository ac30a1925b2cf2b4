//! Reads back the part of Go's template language that this tool writes. No action spans lines yet.

use std::fmt;

/// Commands with `|` between them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Pipe(pub Vec<Vec<Term>>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Term {
    /// A function, a field, a variable or a literal.
    Word(String),
    /// A pipe in parentheses, and any fields that are taken from it.
    Group(Pipe, String),
}

#[derive(Debug, Clone)]
pub(super) struct Action {
    /// `{{` or `{{-`.
    pub open: &'static str,
    /// What stands before the pipe, such as `else if` or `range $key, $value :=`.
    pub lead: String,
    pub pipe: Pipe,
    /// `}}` or `-}}`.
    pub close: &'static str,
}

#[derive(Debug, Clone)]
pub(super) enum Segment {
    Text(String),
    Action(Action),
}

const KEYWORDS: [&str; 6] = ["if", "else", "end", "range", "with", "define"];

/// `None` if the line holds a comment, or anything else that is best left alone.
pub(super) fn parse_line(line: &str) -> Option<Vec<Segment>> {
    let mut segments = Vec::new();
    let mut rest = line;
    while let Some((text, after)) = rest.split_once("{{") {
        if !text.is_empty() {
            segments.push(Segment::Text(text.to_owned()));
        }
        rest = after;
        segments.push(Segment::Action(action(&mut rest)?));
    }
    if !rest.is_empty() {
        segments.push(Segment::Text(rest.to_owned()));
    }
    Some(segments)
}

fn action(rest: &mut &str) -> Option<Action> {
    let open = if take(rest, "- ") { "{{-" } else { "{{" };
    if rest.trim_start().starts_with("/*") {
        return None;
    }
    let mut pipe = pipe(rest)?;
    let close = ["-}}", "}}"].into_iter().find(|close| take(rest, close))?;
    let first = pipe.0.first_mut()?;
    let is_one_of = |term: &Term, words: &[&str]| term.word().is_some_and(|it| words.contains(&it));
    let count = match first.iter().position(|term| is_one_of(term, &[":=", "="])) {
        Some(assignment) => assignment + 1,
        None => first.iter().take_while(|term| is_one_of(term, &KEYWORDS)).count(),
    };
    let lead: Vec<String> = first.drain(..count).map(|term| term.to_string()).collect();
    Some(Action { open, lead: lead.join(" "), pipe, close })
}

fn take(rest: &mut &str, start: &str) -> bool {
    let Some(after) = rest.strip_prefix(start) else { return false };
    *rest = after;
    true
}

/// Reads up to a closing parenthesis or the action's end.
fn pipe(rest: &mut &str) -> Option<Pipe> {
    let mut commands = Vec::new();
    let mut terms = Vec::new();
    loop {
        *rest = rest.trim_start_matches(' ');
        if [")", "}}", "-}}"].iter().any(|end| rest.starts_with(end)) {
            commands.push(terms);
            return Some(Pipe(commands));
        }
        if take(rest, "|") {
            commands.push(std::mem::take(&mut terms));
        } else if take(rest, "(") {
            let inner = pipe(rest)?;
            take(rest, ")").then_some(())?;
            let fields = if rest.starts_with('.') { word(rest)? } else { String::new() };
            // `and (and a b) c` is `and a b c`.
            match &inner.0[..] {
                [only]
                    if fields.is_empty()
                        && matches!(function_of(only), "and" | "or")
                        && commands.is_empty()
                        && calls(&terms, function_of(only)) =>
                {
                    terms.extend_from_slice(&only[1..]);
                }
                _ => terms.push(Term::Group(inner, fields)),
            }
        } else {
            terms.push(Term::Word(word(rest)?));
        }
    }
}

/// Whether a command, perhaps after `if`, calls this function.
fn calls(command: &[Term], function: &str) -> bool {
    let mut words = command.iter().map(Term::word);
    words.find(|word| !word.is_some_and(|word| KEYWORDS.contains(&word))) == Some(Some(function))
}

fn word(rest: &mut &str) -> Option<String> {
    let length = match rest.chars().next()? {
        '`' => rest[1..].find('`')? + 2,
        '"' => quoted_length(rest)?,
        _ => rest.find([' ', ')', '}']).filter(|length| *length > 0)?,
    };
    let (word, after) = rest.split_at(length);
    *rest = after;
    Some(word.to_owned())
}

fn quoted_length(text: &str) -> Option<usize> {
    let mut characters = text.char_indices().skip(1);
    loop {
        match characters.next()? {
            (at, '"') => return Some(at + 1),
            (_, '\\') => _ = characters.next(),
            _ => {}
        }
    }
}

impl Term {
    pub fn word(&self) -> Option<&str> {
        match self {
            Self::Word(word) => Some(word),
            Self::Group(..) => None,
        }
    }
}

/// The function that a command calls.
pub(super) fn function_of(command: &[Term]) -> &str {
    command.first().and_then(Term::word).unwrap_or_default()
}

pub(super) fn command_text(command: &[Term]) -> String {
    command.iter().map(Term::to_string).collect::<Vec<_>>().join(" ")
}

pub(super) fn pipe_text(commands: &[Vec<Term>]) -> String {
    commands.iter().map(|command| command_text(command)).collect::<Vec<_>>().join(" | ")
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(word) => f.write_str(word),
            Self::Group(pipe, fields) => write!(f, "({}){fields}", pipe_text(&pipe.0)),
        }
    }
}

impl fmt::Display for Segment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Action(Action { open, lead, pipe, close }) => {
                let pipe = pipe_text(&pipe.0);
                let space = if lead.is_empty() || pipe.is_empty() { "" } else { " " };
                write!(f, "{open} {lead}{space}{pipe} {close}")
            }
        }
    }
}
