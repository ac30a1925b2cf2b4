//! HCL text to a tree with spans.

pub mod ast;
mod body;
mod collection;
mod cursor;
mod expression;
mod template;
mod text;
mod walk;

use ast::{Body, Expr};
use cursor::Parser;

use crate::diagnostic::{Diagnostic, FileId};

/// Parses a file. After an error it goes on at the next top-level block.
pub fn parse_body(file: FileId, text: &str) -> (Body, Vec<Diagnostic>) {
    Parser::of_file(file, text).file()
}

pub fn parse_expression(file: FileId, text: &str) -> Result<Expr, Diagnostic> {
    Parser::of_file(file, text).lone_expression()
}

/// Parses text that is a template throughout, as `templatefile` reads it.
pub fn parse_template(file: FileId, text: &str) -> Result<Expr, Diagnostic> {
    Parser::of_file(file, text).bare_template()
}
