//! Respells text that Go's readers accept and YAML 1.2 does not, without changing its meaning.
//!
//! Go lets the later lines of a quoted scalar or of `[...]` and `{...}` start in any column, and
//! lets a comment follow them with no space between. It also reads `"\'"`, `[-]` and `*a: b`.

/// Lines keep their numbers.
pub(super) fn respell(text: &str) -> Option<String> {
    let mut scanner = Scanner { rest: text, out: Vec::new(), column: 0, parent: None };
    // Padding multiplies lines by columns.
    let room = text.len() * 4 + (1 << 20);
    while !scanner.rest.is_empty() {
        scanner.line(room)?;
    }
    String::from_utf8(scanner.out).ok()
}

struct Scanner<'a> {
    rest: &'a str,
    out: Vec<u8>,
    column: usize,
    /// The column of the latest key or dash.
    parent: Option<usize>,
}

impl Scanner<'_> {
    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    fn take(&mut self) -> Option<char> {
        let next = self.peek()?;
        let (taken, rest) = self.rest.split_at(next.len_utf8());
        self.out.extend(taken.bytes());
        self.rest = rest;
        self.column = if next == '\n' { 0 } else { self.column + 1 };
        Some(next)
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) {
        while self.peek().is_some_and(&wanted) {
            self.take();
        }
    }

    fn finish_line(&mut self) {
        self.take_while(|c| c != '\n');
        self.take();
    }

    fn at_indicator(&self, indicator: &str) -> bool {
        let after = self.rest.strip_prefix(indicator);
        after.is_some_and(|after| after.chars().next().is_none_or(char::is_whitespace))
    }

    /// Takes one line, and the lines that continue a value which starts on it.
    fn line(&mut self, room: usize) -> Option<()> {
        if self.at_indicator("---") {
            self.take_while(|c| c == '-');
            self.parent = None;
        }
        let mut node = None;
        loop {
            self.take_while(|c| matches!(c, ' ' | '\t' | '\r'));
            if ["-", "?", ":"].iter().any(|indicator| self.at_indicator(indicator)) {
                self.parent = node.take().or(Some(self.column));
                self.take();
                continue;
            }
            node.get_or_insert(self.column);
            match self.peek() {
                None | Some('\n' | '#') => {
                    self.finish_line();
                    return Some(());
                }
                Some('&' | '!') => self.take_while(|c| !c.is_whitespace()),
                Some('*') => {
                    self.take_while(|c| !c.is_whitespace() && c != ':');
                    self.out.push(b' ');
                }
                Some('"' | '\'' | '[' | '{') => self.flow(room)?,
                Some('|' | '>') => {
                    // Go lets this stand below its key, in the same column.
                    self.out.push(b' ');
                    break;
                }
                Some(_) => {
                    while !self.at_indicator(":") && !self.rest.starts_with(" #") {
                        if self.peek().is_none_or(|c| c == '\n') {
                            break;
                        }
                        self.take();
                    }
                    if !self.at_indicator(":") {
                        break;
                    }
                }
            }
        }
        self.finish_line();
        while !self.rest.is_empty() && self.continues_scalar() {
            self.finish_line();
        }
        Some(())
    }

    fn continues_scalar(&self) -> bool {
        let content = self.rest.trim_start_matches(' ');
        let indent = self.rest.len() - content.len();
        content.starts_with(['\r', '\n']) || indent > self.parent.unwrap_or(0)
    }

    /// Takes a quoted scalar or a flow collection.
    fn flow(&mut self, room: usize) -> Option<()> {
        let (mut depth, mut quote, mut in_plain) = (0_usize, None, false);
        let mut previous = ' ';
        loop {
            if self.peek() == Some('#')
                && quote.is_none()
                && (!in_plain || previous.is_whitespace())
            {
                self.out.push(b' ');
                self.take_while(|c| c != '\n');
            }
            let ends_key = self.at_indicator(":");
            let Some(next) = self.take() else { return Some(()) };
            match (quote, next) {
                (_, '\n') if self.at_indicator("---") || self.out.len() > room => return None,
                (_, '\n') => {
                    self.out.extend(std::iter::repeat_n(b' ', self.parent.unwrap_or(0) + 2));
                }
                (Some('"'), '\\') if self.peek() == Some('\'') => drop(self.out.pop()),
                (None, '-') if !in_plain && self.rest.starts_with([',', ']', '}']) => {
                    self.out.pop();
                    self.out.extend(b"'-'");
                }
                (Some('"'), '\\') if self.peek() != Some('\n') => drop(self.take()),
                (Some('\''), '\'') if self.peek() == Some('\'') => drop(self.take()),
                (Some(open), _) => quote = (next != open).then_some(open),
                (None, '"' | '\'') if !in_plain => quote = Some(next),
                (None, '[' | '{') => (depth, in_plain) = (depth + 1, false),
                (None, ']' | '}') => (depth, in_plain) = (depth.saturating_sub(1), false),
                (None, ',') => in_plain = false,
                (None, ':') => in_plain &= !ends_key,
                (None, _) => in_plain |= !next.is_whitespace(),
            }
            previous = next;
            if depth == 0 && quote.is_none() {
                if self.peek() == Some('#') {
                    self.out.push(b' ');
                }
                return Some(());
            }
        }
    }
}
