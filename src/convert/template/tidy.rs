//! Takes out the tests that the conditions around them have decided.

use super::node::{Node, Piece};
use super::pipeline::Pipeline;
use super::print::presence_test;

/// The conditions that hold at a place.
#[derive(Default)]
pub(super) struct Facts(Vec<Pipeline>);

impl Facts {
    pub fn tidied(&mut self, pieces: Vec<Piece>) -> Vec<Piece> {
        let mut tidy = Vec::with_capacity(pieces.len());
        for piece in pieces {
            match piece {
                Piece::Entry(key, node) => tidy.push(Piece::Entry(key, self.node(node))),
                Piece::Document(node) => tidy.push(Piece::Document(self.node(node))),
                Piece::Range { header, collection, body } => {
                    tidy.push(Piece::Range { header, collection, body: self.tidied(body) });
                }
                Piece::If(condition, then, _) if self.holds(&condition) => {
                    tidy.extend(self.tidied(then))
                }
                Piece::If(condition, then, otherwise) => {
                    self.0.push(condition.clone());
                    let then = self.tidied(then);
                    self.0.pop();
                    add_if(&mut tidy, condition, then, self.tidied(otherwise));
                }
                Piece::Spread(_) | Piece::Included(_) => tidy.push(piece),
            }
        }
        tidy
    }

    fn node(&mut self, node: Node) -> Node {
        match node {
            Node::Collection(layout, pieces) => {
                let pieces = self.tidied(pieces);
                let has_entry =
                    pieces.iter().filter_map(presence_test).any(|test| self.holds(&test));
                if has_entry { filled(pieces) } else { Node::Collection(layout, pieces) }
            }
            Node::Filled(pieces) => filled(self.tidied(pieces)),
            Node::Embedded(inner) => Node::Embedded(Box::new(self.node(*inner))),
            _ => node,
        }
    }

    fn holds(&self, condition: &Pipeline) -> bool {
        self.0.iter().any(|fact| implies(fact, condition))
    }
}

fn implies(fact: &Pipeline, condition: &Pipeline) -> bool {
    let has_length = |comparison| {
        let length = Pipeline::call("len", [condition.clone()]);
        *fact == Pipeline::call(comparison, [length, Pipeline::atom("0")])
    };
    fact == condition
        || *condition == Pipeline::call("ne", [fact.clone(), Pipeline::atom("nil")])
        || has_length("gt")
        || has_length("ne")
}

fn filled(pieces: Vec<Piece>) -> Node {
    match &pieces[..] {
        [Piece::Spread(collection)] => Node::Lines(collection.clone().pipe("toYaml")),
        _ => Node::Filled(pieces),
    }
}

/// As one with the `if` within it or before it, where that says the same.
fn add_if(
    pieces: &mut Vec<Piece>,
    condition: Pipeline,
    mut then: Vec<Piece>,
    otherwise: Vec<Piece>,
) {
    if let [Piece::If(inner, body, rest)] = &mut then[..]
        && otherwise.is_empty()
        && rest.is_empty()
        && condition == Pipeline::call("ne", [inner.clone(), Pipeline::atom("nil")])
    {
        return add_if(pieces, inner.clone(), std::mem::take(body), otherwise);
    }
    match pieces.last_mut() {
        Some(Piece::If(earlier, first, second)) if *earlier == condition => {
            first.extend(then);
            second.extend(otherwise);
        }
        _ => pieces.push(Piece::If(condition, then, otherwise)),
    }
}
