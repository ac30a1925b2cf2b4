//! The change to the Terraform as a diff that shows no secret.
//!
//! A literal anywhere can flow into a Secret, so there are no lines of context. In the changed
//! lines literals are masked wherever a block speaks of secrets or passes values on.

use std::fmt::Write as _;
use std::ops::Range;
use std::rc::Rc;

use crate::base::diagnostic::{Code, Exposure, FileId, SourceFile, Span};
use crate::base::files::path;
use crate::base::line_diff::{lines_of, replacements};
use crate::base::sorted::SortedSet;
use crate::commands::console;
use crate::commands::diff::review::coloured;
use crate::commands::handover::rewrite::{Rewrite, Rewritten};
use crate::commands::report::Quoter;
use crate::convert::Conversion;
use crate::project::Project;
use crate::terraform::syntax::parse_body;

pub fn of(project: &Project, conversion: &Conversion, rewrite: &Rewrite) -> String {
    let shown = |name: &str| console::shown(&path::join(&project.source, name));
    let mut text = String::new();
    for (to, from) in &rewrite.copies {
        let _ = writeln!(text, "Copy {} to {}", shown(from), shown(to));
    }
    let carriers = conversion.plan.blocks.iter().filter(|block| {
        block.templates.iter().any(|member| member.payload.content().holds_secret())
    });
    let carriers = carriers.map(|block| block.name().to_string()).collect();
    for (name, Rewritten { origin, old, new }) in
        rewrite.files.iter().filter(|(_, it)| it.old != it.new)
    {
        let title = |side: &str, name: &str, exists: bool| {
            if exists { format!("{side}/{}", shown(name)) } else { "/dev/null".to_owned() }
        };
        let _ = writeln!(
            text,
            "--- {}\n+++ {}",
            title("a", origin, old.is_some()),
            title("b", name, new.is_some())
        );
        let is_new = old.is_none();
        let [mut old, mut new] =
            [old, new].map(|it| Side::new(conversion, name, it.as_deref(), &carriers));
        let old_text = Rc::clone(&old.file.text);
        let new_text = Rc::clone(&new.file.text);
        for replacement in replacements(&lines_of(&old_text), &lines_of(&new_text)) {
            line(&mut text, &replacement.header());
            for at in replacement.old {
                line(&mut text, &format!("-{}", old.masked(at)));
            }
            for at in replacement.new {
                // No secret is ever written to a new file.
                let is_plain = is_new || is_own_line(new.plain(at));
                let shown = if is_plain { new.plain(at).to_owned() } else { new.masked(at) };
                line(&mut text, &format!("+{shown}"));
            }
        }
    }
    text
}

/// Whether a line of a unit's file is one that the handover writes, and holds nothing of the user's.
fn is_own_line(line: &str) -> bool {
    let words: Vec<&str> = line.split_whitespace().collect();
    match words[..] {
        ["#", "For", "tf2argo.tf.", ..]
        | ["tf2argo_unit", "=", "get_terragrunt_dir()"]
        | ["generate", "\"tf2argo_provider\"", "{"] => true,
        ["source", "=", source] => source.starts_with("\"./tf2argo-"),
        _ => false,
    }
}

fn line(text: &mut String, line: &str) {
    let _ = writeln!(text, "{}", coloured(line));
}

/// A file before or after the change.
struct Side<'a> {
    id: FileId,
    file: Rc<SourceFile>,
    lines: Vec<Range<usize>>,
    /// Each block with what stands above it, and whether to mask it whatever it says.
    blocks: Vec<(Range<usize>, bool)>,
    /// Where each `/*` and each `*/` stands.
    comment_openers: Vec<usize>,
    comment_closers: Vec<usize>,
    quoter: Quoter<'a>,
}

impl<'a> Side<'a> {
    fn new(
        conversion: &'a Conversion,
        name: &str,
        bytes: Option<&[u8]>,
        carriers: &SortedSet<String>,
    ) -> Self {
        let text = String::from_utf8_lossy(bytes.unwrap_or_default());
        let id = conversion.sources.add(name, (*text).into(), Exposure::Quotable);
        let mut start = 0;
        let blocks = parse_body(id, &text).0.blocks.into_iter().map(|block| {
            let passes_on = matches!(&*block.kind, "locals" | "module" | "provider")
                || (&*block.kind == "output" && name.contains('/'));
            let end = block.span.range().end;
            let end = text[end..].find('\n').map_or(text.len(), |at| end + at + 1);
            (
                std::mem::replace(&mut start, end)..end,
                passes_on || carriers.contains(&block.labels.join(".")),
            )
        });
        let blocks = blocks.collect();
        let mut start = 0;
        let lines = lines_of(&text).into_iter().map(|line| {
            start += line.len();
            start - line.len()..start
        });
        Self {
            id,
            file: conversion.sources.file(id),
            lines: lines.collect(),
            blocks,
            comment_openers: text.match_indices("/*").map(|(at, _)| at).collect(),
            comment_closers: text.match_indices("*/").map(|(at, _)| at).collect(),
            quoter: Quoter::new(&conversion.sources, &[]),
        }
    }

    fn plain(&self, line: usize) -> &str {
        self.file.text[self.lines[line].clone()].trim_end()
    }

    /// Whether a comment is open at the end of a range, which starts outside any.
    fn ends_in_comment(&self, range: Range<usize>) -> bool {
        let last_of = |places: &[usize]| {
            places[..places.partition_point(|at| *at < range.end)].last().copied()
        };
        let Some(opener) = last_of(&self.comment_openers).filter(|at| *at >= range.start) else {
            return false;
        };
        let outer = &self.file.text[range.start..opener];
        last_of(&self.comment_closers).is_none_or(|closer| closer < opener + 2)
            && outer.chars().last().is_none_or(char::is_whitespace)
    }

    fn masked(&mut self, line: usize) -> String {
        let range = self.lines[line].clone();
        if self.plain(line).is_empty() {
            return String::new();
        }
        let block =
            self.blocks.get(self.blocks.partition_point(|(block, _)| block.end <= range.start));
        let (start, is_delicate) =
            block.map_or((0, true), |(block, is_delicate)| (block.start, *is_delicate));
        if self.ends_in_comment(start..range.start) {
            return "***".to_owned();
        }
        let code = if is_delicate { Code::PossibleSecret } else { Code::Handover };
        let excerpt = self.quoter.excerpt(Span::new(self.id, range), code);
        excerpt.map_or("***".to_owned(), |excerpt| excerpt.text)
    }
}
