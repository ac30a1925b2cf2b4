//! Conversions: Terraform's, a provider's, and those that reading text as YAML makes.

use super::input::attribute_words;
use super::live_variable::{Place, Supply};
use super::pipeline::Pipeline;
use super::schema_rule::{SchemaRule, TextRule};
use super::writer::{Translated, Writer, blocked};
use crate::terraform::value::{Coercion, Formula, Operation, Type, Value, YamlPlace};

impl Writer<'_> {
    pub(super) fn converted(&mut self, source: &Value, ty: &Type) -> Translated {
        let source = match source.formula() {
            // Read as YAML and then converted, the text gives what it gives when converted at once.
            Some(Formula::InYaml(YamlPlace::WholePlain, text)) if *ty != Type::String => {
                return self.expression(
                    &unstringed(text).convert(ty).or_else(|_| blocked("this conversion"))?,
                );
            }
            _ => source,
        };
        let from = source.ty();
        let is_untyped =
            from == Type::Dynamic || (from.element() == Type::Dynamic && !from.is_primitive());
        if is_untyped && source.as_unknown().is_some() {
            let fits = ty.is_primitive()
                || (matches!(ty, Type::List(_) | Type::Map(_)) && ty.element().is_primitive());
            return match ty {
                Type::Set(element) if **element != Type::Dynamic || from.is_sequence() => {
                    let list =
                        Value::unknown(Type::list(Type::String), Formula::Convert(source.clone()));
                    Ok(self.translate(&list)?.into_set())
                }
                _ if fits && self.demand(source, SchemaRule::Type(ty.clone())) => self.raw(source),
                _ => blocked("a conversion of a value that has no declared type"),
            };
        }
        if self.may_be_null(source) {
            let test = self.is_null(source);
            let converted = Value::unknown(ty.clone(), Formula::Convert(source.clone()));
            return self.translate(&Value::unknown(
                ty.clone(),
                Formula::Conditional(test, Value::NULL, converted),
            ));
        }
        match (&from, ty) {
            (Type::Number, Type::String) => {
                self.demand_no_exponent(source);
                Ok(self.expression(source)?.wrapped("toJson"))
            }
            (Type::Bool, Type::String) => Ok(self.expression(source)?.wrapped("toString")),
            (Type::String, Type::Number) if self.conforms(source, TextRule::Decimal) => {
                Ok(self.expression(source)?.wrapped("float64"))
            }
            (Type::String, Type::Bool) if self.conforms(source, TextRule::Bool) => {
                Ok(Pipeline::call("eq", [self.expression(source)?, Pipeline::string("true")]))
            }
            (_, Type::Set(element))
                if **element == Type::String && from.element() == Type::String =>
            {
                Ok(self.expression(source)?.into_set())
            }
            (_, Type::List(element) | Type::Map(element)) if from.element() == **element => {
                self.container(source)
            }
            _ => blocked(format!("the conversion of {} to {}", from.describe(), ty.describe())),
        }
    }

    /// For a value whose numbers become text.
    pub(super) fn demand_no_exponent(&mut self, value: &Value) {
        if let Some(place) = Place::of(value) {
            self.usage.demands.push((place, SchemaRule::NoExponent));
        } else if !self.is_int(value) {
            let places = value.reach().variables.into_iter().map(|name| Place::whole(&name));
            self.usage.demands.extend(places.map(|place| (place, SchemaRule::NoExponent)));
        }
    }

    pub(super) fn coerced(&mut self, coercion: Coercion, source: &Value) -> Translated {
        if coercion == Coercion::OmitZero {
            return Ok(Pipeline::call(
                "default",
                [Pipeline::atom("nil"), self.expression(source)?],
            ));
        }
        if self.may_be_null(source) {
            return blocked("a conversion of a value that may be null");
        }
        match coercion {
            Coercion::Integer
                if !source.reach().externals.is_empty()
                    && source.reach().variables.is_empty()
                    && !source.reach().has_free_loop =>
            {
                let source = without_yaml(source);
                Ok(self.input(&source, Some(SchemaRule::Integer)).pipe("int64"))
            }
            Coercion::Integer => {
                let number = self.integer(&without_yaml(source), &SchemaRule::Integer)?;
                Ok(if self.is_int(source) { number } else { number.pipe("int64") })
            }
            Coercion::TenDigits => {
                let number = self.expression(source)?.wrapped("float64");
                Ok(Pipeline::call("printf", [Pipeline::string("%.10g"), number]))
            }
            Coercion::IntOrString if source.ty() == Type::String => {
                let text = self.expression(source)?;
                let is_integer = Pipeline::call(
                    "regexMatch",
                    [Pipeline::string("^[+-]?[0-9]{1,9}$"), text.clone()],
                );
                Ok(Pipeline::call("ternary", [text.clone().wrapped("atoi"), text, is_integer]))
            }
            Coercion::IntOrString => self.expression(source),
            Coercion::Octal if self.conforms(source, TextRule::OctalDigits) => {
                Ok(self.expression(source)?.pipe("toDecimal"))
            }
            Coercion::SetString if self.conforms(source, TextRule::InSet) => {
                self.expression(source)
            }
            Coercion::SetString => blocked("the escapes in a `set` value"),
            Coercion::ChecksumOrder => blocked("the order in which the provider sends a set"),
            _ => blocked("the provider's conversion of this value"),
        }
    }

    /// `value` is what `text` gives at its place.
    pub(super) fn through_yaml(
        &mut self,
        value: &Value,
        place: YamlPlace,
        text: &Value,
    ) -> Translated {
        let reach = text.reach();
        let is_given = |name| {
            self.live_variables.by_name.get(name).is_some_and(|live| live.supply == Supply::Written)
        };
        // With no value to fix it at, it is taken for the scalar that its place suggests.
        if !reach.variables.iter().any(is_given) {
            return match value.ty() {
                Type::String => self.expression(text),
                _ if reach.externals.is_empty() || reach.has_free_loop => {
                    self.expression(unstringed(text))
                }
                _ => Ok(self.input(value, None)),
            };
        }
        let rule = match place {
            YamlPlace::WholePlain => TextRule::WholePlain,
            YamlPlace::PlainStart => TextRule::PlainStart,
            YamlPlace::InPlain => TextRule::InPlain,
            YamlPlace::SingleQuoted => TextRule::SingleQuoted,
            YamlPlace::DoubleQuoted => TextRule::DoubleQuoted,
            YamlPlace::Block => TextRule::InBlock,
        };
        if self.conforms(text, rule) {
            self.present(text)
        } else {
            blocked("text that could change how the YAML around it is read")
        }
    }

    /// Whether a string certainly keeps a rule, once the schema demands what is needed.
    pub(super) fn conforms(&mut self, text: &Value, rule: TextRule) -> bool {
        use TextRule::{
            DoubleQuoted, InBlock, InPlain, InSet, PlainStart, SingleQuoted, WholePlain,
        };
        let about_characters =
            matches!(rule, PlainStart | InPlain | SingleQuoted | DoubleQuoted | InBlock | InSet);
        match text.formula() {
            None => text.as_str().is_some_and(|text| rule.admits(text)),
            // An input is whatever Terraform gave the provider, which took it.
            Some(_) if attribute_words(text).is_some() => about_characters,
            Some(Formula::Fails(_)) => true,
            // Null is no text, and each use tests for it.
            Some(Formula::Conditional(_, then, otherwise)) => [then, otherwise]
                .into_iter()
                .all(|branch| branch.is_null() || self.conforms(branch, rule)),
            Some(Formula::Convert(source)) if source.ty() == Type::Dynamic => {
                self.demand(source, SchemaRule::Text(rule))
            }
            Some(Formula::Convert(source)) => {
                about_characters
                    || (matches!(rule, TextRule::Digits | TextRule::Decimal)
                        && self.is_whole(source, &SchemaRule::Integer))
            }
            Some(Formula::InYaml(_, inner)) => self.conforms(inner, rule),
            Some(Formula::Text(parts)) if about_characters || rule == WholePlain => {
                // A digit stands for each hole, in the test of the text between them.
                let sketch: String =
                    parts.iter().map(|part| part.as_str().unwrap_or("1")).collect();
                let decides_type = parts
                    .iter()
                    .filter_map(Value::as_str)
                    .any(|known| known.contains(['-', '/', '.', ':', '_']));
                let inner = if matches!(rule, WholePlain | PlainStart) { InPlain } else { rule };
                let holes =
                    parts.iter().enumerate().filter(|(_, part)| part.as_unknown().is_some());
                let rest_fits = if rule == WholePlain && parts[0].as_unknown().is_some() {
                    PlainStart
                } else {
                    rule
                };
                rest_fits.admits(&sketch)
                    && (rule != WholePlain || decides_type)
                    && holes
                        .into_iter()
                        .all(|(at, hole)| self.conforms(hole, if at == 0 { rule } else { inner }))
            }
            Some(Formula::Call(name, arguments)) => match (name, arguments.as_slice()) {
                (Operation::Upper | Operation::Lower, [inner]) if about_characters => {
                    self.conforms(inner, rule)
                }
                (Operation::Sha1 | Operation::Sha256, _) => about_characters || rule == WholePlain,
                (Operation::Base64Encode, _) => matches!(rule, SingleQuoted | DoubleQuoted | InSet),
                _ => rule == InSet && text.reach().variables.is_empty(),
            },
            Some(_) => self.demand(text, SchemaRule::Text(rule)),
        }
    }
}

/// What a string was converted from, if its type is not known.
fn unstringed(text: &Value) -> &Value {
    match text.formula() {
        Some(Formula::Convert(source)) if source.ty() == Type::Dynamic => source,
        _ => text,
    }
}

/// A number that was read from a plain scalar, as if it had been converted from its text.
fn without_yaml(number: &Value) -> Value {
    if let Some(Formula::Convert(source)) = number.formula()
        && let Some(Formula::InYaml(YamlPlace::WholePlain, text)) = source.formula()
        && let Ok(direct) = unstringed(text).convert(&Type::Number)
    {
        return direct.sensitive_if(number.holds_secret());
    }
    number.clone()
}
