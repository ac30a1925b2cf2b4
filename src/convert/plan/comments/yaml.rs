//! The comments of YAML text. It may be a template that no parser would take, so this goes by
//! indentation alone. At worst a comment stands at the wrong field.

use crate::convert::template::Comments;

/// The key or list item that a line is within, with its column.
struct Open {
    column: usize,
    /// `None` for an item.
    key: Option<String>,
    comments: Comments,
}

/// Deeper lines share the comments of the field around them.
const DEEPEST: usize = 100;

pub fn of_text(text: &str) -> Comments {
    let mut reader = Reader::default();
    if text.contains('#') {
        for line in text.trim_start_matches('\u{feff}').lines() {
            reader.line(line);
        }
    }
    reader.finish()
}

#[derive(Default)]
struct Reader {
    whole: Comments,
    open: Vec<Open>,
    /// For the next field.
    pending: Vec<String>,
    /// Within a `|` or `>` scalar, the column of its key.
    scalar_within: Option<usize>,
    /// Within a quoted scalar, its quote.
    quote: Option<char>,
    documents: usize,
}

impl Reader {
    fn line(&mut self, line: &str) {
        let mut rest = line.trim_start_matches(' ');
        let mut column = line.len() - rest.len();
        if rest.trim().is_empty()
            || rest.starts_with("%{")
            || self.scalar_within.is_some_and(|key| column > key)
        {
            return;
        }
        self.scalar_within = None;
        if self.quote.is_some() {
            self.split_comment(rest);
            return;
        }
        if line.starts_with("---") && !self.open.is_empty() {
            // Nothing of a second document is used.
            self.documents += 1;
        }
        if self.documents > 0 {
            return;
        }
        let (content, comment) = self.split_comment(rest);
        rest = content.trim_end();
        if rest.is_empty() || rest == "---" {
            self.pending.extend(comment);
            return;
        }
        while let Some(after) =
            rest.strip_prefix('-').filter(|after| after.is_empty() || after.starts_with(' '))
        {
            self.enter(column, None);
            let item = after.trim_start();
            column += rest.len() - item.len();
            rest = item;
        }
        let entry = rest.split_once(": ").or(rest.strip_suffix(':').map(|key| (key, "")));
        if let Some((key, value)) = entry
            && !rest.starts_with(['{', '['])
        {
            let unquoted = |text: &str| text.trim().trim_matches(['"', '\'']).to_owned();
            self.close(column, Some(key));
            if key == "name"
                && let Some(item) = self.open.last_mut()
            {
                item.comments.name = Some(unquoted(value));
            }
            self.enter(column, Some(unquoted(key)));
            rest = value.trim_start();
        }
        let Some(open) = self.open.last_mut() else { return self.pending.extend(comment) };
        let indicator = rest.rsplit(' ').next().unwrap_or_default();
        if indicator.starts_with(['|', '>']) && indicator.len() <= 3 {
            self.scalar_within = Some(open.column);
        }
        open.comments.absorb(Comments { beside: comment, ..Comments::default() });
    }

    /// A line's content, and its comment without the `#`.
    fn split_comment<'l>(&mut self, line: &'l str) -> (&'l str, Option<String>) {
        let mut previous = ' ';
        let mut is_escaped = false;
        for (at, character) in line.char_indices() {
            let starts_scalar = || {
                let before = line[..at].trim_end();
                before.is_empty() || before.ends_with([':', '-', '[', '{', ',', '\''])
            };
            match (self.quote, character) {
                (Some(_), _) if is_escaped => is_escaped = false,
                (Some('"'), '\\') => is_escaped = true,
                (Some(quote), _) if character == quote => self.quote = None,
                (None, '"' | '\'') if starts_scalar() => self.quote = Some(character),
                (None, '#') if matches!(previous, ' ' | '\t') => {
                    let text = &line[at + 1..];
                    let text = text.strip_prefix(' ').unwrap_or(text).trim_end();
                    return (&line[..at], Some(text.to_owned()));
                }
                _ => {}
            }
            previous = character;
        }
        (line, None)
    }

    fn enter(&mut self, column: usize, key: Option<String>) {
        self.close(column, key.as_deref());
        if self.open.len() < DEEPEST {
            let comments =
                Comments { above: std::mem::take(&mut self.pending), ..Comments::default() };
            self.open.push(Open { column, key, comments });
        }
    }

    /// Ends what a key or an item in this column is not within. An item may stand below its key.
    fn close(&mut self, column: usize, key: Option<&str>) {
        let has_ended = |open: &mut Open| {
            open.column > column || (open.column == column && (key.is_some() || open.key.is_none()))
        };
        while let Some(ended) = self.open.pop_if(has_ended) {
            let around = self.open.last_mut().map_or(&mut self.whole, |open| &mut open.comments);
            match ended.key {
                None => around.items.push(ended.comments),
                Some(_) if ended.comments.is_empty() => {}
                Some(key) => around.field(&key).absorb(ended.comments),
            }
        }
    }

    fn finish(mut self) -> Comments {
        self.close(0, Some(""));
        self.whole.above.append(&mut self.pending);
        self.whole
    }
}
