//! The root variables that a chart reads from `.Values`, and the places within them.

use std::rc::Rc;

use super::scalar::DELETED_BY_HELM;
use super::validated::Validated;
use crate::base::sorted::{SortedMap, SortedSet};
use crate::convert::history::Naming;
use crate::terraform::eval::{Attribute, Constraint};
use crate::terraform::syntax::ast::Name;
use crate::terraform::value::{Data, Formula, Number, Path, PathStep, Type, Value};

/// Helm reads every number as a 64-bit float, which holds whole numbers up to this one.
pub const LARGEST_EXACT: i64 = (1 << 53) - 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Supply {
    /// Its value is written in a values file, so it can be fixed instead.
    Written,
    /// It has no value, or one that must not be written.
    Required,
}

#[derive(Debug, Clone)]
pub struct LiveVariable {
    pub constraint: Constraint,
    /// The declared type, with `any` narrowed to what the samples have.
    pub ty: Type,
    /// The values that it is given, one for each environment that gives one.
    pub samples: Vec<Value>,
    pub supply: Supply,
    pub declared: Declared,
}

/// What a variable's block asks of its value, beyond its type.
#[derive(Debug, Clone, Default)]
pub struct Declared {
    pub refuses_null: bool,
    pub validations: Vec<(Path, Validated)>,
}

impl LiveVariable {
    pub fn new(constraint: Constraint, samples: Vec<Value>, supply: Supply) -> Self {
        let ty = narrowed(&constraint.ty(), &samples.iter().collect::<Vec<_>>());
        Self { constraint, ty, samples, supply, declared: Declared::default() }
    }

    /// Why a values file cannot carry its samples, if it cannot.
    pub fn unfit(&self) -> Option<&'static str> {
        self.samples.iter().find_map(|sample| unfit(sample, &self.ty))
    }
}

fn narrowed(declared: &Type, samples: &[&Value]) -> Type {
    let samples: Vec<&Value> = samples.iter().copied().filter(|sample| !sample.is_null()).collect();
    let element = |declared: &Type| {
        narrowed(declared, &samples.iter().flat_map(|sample| sample.parts()).collect::<Vec<_>>())
    };
    let attribute = |name: &Rc<str>, declared: &Type| {
        (
            name.clone(),
            narrowed(
                declared,
                &samples.iter().filter_map(|sample| sample.get(name)).collect::<Vec<_>>(),
            ),
        )
    };
    match declared {
        Type::List(inner) => Type::list(element(inner)),
        Type::Set(inner) => Type::set(element(inner)),
        Type::Map(inner) => Type::map(element(inner)),
        Type::Object(types) => {
            Type::Object(Rc::new(types.iter().map(|(name, ty)| attribute(name, ty)).collect()))
        }
        Type::Dynamic => {
            let Some(first) = samples.first() else { return Type::Dynamic };
            let all = |test: &dyn Fn(&Value) -> bool| samples.iter().all(|sample| test(sample));
            let is_uniform = || {
                let types: Vec<Type> =
                    samples.iter().flat_map(|sample| sample.parts()).map(Value::ty).collect();
                types.iter().all(|ty| *ty == types[0])
            };
            let same_keys = |sample: &Value| keys(sample) == keys(first);
            match first.data() {
                Data::Sequence(_) if all(&|sample| sample.as_items().is_some()) => {
                    Type::list(element(declared))
                }
                Data::Mapping(_)
                    if all(&|sample| sample.as_mapping().is_some()) && is_uniform() =>
                {
                    Type::map(element(declared))
                }
                Data::Mapping(mapping) if all(&same_keys) => Type::Object(Rc::new(
                    mapping.entries.keys().map(|name| attribute(name, declared)).collect(),
                )),
                _ if first.ty().is_primitive() && all(&|sample| sample.ty() == first.ty()) => {
                    first.ty()
                }
                _ => Type::Dynamic,
            }
        }
        _ => declared.clone(),
    }
}

fn keys(value: &Value) -> Option<SortedSet<&Rc<str>>> {
    Some(value.as_mapping()?.entries.keys().collect())
}

fn unfit(value: &Value, ty: &Type) -> Option<&'static str> {
    const NULL_ELEMENT: &str = "its value holds a null element, which Helm would drop";
    match (value.data(), ty) {
        (Data::Number(number), _) if !fits_helm(number) => {
            Some("its value holds a number that Helm would round")
        }
        (Data::String(text), _)
            if text.contains(DELETED_BY_HELM) || text.chars().any(breaks_json) =>
        {
            Some("its value holds text that Helm would alter")
        }
        (Data::Unknown(_), _) => Some("its value is not known"),
        (Data::Mapping(mapping), Type::Object(types)) => mapping
            .entries
            .iter()
            .find_map(|(key, item)| unfit(item, types.get(key).unwrap_or(&Type::Dynamic))),
        _ => value.parts().into_iter().find_map(|item| {
            if item.is_null() { Some(NULL_ELEMENT) } else { unfit(item, &ty.element()) }
        }),
    }
}

/// `toJson` and `toYaml` pass these on unescaped, and YAML refuses or folds them.
fn breaks_json(character: char) -> bool {
    matches!(character, '\u{7f}'..='\u{9f}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether a float holds the number, and Helm prints it with the same digits.
pub fn fits_helm(number: &Number) -> bool {
    match number.to_i64() {
        Some(whole) => whole.unsigned_abs() <= LARGEST_EXACT.unsigned_abs(),
        None => {
            let float = number.to_f64();
            (1e-6..1e15).contains(&float.abs()) && float.to_string() == number.to_string()
        }
    }
}

/// A variable, or a part of one.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub variable: Name,
    pub path: Path,
    /// Whether it is the keys of the entries that the path leads to, in place of their values.
    pub is_keys: bool,
}

impl Place {
    pub fn whole(variable: &Name) -> Self {
        Self { variable: variable.clone(), path: Path::default(), is_keys: false }
    }

    pub fn join(&self, step: PathStep) -> Self {
        Self { variable: self.variable.clone(), path: self.path.join(step), is_keys: false }
    }

    /// The keys of the map at this place.
    pub fn keys(&self) -> Self {
        Self { is_keys: true, ..self.join(PathStep::Every) }
    }

    /// Where an unknown is read from, if it is read with no change.
    pub fn of(value: &Value) -> Option<Self> {
        match value.formula()? {
            Formula::Variable(name) => Some(Self::whole(name)),
            Formula::Index(whole, key) => {
                Some(Self::of(whole)?.join(match (key.data(), whole.ty()) {
                    (Data::String(name), Type::Object(_) | Type::Dynamic) => {
                        PathStep::Key(name.clone())
                    }
                    (_, Type::Map(_) | Type::List(_)) => PathStep::Every,
                    _ => return None,
                }))
            }
            Formula::Element(over) => {
                Some(Self::of_elements(&over.collection)?.join(PathStep::Every))
            }
            Formula::Key(over) if matches!(over.collection.ty(), Type::Map(_)) => {
                Some(Self::of(&over.collection)?.keys())
            }
            _ => None,
        }
    }

    /// A list keeps its elements when it is made a set.
    fn of_elements(collection: &Value) -> Option<Self> {
        match collection.formula()? {
            Formula::Convert(source) if source.ty().element() == collection.ty().element() => {
                Self::of_elements(source)
            }
            _ if matches!(collection.ty(), Type::Object(_) | Type::Tuple(_)) => None,
            _ => Self::of(collection),
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct LiveVariables {
    pub by_name: SortedMap<Name, LiveVariable>,
    /// A folder with the original names keeps the keys of its values too.
    pub naming: Naming,
    /// Places that the configuration compares with null.
    pub null_tested: SortedSet<Place>,
    /// Likewise for what is not read from a variable.
    pub(super) null_tested_inputs: rustc_hash::FxHashSet<Value>,
    /// The type that the first use of each untyped place took it for.
    pub(super) taken_for: std::cell::RefCell<SortedMap<Place, Type>>,
}

impl LiveVariables {
    /// What the given values hold at a place.
    pub fn samples(&self, place: &Place) -> Vec<Value> {
        let Some(live) = self.by_name.get(&place.variable) else { return Vec::new() };
        let mut values = live.samples.clone();
        for (position, step) in place.path.0.iter().enumerate() {
            let wants_keys = place.is_keys && position + 1 == place.path.0.len();
            let mut parts = Vec::new();
            for value in &values {
                match step {
                    PathStep::Every if wants_keys => {
                        let keys = keys(value).into_iter().flatten();
                        parts.extend(keys.map(|key| Value::from(key.clone())));
                    }
                    PathStep::Every => parts.extend(value.parts().into_iter().cloned()),
                    _ => parts.extend(value.part(&Path(vec![step.clone()]))),
                }
            }
            values = parts;
        }
        values
    }

    /// The declaration of the attribute at a place.
    pub fn attribute(&self, place: &Place) -> Option<&Attribute> {
        self.declaration(place)?.1
    }

    /// Whether it is declared as a collection of `any`, whose elements Terraform gives one type.
    pub fn unifies_elements(&self, place: &Place) -> bool {
        match self.declaration(place) {
            Some((
                Constraint::List(element) | Constraint::Set(element) | Constraint::Map(element),
                _,
            )) => element.ty() == Type::Dynamic,
            _ => false,
        }
    }

    fn declaration(&self, place: &Place) -> Option<(&Constraint, Option<&Attribute>)> {
        let mut constraint = &self.by_name.get(&place.variable)?.constraint;
        let mut last = None;
        for step in &place.path.0 {
            (constraint, last) = match (constraint, step) {
                (Constraint::Object(attributes), PathStep::Key(name)) => attributes
                    .get(name)
                    .map(|attribute| (&attribute.constraint, Some(attribute)))?,
                (
                    Constraint::List(element) | Constraint::Set(element) | Constraint::Map(element),
                    PathStep::Every,
                ) => (&**element, None),
                _ => return None,
            };
        }
        Some((constraint, last))
    }

    /// What stands in for an optional attribute that is left out, unless that is null.
    pub fn stand_in(&self, place: &Place) -> Option<&Value> {
        self.attribute(place)?.default.as_ref().filter(|default| !default.is_null())
    }

    /// A value as a values file holds it. An `optional()` default stands in the templates alone.
    pub fn as_written(&self, name: &Name, value: &Value) -> Value {
        if self.naming == Naming::Original {
            return value.clone();
        }
        self.without_stand_ins(&Place::whole(name), value)
    }

    fn without_stand_ins(&self, place: &Place, value: &Value) -> Value {
        let Some(mapping) = value.as_mapping() else {
            let Some(items) = value.as_items() else { return value.clone() };
            let place = place.join(PathStep::Every);
            return Value::tuple(items.iter().map(|item| self.without_stand_ins(&place, item)));
        };
        let mut entries = Vec::new();
        for (key, item) in &mapping.entries {
            let is_map = mapping.element_type().is_some();
            let place =
                place.join(if is_map { PathStep::Every } else { PathStep::Key(key.clone()) });
            if self.stand_in(&place) != Some(item) {
                entries.push((key.clone(), self.without_stand_ins(&place, item)));
            }
        }
        Value::object(entries)
    }

    /// Null is allowed only where the configuration expects it. Elsewhere the schema refuses it,
    /// which spares the templates a test at every use.
    pub fn is_nullable(&self, place: &Place) -> bool {
        if place.path.0.last() == Some(&PathStep::Every) {
            return false;
        }
        let refuses_null = |live: &LiveVariable| live.declared.refuses_null;
        if place.path.0.is_empty() && self.by_name.get(&place.variable).is_some_and(refuses_null) {
            return false;
        }
        match self.attribute(place).and_then(|attribute| attribute.default.as_ref()) {
            Some(default) => default.is_null(),
            None => {
                self.null_tested.contains(place) || self.samples(place).iter().any(Value::is_null)
            }
        }
    }

    /// Whether what is at a place is just what a values file holds there, at every depth.
    pub fn is_verbatim(&self, place: &Place, ty: &Type) -> bool {
        match ty {
            Type::Set(_) => false,
            Type::List(element) | Type::Map(element) => {
                self.is_verbatim(&place.join(PathStep::Every), element)
            }
            Type::Object(types) => types.iter().all(|(name, ty)| {
                let place = place.join(PathStep::Key(name.clone()));
                !self.is_nullable(&place)
                    && self.stand_in(&place).is_none()
                    && self.is_verbatim(&place, ty)
            }),
            Type::Tuple(types) => types.iter().all(Type::is_primitive),
            _ => true,
        }
    }

    /// Whether an optional attribute with a default lies anywhere below a place.
    pub fn has_stand_in(&self, place: &Place, ty: &Type) -> bool {
        match ty {
            Type::List(element) | Type::Set(element) | Type::Map(element) => {
                self.has_stand_in(&place.join(PathStep::Every), element)
            }
            Type::Object(types) => types.iter().any(|(name, ty)| {
                let place = place.join(PathStep::Key(name.clone()));
                self.stand_in(&place).is_some() || self.has_stand_in(&place, ty)
            }),
            _ => false,
        }
    }

    /// Notes that a value is compared with null. It may be one of several places.
    pub fn expect_null(&mut self, tested: &Value) {
        match tested.formula() {
            Some(Formula::Convert(source)) => self.expect_null(source),
            Some(Formula::Conditional(_, then, otherwise)) => {
                for branch in [then, otherwise] {
                    self.expect_null(branch);
                }
            }
            _ => match Place::of(tested) {
                Some(place) => _ = self.null_tested.insert(place),
                None => _ = self.null_tested_inputs.insert(tested.clone()),
            },
        }
    }
}

/// Prints as a values file names it: `teams.*.replicas`.
impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.variable)?;
        self.path.0.iter().try_for_each(|step| match step {
            PathStep::Key(name) => write!(f, ".{name}"),
            PathStep::Index(_) | PathStep::Every => f.write_str(".*"),
        })
    }
}
