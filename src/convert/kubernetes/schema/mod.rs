//! The shape that the API server expects of an object, for built-in and custom kinds alike.

mod built_in;
mod custom;

use std::cell::OnceCell;
use std::fmt;
use std::rc::Rc;

pub use built_in::{BuiltInKind, built_in_kinds};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Namespaced,
    Cluster,
}

/// Cheap to clone.
#[derive(Debug, Clone)]
pub enum Schema {
    /// Free-form.
    Any,
    Bool,
    Integer,
    Number,
    String,
    /// A string in base64.
    Bytes,
    /// A string such as `500m`. The server takes a number too.
    Quantity,
    IntOrString,
    List(Rc<Schema>),
    Map(Rc<Schema>),
    Record(Rc<Record>),
}

impl Schema {
    /// The schema of a kind that Kubernetes itself serves at that version.
    pub fn built_in(api_version: &str, kind: &str) -> Option<Self> {
        let mut kinds = built_in_kinds().iter();
        kinds.find(|known| known.kind == kind && known.api_version == api_version)?.schema()
    }

    /// A built-in type by its name, such as `meta.v1.ObjectMeta`.
    pub fn named(name: &str) -> Option<Self> {
        built_in::record(name).map(Self::Record)
    }

    pub fn as_record(&self) -> Option<&Record> {
        if let Self::Record(record) = self { Some(record) } else { None }
    }

    /// For a message: "an integer", "a list".
    pub fn describe(&self) -> &'static str {
        match self {
            Self::Any => "any value",
            Self::Bool => "a bool",
            Self::Integer => "an integer",
            Self::Number => "a number",
            Self::String | Self::Bytes => "a string",
            Self::Quantity => "a quantity",
            Self::IntOrString => "an integer or a string",
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
            Self::Record(_) => "an object",
        }
    }
}

/// An object with named fields.
pub struct Record {
    /// Such as `core.v1.PodSpec`. Empty for a part of a custom resource.
    pub name: &'static str,
    /// Whether it may hold fields besides those that it names.
    pub open: bool,
    /// A built-in type's fields as the table has them. They are parsed on first use, which also
    /// lets a type hold itself.
    unparsed: &'static str,
    fields: OnceCell<Vec<Field>>,
}

#[derive(Debug, Clone)]
pub struct Field {
    pub name: Rc<str>,
    pub schema: Schema,
    pub required: bool,
}

impl Record {
    /// Sorted by name.
    pub fn fields(&self) -> &[Field] {
        self.fields.get_or_init(|| built_in::fields(self.unparsed))
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        let fields = self.fields();
        fields.get(fields.binary_search_by(|field| (*field.name).cmp(name)).ok()?)
    }
}

/// Leaves out the fields, which may lead back to the record.
impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Record").field("name", &self.name).finish_non_exhaustive()
    }
}
