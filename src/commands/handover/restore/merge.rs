//! Takes what a handover did back out of one file, and keeps everything else that has happened.
//!
//! `git revert` would also revert whatever shares the handover's commit, and it conflicts with any
//! edit next to a block that left. So this works on whole blocks, and knows which are concerned.

use std::ops::Range;

use crate::base::line_diff::{Replacement, lines_of, replacements};
use crate::base::sorted::{SortedMap, SortedSet};
use crate::commands::handover::rewrite::COPIES;
use crate::commands::handover::rewrite::removal::without_blocks;
use crate::commands::handover::rewrite::text::{Edit, edited, with_comments};
use crate::terraform::syntax::ast::{Block, Body};
use crate::terraform::syntax::parse_lone_body;

/// The names by which code refers to what was handed over: `TYPE.LABEL`, and `module.CALL` for each
/// call on the way there.
pub struct Moved(SortedSet<String>);

impl Moved {
    pub fn of(addresses: impl IntoIterator<Item = String>) -> Self {
        let mut names = SortedSet::new();
        for address in addresses {
            let parts: Vec<&str> = address.split('.').collect();
            names.extend(parts.chunks(2).map(|pair| pair.join(".")));
        }
        Self(names)
    }

    pub fn is_named_in(&self, text: &str) -> bool {
        let is_boundary = |c: char| !c.is_alphanumeric() && !"_-.".contains(c);
        text.split(is_boundary).any(|traversal| {
            let parts: Vec<&str> = traversal.split('.').collect();
            parts.windows(2).any(|pair| pair[0] != "module" && self.0.contains(&pair.join(".")))
        })
    }

    /// JSON names a block by two keys.
    pub fn may_be_declared_in(&self, json: &str) -> bool {
        self.0.iter().any(|name| name.split('.').all(|part| json.contains(&format!("\"{part}\""))))
    }

    fn is_called_in(&self, text: &str) -> bool {
        self.0.iter().any(|name| name.starts_with("module.") && text.contains(name))
    }

    fn is_declared_by(&self, block: &Block) -> bool {
        match &*block.kind {
            "resource" => self.0.contains(&block.labels.join(".")),
            "module" => self.0.contains(&format!("module.{}", block.labels.join("."))),
            _ => false,
        }
    }
}

/// One file at three moments. It is empty where it does not exist.
#[derive(Clone, Copy)]
pub struct Versions<'a> {
    pub before: &'a str,
    pub after: &'a str,
    pub now: &'a str,
}

/// `None` if a version does not parse.
pub fn taken_back(versions: Versions<'_>, moved: &Moved) -> Option<String> {
    let before = File::parse(versions.before)?;
    let after = File::parse(versions.after)?;
    let now = File::parse(versions.now)?;

    let mut edits = Vec::new();
    // Where the next block that comes back goes.
    let mut anchor = None;
    for piece in &before.pieces {
        let old = before.text_of(piece);
        if let Some(present) = now.find(&piece.key) {
            anchor = Some(present.range.end);
            if let Some(written) = after.find(&piece.key) {
                let versions = Versions {
                    before: old,
                    after: after.text_of(written),
                    now: now.text_of(present),
                };
                let text = lines_taken_back(versions, &|old, new| is_mending(old, new, moved));
                edits.push(Edit::new(present.range.clone(), text));
            }
        } else if after.find(&piece.key).is_none()
            && piece.block.is_some_and(|at| moved.is_declared_by(&before.body.blocks[at]))
        {
            edits.push(now.insertion(anchor, old));
        }
    }
    let text = edited(now.text, 0..now.text.len(), edits);

    let is_added = |key: &str| {
        before.find(key).is_none()
            && after.find(key).is_some_and(|it| is_ours(after.text_of(it), moved))
    };
    let text = File::parse(&text)?.without(&is_added);
    let text = text.replace(crate::commands::handover::rewrite::EMPTY_MODULE, "");
    let lines = |text: &str| -> Vec<String> {
        text.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned).collect()
    };
    Some(if lines(&text) == lines(versions.before) { versions.before.to_owned() } else { text })
}

/// Whether a handover wrote this block. The helm provider that it may have added is not among them,
/// since Terraform needs that to remove the bootstrap.
fn is_ours(block: &str, moved: &Moved) -> bool {
    let mut code = block.lines().map(str::trim_start).filter(|line| !line.starts_with('#'));
    let header = code.next().unwrap_or_default();
    match header.split_whitespace().next() {
        Some("removed") => moved.is_named_in(block),
        Some("locals") => code.next().is_some_and(|line| line.starts_with("tf2argo_")),
        _ => header.contains("\"tf2argo"),
    }
}

/// Whether a handover turned some lines into others.
fn is_mending(old: &str, new: &str, moved: &Moved) -> bool {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    moved.is_named_in(old)
        || (moved.is_called_in(old) && !moved.is_called_in(new))
        || (new.contains(COPIES) && !old.contains(COPIES))
        || (old.trim_start().starts_with("version") && new.trim().is_empty())
        || words(old) == words(new)
}

/// Takes back each change from `before` to `after` that is wanted, unless its lines have been
/// changed again since.
pub fn lines_taken_back(versions: Versions<'_>, is_wanted: &dyn Fn(&str, &str) -> bool) -> String {
    if versions.before == versions.after || versions.before == versions.now {
        return versions.now.to_owned();
    }
    let before = lines_of(versions.before);
    let after = lines_of(versions.after);
    let mut now = lines_of(versions.now);
    let places = untouched_lines(&after, &now);
    for (old, new) in changed_lines(&before, &after).into_iter().rev() {
        let written = &after[new.clone()];
        let start = match places.get(&new.start) {
            Some(start) => Some(*start),
            None if written.is_empty() && new.start == after.len() => Some(now.len()),
            None => None,
        };
        if let Some(start) = start
            && now.get(start..start + written.len()) == Some(written)
            && is_wanted(&before[old.clone()].concat(), &written.concat())
        {
            now.splice(start..start + written.len(), before[old].iter().copied());
        }
    }
    now.concat()
}

/// Where each line of `after` is now, if it is untouched.
fn untouched_lines(after: &[&str], now: &[&str]) -> SortedMap<usize, usize> {
    let mut places = SortedMap::new();
    let mut previous = Replacement { old: 0..0, new: 0..0 };
    for next in replacements(after, now) {
        places.extend((previous.old.end..next.old.start).zip(previous.new.end..));
        previous = next;
    }
    places.extend((previous.old.end..after.len()).zip(previous.new.end..));
    places
}

/// Lines that were changed one for one are told apart, so that a neighbour's edit is its own.
fn changed_lines(before: &[&str], after: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut changes = Vec::new();
    for Replacement { old, new } in replacements(before, after) {
        let start = |line: &str| line.split_whitespace().next().map(str::to_owned);
        let is_one_for_one = old.len() == new.len()
            && old
                .clone()
                .zip(new.clone())
                .all(|(old, new)| start(before[old]) == start(after[new]));
        if is_one_for_one {
            changes.extend(old.zip(new).map(|(old, new)| (old..old + 1, new..new + 1)));
        } else {
            changes.push((old, new));
        }
    }
    changes
}

struct File<'a> {
    text: &'a str,
    body: Body,
    pieces: Vec<Piece>,
    by_key: SortedMap<String, usize>,
}

/// A block with the comments right above it, or a paragraph of comments between blocks.
struct Piece {
    /// What tells it from the others, in any version of the file.
    key: String,
    range: Range<usize>,
    /// Its position among the blocks.
    block: Option<usize>,
}

impl<'a> File<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (body, errors) = parse_lone_body(text);
        if !errors.is_empty() {
            return None;
        }
        let mut file =
            Self { text, body: Body::default(), pieces: Vec::new(), by_key: SortedMap::new() };
        let mut floor = 0;
        let mut end = 0;
        for (at, block) in body.blocks.iter().enumerate() {
            let range = with_comments(text, block.span.range(), floor);
            file.add_comments(end..range.start);
            floor = block.span.range().end;
            end = range.end;
            file.add(key_of(text, block), range, Some(at));
        }
        file.add_comments(end..text.len());
        Some(Self { body, ..file })
    }

    /// Paragraph by paragraph, since those around a block meet once it has left.
    fn add_comments(&mut self, between: Range<usize>) {
        let text = self.text;
        let mut paragraphs: Vec<Range<usize>> = Vec::new();
        let mut start = between.start;
        for line in text[between].split_inclusive('\n') {
            let end = start + line.len();
            if !line.trim_start_matches('\u{feff}').trim().is_empty() {
                let earlier = paragraphs.pop_if(|last| last.end == start);
                paragraphs.push(earlier.map_or(start, |it| it.start)..end);
            }
            start = end;
        }
        for paragraph in paragraphs {
            self.add(text[paragraph.clone()].trim().to_owned(), paragraph, None);
        }
    }

    fn add(&mut self, mut key: String, range: Range<usize>, block: Option<usize>) {
        while self.by_key.contains_key(&key) {
            key.push('+');
        }
        self.by_key.insert(key.clone(), self.pieces.len());
        self.pieces.push(Piece { key, range, block });
    }

    fn find(&self, key: &str) -> Option<&Piece> {
        self.by_key.get(key).map(|at| &self.pieces[*at])
    }

    fn text_of(&self, piece: &Piece) -> &'a str {
        &self.text[piece.range.clone()]
    }

    /// After the piece that ends at `anchor`, or else at the start.
    fn insertion(&self, anchor: Option<usize>, block: &str) -> Edit {
        let block = block.trim_end();
        match anchor {
            Some(end) if self.text[..end].ends_with('\n') => {
                Edit::insert(end, format!("\n{block}\n"))
            }
            Some(end) => Edit::insert(end, format!("\n\n{block}\n")),
            None => {
                let start = self.text.len() - self.text.trim_start_matches('\u{feff}').len();
                Edit::insert(start, format!("{block}\n\n"))
            }
        }
    }

    fn without(&self, is_gone: &dyn Fn(&str) -> bool) -> String {
        let gone = self.pieces.iter().filter(|piece| is_gone(&piece.key));
        let gone = gone.filter_map(|piece| piece.block);
        let starts: SortedSet<usize> =
            gone.map(|at| self.body.blocks[at].span.range().start).collect();
        let is_gone = |block: &Block| starts.contains(&block.span.range().start);
        edited(self.text, 0..self.text.len(), without_blocks(self.text, &self.body, &is_gone))
    }
}

fn key_of(text: &str, block: &Block) -> String {
    let mut key = format!("{} {}", block.kind, block.labels.join(" "));
    if &*block.kind == "locals" {
        key.extend(block.body.attributes.first().map(|first| &*first.name));
    } else if block.labels.is_empty() || &*block.kind == "provider" {
        let telling = ["alias", "from", "to"].iter().filter_map(|name| block.body.attribute(name));
        key.extend(telling.map(|attribute| &text[attribute.value.span.range()]));
    }
    key
}
