//! Expressions in Go's template language.

use std::fmt;

use super::scalar::double_quoted;
use crate::terraform::value::{Data, Value};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pipeline {
    text: String,
    /// Whether it can be an argument without parentheses.
    is_atom: bool,
}

impl Pipeline {
    pub fn atom(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_atom: true }
    }

    pub fn string(text: &str) -> Self {
        Self::atom(double_quoted(text))
    }

    pub fn call(function: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        let mut text = function.to_owned();
        for argument in arguments {
            text.push(' ');
            text.push_str(&argument.argument());
        }
        Self { text, is_atom: false }
    }

    /// Passes this as the last argument of `command`.
    pub fn pipe(self, command: impl fmt::Display) -> Self {
        Self { text: format!("{} | {command}", self.text), is_atom: false }
    }

    /// `function self`, which nests better than a pipe.
    pub fn wrapped(self, function: &str) -> Self {
        if self.is_atom { Self::call(function, [self]) } else { self.pipe(function) }
    }

    /// A list of strings without repeats, in the order of a Terraform set.
    pub fn into_set(self) -> Self {
        const STEPS: &str = "uniq | sortAlpha";
        if self.text.ends_with(STEPS) { self } else { self.pipe(STEPS) }
    }

    pub fn field(self, name: &str) -> Self {
        // Helm's `.Values` has methods of these names, which would win.
        const METHODS: [&str; 5] = ["AsMap", "Encode", "PathValue", "Table", "YAML"];
        let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if is_word && !METHODS.contains(&name) {
            return Self::atom(format!("{}.{name}", self.argument()));
        }
        Self::call("index", [self, Self::string(name)])
    }

    pub fn argument(&self) -> String {
        if self.is_atom { self.text.clone() } else { format!("({})", self.text) }
    }

    pub fn action(&self) -> String {
        format!("{{{{ {} }}}}", self.text)
    }

    pub fn width(&self) -> usize {
        self.text.len()
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// A wholly known value, or `None` if Helm's numbers cannot hold it.
pub fn literal(value: &Value) -> Option<Pipeline> {
    Some(match value.data() {
        Data::Null(_) => Pipeline::atom("nil"),
        Data::Bool(truth) => Pipeline::atom(truth.to_string()),
        Data::Number(number) => {
            Pipeline::atom(super::live_variable::fits_helm(number).then(|| number.to_string())?)
        }
        Data::String(text) => Pipeline::string(text),
        Data::Sequence(sequence) => {
            Pipeline::call("list", sequence.items.iter().map(literal).collect::<Option<Vec<_>>>()?)
        }
        Data::Mapping(mapping) => {
            let entries = mapping
                .entries
                .iter()
                .map(|(key, item)| Some([Pipeline::string(key), literal(item)?]));
            Pipeline::call("dict", entries.collect::<Option<Vec<_>>>()?.into_iter().flatten())
        }
        Data::Unknown(_) => return None,
    })
}
