//! Formulas as Terraform expressions.

use super::{HIDDEN, Place, Printer, binding};
use crate::terraform::syntax::ast::{BinaryOperator, UnaryOperator};
use crate::terraform::value::{
    Coercion, Comprehension, Formula, Loop, Operation, Type, Unknown, Value, is_identifier,
};

impl Printer<'_> {
    pub(super) fn formula(&mut self, unknown: &Unknown) -> u8 {
        match &unknown.formula {
            Formula::Variable(name) => self.push(&format!("var.{name}")),
            Formula::External(external) => {
                let reference = (self.external)(external);
                self.push(&reference);
            }
            Formula::Key(over) => self.loop_variable(over, Part::Key),
            Formula::Element(over) => self.loop_variable(over, Part::Item),
            Formula::Index(collection, key) => self.index(collection, key),
            Formula::Text(parts) => self.text(parts),
            Formula::For(each) => self.comprehension(each),
            Formula::Unary(operator, operand) => {
                self.push(if *operator == UnaryOperator::Not { "!" } else { "-" });
                self.operand(operand, binding::TERM);
                return binding::UNARY;
            }
            Formula::Splat(operand) => {
                self.operand(operand, binding::TERM);
                self.push("[*]");
                // A step after it would apply to each element.
                return binding::UNARY;
            }
            Formula::Binary(operator, left, right) => return self.binary(*operator, left, right),
            Formula::Conditional(condition, then, otherwise) => {
                self.operand(condition, binding::CONDITIONAL + 1);
                self.push(" ? ");
                self.operand(then, binding::CONDITIONAL + 1);
                self.push(" : ");
                self.any(otherwise);
                return binding::CONDITIONAL;
            }
            Formula::Call(name, arguments) => {
                let compared = self.place.compared || compares(name, arguments);
                self.within(Place { compared, ..self.place }, |printer| {
                    printer.call(&name.to_string(), arguments)
                });
            }
            Formula::Convert(operand) => return self.conversion(&unknown.ty, operand),
            Formula::Coerce(coercion, operand) => return self.coercion(*coercion, operand),
            Formula::InYaml(_, text) if unknown.ty == Type::Dynamic => {
                let text = match text.formula() {
                    Some(Formula::Convert(source)) if !text.is_sensitive() => source,
                    _ => text,
                };
                let decoded = Value::call(Operation::JsonDecode, Type::Dynamic, vec![text.clone()]);
                return self.call("try", [&decoded, text]);
            }
            Formula::InYaml(_, operand) => return self.marked(operand),
            // No message is a bool, and Terraform quotes it in the error.
            Formula::Fails(message) => return self.call("tobool", [&Value::from(&**message)]),
        }
        binding::TERM
    }

    fn binary(&mut self, operator: BinaryOperator, left: &Value, right: &Value) -> u8 {
        let compared = matches!(operator, BinaryOperator::Equal | BinaryOperator::NotEqual);
        self.within(Place { compared, ..self.place }, |printer| {
            printer.operand(left, operator.precedence());
            printer.push(&format!(" {} ", operator.symbol()));
            printer.operand(right, operator.precedence() + 1);
        });
        operator.precedence()
    }

    /// The name of a secret attribute is not itself a secret.
    fn index(&mut self, collection: &Value, key: &Value) {
        self.operand(collection, binding::TERM);
        if let Some(name) = key.as_str().filter(|name| is_identifier(name) && !key.is_sensitive()) {
            return self.push(&format!(".{name}"));
        }
        self.push("[");
        self.within(Place::default(), |printer| printer.any(key));
        self.push("]");
    }

    fn text(&mut self, parts: &[Value]) {
        self.push("\"");
        for (position, part) in parts.iter().enumerate() {
            match part.as_str() {
                Some(_) if self.hides(part) => self.push(HIDDEN),
                Some(text) if !part.is_sensitive() || self.place.in_secret => {
                    // Before a hole, a `$` would make `$${`, which is an escape.
                    let is_last = position + 1 == parts.len();
                    let safe = if is_last { text } else { text.trim_end_matches('$') };
                    self.escaped(safe);
                    if safe.len() < text.len() {
                        self.push(&format!("${{\"{}\"}}", &text[safe.len()..]));
                    }
                }
                _ => self.hole(part),
            }
        }
        self.push("\"");
    }

    fn hole(&mut self, part: &Value) {
        // A template converts to a string by itself.
        if let Some(Formula::Convert(inner) | Formula::InYaml(_, inner)) = part.formula() {
            return self.hole(&inner.clone().sensitive_if(part.is_sensitive()));
        }
        self.after("${", part);
        self.push(if self.out.ends_with('}') { " }" } else { "}" });
    }

    /// Prints a value after a word or sign around which `terraform fmt` has odd habits.
    fn after(&mut self, lead: &str, value: &Value) {
        self.push(lead);
        let start = self.out.len();
        self.any(value);
        match (lead, self.out.as_bytes().get(start)) {
            (_, Some(b'-')) => self.out.insert(start + 1, ' '),
            ("${", Some(b'{')) => self.out.insert(start, ' '),
            (" in " | " if ", Some(b'(')) | (" if ", Some(b'[')) => {
                self.out.remove(start - 1);
            }
            _ => {}
        }
    }

    fn comprehension(&mut self, each: &Comprehension) {
        let depth = self.loops.len();
        self.push(if each.key.is_some() { "{ for " } else { "[for " });
        let names = self.out.len();
        self.push(&Part::Item.name(depth));
        self.after(" in ", &each.over.collection);
        self.push(" : ");
        self.loops.push((each.over.id, false));
        if let Some(key) = &each.key {
            self.any(key);
            self.after(" => ", &each.item);
        } else {
            self.any(&each.item);
        }
        self.push(if each.groups { "..." } else { "" });
        if let Some(condition) = &each.condition {
            self.after(" if ", condition);
        }
        self.push(if each.key.is_some() { " }" } else { "]" });
        if let Some((_, true)) = self.loops.pop() {
            self.out.insert_str(names, &format!("{}, ", Part::Key.name(depth)));
        }
    }

    /// A loop that is not open here is a block's `for_each`.
    fn loop_variable(&mut self, over: &Loop, part: Part) {
        match self.loops.iter().rposition(|(id, _)| *id == over.id) {
            Some(depth) => {
                self.loops[depth].1 |= part == Part::Key;
                self.push(&part.name(depth));
            }
            None => self.push(if part == Part::Key { "each.key" } else { "each.value" }),
        }
    }

    fn conversion(&mut self, ty: &Type, operand: &Value) -> u8 {
        let function = match ty {
            Type::String => "tostring",
            Type::Number => "tonumber",
            Type::Bool => "tobool",
            Type::List(_) => "tolist",
            Type::Set(_) => "toset",
            Type::Map(_) => "tomap",
            Type::Dynamic | Type::Tuple(_) | Type::Object(_) => return self.marked(operand),
        };
        let (from, to) = (operand.ty().element(), ty.element());
        if from == to || !(from.is_primitive() || from == Type::Dynamic) || !to.is_primitive() {
            return self.call(function, [operand]);
        }
        // These functions keep the type of the elements.
        let over = Loop::over(operand.clone());
        let item = Value::unknown(to, Formula::Convert(over.element()));
        let key = ty.is_mapping().then(|| over.key());
        let each = Comprehension { over, condition: None, key, item, groups: false };
        self.call(function, [&Value::unknown(Type::Dynamic, Formula::For(each))])
    }

    fn coercion(&mut self, coercion: Coercion, operand: &Value) -> u8 {
        let (pattern, strength) = match (coercion, operand.ty()) {
            (Coercion::Integer | Coercion::SetString, _) => return self.marked(operand),
            (Coercion::TenDigits, _) => (r#"format("%.10g", @)"#, binding::TERM),
            (Coercion::IntOrString, _) => ("try(parseint(@, 10), @)", binding::TERM),
            (Coercion::Octal, _) => ("parseint(@, 8)", binding::TERM),
            (Coercion::ChecksumOrder, _) => ("tolist(@)", binding::TERM),
            (Coercion::OmitZero, Type::String) => (r#"@ == "" ? null : @"#, binding::CONDITIONAL),
            (Coercion::OmitZero, Type::Number) => ("@ == 0 ? null : @", binding::CONDITIONAL),
            (Coercion::OmitZero, Type::Bool) => ("@ == false ? null : @", binding::CONDITIONAL),
            (Coercion::OmitZero, _) => {
                (r#"@ == "" || @ == 0 || @ == false ? null : @"#, binding::CONDITIONAL)
            }
        };
        let start = self.out.len();
        let compared = BinaryOperator::Equal.precedence();
        self.operand(
            operand,
            if strength == binding::TERM { binding::CONDITIONAL } else { compared },
        );
        let printed = self.out.split_off(start);
        self.push(&pattern.replace('@', &printed));
        strength
    }
}

/// Whether a function's result depends on the exact types of its arguments.
fn compares(function: &Operation, arguments: &[Value]) -> bool {
    match (function, arguments) {
        (Operation::Contains | Operation::Index, [_, sought]) => !sought.ty().is_primitive(),
        (Operation::Lookup, [map, _, default]) => {
            !default.is_null() && map.ty().element() != default.ty()
        }
        _ => false,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Key,
    Item,
}

impl Part {
    /// No reference starts with one of these names, so they hide nothing.
    fn name(self, depth: usize) -> String {
        let word = if self == Self::Key { "key" } else { "item" };
        if depth == 0 { word.into() } else { format!("{word}{}", depth + 1) }
    }
}
