//! Lays out YAML, with or without template actions.

use std::borrow::Cow;
use std::fmt::{Display, Write as _};

use super::comments::{Comments, Destination, commented};
use super::node::{Layout, Node, Piece};
use super::pipeline::Pipeline;
use super::readable::WIDEST_LINE;
use super::scalar::{self, escape_actions, inline, suits_block};
use crate::terraform::value::{Data, Value};

/// YAML reads a longer key only after `?`.
const LONGEST_KEY: usize = 1000;

/// A known map as a YAML file. Nulls are written.
pub fn plain_yaml(value: &Value) -> String {
    commented_yaml(value, &mut Comments::default())
}

/// [`plain_yaml`], with the comments whose fields it has. The others are left.
pub fn commented_yaml(value: &Value, comments: &mut Comments) -> String {
    let mut printer = Printer { output: Output::Plain, ..Printer::for_template() };
    printer.top_level(&commented(Node::Known(value.clone()), comments, Destination::ValuesFile));
    printer.finish()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Output {
    Plain,
    Template,
    /// YAML within a string of a template. A `#` comment would be part of that string.
    Embedded,
}

pub(super) struct Printer {
    text: String,
    output: Output,
    /// Whether the next entry follows a `- ` on the same line.
    continues_line: bool,
}

impl Printer {
    pub fn for_template() -> Self {
        /// Room for a small object.
        const ROOM: usize = 512;
        Self { text: String::with_capacity(ROOM), output: Output::Template, continues_line: false }
    }

    pub fn finish(self) -> String {
        self.text
    }

    fn indent(&mut self, indent: usize) {
        if !std::mem::take(&mut self.continues_line) {
            self.text.extend(std::iter::repeat_n(' ', indent));
        }
    }

    fn line(&mut self, indent: usize, content: impl Display) {
        self.indent(indent);
        let _ = writeln!(self.text, "{content}");
    }

    fn control(&mut self, indent: usize, action: impl Display) {
        self.line(indent, format_args!("{{{{- {action} }}}}"));
    }

    fn escaped<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.output == Output::Plain { Cow::Borrowed(text) } else { escape_actions(text) }
    }

    pub fn top_level(&mut self, node: &Node) {
        self.block(node, 0);
    }

    /// Blank lines at a document's end are trimmed, and `toYaml` may have put them there.
    pub fn document(&mut self, node: &Node, indent: usize) {
        self.block(node, indent);
        if may_end_in_lines(node) {
            self.line(indent, "# end");
        }
    }

    /// A node on lines of its own.
    fn block(&mut self, node: &Node, indent: usize) {
        match node {
            Node::Known(value) => self.known_block(value, indent),
            Node::Inline(action) => self.line(indent, action.action()),
            Node::Lines(action) if indent == 0 => self.line(0, action.action()),
            Node::Lines(action) => {
                self.control(indent, format_args!("{action} | nindent {indent}"))
            }
            Node::Collection(layout, pieces) => self.collection(*layout, pieces, indent),
            Node::Filled(pieces) => self.pieces(pieces, indent),
            Node::Embedded(inner) => {
                let outer = std::mem::replace(&mut self.output, Output::Embedded);
                self.document(inner, indent);
                self.output = outer;
            }
            Node::Commented { above, beside, node } => {
                let start = self.line_start();
                self.block(node, indent);
                self.comment_above(start, above.iter().chain(beside));
            }
        }
    }

    fn line_start(&self) -> usize {
        self.text.rfind('\n').map_or(0, |end| end + 1)
    }

    /// Before the line that begins at `start`.
    fn comment_above<'l>(&mut self, start: usize, lines: impl Iterator<Item = &'l String>) {
        let indent: String = self.text[start..].chars().take_while(|c| *c == ' ').collect();
        let mut comment = String::new();
        for line in lines {
            if self.output == Output::Embedded {
                comment.push_str(&scalar::template_comment(line, &indent));
            } else {
                let _ = writeln!(comment, "{indent}{}", self.escaped(&scalar::comment_line(line)));
            }
        }
        self.text.insert_str(start, &comment);
    }

    /// At the end of the line that begins at `start`, if it suits there, or else above it.
    fn comment_beside(&mut self, start: usize, text: &String) {
        let line = self.text[start..].lines().next().unwrap_or_default();
        let comment = format!(" {}", self.escaped(&scalar::comment_line(text)));
        let suits = self.output != Output::Embedded
            && !line.trim_start().starts_with(['#', '?'])
            && !line.trim_end_matches(['-', '+', '2']).ends_with('|')
            && line.len() + comment.len() <= WIDEST_LINE;
        if suits {
            self.text.insert_str(start + line.len(), &comment);
        } else {
            self.comment_above(start, std::iter::once(text));
        }
    }

    fn known_block(&mut self, value: &Value, indent: usize) {
        match value.data() {
            Data::Mapping(mapping) if !mapping.entries.is_empty() => {
                for (key, item) in &mapping.entries {
                    self.key(Some(&self.escaped(&inline(key))), indent);
                    self.known(item, indent, false);
                }
            }
            Data::Sequence(sequence) if !sequence.items.is_empty() => {
                for item in &sequence.items {
                    self.key(None, indent);
                    self.known(item, indent, true);
                }
            }
            _ => {
                self.indent(indent);
                self.known_scalar(value);
            }
        }
    }

    fn key(&mut self, key: Option<&str>, indent: usize) {
        match key {
            Some(key) if key.len() > LONGEST_KEY => {
                self.line(indent, format_args!("? {key}"));
                self.indent(indent);
            }
            _ => {
                self.indent(indent);
                self.text.push_str(key.unwrap_or_default());
            }
        }
        self.text.push(if key.is_some() { ':' } else { '-' });
    }

    /// What follows `key:` or `-`.
    fn known(&mut self, value: &Value, indent: usize, in_list: bool) {
        let has_entries = value.as_items().is_some_and(|items| !items.is_empty())
            || value.as_mapping().is_some_and(|m| !m.entries.is_empty());
        if has_entries {
            self.open(in_list);
            return self.known_block(value, indent + 2);
        }
        self.text.push(' ');
        match value.as_str() {
            Some(text) if suits_block(text) => self.block_scalar(text, indent),
            _ => self.known_scalar(value),
        }
    }

    fn open(&mut self, same_line: bool) {
        self.text.push(if same_line { ' ' } else { '\n' });
        self.continues_line = same_line;
    }

    fn known_scalar(&mut self, value: &Value) {
        let _ = match value.data() {
            Data::Bool(truth) => writeln!(self.text, "{truth}"),
            Data::Number(number) => writeln!(self.text, "{number}"),
            Data::String(text) => {
                let text = inline(text);
                let escaped = self.escaped(&text);
                self.text.extend([&*escaped, "\n"]);
                Ok(())
            }
            Data::Sequence(_) => writeln!(self.text, "[]"),
            Data::Mapping(_) => writeln!(self.text, "{{}}"),
            Data::Null(_) | Data::Unknown(_) => writeln!(self.text, "null"),
        };
    }

    fn block_scalar(&mut self, text: &str, indent: usize) {
        let body = text.strip_suffix('\n');
        // YAML would take the first line's own spaces for indentation.
        let is_indented = text.trim_start_matches('\n').starts_with(' ');
        self.text.push_str(if is_indented { "|2" } else { "|" });
        self.text.push_str(match body {
            None => "-\n",
            Some(body) if body.ends_with('\n') => "+\n",
            Some(_) => "\n",
        });
        let body = body.unwrap_or(text);
        for line in body.split('\n') {
            let line = self.escaped(line);
            self.line(if line.is_empty() { 0 } else { indent + 2 }, line);
        }
        // Helm trims white space at the end of a document, and before `{{-`.
        if self.output != Output::Plain && body.ends_with(char::is_whitespace) {
            self.line(indent, "# The white space above is part of the text.");
        }
    }

    fn collection(&mut self, layout: Layout, pieces: &[Piece], indent: usize) {
        let empty = if layout == Layout::Map { "{}" } else { "[]" };
        let if_empty = |printer: &mut Self, condition: &dyn Display| {
            printer.control(indent, condition);
            printer.line(indent, empty);
            printer.control(indent, "end");
        };
        if is_certain(pieces) {
            return self.pieces(pieces, indent);
        }
        // With no entry the key would be null, which is not the same as empty.
        match (pieces, any_entry(pieces)) {
            ([], _) => self.line(indent, empty),
            ([Piece::If(..) | Piece::Range { .. }], Some(_)) => {
                self.pieces(pieces, indent);
                let last_line = self.text.trim_end_matches('\n').rfind('\n').map_or(0, |at| at + 1);
                self.text.truncate(last_line);
                if_empty(self, &"else");
            }
            (_, Some(test)) => {
                self.pieces(pieces, indent);
                if_empty(self, &format_args!("if not {}", test.argument()));
            }
            (_, None) => {
                // An inner one has its own scope, since it stands under a condition.
                let flag = "$empty";
                self.control(indent, format_args!("{flag} := true"));
                self.flagged(pieces, indent, Some(flag));
                if_empty(self, &format_args!("if {flag}"));
            }
        }
    }

    pub fn pieces(&mut self, pieces: &[Piece], indent: usize) {
        self.flagged(pieces, indent, None);
    }

    /// `flag` is a template variable to clear when an entry is printed.
    fn flagged(&mut self, pieces: &[Piece], indent: usize, mut flag: Option<&str>) {
        if let Some(flag) = flag.take_if(|_| is_certain(pieces)) {
            self.control(indent, format_args!("{flag} = false"));
        }
        for piece in pieces {
            match piece {
                Piece::Entry(key, node) => self.entry(key.as_deref(), node, indent),
                Piece::Document(node) => {
                    self.line(0, "---");
                    self.document(node, 0);
                }
                Piece::If(condition, then, otherwise) => {
                    self.control(indent, format_args!("if {condition}"));
                    self.flagged(then, indent, flag);
                    let mut rest = otherwise.as_slice();
                    while let [Piece::If(condition, then, otherwise)] = rest {
                        self.control(indent, format_args!("else if {condition}"));
                        self.flagged(then, indent, flag);
                        rest = otherwise;
                    }
                    if !rest.is_empty() {
                        self.control(indent, "else");
                        self.flagged(rest, indent, flag);
                    }
                    self.control(indent, "end");
                }
                Piece::Range { header, body, .. } => {
                    self.control(indent, format_args!("range {header}"));
                    self.flagged(body, indent, flag);
                    self.control(indent, "end");
                }
                Piece::Included(include) => {
                    self.control(indent, format_args!("{include} | nindent {indent}"));
                }
                Piece::Spread(collection) => {
                    self.control(indent, format_args!("with {collection}"));
                    if let Some(flag) = flag {
                        self.control(indent, format_args!("{flag} = false"));
                    }
                    self.control(indent, format_args!("toYaml . | nindent {indent}"));
                    self.control(indent, "end");
                }
            }
        }
    }

    fn entry(&mut self, key: Option<&str>, node: &Node, indent: usize) {
        if let Node::Commented { above, beside, node } = node {
            let start = self.line_start();
            self.entry(key, node, indent);
            if let Some(text) = beside {
                self.comment_beside(start, text);
            }
            return self.comment_above(start, above.iter());
        }
        self.key(key, indent);
        match node {
            Node::Known(value) => return self.known(value, indent, key.is_none()),
            Node::Inline(action) => return self.line(0, format_args!(" {}", action.action())),
            Node::Collection(layout, pieces) if pieces.is_empty() => {
                return self.text.push_str(if *layout == Layout::Map { " {}\n" } else { " []\n" });
            }
            Node::Collection(layout, pieces) if key.is_none() => {
                // An entry that is always there can share the line of the `-`.
                let first = pieces.iter().position(|piece| matches!(piece, Piece::Entry(..)));
                if let Some(first) = first.filter(|first| *first == 0 || *layout == Layout::Map) {
                    self.open(true);
                    for part in [&pieces[first..=first], &pieces[..first], &pieces[first + 1..]] {
                        self.pieces(part, indent + 2);
                    }
                    return;
                }
                self.open(false);
            }
            Node::Embedded(_) => self.text.push_str(" |\n"),
            _ => self.open(false),
        }
        self.block(node, indent + 2);
    }
}

fn may_end_in_lines(node: &Node) -> bool {
    fn at_end_of(pieces: &[Piece]) -> bool {
        let last_certain = pieces.iter().rposition(|piece| is_certain(std::slice::from_ref(piece)));
        pieces[last_certain.unwrap_or(0)..].iter().any(|piece| match piece {
            Piece::Entry(_, node) | Piece::Document(node) => may_end_in_lines(node),
            Piece::If(_, then, otherwise) => at_end_of(then) || at_end_of(otherwise),
            Piece::Range { body, .. } => at_end_of(body),
            Piece::Spread(_) => true,
            Piece::Included(_) => false,
        })
    }
    match node {
        Node::Lines(_) => true,
        Node::Commented { node, .. } => may_end_in_lines(node),
        // In a list's item, an entry that is always there may have moved to the front.
        Node::Collection(_, pieces) | Node::Filled(pieces) => {
            at_end_of(pieces)
                || pieces.split_last().is_some_and(|(_, rest)| !is_certain(rest) && at_end_of(rest))
        }
        Node::Known(_) | Node::Inline(_) | Node::Embedded(_) => false,
    }
}

/// Whether the pieces give at least one entry, whatever the values.
fn is_certain(pieces: &[Piece]) -> bool {
    pieces.iter().any(|piece| match piece {
        Piece::Included(_) | Piece::Entry(..) | Piece::Document(_) => true,
        Piece::If(_, then, otherwise) => is_certain(then) && is_certain(otherwise),
        Piece::Range { .. } | Piece::Spread(_) => false,
    })
}

/// An expression that is true just when one of the pieces gives an entry.
pub(super) fn any_entry(pieces: &[Piece]) -> Option<Pipeline> {
    let mut tests: Vec<Pipeline> = pieces.iter().map(presence_test).collect::<Option<_>>()?;
    if tests.len() == 1 { tests.pop() } else { Some(Pipeline::call("or", tests)) }
}

/// An expression that is true just when the piece gives an entry.
pub(super) fn presence_test(piece: &Piece) -> Option<Pipeline> {
    match piece {
        Piece::If(condition, then, otherwise) if otherwise.is_empty() && is_certain(then) => {
            Some(condition.clone())
        }
        Piece::Range { collection, body, .. } if is_certain(body) => Some(collection.clone()),
        Piece::Spread(collection) => Some(collection.clone()),
        _ => None,
    }
}
