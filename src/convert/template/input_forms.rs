//! One attribute as one input, where the Terraform uses it as text, as a number and as it is.

use rustc_hash::FxHashMap;

use super::input::{Input, attribute_words};
use super::pipeline::Pipeline;
use super::schema_rule::{SchemaRule, TextRule};
use super::writer::Writer;
use crate::terraform::value::{Formula, Referent, Type, Value, YamlPlace};

/// The named template that gives a value as Terraform's `tostring` does.
pub const AS_TEXT: &str = "tf2argo.text";
/// The named template that gives, in JSON, what a value is as a plain YAML scalar.
pub const AS_SCALAR: &str = "tf2argo.scalar";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Form {
    AsItIs,
    Text,
    Number,
    /// Of the type that its text spells.
    Scalar,
}

/// The attribute that a value is, or is converted from.
pub fn attribute_of(value: &Value) -> Option<&Value> {
    match value.formula()? {
        Formula::Convert(source) | Formula::InYaml(_, source) => attribute_of(source),
        _ => attribute_words(value).map(|_| value),
    }
}

fn form_of(value: &Value) -> Option<(&Value, Form)> {
    let attribute = attribute_of(value).filter(|attribute| attribute.ty() == Type::Dynamic)?;
    let form = match (value.formula()?, value.ty()) {
        _ if value == attribute => Form::AsItIs,
        (Formula::Convert(source), Type::String) if source == attribute => Form::Text,
        (Formula::Convert(source), Type::Number) if source == attribute => Form::Number,
        (Formula::InYaml(YamlPlace::WholePlain, text), Type::Dynamic)
            if form_of(text)?.1 == Form::Text =>
        {
            Form::Scalar
        }
        _ => return None,
    };
    Some((attribute, form))
}

/// The name of a resource's own attribute. A module's output may be anything, whatever its name.
fn resource_attribute(attribute: &Value) -> Option<&str> {
    let Formula::Index(whole, key) = attribute.formula()? else { return None };
    let block = match whole.formula()? {
        Formula::Index(instances, _) if instances.ty() != Type::Dynamic => instances,
        _ => whole,
    };
    let Formula::External(external) = block.formula()? else { return None };
    matches!(external.referent, Referent::Resource(_)).then(|| key.as_str())?
}

fn is_surely_text(attribute: &Value) -> bool {
    matches!(resource_attribute(attribute), Some("arn" | "email" | "name"))
}

/// Whether its text cannot spell another type.
fn is_surely_word(attribute: &Value) -> bool {
    matches!(resource_attribute(attribute), Some("arn" | "email"))
}

/// The one input for each attribute that is used in several forms.
#[derive(Debug, Clone, Default)]
pub struct Carriers(FxHashMap<Value, Value>);

impl Carriers {
    /// `drafted` has an input for each form.
    pub fn of<'d>(drafted: impl Iterator<Item = &'d Input>) -> Self {
        let mut forms: indexmap::IndexMap<&Value, Vec<Form>> = indexmap::IndexMap::new();
        for (attribute, form) in drafted.filter_map(|input| form_of(&input.value)) {
            let known = forms.entry(attribute).or_default();
            if !known.contains(&form) {
                known.push(form);
            }
        }
        let mut carriers = FxHashMap::default();
        for (attribute, forms) in forms {
            if forms.len() == 1 && (forms[0] == Form::Text || !is_surely_word(attribute)) {
                continue;
            }
            let carrier = if is_surely_text(attribute) || !forms.contains(&Form::AsItIs) {
                Value::unknown(Type::String, Formula::Convert(attribute.clone()))
            } else {
                attribute.clone()
            };
            carriers.insert(attribute.clone(), carrier);
        }
        Self(carriers)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The input that a value is read from.
    fn of_value(&self, value: &Value) -> Value {
        let carrier = form_of(value).and_then(|(attribute, _)| self.0.get(attribute));
        carrier.unwrap_or(value).clone().sensitive_if(value.holds_secret())
    }
}

impl Writer<'_> {
    pub(super) fn input(&mut self, value: &Value, rule: Option<SchemaRule>) -> Pipeline {
        let carrier = self.inputs.carriers.of_value(value);
        let form = if carrier == *value { None } else { form_of(value) };
        let Some((attribute, form)) = form else {
            return self.read_input(value, rule);
        };
        match form {
            Form::Text => self.through_helper(AS_TEXT, &carrier),
            Form::Number => {
                let digits = if rule.is_some() { TextRule::Digits } else { TextRule::Decimal };
                self.read_input(&carrier, Some(SchemaRule::Text(digits))).wrapped("float64")
            }
            Form::Scalar if !is_surely_word(attribute) => {
                let json = self.through_helper(AS_SCALAR, &carrier);
                Pipeline::call("printf", [Pipeline::string("[%s]"), json])
                    .pipe("fromJsonArray")
                    .pipe("first")
            }
            Form::AsItIs | Form::Scalar => self.read_input(&carrier, None),
        }
    }

    /// An action that prints an attribute as a scalar, if there is one plainer than `toJson`.
    pub(super) fn printed_input(&mut self, value: &Value) -> Option<Pipeline> {
        let carrier = self.inputs.carriers.of_value(value);
        if carrier == *value {
            return None;
        }
        match form_of(value)? {
            (attribute, Form::Scalar) if !is_surely_word(attribute) => {
                Some(self.through_helper(AS_SCALAR, &carrier))
            }
            (_, Form::Scalar | Form::AsItIs) => Some(self.read_input(&carrier, None).pipe("quote")),
            _ => None,
        }
    }

    fn through_helper(&mut self, helper: &'static str, input: &Value) -> Pipeline {
        self.usage.helpers.push(helper);
        Pipeline::call("include", [Pipeline::string(helper), self.read_input(input, None)])
    }
}
