//! Points a module call at a private copy.

use super::removal::without_arguments;
use super::text::{Edit, literal};
use crate::terraform::syntax::ast::Block;

/// A local source takes no `version`.
pub fn repoint(text: &str, call: &Block, source: &str) -> Vec<Edit> {
    let mut edits = without_arguments(text, &call.body, &|argument| &*argument.name == "version");
    let old = call.body.attribute("source");
    edits.extend(old.map(|old| Edit::new(old.value.span.range(), literal(&source.into()))));
    edits
}
