//! What a translation takes for granted about a chart value. The chart's schema enforces it, so
//! that a value for which the translation would be wrong is refused.

use std::rc::Rc;
use std::sync::OnceLock;

use regex::Regex;

use crate::base::sorted::SortedSet;
use crate::terraform::value::{Type, Value};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SchemaRule {
    /// For a value declared as `any`.
    Type(Type),
    Integer,
    /// Small enough that a product cannot overflow.
    Small,
    /// No number in it is so near to 0 that Helm prints it with an exponent.
    NoExponent,
    Text(TextRule),
    OneOf(SortedSet<Rc<str>>),
    HasKey(Rc<str>),
}

pub const LARGEST_SMALL: i64 = i32::MAX as i64;

impl SchemaRule {
    pub fn admits(&self, value: &Value) -> bool {
        let whole = || value.as_number().and_then(crate::terraform::value::Number::to_i64);
        match self {
            _ if value.is_null() => true,
            Self::Type(ty) => has_type(value, ty),
            Self::Integer => whole().is_some(),
            // A variable that is given such a number is fixed.
            Self::NoExponent => true,
            Self::Small => whole().is_some_and(|number| number.abs() <= LARGEST_SMALL),
            Self::Text(rule) => value.as_str().is_some_and(|text| rule.admits(text)),
            Self::OneOf(choices) => value.as_str().is_some_and(|text| choices.contains(text)),
            Self::HasKey(key) => value.get(key).is_some(),
        }
    }
}

fn has_type(value: &Value, ty: &Type) -> bool {
    match ty {
        Type::List(element) => {
            value.as_items().is_some_and(|items| items.iter().all(|item| has_type(item, element)))
        }
        Type::Map(element) => value
            .as_mapping()
            .is_some_and(|m| m.entries.values().all(|item| has_type(item, element))),
        _ => *ty == Type::Dynamic || value.ty() == *ty,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextRule {
    /// As a plain YAML scalar it is a string, and itself.
    WholePlain,
    PlainStart,
    InPlain,
    SingleQuoted,
    DoubleQuoted,
    InBlock,
    /// `--set` takes it as it is.
    InSet,
    /// Each byte is a character.
    Ascii,
    Decimal,
    Digits,
    OctalDigits,
    Bool,
}

/// The characters that mean nothing in a plain scalar, in a flow collection either.
macro_rules! inert {
    () => {
        "[A-Za-z0-9_./@+=%~*()$-]"
    };
}

impl TextRule {
    /// A pattern that the text must match, and perhaps one that it must not.
    pub fn patterns(self) -> (&'static str, Option<&'static str>) {
        match self {
            Self::WholePlain => (
                concat!(
                    "^([A-Za-z/]|[0-9]+\\.[0-9]+\\.[0-9]|[1-9][0-9]*[a-df-zA-DF-Z%])",
                    inert!(),
                    "*([ :]",
                    inert!(),
                    "+)*$"
                ),
                Some(
                    "^([yYnN]|[yY][eE][sS]|[nN][oO]|[oO][nN]|[oO][fF][fF]|[tT][rR][uU][eE]|[fF][aA][lL][sS][eE]|[nN][uU][lL][lL])$",
                ),
            ),
            Self::PlainStart => {
                (concat!("^[A-Za-z0-9/_]", inert!(), "*([ :]", inert!(), "+)*$"), None)
            }
            Self::InPlain => (concat!("^", inert!(), "+([ :]", inert!(), "+)*$"), None),
            Self::SingleQuoted => ("^[ -&(-~]*$", None),
            Self::DoubleQuoted => ("^[ !#-\\[\\]-~]*$", None),
            Self::InBlock => ("^[!-~]([ -~]*[!-~])?$", None),
            Self::InSet => ("^([^,\\\\{][^,\\\\]*)?$", None),
            Self::Ascii => ("^[ -~]*$", None),
            Self::Decimal => ("^-?(0|[1-9][0-9]{0,8})(\\.[0-9]{1,6})?$", None),
            Self::Digits => ("^-?(0|[1-9][0-9]{0,14})$", None),
            Self::OctalDigits => ("^0[0-7]{1,4}$", None),
            Self::Bool => ("^(true|false)$", None),
        }
    }

    pub fn admits(self, text: &str) -> bool {
        const RULES: usize = TextRule::Bool as usize + 1;
        static COMPILED: [OnceLock<(Regex, Option<Regex>)>; RULES] =
            [const { OnceLock::new() }; RULES];
        let (required, forbidden) = COMPILED[self as usize].get_or_init(|| {
            let compile = |pattern| Regex::new(pattern).expect("the patterns above are valid");
            (compile(self.patterns().0), self.patterns().1.map(compile))
        });
        required.is_match(text)
            && !forbidden.as_ref().is_some_and(|forbidden| forbidden.is_match(text))
    }
}
