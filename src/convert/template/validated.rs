//! What a `validation` block asks of a value, as the chart's schema asks it.

use std::rc::Rc;

use serde_json::{Value as Json, json};

use crate::terraform::eval::functions;
use crate::terraform::value::Value;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Validated {
    /// Strings or whole numbers.
    OneOf(Vec<Json>),
    AtLeast(i32),
    AtMost(i32),
    Above(i32),
    Below(i32),
    Matches(Rc<str>),
}

impl Validated {
    /// Whether null is allowed is a matter of the value's type.
    pub fn admits(&self, value: &Value) -> bool {
        let number = value.as_number().map(crate::terraform::value::Number::to_f64);
        let compared =
            |limit: &i32| number.and_then(|number| number.partial_cmp(&f64::from(*limit)));
        match self {
            _ if value.is_null() => true,
            Self::OneOf(choices) => choices.iter().any(|choice| match choice.as_str() {
                Some(text) => value.as_str() == Some(text),
                None => value.as_number().is_some_and(|number| number.to_i64() == choice.as_i64()),
            }),
            Self::AtLeast(limit) => compared(limit).is_some_and(std::cmp::Ordering::is_ge),
            Self::AtMost(limit) => compared(limit).is_some_and(std::cmp::Ordering::is_le),
            Self::Above(limit) => compared(limit).is_some_and(std::cmp::Ordering::is_gt),
            Self::Below(limit) => compared(limit).is_some_and(std::cmp::Ordering::is_lt),
            Self::Matches(pattern) => matches(pattern, value).is_some_and(|found| found > 0),
        }
    }

    /// `None` for a pattern that does not compile, and for an empty choice.
    pub fn keyword(&self) -> Option<(&'static str, Json)> {
        Some(match self {
            Self::OneOf(choices) => {
                let distinct: indexmap::IndexSet<Json> = choices.iter().cloned().collect();
                distinct.first()?;
                ("enum", distinct.into_iter().collect())
            }
            Self::AtLeast(limit) => ("minimum", json!(limit)),
            Self::AtMost(limit) => ("maximum", json!(limit)),
            Self::Above(limit) => ("exclusiveMinimum", json!(limit)),
            Self::Below(limit) => ("exclusiveMaximum", json!(limit)),
            Self::Matches(pattern) => {
                ("pattern", matches(pattern, &"".into()).map(|_| json!(&**pattern))?)
            }
        })
    }
}

/// How often Terraform finds a pattern in a text.
fn matches(pattern: &str, text: &Value) -> Option<usize> {
    let files = crate::base::files::Memory::new([("", ""); 0]);
    let found = functions::call("regexall", vec![pattern.into(), text.clone()], &files).ok()?;
    Some(found.as_items()?.len())
}
