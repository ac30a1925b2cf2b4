//! Reading a variable, a loop's element, or a part of either.

use super::live_variable::Place;
use super::pipeline::{Pipeline, literal};
use super::schema_rule::SchemaRule;
use super::writer::{Translated, Writer, blocked};
use crate::terraform::eval::operators;
use crate::terraform::value::{Data, Formula, Operation, Type, Value};

impl Writer<'_> {
    pub(super) fn access(&mut self, value: &Value) -> Translated {
        let raw = self.raw(value)?;
        match value.ty() {
            Type::Set(element) if Place::of(value).is_some() => {
                if *element != Type::String || self.may_be_null(value) {
                    return blocked("the order of this set");
                }
                Ok(raw.into_set())
            }
            _ => Ok(raw),
        }
    }

    /// As the values file holds it: a set is still a list in any order.
    pub(super) fn raw(&mut self, value: &Value) -> Translated {
        self.marked_by(value, |writer| writer.read(value))
    }

    fn read(&mut self, value: &Value) -> Translated {
        match value.formula() {
            Some(Formula::Variable(name)) => Ok(self.variable(name)),
            Some(formula @ (Formula::Key(over) | Formula::Element(over))) => {
                let Some(open) = self.loops.iter_mut().rfind(|open| open.id == over.id) else {
                    return blocked("an element's position after a filter");
                };
                let is_key = matches!(formula, Formula::Key(_));
                open.uses_key |= is_key;
                let key = if is_key { open.key.as_ref() } else { None };
                Ok(Pipeline::atom(key.unwrap_or(&open.element)))
            }
            Some(Formula::Index(whole, key)) => self.part(value, whole, key),
            _ => self.translate(value),
        }
    }

    fn part(&mut self, part: &Value, whole: &Value, key: &Value) -> Translated {
        if let Some(narrowed) = narrowed_table(whole, key) {
            return self.expression(&narrowed);
        }
        if whole.as_unknown().is_some() && !whole.reach().externals.is_empty() {
            return blocked("a part of an apply-time value");
        }
        match (whole.ty(), key.data()) {
            (Type::Object(_), Data::String(name)) => {
                let object = self.container(whole)?;
                let place = Place::of(part);
                let Some(stand_in) =
                    place.as_ref().and_then(|place| self.live_variables.stand_in(place))
                else {
                    return Ok(object.field(name));
                };
                let Some(stand_in) = literal(stand_in) else {
                    return blocked("this attribute's default");
                };
                Ok(Pipeline::call("dig", [Pipeline::string(name), stand_in, object]))
            }
            (Type::Map(_) | Type::Object(_), _) if key.ty() == Type::String => {
                self.entry(whole, key)
            }
            (Type::List(_) | Type::Tuple(_), _) if key.ty() == Type::Number => {
                let list = self.container(whole)?;
                let index = self.integer(key, &SchemaRule::Integer)?;
                let is_int =
                    key.as_number().is_some() || matches!(key.formula(), Some(Formula::Key(_)));
                self.fallible_count += 1;
                Ok(Pipeline::call(
                    "index",
                    [list, if is_int { index } else { index.wrapped("int") }],
                ))
            }
            _ => blocked("a part of a value that has no declared type"),
        }
    }

    /// A collection that a part is taken from, or that is gone through.
    pub(super) fn container(&mut self, whole: &Value) -> Translated {
        // An optional attribute's default is applied where it is read, which needs its place.
        let hidden = |writer: &Self, source: &Value| {
            Place::of(source)
                .is_some_and(|place| writer.live_variables.has_stand_in(&place, &source.ty()))
        };
        let mut sources = if Place::of(whole).is_none() { vec![whole] } else { Vec::new() };
        while let Some(source) = sources.pop() {
            if hidden(self, source) && !is_reordering(whole) {
                return blocked("optional attributes inside an expression");
            }
            if Place::of(source).is_none() {
                sources.extend(source.parts().into_iter().filter(|part| !part.is_wholly_known()));
            }
        }
        self.present(whole)
    }

    fn entry(&mut self, map: &Value, key: &Value) -> Translated {
        let keys = Value::call(Operation::Keys, Type::list(Type::String), vec![map.clone()]);
        let is_there =
            self.assumed(&Value::call(Operation::Contains, Type::Bool, vec![keys, key.clone()]))
                == Some(true)
                || matches!(key.formula(), Some(Formula::Key(over)) if over.collection == *map)
                || self.has_demanded_entry(map, key)
                || (!self.is_conditional() && self.demand_entry(map, key));
        let map = self.container(map)?;
        if let (true, Some(name)) = (is_there, key.as_str()) {
            return Ok(map.field(name));
        }
        let key = self.present(key)?;
        if is_there {
            return Ok(Pipeline::call("index", [map, key]));
        }
        // Terraform fails on a missing key, where `index` would give nil.
        self.fallible_count += 1;
        Ok(Pipeline::call("index", [Pipeline::call("pluck", [key, map]), Pipeline::atom("0")]))
    }

    fn has_demanded_entry(&self, map: &Value, key: &Value) -> bool {
        let (Some(place), Data::String(name)) = (Place::of(map), key.data()) else { return false };
        self.usage.demands.contains(&(place, SchemaRule::HasKey(name.clone())))
    }

    fn demand_entry(&mut self, map: &Value, key: &Value) -> bool {
        match (map.as_mapping(), key.data()) {
            (Some(table), _) => {
                !self.may_be_null(key)
                    && self.demand(key, SchemaRule::OneOf(table.entries.keys().cloned().collect()))
            }
            (None, Data::String(name)) => self.demand(map, SchemaRule::HasKey(name.clone())),
            (None, _) => false,
        }
    }
}

fn is_reordering(collection: &Value) -> bool {
    matches!(collection.formula(), Some(Formula::Convert(source)) if Place::of(source).is_some())
}

/// `table[choice].name` as `{each row's name}[choice]`, so that only one column is written out.
pub(super) fn narrowed_table(whole: &Value, key: &Value) -> Option<Value> {
    if !key.is_wholly_known() {
        return None;
    }
    let Formula::Index(table, choice) = whole.formula()? else {
        return None;
    };
    if let Some(row) = narrowed_table(table, choice) {
        return narrowed_table(&row, key);
    }
    table.as_mapping()?;
    let column = table.map_values(&mut |_, row| operators::index(row, key)).ok()?;
    operators::index(&column, choice).ok()
}
