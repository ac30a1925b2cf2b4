//! Lists, sets, tuples, maps and objects.

use std::cell::OnceCell;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use super::{Data, Entries, Type, Value};
use crate::base::sorted::Arrange;

/// Facts about all that a value holds. They are kept beside it, since values share parts and a
/// walk could take exponential time.
#[derive(Debug, Clone, Copy, Default)]
pub struct Summary {
    pub unknown: bool,
    pub sensitive: bool,
    pub depth: u16,
    /// Levels of collections, down to the first unknown.
    pub nesting: u16,
    /// The unknowns in it and in their formulas, each as often as a walk would meet it.
    pub operations: u32,
    /// Roughly the size in bytes as JSON.
    pub weight: u64,
}

impl Summary {
    pub(super) const LEAF_WEIGHT: u64 = 8;

    /// A large value keeps its type, so that types share their parts as values do.
    pub(super) fn type_of(self, kept: &OnceCell<Type>, find: impl FnOnce() -> Type) -> Type {
        const LARGE: u64 = 1024;
        if self.weight < LARGE { find() } else { kept.get_or_init(find).clone() }
    }

    pub(super) fn around<'a>(parts: impl IntoIterator<Item = &'a Value>) -> Self {
        let empty = Self { depth: 1, nesting: 1, weight: Self::LEAF_WEIGHT, ..Self::default() };
        parts.into_iter().map(Value::summary).fold(empty, |whole, part| Self {
            unknown: whole.unknown || part.unknown,
            sensitive: whole.sensitive || part.sensitive,
            depth: whole.depth.max(part.depth.saturating_add(1)),
            nesting: whole.nesting.max(part.nesting.saturating_add(1)),
            operations: whole.operations.saturating_add(part.operations),
            weight: whole.weight.saturating_add(part.weight),
        })
    }
}

/// A list and a set name the type of their elements.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum SequenceKind {
    Tuple,
    List(Type),
    Set(Type),
}

#[derive(Debug)]
pub struct Sequence {
    pub kind: SequenceKind,
    pub items: Vec<Value>,
    pub(super) ty: OnceCell<Type>,
    pub(super) summary: Summary,
}

impl Sequence {
    pub(super) fn new(kind: SequenceKind, mut items: Vec<Value>) -> Self {
        // What a filter left may hold room for all that went in.
        items.shrink_to(items.len() * 2);
        Self { kind, summary: Summary::around(&items), items, ty: OnceCell::new() }
    }
}

impl PartialEq for Sequence {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.items == other.items
    }
}

impl Eq for Sequence {}

impl Hash for Sequence {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.items.hash(state);
    }
}

#[derive(Debug, Clone)]
pub enum MappingKind {
    Object,
    /// A map, with the type of its elements.
    Map(Type),
    /// The configured part of something that a server completes. An attribute that is missing
    /// here is that attribute of the given unknown.
    Open(Rc<Value>),
}

impl MappingKind {
    pub fn open(whole: Value) -> Self {
        Self::Open(Rc::new(whole))
    }
}

#[derive(Debug)]
pub struct Mapping {
    pub kind: MappingKind,
    pub entries: Entries,
    pub(super) ty: OnceCell<Type>,
    pub(super) summary: Summary,
}

impl Mapping {
    pub(super) fn new(kind: MappingKind, mut entries: Entries) -> Self {
        entries.shrink_to_fit();
        let mut summary = Summary::around(entries.values());
        let keys = entries.keys().map(|key| key.len() as u64).sum();
        summary.weight = summary.weight.saturating_add(keys);
        Self { kind, entries, summary, ty: OnceCell::new() }
    }

    /// The entries in the order in which Terraform iterates over them.
    pub fn sorted(&self) -> Vec<(&Rc<str>, &Value)> {
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.arrange_by_key(|(key, _)| *key);
        entries
    }

    /// `None` for an object.
    pub fn element_type(&self) -> Option<&Type> {
        match &self.kind {
            MappingKind::Map(element) => Some(element),
            MappingKind::Object | MappingKind::Open(_) => None,
        }
    }
}

impl PartialEq for Mapping {
    fn eq(&self, other: &Self) -> bool {
        self.element_type() == other.element_type() && self.entries == other.entries
    }
}

impl Eq for Mapping {}

impl Hash for Mapping {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.sorted().hash(state);
    }
}

/// The order in which Terraform iterates over a set.
pub(super) fn set_order(left: &Value, right: &Value) -> Ordering {
    match (left.data(), right.data()) {
        (Data::String(left), Data::String(right)) => left.cmp(right),
        (Data::Number(left), Data::Number(right)) => left.cmp(right),
        (Data::Bool(left), Data::Bool(right)) => left.cmp(right),
        (Data::Null(_), _) | (_, Data::Null(_)) => left.is_null().cmp(&right.is_null()),
        _ => {
            let by = |digits| set_key(left, digits).cmp(&set_key(right, digits));
            by(Some(10)).then_with(|| by(None))
        }
    }
}

/// The text by which a set orders its collections, with numbers cut to `digits`.
fn set_key(value: &Value, digits: Option<usize>) -> String {
    let part = |part| set_key(part, digits) + ";";
    match value.data() {
        Data::Null(_) | Data::Unknown(_) => "~".to_owned(),
        Data::Bool(truth) => if *truth { "T" } else { "F" }.to_owned(),
        Data::Number(number) => number.general(digits),
        Data::String(text) => format!("{text:?}"),
        Data::Sequence(sequence) => {
            let items: String = sequence.items.iter().map(part).collect();
            if sequence.kind == SequenceKind::Tuple {
                format!("<{items}>")
            } else {
                format!("[{items}]")
            }
        }
        Data::Mapping(mapping) => {
            let entries = mapping.sorted().into_iter();
            if mapping.element_type().is_none() {
                return format!("<{}>", entries.map(|(_, item)| part(item)).collect::<String>());
            }
            let entries = entries.map(|(key, item)| format!("{key:?}:") + &part(item));
            format!("{{{}}}", entries.collect::<String>())
        }
    }
}
