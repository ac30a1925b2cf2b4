//! Strings with holes: a short one as `printf`, a long one as a named template.

use std::fmt::Write as _;

use super::pipeline::Pipeline;
use super::scalar::{escape_actions, is_printable};
use super::writer::{Translated, Writer};
use crate::terraform::value::{Formula, Operation, Type, Value};

/// The named templates of one chart that hold long texts.
#[derive(Default)]
pub struct Definitions {
    bodies: indexmap::IndexMap<String, String>,
    /// How many of them stand in a file already.
    written: usize,
}

impl Definitions {
    /// Gives the name to include it by.
    fn add(&mut self, stem: &str, body: String) -> String {
        let numbered = (2..=self.bodies.len() + 2).map(|number| format!("{stem}.{number}"));
        let is_free = |name: &String| {
            self.bodies
                .get_full(name)
                .is_none_or(|(at, _, other)| at >= self.written && *other == body)
        };
        let name =
            std::iter::once(stem.to_owned()).chain(numbered).find(is_free).unwrap_or_default();
        self.bodies.insert(name.clone(), body);
        name
    }

    /// The text that defines those added since the last call.
    pub fn take_new(&mut self) -> String {
        let start = std::mem::replace(&mut self.written, self.bodies.len());
        self.bodies[start..].iter().map(|(name, body)| definition(name, body)).collect()
    }

    pub(super) fn count(&self) -> usize {
        self.bodies.len()
    }

    pub(super) fn truncate(&mut self, count: usize) {
        self.bodies.truncate(count);
    }
}

impl Writer<'_> {
    pub(super) fn formatted(&mut self, parts: &[Value]) -> Translated {
        if parts.iter().any(has_lines) {
            return self.named_text(&Value::text(parts.iter().cloned()));
        }
        let format: String = parts
            .iter()
            .map(|part| part.as_str().map_or("%s".to_owned(), |text| text.replace('%', "%%")))
            .collect();
        let holes: Vec<Value> =
            parts.iter().filter(|part| part.as_unknown().is_some()).cloned().collect();
        let arguments = self.each(&holes, Self::present)?;
        Ok(Pipeline::call("printf", [Pipeline::string(&format)].into_iter().chain(arguments)))
    }

    /// Included and then quoted, the text stays text whatever its holes hold.
    pub(super) fn named_text(&mut self, text: &Value) -> Translated {
        let body = self.raw_text(text)?;
        Ok(self.included(&format!("text.{}", self.stem()), &body))
    }

    /// The resource and the field, for the name of a template.
    pub(super) fn stem(&self) -> String {
        let words = self.site.iter().map(String::as_str).chain(self.field.as_deref());
        words.collect::<Vec<_>>().join(".")
    }

    /// Defines a named template, which has the variables of the loops around this place.
    pub(super) fn included(&mut self, name: &str, body: &str) -> Pipeline {
        let mut declarations = String::new();
        let mut context = vec![Pipeline::string("Values"), self.values()];
        let variables = self.loops.iter().flat_map(|open| open.key.iter().chain([&open.element]));
        for variable in variables.filter(|variable| body.contains(*variable)) {
            let name = variable.trim_start_matches('$');
            context.extend([Pipeline::string(name), Pipeline::atom(variable)]);
            let _ = write!(declarations, "{{{{ {variable} := .{name} }}}}");
        }
        for open in &mut self.loops {
            open.uses_key |= open.key.as_ref().is_some_and(|key| body.contains(key));
        }
        let context =
            if declarations.is_empty() { self.context() } else { Pipeline::call("dict", context) };
        let name = self.definitions.add(name, declarations + body);
        Pipeline::call("include", [Pipeline::string(&name), context])
    }

    /// Template text that prints a string.
    pub(super) fn raw_text(&mut self, text: &Value) -> Translated<String> {
        let text = self.settled(text);
        let mut raw = String::new();
        for part in text.text_parts() {
            let part = self.settled(part).sensitive_if(text.is_sensitive());
            let piece = self.marked_by(&part, |writer| {
                writer
                    .attempt(|writer| writer.raw_part(&part))
                    .or_else(|why| Ok(writer.give_up(&part, why)?.action()))
            })?;
            append(&mut raw, &piece);
        }
        Ok(raw)
    }

    fn raw_part(&mut self, part: &Value) -> Translated<String> {
        let mut raw = String::new();
        match (part.as_str(), part.formula()) {
            (Some(known), _) => return Ok(literal_text(known)),
            (_, Some(Formula::Text(_))) => return self.raw_text(part),
            (_, Some(Formula::Conditional(condition, then, otherwise)))
                if !then.is_failure() && !otherwise.is_failure() =>
            {
                let _ = write!(raw, "{{{{ if {} }}}}", self.present(condition)?);
                append(&mut raw, &self.assuming(condition, |writer| writer.raw_text(then))?);
                if otherwise.as_str() != Some("") {
                    append(&mut raw, "{{ else }}");
                    append(
                        &mut raw,
                        &self
                            .assuming(&condition.negated(), |writer| writer.raw_text(otherwise))?,
                    );
                }
            }
            (_, Some(Formula::Call(Operation::Join, arguments))) if arguments.len() == 2 => {
                let (separator, Some(Formula::For(each))) = (&arguments[0], arguments[1].formula())
                else {
                    return Ok(self.present(part)?.action());
                };
                let item = each
                    .item
                    .convert(&Type::String)
                    .or_else(|_| super::writer::blocked("`join` of these items"))?;
                let ((header, _), body) = self.in_loop(&each.over, |writer| {
                    let separator = writer.raw_text(separator)?;
                    writer.joined_item(each.condition.as_ref(), &item, &separator)
                })?;
                if separator.as_str() != Some("") {
                    raw.push_str("{{ $first := true }}");
                }
                let _ = write!(raw, "{{{{ range {header} }}}}{body}");
            }
            _ => return Ok(self.present(part)?.action()),
        }
        append(&mut raw, "{{ end }}");
        Ok(raw)
    }

    fn joined_item(
        &mut self,
        condition: Option<&Value>,
        item: &Value,
        separator: &str,
    ) -> Translated<String> {
        let mut raw = String::new();
        let filter = condition
            .map(|condition| self.simplified(condition))
            .filter(|condition| condition.as_bool() != Some(true));
        if let Some(filter) = &filter {
            let _ = write!(raw, "{{{{ if {} }}}}", self.present(filter)?);
        }
        if !separator.is_empty() {
            raw.push_str("{{ if not $first }}");
            append(&mut raw, separator);
            append(&mut raw, "{{ end }}{{ $first = false }}");
        }
        let holds = filter.clone().unwrap_or_else(|| true.into());
        append(&mut raw, &self.assuming(&holds, |writer| writer.raw_text(item))?);
        if filter.is_some() {
            append(&mut raw, "{{ end }}");
        }
        Ok(raw)
    }
}

fn has_lines(part: &Value) -> bool {
    match part.formula() {
        None => part.as_str().is_some_and(|text| text.contains('\n')),
        Some(Formula::Text(_) | Formula::Conditional(..)) => {
            part.parts().into_iter().any(has_lines)
        }
        Some(_) => false,
    }
}

/// A checkout may change line ends, so a carriage return is spelled out, like other controls.
fn literal_text(text: &str) -> String {
    let is_safe = |c: char| is_printable(c) || matches!(c, '\n' | '\t');
    let mut raw = String::new();
    for piece in text.split_inclusive(|c| !is_safe(c)) {
        let safe = piece.trim_end_matches(|c| !is_safe(c));
        append(&mut raw, &escape_actions(safe));
        if safe.len() < piece.len() {
            append(&mut raw, &Pipeline::string(&piece[safe.len()..]).action());
        }
    }
    raw
}

/// A `{` just before an action would open it too early.
fn append(raw: &mut String, more: &str) {
    if more.starts_with('{') && raw.ends_with('{') {
        raw.pop();
        raw.push_str("{{ \"{\" }}");
    }
    raw.push_str(more);
}

/// `{{ define }}`, with the text on lines of its own where trimming cannot touch it.
pub fn definition(name: &str, body: &str) -> String {
    let open = !body.starts_with(char::is_whitespace);
    let close = !body.ends_with(char::is_whitespace);
    let mut text =
        format!("{{{{- define {} {}", Pipeline::string(name), if open { "-}}\n" } else { "}}" });
    append(&mut text, &super::readable::wrapped(body));
    append(&mut text, if close { "\n{{- end }}\n" } else { "{{ end }}\n" });
    text
}
