//! Which variables and attributes lend their text to a value, as against deciding about it.

use crate::base::sorted::SortedSet;
use crate::terraform::address::without_keys;
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::{Data, External, Formula, Operation, PathStep, Type, Value};

/// A root variable, or a part of one.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    pub variable: Name,
    pub path: Vec<PathStep>,
}

impl Part {
    pub fn contains(&self, other: &Self) -> bool {
        self.variable == other.variable
            && self.path.len() <= other.path.len()
            && (self.path.iter().zip(&other.path))
                .all(|(own, theirs)| own == theirs || *own == PathStep::Every)
    }

    /// What it is in a value of its variable.
    pub fn within<'v>(&self, whole: &'v Value) -> Vec<&'v Value> {
        self.path.iter().fold(vec![whole], |found, step| {
            found.into_iter().flat_map(|value| parts_at(value, step)).collect()
        })
    }
}

fn parts_at<'v>(collection: &'v Value, step: &PathStep) -> Vec<&'v Value> {
    match step {
        PathStep::Key(key) => Vec::from_iter(collection.get(key)),
        PathStep::Index(at) => Vec::from_iter(collection.as_items().and_then(|it| it.get(*at))),
        PathStep::Every => collection.parts(),
    }
}

/// An attribute of something that stays in Terraform.
pub struct Reference<'v> {
    pub external: &'v External,
    /// The names that lead to it, without the keys of instances.
    pub attributes: Vec<&'v str>,
}

impl<'v> Reference<'v> {
    pub fn of(value: &'v Value) -> Option<Self> {
        match value.formula()? {
            Formula::External(external) => Some(Self { external, attributes: Vec::new() }),
            Formula::Splat(whole) => Self::of(whole),
            Formula::Element(over) => Self::of(&over.collection),
            Formula::Index(whole, key) => {
                let mut reference = Self::of(whole)?;
                let picks_instance = matches!(whole.formula(), Some(Formula::External(_)))
                    && whole.ty() != Type::Dynamic;
                if !picks_instance && !key.holds_secret() {
                    reference.attributes.extend(key.as_str());
                }
                Some(reference)
            }
            _ => None,
        }
    }

    /// As `not_secret` lists it.
    pub fn name(&self) -> String {
        let mut name = without_keys(&self.external.to_string());
        for attribute in &self.attributes {
            name.extend([".", attribute]);
        }
        name
    }
}

#[derive(Debug, Default)]
pub struct Flow {
    pub parts: SortedSet<Part>,
    /// Each a [`Reference::name`].
    pub attributes: SortedSet<String>,
    /// Whether the value may hold less than all of `parts`.
    pub is_rough: bool,
}

impl Flow {
    pub fn to(value: &Value) -> Self {
        let mut flow = Self::default();
        flow.add(value, &[]);
        flow
    }

    /// Adds what flows into the part of `value` that `path` leads to.
    fn add(&mut self, value: &Value, path: &[PathStep]) {
        if value.is_wholly_known() {
            return;
        }
        if let Some(reference) = Reference::of(value) {
            self.attributes.insert(reference.name());
            return;
        }
        let inner = path.get(1..).unwrap_or_default();
        let Data::Unknown(unknown) = value.data() else {
            for part in parts_at(value, path.first().unwrap_or(&PathStep::Every)) {
                self.add(part, inner);
            }
            return;
        };
        match &unknown.formula {
            Formula::Variable(name) => {
                self.parts.insert(Part { variable: name.clone(), path: path.to_vec() });
            }
            // A key shows in addresses and names, so it is never the secret.
            Formula::Key(_) => {}
            Formula::Element(over) => self.add_within(&over.collection, PathStep::Every, path),
            Formula::Index(whole, key) => self.add_by_key(whole, key, path),
            Formula::Call(Operation::Lookup | Operation::Element, arguments) => {
                if let [whole, key, defaults @ ..] = &arguments[..] {
                    self.add_by_key(whole, key, path);
                    self.add_each(defaults, path);
                }
            }
            Formula::Conditional(_, then, otherwise) => self.add_each([then, otherwise], path),
            Formula::Convert(inner) | Formula::Coerce(_, inner) | Formula::InYaml(_, inner) => {
                self.add(inner, path);
            }
            Formula::For(each) if !each.groups => self.add(&each.item, inner),
            Formula::Call(Operation::Merge | Operation::Try, parts) => self.add_each(parts, path),
            Formula::Call(operation, _) if operation.reads_files() => {}
            formula => {
                self.is_rough = true;
                self.add_each(formula.operands(), &[]);
            }
        }
    }

    fn add_each<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>, path: &[PathStep]) {
        for value in values {
            self.add(value, path);
        }
    }

    fn add_by_key(&mut self, whole: &Value, key: &Value, path: &[PathStep]) {
        let step = key.as_str().map_or(PathStep::Every, PathStep::from);
        self.is_rough |= step == PathStep::Every;
        self.add_within(whole, step, path);
    }

    fn add_within(&mut self, whole: &Value, step: PathStep, path: &[PathStep]) {
        let mut longer = vec![step];
        longer.extend_from_slice(path);
        self.add(whole, &longer);
    }
}
