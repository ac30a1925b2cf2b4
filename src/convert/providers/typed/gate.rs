//! Conditions under which the provider sends an argument or a default.

use std::fmt;

use super::blocks;
use super::rules::Gate;
use super::scalar::is_blank;
use crate::convert::providers::Stop;
use crate::terraform::syntax::ast::BinaryOperator;
use crate::terraform::value::{Entries, Formula, Type, Value};

impl Gate {
    /// A bool, which is unknown if the argument that it looks at is.
    pub(super) fn holds(self, siblings: &Entries) -> Result<Value, Stop> {
        let (Self::Is(name, _) | Self::Set(name) | Self::NotSet(name)) = self;
        let sibling = siblings.get(name).cloned().unwrap_or(Value::NULL);
        let holds =
            sibling.unmarked().map_branches(&mut |branch| match (self, branch.formula()) {
                (Self::Is(_, word), None) => Ok((branch.as_str() == Some(word)).into()),
                (Self::Is(_, word), Some(_)) => {
                    let test = Formula::Binary(BinaryOperator::Equal, branch.clone(), word.into());
                    Ok(Value::unknown(Type::Bool, test))
                }
                (_, None) => {
                    let blank = is_blank(branch) || branch.as_str() == Some("0");
                    Ok((blank == matches!(self, Self::NotSet(_))).into())
                }
                (_, Some(_)) if branch.ty().is_sequence() => Err(blocks::needs_count(branch)),
                (_, Some(_)) => Err(Stop::NeedsKnown {
                    value: branch.clone(),
                    what: "which data the provider sends",
                }),
            })?;
        Ok(match holds.formula() {
            Some(Formula::Conditional(condition, then, otherwise)) => {
                match (then.as_bool(), otherwise.as_bool()) {
                    (Some(true), Some(false)) => condition.clone(),
                    (Some(false), Some(true)) => condition.negated(),
                    _ => holds,
                }
            }
            _ => holds,
        })
    }
}

/// Completes "only if ...".
impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Is(name, word) => write!(f, "`{name}` is \"{word}\""),
            Self::Set(name) => write!(f, "`{name}` is set"),
            Self::NotSet(name) => write!(f, "`{name}` is not set"),
        }
    }
}

/// Whether the provider sees anything in a block. It takes `""` for nothing.
pub(super) fn is_filled(block: &Entries) -> Value {
    let mut filled = Value::from(false);
    for value in block.values() {
        let fills = match (value.formula(), blocks::first(value)) {
            (None, _) if value.as_str() == Some("") => continue,
            (None, _) => {
                (!value.is_null() && value.as_items().is_none_or(|all| !all.is_empty())).into()
            }
            (Some(_), Ok(first)) if value.ty().is_sequence() => first.null_test().negated(),
            (Some(_), _) => value.null_test().negated(),
        };
        filled = match (filled.as_bool(), fills.as_bool()) {
            (_, Some(true)) => return true.into(),
            (_, Some(false)) => filled,
            (Some(_), None) => fills,
            (None, None) => {
                Value::unknown(Type::Bool, Formula::Binary(BinaryOperator::Or, filled, fills))
            }
        };
    }
    filled
}
