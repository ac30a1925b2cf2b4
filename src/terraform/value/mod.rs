//! Terraform's values. One is known or unknown, and may be sensitive; an unknown has a formula.

mod collection;
mod convert;
mod entries;
mod external;
mod formula;
pub mod json;
mod number;
mod operation;
mod path;
mod reach;
mod source;
mod structure;
mod types;
mod unify;

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use crate::base::sorted::Arrange;

pub use collection::{Mapping, MappingKind, Sequence, SequenceKind, Summary};
pub use entries::Entries;
pub use external::{External, ModuleStep, Referent};
pub use formula::{Coercion, Comprehension, Formula, Loop, LoopId, Unknown, YamlPlace};
pub use number::Number;
pub use operation::Operation;
pub use path::{Path, PathStep, is_identifier};
pub use source::to_terraform;
pub use types::Type;

/// Cheap to clone. `==` compares structure, formulas included, and ignores sensitivity.
#[derive(Debug, Clone)]
pub struct Value {
    data: Data,
    sensitive: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Data {
    Null(Type),
    Bool(bool),
    Number(Number),
    String(Rc<str>),
    Sequence(Rc<Sequence>),
    Mapping(Rc<Mapping>),
    Unknown(Rc<Unknown>),
}

impl Value {
    pub const NULL: Self = Self::new(Data::Null(Type::Dynamic));

    const fn new(data: Data) -> Self {
        Self { data, sensitive: false }
    }

    pub fn null(ty: Type) -> Self {
        Self::new(Data::Null(ty))
    }

    pub fn tuple(items: impl IntoIterator<Item = Self>) -> Self {
        Self::sequence(SequenceKind::Tuple, items.into_iter().collect())
    }

    pub fn list(element: Type, items: impl IntoIterator<Item = Self>) -> Self {
        Self::sequence(SequenceKind::List(element), items.into_iter().collect())
    }

    /// With an unknown item neither the size nor the order is known, so the whole set is unknown.
    pub fn set(element: Type, items: impl IntoIterator<Item = Self>) -> Self {
        let mut items: Vec<Self> = items.into_iter().collect();
        let summary = Summary::around(&items);
        if summary.unknown {
            let list = Self::list(element.clone(), items);
            return Self::unknown(Type::set(element), Formula::Convert(list));
        }
        items.arrange_by(collection::set_order);
        items.dedup();
        Self::sequence(SequenceKind::Set(element), items).sensitive_if(summary.sensitive)
    }

    /// The items of a set must be in order already.
    pub fn sequence(kind: SequenceKind, items: Vec<Self>) -> Self {
        Self::new(Data::Sequence(Rc::new(Sequence::new(kind, items))))
    }

    pub fn object<K: Into<Rc<str>>>(entries: impl IntoIterator<Item = (K, Self)>) -> Self {
        let entries = entries.into_iter().map(|(key, value)| (key.into(), value));
        Self::mapping(MappingKind::Object, entries.collect())
    }

    pub fn mapping(kind: MappingKind, entries: Entries) -> Self {
        Self::new(Data::Mapping(Rc::new(Mapping::new(kind, entries))))
    }

    /// An unknown is sensitive if anything that it is computed from is.
    pub fn unknown(ty: Type, formula: Formula) -> Self {
        let inner = Summary::around(formula.operands());
        let operations = inner.operations.saturating_add(1);
        let summary = Summary { unknown: true, nesting: 0, operations, ..inner };
        let unknown = Unknown { ty, formula, origin: OnceCell::new(), summary };
        Self::new(Data::Unknown(Rc::new(unknown)))
    }

    /// The result of a function whose arguments are not all known.
    pub fn call(operation: Operation, ty: Type, arguments: Vec<Self>) -> Self {
        Self::unknown(ty, Formula::Call(operation, arguments))
    }

    pub fn data(&self) -> &Data {
        &self.data
    }

    pub fn ty(&self) -> Type {
        match &self.data {
            Data::Null(ty) => ty.clone(),
            Data::Bool(_) => Type::Bool,
            Data::Number(_) => Type::Number,
            Data::String(_) => Type::String,
            Data::Sequence(sequence) => match &sequence.kind {
                SequenceKind::List(element) => Type::list(element.clone()),
                SequenceKind::Set(element) => Type::set(element.clone()),
                SequenceKind::Tuple => sequence.summary.type_of(&sequence.ty, || {
                    Type::Tuple(Rc::new(sequence.items.iter().map(Self::ty).collect()))
                }),
            },
            Data::Mapping(mapping) => {
                if let Some(element) = mapping.element_type() {
                    return Type::map(element.clone());
                }
                let types = mapping.entries.iter().map(|(key, item)| (key.clone(), item.ty()));
                mapping.summary.type_of(&mapping.ty, || Type::Object(Rc::new(types.collect())))
            }
            Data::Unknown(unknown) => unknown.ty.clone(),
        }
    }

    /// For a message: "null", "a string", "an object".
    pub fn describe(&self) -> &'static str {
        if self.is_null() { "null" } else { self.ty().describe() }
    }

    #[inline]
    pub fn summary(&self) -> Summary {
        let leaf = |weight| Summary { weight: Summary::LEAF_WEIGHT + weight, ..Summary::default() };
        let inner = match &self.data {
            Data::Null(_) | Data::Bool(_) => leaf(0),
            Data::Number(number) => leaf(number.extra_digits()),
            Data::String(text) => leaf(text.len() as u64),
            Data::Sequence(sequence) => sequence.summary,
            Data::Mapping(mapping) => mapping.summary,
            Data::Unknown(unknown) => unknown.summary,
        };
        Summary { sensitive: inner.sensitive || self.sensitive, ..inner }
    }

    /// Whether nothing in the value, at any depth, is unknown.
    pub fn is_wholly_known(&self) -> bool {
        !self.summary().unknown
    }

    /// Whether the value or any part of it is sensitive.
    pub fn holds_secret(&self) -> bool {
        self.summary().sensitive
    }

    /// Whether the value as a whole is marked. What is taken out of it must be marked too.
    pub fn is_sensitive(&self) -> bool {
        self.sensitive
    }

    pub fn sensitive_if(self, sensitive: bool) -> Self {
        Self { sensitive: self.sensitive || sensitive, ..self }
    }

    /// Without the mark on the whole. Marks on its parts stay.
    pub fn unmarked(self) -> Self {
        Self { sensitive: false, ..self }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null(_))
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Data::Bool(truth) = self.data { Some(truth) } else { None }
    }

    pub fn as_number(&self) -> Option<&Number> {
        if let Data::Number(number) = &self.data { Some(number) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Data::String(text) = &self.data { Some(text) } else { None }
    }

    /// The items of a list, set or tuple, without the mark on the whole.
    pub fn as_items(&self) -> Option<&[Self]> {
        if let Data::Sequence(sequence) = &self.data { Some(&sequence.items) } else { None }
    }

    /// The entries of a map or object, without the mark on the whole.
    pub fn as_mapping(&self) -> Option<&Mapping> {
        if let Data::Mapping(mapping) = &self.data { Some(mapping) } else { None }
    }

    pub fn as_unknown(&self) -> Option<&Unknown> {
        if let Data::Unknown(unknown) = &self.data { Some(unknown) } else { None }
    }

    pub fn formula(&self) -> Option<&Formula> {
        self.as_unknown().map(|unknown| &unknown.formula)
    }

    /// An entry that is present and not null, without the mark on the whole.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_mapping()?.entries.get(key).filter(|value| !value.is_null())
    }

    /// [`Self::get`] at each of the keys in turn.
    pub fn at(&self, keys: &[&str]) -> Option<&Self> {
        keys.iter().try_fold(self, |value, key| value.get(key))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.data == other.data
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.data.hash(state);
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::new(Data::Bool(truth))
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Self::new(Data::Number(number))
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Number::from(number).into()
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Number::from(count).into()
    }
}

/// Every string in Terraform is in NFC.
fn normalized(text: Rc<str>) -> Rc<str> {
    use unicode_normalization::{UnicodeNormalization, is_nfc};
    if text.is_ascii() || is_nfc(&text) { text } else { text.nfc().collect::<String>().into() }
}

impl From<Rc<str>> for Value {
    fn from(text: Rc<str>) -> Self {
        Self::new(Data::String(normalized(text)))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Rc::<str>::from(text).into()
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Rc::<str>::from(text).into()
    }
}
