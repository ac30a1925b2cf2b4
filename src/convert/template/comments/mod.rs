//! The author's comments, by the fields that they stand at.

mod placing;

use std::rc::Rc;

pub(super) use placing::{Destination, commented, into_document};

/// The comments at one field, and at those within it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Comments {
    /// Lines, without their `#`.
    pub above: Vec<String>,
    /// What ends the field's own line.
    pub beside: Option<String>,
    pub fields: Vec<(String, Comments)>,
    /// All of a list's items, or of the blocks of one kind.
    pub items: Vec<Comments>,
    /// An item's `name`, by which it is found if the provider has changed the order.
    pub name: Option<String>,
    /// The text of an item that is a literal, by which it is found in a list that was put together.
    pub literal: Option<String>,
    /// Whether it is a block of HCL, whose fields the provider may have moved up a level.
    pub is_block: bool,
}

impl Comments {
    /// `None` if there are none, as for most objects.
    pub fn shared(self) -> Option<Rc<Self>> {
        (self != Self::default()).then(|| Rc::new(self))
    }

    pub fn is_empty(&self) -> bool {
        self.above.is_empty()
            && self.beside.is_none()
            && self.fields.iter().all(|(_, field)| field.is_empty())
            && self.items.iter().all(Self::is_empty)
    }

    /// The comments at a field, which is added if it has none yet.
    pub fn field(&mut self, key: &str) -> &mut Self {
        let known = self.fields.iter().position(|(own, _)| own == key);
        let position = known.unwrap_or_else(|| {
            self.fields.push((key.to_owned(), Self::default()));
            self.fields.len() - 1
        });
        &mut self.fields[position].1
    }

    pub fn take_field(&mut self, key: &str) -> Self {
        let position = self.fields.iter().position(|(own, _)| own == key);
        position.map(|position| self.fields.remove(position).1).unwrap_or_default()
    }

    pub fn absorb(&mut self, other: Self) {
        self.above.extend(other.above);
        match self.beside {
            Some(_) => self.above.extend(other.beside),
            None => self.beside = other.beside,
        }
        for (key, field) in other.fields {
            self.field(&key).absorb(field);
        }
        self.items.extend(other.items);
        self.name = self.name.take().or(other.name);
        self.literal = self.literal.take().or(other.literal);
        self.is_block |= other.is_block;
    }
}
