//! How comments find their fields in the YAML that is written.

use super::Comments;
use crate::convert::template::node::{Layout, Node, Piece};
use crate::convert::template::scalar::{escape_actions, inline};
use crate::terraform::value::{Data, Value};

impl Comments {
    /// Takes out what is within, as lines that each say which field they were at.
    fn take_inner(&mut self) -> Vec<String> {
        let mut lines = Vec::new();
        let items = self.items.drain(..).map(|item| (item.name.clone(), item));
        let fields = self.fields.drain(..).map(|(key, field)| (Some(key), field));
        for (key, mut part) in fields.chain(items) {
            let mut own = std::mem::take(&mut part.above);
            own.extend(part.beside.take());
            if let (Some(key), Some(first)) = (key, own.first_mut()) {
                *first = format!("{key}: {first}");
            }
            lines.extend(own);
            lines.extend(part.take_inner());
        }
        lines
    }
}

/// What a document is, to the comments that are put into it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    /// A template. A comment whose field is not there goes to the nearest field around it.
    Template,
    /// One of several plain files. A comment whose field is not there is left for the next.
    ValuesFile,
}

/// Puts the comments into the document that is among the pieces.
pub fn into_document(pieces: &mut [Piece], comments: &mut Comments) {
    for piece in pieces {
        match piece {
            Piece::Document(node) => {
                let bare = std::mem::replace(node, Node::Known(Value::NULL));
                *node = commented(bare, comments, Destination::Template);
            }
            Piece::If(_, body, _) | Piece::Range { body, .. } => into_document(body, comments),
            _ => {}
        }
    }
}

/// The node with the comments in it, which are taken out of `comments`.
pub fn commented(node: Node, comments: &mut Comments, destination: Destination) -> Node {
    if comments.is_empty() {
        return node;
    }
    let node = match opened(node, destination) {
        Node::Collection(layout, mut pieces) => {
            within(&mut pieces, comments, destination);
            Node::Collection(layout, pieces)
        }
        Node::Filled(mut pieces) => {
            within(&mut pieces, comments, destination);
            Node::Filled(pieces)
        }
        Node::Embedded(inner) => Node::Embedded(Box::new(commented(*inner, comments, destination))),
        node => node,
    };
    let mut above = std::mem::take(&mut comments.above);
    let beside = comments.beside.take();
    if destination == Destination::Template {
        above.extend(comments.take_inner());
    }
    if above.is_empty() && beside.is_none() {
        return node;
    }
    Node::Commented { above, beside, node: Box::new(node) }
}

/// A known collection as one whose entries can each have a comment.
fn opened(node: Node, destination: Destination) -> Node {
    let Node::Known(value) = &node else { return node };
    let entry = |key: Option<&str>, item: &Value| {
        let key = key.map(|key| match destination {
            Destination::Template => escape_actions(&inline(key)).into_owned(),
            Destination::ValuesFile => inline(key).into_owned(),
        });
        Piece::Entry(key, Node::Known(item.clone()))
    };
    match value.data() {
        Data::Mapping(mapping) if !mapping.entries.is_empty() => {
            let entries = mapping.entries.iter().map(|(key, item)| entry(Some(key), item));
            Node::Collection(Layout::Map, entries.collect())
        }
        Data::Sequence(sequence) if !sequence.items.is_empty() => {
            let items = sequence.items.iter().map(|item| entry(None, item));
            Node::Collection(Layout::List, items.collect())
        }
        _ => node,
    }
}

type Entry<'p> = (Option<&'p str>, &'p mut Node);

fn gather<'p>(pieces: &'p mut [Piece], entries: &mut Vec<Entry<'p>>) {
    for piece in pieces {
        match piece {
            Piece::Entry(key, node) => entries.push((key.as_deref(), node)),
            Piece::If(_, then, otherwise) => {
                gather(then, entries);
                gather(otherwise, entries);
            }
            Piece::Range { body, .. } => gather(body, entries),
            _ => {}
        }
    }
}

fn within(pieces: &mut [Piece], comments: &mut Comments, destination: Destination) {
    let mut entries = Vec::new();
    gather(pieces, &mut entries);
    let is_list = entries.iter().all(|(key, _)| key.is_none());
    if !is_list {
        lift_blocks(comments, &entries);
    }
    let is_parallel = entries.len() == comments.items.len();
    for (position, (key, node)) in entries.into_iter().enumerate() {
        let own = match key {
            Some(key) => field_for(key, &comments.fields).map(|at| &mut comments.fields[at].1),
            None => {
                let position = item_for(node, &comments.items, is_parallel.then_some(position));
                position.map(|at| &mut comments.items[at])
            }
        };
        if let Some(own) = own {
            let bare = std::mem::replace(node, Node::Known(Value::NULL));
            *node = commented(bare, own, destination);
        }
    }
}

/// HCL writes a record as a list of one block, and has blocks that the API has no field for.
fn lift_blocks(comments: &mut Comments, entries: &[Entry<'_>]) {
    if comments.is_block {
        for item in std::mem::take(&mut comments.items) {
            comments.absorb(item);
        }
    }
    let keys = || entries.iter().filter_map(|(key, _)| *key);
    let found: Vec<usize> = keys().filter_map(|key| field_for(key, &comments.fields)).collect();
    let mut lifted = Vec::new();
    for (position, (_, field)) in comments.fields.iter_mut().enumerate() {
        if field.is_block && !found.contains(&position) {
            for item in &mut field.items {
                let is_here = |key| field_for(key, &item.fields).is_some();
                let has_own = |key: &&str| !matches!(*key, "name" | "namespace");
                if keys().filter(has_own).any(is_here) {
                    lifted.append(&mut item.fields);
                }
            }
        }
    }
    comments.fields.extend(lifted);
}

/// The provider's `image_pull_policy` and `container` are the API's `imagePullPolicy` and
/// `containers`.
fn field_for(key: &str, fields: &[(String, Comments)]) -> Option<usize> {
    let letters = |text: &str| -> String {
        text.chars()
            .filter(|c| !matches!(c, '_' | '"' | '\''))
            .flat_map(char::to_lowercase)
            .collect()
    };
    let key = key.trim_matches(['"', '\'']);
    if let Some(exact) = fields.iter().position(|(own, _)| own == key) {
        return Some(exact);
    }
    let wanted = letters(key);
    fields.iter().position(|(own, field)| {
        let is_plural = || {
            let stem = letters(own);
            wanted
                .strip_prefix(stem.trim_end_matches('y'))
                .is_some_and(|end| matches!(end, "s" | "es" | "ies" | "ys"))
        };
        (own.contains('_') && letters(own) == wanted) || (field.is_block && is_plural())
    })
}

/// `parallel` is the item's position, if the list is as long as the one that was written.
fn item_for(item: &Node, written: &[Comments], parallel: Option<usize>) -> Option<usize> {
    let by_name = name_of(item)
        .and_then(|name| written.iter().position(|it| it.name.as_deref() == Some(name)));
    by_name.or(parallel).or_else(|| {
        let Node::Known(value) = item else { return None };
        let text = value.as_str()?;
        written.iter().position(|it| it.literal.as_deref() == Some(text) && !it.is_empty())
    })
}

fn name_of(item: &Node) -> Option<&str> {
    match item {
        Node::Known(value) => value.get("name")?.as_str(),
        Node::Collection(_, pieces) => pieces.iter().find_map(|piece| match piece {
            Piece::Entry(Some(key), Node::Known(name)) if key == "name" => name.as_str(),
            _ => None,
        }),
        _ => None,
    }
}
