//! Values as Terraform source text, spaced as `terraform fmt` leaves it.

mod formula;
#[cfg(test)]
mod tests;

use std::fmt;

use super::{Data, External, LoopId, Mapping, Sequence, SequenceKind, Type, Value, is_identifier};

/// One line that computes `value` in the root module. `external` spells what stays in Terraform.
///
/// A known secret is written out, inside `sensitive()`. Where that must not happen, use `Display`.
pub fn to_terraform(value: &Value, external: &mut dyn FnMut(&External) -> String) -> String {
    Printer::print(value, external, Secrets::Written)
}

/// As in Terraform, with `(sensitive)` for whatever is known and secret.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Printer::print(self, &mut External::to_string, Secrets::Hidden))
    }
}

const HIDDEN: &str = "(sensitive)";

/// How tightly an expression holds together. Binary operators lie between the first two.
mod binding {
    pub const CONDITIONAL: u8 = 0;
    pub const UNARY: u8 = 7;
    pub const TERM: u8 = 8;
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Secrets {
    Written,
    Hidden,
}

/// What an expression inherits from those around it.
#[derive(Clone, Copy, Default)]
struct Place {
    /// A list or map is compared here, so a tuple or object will not do.
    compared: bool,
    in_secret: bool,
}

struct Printer<'a> {
    out: String,
    external: &'a mut dyn FnMut(&External) -> String,
    secrets: Secrets,
    place: Place,
    /// The loops that are open, outermost first, and whether the key of each has been used.
    loops: Vec<(LoopId, bool)>,
}

impl<'a> Printer<'a> {
    fn print(
        value: &Value,
        external: &'a mut dyn FnMut(&External) -> String,
        secrets: Secrets,
    ) -> String {
        let mut printer = Self {
            out: String::new(),
            external,
            secrets,
            place: Place::default(),
            loops: Vec::new(),
        };
        printer.any(value);
        printer.out
    }

    fn push(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn within<T>(&mut self, place: Place, print: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.place, place);
        let result = print(self);
        self.place = outer;
        result
    }

    fn any(&mut self, value: &Value) {
        self.operand(value, binding::CONDITIONAL);
    }

    /// Prints a value, in parentheses if it binds less tightly than `weakest`.
    fn operand(&mut self, value: &Value, weakest: u8) {
        let start = self.out.len();
        if self.marked(value) < weakest {
            self.out.insert(start, '(');
            self.push(")");
        }
    }

    fn hides(&self, value: &Value) -> bool {
        self.secrets == Secrets::Hidden
            && (value.is_sensitive() || self.place.in_secret)
            && value.as_unknown().is_none()
    }

    /// This and the methods below give the binding of what they printed.
    fn marked(&mut self, value: &Value) -> u8 {
        if self.hides(value) {
            self.push(HIDDEN);
            return binding::TERM;
        }
        if !value.is_sensitive() || self.place.in_secret {
            return self.data(value);
        }
        // An unknown is mostly marked because of where it comes from, which Terraform knows too.
        let is_known = value.as_unknown().is_none();
        self.within(Place { in_secret: true, ..self.place }, |printer| {
            if is_known { printer.call("sensitive", [value]) } else { printer.data(value) }
        })
    }

    fn data(&mut self, value: &Value) -> u8 {
        match value.data() {
            Data::Null(_) => self.push("null"),
            Data::Bool(truth) => self.push(&truth.to_string()),
            Data::Number(number) => {
                let digits = number.to_string();
                self.push(&digits);
                if digits.starts_with('-') {
                    return binding::UNARY;
                }
            }
            Data::String(text) => self.quoted(text),
            Data::Sequence(sequence) => self.sequence(sequence),
            Data::Mapping(mapping) => self.mapping(mapping),
            Data::Unknown(unknown) => return self.formula(unknown),
        }
        binding::TERM
    }

    fn call<'v>(&mut self, name: &str, arguments: impl IntoIterator<Item = &'v Value>) -> u8 {
        let function = name.trim_end_matches('.');
        self.push(function);
        self.push("(");
        self.items(arguments);
        self.push(&name[function.len()..]);
        self.push(")");
        binding::TERM
    }

    fn items<'v>(&mut self, items: impl IntoIterator<Item = &'v Value>) {
        for (position, item) in items.into_iter().enumerate() {
            self.push(if position == 0 { "" } else { ", " });
            self.any(item);
        }
    }

    fn sequence(&mut self, sequence: &Sequence) {
        let compared = self.place.compared;
        let (open, close) = match sequence.kind {
            // `tolist([])` has no element type, and so equals no other empty list.
            SequenceKind::List(Type::String) if compared && sequence.items.is_empty() => {
                ("compact([", "])")
            }
            SequenceKind::Set(Type::String) if compared && sequence.items.is_empty() => {
                ("toset(compact([", "]))")
            }
            SequenceKind::List(_) if compared => ("tolist([", "])"),
            SequenceKind::Set(_) => ("toset([", "])"),
            SequenceKind::List(_) | SequenceKind::Tuple => ("[", "]"),
        };
        self.push(open);
        self.items(&sequence.items);
        self.push(close);
    }

    fn mapping(&mut self, mapping: &Mapping) {
        let typed = self.place.compared && mapping.element_type().is_some();
        self.push(if typed { "tomap({" } else { "{" });
        for (position, (key, item)) in mapping.entries.iter().enumerate() {
            self.push(if position == 0 { " " } else { ", " });
            if is_identifier(key) && &**key != "for" {
                self.push(key);
            } else {
                self.quoted(key);
            }
            self.push(" = ");
            self.any(item);
        }
        self.push(if mapping.entries.is_empty() { "}" } else { " }" });
        self.push(if typed { ")" } else { "" });
    }

    fn quoted(&mut self, text: &str) {
        self.push("\"");
        self.escaped(text);
        self.push("\"");
    }

    fn escaped(&mut self, text: &str) {
        for (at, character) in text.char_indices() {
            match character {
                '\n' => self.push("\\n"),
                '\r' => self.push("\\r"),
                '\t' => self.push("\\t"),
                '"' | '\\' => self.out.extend(['\\', character]),
                '$' | '%' if text[at + 1..].starts_with('{') => self.out.extend([character; 2]),
                _ if character.is_control()
                    || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}') =>
                {
                    self.push(&format!("\\u{:04x}", u32::from(character)));
                }
                _ => self.out.push(character),
            }
        }
    }
}
