//! Formulas as template expressions: literals, operators and conditionals.

use super::input::attribute_words;
use super::live_variable::Place;
use super::pipeline::{Pipeline, literal};
use super::schema_rule::SchemaRule;
use super::writer::{Translated, Writer, blocked};
use crate::terraform::eval::operators;
use crate::terraform::syntax::ast::{BinaryOperator, UnaryOperator};
use crate::terraform::value::{Data, Formula, Operation, Type, Value};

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
        let expression = self.marked_by(value, |writer| {
            writer
                .attempt(|writer| writer.translate(value))
                .or_else(|why| writer.give_up(value, why))
        })?;
        if let Some(name) = self.authored.and_then(|authored| authored.name_of(value)) {
            self.usage.expression_names.push((expression.to_string(), name.clone()));
        }
        Ok(expression)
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
        self.fallible_count += 1;
        let place = Place::of(value);
        let may_be_empty = |place: &Place| {
            self.live_variables.samples(place).iter().any(|sample| sample.as_str() == Some(""))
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

    /// Whether Helm computes a value by itself. Nothing is noted.
    pub(super) fn translates(&mut self, value: &Value) -> bool {
        let inputs = self.usage.inputs.len();
        let obstacles = self.usage.obstacles.len();
        let fallible_count = self.fallible_count;
        let mut alone = false;
        let _ = self.attempt::<()>(|writer| {
            alone = writer.translate(value).is_ok() && writer.usage.inputs.len() == inputs;
            blocked("")
        });
        self.usage.obstacles.truncate(obstacles);
        self.fallible_count = fallible_count;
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
                [Pipeline::atom("0"), self.integer(inner, &SchemaRule::Integer)?],
            )),
            Formula::Binary(operator, left, right) => self.binary(*operator, left, right),
            Formula::Conditional(condition, then, otherwise) => {
                self.conditional(condition, then, otherwise)
            }
            Formula::Call(name @ (Operation::Merge | Operation::Flatten), arguments)
                if self.suits_named_collection(value) =>
            {
                self.attempt(|writer| writer.function(name, arguments))
                    .or_else(|_| self.named_collection(value))
            }
            Formula::For(_) if self.suits_named_collection(value) => self.named_collection(value),
            Formula::Call(name, arguments) => self.function(name, arguments),
            Formula::Convert(source) => self.converted(source, &value.ty()),
            Formula::Coerce(coercion, source) => self.coerced(*coercion, source),
            Formula::InYaml(place, source) => self.through_yaml(value, *place, source),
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
        let before = self.fallible_count;
        let first = self.assuming(condition, |writer| writer.expression(then))?;
        let second = self.assuming(&condition.negated(), |writer| writer.expression(otherwise))?;
        if self.fallible_count == before {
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
                if self.is_int(left) && self.is_int(right) {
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
}

/// `length(text) > 0` and its kin. The length itself counts graphemes, which Helm cannot.
fn emptiness_test(operator: BinaryOperator, left: &Value, right: &Value) -> Option<Value> {
    let Formula::Call(Operation::Length, arguments) = left.formula()? else { return None };
    let text = arguments.first().filter(|text| text.ty() == Type::String)?;
    let operator = match (operator, right.as_number()?.to_i64()?) {
        (BinaryOperator::Equal, 0) | (BinaryOperator::Less, 1) => BinaryOperator::Equal,
        (BinaryOperator::NotEqual | BinaryOperator::Greater, 0)
        | (BinaryOperator::GreaterOrEqual, 1) => BinaryOperator::NotEqual,
        _ => return None,
    };
    operators::binary(operator, text, &"".into()).ok()
}
