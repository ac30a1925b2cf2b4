//! How a value that is not known yet will be computed.
//!
//! Evaluation is partial: an operation on an unknown gives an unknown that records the operation.
//! Later phases translate that record to Helm or print it as Terraform.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use super::{External, Operation, Summary, Type, Value};
use crate::base::diagnostic::Span;
use crate::terraform::syntax::ast::{BinaryOperator, UnaryOperator};

#[derive(Debug)]
pub struct Unknown {
    pub ty: Type,
    pub formula: Formula,
    /// The innermost expression that gave this value.
    pub origin: OnceCell<Span>,
    pub(super) summary: Summary,
}

impl PartialEq for Unknown {
    fn eq(&self, other: &Self) -> bool {
        self.summary.operations == other.summary.operations
            && self.ty == other.ty
            && self.formula == other.formula
    }
}

impl Eq for Unknown {}

impl Hash for Unknown {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.formula.hash(state);
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Formula {
    /// A root variable that is live, or secret, or has no value.
    Variable(Rc<str>),
    /// Something that only `terraform apply` can tell.
    External(External),
    /// The key or index of a loop's current element.
    Key(Rc<Loop>),
    /// A loop's current element.
    Element(Rc<Loop>),
    /// An attribute or element: the collection, then the key.
    Index(Value, Value),
    /// Text and holes. Each part is a string, and none is `Text` itself: see [`Value::text`].
    Text(Vec<Value>),
    Unary(UnaryOperator, Value),
    Binary(BinaryOperator, Value, Value),
    /// The condition, then the result if true, then the result if false.
    Conditional(Value, Value, Value),
    /// A function with its arguments, already converted to the parameters' types.
    Call(Operation, Vec<Value>),
    /// Terraform's conversion to the unknown's own type.
    Convert(Value),
    For(Comprehension),
    /// `value[*]`, where the value may be a sequence, a single thing or null.
    Splat(Value),
    /// A conversion that a provider makes on the way to the cluster.
    Coerce(Coercion, Value),
    /// A string that stood in YAML text, on condition that it did not change how that text parses.
    /// With no type, it is all of a plain scalar, and takes the type that its text spells.
    InYaml(YamlPlace, Value),
    /// An error on a branch that may never be taken.
    Fails(Rc<str>),
}

/// An iteration over a collection that is not known.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Loop {
    /// Tells apart nested loops over one collection.
    pub id: LoopId,
    pub collection: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId(u64);

impl Loop {
    pub fn over(collection: Value) -> Rc<Self> {
        use std::sync::atomic::{AtomicU64, Ordering};
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Rc::new(Self { id: LoopId(NEXT.fetch_add(1, Ordering::Relaxed)), collection })
    }

    /// The current key. In a set, an element is its own key.
    pub fn key(self: &Rc<Self>) -> Value {
        let ty = match self.collection.ty() {
            Type::Set(_) => return self.element(),
            Type::List(_) | Type::Tuple(_) => Type::Number,
            Type::Map(_) | Type::Object(_) => Type::String,
            _ => Type::Dynamic,
        };
        Value::unknown(ty, Formula::Key(Rc::clone(self)))
    }

    pub fn element(self: &Rc<Self>) -> Value {
        Value::unknown(self.collection.ty().element(), Formula::Element(Rc::clone(self)))
    }
}

/// A `for` expression over an unknown collection.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Comprehension {
    pub over: Rc<Loop>,
    pub condition: Option<Value>,
    /// Present if the result is a map.
    pub key: Option<Value>,
    pub item: Value,
    /// Whether items of one key are gathered in a list.
    pub groups: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Coercion {
    /// A number that must be whole.
    Integer,
    /// A number as `kubernetes_manifest` writes it in a string field: `%.10g`.
    TenDigits,
    /// An integer if it reads as one, else a string.
    IntOrString,
    /// Octal digits to the integer that they spell.
    Octal,
    /// A set of strings in the order of their checksums, as a typed resource sends it.
    ChecksumOrder,
    /// Null in place of `""`, `0` or `false`, which the provider does not send.
    OmitZero,
    /// A string as the value of Helm's `--set-string`.
    SetString,
}

/// Where in YAML text a hole stood.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum YamlPlace {
    /// All of a plain scalar, or enough of it to decide its type.
    WholePlain,
    /// The start of a plain scalar whose other text makes it a string.
    PlainStart,
    /// Further on in a plain scalar whose other text makes it a string.
    InPlain,
    SingleQuoted,
    DoubleQuoted,
    /// A `|` or `>` scalar.
    Block,
}

impl Formula {
    /// The values that the formula is computed from.
    pub fn operands(&self) -> Vec<&Value> {
        match self {
            Self::Variable(_) | Self::Fails(_) => Vec::new(),
            Self::External(external) => {
                external.module.iter().filter_map(|step| step.key.as_ref()).collect()
            }
            Self::Key(over) | Self::Element(over) => vec![&over.collection],
            Self::Unary(_, operand)
            | Self::Convert(operand)
            | Self::Splat(operand)
            | Self::Coerce(_, operand)
            | Self::InYaml(_, operand) => vec![operand],
            Self::Index(left, right) | Self::Binary(_, left, right) => vec![left, right],
            Self::Conditional(condition, then, otherwise) => vec![condition, then, otherwise],
            Self::Text(operands) | Self::Call(_, operands) => operands.iter().collect(),
            Self::For(each) => [&each.over.collection, &each.item]
                .into_iter()
                .chain(&each.condition)
                .chain(&each.key)
                .collect(),
        }
    }
}
