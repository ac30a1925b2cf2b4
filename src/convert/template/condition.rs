//! What a place in a template already decides: which branch is taken, and what can be null.

use super::input::attribute_words;
use super::live_variable::Place;
use super::writer::Writer;
use crate::terraform::eval::operators;
use crate::terraform::syntax::ast::{BinaryOperator, UnaryOperator};
use crate::terraform::value::{Coercion, Formula, Operation, Type, Value};

impl Writer<'_> {
    /// The value with the conditionals at its top resolved, as far as this place decides them.
    pub(super) fn settled(&mut self, value: &Value) -> Value {
        let Some(Formula::Conditional(condition, then, otherwise)) = value.formula() else {
            return value.clone();
        };
        if self.spend_on(value).is_err() {
            return value.clone();
        }
        let condition = self.simplified(condition);
        let then = self.assuming(&condition, |writer| writer.settled(then));
        let otherwise = self.assuming(&condition.negated(), |writer| writer.settled(otherwise));
        let settled =
            Value::conditional(condition, then, otherwise).sensitive_if(value.is_sensitive());
        if let (Some(unknown), Some(origin)) = (settled.as_unknown(), value.origin()) {
            unknown.origin.get_or_init(|| origin);
        }
        settled
    }

    /// A condition without what this place and the chart's schema decide.
    pub(super) fn simplified(&mut self, condition: &Value) -> Value {
        use BinaryOperator::{And, Equal, NotEqual, Or};
        if self.spend(1).is_err() {
            return condition.clone();
        }
        if let Some(truth) = condition.as_bool().or_else(|| self.assumed(condition)) {
            return truth.into();
        }
        match condition.formula() {
            Some(Formula::Unary(UnaryOperator::Not, inner)) => self.simplified(inner).negated(),
            Some(Formula::Binary(operator @ (And | Or), left, right)) => {
                let left = self.simplified(left);
                let undecided = if *operator == And { left.clone() } else { left.negated() };
                let right = self.assuming(&undecided, |writer| writer.simplified(right));
                if left == right {
                    return left;
                }
                operators::binary(*operator, &left, &right).unwrap_or_else(|_| condition.clone())
            }
            Some(Formula::Binary(Equal, tested, null)) if null.is_null() => self.is_null(tested),
            Some(Formula::Binary(NotEqual, tested, null)) if null.is_null() => {
                self.is_null(tested).negated()
            }
            Some(Formula::Conditional(..)) => self.settled(condition),
            _ => condition.clone(),
        }
    }

    /// `value == null`, simplified.
    pub(super) fn is_null(&mut self, value: &Value) -> Value {
        if self.spend_on(value).is_err() {
            return false.into();
        }
        let test = value.null_test();
        if let Some(truth) = test.as_bool().or_else(|| self.assumed(&test)) {
            return truth.into();
        }
        if let Some(place) = Place::of(value) {
            return if self.live_variables.is_nullable(&place) { test } else { false.into() };
        }
        match value.formula() {
            Some(Formula::Conditional(condition, then, otherwise)) => {
                let condition = self.simplified(condition);
                let then = self.assuming(&condition, |writer| writer.is_null(then));
                let otherwise =
                    self.assuming(&condition.negated(), |writer| writer.is_null(otherwise));
                Value::choice(condition, then, otherwise)
            }
            Some(Formula::Convert(source) | Formula::InYaml(_, source)) => self.is_null(source),
            Some(Formula::Coerce(coercion, source)) if *coercion != Coercion::OmitZero => {
                self.is_null(source)
            }
            // As an input it is required, so only a test that the author wrote needs an answer.
            _ if attribute_words(value).is_some() => {
                if self.live_variables.null_tested_inputs.contains(value) {
                    test
                } else {
                    false.into()
                }
            }
            Some(Formula::Call(Operation::Lookup, arguments)) => match arguments.as_slice() {
                [map, _, default]
                    if Place::of(map).is_some()
                        && self.is_null(default).as_bool() == Some(false) =>
                {
                    false.into()
                }
                _ => test,
            },
            Some(Formula::Call(name, _))
                if !matches!(
                    name,
                    Operation::Try | Operation::One | Operation::Element | Operation::NonSensitive
                ) && value.ty() != Type::Dynamic =>
            {
                false.into()
            }
            Some(Formula::Key(_) | Formula::Splat(_) | Formula::Fails(_)) => false.into(),
            Some(Formula::Element(over)) if !self.may_hold_null(&over.collection) => false.into(),
            Some(Formula::Index(whole, _)) if !self.may_hold_null(whole) => false.into(),
            _ => test,
        }
    }

    /// Whether the conditions around this place show a value to be neither null nor zero.
    pub(super) fn is_surely_filled(&mut self, value: &Value) -> bool {
        let test = match value.ty() {
            Type::Bool => value.clone(),
            Type::String => Value::unknown(
                Type::Bool,
                Formula::Binary(BinaryOperator::NotEqual, value.clone(), "".into()),
            ),
            _ => return false,
        };
        self.assumed(&test) == Some(true) && !self.may_be_null(value)
    }

    pub(super) fn may_hold_null(&mut self, collection: &Value) -> bool {
        match (collection.formula(), Place::of(collection)) {
            (_, Some(place)) => !self.live_variables.is_verbatim(&place, &collection.ty()),
            (None, _) => collection
                .parts()
                .into_iter()
                .any(|part| self.may_be_null(part) || self.may_hold_null(part)),
            (
                Some(Formula::Call(
                    Operation::Keys | Operation::Range | Operation::Split | Operation::Compact,
                    _,
                )),
                _,
            ) => false,
            (
                Some(Formula::Call(
                    Operation::Merge | Operation::Concat | Operation::Distinct | Operation::Sort,
                    parts,
                )),
                _,
            ) => parts.iter().any(|part| self.may_hold_null(part)),
            (Some(Formula::Convert(inner) | Formula::Index(inner, _)), _) => {
                self.may_hold_null(inner)
            }
            (Some(Formula::Element(over)), _) => self.may_hold_null(&over.collection),
            (Some(Formula::For(each)), _)
                if self.may_stay_live(collection) && each.item.ty().is_primitive() =>
            {
                self.is_null(&each.item).as_bool() != Some(false)
            }
            (Some(Formula::Conditional(_, then, otherwise)), _) => {
                self.may_hold_null(then) || self.may_hold_null(otherwise)
            }
            _ => !collection.ty().is_primitive(),
        }
    }

    /// An input is required. Only where it is plainly meant to be null at times does a second
    /// input say whether it is.
    pub(super) fn may_be_null(&mut self, value: &Value) -> bool {
        let test = self.is_null(value);
        test.as_bool().unwrap_or_else(|| {
            tests_optional(&test) || test.reach().externals.is_empty() && self.translates(&test)
        })
    }
}

/// Whether a test for null is about a call that gives null in place of something missing.
fn tests_optional(test: &Value) -> bool {
    let Some(Formula::Binary(BinaryOperator::Equal, tested, _)) = test.formula() else {
        return false;
    };
    let Some(Formula::Call(name, arguments)) = tested.formula() else { return false };
    *name == Operation::One
        || matches!(name, Operation::Try | Operation::Lookup)
            && arguments.last().is_some_and(Value::is_null)
}
