//! The comments of a block of HCL. The parser drops them, so they are read from between its spans.

use std::ops::Range;

use crate::base::diagnostic::Span;
use crate::base::sorted::Arrange;
use crate::convert::template::Comments;
use crate::terraform::config::Resource;
use crate::terraform::syntax::ast::{Attribute, Block, Body, Expr, ExprKind};

/// `text` is that of the block's file.
pub fn of_resource(resource: &Resource, text: &str) -> Comments {
    let whole = resource.span.range();
    let mut comments = Comments::default();
    let source = Source { text, whole: resource.span };
    if ["#", "//", "/*"].iter().any(|mark| source.part(whole.clone()).contains(mark)) {
        comments = source.body(&resource.body, resource.header.range().end..whole.end);
    }
    comments.above.splice(..0, lines_above(source.part(0..whole.start)));
    comments
}

/// The comment that ends a text, up to the first blank line.
fn lines_above(before: &str) -> Vec<String> {
    let before = before.trim_end_matches([' ', '\t']);
    let mut start = before.len();
    let mut is_within = false;
    for line in before.split_inclusive('\n').rev() {
        let content = line.trim_start_matches('\u{feff}').trim();
        let is_whole = content.starts_with('#') || content.starts_with("//");
        is_within |= !is_whole && content.ends_with("*/");
        if !is_whole && !is_within {
            break;
        }
        if is_within && content.contains("/*") {
            if !content.starts_with("/*") {
                break;
            }
            is_within = false;
        }
        start -= line.len();
    }
    let gap = Gap::read(&before[start..], Start::NewLine);
    gap.above
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    NewLine,
    AfterCode,
}

/// The comments between two pieces of code.
#[derive(Default)]
struct Gap {
    /// On the line of the first piece.
    beside: Option<String>,
    /// Those of code in the gap, such as `depends_on`.
    others: Vec<String>,
    /// Before the second piece.
    above: Vec<String>,
}

impl Gap {
    fn read(mut rest: &str, start: Start) -> Self {
        let mut gap = Self::default();
        let mut is_first_line = start == Start::AfterCode;
        let mut has_code = false;
        while let Some(first) = rest.chars().next() {
            let (lines, after) =
                if let Some(text) = rest.strip_prefix('#').or(rest.strip_prefix("//")) {
                    let (line, after) = text.split_at(text.find('\n').unwrap_or(text.len()));
                    (vec![tidy(line)], after)
                } else if let Some(text) = rest.strip_prefix("/*") {
                    let (inner, after) = text.split_once("*/").unwrap_or((text, ""));
                    let lines =
                        inner.trim().lines().map(|line| tidy(line.trim().trim_start_matches('*')));
                    (lines.collect(), after)
                } else if rest.starts_with("<<") {
                    break;
                } else {
                    rest = &rest[first.len_utf8()..];
                    if first == '"' {
                        rest = after_string(rest);
                    } else if first == '\n' {
                        is_first_line = false;
                        has_code = false;
                    } else if first.is_alphanumeric() {
                        has_code = true;
                        gap.others.append(&mut gap.above);
                    }
                    continue;
                };
            rest = after;
            match &lines[..] {
                _ if has_code => gap.others.extend(lines),
                [only] if is_first_line && gap.beside.is_none() => gap.beside = Some(only.clone()),
                _ => gap.above.extend(lines),
            }
        }
        gap
    }
}

fn after_string(text: &str) -> &str {
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => break,
            '\\' => _ = characters.next(),
            _ => {}
        }
    }
    characters.as_str()
}

fn tidy(line: &str) -> String {
    line.strip_prefix(' ').unwrap_or(line).trim_end().to_owned()
}

struct Source<'s> {
    text: &'s str,
    /// An override file's arguments lie outside it.
    whole: Span,
}

enum Part<'a> {
    Attribute(&'a Attribute),
    Block(&'a Block),
}

impl Source<'_> {
    fn part(&self, range: Range<usize>) -> &str {
        self.text.get(range).unwrap_or_default()
    }

    /// Gives each of the parts within a range the comments around it. The rest are the whole's.
    fn share(&self, within: Range<usize>, parts: &mut [(Span, Comments)]) -> Comments {
        let mut whole = Comments::default();
        let mut from = within.start;
        for position in 0..=parts.len() {
            let next = parts.get(position).map(|(span, _)| span.range());
            let to = next.as_ref().map_or(within.end, |next| next.start);
            let gap = Gap::read(self.part(from..to), Start::AfterCode);
            let before = if position == 0 { &mut whole } else { &mut parts[position - 1].1 };
            before.absorb(Comments { beside: gap.beside, ..Comments::default() });
            whole.above.extend(gap.others);
            match parts.get_mut(position) {
                Some((_, own)) => _ = own.above.splice(..0, gap.above),
                None => whole.above.extend(gap.above),
            }
            from = next.map_or(from, |next| next.end);
        }
        whole
    }

    fn body(&self, body: &Body, within: Range<usize>) -> Comments {
        let attributes = body.attributes.iter().map(|it| (it.span, Part::Attribute(it)));
        let blocks = body.blocks.iter().map(|it| (it.span, Part::Block(it)));
        let mut parts: Vec<_> =
            attributes.chain(blocks).filter(|(span, _)| span.file == self.whole.file).collect();
        parts.arrange_by_key(|(span, _)| *span);
        let read = |(span, part): &(Span, Part<'_>)| match part {
            Part::Attribute(attribute) => (*span, self.expression(&attribute.value)),
            Part::Block(block) => (*span, self.block(block)),
        };
        let mut found: Vec<_> = parts.iter().map(read).collect();
        let mut whole = self.share(within, &mut found);
        for ((_, part), (_, own)) in parts.iter().zip(found) {
            match part {
                Part::Attribute(attribute) => whole.field(&attribute.name).absorb(own),
                Part::Block(block) => {
                    let field = whole.field(block.kind_made());
                    field.is_block = true;
                    field.items.push(own);
                }
            }
        }
        whole.name =
            body.attribute("name").and_then(|name| name.value.as_text()).map(ToString::to_string);
        whole
    }

    fn block(&self, block: &Block) -> Comments {
        let mut own = self.body(&block.body, block.header.range().end..block.span.range().end);
        if &*block.kind == "dynamic" {
            for content in own.take_field("content").items {
                own.absorb(content);
            }
        }
        own
    }

    fn expression(&self, expression: &Expr) -> Comments {
        let within = expression.span.range();
        let each = |parts: &[Expr]| -> Vec<_> {
            parts.iter().map(|part| (part.span, self.expression(part))).collect()
        };
        match &expression.kind {
            ExprKind::Object(entries) => {
                let read =
                    |(key, value): &(Expr, Expr)| (key.span.to(value.span), self.expression(value));
                let mut found: Vec<_> = entries.iter().map(read).collect();
                let mut whole = self.share(within, &mut found);
                for ((key, value), (_, own)) in entries.iter().zip(found) {
                    let key = key.as_text().map_or(self.part(key.span.range()), |key| key);
                    if key == "name" {
                        whole.name = value.as_text().map(ToString::to_string);
                    }
                    whole.field(key).absorb(own);
                }
                whole
            }
            ExprKind::Tuple(items) => {
                let mut found = each(items);
                let whole = self.share(within, &mut found);
                for (item, (_, own)) in
                    items.iter().zip(&mut found).filter(|(_, it)| !it.1.is_empty())
                {
                    own.literal = item.as_text().map(ToString::to_string);
                }
                Comments { items: found.into_iter().map(|(_, own)| own).collect(), ..whole }
            }
            ExprKind::Call(call) => self.together(within, each(&call.arguments)),
            ExprKind::Conditional(parts) => self.together(within, each(&parts[..])),
            ExprKind::Parenthesized(inner) => self.expression(inner),
            ExprKind::For(each) if each.key.is_none() => {
                Comments { items: vec![self.expression(&each.value)], ..Comments::default() }
            }
            _ => Comments::default(),
        }
    }

    /// The arguments of `merge` and the like all describe its result.
    fn together(&self, within: Range<usize>, mut parts: Vec<(Span, Comments)>) -> Comments {
        let mut whole = self.share(within, &mut parts);
        for (_, own) in parts {
            whole.absorb(own);
        }
        whole
    }
}
