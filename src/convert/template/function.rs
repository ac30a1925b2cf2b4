//! The Terraform functions that have an exact twin in Helm.

use super::live_variable::Place;
use super::pipeline::Pipeline;
use super::schema_rule::SchemaRule;
use super::writer::{Translated, Writer, blocked};
use crate::terraform::value::{Formula, Operation, Type, Value};

/// Functions of one string.
const OF_TEXT: [(Operation, &str); 7] = [
    (Operation::Upper, "upper"),
    (Operation::Lower, "lower"),
    (Operation::Title, "title"),
    (Operation::TrimSpace, "trim"),
    (Operation::Base64Encode, "b64enc"),
    (Operation::Sha1, "sha1sum"),
    (Operation::Sha256, "sha256sum"),
];

/// Functions of two strings, which Helm takes in the other order.
const OF_TWO_TEXTS: [(Operation, &str); 6] = [
    (Operation::TrimPrefix, "trimPrefix"),
    (Operation::TrimSuffix, "trimSuffix"),
    (Operation::Trim, "trimAll"),
    (Operation::StartsWith, "hasPrefix"),
    (Operation::EndsWith, "hasSuffix"),
    (Operation::StrContains, "contains"),
];

/// Functions of one list of strings.
const OF_TEXTS: [(Operation, &str); 3] = [
    (Operation::Compact, "compact"),
    (Operation::Distinct, "uniq"),
    (Operation::Sort, "sortAlpha"),
];

fn twin(table: &[(Operation, &'static str)], name: &Operation) -> Option<&'static str> {
    table.iter().find(|(terraform, _)| terraform == name).map(|(_, helm)| *helm)
}

fn holds_strings(collection: &Value) -> bool {
    collection.ty().element() == Type::String || collection.as_items().is_some_and(<[_]>::is_empty)
}

impl Writer<'_> {
    pub(super) fn function(&mut self, name: &Operation, arguments: &[Value]) -> Translated {
        if let (Some(twin), [text]) = (twin(&OF_TEXT, name), arguments) {
            return Ok(self.present(text)?.pipe(twin));
        }
        if let (Some(twin), [text, other]) = (twin(&OF_TWO_TEXTS, name), arguments) {
            return self.piped(text, twin, std::slice::from_ref(other));
        }
        if let (Some(twin), [texts]) = (twin(&OF_TEXTS, name), arguments)
            && holds_strings(texts)
        {
            return Ok(self.present(texts)?.pipe(twin));
        }
        match (name, arguments) {
            (Operation::Action, [text]) => {
                let text = text.as_str().unwrap_or_default();
                Ok(if text.contains(' ') { Pipeline::call(text, []) } else { Pipeline::atom(text) })
            }
            (Operation::ChartFile, [path]) => {
                let get = if self.loops.is_empty() { ".Files.Get" } else { "$.Files.Get" };
                Ok(Pipeline::call(get, [self.present(path)?]))
            }
            (Operation::ChartFileName, [path]) => Ok(self.present(path)?.wrapped("base")),
            (Operation::Substr, [text, offset, length]) if self.may_stay_live(text) => {
                self.substring(text, offset, length)
            }
            (Operation::Replace, [text, old, new])
                if old.as_str().is_some_and(|old| !is_pattern(old)) =>
            {
                self.piped(text, "replace", &[old.clone(), new.clone()])
            }
            (Operation::Indent, [width, text]) => {
                let width = width.as_number().and_then(|width| u8::try_from(width.to_i64()?).ok());
                let Some(width) = width else { return blocked("`indent` by a variable") };
                self.piped(
                    text,
                    "replace",
                    &["\n".into(), format!("\n{}", " ".repeat(width.into())).into()],
                )
            }
            (Operation::Split, [separator, text]) => {
                self.piped(text, "splitList", std::slice::from_ref(separator))
            }
            (Operation::Join, [separator, texts])
                if matches!(texts.formula(), Some(Formula::For(_))) =>
            {
                self.named_text(&Value::call(
                    Operation::Join,
                    Type::String,
                    vec![separator.clone(), texts.clone()],
                ))
            }
            (Operation::Join, [separator, texts]) if holds_strings(texts) => {
                self.piped(texts, "join", std::slice::from_ref(separator))
            }
            // An input is never null, so Terraform must make this choice.
            (Operation::Coalesce, [choices @ .., _])
                if choices.iter().any(|choice| !choice.reach().externals.is_empty()) =>
            {
                blocked("`coalesce` of an apply-time value")
            }
            (Operation::Coalesce, [.., last])
                if arguments.iter().all(|text| text.ty() == Type::String) =>
            {
                let result = Pipeline::call("coalesce", self.each(arguments, Self::expression)?);
                if last.as_str().is_some_and(|last| !last.is_empty()) {
                    return Ok(result);
                }
                self.fallible_count += 1;
                Ok(result
                    .pipe(Pipeline::call("required", [Pipeline::string("every choice is empty")])))
            }
            (Operation::JsonEncode, [value])
                if self.is_verbatim(value) && value.reach().externals.is_empty() =>
            {
                self.demand_no_exponent(value);
                Ok(self.expression(value)?.pipe("toJson"))
            }
            (Operation::Min | Operation::Max, [_, ..]) => {
                let numbers =
                    arguments.iter().map(|number| self.integer(number, &SchemaRule::Integer));
                Ok(Pipeline::call(&name.to_string(), numbers.collect::<Translated<Vec<_>>>()?))
            }
            _ if arguments.iter().any(|argument| {
                argument.ty() == Type::Dynamic && argument.as_unknown().is_some()
            }) =>
            {
                blocked(format!("`{name}` of a value that has no declared type"))
            }
            _ => self.collection_function(name, arguments),
        }
    }

    fn collection_function(&mut self, name: &Operation, arguments: &[Value]) -> Translated {
        match (name, arguments) {
            (Operation::Length, [collection])
                if matches!(collection.ty(), Type::List(_) | Type::Set(_) | Type::Map(_)) =>
            {
                Ok(Pipeline::call("len", [self.present(collection)?]))
            }
            (Operation::Keys, [map]) if matches!(map.ty(), Type::Map(_)) => {
                Ok(self.present(map)?.pipe("keys").pipe("sortAlpha"))
            }
            (Operation::Contains, [list, item])
                if item.ty() == Type::String && holds_strings(list) =>
            {
                match list.formula() {
                    Some(Formula::Call(Operation::Keys, map))
                        if map[0].reach().externals.is_empty() =>
                    {
                        Ok(Pipeline::call("hasKey", [self.keyed(&map[0])?, self.present(item)?]))
                    }
                    _ => Ok(Pipeline::call("has", [self.expression(item)?, self.present(list)?])),
                }
            }
            (Operation::Lookup, [map, key, default])
                if map.as_mapping().is_some() || matches!(map.ty(), Type::Map(_)) =>
            {
                Ok(Pipeline::call(
                    "dig",
                    [self.present(key)?, self.expression(default)?, self.container(map)?],
                ))
            }
            (Operation::Range, [count]) => {
                let count = self.integer(count, &SchemaRule::Small)?;
                Ok(Pipeline::call("until", [count.wrapped("int")]))
            }
            // Helm's `concat` of empty lists is nil.
            (Operation::Concat, [_, ..]) => {
                Ok(Pipeline::call("concat", self.each(arguments, Self::container)?)
                    .pipe("default list"))
            }
            // Helm merges deeply and Terraform does not, which is the same for flat maps.
            (Operation::Merge, [_, ..]) if arguments.iter().all(is_flat) => {
                let mut maps =
                    Vec::from_iter(arguments[0].as_unknown().map(|_| Pipeline::call("dict", [])));
                for map in arguments {
                    let expression = self.expression(map)?;
                    maps.push(if self.may_be_null(map) {
                        expression.pipe("default dict")
                    } else {
                        expression
                    });
                }
                Ok(Pipeline::call("mergeOverwrite", maps))
            }
            (Operation::ZipMap, [keys, values]) => match (keys.as_items(), values.as_items()) {
                (Some([key]), Some([value])) => {
                    Ok(Pipeline::call("dict", [self.present(key)?, self.expression(value)?]))
                }
                _ => blocked("`zipmap`"),
            },
            _ => blocked(format!("`{name}`")),
        }
    }

    /// A map of which only the keys matter.
    fn keyed(&mut self, map: &Value) -> Translated {
        match map.as_mapping() {
            Some(mapping) => self.expression(&Value::object(
                mapping.entries.keys().map(|key| (key.clone(), true.into())),
            )),
            None => self.present(map),
        }
    }

    fn piped(&mut self, subject: &Value, function: &str, arguments: &[Value]) -> Translated {
        let subject = self.present(subject)?;
        Ok(subject.pipe(Pipeline::call(function, self.each(arguments, Self::present)?)))
    }

    /// Whether the expression for a value holds exactly that value, at every depth.
    pub(super) fn is_verbatim(&mut self, value: &Value) -> bool {
        if let Some(place) = Place::of(value) {
            return self.live_variables.is_verbatim(&place, &value.ty())
                || value.ty() == Type::set(Type::String);
        }
        let is_flat = value.ty().is_primitive()
            || value.ty().element().is_primitive() && !matches!(value.ty(), Type::Object(_));
        is_flat || value.parts().into_iter().all(|part| self.is_verbatim(part))
    }
}

fn is_pattern(text: &str) -> bool {
    text.len() > 1 && text.starts_with('/') && text.ends_with('/')
}

fn is_flat(map: &Value) -> bool {
    match map.formula() {
        None => map.parts().into_iter().all(|item| item.ty().is_primitive() && !item.is_null()),
        Some(Formula::Conditional(_, then, otherwise)) => is_flat(then) && is_flat(otherwise),
        Some(_) => matches!(map.ty(), Type::Map(element) if element.is_primitive()),
    }
}
