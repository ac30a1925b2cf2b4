//! A partly known value as YAML with actions, before it is laid out as text.

use std::rc::Rc;

use super::access::narrowed_table;
use super::live_variable::Place;
use super::pipeline::Pipeline;
use super::scalar::{DELETED_BY_HELM, escape_actions, inline};
use super::writer::{Nulls, Translated, Writer};
use crate::terraform::value::{Coercion, Data, Formula, Operation, Type, Value};

/// A string that is written as the YAML of `document`, nulls included.
pub fn embedded(document: Value) -> Value {
    Value::call(Operation::EmbeddedYaml, Type::String, vec![document])
}

/// The entries that a named template prints, as a part of a `merge` whose other parts have other keys.
pub fn named_entries(name: &str) -> Value {
    Value::call(Operation::NamedEntries, Type::map(Type::Dynamic), vec![name.into()])
}

/// Likewise the entries of a map.
pub fn own_entries(map: Value) -> Value {
    Value::call(Operation::NamedEntries, Type::map(Type::Dynamic), vec![map])
}

/// A value that Helm computes with `expression`.
pub fn action(expression: &Pipeline, ty: Type) -> Value {
    Value::call(Operation::Action, ty, vec![expression.to_string().into()])
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Node {
    Known(Value),
    /// An action that prints one scalar.
    Inline(Pipeline),
    /// An action that prints lines of YAML.
    Lines(Pipeline),
    Collection(Layout, Vec<Piece>),
    /// A collection that the conditions around it show to have an entry.
    Filled(Vec<Piece>),
    Embedded(Box<Node>),
    Commented {
        above: Vec<String>,
        beside: Option<String>,
        node: Box<Node>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Map,
    List,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Piece {
    /// With its key as template text, or with none in a list.
    Entry(Option<String>, Node),
    Document(Node),
    If(Pipeline, Vec<Piece>, Vec<Piece>),
    Range {
        header: String,
        collection: Pipeline,
        body: Vec<Piece>,
    },
    /// All the entries of a collection.
    Spread(Pipeline),
    /// An action that prints at least one entry.
    Included(Pipeline),
}

impl Writer<'_> {
    /// The entry for a value, under whatever conditions decide it and whether it is there.
    pub(super) fn entry_pieces(
        &mut self,
        key: Option<&str>,
        value: &Value,
    ) -> Translated<Vec<Piece>> {
        let entry = |node| Ok(vec![Piece::Entry(key.map(str::to_owned), node)]);
        if value.is_null() && self.nulls == Nulls::LeftOut {
            return Ok(Vec::new());
        }
        if value.as_unknown().is_none() {
            return entry(self.node(value)?);
        }
        let value = &self.settled(value);
        self.marked_by(value, |writer| match value.formula() {
            None => writer.entry_pieces(key, value),
            Some(Formula::Conditional(condition, then, otherwise))
                if !then.is_failure() && !otherwise.is_failure() && !is_short(value) =>
            {
                writer.branching(condition, &mut |writer, taken| {
                    writer.entry_pieces(key, if taken { then } else { otherwise })
                })
            }
            Some(Formula::Coerce(Coercion::OmitZero, source))
                if writer.is_surely_filled(source) =>
            {
                writer.entry_pieces(key, source)
            }
            Some(Formula::Coerce(Coercion::OmitZero, source)) => {
                let is_set = writer.expression(source)?;
                let pieces = writer.assuming(&source.null_test().negated(), |writer| {
                    writer.entry_pieces(key, source)
                })?;
                Ok(vec![Piece::If(is_set, pieces, Vec::new())])
            }
            Some(_) if writer.may_be_null(value) => {
                let is_there = writer.is_null(value).negated();
                let whole_is_there = value.null_test().negated();
                writer.branching(&is_there, &mut |writer, taken| {
                    if taken {
                        writer.assuming(&whole_is_there, |writer| writer.unknown_entry(key, value))
                    } else {
                        writer.entry_pieces(key, &Value::NULL)
                    }
                })
            }
            Some(_) => writer.unknown_entry(key, value),
        })
    }

    fn unknown_entry(&mut self, key: Option<&str>, value: &Value) -> Translated<Vec<Piece>> {
        let entry = |node| vec![Piece::Entry(key.map(str::to_owned), node)];
        let node = self.node(value)?;
        let has_known_part =
            |part: &&Value| part.as_unknown().is_none() && !part.parts().is_empty();
        let is_merge = matches!(value.formula(), Some(Formula::Call(Operation::Merge, _)));
        let is_list_or_map = matches!(value.ty(), Type::List(_) | Type::Set(_) | Type::Map(_));
        if !self.omits_empty
            || key.is_none()
            || !is_list_or_map
            || (is_merge && value.parts().iter().any(has_known_part))
        {
            return Ok(entry(node));
        }
        Ok(match node {
            Node::Lines(_) => vec![Piece::If(self.expression(value)?, entry(node), Vec::new())],
            Node::Collection(_, pieces) if pieces.is_empty() => Vec::new(),
            Node::Collection(layout, pieces) => match super::print::any_entry(&pieces) {
                Some(test) => vec![Piece::If(test, entry(Node::Filled(pieces)), Vec::new())],
                None => entry(Node::Collection(layout, pieces)),
            },
            _ => entry(node),
        })
    }

    pub(super) fn known_entry(&mut self, key: &Rc<str>, value: &Value) -> Translated<Vec<Piece>> {
        // In `env` and its kin, "value" says less than the key around it.
        let outer =
            if &**key == "value" { self.field.clone() } else { self.field.replace(Rc::clone(key)) };
        let pieces = self.entry_pieces(Some(&escape_actions(&inline(key))), value);
        self.field = outer;
        pieces
    }

    pub(super) fn node(&mut self, value: &Value) -> Translated<Node> {
        if value.is_wholly_known() && (self.nulls == Nulls::Written || !holds_null(value)) {
            return Ok(Node::Known(value.clone()));
        }
        if let Some(node) = self.shared_local(value) {
            return Ok(node);
        }
        self.marked_by(value, |writer| match value.data() {
            Data::Null(_) => Ok(Node::Known(value.clone())),
            Data::Unknown(unknown) => match &unknown.formula {
                Formula::Call(Operation::EmbeddedYaml, arguments) => writer.embedded(&arguments[0]),
                Formula::Index(whole, key) if narrowed_table(whole, key).is_some() => {
                    writer.node(&narrowed_table(whole, key).unwrap_or(Value::NULL))
                }
                _ if unknown.ty.is_primitive() || unknown.ty == Type::Dynamic => {
                    writer.scalar(value)
                }
                _ => writer
                    .attempt(|writer| writer.collection(value))
                    .or_else(|why| Ok(Node::Lines(writer.give_up(value, why)?.pipe("toYaml")))),
            },
            _ => writer.collection(value),
        })
    }

    fn embedded(&mut self, document: &Value) -> Translated<Node> {
        let outer = std::mem::replace(&mut self.nulls, Nulls::Written);
        let document = self.settled(document);
        let node = self.node(&document);
        self.nulls = outer;
        Ok(Node::Embedded(Box::new(node?)))
    }

    fn scalar(&mut self, value: &Value) -> Translated<Node> {
        if let Some(printed) = self.printed_input(value) {
            return Ok(Node::Inline(printed));
        }
        let expression = self.expression(value)?;
        let ty = match value.formula() {
            Some(Formula::Coerce(Coercion::IntOrString, _)) => Type::Dynamic,
            _ => value.ty(),
        };
        Ok(Node::Inline(match ty {
            Type::String if !mentions_deleted_text(value) => expression.pipe("quote"),
            Type::Bool => expression,
            Type::Number if self.is_int(value) => expression,
            _ => expression.pipe("toJson"),
        }))
    }

    fn shared_local(&mut self, value: &Value) -> Option<Node> {
        if self.shared.names.is_empty()
            || self.in_secret
            || value.holds_secret()
            || Place::of(value).is_some()
        {
            return None;
        }
        let local = self.shared.names.get(value)?;
        self.usage.locals.push(local.clone());
        let template = self.shared.templates.get(local)?;
        for name in value.reach().variables {
            self.variable(&name);
        }

        let include = Pipeline::call("include", [Pipeline::string(template), self.context()]);
        Some(if value.ty() == Type::String {
            Node::Inline(include.pipe("quote"))
        } else {
            Node::Lines(include)
        })
    }
}

/// Whether a conditional reads well on one line.
fn is_short(conditional: &Value) -> bool {
    let is_word = |branch: &&Value| {
        branch.is_wholly_known()
            && branch.ty().is_primitive()
            && !branch.is_null()
            && branch.summary().weight < 48
    };
    conditional.ty().is_primitive() && conditional.parts().iter().skip(1).all(is_word)
}

fn holds_null(value: &Value) -> bool {
    match value.data() {
        Data::Null(_) => true,
        Data::Sequence(sequence) => sequence.items.iter().any(holds_null),
        Data::Mapping(mapping) => mapping.entries.values().any(holds_null),
        _ => false,
    }
}

/// `toJson` escapes the `<`, which saves it from Helm.
fn mentions_deleted_text(value: &Value) -> bool {
    value.as_str().map_or_else(
        || value.parts().into_iter().any(mentions_deleted_text),
        |text| text.contains(DELETED_BY_HELM),
    )
}
