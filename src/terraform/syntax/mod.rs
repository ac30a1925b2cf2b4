//! HCL text to a tree with spans.

pub mod ast;
mod body;
mod collection;
mod cursor;
mod expression;
mod json;
mod template;
#[cfg(test)]
mod tests;
mod text;
mod walk;

use ast::{Body, Expr};
pub use body::BlockEnds;
pub(crate) use body::set_twice;
use cursor::Parser;

use crate::base::diagnostic::{Diagnostic, Exposure, FileId, Sources, Span};

/// Parses a file. After an error it goes on at the next top-level block.
pub fn parse_body(file: FileId, text: &str) -> (Body, Vec<Diagnostic>) {
    Parser::of_file(file, text).file(&BlockEnds::new())
}

/// Parses a text that no message will quote. Its spans give only positions.
pub fn parse_lone_body(text: &str) -> (Body, Vec<Diagnostic>) {
    parse_body(Sources::default().add("", text.into(), Exposure::Confidential), text)
}

/// Parses a valid file again, and leaves the bodies of these top-level blocks empty.
pub fn parse_body_without(file: FileId, text: &str, skipped: &BlockEnds) -> Body {
    Parser::of_file(file, text).file(skipped).0
}

pub fn parse_expression(file: FileId, text: &str) -> Result<Expr, Diagnostic> {
    Parser::of_file(file, text).lone_expression()
}

/// Parses text that is a template throughout, as `templatefile` reads it.
pub fn parse_template(file: FileId, text: &str) -> Result<Expr, Diagnostic> {
    Parser::of_file(file, text).bare_template()
}

/// Parses JSON to literals, tuples and objects. Its strings stay as they are.
pub fn parse_json(file: FileId, text: &str) -> Result<Expr, Diagnostic> {
    Parser::of_file(file, text).json_document()
}

/// Parses the text of the quoted string at `span` as a template.
pub fn template_in_string(text: &str, span: Span) -> Result<Expr, Diagnostic> {
    Ok(Expr { span, ..Parser::of_string(span, text).bare_template()? })
}

/// Parses the text of the quoted string at `span` as an expression.
pub fn expression_in_string(text: &str, span: Span) -> Result<Expr, Diagnostic> {
    Parser::of_string(span, text).lone_expression()
}

/// Whether `text` can name a variable, a resource or a module.
pub fn is_name(text: &str) -> bool {
    !text.is_empty() && cursor::leading_name(text) == text
}
