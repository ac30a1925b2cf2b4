//! Makes finished template text easy to read, without changing what it renders.
//!
//! It works on the text, after environments are joined, so it sees every repeat and every line's
//! true length.

mod syntax;
mod variables;
mod wrap;

pub use variables::{Hints, with_variables};
pub use wrap::wrapped;

/// The longest line that is left as it is.
pub const WIDEST_LINE: usize = 120;
