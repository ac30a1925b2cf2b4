//! Terraform's types.

use std::rc::Rc;

use crate::base::sorted::SortedMap;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Type {
    /// Terraform's `any`: the type of a bare `null`, and of an unknown that could be anything.
    Dynamic,
    Bool,
    Number,
    String,
    List(Rc<Type>),
    Set(Rc<Type>),
    Map(Rc<Type>),
    Tuple(Rc<Vec<Type>>),
    Object(Rc<SortedMap<Rc<str>, Type>>),
}

impl Type {
    pub fn list(element: Self) -> Self {
        Self::List(Rc::new(element))
    }

    pub fn set(element: Self) -> Self {
        Self::Set(Rc::new(element))
    }

    pub fn map(element: Self) -> Self {
        Self::Map(Rc::new(element))
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Self::Bool | Self::Number | Self::String)
    }

    pub fn is_sequence(&self) -> bool {
        matches!(self, Self::List(_) | Self::Set(_) | Self::Tuple(_))
    }

    pub fn is_mapping(&self) -> bool {
        matches!(self, Self::Map(_) | Self::Object(_))
    }

    /// The type that all elements have; `Dynamic` if they differ or there are none.
    pub fn element(&self) -> Self {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => (**element).clone(),
            Self::Tuple(elements) => Self::shared(elements.iter()),
            Self::Object(attributes) => Self::shared(attributes.values()),
            _ => Self::Dynamic,
        }
    }

    fn shared<'a>(mut types: impl Iterator<Item = &'a Self>) -> Self {
        let first = types.next().filter(|first| types.all(|other| other == *first));
        first.cloned().unwrap_or(Self::Dynamic)
    }

    /// The name for a message, with its article: "a list", "an object".
    pub fn describe(&self) -> &'static str {
        match self {
            Self::Dynamic => "a value of any type",
            Self::Bool => "a bool",
            Self::Number => "a number",
            Self::String => "a string",
            Self::List(_) => "a list",
            Self::Set(_) => "a set",
            Self::Map(_) => "a map",
            Self::Tuple(_) => "a tuple",
            Self::Object(_) => "an object",
        }
    }
}
