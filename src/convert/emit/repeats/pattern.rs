//! Finds the one pattern that several objects are instances of.
//!
//! Each hole of the pattern is a column with a cell for each object, and a cell is just what that
//! object has there. So the pattern gives the same objects, whatever the Terraform did to make them.

use std::rc::Rc;

use indexmap::IndexSet;

use super::alike::are_alike;
use super::choices::Choices;
use crate::terraform::value::{Formula, Operation, Type, Value};

/// Something that differs from row to row.
#[derive(Clone)]
pub struct Column {
    pub name: String,
    /// One for each row. Null where it has none.
    pub cells: Vec<Value>,
    /// How the pattern reads it.
    pub read: Value,
}

/// Gives the formula that reads these cells, or `None` if they can have no column. It is told the
/// keys on the way to them.
pub type NewColumn<'n> = dyn FnMut(&[Rc<str>], &[Value]) -> Option<Value> + 'n;

pub struct Matcher<'m, 'n> {
    /// What the author passed. The pattern is written with these where it can be.
    pub arguments: &'m [Column],
    pub new_column: &'m mut NewColumn<'n>,
    pub keys: Vec<Rc<str>>,
    /// With this, cells that have no column become a choice by the row's name.
    pub choices: Option<Choices<'m>>,
}

impl Matcher<'_, '_> {
    /// `cells` has one value for each row.
    pub fn pattern(&mut self, cells: &[Value]) -> Option<Value> {
        let first = cells.first()?;
        if cells.iter().all(|cell| are_alike(cell, first)) {
            return Some(first.clone());
        }
        if let Some(argument) = self.argument(cells) {
            return Some(argument);
        }
        let is_known = cells.iter().all(Value::is_wholly_known);
        if cells.iter().all(|cell| cell.as_mapping().is_some()) {
            if let Some(keyed) = self.with_one_key(cells) {
                return Some(keyed);
            }
            if !is_known || share_most_keys(cells) {
                return self.entries(cells);
            }
        }
        let length = first.as_items().map(<[Value]>::len);
        if length.is_some()
            && cells.iter().all(|cell| cell.as_items().map(<[Value]>::len) == length)
        {
            return self.parts(cells).map(Value::tuple);
        }
        if !is_known {
            // A choice within a formula would read worse than a choice of formulas.
            let choices = self.choices.take();
            let formula = self.formula(cells);
            self.choices = choices;
            return formula.or_else(|| self.choices.as_mut()?.among(cells));
        }
        self.text(cells).or_else(|| (self.new_column)(&self.keys, cells))
    }

    /// Two switches often agree by chance, so one counts only at a field of its own name.
    fn argument(&self, cells: &[Value]) -> Option<Value> {
        let letters = |name: &str| name.replace(['_', '-'], "").to_lowercase();
        let key = self.keys.last().map(|key| letters(key)).unwrap_or_default();
        let mut equal = self.arguments.iter().filter(|argument| argument.cells == cells);
        let namesake = equal.clone().find(|argument| letters(&argument.name) == key);
        let other = || equal.find(|argument| argument.read.ty() != Type::Bool);
        namesake.or_else(other).map(|argument| argument.read.clone())
    }

    fn entries(&mut self, maps: &[Value]) -> Option<Value> {
        let mut entries = Vec::new();
        for key in all_keys(maps) {
            let cell = |map: &Value| map.get(&key).cloned().unwrap_or(Value::NULL);
            let cells: Vec<Value> = maps.iter().map(cell).collect();
            self.keys.push(key.clone());
            let pattern = self.pattern(&cells);
            self.keys.pop();
            entries.push((key, pattern?));
        }
        Some(Value::object(entries))
    }

    /// Maps of one entry whose key is made from the arguments.
    fn with_one_key(&mut self, maps: &[Value]) -> Option<Value> {
        let mut keys = Vec::new();
        let mut items = Vec::new();
        for map in maps {
            let entries = &map.as_mapping()?.entries;
            if entries.len() != 1 {
                return None;
            }
            let (key, item) = entries.first()?;
            keys.push(Value::from(key.clone()));
            items.push(item.clone());
        }
        if keys.iter().all(|key| *key == keys[0]) || items.iter().any(Value::is_null) {
            return None;
        }
        let key = self.text(&keys)?;
        let lists = vec![Value::tuple([key]), Value::tuple([self.pattern(&items)?])];
        Some(Value::call(Operation::ZipMap, Type::map(Type::Dynamic), lists))
    }

    /// The pattern of the first parts, of the second parts, and so on.
    fn parts(&mut self, wholes: &[Value]) -> Option<Vec<Value>> {
        let parts: Vec<Vec<&Value>> = wholes.iter().map(Value::parts).collect();
        if parts.iter().any(|own| own.len() != parts[0].len()) {
            return None;
        }
        let mut patterns = Vec::new();
        for position in 0..parts[0].len() {
            let cells: Vec<Value> = parts.iter().map(|own| own[position].clone()).collect();
            // In `env` and its kin, an item's name says more than its keys do.
            let name = cells[0]
                .get("name")
                .filter(|name| cells.iter().all(|it| it.get("name") == Some(name)));
            let outer = self.keys.len();
            self.keys.extend(name.and_then(Value::as_str).map(Rc::from));
            let pattern = self.pattern(&cells);
            self.keys.truncate(outer);
            patterns.push(pattern?);
        }
        Some(patterns)
    }

    /// Unknowns that differ only in known operands, where any other operand would do as well.
    fn formula(&mut self, cells: &[Value]) -> Option<Value> {
        let all =
            |test: &dyn Fn(&Formula) -> bool| cells.iter().all(|it| it.formula().is_some_and(test));
        if cells.iter().any(|cell| !cell.reach().externals.is_empty()) {
            return None;
        }
        match cells[0].formula()? {
            Formula::Text(_) if all(&|it| matches!(it, Formula::Text(_))) => {
                let parts = self.parts(cells)?;
                parts.iter().all(|part| part.ty() == Type::String).then(|| Value::text(parts))
            }
            Formula::Call(operation @ (Operation::ChartFile | Operation::Base64Encode), _)
                if all(&|it| matches!(it, Formula::Call(own, _) if own == operation)) =>
            {
                Some(Value::call(operation.clone(), Type::String, self.parts(cells)?))
            }
            Formula::Conditional(condition, ..)
                if all(&|it| matches!(it, Formula::Conditional(own, ..) if own == condition)) =>
            {
                let [condition, then, otherwise] = self.parts(cells)?.try_into().ok()?;
                let choice = Value::conditional(condition, then, otherwise);
                // A cell that is null in some rows would have no place in a text.
                let nulls =
                    |it: &Value| it.parts().into_iter().map(Value::is_null).collect::<Vec<_>>();
                cells.iter().all(|cell| nulls(cell) == nulls(&cells[0])).then_some(choice)
            }
            Formula::Call(Operation::Merge, _)
                if all(&|it| matches!(it, Formula::Call(Operation::Merge, _)))
                    && have_same_keys(cells) =>
            {
                Some(Value::call(Operation::Merge, cells[0].ty(), self.parts(cells)?))
            }
            _ => None,
        }
    }

    /// Strings that are one text with arguments in it.
    fn text(&self, cells: &[Value]) -> Option<Value> {
        let texts: Vec<&str> = cells.iter().map(Value::as_str).collect::<Option<_>>()?;
        let is_word = |cell: &Value| cell.as_str().is_some_and(|text| !text.is_empty());
        let words: Vec<&Column> =
            self.arguments.iter().filter(|it| it.cells.iter().all(is_word)).collect();
        let mut choices = words.iter().map(std::slice::from_ref).chain([&words[..]]);
        choices.find_map(|words| spelled_with(&texts, words))
    }
}

/// Reads all texts side by side. At each step they go on with one of the words, or with the same
/// character.
fn spelled_with(texts: &[&str], words: &[&Column]) -> Option<Value> {
    let mut rests = texts.to_vec();
    let mut parts = Vec::new();
    let mut plain = String::new();
    while rests.iter().any(|rest| !rest.is_empty()) {
        let after = |word: &Column| -> Option<Vec<&str>> {
            rests
                .iter()
                .zip(&word.cells)
                .map(|(rest, cell)| rest.strip_prefix(cell.as_str()?))
                .collect()
        };
        let fitting = words.iter().filter_map(|word| Some((after(word)?, word)));
        if let Some((after, word)) = fitting.min_by_key(|(after, _)| after[0].len()) {
            parts.extend([std::mem::take(&mut plain).into(), word.read.clone()]);
            rests = after;
        } else {
            let next = rests[0].chars().next()?;
            rests = rests.iter().map(|rest| rest.strip_prefix(next)).collect::<Option<_>>()?;
            plain.push(next);
        }
    }
    parts.push(plain.into());
    Some(Value::text(parts))
}

fn all_keys(maps: &[Value]) -> IndexSet<Rc<str>> {
    let mappings = maps.iter().filter_map(Value::as_mapping);
    mappings.flat_map(|mapping| mapping.entries.keys().cloned()).collect()
}

fn share_most_keys(maps: &[Value]) -> bool {
    let keys = all_keys(maps);
    let shared = keys.iter().filter(|key| maps.iter().all(|map| map.get(key).is_some()));
    shared.count() * 2 >= keys.len()
}

/// In a `merge`, a key that is there hides an earlier one even if its value is null.
fn have_same_keys(merges: &[Value]) -> bool {
    let first = merges[0].parts();
    merges.iter().all(|merge| {
        merge.parts().into_iter().zip(&first).all(|(part, other)| {
            let keys = |map: &Value| all_keys(std::slice::from_ref(map));
            part == *other
                || (part.as_mapping().is_some()
                    && other.as_mapping().is_some()
                    && keys(part) == keys(other))
        })
    })
}
