//! Which types convert to which, and the one type that several convert to.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Type;
use crate::base::sorted::Arrange;

impl Type {
    /// The type that Terraform converts all of `types` to, if there is one.
    pub fn unify(types: &[Self]) -> Option<Self> {
        unify(types)
    }

    /// Whether `any` occurs in the type.
    pub fn holds_dynamic(&self) -> bool {
        *self == Self::Dynamic || self.parts().into_iter().any(Self::holds_dynamic)
    }

    /// The types of the elements or attributes.
    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => vec![element],
            Self::Tuple(elements) => elements.iter().collect(),
            Self::Object(attributes) => attributes.values().collect(),
            Self::Dynamic | Self::Bool | Self::Number | Self::String => Vec::new(),
        }
    }

    /// The type that a value of this type has once converted to `target`, in which `any` is
    /// filled in. `None` if no such value converts.
    pub fn converted(&self, target: &Self) -> Option<Self> {
        let element = |wanted: &Self| {
            let parts = self.parts().into_iter().map(|part| part.converted(wanted));
            let parts = parts.collect::<Option<Vec<_>>>()?;
            if parts.is_empty() || !wanted.holds_dynamic() {
                return Some(wanted.clone());
            }
            unify(&parts)
        };
        match (self, target) {
            (_, Self::Dynamic) => Some(self.clone()),
            (Self::Dynamic, _)
            | (Self::Bool | Self::Number | Self::String, Self::String)
            | (Self::String | Self::Bool, Self::Bool)
            | (Self::String | Self::Number, Self::Number) => Some(target.clone()),
            (_, Self::List(wanted)) if self.is_sequence() => element(wanted).map(Self::list),
            (_, Self::Set(wanted)) if self.is_sequence() => element(wanted).map(Self::set),
            (_, Self::Map(wanted)) if self.is_mapping() => element(wanted).map(Self::map),
            (Self::Tuple(given), Self::Tuple(wanted)) if given.len() == wanted.len() => {
                let elements = given.iter().zip(&**wanted).map(|(from, to)| from.converted(to));
                Some(Self::Tuple(Rc::new(elements.collect::<Option<_>>()?)))
            }
            (_, Self::Object(wanted)) => {
                let attributes = wanted
                    .iter()
                    .map(|(name, to)| Some((name.clone(), self.attribute(name)?.converted(to)?)));
                let attributes = attributes.collect::<Option<_>>()?;
                self.is_mapping().then(|| Self::Object(Rc::new(attributes)))
            }
            _ => None,
        }
    }

    /// The type of what a map or object has under `name`.
    pub fn attribute(&self, name: &str) -> Option<&Self> {
        match self {
            Self::Map(element) => Some(element),
            Self::Object(attributes) => attributes.get(name),
            _ => None,
        }
    }
}

fn unify<'a>(types: impl IntoIterator<Item = &'a Type>) -> Option<Type> {
    let distinct: IndexSet<&Type, FxBuildHasher> = types.into_iter().collect();
    let mut types: Vec<&Type> = distinct.into_iter().collect();
    types.arrange_by_key(|ty| preference(ty));
    let concrete = types.strip_suffix(&[&Type::Dynamic]).unwrap_or(&types);
    let (Some(&first), Some(&last), 2..) = (concrete.first(), concrete.last(), types.len()) else {
        return types.first().copied().cloned();
    };
    let suits_all = |wanted: &Type| types.iter().all(|ty| ty.converted(wanted).is_some());
    if preference(first) == preference(last) && !first.is_primitive() {
        let is_open = concrete.len() < types.len();
        return if is_open { Some(Type::Dynamic) } else { unify_alike(concrete).filter(suits_all) };
    }
    let as_collection = match first {
        Type::List(_) => with_structures_as(&types, Type::list, |ty| matches!(ty, Type::Tuple(_))),
        Type::Map(_) => with_structures_as(&types, Type::map, |ty| matches!(ty, Type::Object(_))),
        _ => None,
    };
    let has = |test: fn(&Type) -> bool| types.iter().any(|ty| test(ty));
    if has(|ty| matches!(ty, Type::Tuple(_))) && has(|ty| matches!(ty, Type::Object(_))) {
        return None;
    }
    as_collection.or_else(|| types.iter().copied().find(|wanted| suits_all(wanted)).cloned())
}

/// Lower for a kind of type that others are converted to in preference.
fn preference(ty: &Type) -> u8 {
    match ty {
        Type::String => 0,
        Type::Number => 1,
        Type::Bool => 2,
        Type::List(_) => 3,
        Type::Tuple(_) => 4,
        Type::Set(_) => 5,
        Type::Map(_) => 6,
        Type::Object(_) => 7,
        Type::Dynamic => 8,
    }
}

fn unify_parts(types: &[&Type]) -> Option<Type> {
    unify(types.iter().flat_map(|ty| ty.parts()))
}

/// Unifies types of one kind. Tuples or objects of different shapes become a list or a map.
fn unify_alike(types: &[&Type]) -> Option<Type> {
    let parts: Vec<_> = types.iter().map(|ty| ty.parts()).collect();
    let same_size = parts.iter().all(|each| each.len() == parts[0].len());
    let columns = || (0..parts[0].len()).map(|at| unify(parts.iter().map(|each| each[at])));
    match types.first()? {
        Type::Tuple(_) if same_size => {
            Some(Type::Tuple(Rc::new(columns().collect::<Option<_>>()?)))
        }
        Type::Object(first)
            if same_size
                && types.iter().all(|ty| first.keys().all(|key| ty.attribute(key).is_some())) =>
        {
            let attributes = first.keys().zip(columns()).map(|(key, ty)| Some((key.clone(), ty?)));
            Some(Type::Object(Rc::new(attributes.collect::<Option<_>>()?)))
        }
        Type::Tuple(_) | Type::List(_) => unify_parts(types).map(Type::list),
        Type::Set(_) => unify_parts(types).map(Type::set),
        _ => unify_parts(types).map(Type::map),
    }
}

/// Unifies lists with tuples, or maps with objects, by making one collection of the latter.
fn with_structures_as(
    types: &[&Type],
    collection: fn(Type) -> Type,
    is_structure: fn(&Type) -> bool,
) -> Option<Type> {
    let (structures, others): (Vec<&Type>, Vec<&Type>) =
        types.iter().partition(|ty| is_structure(ty));
    let gathered = collection(unify_parts(&structures)?);
    let alike = others.iter().all(|ty| preference(ty) == preference(&gathered));
    alike.then(|| unify(others.into_iter().chain([&gathered]))).flatten()
}
