//! Formulas as template expressions: operators, conditions and null.

use super::demand::Demand;
use super::input::attribute_words;
use super::knob::Place;
use super::pipeline::{Pipeline, literal};
use super::writer::{Translated, Writer, blocked};
use crate::eval::operators;
use crate::syntax::ast::{BinaryOperator, UnaryOperator};
use crate::value::{Coercion, Data, Formula, Number, Type, Value};

/// A longer table inside an action is harder to maintain than a fixed variable is.
const WIDEST_LITERAL: usize = 400;
/// The same goes for a formula with more operations.
const LARGEST_FORMULA: u32 = 10_000;

impl Writer<'_> {
    /// Gives nil where the value is null.
    pub(super) fn expression(&mut self, value: &Value) -> Translated {
        let is_test = matches!(value.formula(), Some(Formula::Unary(..) | Formula::Binary(..)))
            && value.ty() == Type::Bool;
        let value = &if is_test {
            self.simplified(value).sensitive_if(value.is_sensitive())
        } else {
            self.settled(value)
        };
        self.marked_by(value, |writer| {
            writer
                .attempt(|writer| writer.translate(value))
                .or_else(|why| writer.give_up(value, why))
        })
    }

    /// For a use where Terraform refuses null, so Helm must too.
    pub(super) fn present(&mut self, value: &Value) -> Translated {
        let value = &self.settled(value);
        if let Some(
            Formula::Convert(source) | Formula::InYaml(_, source) | Formula::Coerce(_, source),
        ) = value.formula()
            && self.may_be_null(source)
        {
            let check = self.present(source)?;
            let converted =
                self.assuming(&source.null_test().negated(), |writer| writer.expression(value))?;
            return Ok(Pipeline::call("list", [check, converted]).pipe("last"));
        }
        let expression = self.expression(value)?;
        if !self.may_be_null(value) {
            return Ok(expression);
        }
        self.fragility += 1;
        let place = Place::of(value);
        let may_be_empty = |place: &Place| {
            self.knobs.samples(place).iter().any(|sample| sample.as_str() == Some(""))
        };
        Ok(match place.filter(|place| !may_be_empty(place)) {
            Some(place) => Pipeline::call(
                "required",
                [Pipeline::string(&format!("{place} must not be null")), expression],
            ),
            // `required` would refuse "" too.
            None => {
                let unless_null = Pipeline::call(
                    "without",
                    [Pipeline::call("list", [expression]), Pipeline::atom("nil")],
                );
                Pipeline::call("index", [unless_null, Pipeline::atom("0")])
            }
        })
    }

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
            return if self.knobs.is_nullable(&place) { test } else { false.into() };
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
                if self.knobs.null_tested_inputs.contains(value) { test } else { false.into() }
            }
            Some(Formula::Call(name, arguments)) if &**name == "lookup" => {
                match arguments.as_slice() {
                    [map, _, default]
                        if Place::of(map).is_some()
                            && self.is_null(default).as_bool() == Some(false) =>
                    {
                        false.into()
                    }
                    _ => test,
                }
            }
            Some(Formula::Call(name, _))
                if !matches!(&**name, "try" | "one" | "element" | "nonsensitive")
                    && value.ty() != Type::Dynamic =>
            {
                false.into()
            }
            Some(Formula::Key(_) | Formula::Splat(_) | Formula::Fails(_)) => false.into(),
            Some(Formula::Element(over)) if !self.may_hold_null(&over.collection) => false.into(),
            Some(Formula::Index(whole, _)) if !self.may_hold_null(whole) => false.into(),
            _ => test,
        }
    }

    pub(super) fn may_hold_null(&mut self, collection: &Value) -> bool {
        match (collection.formula(), Place::of(collection)) {
            (_, Some(place)) => !self.knobs.is_verbatim(&place, &collection.ty()),
            (None, _) => collection
                .parts()
                .into_iter()
                .any(|part| self.may_be_null(part) || self.may_hold_null(part)),
            (Some(Formula::Call(name, _)), _)
                if matches!(&**name, "keys" | "range" | "split" | "compact") =>
            {
                false
            }
            (Some(Formula::Call(name, parts)), _)
                if matches!(&**name, "merge" | "concat" | "distinct" | "sort") =>
            {
                parts.iter().any(|part| self.may_hold_null(part))
            }
            (Some(Formula::Convert(inner) | Formula::Index(inner, _)), _) => {
                self.may_hold_null(inner)
            }
            (Some(Formula::Element(over)), _) => self.may_hold_null(&over.collection),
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

    /// Whether Helm computes a value by itself. Nothing is noted.
    pub(super) fn translates(&mut self, value: &Value) -> bool {
        let (inputs, obstacles, fragility) =
            (self.usage.inputs.len(), self.usage.obstacles.len(), self.fragility);
        let mut alone = false;
        let _ = self.attempt::<()>(|writer| {
            alone = writer.translate(value).is_ok() && writer.usage.inputs.len() == inputs;
            blocked("")
        });
        self.usage.obstacles.truncate(obstacles);
        self.fragility = fragility;
        alone
    }

    pub(super) fn translate(&mut self, value: &Value) -> Translated {
        self.spend_on(value)?;
        let formula = match value.data() {
            _ if value.is_wholly_known() => {
                let fitting = literal(value)
                    .filter(|text| value.ty().is_primitive() || text.width() <= WIDEST_LITERAL);
                return fitting
                    .map_or_else(|| blocked("so large a value inside an expression"), Ok);
            }
            Data::Sequence(sequence) => {
                return Ok(Pipeline::call("list", self.each(&sequence.items, Self::expression)?));
            }
            Data::Mapping(mapping) => {
                let entries = mapping
                    .entries
                    .iter()
                    .flat_map(|(key, item)| [key.clone().into(), item.clone()]);
                return Ok(Pipeline::call(
                    "dict",
                    self.each(&entries.collect::<Vec<_>>(), Self::expression)?,
                ));
            }
            Data::Unknown(unknown) => &unknown.formula,
            _ => return blocked("this value"),
        };
        if value.summary().operations > LARGEST_FORMULA && !matches!(formula, Formula::Text(_)) {
            return blocked("so large an expression");
        }
        if attribute_words(value).is_some() {
            return Ok(self.input(value, None));
        }
        match formula {
            Formula::Variable(_) | Formula::Key(_) | Formula::Element(_) | Formula::Index(..) => {
                self.access(value)
            }
            Formula::Text(parts) => self.formatted(parts),
            Formula::Unary(UnaryOperator::Not, inner) => {
                Ok(Pipeline::call("not", [self.present(inner)?]))
            }
            Formula::Unary(UnaryOperator::Negate, inner) => Ok(Pipeline::call(
                "sub",
                [Pipeline::atom("0"), self.integer(inner, &Demand::Integer)?],
            )),
            Formula::Binary(operator, left, right) => self.binary(*operator, left, right),
            Formula::Conditional(condition, then, otherwise) => {
                self.conditional(condition, then, otherwise)
            }
            Formula::Call(name, arguments) => self.function(name, arguments),
            Formula::Convert(source) => self.converted(source, &value.ty()),
            Formula::Coerce(coercion, source) => self.coerced(*coercion, source),
            Formula::InYaml(place, source) => self.through_yaml(*place, source),
            Formula::For(_) | Formula::Splat(_) => {
                blocked("a `for` expression inside another expression")
            }
            Formula::External(_) => blocked("a different apply-time value for each element"),
            Formula::Fails(message) => blocked(format!("a branch that fails ({message})")),
        }
    }

    pub(super) fn each(
        &mut self,
        values: &[Value],
        translate: fn(&mut Self, &Value) -> Translated,
    ) -> Translated<Vec<Pipeline>> {
        values.iter().map(|value| translate(self, value)).collect()
    }

    fn conditional(&mut self, condition: &Value, then: &Value, otherwise: &Value) -> Translated {
        if then.is_failure() || otherwise.is_failure() {
            return self.translate(if then.is_failure() { then } else { otherwise });
        }
        let test = self.present(condition)?;
        let before = self.fragility;
        let first = self.assuming(condition, |writer| writer.expression(then))?;
        let second = self.assuming(&condition.negated(), |writer| writer.expression(otherwise))?;
        if self.fragility == before {
            return Ok(Pipeline::call("ternary", [first, second, test]));
        }
        // `ternary` computes both branches; `and` and `or` do not.
        let [first, second] = [first, second].map(|branch| Pipeline::call("list", [branch]));
        Ok(Pipeline::call("or", [Pipeline::call("and", [test, first]), second]).pipe("first"))
    }

    fn binary(&mut self, operator: BinaryOperator, left: &Value, right: &Value) -> Translated {
        use BinaryOperator as Op;
        let function = match operator {
            Op::And | Op::Or => {
                let first = self.present(left)?;
                let undecided = if operator == Op::And { left.clone() } else { left.negated() };
                let second = self.assuming(&undecided, |writer| writer.present(right))?;
                return Ok(Pipeline::call(
                    if operator == Op::And { "and" } else { "or" },
                    [first, second],
                ));
            }
            Op::Add | Op::Subtract | Op::Multiply | Op::Modulo => {
                return self.arithmetic(operator, left, right);
            }
            Op::Divide => return blocked("division"),
            Op::Equal => "eq",
            Op::NotEqual => "ne",
            Op::Less => "lt",
            Op::LessOrEqual => "le",
            Op::Greater => "gt",
            Op::GreaterOrEqual => "ge",
        };
        let is_equality = matches!(operator, Op::Equal | Op::NotEqual);
        if let Some(test) = emptiness_test(operator, left, right) {
            return self.expression(&test);
        }
        let operands = match (left.ty(), right.ty()) {
            (ty, _) if right.is_null() && (ty != Type::Dynamic || Place::of(left).is_some()) => {
                if !left.reach().externals.is_empty() {
                    return blocked("a test of an apply-time value for null");
                }
                [self.raw(left)?, Pipeline::atom("nil")]
            }
            (Type::Bool, Type::Bool) if right.as_bool().is_some() && !self.may_be_null(left) => {
                let same = right.as_bool() == Some(operator == Op::Equal);
                return self.expression(&if same { left.clone() } else { left.negated() });
            }
            (Type::String, Type::String) | (Type::Bool, Type::Bool) => {
                [self.expression(left)?, self.expression(right)?]
            }
            (Type::Number, Type::Number)
                if !(is_equality && (self.may_be_null(left) || self.may_be_null(right))) =>
            {
                if is_int(left) && is_int(right) {
                    [self.present(left)?, self.present(right)?]
                } else {
                    [self.float(left)?, self.float(right)?]
                }
            }
            _ => {
                return blocked(format!(
                    "`{}` on {} and {}",
                    operator.symbol(),
                    left.describe(),
                    right.describe()
                ));
            }
        };
        Ok(Pipeline::call(function, operands))
    }

    /// Go compares a float only with a float.
    fn float(&mut self, number: &Value) -> Translated {
        let text = self.present(number)?;
        Ok(match number.as_number() {
            Some(known) if known.is_integer() => Pipeline::atom(format!("{text}.0")),
            Some(_) => text,
            None => text.wrapped("float64"),
        })
    }

    fn arithmetic(&mut self, operator: BinaryOperator, left: &Value, right: &Value) -> Translated {
        let (function, demand) = match operator {
            BinaryOperator::Add => ("add", Demand::Integer),
            BinaryOperator::Subtract => ("sub", Demand::Integer),
            BinaryOperator::Multiply => ("mul", Demand::Small),
            _ if right.as_number().and_then(Number::to_i64).is_some_and(|divisor| divisor != 0) => {
                ("mod", Demand::Integer)
            }
            _ => return blocked("`%` by a variable"),
        };
        Ok(Pipeline::call(function, [self.integer(left, &demand)?, self.integer(right, &demand)?]))
    }

    /// A number that is certainly whole. It may still be held as a float.
    pub(super) fn integer(&mut self, number: &Value, demand: &Demand) -> Translated {
        if self.is_whole(number, demand) {
            self.present(number)
        } else {
            blocked("arithmetic on a number that may not be whole")
        }
    }

    pub(super) fn is_whole(&mut self, number: &Value, demand: &Demand) -> bool {
        match number.formula() {
            None => demand.admits(number),
            Some(Formula::Binary(BinaryOperator::Multiply, ..)) => *demand == Demand::Integer,
            Some(
                Formula::Binary(
                    BinaryOperator::Add | BinaryOperator::Subtract | BinaryOperator::Modulo,
                    ..,
                )
                | Formula::Unary(..),
            ) => number.parts().into_iter().all(|operand| self.is_whole(operand, demand)),
            Some(Formula::Key(_) | Formula::Fails(_)) => true,
            Some(Formula::Conditional(_, then, otherwise)) => {
                self.is_whole(then, demand) && self.is_whole(otherwise, demand)
            }
            Some(Formula::Call(name, _)) if &**name == "length" => true,
            Some(Formula::Call(name, arguments)) if matches!(&**name, "min" | "max") => {
                arguments.iter().all(|argument| self.is_whole(argument, demand))
            }
            Some(Formula::Call(name, arguments)) if &**name == "lookup" => {
                match arguments.as_slice() {
                    [map, _, default] => {
                        self.has_whole_elements(map, demand) && self.is_whole(default, demand)
                    }
                    _ => false,
                }
            }
            Some(Formula::Convert(source)) if source.ty() == Type::String => {
                *demand == Demand::Integer && self.conforms(source, super::demand::TextRule::Digits)
            }
            Some(Formula::Convert(source) | Formula::Coerce(Coercion::Integer, source)) => {
                self.demand(source, demand.clone())
            }
            Some(Formula::Index(whole, _)) if Place::of(number).is_none() => {
                self.has_whole_elements(whole, demand)
            }
            Some(Formula::Element(over)) if Place::of(number).is_none() => {
                self.has_whole_elements(&over.collection, demand)
            }
            Some(_) => self.demand(number, demand.clone()),
        }
    }

    fn has_whole_elements(&mut self, collection: &Value, demand: &Demand) -> bool {
        match collection.formula() {
            None => collection.parts().into_iter().all(|item| self.is_whole(item, demand)),
            Some(Formula::Call(name, _)) => &**name == "range",
            Some(_) => {
                self.demand(&crate::value::Loop::over(collection.clone()).element(), demand.clone())
            }
        }
    }
}

/// Whether a test for null is about a call that gives null in place of something missing.
fn tests_optional(test: &Value) -> bool {
    let Some(Formula::Binary(BinaryOperator::Equal, tested, _)) = test.formula() else {
        return false;
    };
    let Some(Formula::Call(name, arguments)) = tested.formula() else { return false };
    &**name == "one"
        || matches!(&**name, "try" | "lookup") && arguments.last().is_some_and(Value::is_null)
}

/// Whether Helm holds a number as an integer, where it holds a chart value as a float.
pub(super) fn is_int(number: &Value) -> bool {
    match number.formula() {
        None => number.as_number().is_some_and(Number::is_integer),
        Some(Formula::Call(name, _)) => matches!(&**name, "length" | "min" | "max"),
        Some(Formula::Binary(..) | Formula::Unary(..)) => number.reach().externals.is_empty(),
        Some(formula) => matches!(
            formula,
            Formula::Key(_) | Formula::Coerce(Coercion::Integer | Coercion::Octal, _)
        ),
    }
}

/// `length(text) > 0` and its kin. The length itself counts graphemes, which Helm cannot.
fn emptiness_test(operator: BinaryOperator, left: &Value, right: &Value) -> Option<Value> {
    let Formula::Call(name, arguments) = left.formula()? else { return None };
    let text = arguments.first().filter(|text| &**name == "length" && text.ty() == Type::String)?;
    let operator = match (operator, right.as_number()?.to_i64()?) {
        (BinaryOperator::Equal, 0) | (BinaryOperator::Less, 1) => BinaryOperator::Equal,
        (BinaryOperator::NotEqual | BinaryOperator::Greater, 0)
        | (BinaryOperator::GreaterOrEqual, 1) => BinaryOperator::NotEqual,
        _ => return None,
    };
    operators::binary(operator, text, &"".into()).ok()
}
