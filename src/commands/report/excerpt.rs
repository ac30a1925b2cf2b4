//! Quotes a line of source, with its literals masked wherever a secret could be among them.

use std::cell::OnceCell;
use std::ops::Range;

use crate::base::diagnostic::{Code, Exposure, FileId, Sources, Span};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::plan::Block;
use crate::convert::secrets::speaks_of_secrets;
use crate::terraform::syntax::parse_body;

const MASK: &str = "***";
/// A longer line is generated text, which says nothing and is slow to show.
const LONGEST_LINE: usize = 2_000;

/// One line of source that is safe to show.
#[derive(Debug)]
pub struct Excerpt {
    pub text: String,
    pub marked: Range<usize>,
}

#[derive(Debug)]
pub struct Quoter<'a> {
    sources: &'a Sources,
    blocks: &'a [Block],
    /// Where each top-level block of a file starts and ends, and the file too.
    bounds: SortedMap<FileId, Vec<usize>>,
    /// By where each starts. A preview quotes every line of a block, which may have thousands.
    regions: SortedMap<(FileId, usize), Region>,
    makes_a_secret: OnceCell<bool>,
}

#[derive(Debug)]
struct Region {
    speaks_of_secrets: bool,
    /// The start of each line that is within a heredoc.
    in_heredoc: SortedSet<usize>,
}

impl<'a> Quoter<'a> {
    pub fn new(sources: &'a Sources, blocks: &'a [Block]) -> Self {
        Self {
            sources,
            blocks,
            bounds: SortedMap::new(),
            regions: SortedMap::new(),
            makes_a_secret: OnceCell::new(),
        }
    }

    pub fn excerpt(&mut self, span: Span, code: Code) -> Option<Excerpt> {
        let file = self.sources.file(span.file);
        let text = &*file.text;
        let marked = span.range();
        if file.exposure == Exposure::Confidential || !text.is_char_boundary(marked.start) {
            return None;
        }
        let start = text[..marked.start].rfind('\n').map_or(0, |at| at + 1);
        let line = text[start..].lines().next().filter(|line| line.len() <= LONGEST_LINE)?;
        let within = |at: usize| line.floor_char_boundary(at.saturating_sub(start));
        let excerpt =
            Excerpt { text: line.into(), marked: within(marked.start)..within(marked.end) };

        let is_code = [".tf", ".tofu"].iter().any(|ending| file.path.ends_with(ending));
        let region = if is_code { self.region(text, span) } else { 0..text.len() };
        let around = &text[region.clone()];
        let known = self.regions.entry((span.file, region.start)).or_insert_with(|| Region {
            speaks_of_secrets: speaks_of_secrets(around),
            in_heredoc: lines_in_heredocs(around, region.start),
        });
        let is_in_heredoc = known.in_heredoc.contains(&start);
        let is_spoken_of = known.speaks_of_secrets || speaks_of_secrets(line);
        // A local, a variable or a template can feed a Secret under any name.
        let may_feed_one = !around.starts_with("resource")
            && *self.makes_a_secret.get_or_init(|| self.find_a_secret());
        // The module may declare the argument sensitive.
        let is_argument = around.starts_with("module") && code == Code::InvalidVariable;
        let is_delicate =
            code == Code::PossibleSecret || is_spoken_of || may_feed_one || is_argument;
        if !is_delicate {
            return Some(excerpt);
        }
        let mut hidden = if !is_code || is_in_heredoc {
            hidden_in(line, vec![Within::Text])
        } else if line.trim_end().ends_with('{') && !line.contains(['=', ':', '(', '#']) {
            // A block's labels are no secret.
            return Some(excerpt);
        } else {
            hidden_in(line, vec![Within::Code])
        };
        if code == Code::Syntax || line.trim_start().starts_with("default ") {
            // With a stray quote, or as a key, what reads as code may be the secret.
            let from = match line.find(['=', '"']) {
                Some(at) if is_code => at + 1,
                _ => 0,
            };
            let from = line.len() - line[from..].trim_start().len();
            hidden[from..].fill(true);
        }
        Some(masked(&excerpt, &hidden))
    }

    fn find_a_secret(&self) -> bool {
        let signs = ["kubernetes_secret", "\"Secret\"", "kind: Secret", "set_sensitive"];
        let files: SortedSet<_> = self.blocks.iter().map(|block| block.header.file).collect();
        let mut files = files.into_iter().map(|file| self.sources.file(file));
        files.any(|file| signs.iter().any(|sign| file.text.contains(sign)))
    }

    /// The top-level block around a span, or the text between two, where a broken one lies.
    fn region(&mut self, text: &str, span: Span) -> Range<usize> {
        let bounds = self.bounds.entry(span.file).or_insert_with(|| {
            let (body, errors) = parse_body(span.file, text);
            // After a syntax error the blocks' edges cannot be trusted.
            if !errors.is_empty() {
                return vec![0, text.len()];
            }
            let edges =
                body.blocks.iter().map(|it| it.span.range()).flat_map(|it| [it.start, it.end]);
            [0].into_iter().chain(edges).chain([text.len()]).collect()
        });
        let next = bounds.partition_point(|at| *at <= span.range().start).min(bounds.len() - 1);
        bounds[next - 1]..bounds[next]
    }
}

/// Where those lines start, in a file in which `text` starts at `offset`.
fn lines_in_heredocs(text: &str, mut offset: usize) -> SortedSet<usize> {
    let mut open: Vec<&str> = Vec::new();
    let mut starts = SortedSet::new();
    for line in text.split_inclusive('\n') {
        offset += line.len();
        let line = line.trim();
        if open.last() == Some(&line) {
            open.pop();
        } else if let Some((_, marker)) = line.rsplit_once("<<") {
            open.extend(
                Some(marker.trim_start_matches('-'))
                    .filter(|it| crate::terraform::syntax::is_name(it)),
            );
        }
        if !open.is_empty() {
            starts.insert(offset);
        }
    }
    starts
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Within {
    Code,
    String,
    /// A heredoc, a template or a comment.
    Text,
}

/// For each byte of a line, whether it is part of a literal or a comment.
fn hidden_in(line: &str, mut open: Vec<Within>) -> Vec<bool> {
    let bytes = line.as_bytes();
    let mut hidden = vec![false; bytes.len()];
    let mut at = line.len() - line.trim_start().len();
    while at < bytes.len() {
        let within = open.last().copied().unwrap_or(Within::Text);
        let (length, is_hidden) = match (within, &bytes[at..]) {
            (Within::Code, [b'#', ..] | [b'/', b'/' | b'*', ..]) => (bytes.len() - at, true),
            (Within::Code, [opener @ (b'"' | b'{'), ..]) => {
                open.push(if *opener == b'"' { Within::String } else { Within::Code });
                (1, false)
            }
            (Within::Code, [b'}', ..]) if open.len() > 1 => (1, open.pop().is_none()),
            (Within::Code, [b'0'..=b'9', ..]) => {
                let in_name =
                    |before: &u8| before.is_ascii_alphanumeric() || b"_-[".contains(before);
                (1, at == 0 || hidden[at - 1] || !in_name(&bytes[at - 1]))
            }
            (Within::Code, _) => (1, false),
            (Within::String, [b'\\', _, ..]) => (2, true),
            (Within::String, [b'"', ..]) => (1, open.pop().is_none()),
            (_, [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..]) => (3, true),
            (_, [b'$' | b'%', b'{', ..]) => {
                open.push(Within::Code);
                (2, false)
            }
            _ => (1, true),
        };
        hidden[at..at + length].fill(is_hidden);
        at += length;
    }
    hidden
}

/// Each hidden run becomes one mask, so that its length does not show either.
fn masked(excerpt: &Excerpt, hidden: &[bool]) -> Excerpt {
    let mut text = String::new();
    let mut marked = None::<Range<usize>>;
    for (at, c) in excerpt.text.char_indices() {
        let mut start = text.len();
        match (hidden[at], at > 0 && hidden[at - 1]) {
            (false, _) => text.push(c),
            (true, false) => text.push_str(MASK),
            (true, true) => start -= MASK.len(),
        }
        if at == excerpt.marked.start || excerpt.marked.contains(&at) {
            marked.get_or_insert(start..start).end = text.len();
        }
    }
    Excerpt { marked: marked.unwrap_or(text.len()..text.len()), text }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The diagnostic points at `here`.
    fn check(path: &str, source: &str, code: Code, expected: &str) {
        let sources = Sources::default();
        let file = sources.add(path, source.into(), Exposure::Quotable);
        let at = source.find("here").unwrap();
        let excerpt = Quoter::new(&sources, &[]).excerpt(Span::new(file, at..at + 4), code);
        assert_eq!(excerpt.unwrap().text.trim(), expected);
    }

    fn check_block(header: &str, body: &str, expected: &str) {
        let source = format!("locals {{\n token = 1\n}}\n{header} {{\n{body}\n}}\n");
        check("main.tf", &source, Code::Evaluation, expected);
    }

    #[test]
    fn a_plain_line_is_whole() {
        check_block("locals", r#"a = "b${here}""#, r#"a = "b${here}""#);
    }

    #[test]
    fn a_secrets_block_is_masked() {
        let secret = r#"resource "kubernetes_secret_v1" "a""#;
        check_block(secret, r#"a = "é\"b${here("c")}d" # e"#, r#"a = "***${here("***")}***" ***"#);
        check_block(secret, "a = [here, 1234, v1[0]]", "a = [here, ***, v1[0]]");
        check_block(secret, "a = <<-E\n k: abc ${here} $${x}\nE", "***${here}***");
        check_block(r#"resource "a" "b""#, "kind = \"Secret\"\na = \"here\"", r#"a = "***""#);
    }

    #[test]
    fn names_and_marks_mask() {
        check_block(r#"variable "db_password""#, r#"default = "here""#, "default = ***");
        check_block(r#"variable "a""#, "default = \"here\"\nsensitive = true", "default = ***");
        check_block("locals", r#"a = "pg://me:here@db""#, r#"a = "***""#);
        check("a.tf", r#"locals { a = "here" }"#, Code::PossibleSecret, r#"locals { a = "***" }"#);
    }

    #[test]
    fn a_template_of_a_secret_is_masked() {
        check("a.tftpl", "kind: Secret\ndata:\n  a: b${here}", Code::Evaluation, "***${here}");
    }

    #[test]
    fn a_stray_quote_shows_nothing() {
        check("a.tf", "locals {\n password = \"a\"here\"\n}", Code::Syntax, "password = ***");
    }
}
