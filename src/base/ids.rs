//! Typed positions in a list, so that one list's position cannot be used in another.

pub use typed_index_collections::{TiSlice as IdSlice, TiVec as IdVec};

/// Declares the id of the items of an [`IdVec`].
macro_rules! id {
    ($(#[$documentation:meta])* $name:ident) => {
        $(#[$documentation])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(usize);

        impl From<usize> for $name {
            fn from(position: usize) -> Self {
                Self(position)
            }
        }

        impl From<$name> for usize {
            fn from(id: $name) -> Self {
                id.0
            }
        }
    };
}

pub(crate) use id;
