//! `if` and `range` around the pieces of a template.

use super::live_variable::Place;
use super::node::Piece;
use super::pipeline::Pipeline;
use super::writer::{OpenLoop, Translated, Writer, blocked};
use crate::terraform::eval::Guard;
use crate::terraform::value::{Comprehension, Formula, Loop, Operation, PathStep, Type, Value};
use std::rc::Rc;

pub(super) type Pieces = Translated<Vec<Piece>>;

impl Writer<'_> {
    pub(super) fn branching(
        &mut self,
        condition: &Value,
        branch: &mut dyn FnMut(&mut Self, bool) -> Pieces,
    ) -> Pieces {
        self.spend_on(condition)?;
        let condition = self.simplified(condition);
        if let Some(truth) = condition.as_bool() {
            return branch(self, truth);
        }
        let then = self.assuming(&condition, |writer| branch(writer, true))?;
        let otherwise = self.assuming(&condition.negated(), |writer| branch(writer, false))?;
        Ok(match (then.is_empty(), otherwise.is_empty()) {
            (true, true) => Vec::new(),
            (true, false) => {
                vec![Piece::If(self.present(&condition.negated())?, otherwise, Vec::new())]
            }
            (false, _) => vec![Piece::If(self.present(&condition)?, then, otherwise)],
        })
    }

    pub(super) fn guarded(
        &mut self,
        guards: &[Guard],
        body: &mut dyn FnMut(&mut Self) -> Pieces,
    ) -> Pieces {
        match guards.split_first() {
            None => body(self),
            Some((Guard::If(condition), rest)) => {
                self.branching(condition, &mut |writer, holds| {
                    if holds { writer.guarded(rest, body) } else { Ok(Vec::new()) }
                })
            }
            Some((Guard::Range(over), rest)) => {
                let ((header, collection), body) =
                    self.in_loop(over, |writer| writer.guarded(rest, body))?;
                Ok(vec![Piece::Range { header, collection, body }])
            }
        }
    }

    /// The header of a `range` and its collection, and what `body` gives inside it.
    pub(super) fn in_loop<T>(
        &mut self,
        over: &Rc<Loop>,
        body: impl FnOnce(&mut Self) -> Translated<T>,
    ) -> Translated<((String, Pipeline), T)> {
        let (key, element) = self.loop_names(&over.collection);
        let collection = match over.collection.ty() {
            Type::List(_) | Type::Set(_) | Type::Map(_) | Type::Tuple(_) => {
                self.container(&over.collection)?
            }
            _ => return blocked("a loop over a value that has no declared type"),
        };
        let key = match over.collection.ty() {
            Type::Set(_) => None,
            _ => Some(key),
        };
        self.loops.push(OpenLoop { id: over.id, key, element: element.clone(), uses_key: false });
        let result = body(self);
        let header = match self.loops.pop().filter(|open| open.uses_key).and_then(|open| open.key) {
            Some(key) => format!("{key}, {element} := {collection}"),
            None => format!("{element} := {collection}"),
        };
        Ok(((header, collection), result?))
    }

    /// `$key` and `$team` for a loop over `teams`.
    fn loop_names(&self, collection: &Value) -> (String, String) {
        if matches!(collection.formula(), Some(Formula::Call(Operation::Action, _)))
            && collection.to_string().contains(".Files.Glob")
        {
            return ("$path".to_owned(), "$_".to_owned());
        }
        let place = Place::of(&Loop::over(collection.clone()).element());
        // A list within a map has no name of its own.
        let is_named = |place: &Place| !place.path.0.ends_with(&[PathStep::Every, PathStep::Every]);
        let plural = place.filter(is_named).and_then(|place| {
            let attribute = place.path.0.iter().rev().find_map(|step| {
                if let PathStep::Key(name) = step { Some(name.clone()) } else { None }
            });
            Some(attribute.unwrap_or(place.variable))
                .filter(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
        });
        let singular = plural.as_deref().and_then(|plural| match plural.strip_suffix("ies") {
            Some(stem) => Some(format!("{stem}y")),
            None if plural.ends_with("sses") => plural.strip_suffix("es").map(str::to_owned),
            None => plural
                .strip_suffix('s')
                .filter(|stem| stem.len() > 1 && !stem.ends_with('s'))
                .map(str::to_owned),
        });
        let is_of_records = matches!(collection.ty().element(), Type::Object(_));
        let singular = singular.or(plural
            .as_deref()
            .filter(|name| is_of_records && name.len() <= 16)
            .map(str::to_owned));
        let is_map = collection.ty().is_mapping();
        let reserved = ["key", "index", "first", "empty", "Values"];
        let element = singular.filter(|name| {
            !reserved.contains(&name.as_str())
                && name.starts_with(|c: char| c.is_ascii_alphabetic())
        });
        let element = element.unwrap_or_else(|| if is_map { "value" } else { "item" }.to_owned());
        let key = if is_map { "key" } else { "index" };
        let is_free = |name: &String| {
            self.loops.iter().all(|open| open.element != *name && open.key.as_ref() != Some(name))
        };
        // Within another loop, a name says which loop it is of.
        let free = |stem: &str| {
            let whole = plural.as_deref().filter(|name| name.starts_with(char::is_alphabetic));
            let owner = if stem == key && !matches!(&*element, "value" | "item") {
                Some(&*element)
            } else {
                whole
            };
            let names = [format!("${stem}"), format!("${}_{stem}", owner.unwrap_or("inner"))];
            let numbered = || format!("${stem}_{}", self.loops.len() + 1);
            names.into_iter().find(is_free).unwrap_or_else(numbered)
        };
        (free(key), free(&element))
    }

    pub(super) fn each_of(
        &mut self,
        each: &Comprehension,
        body: &mut dyn FnMut(&mut Self) -> Pieces,
    ) -> Pieces {
        let guards: Vec<Guard> = [Guard::Range(Rc::clone(&each.over))]
            .into_iter()
            .chain(each.condition.clone().map(Guard::If))
            .collect();
        self.guarded(&guards, body)
    }
}
