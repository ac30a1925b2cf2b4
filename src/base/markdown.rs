//! Markdown pages, and users' text in them.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, Error};
use serde_json::Value as Json;

/// Fills in a Jinja template. The texts in `data` are Markdown already.
pub fn page(template: &str, data: &Json) -> Result<String, Error> {
    let mut environment = Environment::empty();
    let syntax = SyntaxConfig::builder().trim_blocks(true).keep_trailing_newline(true).build()?;
    environment.set_syntax(syntax);
    environment.render_str(template, Serde(data))
}

/// Text that Markdown shows as it is, in a table's cell too.
pub fn markdown_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '#' | '!' | '$' => {
                escaped.extend(['\\', character])
            }
            _ if character.is_control() => escaped.push(' '),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// As a code span, in a table's cell too.
pub fn code(text: &str) -> String {
    if !text.contains(|c: char| c.is_control() || matches!(c, '`' | '|')) {
        return ["`", text, "`"].concat();
    }
    let text = text.replace(char::is_control, " ");
    if text.contains('`') {
        markdown_text(&text)
    } else {
        format!("`{}`", text.replace('|', "\\|"))
    }
}
